//! Writes that have failed, and whether the game has heard of them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::clock::Moment;
use crate::store::error::{Result, StoreError};

pub(in crate::store) struct Failure {
    pub error: StoreError,
    /// What is not saved, such as "row 2".
    subject: String,
    /// A later failure with the same key replaces this one.
    key: Moment,
    /// When the game said that it had undone the transaction.
    resumed_at: OnceLock<Moment>,
}

impl Failure {
    pub fn new(error: StoreError, subject: String, key: Moment) -> Arc<Self> {
        Arc::new(Self { error, subject, key, resumed_at: OnceLock::new() })
    }

    pub fn of_stopped_task() -> Arc<Self> {
        Self::new(StoreError::stopped(), "a transaction".into(), Moment::now())
    }

    pub fn resume(&self) {
        self.resumed_at.get_or_init(Moment::now);
    }

    pub fn resumed_at(&self) -> Option<Moment> {
        self.resumed_at.get().copied()
    }
}

/// The failures that neither an awaited write nor a flush has returned yet.
#[derive(Default)]
pub(in crate::store) struct Untold(Mutex<BTreeMap<Moment, Arc<Failure>>>);

impl Untold {
    pub fn add(&self, failure: Arc<Failure>) {
        tracing::error!(error = %failure.error, "{} is not saved", failure.subject);
        self.lock().insert(failure.key, failure);
    }

    /// Forgets a failure that a later write has made good.
    pub fn forget(&self, key: Moment) {
        self.lock().remove(&key);
    }

    /// Returns the error for whoever has awaited its write.
    pub fn tell(&self, failure: &Arc<Failure>) -> StoreError {
        let mut failures = self.lock();
        if failures.get(&failure.key).is_some_and(|listed| Arc::ptr_eq(listed, failure)) {
            failures.remove(&failure.key);
        }
        failure.error.clone()
    }

    /// Returns one error for all the failures, if there are any.
    pub fn tell_all(&self) -> Result {
        let failures = mem::take(&mut *self.lock());
        let Some(first) = failures.values().next() else { return Ok(()) };
        let subject = &first.subject;
        let summary = match failures.len() - 1 {
            0 => format!("{subject} is not saved"),
            more => format!("{subject} and {more} more are not saved"),
        };
        Err(first.error.clone().adding(summary))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Moment, Arc<Failure>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
