//! The order of events in a store, across its threads.

use std::sync::atomic::{AtomicU64, Ordering};

/// A point in that order. No two are equal, so one also serves as the name of what was made then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::store) struct Moment(u64);

impl Moment {
    pub fn now() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    #[cfg(feature = "node")]
    pub fn number(self) -> i64 {
        self.0.cast_signed()
    }
}
