//! Counts of what went wrong without anyone being there to be told.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::connection::Code;

/// Counts since a [`Server`](super::Server) or [`Client`](super::Client) was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Requests for a route that is unknown, has no handler, or is not the sender's to use.
    pub unimplemented: u64,
    /// Requests that needed a login.
    pub unauthenticated: u64,
    /// Requests that did not decode, or broke a rule.
    pub invalid: u64,
    /// Requests over the limit on the rate or on calls in flight.
    pub over_limit: u64,
    /// Requests whose handler panicked or failed with `INTERNAL`.
    pub handler_failures: u64,
    /// Connections dropped because the peer did not read.
    pub slow_readers: u64,
    /// Connections dropped for a malformed or oversized frame.
    pub bad_frames: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Counters(Arc<Mutex<Stats>>);

impl Counters {
    fn lock(&self) -> MutexGuard<'_, Stats> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self) -> Stats {
        *self.lock()
    }

    /// Counts a request that ended with `code`.
    pub fn request(&self, code: Code) {
        let mut stats = self.lock();
        match code {
            Code::UNIMPLEMENTED => stats.unimplemented += 1,
            Code::UNAUTHENTICATED => stats.unauthenticated += 1,
            Code::INVALID_REQUEST => stats.invalid += 1,
            Code::BUSY => stats.over_limit += 1,
            Code::INTERNAL => stats.handler_failures += 1,
            _ => {}
        }
    }

    /// Counts a connection that ended with `code`.
    pub fn connection(&self, code: Code) {
        let mut stats = self.lock();
        match code {
            Code::SLOW_READER => stats.slow_readers += 1,
            Code::PROTOCOL_ERROR | Code::TOO_LARGE => stats.bad_frames += 1,
            _ => {}
        }
    }
}
