//! A recorder that keeps every sample of the node's own metrics, so that percentiles are exact.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex};

use metrics::{
    Counter, CounterFn, Gauge, GaugeFn, Histogram, HistogramFn, Key, KeyName, Metadata, Recorder,
    SharedString, Unit,
};

/// Samples by the metric's name, whatever its labels.
#[derive(Clone, Default)]
pub struct Samples(Arc<Mutex<HashMap<String, Arc<Series>>>>);

#[derive(Default)]
struct Series(Mutex<Vec<f64>>);

impl Samples {
    /// Takes all that has been recorded since the last call.
    pub fn take(&self) -> HashMap<String, Vec<f64>> {
        let mut taken = HashMap::new();
        for (name, series) in self.0.lock().unwrap().iter() {
            taken.insert(name.clone(), mem::take(&mut *series.0.lock().unwrap()));
        }
        taken
    }

    fn series(&self, key: &Key) -> Arc<Series> {
        self.0.lock().unwrap().entry(key.name().into()).or_default().clone()
    }
}

impl Recorder for Samples {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        self.series(key).into()
    }

    fn register_gauge(&self, key: &Key, _: &Metadata<'_>) -> Gauge {
        self.series(key).into()
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        self.series(key).into()
    }
}

impl HistogramFn for Series {
    fn record(&self, value: f64) {
        self.0.lock().unwrap().push(value);
    }
}

impl CounterFn for Series {
    fn increment(&self, value: u64) {
        self.record(value as f64);
    }

    fn absolute(&self, _: u64) {
        unreachable!("a node only adds to its counters");
    }
}

impl GaugeFn for Series {
    fn set(&self, value: f64) {
        self.record(value);
    }

    fn increment(&self, _: f64) {
        unreachable!("a node only sets its gauges");
    }

    fn decrement(&self, _: f64) {
        unreachable!("a node only sets its gauges");
    }
}
