//! Clients: their links, what they own, and the bytes that wait for them.

use std::mem;

use super::World;
use super::clock::Rates;
use super::hosting::{HostNews, WaitTicket};
use super::journal::{Entry, Epoch};
use super::lifecycle::Change;
use super::table::{Consumer, EntityIndex, Mark, Ownership};
use crate::entity::definition::Entity;
use crate::entity::ids::{ClientId, EntityId, Ref};
use crate::entity::pose::Rounded;
use crate::entity::replicas::Replicated;

/// A connected client, as the game's code sees it.
#[derive(Default)]
pub(super) struct Link {
    pub owned: Option<EntityIndex>,
    identity: Option<String>,
    pub rates: Rates,
    /// Each of its requests that waits for the host holds a clone.
    pub wait_ticket: WaitTicket,
}

/// A change of a link. The replicator cannot undo one, so it hears of it when the turn is kept.
pub(super) enum LinkEvent {
    Connected {
        client: ClientId,
        client_hash: String,
    },
    /// `calls` is how many calls to clients were made before.
    Disconnected {
        client: ClientId,
        calls: usize,
    },
    Budget {
        client: ClientId,
        bytes_per_tick: usize,
    },
    ReadsBatches {
        client: ClientId,
    },
    Given {
        index: EntityIndex,
        client: ClientId,
    },
    /// The owner is not told what was written from `epoch` on, nor of a later pose than `pose`.
    TakenBack {
        index: EntityIndex,
        calls: usize,
        epoch: Epoch,
        pose: Rounded,
    },
}

impl World {
    /// Adds a client whose hello had `client_hash`. If that is not ours, it is first sent our names.
    ///
    /// One that is connected already is disconnected first.
    pub fn connect(&mut self, client: ClientId, client_hash: &str) {
        self.disconnect(client);
        self.links.insert(client, Link::default());
        self.record(Entry::Link { client, old: None });
        self.announce(LinkEvent::Connected { client, client_hash: client_hash.into() });
    }

    /// Removes a client. Its entity lives on, and its behaviours' `link_lost` is called.
    pub fn disconnect(&mut self, client: ClientId) {
        let Some(link) = self.links.remove(&client) else { return };
        let owned = link.owned;
        self.record(Entry::Link { client, old: Some(Box::new(link)) });
        self.announce(LinkEvent::Disconnected { client, calls: self.replicator.call_count() });
        if let Some(index) = owned {
            let ownership = self.edit_ownership(index);
            ownership.owner = None;
            ownership.is_orphaned = true;
            self.change(index, Change::LinkLost);
        }
    }

    /// Records who the client has proven to be. A `Gateway` does so from the peer.
    pub fn identify(&mut self, client: ClientId, identity: Option<String>) {
        if let Some(link) = self.links.get_mut(&client) {
            link.identity = identity;
        }
    }

    /// What [`identify`](Self::identify) was given.
    pub fn identity(&self, client: ClientId) -> Option<&str> {
        self.links.get(&client)?.identity.as_deref()
    }

    /// Limits what the client is sent in one tick.
    ///
    /// Its own entity, calls with the entities that make them, leaves and the most urgent other update
    /// go even if they exceed it. Half of it is always kept for the other updates.
    pub fn set_budget(&mut self, client: ClientId, bytes_per_tick: usize) {
        self.announce(LinkEvent::Budget { client, bytes_per_tick });
    }

    /// Lets the client be sent batches, which take about two fifths fewer bytes where many in view change.
    ///
    /// A `Gateway` does so for each client whose hello says that it reads them. With a transport of
    /// your own, call it after [`connect`](Self::connect). Do not call it for a client that was built
    /// with xmldef 0.1, which would skip them.
    pub fn allow_batches(&mut self, client: ClientId) {
        self.announce(LinkEvent::ReadsBatches { client });
    }

    /// Makes `entity` the client's own, and takes it from any other client.
    ///
    /// The client starts afresh from a snapshot, and an entity that it owned before gets `link_lost`.
    /// It is `false` if the entity or the client is gone.
    pub fn give<E: Entity + Replicated>(&mut self, entity: Ref<E>, client: ClientId) -> bool {
        self.index_of(entity).is_some_and(|index| self.give_at(index, client))
    }

    pub(super) fn give_at(&mut self, index: EntityIndex, client: ClientId) -> bool {
        let Some(link) = self.links.get(&client) else { return false };
        let earlier = link.owned;
        if earlier == Some(index) {
            return true;
        }
        if let Some(earlier) = earlier {
            self.disown(earlier);
        }
        self.disown(index);
        let ownership = self.edit_ownership(index);
        ownership.owner = Some(client);
        ownership.has_had_owner = true;
        self.set_owned(client, Some(index));
        self.note_visit(index);
        self.announce(LinkEvent::Given { index, client });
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
        self.table.get(self.table.index(id.into())?).ownership.owner
    }

