//! An entity as bytes, so that it can go on in another world.
//!
//! ```text
//! frozen = text(type) count (text(property) bytes)* pose space visibility
//!          count (text(method) bytes)* timers hooks
//! ```
//!
//! Members go by name, so the other world may be of a later release. The pose is six little-endian
//! floats. The space is 0 for none; or 1 and a number that the game chose; or 2 and a name; or, for an
//! instance, 3, its id and its name. The visibility is a byte, and a byte that says whether a view
//! radius follows, as a float.

use super::World;
use super::frozen_hooks::FrozenHooks;
use super::frozen_timers::FrozenTimers;
use super::table::EntityIndex;
use super::visibility_table::{Visibility, VisibilitySetting};
use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind, Limits};
use crate::entity::error::EntityError;
use crate::entity::ids::{EntityId, SpaceId};
use crate::entity::pose::Pose;
use crate::entity::record::{Put, Take};
use crate::entity::schema::{Address, EntityValues};
use crate::entity::side::{BASE, CELL, CLIENT};
use crate::entity::values::Arguments;
use crate::wire::Input;

/// Frozen bytes, cut into their parts.
pub(super) struct Frozen<'a> {
    pub type_name: &'a str,
    pub properties: Vec<(&'a str, &'a [u8])>,
    pub pose: Pose,
    space: Option<FrozenSpace<'a>>,
    visibility: Visibility,
    view_radius: Option<f32>,
    calls: Vec<(&'a str, &'a [u8])>,
    pub timers: FrozenTimers<'a>,
    pub hooks: FrozenHooks<'a>,
}

/// What frozen bytes become when they are thawed.
pub(super) enum Thawing {
    /// A new entity, in the space that the bytes name.
    Newcomer,
    /// The same entity, in a world that shares its ids. Properties that this world lacks are skipped.
    Traveller { id: EntityId, space: Option<SpaceId>, stored: Option<EntityValues> },
}

