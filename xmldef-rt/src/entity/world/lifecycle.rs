//! Creating and destroying entities, and moving them between spaces.

use std::mem;

use super::calls::LocalCall;
use super::journal::Entry;
use super::mailbox::{Delivery, MAX_LINKS};
use super::spaces::Location;
use super::table::{EntityIndex, Mark};
use super::watches::News;
use super::{HasPart, Hook, SpaceError, Undone, World};
use crate::entity::definition::Entity;
use crate::entity::error::EntityError;
use crate::entity::ids::{EntityId, Ref, SpaceId};
use crate::entity::pose::{Ground, Pose};
use crate::entity::schema::EntityValues;
use crate::entity::side::{self, BASE, CELL};
use crate::entity::values::Values;

/// These run hooks, so they wait while a method of the same entity is running.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Enter(SpaceId),
    Leave {
        by_method: bool,
    },
    /// The entity leaves, as its space ends.
    PutOut {
        by_method: bool,
    },
    LinkLost,
    Destroy {
        by_method: bool,
    },
}

impl World {
    /// Creates an entity with these values, and starts its base part.
    ///
    /// A NaN or an infinity in its pose becomes 0.
    pub fn create<E: Entity>(&mut self, values: E) -> Ref<E> {
        let index = self.insert(E::KIND, Box::new(values));
        let id = self.start(index);
        Ref::new(id, 0).at(index)
    }

    /// [Creates](Self::create) an entity whose type is not known to the caller's code.
    ///
    /// It fails if the values are of another schema than the world's.
    pub fn spawn(&mut self, values: EntityValues) -> Result<EntityId, EntityError> {
        let index = self.insert_values(values)?;
        Ok(self.start(index))
    }

    pub(super) fn insert_values(
        &mut self,
        values: EntityValues,
    ) -> Result<EntityIndex, EntityError> {
        if !std::sync::Arc::ptr_eq(&values.model, &self.model) {
            let name = values.entity_type().name();
            return Err(EntityError::Unknown(format!("{name} of that schema in this world")));
        }
        Ok(self.insert(values.kind, values.values))
    }

    /// Puts the entity into `space` at its pose. Its cell part starts, unless it comes from another space.
    ///
    /// This waits for the end of any method that the entity is running.
    ///
    /// If the space has ended, the entity stays where it is, an error is logged, and the open
    /// [turn](Self::turn) is undone. To handle that yourself, call [`try_enter_space`](Self::try_enter_space).
    pub fn enter_space<E: Entity + HasPart<side::Cell>>(&mut self, entity: Ref<E>, space: SpaceId) {
        self.refuse_if_elsewhere(entity.id());
        if let Err(error @ SpaceError::Ended(_)) = self.try_enter_space(entity, space) {
            tracing::error!("{entity:?} cannot enter: {error}");
            self.fail_turn(Undone::EndedSpace(space));
        }
    }

    /// Takes the entity out of its space. Its cell part ends, and keeps its properties for the next one.
    ///
    /// This waits, and runs the calls that wait for the part, as [`destroy`](Self::destroy) does.
    pub fn leave_space(&mut self, id: impl Into<EntityId>) {
        let id = id.into();
        self.refuse_if_elsewhere(id);
        if let Some(index) = self.table.index(id) {
            self.change(index, Change::Leave { by_method: self.context.is_method });
        }
    }

    /// Ends the entity's cell part and then its base part, after any method that it is running.
    ///
    /// The calls that wait for it run first, and its clients still get the calls that it has made.
    /// But when a *method* destroys it, others' calls run only if they are to the base part of a
    /// player's entity, or of one that a `Node` only puts away. So two players cannot both loot one
    /// chest, and no player loses a payment.
    pub fn destroy(&mut self, id: impl Into<EntityId>) {
        let id = id.into();
        self.refuse_if_elsewhere(id);
        if let Some(index) = self.table.index(id) {
            self.change(index, Change::Destroy { by_method: self.context.is_method });
        }
    }

    /// Hands `hook` the entity's final values, once it is destroyed and its last hooks have run.
    /// If a [turn](Self::turn) destroys it, that is when the turn has been kept.
    ///
    /// It is `false`, and `hook` is dropped, if the entity is gone already.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use game::entities::{SCHEMA, avatar::Avatar};
    ///
    /// let mut world = xmldef_rt::entity::World::new(&SCHEMA);
    /// let avatar = world.create(Avatar::default());
    /// let (save, saved) = std::sync::mpsc::channel();
    /// world.on_destroyed(avatar, move |values| save.send(values.base.gold).unwrap());
    ///
    /// world.base(avatar).unwrap().set_gold(5);
    /// world.destroy(avatar);
    /// assert_eq!(saved.recv(), Ok(5));
    /// ```
    pub fn on_destroyed<E: Entity>(
        &mut self,
        entity: Ref<E>,
        hook: impl FnOnce(&E) + Send + 'static,
    ) -> bool {
        let Some(index) = self.index_of(entity) else { return false };
        self.behaviours.live[index].on_destroyed.push(Box::new(|values| {
            if let Some(values) = values.typed(0) {
                hook(values);
            }
        }));
        self.record(Entry::OnDestroyed(index));
        true
    }

