//! The timers of all entities, in the order in which they are due, with a log that undoes a turn's edits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::numbered_ids::TimerId;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::schema::Address;

/// After a larger turn, the log's memory is given back.
const KEPT_EDITS: usize = 64;

/// Numbers stay below this, so that a double holds them.
const NUMBER_LIMIT: u64 = 1 << 53;

/// What a timer's times count from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timeline {
    /// The start of the world.
    World = 0,
    /// The Unix epoch. Such a timer is stored.
    TimeOfDay = 1,
}

#[derive(Clone, PartialEq)]
pub(super) enum Callee {
    Method(Address),
    /// The name of a stored timer's method, which this release lacks or cannot give those arguments.
    Unusable(Arc<str>),
}

#[derive(Clone)]
pub(super) struct Timer {
    pub callee: Callee,
    pub arguments: Arc<[u8]>,
    pub timeline: Timeline,
    pub due: Duration,
    pub period: Option<Duration>,
    /// When to look at it next: when it is due, later after a failure, or not at all while it cannot run.
    pub wake: Option<Duration>,
    /// How often its turn has been undone since it became due.
    pub failures: u32,
    /// Whether `due` was worked out before the host had set the time of day.
    pub is_provisional: bool,
}

/// What one entity's timers take.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub timers: usize,
    pub argument_bytes: usize,
}

enum Edit {
    Replaced { id: TimerId, old: Option<Timer>, is_to_be_saved: bool },
    Refused(EntityError),
}

/// All are trees, which give their memory back as they shrink.
#[derive(Default)]
pub(super) struct TimerTable {
    timers: BTreeMap<TimerId, Timer>,
    /// For each timeline: when to wake, the number, and the entity.
    queues: [BTreeSet<(Duration, u64, EntityId)>; 2],
    usage: BTreeMap<EntityId, Usage>,
    last_number: u64,
    /// The edits of the open turn.
    log: Vec<Edit>,
    /// The entities whose stored timers have changed since they were last saved.
    pub unsaved: BTreeSet<EntityId>,
}

impl Timer {
    pub fn new(
        callee: Callee,
        arguments: &[u8],
        timeline: Timeline,
        due: Duration,
        period: Option<Duration>,
    ) -> Self {
        let wake = matches!(callee, Callee::Method(_)).then_some(due);
        let arguments = arguments.into();
        Self { callee, arguments, timeline, due, period, wake, failures: 0, is_provisional: false }
    }

    pub fn with_due(self, due: Duration) -> Self {
        Self { due, wake: Some(due), failures: 0, is_provisional: false, ..self }
    }

    /// What is left of it once it has fired at `now`. The beats that a stall has passed are skipped.
    pub fn after_firing(self, now: Duration) -> Option<Self> {
        let due = next_beat(self.due, self.period?, now);
        Some(self.with_due(due))
    }

    pub fn is_stored(&self) -> bool {
        self.timeline == Timeline::TimeOfDay
    }

    pub fn is_on_side(&self, side: usize) -> bool {
        matches!(self.callee, Callee::Method(method) if method.side == side)
    }

    pub fn has_same_call(&self, other: &Self) -> bool {
        self.callee == other.callee && self.arguments == other.arguments
    }

    fn stored_times(&self) -> Option<(Duration, Option<Duration>)> {
        self.is_stored().then_some((self.due, self.period))
    }
}

/// The first of `first`, `first + period`, `first + 2 * period` and so on that is after `now`.
pub(super) fn next_beat(first: Duration, period: Duration, now: Duration) -> Duration {
    const NANOS_PER_SECOND: u128 = 1_000_000_000;
    let Some(late) = now.checked_sub(first) else { return first };
    let left = period.as_nanos() - late.as_nanos() % period.as_nanos();
    let left = Duration::new((left / NANOS_PER_SECOND) as u64, (left % NANOS_PER_SECOND) as u32);
    now.saturating_add(left)
}

impl TimerTable {
    pub fn get(&self, id: TimerId) -> Option<&Timer> {
        self.timers.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TimerId, &Timer)> {
        self.timers.iter().map(|(id, timer)| (*id, timer))
    }

    /// The entity's timers, oldest first.
    pub fn of(&self, entity: EntityId) -> impl Iterator<Item = (TimerId, &Timer)> {
        self.timers.range(TimerId::all_of(entity)).map(|(id, timer)| (*id, timer))
    }

    pub fn usage(&self, entity: EntityId) -> Usage {
        self.usage.get(&entity).copied().unwrap_or_default()
    }

