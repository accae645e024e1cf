//! What a typed behaviour works on.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Clients, Handle, HasPart, UntypedEntity, World};
use crate::entity::definition::Definition;
use crate::entity::ids::{ClientId, EntityId, Ref, Slot, SpaceId};
use crate::entity::pose::Pose;
use crate::entity::replicas::Replicated;
use crate::entity::side;
use crate::entity::values::Holder;

const UNTYPED: &str = "a typed behaviour needs a world of the generated `SCHEMA`";

/// One side of a live entity or component. It derefs to that side's properties.
///
/// The generated `Base` and `Cell` wrap it, and add a setter for each property.
pub struct Part<'w, E, S> {
    pub(super) entity: UntypedEntity<'w>,
    pub(super) holder: Holder,
    of: PhantomData<fn() -> (E, S)>,
}

/// For the generated setters: marks the property at `position` as one that may have changed.
pub fn edit<'p, E: HasPart<S>, S: side::Server>(
    part: &'p mut Part<'_, E, S>,
    position: usize,
) -> &'p mut E::Properties {
    let position = part.entity.entity_type().property_position(part.holder, position);
    let values = &mut part.entity.edit_property(position).values;
    values.typed_mut::<E>(part.holder).expect(UNTYPED).properties_mut()
}

impl<'w, E: HasPart<S>, S: side::Server> Part<'w, E, S> {
    pub(super) fn new(entity: UntypedEntity<'w>, holder: Holder) -> Self {
        Self { entity, holder, of: PhantomData }
    }

    /// The id of the entity, or of the one that holds the component.
    pub fn id(&self) -> EntityId {
        self.entity.id()
    }

    /// A reference to the entity or the component that can be kept.
    pub fn to_ref(&self) -> Ref<E> {
        Ref::new(self.id(), self.holder).at(self.entity.index)
    }

    /// The client that owns the entity.
    pub fn owner(&self) -> Option<ClientId> {
        self.entity.owner()
    }

    /// The client whose call is being handled, as its connection says. It is `None` for a server's call.
    pub fn caller(&self) -> Option<ClientId> {
        self.entity.caller()
    }

    /// The world that the entity lives in.
    pub fn world(&self) -> &World {
        self.entity.world()
    }

    /// The world, to create and destroy entities or to hand them on.
    pub fn world_mut(&mut self) -> &mut World {
        self.entity.world_mut()
    }

    /// [Destroys](World::destroy) the entity.
    pub fn destroy(&mut self) {
        let id = self.id();
        self.world_mut().destroy(id);
    }

    /// This side of the entity's component in `slot`.
    pub fn component<C: HasPart<S>>(&mut self, slot: Slot<E, C>) -> C::Part<'_> {
        C::wrap(Part::new(self.entity.reborrow(), slot.holder))
    }

    /// For calls to the base part.
    pub fn base(&self) -> Handle<'_, E, side::Base>
    where
        E: HasPart<side::Base>,
    {
        self.world().base_of(self.to_ref())
    }

    /// For calls to the cell part.
    pub fn cell(&self) -> Handle<'_, E, side::Cell>
    where
        E: HasPart<side::Cell>,
    {
        self.world().cell_of(self.to_ref())
    }
}

impl<E: HasPart<S> + Replicated, S: side::Server> Part<'_, E, S> {
    /// For calls to the client that owns the entity.
    pub fn own_client(&self) -> Clients<'_, E> {
        self.world().own_client_of(self.to_ref())
    }

    /// For calls to the client that owns the entity, and to each that has it in view.
    pub fn all_clients(&self) -> Clients<'_, E> {
        self.world().all_clients_of(self.to_ref())
    }

    /// For calls to each client that has the entity in view and does not own it.
    pub fn other_clients(&self) -> Clients<'_, E> {
        self.world().other_clients_of(self.to_ref())
    }
}

/// A component has the place of its entity.
impl<E: Definition> Part<'_, E, side::Cell> {
    /// The space that the entity is in.
    pub fn space(&self) -> Option<SpaceId> {
        self.entity.space()
    }

    /// Where the entity is.
    pub fn pose(&self) -> Pose {
        self.entity.pose()
    }

    /// Moves the entity. Other clients see that as far as its `<Volatile>` says.
    ///
    /// It does nothing if a number is NaN or infinite, and [counts](super::Stats::ignored_poses) that.
    #[inline]
    pub fn move_to(&mut self, position: [f32; 3]) {
        self.entity.move_to(position);
    }

    /// Sets the entity's yaw, pitch and roll, unless a number is NaN or infinite.
    #[inline]
    pub fn turn_to(&mut self, direction: [f32; 3]) {
        self.entity.turn_to(direction);
    }

    /// Sets the whole pose, unless a number is NaN or infinite. Every client that has the entity in
    /// view is told, whatever its `<Volatile>` says.
    pub fn teleport(&mut self, to: Pose) {
        self.entity.teleport(to);
    }
}

impl<E: HasPart<S>, S: side::Server> Deref for Part<'_, E, S> {
    type Target = E::Properties;

    fn deref(&self) -> &E::Properties {
        self.entity.live().values.typed::<E>(self.holder).expect(UNTYPED).properties()
    }
}
