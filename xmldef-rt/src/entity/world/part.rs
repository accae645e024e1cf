//! What a behaviour works on.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Clients, GONE, Handle, Place, World};
use crate::entity::{
    ClientId, Definition, EntityId, HasPart, Pose, Ref, Replicated, Slot, SpaceId, side,
};

/// One side of a live entity or component. It derefs to that side's properties.
///
/// The generated `Base` and `Cell` wrap it, and add a setter for each property.
pub struct Part<'w, E, S> {
    world: &'w mut World,
    place: Place,
    of: PhantomData<fn() -> (E, S)>,
}

/// For the generated setters: marks the property at `position` as one that may have changed.
pub fn edit<'p, E: HasPart<S>, S: side::Server>(
    part: &'p mut Part<'_, E, S>,
    position: usize,
) -> &'p mut E::Properties {
    let Place { index, node, .. } = part.place;
    part.world.mark(index, node, position);
    part.world.record_mut(index).values.typed_mut::<E>(node).expect(GONE).properties_mut()
}

impl<'w, E: HasPart<S>, S: side::Server> Part<'w, E, S> {
    pub(super) fn new(world: &'w mut World, place: Place) -> Self {
        Self { world, place, of: PhantomData }
    }

    /// The id of the entity, or of the one that holds the component.
    pub fn id(&self) -> EntityId {
        self.world.record(self.place.index).id
    }

    /// A reference to it that can be kept.
    pub fn to_ref(&self) -> Ref<E> {
        Ref::new(self.id(), self.place.node).at(self.place.index)
    }

    /// The client that owns the entity.
    pub fn owner(&self) -> Option<ClientId> {
        self.world.record(self.place.index).owner
    }

    /// The client whose call is being handled, as its connection says. It is `None` for a server's call.
    pub fn caller(&self) -> Option<ClientId> {
        self.place.caller
    }

    /// The world that it lives in.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The same, to create and destroy entities or to hand them on.
    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }

    /// [Destroys](World::destroy) the entity.
    pub fn destroy(&mut self) {
        self.world.destroy(self.id());
    }

    /// The same side of its component in `slot`.
    pub fn component<C: HasPart<S>>(&mut self, slot: Slot<E, C>) -> C::Part<'_> {
        C::wrap(Part::new(self.world, Place { node: slot.node, ..self.place }))
    }

    /// For calls to its base part.
    pub fn base(&self) -> Handle<'_, E, side::Base>
    where
        E: HasPart<side::Base>,
    {
        self.world.base_of(self.to_ref())
    }

    /// For calls to its cell part.
    pub fn cell(&self) -> Handle<'_, E, side::Cell>
    where
        E: HasPart<side::Cell>,
    {
        self.world.cell_of(self.to_ref())
    }
}

impl<E: HasPart<S> + Replicated, S: side::Server> Part<'_, E, S> {
    /// For calls to the client that owns it.
    pub fn own_client(&self) -> Clients<'_, E> {
        self.world.own_client_of(self.to_ref())
    }

    /// For calls to that client and each that has it in view.
    pub fn all_clients(&self) -> Clients<'_, E> {
        self.world.all_clients_of(self.to_ref())
    }

    /// For calls to the latter alone.
    pub fn other_clients(&self) -> Clients<'_, E> {
        self.world.other_clients_of(self.to_ref())
    }
}

/// A component has the place of its entity.
impl<E: Definition> Part<'_, E, side::Cell> {
    /// The space that it is in.
    pub fn space(&self) -> Option<SpaceId> {
        self.world.beacons[self.place.index].space
    }

    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.world.record(self.place.index).values.pose().copied().unwrap_or_default()
    }

    /// Moves it. Other clients see that as far as its `<Volatile>` says.
    ///
    /// Like the two below, it does nothing if a number is NaN or infinite, and
    /// [counts](super::Stats::ignored_poses) that.
    pub fn move_to(&mut self, position: [f32; 3]) {
        if self.admits(&[position]) {
            self.change_pose(|pose| pose.position = position);
            self.world.moved(self.place.index, position);
        }
    }

    /// Sets its yaw, pitch and roll, likewise.
    pub fn turn_to(&mut self, direction: [f32; 3]) {
        if self.admits(&[direction]) {
            self.change_pose(|pose| pose.direction = direction);
        }
    }

    /// Sets both, and every client that has it in view is told, whatever its `<Volatile>` says.
    pub fn teleport(&mut self, to: Pose) {
        if self.admits(&[to.position, to.direction]) {
            self.change_pose(|pose| *pose = to);
            self.world.moved(self.place.index, to.position);
            self.world.history_mut(self.place.index).is_teleported = true;
        }
    }

    /// These often come from a client, and with NaN a game's `distance > reach` is never true.
    fn admits(&mut self, numbers: &[[f32; 3]]) -> bool {
        let is_finite = numbers.as_flattened().iter().all(|number| number.is_finite());
        self.world.stats.ignored_poses += u64::from(!is_finite);
        is_finite
    }

    fn change_pose(&mut self, change: impl FnOnce(&mut Pose)) {
        if let Some(pose) = self.world.record_mut(self.place.index).values.pose_mut() {
            change(pose);
            let rounded = (&*pose).into();
            self.world.history_mut(self.place.index).next_pose = rounded;
        }
    }
}

impl<E: HasPart<S>, S: side::Server> Deref for Part<'_, E, S> {
    type Target = E::Properties;

    fn deref(&self) -> &E::Properties {
        let values = &self.world.record(self.place.index).values;
        values.typed::<E>(self.place.node).expect(GONE).properties()
    }
}
