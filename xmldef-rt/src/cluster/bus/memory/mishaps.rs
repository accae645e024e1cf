//! What a test can do to a broker in memory.

use super::state::{Faults, State};
use super::{MemoryBroker, MemoryBus};
use crate::cluster::bus::contract::{Change, Entry};

impl MemoryBroker {
    /// A broker whose messages, changes and answers wait for [`Self::deliver`]. It has no clock,
    /// and the same seed and calls give the same run.
    pub fn stepped(seed: u64) -> Self {
        Self::new(true, seed)
    }

    /// Sets what goes wrong from now on in a stepped broker.
    pub fn set_faults(&self, faults: Faults) {
        self.lock().faults = faults;
    }

    /// Starts or ends an outage. In one, messages are lost, reads and swaps fail, and changes wait.
    pub fn set_down(&self, is_down: bool) {
        let mut state = self.lock();
        state.is_down = is_down;
        state.tell_watchers_unless_stepped();
    }

    /// Starts or ends an outage for the connection that subscribed to this node's number.
    pub fn set_cut_off(&self, node: u64, is_cut_off: bool) {
        let mut state = self.lock();
        for connection in &mut state.connections {
            if connection.node == Some(node) {
                connection.is_cut_off = is_cut_off;
            }
        }
        state.tell_watchers_unless_stepped();
    }

    /// Loses all messages from the node `from` to the node `to`, or no longer does.
    pub fn set_route_cut(&self, from: u64, to: u64, is_cut: bool) {
        for connection in &mut self.lock().connections {
            if connection.node == Some(from) {
                connection.unreached.retain(|node| *node != to);
                if is_cut {
                    connection.unreached.push(to);
                }
            }
        }
    }

    /// Holds a node's changes back, or lets them go. As on NATS, it misses those that are outdated by then.
    pub fn set_watch_held(&self, node: u64, is_held: bool) {
        let mut state = self.lock();
        let State { connections, clusters, .. } = &mut *state;
        for cluster in clusters {
            for watcher in &mut cluster.watchers {
                let connection = &mut connections[watcher.connection];
                if connection.node != Some(node) {
                    continue;
                }
                connection.is_watch_held = is_held;
                watcher.waiting.retain(|(_, change)| match change {
                    Change::Key { key, revision, value: Some(_) } => {
                        cluster.keys.get(key).is_some_and(|entry| entry.revision == *revision)
                    }
                    _ => true,
                });
            }
        }
        state.tell_watchers_unless_stepped();
    }

    /// Forgets every key. As on NATS, watchers are not told.
    pub fn wipe(&self) {
        for cluster in &mut self.lock().clusters {
            cluster.keys.clear();
        }
    }

    /// The keys of all clusters.
    pub fn keys(&self) -> Vec<(String, Entry)> {
        self.lock().clusters.iter().flat_map(|cluster| cluster.keys.clone()).collect()
    }
}

impl MemoryBus {
    /// Starts or ends an outage for this connection alone.
    pub fn set_cut_off(&self, is_cut_off: bool) {
        let mut state = self.broker.lock();
        state.connections[self.connection].is_cut_off = is_cut_off;
        state.tell_watchers_unless_stepped();
    }
}
