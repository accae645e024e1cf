//! Timers that go by the time of day, and that a host keeps with their entity's row.

use std::time::Duration;

use super::World;
use super::numbered_ids::TimerId;
use super::table::{Consumer, EntityIndex};
use super::timer_table::{Callee, Timeline, Timer, TimerTable};
use super::turn::Input;
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::schema::{Address, EntityType, EntityValues};
use crate::entity::side::{CELL, CLIENT};

/// A firing that was undone is tried again after this, and then after twice as long each time.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60 * 60);

/// A stored timer as plain data, for the host that saves it.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredTimer {
    /// Its [number](TimerId::number), which is unique in its entity.
    pub id: u64,
    /// Such as `base.expire` or `combat.cell.heal`.
    pub method: String,
    /// The message of the method's arguments.
    pub arguments: Vec<u8>,
    /// When it is next due, in milliseconds since the Unix epoch.
    pub due_ms: u64,
    /// The milliseconds between two firings, if it repeats.
    pub period_ms: Option<u64>,
}

impl Timer {
    /// Whether both repeat, and at the same times.
    pub(super) fn has_same_beat(&self, other: &Self) -> bool {
        let Some(period) = self.period else { return false };
        let distance = self.due.abs_diff(other.due);
        other.period == Some(period) && distance.as_nanos().is_multiple_of(period.as_nanos())
    }

    pub(super) fn method_name<'a>(&'a self, entity_type: &'a EntityType) -> &'a str {
        match &self.callee {
            Callee::Method(method) => &entity_type.method_at(*method).name,
            Callee::Unusable(name) => name,
        }
    }
}

impl TimerTable {
    pub(super) fn stored(&self, entity: EntityId, entity_type: &EntityType) -> Vec<StoredTimer> {
        let millis = |time: Duration| u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
        let mut stored = Vec::new();
        for (id, timer) in self.of(entity).filter(|(_, timer)| timer.is_stored()) {
            stored.push(StoredTimer {
                id: id.number,
                method: timer.method_name(entity_type).into(),
                arguments: timer.arguments.to_vec(),
                due_ms: millis(timer.due),
                period_ms: timer.period.map(millis),
            });
        }
        stored
    }
}

impl World {
    /// The stored timers of a live entity, oldest first.
    #[doc(hidden)]
    pub fn stored_timers(&self, id: impl Into<EntityId>) -> Option<Vec<StoredTimer>> {
        Some(self.stored_timers_at(self.table.index(id.into())?))
    }

    /// For an entity that has ended, this holds until its final values have been handed over.
    pub(super) fn stored_timers_at(&self, index: EntityIndex) -> Vec<StoredTimer> {
        let entity = self.table.get(index);
        self.timers.borrow().stored(entity.id, &self.model.types[entity.kind])
    }

    /// [Spawns](Self::spawn) a loaded entity, whose `created` hook finds its stored timers there.
    #[doc(hidden)]
    pub fn spawn_with_timers(
        &mut self,
        values: EntityValues,
        stored: &[StoredTimer],
    ) -> Result<EntityId, EntityError> {
        let index = self.insert_values(values)?;
        self.restore_timers(self.table.get(index).id, stored);
        Ok(self.start(index))
    }

    /// Gives a loaded entity its stored timers back. It is `false` if the entity is gone.
    ///
    /// One that this release cannot fire is kept and logged. No limit refuses any.
    #[doc(hidden)]
    pub fn restore_timers(&mut self, id: impl Into<EntityId>, stored: &[StoredTimer]) -> bool {
        let entity = id.into();
        let Some(index) = self.table.index(entity) else { return false };
        let kind = self.table.get(index).kind;
        let may_have_rivals = self.timers.get_mut().usage(entity).timers > 0;
        for stored in stored {
            self.timers.get_mut().skip_numbers_to(stored.id);
        }
        for stored in stored {
            let callee = self.stored_callee(kind, &stored.method, &stored.arguments);
            let due = Duration::from_millis(stored.due_ms);
            let period = stored.period_ms.map(|period| Duration::from_millis(period.max(1)));
            let timer = Timer::new(callee, &stored.arguments, Timeline::TimeOfDay, due, period);
            let id = TimerId::new(entity, stored.id);
            let rival = if may_have_rivals { self.rival_of(entity, &timer) } else { None };
            match rival {
                // `created` has asked for it again, and may have kept the new id.
                Some((new_id, new)) if new.has_same_beat(&timer) => {
                    self.put_timer(new_id, Some(timer));
                }
                Some(_) => {
                    if let Some(owed) = self.still_owed(timer) {
                        self.restore_timer(id, owed);
                    }
                }
                None => self.restore_timer(id, timer),
            }
        }
        true
    }

