//! Clients: their links, what they own, and the guards on their calls.

use std::fmt;

use super::lifecycle::Change;
use super::view::Viewer;
use super::{Index, Place, World};
use crate::entity::definition::{BASE, CELL};
use crate::entity::layout::{Address, name_table};
use crate::entity::record::{NOBODY, Put, Take, control};
use crate::entity::schema::Callers;
use crate::entity::{ClientId, Entity, EntityId, Ref, Replicated};
use crate::wire::Input;

/// Why a client's call was not run.
///
/// An honest client can earn all but the first two, as its view lags behind the server's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The bytes are no call, or the arguments do not fit their types.
    Malformed,
    /// The entity has no `<Exposed/>` method with that number.
    NotExposed,
    /// Only the entity's own client may call the method.
    NotOwner,
    /// The client does not see the entity.
    OutOfView,
    /// No entity has that id.
    Destroyed,
    /// The part has no behaviour, or is a cell part in no space.
    Unhandled,
}

impl World {
    /// Adds a client whose hello had `client_hash`. If that is not ours, it is first sent our names.
    ///
    /// One that is connected already is disconnected first.
    pub fn connect(&mut self, client: ClientId, client_hash: &str) {
        self.disconnect(client);
        let mut viewer = Viewer::new(self.settings.bytes_per_tick);
        if client_hash != self.schema.client_hash() {
            let mut packet = Vec::new();
            packet.put_control(NOBODY, control::NAMES, None, name_table(&self.layouts).as_bytes());
            viewer.post(&packet, client, &mut self.with_output);
        }
        self.viewers.insert(client, viewer);
    }

    /// Removes a client. Its entity lives on, and its behaviours' `link_lost` is called.
    pub fn disconnect(&mut self, client: ClientId) {
        // Calls to it must not reach whoever connects under the same number.
        self.announce_calls();
        if let Some(index) = self.viewers.remove(&client).and_then(|viewer| viewer.own_index()) {
            self.set_owner(index, None);
            self.change(self.record(index).id, Change::LinkLost);
        }
    }

    /// Records who the client has proven to be. A `Gateway` does so from the peer.
    pub fn identify(&mut self, client: ClientId, identity: Option<String>) {
        if let Some(viewer) = self.viewers.get_mut(&client) {
            viewer.identity = identity;
        }
    }

    /// What [`identify`](Self::identify) was given.
    pub fn identity(&self, client: ClientId) -> Option<&str> {
        self.viewers.get(&client)?.identity.as_deref()
    }

    /// Limits what the client is sent in one tick.
    ///
    /// Its own entity, calls, leaves and the most urgent other update go even if they exceed it.
    pub fn set_budget(&mut self, client: ClientId, bytes_per_tick: usize) {
        if let Some(viewer) = self.viewers.get_mut(&client) {
            viewer.budget = bytes_per_tick;
        }
    }

    /// Makes `entity` the client's own, in place of any other, and takes it from any other client.
    ///
    /// The client starts afresh from a snapshot. It is `false` if either of the two is gone.
    pub fn give<E: Entity + Replicated>(&mut self, entity: Ref<E>, client: ClientId) -> bool {
        let (Some(index), Some(viewer)) = (self.index(entity.id), self.viewers.get(&client)) else {
            return false;
        };
        let earlier = viewer.own_index();
        if earlier != Some(index) {
            earlier.into_iter().chain([index]).for_each(|index| self.disown(index));
            self.set_owner(index, Some(client));
            self.wake(client).into_iter().for_each(|viewer| viewer.own(index));
        }
        true
    }

    /// Takes the entity from its client, which then sees nothing.
    pub fn take_back(&mut self, id: impl Into<EntityId>) {
        self.index(id.into()).into_iter().for_each(|index| self.disown(index));
    }

    /// The client that owns the entity.
    pub fn owner_of(&self, id: impl Into<EntityId>) -> Option<ClientId> {
        self.record(self.index(id.into())?).owner
    }

    /// The entity that the client owns.
    pub fn owned_by(&self, client: ClientId) -> Option<EntityId> {
        Some(self.record(self.viewers.get(&client)?.own_index()?).id)
    }

    /// The other entities that the client has been told of, in no order.
    pub fn view_of(&self, client: ClientId) -> impl Iterator<Item = EntityId> {
        let known = self.viewers.get(&client).into_iter().flat_map(Viewer::known);
        known.map(|index| self.record(index).id)
    }

    /// Checks and runs one call that the client's [`Replicas`](crate::entity::Replicas) made.
    pub fn receive(&mut self, client: ClientId, call: &[u8]) -> Result<(), Refusal> {
        self.run_call(client, call).inspect_err(|_| self.stats.refused_calls += 1)
    }

    /// Hands over the bytes that wait for each client, which must arrive whole and in order.
    pub fn take_output(&mut self, mut send: impl FnMut(ClientId, &[u8])) {
        for client in self.with_output.drain(..) {
            if let Some(viewer) = self.viewers.get_mut(&client).filter(|it| !it.output.is_empty()) {
                send(client, &viewer.output);
                viewer.output.clear();
            }
        }
    }

    fn run_call(&mut self, client: ClientId, call: &[u8]) -> Result<(), Refusal> {
        let mut input = Input::new(call);
        let (Ok(id), Ok(number)) = (input.entity(), input.number()) else {
            return Err(Refusal::Malformed);
        };
        let index = self.index(id).ok_or(Refusal::Destroyed)?;
        let (record, viewer) = (self.record(index), self.viewers.get(&client));
        let layout = &self.layouts[record.kind];
        let Address { node, side, position } =
            layout.exposed.get(number).ok_or(Refusal::NotExposed)?.address;
        let callers = layout.nodes[node].1.methods[side][position].callers;
        if callers == Callers::Closed {
            return Err(Refusal::NotExposed);
        }
        if record.owner != Some(client) {
            let is_open = match callers {
                Callers::Viewers => true,
                Callers::OwnerOrViewers => record.owner.is_none() && !layout.kind().parts[BASE],
                Callers::Owner | Callers::Closed | Callers::Servers => false,
            };
            if side != CELL || !is_open {
                return Err(Refusal::NotOwner);
            }
            if !viewer.is_some_and(|viewer| viewer.known().any(|known| known == index)) {
                return Err(Refusal::OutOfView);
            }
        }
        let place = Place { index, node, caller: Some(client) };
        self.run(place, side, |runner, world| {
            runner.call_encoded(world, place, position, input.rest())
        })
        .unwrap_or(Err(Refusal::Unhandled))
    }

    /// Its client gets what it is still owed, and is then told to forget everything.
    pub(super) fn disown(&mut self, index: Index) {
        if let Some(client) = self.record(index).owner {
            self.publish();
            self.reset_viewer(client);
            self.set_owner(index, None);
        }
    }

    fn set_owner(&mut self, index: Index, owner: Option<ClientId>) {
        self.record_mut(index).owner = owner;
        self.is_owned[index] = owner.is_some();
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "the call cannot be decoded, or its arguments break their types",
            Self::NotExposed => "the entity exposes no such method",
            Self::NotOwner => "only the entity's own client may call the method",
            Self::OutOfView => "the entity is not in the client's view",
            Self::Destroyed => "there is no such entity",
            Self::Unhandled => "the part does not live, or has no behaviour",
        })
    }
}

impl std::error::Error for Refusal {}
