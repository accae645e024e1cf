//! Starting, cancelling and firing timers.

use std::cmp::Reverse;
use std::time::{Duration, SystemTime};

use super::calls::Handle;
use super::numbered_ids::TimerId;
use super::table::EntityIndex;
use super::time_of_day::{since_epoch, whole_millis};
use super::timer_table::{Callee, Timeline, Timer, next_beat};
use super::turn::Input;
use super::{HasPart, Part, UntypedEntity, World};
use crate::base::Limits;
use crate::entity::definition::Method;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::schema::Address;
use crate::entity::side::{self, CELL};

/// For all the timers of one entity together, so that its stored ones always fit its row.
const MAX_ARGUMENT_BYTES: usize = 4 << 20;

const MIN_PERIOD: Duration = Duration::from_millis(1);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// When a timer fires, for [`UntypedEntity::start_timer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// Once, after this delay: [`Handle::call_after`].
    After(Duration),
    /// Each time that this period has passed: [`Handle::call_every`].
    Every(Duration),
    /// Stored, and once at this time of day: [`Handle::call_at`].
    At(SystemTime),
    /// Stored, and again and again: [`Handle::call_at_every`].
    AtEvery {
        /// The first time. If it has passed, the timer starts with the next that has not.
        first: SystemTime,
        /// The time between two firings.
        period: Duration,
    },
}

/// Timers. Each firing is a [turn](World::turn) of its own, in a tick.
///
/// If the arguments break their rules, or the entity has as many timers as it may, no timer starts
/// and the open turn is undone. So it is if the entity is on another node of a cluster.
impl<E: HasPart<S>, S: side::Server> Handle<'_, E, S> {
    /// Calls the method once, in the first tick after `delay` has passed.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/time/manifest.xml"); }
    /// use game::entities::{SCHEMA, avatar::{Avatar, base}};
    /// use std::time::Duration;
    ///
    /// let mut world = xmldef_rt::entity::World::new(&SCHEMA);
    /// let ann = world.create(Avatar::default());
    /// let timer = world.base_of(ann).call_after(Duration::from_secs(5), base::Pay { gold: 10 });
    /// world.advance(Duration::from_secs(2));
    /// assert_eq!(world.time_left(timer), Some(Duration::from_secs(3)));
    /// assert!(world.cancel_timer(timer));
    /// ```
    pub fn call_after<M: Method<E, Side = S>>(&self, delay: Duration, arguments: M) -> TimerId {
        self.start(Schedule::After(delay), arguments)
    }

    /// Calls the method each time that `period` has passed, and at most once in a tick.
    pub fn call_every<M: Method<E, Side = S>>(&self, period: Duration, arguments: M) -> TimerId {
        self.start(Schedule::Every(period), arguments)
    }

    /// Calls the method once at a [time of day](World::time_of_day). The timer is stored with its entity.
    pub fn call_at<M: Method<E, Side = S>>(&self, time: SystemTime, arguments: M) -> TimerId {
        self.start(Schedule::At(time), arguments)
    }

    /// Calls the method once `delay` has passed, even while the entity was away. The timer is stored.
    pub fn call_after_stored<M: Method<E, Side = S>>(
        &self,
        delay: Duration,
        arguments: M,
    ) -> TimerId {
        let time = whole_millis(self.world.now_on(Timeline::TimeOfDay).saturating_add(delay));
        self.call_at(SystemTime::UNIX_EPOCH + time, arguments)
    }

    /// Calls the method at `first`, and at each `period` after it, from now on. The timer is stored.
    ///
    /// An entity has one such timer for a method and its arguments. Asking for the same times again
    /// keeps that timer, and asking for others replaces it. So a `created` hook can ask at each load.
    pub fn call_at_every<M: Method<E, Side = S>>(
        &self,
        first: SystemTime,
        period: Duration,
        arguments: M,
    ) -> TimerId {
        self.start(Schedule::AtEvery { first, period }, arguments)
    }

    /// Calls the method each day, so long after midnight UTC, as [`call_at_every`](Self::call_at_every) does.
    pub fn call_daily<M: Method<E, Side = S>>(
        &self,
        after_midnight: Duration,
        arguments: M,
    ) -> TimerId {
        self.call_at_every(SystemTime::UNIX_EPOCH + whole_millis(after_midnight), DAY, arguments)
    }

    /// The timers that will call the method `M`, oldest first.
    pub fn timers<M: Method<E, Side = S>>(&self) -> Vec<TimerId> {
        self.world.timers_of_method(self.target.id, self.address::<M>())
    }

    /// Cancels each timer that would call the method `M`, and says how many there were.
    pub fn cancel_timers<M: Method<E, Side = S>>(&self) -> usize {
        self.world.refuse_if_elsewhere(self.target.id);
        let timers = self.timers::<M>();
        for timer in &timers {
            self.world.cancel_timer(*timer);
        }
        timers.len()
    }

    fn start<M: Method<E, Side = S>>(&self, schedule: Schedule, arguments: M) -> TimerId {
        let world = self.world;
        let no_timer = TimerId::new(self.target, 0);
        let Some(index) = world.index_of(self.target) else {
            world.refuse_if_elsewhere(self.target.id);
            return no_timer;
        };
        match world.start_timer(index, self.address::<M>(), &arguments.encode_to_vec(), schedule) {
            Ok(id) => return id,
            Err(error) => world.refuse_change(error),
        }
        no_timer
    }
}

