//! Keeping a server within its number of connections.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::endpoint::Endpoint;
use super::stats::Counters;
use crate::connection::{Code, Status};

/// A server's connections that may not have logged in, by id, and so the oldest first.
#[derive(Clone, Default)]
pub(super) struct Admissions(Arc<Mutex<BTreeMap<u64, Arc<Endpoint>>>>);

/// A connection's place on its server, which is free again when this is dropped.
pub(super) struct Place {
    admissions: Admissions,
    counters: Counters,
    id: u64,
}

impl Admissions {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<Endpoint>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Finds a new connection a place among `most`, or closes it.
    pub fn admit(&self, endpoint: &Arc<Endpoint>, most: usize) -> Option<Place> {
        let counters = &endpoint.counters;
        let others = counters.add_connection();
        let place = Place { admissions: self.clone(), counters: counters.clone(), id: endpoint.id };
        if others >= most && !self.make_room() {
            counters.turn_away();
            endpoint.close(full());
            return None;
        }
        self.lock().insert(endpoint.id, endpoint.clone());
        Some(place)
    }

    /// Drops the oldest connection that has not logged in, and says whether there was one.
    ///
    /// Refusing the newcomer instead would let a flood of idle connections shut everyone out.
    pub fn make_room(&self) -> bool {
        let mut newcomers = self.lock();
        while let Some((_, oldest)) = newcomers.pop_first() {
            if !oldest.lock().session.is_logged_in() {
                oldest.counters.turn_away();
                oldest.close(full());
                oldest.changed.notify_waiters();
                return true;
            }
        }
        false
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.admissions.lock().remove(&self.id);
        self.counters.remove_connection();
    }
}

fn full() -> Status {
    Status::new(Code::REFUSED, "the server has too many connections")
}