    /// The timers that wake by `now`, each with how late it is.
    pub fn awake(
        &self,
        timeline: Timeline,
        now: Duration,
    ) -> impl Iterator<Item = (Duration, TimerId)> {
        let awake = self.queues[timeline as usize].iter().take_while(move |entry| entry.0 <= now);
        awake.map(move |(wake, number, entity)| (now - *wake, TimerId::new(*entity, *number)))
    }

    /// Numbers are at least the time of day in microseconds, so one from before a restart does not recur.
    pub fn new_id(&mut self, entity: EntityId, time_of_day: Duration) -> TimerId {
        self.skip_numbers_to(u64::try_from(time_of_day.as_micros()).unwrap_or(u64::MAX));
        loop {
            self.last_number += 1;
            let id = TimerId::new(entity, self.last_number);
            if !self.timers.contains_key(&id) {
                return id;
            }
        }
    }

    pub fn last_number(&self) -> u64 {
        self.last_number
    }

    /// Gives no number up to this one from now on.
    pub fn skip_numbers_to(&mut self, number: u64) {
        if number < NUMBER_LIMIT {
            self.last_number = self.last_number.max(number);
        }
    }

    /// Starts, changes or with `None` ends a timer. It says whether there was one.
    pub fn put(&mut self, id: TimerId, timer: Option<Timer>, is_in_turn: bool) -> bool {
        let stored_times = timer.as_ref().and_then(Timer::stored_times);
        let old = self.replace(id, timer);
        let existed = old.is_some();
        let is_to_be_saved = stored_times != old.as_ref().and_then(Timer::stored_times);
        if is_in_turn {
            self.log.push(Edit::Replaced { id, old, is_to_be_saved });
        } else if is_to_be_saved {
            self.unsaved.insert(id.entity);
        }
        existed
    }

    fn replace(&mut self, id: TimerId, timer: Option<Timer>) -> Option<Timer> {
        let mut usage = self.usage(id.entity);
        let old = self.timers.remove(&id);
        if let Some(old) = &old {
            usage.timers -= 1;
            usage.argument_bytes -= old.arguments.len();
            if let Some(wake) = old.wake {
                self.queues[old.timeline as usize].remove(&(wake, id.number, id.entity));
            }
        }
        if let Some(timer) = timer {
            usage.timers += 1;
            usage.argument_bytes += timer.arguments.len();
            if let Some(wake) = timer.wake {
                self.queues[timer.timeline as usize].insert((wake, id.number, id.entity));
            }
            self.timers.insert(id, timer);
        }
        if usage.timers == 0 {
            self.usage.remove(&id.entity);
        } else {
            self.usage.insert(id.entity, usage);
        }
        old
    }

    /// For an entity whose end can no longer be undone.
    pub fn remove_entity(&mut self, entity: EntityId) {
        for id in Vec::from_iter(self.of(entity).map(|(id, _)| id)) {
            self.replace(id, None);
        }
        self.unsaved.remove(&entity);
    }

    /// Notes that the open turn has asked for a timer which it cannot have.
    pub fn refuse(&mut self, error: EntityError) {
        self.log.push(Edit::Refused(error));
    }

    pub fn edit_count(&self) -> usize {
        self.log.len()
    }

    /// The entities whose stored timers have changed since there were so many edits.
    pub fn saved_since(&self, edit_count: usize) -> BTreeSet<EntityId> {
        let mut entities = BTreeSet::new();
        for edit in &self.log[edit_count..] {
            if let Edit::Replaced { id, is_to_be_saved: true, .. } = edit {
                entities.insert(id.entity);
            }
        }
        entities
    }

    pub fn refusal_since(&self, edit_count: usize) -> Option<&EntityError> {
        self.log[edit_count..].iter().find_map(|edit| match edit {
            Edit::Refused(error) => Some(error),
            Edit::Replaced { .. } => None,
        })
    }

    pub fn roll_back(&mut self, edit_count: usize) {
        for edit in self.log.split_off(edit_count).into_iter().rev() {
            if let Edit::Replaced { id, old, .. } = edit {
                self.replace(id, old);
            }
        }
        if edit_count == 0 {
            self.log.shrink_to(KEPT_EDITS);
        }
    }

    pub fn commit(&mut self) {
        for edit in self.log.drain(..) {
            if let Edit::Replaced { id, is_to_be_saved: true, .. } = edit {
                self.unsaved.insert(id.entity);
            }
        }
        self.log.shrink_to(KEPT_EDITS);
    }
}