    /// The entity that the client owns.
    pub fn owned_by(&self, client: ClientId) -> Option<EntityId> {
        Some(self.table.get(self.links.get(&client)?.owned?).id)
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
        let ownership = self.edit_ownership(index);
        ownership.is_orphaned = false;
        let Some(client) = ownership.owner.take() else { return };
        self.set_owned(client, None);
        let calls = self.replicator.call_count();
        let epoch = self.journal.begin_epoch();
        let pose = self.table.get(index).rounded_pose;
        self.announce(LinkEvent::TakenBack { index, calls, epoch, pose });
    }

    fn edit_ownership(&mut self, index: EntityIndex) -> &mut Ownership {
        self.record(Entry::Ownership { index, old: self.table.get(index).ownership });
        &mut self.table.get_mut(index).ownership
    }

    fn set_owned(&mut self, client: ClientId, owned: Option<EntityIndex>) {
        if let Some(link) = self.links.get_mut(&client) {
            let old = mem::replace(&mut link.owned, owned);
            self.record(Entry::OwnedEntity { client, old });
        }
    }

    fn announce(&mut self, event: LinkEvent) {
        if self.turn.is_open {
            self.record(Entry::LinkEvent(Box::new(event)));
            self.tally.add();
        } else {
            self.check_last_edit();
            self.replicate_link_events(&[&event]);
        }
    }

    pub(super) fn replicate_link_events(&mut self, events: &[&LinkEvent]) {
        if events.iter().any(|event| matches!(event, LinkEvent::TakenBack { .. })) {
            self.publish_for_earlier_owners(events);
        }
        for event in events {
            match **event {
                LinkEvent::Connected { client, ref client_hash } => {
                    self.replicator.add_client(client, client_hash);
                }
                LinkEvent::Disconnected { client, calls } => {
                    // Calls to it must not reach whoever connects under the same number.
                    self.replicator.announce_calls(calls, &mut self.spaces);
                    self.replicator.remove_client(client);
                    self.tell_host(HostNews::Disconnected(client));
                }
                LinkEvent::Budget { client, bytes_per_tick } => {
                    if let Some(viewer) = self.replicator.viewer_mut(client) {
                        viewer.budget = bytes_per_tick;
                    }
                }
                LinkEvent::ReadsBatches { client } => {
                    if let Some(viewer) = self.replicator.viewer_mut(client) {
                        viewer.reads_batches = true;
                    }
                }
                LinkEvent::Given { index, client } => {
                    self.replicator.give(index, client);
                    self.tell_host(HostNews::Given { entity: self.table.get(index).id, client });
                }
                LinkEvent::TakenBack { index, calls, .. } => {
                    self.replicator.announce_calls(calls, &mut self.spaces);
                    self.replicator.take_back(index);
                }
            }
        }
    }

    /// Publishes all changes but those that a turn made to an entity after taking it from its owner.
    fn publish_for_earlier_owners(&mut self, events: &[&LinkEvent]) {
        let mut withheld = Vec::new();
        let mut later_poses = Vec::new();
        // From the last to the first, so that the earliest pose is the one that stays.
        for event in events.iter().rev() {
            let LinkEvent::TakenBack { index, epoch, pose, .. } = **event else { continue };
            let entity = self.table.get_mut(index);
            for position in 0..self.model.types[entity.kind].properties.len() {
                if self.journal.was_written_since(index, position, epoch)
                    && entity.take_mark(Consumer::Replication, Mark::Property(position))
                {
                    withheld.push((index, Mark::Property(position)));
                }
            }
            if entity.rounded_pose != pose {
                later_poses.push((index, mem::replace(&mut entity.rounded_pose, pose)));
                let has_jumped = entity.take_mark(Consumer::Replication, Mark::Teleport);
                withheld.push((index, if has_jumped { Mark::Teleport } else { Mark::Pose }));
            }
        }
        self.replicator.publish(&mut self.table, &mut self.spaces);
        for (index, pose) in later_poses.into_iter().rev() {
            self.table.get_mut(index).rounded_pose = pose;
        }
        for (index, mark) in withheld {
            self.table.mark(index, mark);
        }
    }
}

/// What a `Gateway` needs beyond the public methods.
#[cfg(feature = "tokio")]
impl World {
    /// Hands over the packets that wait for each client, with no copy of what clients share.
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