    /// Adds an entity to each part of the world, and runs none of the game's code.
    pub(super) fn insert(&mut self, kind: usize, values: Box<dyn Values>) -> EntityIndex {
        let id = self.table.next_id();
        self.insert_as(id, kind, values)
    }

    pub(super) fn insert_as(
        &mut self,
        id: EntityId,
        kind: usize,
        mut values: Box<dyn Values>,
    ) -> EntityIndex {
        if let Some(Pose { position, direction }) = values.pose_mut() {
            for number in position.iter_mut().chain(direction) {
                if !number.is_finite() {
                    *number = 0.0;
                }
            }
        }
        let entity_type = &self.model.types[kind];
        let index = self.table.insert(id, kind, values, entity_type.properties.len());
        self.behaviours.add_entity(index, entity_type.holders.len());
        self.replicator.add_entity(index, id, kind);
        self.directory.insert(id, kind);
        self.record(Entry::Created(index));
        index
    }

    pub(super) fn start(&mut self, index: EntityIndex) -> EntityId {
        self.make_behaviours(index, BASE);
        self.tell(index, BASE, Hook::Created);
        self.settle(index);
        self.table.get(index).id
    }

    pub(super) fn change(&mut self, index: EntityIndex, change: Change) {
        self.postponed.push((index, change));
        self.settle(index);
    }

    /// Makes the changes that wait for this entity, if they can be made now.
    pub(super) fn settle(&mut self, index: EntityIndex) {
        while self.behaviours.live[index].running == 0
            && !self.has_turn_failed()
            && let Some(position) = self.postponed.iter().position(|(waiting, _)| *waiting == index)
            && !self.is_lent(self.table.get(index).id)
        {
            let (_, change) = self.postponed.remove(position);
            if self.behaviours.live[index].is_ending {
                continue;
            }
            match change {
                Change::Enter(space) => self.enter(index, space),
                Change::Leave { by_method } => self.leave(index, by_method),
                Change::PutOut { by_method } => {
                    self.set_displaced(index, true);
                    self.leave(index, by_method);
                }
                Change::LinkLost => self.lose_link(index),
                Change::Destroy { by_method } => self.end(index, by_method),
            }
        }
    }

    fn enter(&mut self, index: EntityIndex, space: SpaceId) {
        let was_outside = self.spaces.location(index).is_none();
        self.relocate(index, Some(space));
        if was_outside {
            self.wake_cell_timers(index);
            self.make_behaviours(index, CELL);
            self.tell(index, CELL, Hook::Created);
        }
    }

    fn leave(&mut self, index: EntityIndex, by_method: bool) {
        if self.spaces.location(index).is_some() {
            self.run_last_calls(index, by_method, &[CELL]);
            self.end_cell(index);
        }
    }

    fn end_cell(&mut self, index: EntityIndex) {
        self.empty_triggers(index);
        self.tell_destroying(index, CELL);
        self.cancel_cell_timers(index);
        self.drop_triggers(index);
        self.stop_ticking(index, &[CELL]);
        self.drop_behaviours(index, CELL);
        self.relocate(index, None);
    }

    fn tell_destroying(&mut self, index: EntityIndex, side: usize) {
        self.behaviours.live[index].closed_side = Some(side);
        self.tell(index, side, Hook::Destroying);
        self.behaviours.live[index].closed_side = None;
    }

    fn lose_link(&mut self, index: EntityIndex) {
        // A method may have given it to a client again while this waited.
        if self.table.get(index).ownership.owner.is_some() {
            return;
        }
        // What the client's last calls asked of the entity comes first.
        self.run_last_calls(index, false, &[BASE, CELL]);
        self.tell(index, BASE, Hook::LinkLost);
        self.tell(index, CELL, Hook::LinkLost);
    }

    fn end(&mut self, index: EntityIndex, by_method: bool) {
        self.behaviours.live[index].is_ending = true;
        self.record(Entry::Ending(index));
        self.run_last_calls(index, by_method, &[BASE, CELL]);
        if self.spaces.location(index).is_some() {
            self.end_cell(index);
            self.run_last_calls(index, by_method, &[BASE]);
        }
        self.tell_destroying(index, BASE);
        self.note_end(self.table.get(index).id);
        self.remove(index);
    }

