//! Clients: their links, what they own, and the bytes that wait for them.

use super::World;
use super::lifecycle::Change;
use super::table::EntityIndex;
use crate::entity::definition::Entity;
use crate::entity::ids::{ClientId, EntityId, Ref};
use crate::entity::replicas::Replicated;

impl World {
    /// Adds a client whose hello had `client_hash`. If that is not ours, it is first sent our names.
    ///
    /// One that is connected already is disconnected first.
    pub fn connect(&mut self, client: ClientId, client_hash: &str) {
        self.disconnect(client);
        self.replicator.add_client(client, client_hash);
    }

    /// Removes a client. Its entity lives on, and its behaviours' `link_lost` is called.
    pub fn disconnect(&mut self, client: ClientId) {
        if let Some(index) = self.replicator.remove_client(client, &mut self.spaces) {
            let entity = self.table.get_mut(index);
            entity.owner = None;
            entity.is_orphaned = true;
            self.change(index, Change::LinkLost);
        }
    }

    /// Records who the client has proven to be. A `Gateway` does so from the peer.
    pub fn identify(&mut self, client: ClientId, identity: Option<String>) {
        if let Some(viewer) = self.replicator.viewer_mut(client) {
            viewer.identity = identity;
        }
    }

    /// What [`identify`](Self::identify) was given.
    pub fn identity(&self, client: ClientId) -> Option<&str> {
        self.replicator.viewer(client)?.identity.as_deref()
    }

    /// Limits what the client is sent in one tick.
    ///
    /// Its own entity, calls with the entities that make them, leaves and the most urgent other update
    /// go even if they exceed it. Half of it is always kept for the other updates.
    pub fn set_budget(&mut self, client: ClientId, bytes_per_tick: usize) {
        if let Some(viewer) = self.replicator.viewer_mut(client) {
            viewer.budget = bytes_per_tick;
        }
    }

    /// Makes `entity` the client's own, and takes it from any other client.
    ///
    /// The client starts afresh from a snapshot, and an entity that it owned before gets `link_lost`.
    /// It is `false` if the entity or the client is gone.
    pub fn give<E: Entity + Replicated>(&mut self, entity: Ref<E>, client: ClientId) -> bool {
        self.index_of(entity).is_some_and(|index| self.give_at(index, client))
    }

    pub(super) fn give_at(&mut self, index: EntityIndex, client: ClientId) -> bool {
        let Some(viewer) = self.replicator.viewer(client) else { return false };
        let earlier = viewer.own_index();
        if earlier == Some(index) {
            return true;
        }
        if let Some(earlier) = earlier {
            self.disown(earlier);
        }
        self.disown(index);
        let entity = self.table.get_mut(index);
        entity.owner = Some(client);
        entity.has_had_owner = true;
        self.replicator.give(index, client);
        if let Some(earlier) = earlier {
            self.change(earlier, Change::LinkLost);
        }
        true
    }

    /// Takes the entity from its client, which then sees nothing.
    pub fn take_back(&mut self, id: impl Into<EntityId>) {
        if let Some(index) = self.table.index(id.into()) {
            self.disown(index);
        }
    }

    /// The client that owns the entity.
    pub fn owner_of(&self, id: impl Into<EntityId>) -> Option<ClientId> {
        self.table.get(self.table.index(id.into())?).owner
    }

    /// The entity that the client owns.
    pub fn owned_by(&self, client: ClientId) -> Option<EntityId> {
        Some(self.table.get(self.replicator.viewer(client)?.own_index()?).id)
    }

    /// The other entities that the client has been told of, in no order.
    pub fn view_of(&self, client: ClientId) -> impl Iterator<Item = EntityId> {
        let known = self.replicator.viewer(client).into_iter().flat_map(|viewer| viewer.known());
        known.map(|index| self.table.get(index).id)
    }

    /// Hands over the bytes that wait for each client, which must arrive whole and in order.
    pub fn take_output(&mut self, mut send: impl FnMut(ClientId, &[u8])) {
        let mut bytes = Vec::new();
        let mut prefix = Vec::new();
        self.replicator.take_output(|client, output| {
            bytes.clear();
            output.write_to(&mut bytes, &mut prefix);
            send(client, &bytes);
        });
    }

    /// The entity's client gets what it is still owed, and is then told to forget everything.
    pub(super) fn disown(&mut self, index: EntityIndex) {
        self.table.get_mut(index).is_orphaned = false;
        if self.table.get(index).owner.is_some() {
            self.replicator.publish(&mut self.table, &mut self.spaces);
            self.replicator.take_back(index);
            self.table.get_mut(index).owner = None;
        }
    }
}

/// What a `Gateway` needs beyond the public methods.
#[cfg(feature = "tokio")]
impl World {
    /// As [`take_output`](Self::take_output), with no copy of what clients share.
    pub(crate) fn take_packets(&mut self, take: impl FnMut(ClientId, &mut super::Output)) {
        self.replicator.take_output(take);
    }

    pub(crate) fn set_pace(&mut self, client: ClientId, pace: super::Pace) {
        if let Some(viewer) = self.replicator.viewer_mut(client) {
            viewer.pace = pace;
        }
    }

    /// How much of the [`Tally`](super::Tally) the ticks so far have written.
    pub(crate) fn served_count(&self) -> u64 {
        self.replicator.served_count
    }
}
