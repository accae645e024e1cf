//! The limit on what waits for a game that is paused.
//!
//! A handler's input outlives its connection, so clients that give up and come back would otherwise
//! fill the memory for as long as the database is away.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many inputs may come to wait during one pause.
const PLACES: usize = 16_384;

/// One more than the number of places that are taken, or 0 while the game runs. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct WaitingRoom(Arc<AtomicUsize>);

impl WaitingRoom {
    pub(super) fn set_paused(&self, is_paused: bool) {
        if is_paused {
            let _ = self.0.compare_exchange(0, 1, Relaxed, Relaxed);
        } else {
            self.0.store(0, Relaxed);
        }
    }

    /// Says whether one more input may be queued.
    pub fn enter(&self) -> bool {
        let take_place = |count| (1..=PLACES).contains(&count).then(|| count + 1);
        matches!(self.0.fetch_update(Relaxed, Relaxed, take_place), Ok(_) | Err(0))
    }
}
