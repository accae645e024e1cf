//! Pushes to every player.
//!
//! The sender has served the clients whose sessions it has, in order with their updates. Each other
//! client is served by its gateway, which knows of it even while its session is between two nodes.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use bytes::Bytes;

use super::Member;
use super::fronts::Session;
use crate::cluster::message::Message;

impl Member {
    /// `served` is in the order of the ids.
    pub(in crate::cluster) fn broadcast(&mut self, route_id: u32, body: Bytes, served: Vec<u64>) {
        let mut by_gateway = BTreeMap::from([(self.me, Vec::new())]);
        by_gateway.extend(self.roster.others().map(|(node, _)| (node, Vec::new())));
        for client in served {
            let gateway = self.lanes.gateway_of(client);
            if let Some(served) = gateway.and_then(|gateway| by_gateway.get_mut(&gateway)) {
                served.push(client);
            }
        }
        for (gateway, served) in by_gateway {
            self.send(gateway, Message::Broadcast { route_id, body: body.clone(), served });
        }
    }

    pub(super) fn take_broadcast(&self, route_id: u32, body: &Bytes, served: &[u64]) {
        let mut readers = Vec::new();
        for (client, front) in &self.fronts.by_client {
            // One that is resuming has not yet shown that it has a session.
            let has_session =
                !matches!(front.session, Session::None | Session::Recovering(Some(_)));
            if has_session && served.binary_search(client).is_err() {
                readers.push(&front.peer);
            }
        }
        for reader in &readers {
            // One that has no room left misses it, as on a lone node.
            let _ = reader.send_shared(route_id, body, readers.len());
        }
    }

    pub(super) fn count_sessions_elsewhere(&self) {
        let sessions = self.roster.others().map(|(_, seen)| seen.record.sessions).sum();
        self.sessions_elsewhere.store(sessions, Ordering::Relaxed);
    }
}