impl<E: HasPart<S>, S: side::Server> Part<'_, E, S> {
    /// The entity's timer with a [number](TimerId::number) that a property has kept.
    pub fn timer(&self, number: u64) -> TimerId {
        TimerId::new(self.id(), number)
    }

    /// [Cancels](World::cancel_timer) a timer. It is `false` if the timer had ended already.
    pub fn cancel_timer(&self, timer: TimerId) -> bool {
        self.world().cancel_timer(timer)
    }
}

impl UntypedEntity<'_> {
    /// Starts a timer that calls the base or cell method at `position`.
    ///
    /// It fails, and changes nothing, if the arguments do not fit or the entity may have no more timers.
    pub fn start_timer(
        &self,
        position: usize,
        arguments: &[u8],
        schedule: Schedule,
    ) -> Result<TimerId, EntityError> {
        if self.live().has_ended() {
            return Err(EntityError::Unknown(format!("entity {}", self.id().0)));
        }
        let method = self.method_address(position, false)?;
        self.world.start_timer(self.index, method, arguments, schedule)
    }

    /// The timers that will call the method at `position`, oldest first.
    pub fn timers(&self, position: usize) -> Result<Vec<TimerId>, EntityError> {
        Ok(self.world.timers_of_method(self.id(), self.method_address(position, false)?))
    }
}

impl World {
    /// Ends a timer. It is `false` if the timer had ended already.
    pub fn cancel_timer(&self, timer: TimerId) -> bool {
        self.refuse_if_elsewhere(timer.entity);
        self.table.index(timer.entity).is_some() && self.put_timer(timer, None)
    }

    /// How long it is until the timer is next due, unless it has ended.
    pub fn time_left(&self, timer: TimerId) -> Option<Duration> {
        self.table.index(timer.entity)?;
        let timers = self.timers.borrow();
        let timer = timers.get(timer)?;
        Some(timer.due.saturating_sub(self.now_on(timer.timeline)))
    }

    fn timers_of_method(&self, entity: EntityId, method: Address) -> Vec<TimerId> {
        if self.table.index(entity).is_none() {
            return Vec::new();
        }
        let timers = self.timers.borrow();
        let found = timers.of(entity).filter(|(_, timer)| timer.callee == Callee::Method(method));
        found.map(|(id, _)| id).collect()
    }

    pub(super) fn put_timer(&self, id: TimerId, timer: Option<Timer>) -> bool {
        self.timers.borrow_mut().put(id, timer, self.turn.is_open)
    }

    pub(super) fn new_timer_id(&self, entity: EntityId) -> TimerId {
        self.timers.borrow_mut().new_id(entity, self.now_on(Timeline::TimeOfDay))
    }

    fn start_timer(
        &self,
        index: EntityIndex,
        method: Address,
        arguments: &[u8],
        schedule: Schedule,
    ) -> Result<TimerId, EntityError> {
        let entity = self.table.get(index);
        // What would be refused after a move or a restart is refused now.
        self.model.read_call(entity.kind, method, arguments, Limits::DEFAULT)?;
        let timer = self.plan_timer(method, arguments, schedule);
        let rival = self.rival_of(entity.id, &timer);
        match rival {
            Some((id, rival)) if rival.has_same_beat(&timer) => return Ok(id),
            Some((id, rival)) => _ = self.put_timer(id, self.still_owed(rival)),
            None => self.check_room(index, &timer)?,
        }
        let id = self.new_timer_id(entity.id);
        self.put_timer(id, Some(timer));
        Ok(id)
    }

