//! Counts of traffic, and of what went wrong without anyone being there to be told.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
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
    /// Requests over a limit on a rate, on calls in flight or on memory.
    pub over_limit: u64,
    /// Requests whose handler panicked or failed with `INTERNAL`.
    pub handler_failures: u64,
    /// Connections dropped because the peer did not read.
    pub slow_readers: u64,
    /// Connections dropped for a malformed or oversized frame.
    pub bad_frames: u64,
    /// Connections refused or dropped because the server had too many.
    pub turned_away: u64,
    /// Times that a client began to wait for having taken too much time, or sent others too much.
    pub throttled: u64,
}

/// What has gone through a server's connections. Bytes are those of frames, without TLS or WebSocket.
#[cfg(feature = "node")]
#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub requests: u64,
    pub received_bytes: u64,
    pub sent_bytes: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Counters(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    stats: Mutex<Stats>,
    connections: AtomicUsize,
    /// The clients that it serves for gateways.
    relayed: AtomicUsize,
    requests: AtomicU64,
    received_bytes: AtomicU64,
    sent_bytes: AtomicU64,
}

impl Counters {
    fn lock(&self) -> MutexGuard<'_, Stats> {
        self.0.stats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many connections the server has now.
    pub fn connections(&self) -> usize {
        self.0.connections.load(Ordering::Relaxed)
    }

    /// Returns how many there were before.
    pub fn add_connection(&self) -> usize {
        self.0.connections.fetch_add(1, Ordering::Relaxed)
    }

    /// How many clients share the server's time.
    pub fn crowd(&self) -> usize {
        self.connections().max(self.0.relayed.load(Ordering::Relaxed))
    }

    /// Counts a relayed client while `serving` runs.
    #[cfg(feature = "cluster")]
    pub async fn count_relayed(self, serving: impl Future<Output = ()>) {
        self.0.relayed.fetch_add(1, Ordering::Relaxed);
        serving.await;
        self.0.relayed.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn remove_connection(&self) {
        self.0.connections.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn start_request(&self) {
        self.0.requests.fetch_add(1, Ordering::Relaxed);
    }

    pub fn receive(&self, bytes: usize) {
        self.0.received_bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub fn send(&self, bytes: usize) {
        self.0.sent_bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    #[cfg(feature = "node")]
    pub fn traffic(&self) -> Traffic {
        Traffic {
            requests: self.0.requests.load(Ordering::Relaxed),
            received_bytes: self.0.received_bytes.load(Ordering::Relaxed),
            sent_bytes: self.0.sent_bytes.load(Ordering::Relaxed),
        }
    }

    /// Whether both are those of one server, or of its clones.
    #[cfg(feature = "node")]
    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn turn_away(&self) {
        self.lock().turned_away += 1;
    }

    pub fn throttle(&self) {
        self.lock().throttled += 1;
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
