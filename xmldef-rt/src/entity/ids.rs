//! The names by which a game refers to entities, clients and spaces.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::definition::Definition;
use super::values::Holder;
use crate::base::EntityRef;

/// An entity's number, the same on the server and on clients. It is never 0.
///
/// Numbers count up to `i32::MAX`, as in the engines, and only then are free ones used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u32);

/// A connected client. The game chooses the number; a `Gateway` uses the peer's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

/// A map or an instance of one.
///
/// A world hands these out for the spaces that it [creates](super::World::create_space). A game may
/// also choose a number itself: such a space has no name, and costs nothing while it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpaceId(pub u32);

impl SpaceId {
    /// Created spaces count up from this id, so a game that also chooses numbers keeps below it.
    pub const FIRST_CREATED: Self = Self(1 << 31);
}

/// An entity or a component of the type `E`, which may since have been destroyed.
pub struct Ref<E> {
    pub(super) id: EntityId,
    pub(super) holder: Holder,
    /// Where the world is likely to have it, which spares a search.
    pub(super) hint: u32,
    of: PhantomData<fn() -> E>,
}

/// The place of a component `C` in an entity `E`. The generated `slots` modules hold them.
pub struct Slot<E, C> {
    pub(super) holder: Holder,
    of: PhantomData<fn(E) -> C>,
}

/// For the generated constants.
pub const fn slot<E, C>(position: usize) -> Slot<E, C> {
    Slot { holder: position + 1, of: PhantomData }
}

impl<E> Ref<E> {
    pub(crate) fn new(id: EntityId, holder: Holder) -> Self {
        Self { id, holder, hint: 0, of: PhantomData }
    }

    pub(super) fn at(self, index: usize) -> Self {
        Self { hint: index as u32, ..self }
    }

    /// The id of the entity, or of the one that holds the component.
    pub fn id(self) -> EntityId {
        self.id
    }

    /// The entity's component in `slot`.
    pub fn component<C>(self, slot: Slot<E, C>) -> Ref<C> {
        Ref { id: self.id, holder: slot.holder, hint: self.hint, of: PhantomData }
    }
}

impl<E> From<Ref<E>> for EntityId {
    fn from(entity: Ref<E>) -> Self {
        entity.id
    }
}

/// What an entity of a known type can be looked up by: an [`EntityId`], a [`Ref`], an [`EntityRef`],
/// or an engine's `EntityCall` or `Mailbox`.
///
/// An `EntityRef` is no `Into<EntityId>`, since a client can put any entity's id in one.
pub trait AnyId {
    /// The id, which may be that of any entity or of none.
    fn into_id(self) -> EntityId;
}

impl<I: Into<EntityId>> AnyId for I {
    fn into_id(self) -> EntityId {
        self.into()
    }
}

impl<T> AnyId for EntityRef<T> {
    fn into_id(self) -> EntityId {
        EntityId(self.number())
    }
}

// Derives would ask the same of `E`.

impl<E> Clone for Ref<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Ref<E> {}

impl<E> PartialEq for Ref<E> {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.holder) == (other.id, other.holder)
    }
}

impl<E> Eq for Ref<E> {}

impl<E> Hash for Ref<E> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.id, self.holder).hash(hasher);
    }
}

impl<E: Definition> fmt::Debug for Ref<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", E::NAME, self.id.0)
    }
}

impl<E, C> Clone for Slot<E, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, C> Copy for Slot<E, C> {}