    fn plan_timer(&self, method: Address, arguments: &[u8], schedule: Schedule) -> Timer {
        let now = self.now_on(Timeline::World);
        let (timeline, due, period) = match schedule {
            Schedule::After(delay) => (Timeline::World, now.saturating_add(delay), None),
            Schedule::Every(period) => {
                (Timeline::World, now.saturating_add(period), Some(period.max(MIN_PERIOD)))
            }
            Schedule::At(time) => (Timeline::TimeOfDay, whole_millis(since_epoch(time)), None),
            Schedule::AtEvery { first, period } => {
                let first = whole_millis(since_epoch(first));
                let period = whole_millis(period.max(MIN_PERIOD));
                let due = next_beat(first, period, self.now_on(Timeline::TimeOfDay));
                (Timeline::TimeOfDay, due, Some(period))
            }
        };
        let timer = Timer::new(Callee::Method(method), arguments, timeline, due, period);
        Timer { is_provisional: timer.is_stored() && self.calendar.is_provisional(due), ..timer }
    }

    fn check_room(&self, index: EntityIndex, timer: &Timer) -> Result<(), EntityError> {
        let entity = self.table.get(index);
        let name = self.model.types[entity.kind].name();
        let usage = self.timers.borrow().usage(entity.id);
        let max_timers = self.settings.max_timers_per_entity;
        if usage.timers >= max_timers {
            return Err(EntityError::Limit(format!("{max_timers} timers in one {name}")));
        }
        if usage.argument_bytes + timer.arguments.len() > MAX_ARGUMENT_BYTES {
            let limit = format!("{MAX_ARGUMENT_BYTES} bytes of timers' arguments in one {name}");
            return Err(EntityError::Limit(limit));
        }
        Ok(())
    }

    /// Fires the timers that are due. One that they start waits for the next tick, whatever its delay.
    pub(super) fn run_timers(&mut self) {
        let mut awake = Vec::new();
        for timeline in [Timeline::World, Timeline::TimeOfDay] {
            awake.extend(self.timers.borrow().awake(timeline, self.now_on(timeline)));
        }
        self.fire_all(awake);
    }

    /// Fires the stored timers of one entity that are due, and does not wait for the tick.
    #[cfg(feature = "node")]
    pub(crate) fn run_overdue_timers(&mut self, entity: EntityId) {
        let now = self.now_on(Timeline::TimeOfDay);
        let mut awake = Vec::new();
        for (id, timer) in self.timers.get_mut().of(entity) {
            if timer.is_stored()
                && let Some(late) = timer.wake.and_then(|wake| now.checked_sub(wake))
            {
                awake.push((late, id));
            }
        }
        self.fire_all(awake);
    }

    /// Each of `awake` comes with how late it is. The latest goes first.
    fn fire_all(&mut self, mut awake: Vec<(Duration, TimerId)>) {
        awake.sort_unstable_by_key(|(late, id)| (Reverse(*late), id.number, id.entity));
        for (_, id) in awake {
            // An earlier one may have cancelled it, or ended its entity.
            let Some(timer) = self.timers.get_mut().get(id).cloned() else { continue };
            let Some(index) = self.table.index(id.entity) else { continue };
            if self.is_lent(id.entity) {
                continue;
            }
            match timer.timeline {
                Timeline::World => self.fire(index, id, timer),
                Timeline::TimeOfDay => self.fire_stored(index, id, timer),
            }
        }
    }

    fn fire(&mut self, index: EntityIndex, id: TimerId, timer: Timer) {
        // This is outside the turn, whose failure must not bring the timer back.
        self.put_timer(id, timer.clone().after_firing(self.now_on(Timeline::World)));
        let _ = self.isolated(Input::Other, |world| world.call_timer_method(index, &timer));
    }

    /// Runs the timer's method in the open turn. It is `false` if no behaviour took the call.
    pub(super) fn call_timer_method(&mut self, index: EntityIndex, timer: &Timer) -> bool {
        let Callee::Method(method) = timer.callee else { return false };
        let kind = self.table.get(index).kind;
        if self.model.types[kind].method_at(method).is_durable {
            self.post_durable_timer(index, method, &timer.arguments);
            return true;
        }
        let call = self.model.read_call(kind, method, &timer.arguments, Limits::DEFAULT);
        let origin = self.mailbox.get_mut().new_origin();
        let has_run = call
            .is_ok_and(|call| self.run_method(index, method, call.arguments, None, origin).is_ok());
        if !has_run && !self.has_turn_failed() {
            self.stats.undelivered_calls += 1;
        }
        has_run
    }

    /// The next cell part starts timers of its own, in its `created`. Stored ones wait for it.
    pub(super) fn cancel_cell_timers(&mut self, index: EntityIndex) {
        let timers = self.timers.get_mut().of(self.table.get(index).id);
        let ended = timers.filter(|(_, timer)| timer.is_on_side(CELL) && !timer.is_stored());
        for id in Vec::from_iter(ended.map(|(id, _)| id)) {
            self.put_timer(id, None);
        }
    }
}