#[derive(Clone, Copy)]
enum FrozenSpace<'a> {
    Numbered(SpaceId),
    Named(&'a str),
    Instance(SpaceId, &'a str),
}

impl World {
    /// Takes an entity out of the world as bytes, with its space, timers, triggers and waiting calls.
    ///
    /// The entity does not end, so no hook runs but `left_trigger`, for those that it leaves behind.
    /// Its behaviours are dropped, and its client is left with an empty view. It fails with
    /// [`Busy`](EntityError::Busy), and changes nothing, inside a [turn](Self::turn), which could not
    /// take the bytes back, or if a call that waits for it has a callback.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use game::entities::{SCHEMA, avatar::Avatar};
    /// use xmldef_rt::entity::World;
    ///
    /// let mut here = World::new(&SCHEMA);
    /// let avatar = here.create(Avatar::default());
    /// here.base(avatar).unwrap().set_gold(5);
    /// let frozen = here.freeze(avatar)?;
    ///
    /// let mut there = World::new(&SCHEMA);
    /// let id = there.thaw(&frozen)?;
    /// assert_eq!(there.get(there.find::<Avatar>(id).unwrap()).unwrap().base.gold, 5);
    /// assert!(here.get(avatar).is_none());
    /// # Ok::<(), xmldef_rt::entity::EntityError>(())
    /// ```
    pub fn freeze(&mut self, id: impl Into<EntityId>) -> Result<Vec<u8>, EntityError> {
        self.check_last_edit();
        let id = id.into();
        let index = self.freezable(id)?;
        self.empty_triggers(index);
        self.settle(index);
        // Those hooks may have ended it, or asked it something.
        let index = self.freezable(id)?;
        let bytes = self.write_frozen(index)?;
        let waiting =
            Vec::from_iter(self.mailbox.get_mut().waiting_for(id).map(|(number, _)| number));
        for number in waiting {
            self.mailbox.get_mut().take(id, number);
        }
        self.remove_unended(index);
        Ok(bytes)
    }

    pub(super) fn remove_unended(&mut self, index: EntityIndex) {
        self.behaviours.live[index].is_ending = true;
        self.behaviours.live[index].on_destroyed.clear();
        self.remove(index);
    }

    fn freezable(&mut self, id: EntityId) -> Result<EntityIndex, EntityError> {
        let index =
            self.table.index(id).ok_or_else(|| EntityError::Unknown(format!("entity {}", id.0)))?;
        let live = &self.behaviours.live[index];
        let owes_answer =
            self.mailbox.get_mut().waiting_for(id).any(|(_, call)| call.callback.is_some());
        if self.turn.is_open || live.running > 0 || live.is_ending || owes_answer {
            return Err(EntityError::Busy);
        }
        Ok(index)
    }

    pub(super) fn write_frozen(&self, index: EntityIndex) -> Result<Vec<u8>, EntityError> {
        let entity = self.table.get(index);
        let entity_type = &self.model.types[entity.kind];
        let mut bytes = Vec::new();
        bytes.put_delimited(entity_type.name().as_bytes());
        bytes.put_number(entity_type.properties.len());
        for (position, name) in entity_type.property_names().enumerate() {
            bytes.put_delimited(name.as_bytes());
            bytes.put_delimited(&entity_type.get(&*entity.values, position)?);
        }
        let Pose { position, direction } = entity.pose();
        for number in position.into_iter().chain(direction) {
            bytes.extend(number.to_le_bytes());
        }
        self.write_frozen_space(index, &mut bytes);
        bytes.push(self.replicator.visibility().general(index) as u8);
        let view_radius = self.replicator.visibility().radius(index);
        bytes.push(u8::from(view_radius.is_some()));
        bytes.extend(view_radius.into_iter().flat_map(f32::to_le_bytes));
        let mailbox = self.mailbox.borrow();
        bytes.put_number(mailbox.waiting_for(entity.id).count());
        for (_, call) in mailbox.waiting_for(entity.id) {
            bytes.put_delimited(entity_type.method_at(call.method).name.as_bytes());
            bytes.put_delimited(&call.arguments.encode());
        }
        self.write_frozen_timers(index, &mut bytes);
        self.write_frozen_hooks(index, &mut bytes);
        Ok(bytes)
    }

    fn write_frozen_space(&self, index: EntityIndex, bytes: &mut Vec<u8>) {
        let Some(location) = self.spaces.location(index) else { return bytes.push(0) };
        let space = location.space;
        match self.space_name(space) {
            None => {
                bytes.push(1);
                bytes.put_number(space.0 as usize);
            }
            Some(name) if self.is_instance(space) => {
                bytes.push(3);
                bytes.put_number(space.0 as usize);
                bytes.put_delimited(name.as_bytes());
            }
            Some(name) => {
                bytes.push(2);
                bytes.put_delimited(name.as_bytes());
            }
        }
    }

    /// The id of a created space means nothing in another world, so such a space goes by its name.
    fn find_frozen_space(&self, space: FrozenSpace<'_>) -> Result<SpaceId, EntityError> {
        let missing = match space {
            FrozenSpace::Numbered(id) => {
                if self.check_space(id).is_ok() && self.space_name(id).is_none() {
                    return Ok(id);
                }
                format!("space of the number {}", id.0)
            }
            FrozenSpace::Named(name) => {
                if let Some(id) = self.find_space(name) {
                    return Ok(id);
                }
                format!("space named {name:?}")
            }
            FrozenSpace::Instance(id, name) => {
                if self.is_instance(id) && self.space_name(id) == Some(name) {
                    return Ok(id);
                }
                format!("instance {} of {name:?}", id.0)
            }
        };
        Err(EntityError::Unknown(missing))
    }

    /// Brings back a [frozen](Self::freeze) entity under a new id, in its space and with its calls queued.
    ///
    /// It gets new behaviours, and no hook runs. A property that it was frozen without has its default.
    /// If this world lacks its space or one of its members, or the bytes are damaged, nothing changes.
    pub fn thaw(&mut self, bytes: &[u8]) -> Result<EntityId, EntityError> {
        self.thaw_as(bytes, Thawing::Newcomer)
    }

    pub(super) fn thaw_as(
        &mut self,
        bytes: &[u8],
        thawing: Thawing,
    ) -> Result<EntityId, EntityError> {
        let frozen = Frozen::parse(bytes)?;
        let (id, space, stored) = match thawing {
            Thawing::Traveller { id, space, stored } => (Some(id), space, stored),
            Thawing::Newcomer => {
                (None, frozen.space.map(|space| self.find_frozen_space(space)).transpose()?, None)
            }
        };
        let unknown =
            |member: &str| EntityError::Unknown(format!("`{}{member}`", frozen.type_name));
        let values = stored.or_else(|| EntityValues::new(&self.model, frozen.type_name));
        let mut values = values.ok_or_else(|| unknown(""))?;
        for (name, bytes) in &frozen.properties {
            match values.entity_type().property(name) {
                Some(position) => values.set(position, bytes)?,
                None if id.is_some() => {}
                None => return Err(unknown(&format!(".{name}"))),
            }
        }
        match values.pose_mut() {
            Some(pose) => *pose = frozen.pose,
            None if frozen.space.is_some() => return Err(unknown(".cell")),
            None => {}
        }
        let mut calls: Vec<(Address, Box<dyn Arguments>)> = Vec::new();
        for (name, bytes) in &frozen.calls {
            let mut methods = values.entity_type().methods.iter();
            let method =
                methods.find(|method| method.name == *name && method.address.side != CLIENT);
            let method = method.ok_or_else(|| unknown(&format!(".{name}")))?.address;
            calls.push((
                method,
                self.model.read_call(values.kind, method, bytes, Limits::DEFAULT)?.arguments,
            ));
        }
        let timers = self.thaw_timers(values.kind, &frozen.timers)?;
        let hooks = self.thaw_hooks(values.kind, &frozen.hooks)?;

        let id = id.unwrap_or_else(|| self.table.next_id());
        let index = self.insert_as(id, values.kind, values.values);
        self.change_visibility(VisibilitySetting::General {
            entity: index,
            visibility: frozen.visibility,
        });
        self.set_view_radius(id, frozen.view_radius);
        self.make_behaviours(index, BASE);
        if space.is_some() {
            self.relocate(index, space);
            self.make_behaviours(index, CELL);
        }
        for (method, arguments) in calls {
            self.post_here(id, method, arguments, None);
        }
        self.start_thawed_timers(id, timers);
        self.start_thawed_hooks(id, hooks);
        Ok(id)
    }
}

impl<'a> Frozen<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, EntityError> {
        Self::read(bytes).map_err(|kind| {
            EntityError::Malformed(DecodeError::from(kind).within("a frozen entity"))
        })
    }

    fn read(bytes: &'a [u8]) -> Result<Self, DecodeErrorKind> {
        let mut input = Input::new(bytes);
        let type_name = input.text()?;
        let properties = read_members(&mut input)?;
        let mut pose = Pose::default();
        for number in pose.position.iter_mut().chain(&mut pose.direction) {
            *number = f32::from_le_bytes(input.array()?);
        }
        let space = match input.array()? {
            [0] => None,
            [2] => Some(FrozenSpace::Named(input.text()?)),
            [3] => Some(FrozenSpace::Instance(SpaceId(input.number()? as u32), input.text()?)),
            _ => Some(FrozenSpace::Numbered(SpaceId(input.number()? as u32))),
        };
        let visibility = match input.array()? {
            [1] => Visibility::Nearby,
            [2] => Visibility::WholeSpace,
            [3] => Visibility::Everywhere,
            _ => Visibility::Hidden,
        };
        let has_view_radius = input.array()? != [0];
        let view_radius =
            if has_view_radius { Some(f32::from_le_bytes(input.array()?)) } else { None };
        let calls = read_members(&mut input)?;
        let timers = FrozenTimers::read(&mut input)?;
        let hooks = FrozenHooks::read(&mut input)?;
        Ok(Self {
            type_name,
            properties,
            pose,
            space,
            visibility,
            view_radius,
            calls,
            timers,
            hooks,
        })
    }
}

fn read_members<'a>(input: &mut Input<'a>) -> Result<Vec<(&'a str, &'a [u8])>, DecodeErrorKind> {
    let mut members = Vec::new();
    for _ in 0..input.number()? {
        members.push((input.text()?, input.delimited()?.rest()));
    }
    Ok(members)
}