    fn restore_timer(&mut self, id: TimerId, timer: Timer) {
        // A clock that was set back can have given the number to another.
        let holder = self.timers.get_mut().get(id).cloned();
        if let Some(holder) = holder
            && !(holder.is_stored() && holder.has_same_call(&timer) && holder.due == timer.due)
        {
            self.put_timer(self.new_timer_id(id.entity), Some(holder));
        }
        self.put_timer(id, None);
        self.put_timer(id, Some(timer));
    }

    pub(super) fn stored_callee(&self, kind: usize, name: &str, arguments: &[u8]) -> Callee {
        match self.timer_method(kind, name, arguments) {
            Ok(method) => Callee::Method(method),
            Err(error) => {
                let entity = self.model.types[kind].name();
                tracing::error!(
                    "a stored timer of `{entity}.{name}` is kept, but cannot fire: {error}"
                );
                Callee::Unusable(name.into())
            }
        }
    }

    /// The base or cell method with this name, if the arguments fit it.
    pub(super) fn timer_method(
        &self,
        kind: usize,
        name: &str,
        arguments: &[u8],
    ) -> Result<Address, EntityError> {
        let entity_type = &self.model.types[kind];
        let method = entity_type.method(name).map(|position| entity_type.methods[position].address);
        let Some(method) = method.filter(|method| method.side != CLIENT) else {
            return Err(EntityError::Unknown(format!("`{}.{name}`", entity_type.name())));
        };
        self.model.read_call(kind, method, arguments, Limits::DEFAULT)?;
        Ok(method)
    }

    /// If `timer` is stored and repeats, the entity's timer of that sort which makes the same call.
    pub(super) fn rival_of(&self, entity: EntityId, timer: &Timer) -> Option<(TimerId, Timer)> {
        let is_of_the_sort = |timer: &Timer| timer.is_stored() && timer.period.is_some();
        if !is_of_the_sort(timer) {
            return None;
        }
        let timers = self.timers.borrow();
        let (id, rival) = timers
            .of(entity)
            .find(|(_, other)| is_of_the_sort(other) && other.has_same_call(timer))?;
        Some((id, rival.clone()))
    }

    /// What is left of a repeating timer that gets other times: the firing that is due, if one is.
    pub(super) fn still_owed(&self, timer: Timer) -> Option<Timer> {
        let is_due = timer.due <= self.now_on(Timeline::TimeOfDay) && !timer.is_provisional;
        if is_due { Some(Timer { period: None, ..timer }) } else { None }
    }

    pub(super) fn fire_stored(&mut self, index: EntityIndex, id: TimerId, timer: Timer) {
        if timer.is_on_side(CELL) && self.spaces.location(index).is_none() {
            self.put_timer(id, Some(Timer { wake: None, ..timer }));
            return;
        }
        let now = self.now_on(Timeline::TimeOfDay);
        let (_, outcome) = self.isolated(Input::Other, |world| {
            // This is inside the turn, so that it is saved with the firing's effects or not at all.
            world.put_timer(id, timer.clone().after_firing(now));
            if !world.call_timer_method(index, &timer) {
                world.abort_turn();
            }
        });
        if outcome.is_err() {
            self.retry_later(index, id, now);
        }
    }

    fn retry_later(&mut self, index: EntityIndex, id: TimerId, now: Duration) {
        let Some(timer) = self.timers.get_mut().get(id).cloned() else { return };
        let longest = timer.period.unwrap_or(LONGEST_RETRY).min(LONGEST_RETRY);
        let delay = FIRST_RETRY.saturating_mul(2u32.saturating_pow(timer.failures)).min(longest);
        let entity_type = &self.model.types[self.table.get(index).kind];
        tracing::error!(
            entity = id.entity.0,
            "a stored timer of `{}.{}` was undone or has no behaviour, and fires again in {delay:?}",
            entity_type.name(),
            timer.method_name(entity_type),
        );
        let failures = timer.failures.saturating_add(1);
        self.put_timer(id, Some(Timer { wake: Some(now + delay), failures, ..timer }));
    }

    /// Queues the stored timers that have waited for the entity's cell part.
    pub(super) fn wake_cell_timers(&mut self, index: EntityIndex) {
        let timers = self.timers.get_mut().of(self.table.get(index).id);
        let waiting = timers.filter(|(_, timer)| timer.is_on_side(CELL) && timer.wake.is_none());
        for (id, timer) in Vec::from_iter(waiting.map(|(id, timer)| (id, timer.clone()))) {
            self.put_timer(id, Some(Timer { wake: Some(timer.due), ..timer }));
        }
    }

    /// Has the saver look at each entity whose stored timers have changed.
    pub(super) fn list_unsaved_timers(&mut self) {
        for entity in &self.timers.get_mut().unsaved {
            if let Some(index) = self.table.index(*entity) {
                self.table.list(index, Consumer::Saving);
            }
        }
    }
}
