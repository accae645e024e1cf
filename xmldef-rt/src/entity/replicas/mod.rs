//! The client's side: copies of the entities that it sees.

mod apply;
mod error;
mod listener;
mod numbering;
mod replica;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;

use super::definition::Values;
use super::layout::Layout;
use super::pose::Rounded;
use super::{Entity, EntityId, Ref, Replicated, Schema};
pub use error::ReplicaError;
use listener::Listeners;
use numbering::Numbering;
pub use replica::Replica;

/// What one client knows of a [`World`](super::World). See [the module](super) for an example.
pub struct Replicas {
    layouts: Vec<Layout>,
    /// By the server's number for each kind.
    numberings: Vec<Option<Numbering>>,
    held: BTreeMap<EntityId, Held>,
    own: Option<EntityId>,
    listeners: Listeners,
    /// The start of a packet whose end has not come yet.
    input: Vec<u8>,
    output: RefCell<Vec<Vec<u8>>>,
}

struct Held {
    /// The server's number for its kind.
    number: usize,
    values: Box<dyn Values>,
    pose: Rounded,
    /// The encodings that the server may patch, by its number for the property.
    encoded: FxHashMap<usize, Vec<u8>>,
}

impl Replicas {
    /// None yet. Make new ones for each connection, or [`clear`](Self::clear) them.
    pub fn new(schema: &'static Schema) -> Self {
        let layouts = Layout::all(schema);
        Self {
            numberings: Numbering::ours(&layouts),
            listeners: Listeners::new(layouts.len()),
            layouts,
            held: BTreeMap::new(),
            own: None,
            input: Vec::new(),
            output: RefCell::default(),
        }
    }

    /// Applies the server's next bytes, which may end anywhere, and calls the behaviours.
    ///
    /// All the state of a tick is applied before its first callback.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), ReplicaError> {
        self.apply_packets(bytes).map_err(ReplicaError)
    }

    /// Hands over each call that waits for the server's [`receive`](super::World::receive).
    pub fn take_output(&mut self, send: impl FnMut(&[u8])) {
        self.output.take().iter().map(Vec::as_slice).for_each(send);
    }

    /// Forgets the server, as for a new connection. Each behaviour's `left` is called.
    pub fn clear(&mut self) {
        self.remove_all();
        self.numberings = Numbering::ours(&self.layouts);
        (self.input, self.output) = Default::default();
    }

    /// The entity that this client owns, if it is an `E`.
    pub fn own<E: Entity + Replicated>(&self) -> Option<Replica<'_, E>> {
        self.get(self.own?)
    }

    /// The entity with this id, if this client has it and it is an `E`.
    pub fn get<E: Entity + Replicated>(&self, id: impl Into<EntityId>) -> Option<Replica<'_, E>> {
        Replica::new(self, Ref::new(id.into(), 0))
    }

    /// Every `E`, in the order of their ids.
    pub fn all<E: Entity + Replicated>(&self) -> impl Iterator<Item = Replica<'_, E>> {
        self.ids().filter_map(|id| self.get(id))
    }

    /// The ids of all the entities, in order.
    pub fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.held.keys().copied()
    }

    fn numbering(&self, id: EntityId) -> Option<&Numbering> {
        self.numberings.get(self.held.get(&id)?.number)?.as_ref()
    }
}

impl fmt::Debug for Replicas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}
