//! The untyped core: a live entity, read and changed by position and bytes.

use super::durable::Callee;
use super::lifecycle::Change;
use super::spaces::Location;
use super::table::{EntityIndex, LiveEntity, Mark};
use super::{Audience, LocalAskError, Returned, World};
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::ids::{ClientId, EntityId, SpaceId};
use crate::entity::pose::{Ground, Pose, round_direction, round_position};
use crate::entity::schema::{Address, EntityType};
use crate::entity::side::{CELL, CLIENT};
use crate::entity::values::Arguments;

/// A live entity with its components, for code that has no generated types. Typed parts work through it too.
///
/// Members go by their positions in the [`EntityType`]. A property's bytes are a message with its
/// value as field 1, and a method's are the message of its arguments.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// use game::entities::SCHEMA;
/// use xmldef_rt::entity::{DeclaredError, SpaceId, UntypedBehaviour, UntypedEntity, World};
///
/// struct Parrot;
///
/// impl UntypedBehaviour for Parrot {
///     fn call(
///         &mut self,
///         this: &mut UntypedEntity<'_>,
///         _say: usize,
///         text: &[u8],
///     ) -> Result<Vec<u8>, DeclaredError> {
///         this.set(this.entity_type().property("name").unwrap(), text).unwrap();
///         Ok(Vec::new())
///     }
/// }
///
/// let mut world = World::new(&SCHEMA);
/// world.untyped_behaviour("Avatar.cell", || Box::new(Parrot))?;
/// let id = world.spawn(SCHEMA.new_values("Avatar").unwrap())?;
///
/// let mut avatar = world.untyped(id).unwrap();
/// avatar.enter_space(SpaceId(1))?;
/// avatar.call(avatar.entity_type().method("cell.say").unwrap(), b"\x0a\x03ann")?;
/// world.tick();
/// assert_eq!(world.untyped(id).unwrap().get(0)?, b"\x0a\x03ann");
/// # Ok::<(), xmldef_rt::entity::EntityError>(())
/// ```
pub struct UntypedEntity<'w> {
    pub(super) world: &'w mut World,
    pub(super) index: EntityIndex,
    caller: Option<ClientId>,
}

impl World {
    /// The entity with this id, of whatever type.
    pub fn untyped(&mut self, id: impl Into<EntityId>) -> Option<UntypedEntity<'_>> {
        self.check_last_edit();
        let index = self.table.index(id.into())?;
        Some(UntypedEntity::new(self, index, None))
    }
}

impl<'w> UntypedEntity<'w> {
    #[inline]
    pub(super) fn new(world: &'w mut World, index: EntityIndex, caller: Option<ClientId>) -> Self {
        Self { world, index, caller }
    }

