//! The client's side: copies of the entities that it sees.

mod apply;
mod asks;
mod batch;
mod clock;
mod error;
mod listener;
mod numbering;
mod outbox;
mod replica;
mod space;
mod track;
mod untyped;
mod update;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definition::Entity;
use super::ids::{AnyId, EntityId, Ref};
use super::pose::Rounded;
use super::record::CallHeader;
use super::schema::{Address, Model, Schema};
use super::space::SpaceInfo;
use super::values::Values;
use asks::Asks;
pub use asks::{AskError, PendingAnswer};
use clock::ServerClock;
pub use error::{RefusedCall, ReplicaError};
use listener::Listeners;
use numbering::Numbering;
pub(crate) use outbox::Outbox;
pub use replica::{Replica, ReplicaEvent, Replicated};
pub use space::SpaceEvent;
use space::SpaceHook;
use track::Track;
pub use untyped::{UntypedEvent, UntypedReplica};

/// What one client knows of a [`World`](super::World). See [the module](super) for an example.
pub struct Replicas {
    model: Arc<Model>,
    /// By the server's number for each entity type.
    numberings: Vec<Option<Numbering>>,
    entities: BTreeMap<EntityId, HeldEntity>,
    own: Option<EntityId>,
    /// Whom the server last named for each seat of its batches.
    seats: FxHashMap<u32, EntityId>,
    space: Option<SpaceInfo>,
    clock: ServerClock,
    listeners: Listeners,
    on_space: Option<SpaceHook>,
    /// The start of a packet whose end has not come yet.
    input: Vec<u8>,
    /// Behind a cell, so that a replica can call while its properties are read.
    pub(crate) outbox: RefCell<Outbox>,
    asks: RefCell<Asks>,
}

struct HeldEntity {
    /// The server's number for its type.
    number: usize,
    values: Box<dyn Values>,
    pose: Rounded,
    track: Track,
    is_elsewhere: bool,
    /// The encodings that the server may patch, by its number for the property.
    encoded: FxHashMap<usize, Vec<u8>>,
    received: untyped::PropertySet,
}

impl Replicas {
    /// Replicas that know no entity yet.
    pub fn new(schema: &Schema) -> Self {
        Self::of(schema.model().clone())
    }

    pub(crate) fn of(model: Arc<Model>) -> Self {
        Self {
            numberings: Numbering::ours(&model),
            listeners: Listeners::new(model.types.len()),
            model,
            entities: BTreeMap::new(),
            own: None,
            seats: FxHashMap::default(),
            space: None,
            on_space: None,
            clock: ServerClock::new(),
            input: Vec::new(),
            outbox: RefCell::default(),
            asks: RefCell::default(),
        }
    }

    /// Applies the server's next bytes, which may end anywhere, and calls the behaviours.
    ///
    /// All the state of a tick is applied before its first callback. A callback that panics is
    /// logged, and the others still run.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), ReplicaError> {
        self.tell_unsent_asks();
        self.apply_packets(bytes).map_err(ReplicaError)
    }

    /// Hands over each call that waits for the server's [`receive`](super::World::receive).
    pub fn take_output(&mut self, mut send: impl FnMut(&[u8])) {
        self.tell_unsent_asks();
        while let Some(call) = self.outbox.get_mut().waiting.pop_front() {
            send(&call);
        }
    }

    /// Forgets the server, as for a new connection. Each behaviour's `left` is called, and then
    /// each unanswered ask is told that its outcome is unknown.
    pub fn clear(&mut self) {
        self.outbox.get_mut().disconnect();
        self.remove_all();
        self.numberings = Numbering::ours(&self.model);
        self.seats.clear();
        self.input = Vec::new();
        self.clock.clear();
        // `left` may have made calls.
        self.outbox.get_mut().disconnect();
        self.give_up_asks();
    }

    /// The entity that this client owns, if it is an `E`.
    pub fn own<E: Entity + Replicated>(&self) -> Option<Replica<'_, E>> {
        self.get(self.own?)
    }

    /// The entity with this id, if this client has it and it is an `E`.
    pub fn get<E: Entity + Replicated>(&self, id: impl AnyId) -> Option<Replica<'_, E>> {
        Replica::new(self, Ref::new(id.into_id(), 0))
    }

    /// Every `E`, in the order of their ids.
    pub fn all<E: Entity + Replicated>(&self) -> impl Iterator<Item = Replica<'_, E>> {
        self.ids().filter_map(|id| self.get(id))
    }

    /// The ids of all the entities, in order.
    pub fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.entities.keys().copied()
    }

    /// Sends a call, unless the server's version has no such method. With a `token` it is an ask.
    fn send(
        &self,
        entity: EntityId,
        method: Address,
        token: Option<u32>,
        write_arguments: impl FnOnce(&mut Vec<u8>),
    ) -> bool {
        let Some(numbering) = self.numbering(entity) else { return false };
        let Some(&method) = numbering.exposed_numbers.get(&method) else { return false };
        let mut call = Vec::new();
        CallHeader { entity, method, token }.write(&mut call);
        write_arguments(&mut call);
        self.outbox.borrow_mut().send(call);
        true
    }

    fn numbering(&self, id: EntityId) -> Option<&Numbering> {
        self.numberings.get(self.entities.get(&id)?.number)?.as_ref()
    }
}

impl fmt::Debug for Replicas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}
