//! Telling a bucket that is lost from one that a server has not heard of yet, as after its restart.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

/// How long JetStream must keep saying that there is no bucket. It is longer than an election.
const LOST_AFTER: Duration = Duration::from_secs(10);

/// After a longer gap between two such answers, the bucket may have been there meanwhile.
const MAX_GAP: Duration = Duration::from_secs(4);

/// The first and the last of a run of answers that there is no bucket.
#[derive(Clone, Default)]
pub(super) struct Absence(Arc<Mutex<Option<(Instant, Instant)>>>);

impl Absence {
    /// Notes that JetStream has not found the bucket, and says whether it is lost for good.
    pub fn note(&self, now: Instant) -> bool {
        let mut run = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first = match *run {
            Some((first, last)) if now <= last + MAX_GAP => first,
            _ => now,
        };
        *run = Some((first, now));
        now >= first + LOST_AFTER
    }
}
