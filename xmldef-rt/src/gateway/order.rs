//! Keeping a client's replies and pushes behind what its world made before them.

use std::mem;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use crate::connection::Barrier;
use crate::entity::ClientId;
use crate::entity::world::Tally;

/// How far the gateway has come with sending what the world has made.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// The world's, once the gateway has met it.
    made: RwLock<Tally>,
    sent: AtomicU64,
    /// The connections that hold frames. Its lock also orders a hold against a rise of `sent`.
    holders: Mutex<Vec<Arc<ClientBarrier>>>,
}

#[derive(Debug)]
pub(super) struct ClientBarrier {
    pub client: ClientId,
    is_listed: AtomicBool,
}

/// What a client's session asks before it queues a frame.
#[derive(Debug)]
struct SessionBarrier {
    progress: Arc<Progress>,
    client: Arc<ClientBarrier>,
}

impl Progress {
    fn holders(&self) -> MutexGuard<'_, Vec<Arc<ClientBarrier>>> {
        self.holders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn follow(&self, tally: Tally) {
        *self.made.write().unwrap_or_else(PoisonError::into_inner) = tally;
        self.sent.store(0, Ordering::Release);
    }

    pub fn barrier(self: &Arc<Self>, client: ClientId) -> Arc<dyn Barrier> {
        let client = Arc::new(ClientBarrier { client, is_listed: AtomicBool::new(false) });
        Arc::new(SessionBarrier { progress: self.clone(), client })
    }

    /// Notes that all up to `count` is sent, and returns the clients that have begun to hold frames.
    pub fn advance(&self, count: u64) -> Vec<ClientId> {
        let mut holders = self.holders();
        self.sent.store(count, Ordering::Release);
        let mut clients = Vec::new();
        for holder in mem::take(&mut *holders) {
            holder.is_listed.store(false, Ordering::Relaxed);
            clients.push(holder.client);
        }
        clients
    }
}

impl Barrier for SessionBarrier {
    fn unwritten(&self) -> Option<u64> {
        let made = self.progress.made.read().unwrap_or_else(PoisonError::into_inner).get();
        let is_sent = || made <= self.progress.sent.load(Ordering::Acquire);
        if is_sent() {
            return None;
        }
        let mut holders = self.progress.holders();
        if is_sent() {
            return None;
        }
        if !self.client.is_listed.swap(true, Ordering::Relaxed) {
            holders.push(self.client.clone());
        }
        Some(made)
    }
}
