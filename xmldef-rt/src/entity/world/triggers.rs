//! Proximity triggers: adding and removing them, and telling their parts who comes and goes.

use super::journal::Entry;
use super::numbered_ids::TriggerId;
use super::table::EntityIndex;
use super::trigger_table::{Trigger, TriggerEdit, Visit};
use super::turn::{Input, Undone};
use super::{HasPart, Hook, Part, UntypedEntity, World};
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::side::{self, CELL};
use crate::entity::values::Holder;

const MAX_TRIGGERS_PER_ENTITY: usize = 256;

/// In a tick, all that leave are told before all that enter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Crossing {
    Out,
    In,
}

impl<E: HasPart<side::Cell>> Part<'_, E, side::Cell> {
    /// Has this part's `entered_trigger` hook called for each other entity that comes within `radius`
    /// over the ground, and `left_trigger` when that one is 5% further away or gone.
    ///
    /// The trigger moves with the entity, and ends with its cell part. If the entity has 256 already,
    /// none is added and the open [turn](World::turn) is undone.
    pub fn add_trigger(&mut self, radius: f32) -> TriggerId {
        self.add_trigger_or_fail(radius, None)
    }

    /// [Adds a trigger](Self::add_trigger) that notices only the entity called `only` and its heirs.
    ///
    /// `only` is a `Definition::NAME`, or the name of an abstract entity. Any other undoes the turn.
    pub fn add_trigger_for(&mut self, only: &str, radius: f32) -> TriggerId {
        self.add_trigger_or_fail(radius, Some(only))
    }

    /// [Removes](World::remove_trigger) a trigger. It is `false` if the trigger was gone already.
    pub fn remove_trigger(&mut self, trigger: TriggerId) -> bool {
        self.world_mut().remove_trigger(trigger)
    }

    fn add_trigger_or_fail(&mut self, radius: f32, only: Option<&str>) -> TriggerId {
        let no_trigger = TriggerId::new(self.id(), 0);
        let UntypedEntity { world, index, .. } = self.entity.reborrow();
        match world.add_trigger(index, self.holder, radius, only) {
            Ok(id) => return id,
            Err(error) if world.turn.is_open => world.fail_turn(Undone::Refused(error)),
            Err(error) => tracing::error!("a trigger was not added: {error}"),
        }
        no_trigger
    }
}

impl UntypedEntity<'_> {
    /// Adds a [proximity trigger](Part::add_trigger) to a `part`, such as `cell` or `combat.cell`.
    ///
    /// With `only`, it notices just the entity of that name and its heirs.
    pub fn add_trigger(
        &mut self,
        part: &str,
        radius: f32,
        only: Option<&str>,
    ) -> Result<TriggerId, EntityError> {
        let holder = self.world.cell_holder(self.live().kind, part)?;
        self.world.add_trigger(self.index, holder, radius, only)
    }
}

impl World {
    /// Removes a trigger. Its part gets `left_trigger` for each entity inside, when the tick next looks.
    ///
    /// It is `false` if the trigger was gone already.
    pub fn remove_trigger(&mut self, id: TriggerId) -> bool {
        let Some(trigger) = self.triggers.get(id).filter(|trigger| !trigger.is_removed) else {
            return false;
        };
        let is_visited = self.triggers.visitors(id).next().is_some();
        let rest = is_visited.then(|| Trigger { is_removed: true, ..trigger.clone() });
        self.edit_triggers(TriggerEdit::Trigger(id, rest));
        true
    }

    fn add_trigger(
        &mut self,
        index: EntityIndex,
        holder: Holder,
        radius: f32,
        only: Option<&str>,
    ) -> Result<TriggerId, EntityError> {
        let entity = self.table.get(index);
        if entity.has_ended() {
            return Ok(TriggerId::new(entity.id, 0));
        }
        let triggers = self.triggers.of(entity.id).filter(|(_, trigger)| !trigger.is_removed);
        if triggers.count() >= MAX_TRIGGERS_PER_ENTITY {
            let name = self.model.types[entity.kind].name();
            let limit = format!("{MAX_TRIGGERS_PER_ENTITY} triggers in one {name}");
            return Err(EntityError::Limit(limit));
        }
        let trigger = self.plan_trigger(holder, radius, only)?;
        self.triggers.last_number = self.triggers.last_number.saturating_add(1);
        let id = TriggerId::new(entity.id, self.triggers.last_number);
        self.edit_triggers(TriggerEdit::Trigger(id, Some(trigger)));
        Ok(id)
    }

    pub(super) fn cell_holder(&self, kind: usize, part: &str) -> Result<Holder, EntityError> {
        match self.model.part_named(kind, part)? {
            (holder, CELL) => Ok(holder),
            _ => Err(EntityError::Unknown(format!("cell part `{part}` for a trigger"))),
        }
    }

    /// A negative radius or NaN counts as zero.
    pub(super) fn plan_trigger(
        &self,
        holder: Holder,
        radius: f32,
        only: Option<&str>,
    ) -> Result<Trigger, EntityError> {
        if let Some(name) = only
            && !self.model.types.iter().any(|known| !known.is_component && known.is_a(name))
        {
            return Err(EntityError::Unknown(format!("entity `{name}` for a trigger to notice")));
        }
        Ok(Trigger {
            holder,
            radius: radius.max(0.0),
            only: only.map(Into::into),
            is_removed: false,
        })
    }

    pub(super) fn edit_triggers(&mut self, edit: TriggerEdit) {
        let undoing = self.triggers.apply(edit);
        self.record(Entry::Triggers(Box::new(undoing)));
    }

