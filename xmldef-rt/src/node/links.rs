//! What a node keeps of its connections to the servers of its own game.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::connection::Contract;
use crate::tokio::remote::Link;
use crate::tokio::{Peer, Server};

/// It is locked while the connection is being made, so that all callers get the same one.
pub(super) type Slot = Arc<tokio::sync::Mutex<Option<Peer<Link>>>>;

#[derive(Default)]
pub(super) struct Links(Mutex<LinkState>);

#[derive(Default)]
pub(super) struct LinkState {
    /// A lone node's handlers. In a cluster its member has them.
    pub own_server: Option<Server<Link>>,
    pub contract: Option<Contract>,
    by_node: BTreeMap<u64, Slot>,
}

impl Links {
    pub fn lock(&self) -> MutexGuard<'_, LinkState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn slot(&self, node: u64) -> Slot {
        let by_node = &mut self.lock().by_node;
        if !by_node.contains_key(&node) {
            by_node.retain(|_, slot| is_in_use(slot));
        }
        by_node.entry(node).or_default().clone()
    }

    /// Handlers hold their node, so it would otherwise never be dropped.
    pub fn clear(&self) {
        *self.lock() = LinkState::default();
    }
}

fn is_in_use(slot: &Slot) -> bool {
    Arc::strong_count(slot) > 1
        || slot.try_lock().is_ok_and(|peer| peer.as_ref().is_some_and(Peer::is_connected))
}