    /// Takes an entity out of each part of the world, and runs none of the game's hooks.
    pub(super) fn remove(&mut self, index: EntityIndex) {
        self.drop_behaviours(index, CELL);
        self.drop_behaviours(index, BASE);
        if self.spaces.location(index).is_some() {
            self.relocate(index, None);
        }
        self.set_displaced(index, false);
        self.drop_triggers(index);
        self.stop_ticking(index, &[BASE, CELL]);
        self.disown(index);
        self.table.end(index);
        self.tell_watchers(index, News::Ended);
        if self.turn.is_open {
            self.record(Entry::Ended(index));
        } else {
            self.hand_over_final_values(index);
        }
    }

    /// For an entity whose end can no longer be undone.
    pub(super) fn hand_over_final_values(&mut self, index: EntityIndex) {
        self.check_last_edit();
        self.tell_watchers(index, News::Gone);
        self.directory.remove(self.table.get(index).id);
        for hook in mem::take(&mut self.behaviours.live[index].on_destroyed) {
            self.catch_panic(|world| hook(&*world.table.get(index).values));
        }
        self.hand_over_to_host(index);
        self.timers.get_mut().remove_entity(self.table.get(index).id);
    }

    /// Runs the calls that wait for these `sides` of an entity now, and those that they make to it.
    fn run_last_calls(&mut self, index: EntityIndex, by_method: bool, sides: &[usize]) {
        let id = self.table.get(index).id;
        // Changes that the calls ask for wait until this one is made.
        self.behaviours.live[index].running += 1;
        let mut allowance = usize::MAX;
        for _ in 0..MAX_LINKS {
            let waiting = self.mailbox.get_mut().waiting_for(id);
            let waiting = waiting.filter(|(_, call)| sides.contains(&call.method.side));
            let waiting = waiting.map(|(number, call)| (number, call.method.side, call.sender));
            let mut count = 0;
            for (number, side, sender) in Vec::from_iter(waiting.take(allowance)) {
                let is_due = self.is_owed(index, side, sender)
                    || !(by_method || self.is_ended_by_method(index, side));
                if is_due && let Some(delivery) = self.mailbox.get_mut().take(id, number) {
                    self.deliver_early(delivery);
                    count += 1;
                }
            }
            if count == 0 {
                break;
            }
            allowance = (allowance - count).min(self.settings.max_caused_calls_per_tick);
        }
        self.behaviours.live[index].running -= 1;
    }

    /// Whether a call runs however its part ends: it is the entity's own, or to the base part of a
    /// player or of a stored entity that is only put away.
    fn is_owed(&self, index: EntityIndex, side: usize, sender: Option<EntityId>) -> bool {
        let entity = self.table.get(index);
        let is_lasting = entity.ownership.has_had_owner || self.is_kept_in_a_row(entity.id);
        sender == Some(entity.id) || (side == BASE && is_lasting)
    }

    /// Whether a call is to a part whose end has begun, and is none that the part is owed.
    pub(super) fn is_too_late(&self, delivery: &Delivery<LocalCall>) -> bool {
        let Some(index) = self.table.index(delivery.target) else { return false };
        let side = delivery.call.method.side;
        let is_ending =
            self.behaviours.live[index].is_ending || self.is_ended_by_method(index, side);
        is_ending && !self.is_owed(index, side, delivery.call.sender)
    }

    /// Whether a method has asked for the end of this side of the entity, which is still to come.
    fn is_ended_by_method(&self, index: EntityIndex, side: usize) -> bool {
        self.postponed_for(index).any(|change| match change {
            Change::Destroy { by_method } => by_method,
            Change::Leave { by_method } | Change::PutOut { by_method } => by_method && side == CELL,
            Change::Enter(_) | Change::LinkLost => false,
        })
    }

    pub(super) fn is_to_be_destroyed(&self, index: EntityIndex) -> bool {
        self.postponed_for(index).any(|change| matches!(change, Change::Destroy { .. }))
    }

    pub(super) fn postponed_for(&self, index: EntityIndex) -> impl Iterator<Item = Change> {
        let changes = self.postponed.iter().filter(move |(waiting, _)| *waiting == index);
        changes.map(|(_, change)| *change)
    }

    pub(super) fn relocate(&mut self, index: EntityIndex, space: Option<SpaceId>) {
        // A viewer who follows it into a space must not add up steps from two.
        let mark = if space.is_some() { Mark::Teleport } else { Mark::Pose };
        self.before_move(index, mark);
        let ground = Ground::under(self.table.get(index).pose().position);
        self.place(index, space.map(|space| Location { space, ground }));
        if let Some(space) = space {
            self.note_arrival(index, space);
        }
    }

    /// Every change of where the spaces have an entity comes here.
    #[inline]
    pub(super) fn place(&mut self, index: EntityIndex, location: Option<Location>) {
        if self.turn.is_open {
            self.record(Entry::Placement { index, old: self.spaces.placement(index) });
        }
        self.triggers.note_move(self.table.get(index).id);
        self.spaces.relocate(index, location);
    }
}