    /// Tells the triggers' parts of the moves since the last tick. What the hooks move waits for the next.
    pub(super) fn run_triggers(&mut self) {
        let moved = self.triggers.take_moved();
        for entity in &moved {
            let location = self.table.index(*entity).and_then(|index| self.spaces.location(index));
            self.triggers.follow(*entity, location);
        }
        let mut crossings = Vec::new();
        let mut removed = Vec::new();
        for entity in moved {
            self.visit_pairs(entity, |id, other| {
                if let Some(crossing) = self.crossing(id, other) {
                    crossings.push((crossing, id, other));
                }
            });
            let triggers = self.triggers.of(entity).filter(|(_, trigger)| trigger.is_removed);
            removed.extend(triggers.map(|(id, _)| id));
        }
        crossings.sort_unstable();
        crossings.dedup();
        for (crossing, id, other) in crossings {
            // An earlier hook may have moved or ended either entity.
            if self.crossing(id, other) == Some(crossing) {
                self.tell_crossing(crossing, id, other);
            }
        }
        for id in removed {
            self.edit_triggers(TriggerEdit::Trigger(id, None));
        }
    }

    /// Visits each trigger and other entity that the entity's move may have brought together or parted.
    fn visit_pairs(&self, entity: EntityId, mut visit: impl FnMut(TriggerId, EntityId)) {
        let location = self.table.index(entity).and_then(|index| self.spaces.location(index));
        for id in self.triggers.visited_by(entity) {
            visit(id, entity);
        }
        if let Some(location) = location {
            self.triggers.visit_near(location, |id| visit(id, entity));
        }
        for (id, trigger) in self.triggers.of(entity) {
            for visitor in self.triggers.visitors(id) {
                visit(id, visitor);
            }
            if let Some(location) = location {
                for index in self.spaces.within(location, trigger.radius) {
                    visit(id, self.table.get(index).id);
                }
            }
        }
    }

    fn crossing(&self, id: TriggerId, other: EntityId) -> Option<Crossing> {
        let was_inside = self.triggers.visit(id, other).is_some();
        let is_inside = self.is_inside(id, other, was_inside) == Some(true);
        if is_inside == was_inside {
            return None;
        }
        Some(if is_inside { Crossing::In } else { Crossing::Out })
    }

    /// It is `None` if the trigger is gone, or either entity is in no space.
    fn is_inside(&self, id: TriggerId, other: EntityId, was_inside: bool) -> Option<bool> {
        let trigger = self.triggers.get(id).filter(|trigger| !trigger.is_removed)?;
        let centre = self.spaces.location(self.table.index(id.entity)?)?;
        let index = self.table.index(other)?;
        let location = self.spaces.location(index)?;
        let is_near = location.space == centre.space
            && trigger.reaches(location.ground.squared_distance(centre.ground), was_inside);
        let entity_type = &self.model.types[self.table.get(index).kind];
        let is_noticed = || trigger.only.as_ref().is_none_or(|name| entity_type.is_a(name));
        Some(is_near && other != id.entity && is_noticed())
    }

    fn tell_crossing(&mut self, crossing: Crossing, trigger: TriggerId, other: EntityId) {
        let Some(index) = self.table.index(trigger.entity) else { return };
        let Some(holder) = self.triggers.get(trigger).map(|trigger| trigger.holder) else { return };
        let set_visit = |world: &mut Self, visit| {
            world.edit_triggers(TriggerEdit::Visit(trigger, other, visit));
        };
        match crossing {
            Crossing::In => {
                // This stands if the turn is undone, so that the hook does not fail again in each tick.
                set_visit(self, Some(Visit::Unannounced));
                let _ = self.isolated(Input::Other, |world| {
                    set_visit(world, Some(Visit::Announced));
                    world.tell_holder(index, holder, CELL, Hook::EnteredTrigger { trigger, other });
                    world.settle(index);
                });
            }
            Crossing::Out => {
                let visit = self.triggers.visit(trigger, other);
                set_visit(self, None);
                if visit == Some(Visit::Announced) {
                    let _ = self.isolated(Input::Other, |world| {
                        world.tell_holder(
                            index,
                            holder,
                            CELL,
                            Hook::LeftTrigger { trigger, other },
                        );
                        world.settle(index);
                    });
                }
            }
        }
    }

    /// Has all that are inside the entity's triggers leave them now, while its cell part can still hear.
    ///
    /// What the hooks put off waits for the caller to [`settle`](Self::settle) the entity.
    pub(super) fn empty_triggers(&mut self, index: EntityIndex) {
        let entity = self.table.get(index).id;
        let mut visits = Vec::new();
        for (id, _) in self.triggers.of(entity) {
            visits.extend(self.triggers.visitors(id).map(|visitor| (id, visitor)));
        }
        self.triggers.note_move(entity);
        self.behaviours.live[index].running += 1;
        for (id, visitor) in visits {
            self.tell_crossing(Crossing::Out, id, visitor);
        }
        self.behaviours.live[index].running -= 1;
    }

    /// Ends the entity's triggers, which have been [emptied](Self::empty_triggers).
    pub(super) fn drop_triggers(&mut self, index: EntityIndex) {
        let entity = self.table.get(index).id;
        for id in Vec::from_iter(self.triggers.of(entity).map(|(id, _)| id)) {
            self.edit_triggers(TriggerEdit::Trigger(id, None));
        }
    }
}
