//! A count of what a world has made for its clients, which other threads can read.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// It rises with each change and each call. A connection compares it with how much has been sent,
/// to keep a reply from overtaking what was made before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally(Arc<AtomicU64>);

impl Tally {
    /// Returns the new count. Only the world's thread adds, so this needs no locked instruction.
    #[inline]
    pub(super) fn add(&self) -> u64 {
        let count = self.0.load(Ordering::Relaxed) + 1;
        self.0.store(count, Ordering::Release);
        count
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }
}