    pub(super) fn reborrow(&mut self) -> UntypedEntity<'_> {
        UntypedEntity::new(self.world, self.index, self.caller)
    }

    #[inline]
    pub(super) fn live(&self) -> &LiveEntity {
        self.world.table.get(self.index)
    }

    /// The entity's id.
    pub fn id(&self) -> EntityId {
        self.live().id
    }

    /// The entity's type, which gives the positions of its members.
    #[inline]
    pub fn entity_type(&self) -> &EntityType {
        &self.world.model.types[self.live().kind]
    }

    /// The client that owns the entity.
    pub fn owner(&self) -> Option<ClientId> {
        self.live().ownership.owner
    }

    /// The client whose call is being handled, as its connection says. It is `None` for a server's call.
    pub fn caller(&self) -> Option<ClientId> {
        self.caller
    }

    /// The world that the entity lives in.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The world, to create and destroy entities or to reach others.
    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }

    /// The bytes of the property at `position`.
    pub fn get(&self, position: usize) -> Result<Vec<u8>, EntityError> {
        self.entity_type().get(&*self.live().values, position)
    }

    /// Replaces the property at `position`, unless `bytes` do not fit its type.
    ///
    /// Its rules are checked at the end of the open [turn](World::turn). Outside any turn, a value
    /// that breaks one is an error here, and changes nothing.
    pub fn set(&mut self, position: usize, bytes: &[u8]) -> Result<(), EntityError> {
        self.entity_type().property_address(position)?;
        self.world.before_write(self.index, position);
        let entity = self.world.table.get_mut(self.index);
        self.world.model.types[entity.kind].set(&mut *entity.values, position, bytes)?;
        self.world.take_back_bad_edit().map_err(EntityError::Invalid)
    }

    /// The entity, for a write of the property at `position`.
    #[inline]
    pub(super) fn edit_property(&mut self, position: usize) -> &mut LiveEntity {
        self.world.before_write(self.index, position);
        self.world.table.get_mut(self.index)
    }

    /// Calls the base or cell method at `position`. It runs later in this turn, or else in the next tick.
    pub fn call(&self, position: usize, arguments: &[u8]) -> Result<(), EntityError> {
        let (method, arguments) = self.read_call(position, arguments, false)?;
        if self.entity_type().methods[position].is_durable {
            let callee = Callee::Entity(self.id());
            self.world.post_durable(self.live().kind, callee, position, arguments.encode());
        } else {
            self.world.post(self.id(), self.kind_of(method), method, arguments, None);
        }
        Ok(())
    }

    /// Calls the base or cell method at `position`, and gives `then` the bytes of its response or error.
    pub fn ask(
        &self,
        position: usize,
        arguments: &[u8],
        then: impl FnOnce(&mut World, Result<Vec<u8>, LocalAskError<Vec<u8>>>) + Send + 'static,
    ) -> Result<(), EntityError> {
        let (method, arguments) = self.read_call(position, arguments, false)?;
        let entry = &self.entity_type().methods[position];
        if entry.is_durable {
            return Err(EntityError::Unknown(format!("answer to the durable `{}`", entry.name)));
        }
        let sender = self.world.sender();
        let callback = move |world: &mut World, returned: Option<Returned>| {
            let answer = match returned {
                Some(Returned::Nothing) => Ok(Vec::new()),
                Some(Returned::Response(response)) => Ok(response.encode()),
                Some(Returned::Error(error)) => Err(LocalAskError::Declared(error.encode())),
                Some(Returned::Unknown) => Err(LocalAskError::OutcomeUnknown),
                Some(Returned::Later(_)) | None => Err(LocalAskError::Undelivered),
            };
            world.on_behalf_of(sender, |world| then(world, answer));
        };
        let kind = self.kind_of(method);
        self.world.post(self.id(), kind, method, arguments, Some(Box::new(callback)));
        Ok(())
    }

    /// Calls the client method at `position` on the clients of `audience`.
    pub fn call_clients(
        &self,
        position: usize,
        audience: Audience,
        arguments: &[u8],
    ) -> Result<(), EntityError> {
        let (method, _) = self.read_call(position, arguments, true)?;
        self.world.post_to_clients(self.id(), self.kind_of(method), method, audience, arguments);
        Ok(())
    }

    /// The entity or the component that has the method.
    fn kind_of(&self, method: Address) -> usize {
        self.entity_type().holders[method.holder].kind
    }

    fn read_call(
        &self,
        position: usize,
        arguments: &[u8],
        is_for_clients: bool,
    ) -> Result<(Address, Box<dyn Arguments>), EntityError> {
        let method = self.method_address(position, is_for_clients)?;
        let call =
            self.world.model.read_call(self.live().kind, method, arguments, Limits::DEFAULT)?;
        Ok((method, call.arguments))
    }

    pub(super) fn method_address(
        &self,
        position: usize,
        is_for_clients: bool,
    ) -> Result<Address, EntityError> {
        let entity_type = self.entity_type();
        let method = entity_type.methods.get(position).map(|method| method.address);
        method.filter(|method| (method.side == CLIENT) == is_for_clients).ok_or_else(|| {
            let side = if is_for_clients { "client" } else { "base or cell" };
            EntityError::Unknown(format!("{side} method {position} in {}", entity_type.name()))
        })
    }

    /// Makes the entity the client's own, as [`World::give`] does. It is `false` if clients cannot see it.
    pub fn give(&mut self, client: ClientId) -> bool {
        let is_shown = self.entity_type().number.is_some() && !self.live().has_ended();
        is_shown && self.world.give_at(self.index, client)
    }

    /// Puts the entity into `space`, as [`World::enter_space`] does.
    ///
    /// It fails, and changes nothing, if there is no cell part or the space has ended.
    pub fn enter_space(&mut self, space: SpaceId) -> Result<(), EntityError> {
        let entity_type = self.entity_type();
        if !entity_type.parts[CELL] {
            return Err(EntityError::Unknown(format!("cell part in {}", entity_type.name())));
        }
        if self.world.check_space(space).is_err() {
            return Err(EntityError::Unknown(format!("space {} any more", space.0)));
        }
        self.world.change(self.index, Change::Enter(space));
        Ok(())
    }

    /// The space that the entity is in.
    pub fn space(&self) -> Option<SpaceId> {
        Some(self.world.spaces.location(self.index)?.space)
    }

    /// Where the entity is.
    pub fn pose(&self) -> Pose {
        self.live().pose()
    }

    /// Moves the entity. Other clients see that as far as its `<Volatile>` says.
    ///
    /// It does nothing if a number is NaN or infinite, and [counts](super::Stats::ignored_poses) that.
    #[inline]
    pub fn move_to(&mut self, position: [f32; 3]) {
        let [x, y, z] = position;
        self.set_position(x, y, z);
    }

    /// Sets the entity's yaw, pitch and roll, unless a number is NaN or infinite.
    #[inline]
    pub fn turn_to(&mut self, direction: [f32; 3]) {
        let [yaw, pitch, roll] = direction;
        self.set_direction(yaw, pitch, roll);
    }

    /// Sets the whole pose, unless a number is NaN or infinite. Every client that has the entity in
    /// view is told, whatever its `<Volatile>` says.
    pub fn teleport(&mut self, to: Pose) {
        if self.is_finite([to.position, to.direction].as_flattened()) {
            self.change_pose(Mark::Teleport, Some(to.position), Some(to.direction));
            self.follow(to.position);
        }
    }

    /// An array would be passed through memory, and reading it back waits for all earlier writes.
    fn set_position(&mut self, x: f32, y: f32, z: f32) {
        let position = [x, y, z];
        if self.is_finite(&position) {
            self.change_pose(Mark::Pose, Some(position), None);
            self.follow(position);
        }
    }

    fn set_direction(&mut self, yaw: f32, pitch: f32, roll: f32) {
        let direction = [yaw, pitch, roll];
        if self.is_finite(&direction) {
            self.change_pose(Mark::Pose, None, Some(direction));
        }
    }

    /// These often come from a client, and with NaN a game's `distance > reach` is never true.
    #[inline]
    fn is_finite(&mut self, numbers: &[f32]) -> bool {
        let is_finite = numbers.iter().all(|number| number.is_finite());
        if !is_finite {
            self.world.stats.ignored_poses += 1;
        }
        is_finite
    }

    /// It reads nothing of the old pose, which in a large world is in no cache.
    #[inline(always)]
    fn change_pose(&mut self, mark: Mark, position: Option<[f32; 3]>, direction: Option<[f32; 3]>) {
        self.world.before_move(self.index, mark);
        let entity = self.world.table.get_mut(self.index);
        let Some(pose) = entity.values.pose_mut() else { return };
        if let Some(position) = position {
            pose.position = position;
            entity.rounded_pose.position = round_position(position);
        }
        if let Some(direction) = direction {
            pose.direction = direction;
            entity.rounded_pose.direction = round_direction(direction);
        }
    }

    /// Brings the entity's space up to date with its `position`.
    fn follow(&mut self, position: [f32; 3]) {
        if let Some(space) = self.space() {
            let location = Location { space, ground: Ground::under(position) };
            self.world.place(self.index, Some(location));
        }
    }
}
