//! Finding the row of an entity that has been sent a durable call, and is not in this world.
//!
//! Until the row is known the call is stored as a failure, which is what a crash makes of it.

use std::mem;

use super::Core;
use super::errands::Errand;
use crate::entity::world::{CallHost, DurableCall, Failure, Fate, OutgoingCall, RowName};
use crate::node::job::RowKey;
use crate::node::ledger::{Search, UnfoundCall};
use crate::node::registry::Registry;
use crate::store::hosting::{CallState, StoredCall};

impl Core {
    pub(super) fn start_searches(&mut self) {
        let started_at = self.now;
        for unfound in mem::take(&mut self.registry_mut().ledger.unfound) {
            if let Some(token) = unfound.token {
                let search = Search { started_at, found: None };
                self.registry_mut().ledger.searches.insert(token, search);
            }
            if self.is_clustered {
                let entity = unfound.entity;
                let end = |core: &mut Self, row| core.end_search(unfound, row);
                self.errands.push(Errand::FindRow(entity, Box::new(end)));
            } else {
                // On a lone node, an entity that is not in the world has ended.
                self.end_search(unfound, None);
            }
        }
    }

    fn end_search(&mut self, unfound: UnfoundCall, found: Option<RowKey>) {
        let UnfoundCall { mut call, token, .. } = unfound;
        let found = found.filter(|row| self.world.readdress(&mut call, row.kind));
        let Some(token) = token else { return self.end_search_of_unstored(call, found) };
        let method = self.world.model().types[call.kind].methods[call.position].name.clone();
        let searches = &mut self.registry_mut().ledger.searches;
        match (found, searches.get_mut(&token)) {
            (Some(row), Some(search)) => search.found = Some((row, method)),
            _ => _ = searches.remove(&token),
        }
        // A sender that is not live now is told when the failure lands, or by a sweep.
        if let Some(sender) = call.sender.and_then(|sender| sender.row).map(RowKey::from)
            && self.registry().live(sender).is_some()
        {
            self.collect_calls(sender);
        }
    }

    /// A sender with no row has had no failure stored for it.
    fn end_search_of_unstored(&mut self, call: DurableCall, found: Option<RowKey>) {
        let ended = || Failure::because("its entity has ended");
        if let Some(sender) = call.sender.filter(|_| found.is_none()) {
            let failed = self.world.describe_failure(&call, ended());
            if self.world.run_call_failed(sender.entity, failed) {
                return;
            }
        }
        let fate = match found {
            Some(row) => Fate::Waiting(RowName { kind: row.kind, number: row.id.0 }),
            None => Fate::Failed(ended()),
        };
        Registry::beside(&mut self.world, |registry, world| {
            registry.store_call(world, OutgoingCall { call, fate, ticket: None });
        });
    }

    /// Replaces the failure that stood in for a call by that call.
    pub(super) fn revive_call(
        &mut self,
        sender: RowKey,
        id: i64,
        news: StoredCall,
        to: RowKey,
        method: String,
    ) {
        let call = StoredCall {
            receiver: self.world.address_of(to),
            sender: Some(news.receiver),
            method,
            arguments: news.arguments,
            state: CallState::Call,
        };
        let ledger = &mut self.registry_mut().ledger;
        ledger.remove(sender, id);
        ledger.add(call, Some(to), Some(sender));
    }
}
