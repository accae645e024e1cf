//! How long the node's task works, as against waits. Calls run between ticks, and delay them too.

use std::future::poll_fn;
use std::mem;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Clone)]
pub(crate) struct BusyTime(Arc<Mutex<State>>);

struct State {
    total: Duration,
    /// The start of the poll that is under way, or of the part of it that is not in `total`.
    since: Instant,
}

impl BusyTime {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State { total: Duration::ZERO, since: Instant::now() })))
    }

    /// Runs `work`, and counts the time of each of its polls.
    pub async fn measure<T>(self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| {
            self.lock().since = Instant::now();
            let poll = work.as_mut().poll(context);
            self.lock().catch_up();
            poll
        })
        .await
    }

    /// The time since the last call. Only the work that is measured may ask.
    pub fn take(&self) -> Duration {
        let mut state = self.lock();
        state.catch_up();
        mem::take(&mut state.total)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn catch_up(&mut self) {
        let now = Instant::now();
        self.total += now - mem::replace(&mut self.since, now);
    }
}
