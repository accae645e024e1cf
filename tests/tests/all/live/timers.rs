//! Timers, stored or not.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use xmldef_rt::entity::{
    EntityError, Ref, Schedule, Settings, StoredTimer, TimerId, Undone, World,
};
use xmldef_tests::clockwork::entities::SCHEMA;
use xmldef_tests::clockwork::entities::bell::{self, Bell};
use xmldef_tests::clockwork::entities::clock::{self, Clock, base, cell};
use xmldef_tests::clockwork::world::Note;

use super::SPACE;

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A midnight in 2024.
fn midnight() -> SystemTime {
    SystemTime::UNIX_EPOCH + DAY * 20_000
}

fn fire(tag: u32) -> base::Fire {
    Note { tag, ..Note::default() }.into()
}

fn chime(tag: u32) -> cell::Chime {
    Note { tag, ..Note::default() }.into()
}

#[derive(Default)]
struct Script {
    /// Each firing, kept or not.
    attempts: Vec<u32>,
    failing: BTreeSet<u32>,
    /// When `created` asks for the daily timer 7.
    daily_at: Option<Duration>,
}

#[derive(Clone, Default)]
struct Works(Arc<Mutex<Script>>);

impl Works {
    fn attempt(&self, world: &mut World, tag: u32) {
        let mut script = self.0.lock().unwrap();
        script.attempts.push(tag);
        if script.failing.contains(&tag) {
            world.abort_turn();
        }
    }
}

impl clock::BaseBehaviour for Works {
    fn created(&mut self, this: &mut clock::Base<'_>) {
        if let Some(time) = self.0.lock().unwrap().daily_at {
            this.base().call_daily(time, fire(7));
        }
    }

    fn fire(&mut self, this: &mut clock::Base<'_>, note: Note) {
        this.edit_fired().push(note.tag);
        self.attempt(this.world_mut(), note.tag);
    }

    fn wind(&mut self, this: &mut clock::Base<'_>, _: base::Wind) {
        this.edit_fired().push(0);
        this.cancel_timer(this.timer(this.timer));
        this.base().call_after(Duration::ZERO, base::Wind::default());
    }
}

impl clock::CellBehaviour for Works {
    fn chime(&mut self, this: &mut clock::Cell<'_>, note: Note) {
        this.edit_chimed().push(note.tag);
        self.attempt(this.world_mut(), note.tag);
    }
}

impl bell::CellBehaviour for Works {
    fn ring(&mut self, this: &mut bell::Cell<'_>, _: bell::cell::Ring) {
        this.set_rings(this.rings + 1);
    }
}

struct Tower {
    world: World,
    works: Works,
}

impl Tower {
    fn undated(settings: Settings) -> Self {
        let mut world = World::with_settings(&SCHEMA, settings);
        let works = Works::default();
        let shared = works.clone();
        world.base_behaviour::<Clock>(move || Box::new(shared.clone()));
        let shared = works.clone();
        world.cell_behaviour::<Clock>(move || Box::new(shared.clone()));
        world.cell_behaviour::<Bell>(|| Box::new(Works::default()));
        world.advance(Duration::ZERO);
        Self { world, works }
    }

    fn at(time: SystemTime) -> Self {
        let mut tower = Self::undated(Settings::default());
        tower.world.set_time_of_day(time);
        tower
    }

    fn with_clock() -> (Self, Ref<Clock>) {
        let mut tower = Self::at(midnight());
        let clock = tower.world.create(Clock::default());
        (tower, clock)
    }

    fn script(&self) -> std::sync::MutexGuard<'_, Script> {
        self.works.0.lock().unwrap()
    }

    /// Returns what the tick tried to fire.
    fn pass(&mut self, time: Duration) -> Vec<u32> {
        self.world.advance(time);
        self.world.tick();
        std::mem::take(&mut self.script().attempts)
    }

    fn load(&mut self, stored: &[StoredTimer], is_before_created: bool) -> Ref<Clock> {
        if is_before_created {
            let values = SCHEMA.new_values("Clock").unwrap();
            let id = self.world.spawn_with_timers(values, stored).unwrap();
            return self.world.find(id).unwrap();
        }
        let clock = self.world.create(Clock::default());
        assert!(self.world.restore_timers(clock, stored));
        clock
    }

    /// The stored timers that the saver is shown, if any have changed.
    fn saved(&mut self) -> Option<Vec<StoredTimer>> {
        let mut saved = None;
        self.world.take_changes(|changes| saved = changes.stored_timers());
        saved
    }
}

#[test]
fn timers_fire_once_in_the_order_of_their_times() {
    let (mut tower, clock) = Tower::with_clock();
    let base = tower.world.base_of(clock);
    base.call_after(ms(30), fire(4));
    base.call_at(midnight() + ms(20), fire(2));
    base.call_after(ms(20), fire(3));
    base.call_after(ms(10), fire(1));
    base.call_after(Duration::MAX, fire(5));
    base.call_after_stored(Duration::MAX, fire(6));
    assert_eq!(tower.pass(ms(9)), [0; 0]);
    assert_eq!(tower.pass(ms(21)), [1, 2, 3, 4]);
    assert_eq!(tower.pass(DAY), [0; 0]);
    assert_eq!(tower.pass(Duration::MAX).len(), 2);
}

#[test]
fn a_repeating_timer_keeps_its_beat_through_stalls_and_failures() {
    let (mut tower, clock) = Tower::with_clock();
    let timer = tower.world.base_of(clock).call_every(ms(100), fire(1));
    let firings: usize = (0..1000).map(|_| tower.pass(ms(33)).len()).sum();
    assert_eq!(firings, 330);
    assert_eq!(tower.pass(ms(5030)), [1]);
    assert_eq!(tower.world.time_left(timer), Some(ms(70)));
    tower.script().failing.insert(1);
    assert_eq!(tower.pass(ms(70)), [1]);
    assert_eq!(tower.pass(ms(100)), [1]);
    assert_eq!(tower.world.get(clock).unwrap().base.fired.len(), 331);
}

#[test]
fn a_rule_cancels_by_a_kept_number_and_a_timer_with_no_delay_waits_a_tick() {
    let (mut tower, clock) = Tower::with_clock();
    tower.world.base_of(clock).call_after(ms(1), base::Wind::default());
    let timer = tower.world.base_of(clock).call_after(ms(2), fire(1));
    tower.world.base(clock).unwrap().set_timer(timer.number());
    assert_eq!(tower.pass(ms(5)), [0; 0]);
    tower.pass(ms(0));
    assert_eq!(tower.world.get(clock).unwrap().base.fired, [0, 0]);
    assert_eq!(tower.world.base_of(clock).cancel_timers::<base::Wind>(), 1);
    tower.pass(DAY);
    assert_eq!(tower.world.get(clock).unwrap().base.fired, [0, 0]);
}

#[test]
fn a_cell_s_timers_follow_it_between_spaces_and_end_with_it_unless_stored() {
    let (mut tower, clock) = Tower::with_clock();
    tower.world.enter_space(clock, SPACE);
    tower.world.cell_of(clock).call_every(ms(10), chime(1));
    tower.world.cell_of(clock).call_after_stored(ms(20), chime(2));
    let bell = clock.component(clock::slots::BELL);
    tower.world.cell_of(bell).call_every(ms(10), bell::cell::Ring::default());
    tower.world.enter_space(clock, xmldef_rt::entity::SpaceId(2));
    assert_eq!(tower.pass(ms(10)), [1]);
    tower.world.leave_space(clock);
    assert_eq!(tower.pass(DAY), [0; 0]);
    tower.world.enter_space(clock, SPACE);
    assert_eq!(tower.pass(ms(0)), [2]);
    assert_eq!(tower.pass(DAY), [0; 0]);
    assert_eq!(tower.world.get(bell).unwrap().cell.rings, 1);
}

#[test]
fn timers_travel_with_their_numbers_and_the_time_that_they_have_left() {
    let (mut here, clock) = Tower::with_clock();
    let base = here.world.base_of(clock);
    base.call_every(ms(100), fire(1));
    base.call_at(midnight() + DAY, fire(2));
    let cancelled = base.call_after(ms(50), fire(3));
    here.pass(ms(40));
    let frozen = here.world.freeze(clock).unwrap();
    assert_eq!(here.pass(DAY), [0; 0]);

    let mut there = Tower::at(midnight() + HOUR);
    there.pass(HOUR);
    for len in 0..frozen.len() {
        assert!(there.world.thaw(&frozen[..len]).is_err());
    }
    let id = there.world.thaw(&frozen).unwrap();
    assert_eq!(there.saved().unwrap().len(), 1);
    assert!(there.world.cancel_timer(TimerId::new(id, cancelled.number())));
    assert_eq!(there.pass(ms(59)), [0; 0]);
    assert_eq!(there.pass(ms(1)), [1]);
    assert_eq!(there.pass(HOUR * 22), [1, 2]);
}

#[test]
fn a_timer_past_a_limit_or_with_bad_arguments_undoes_its_turn() {
    let mut settings = Settings::default();
    settings.max_timers_per_entity = 2;
    let mut tower = Tower::undated(settings);
    let clock = tower.world.create(Clock::default());
    let mut refusal = |calls: Vec<base::Fire>| {
        let outcome = tower.world.turn(|world| {
            for call in calls {
                world.base_of(clock).call_after(ms(1), call);
            }
        });
        let Err(Undone::Refused(error)) = outcome else { panic!("{outcome:?}") };
        error.to_string()
    };
    assert_eq!(refusal(vec![fire(1); 3]), "the limit is 2 timers in one Clock");
    assert!(refusal(vec![fire(2_000_000)]).contains("tag"));
    let large = Note { padding: vec![0; 3 << 20], ..Note::default() };
    assert!(refusal(vec![large.into(); 2]).contains("bytes of timers' arguments"));
    assert_eq!(tower.pass(DAY), [0; 0]);
}

#[test]
fn the_untyped_core_starts_and_finds_timers() {
    let (mut tower, clock) = Tower::with_clock();
    let entity = tower.world.untyped(clock).unwrap();
    let method = entity.entity_type().method("base.fire").unwrap();
    let soon = Schedule::After(ms(1));
    let timer = entity.start_timer(method, b"\x08\x05", soon).unwrap();
    assert!(matches!(entity.start_timer(method, b"\x08", soon), Err(EntityError::Malformed(_))));
    assert!(matches!(entity.start_timer(99, b"", soon), Err(EntityError::Unknown(_))));
    assert_eq!(entity.timers(method), Ok(vec![timer]));
    assert_eq!(tower.pass(ms(1)), [5]);
}

#[test]
fn timers_that_have_ended_keep_no_memory() {
    let (mut tower, clock) = Tower::with_clock();
    let mut churn = |count| {
        let other = tower.world.create(Clock::default());
        let work = |world: &mut World| {
            for _ in 0..count {
                world.base_of(clock).call_after(DAY, fire(1));
                world.base_of(other).call_after_stored(DAY, fire(1));
            }
        };
        tower.world.turn(work).unwrap();
        tower.world.base_of(clock).cancel_timers::<base::Fire>();
        tower.world.destroy(other);
        tower.world.tick();
    };
    churn(100);
    let kept = allocation_counter::measure(|| churn(5000)).bytes_current;
    assert!(kept < 4096, "{kept}");
}

#[test]
fn the_saver_sees_a_stored_timer_s_end_with_its_effects_and_nothing_of_undone_turns() {
    let (mut tower, clock) = Tower::with_clock();
    tower.world.base_of(clock).call_after(DAY * 9, fire(9));
    assert_eq!(tower.saved(), None);
    let timer = tower.world.base_of(clock).call_after_stored(DAY * 3, fire(1));
    let stored = StoredTimer {
        id: timer.number(),
        method: "base.fire".into(),
        arguments: vec![8, 1],
        due_ms: 20_003 * 86_400_000,
        period_ms: None,
    };
    assert_eq!(tower.saved(), Some(vec![stored]));
    let _ = tower.world.turn(|world| {
        world.cancel_timer(timer);
        world.abort_turn();
    });
    tower.script().failing.insert(1);
    assert_eq!(tower.pass(DAY * 3), [1]);
    assert_eq!(tower.saved(), None);

    assert_eq!(tower.pass(ms(999)), [0; 0]);
    assert_eq!(tower.pass(ms(1)), [1]);
    tower.script().failing.clear();
    assert_eq!(tower.pass(ms(1999)), [0; 0]);
    assert_eq!(tower.pass(ms(1)), [1]);
    let mut seen = Vec::new();
    tower.world.take_changes(|changes| {
        seen.push((changes.values::<Clock>().unwrap().base.fired.clone(), changes.stored_timers()));
    });
    assert_eq!(seen, [(vec![1], Some(Vec::new()))]);
}

#[test]
fn a_daily_timer_that_each_load_asks_for_fires_once_for_the_days_away() {
    for is_before_created in [true, false] {
        let mut stored = Vec::new();
        // The day of each load, the hour that its release asks for, and what then fires.
        for (day, hour, firings) in [(0, 4, 0), (0, 4, 0), (9, 4, 1), (9, 5, 0), (10, 6, 1)] {
            let mut tower = Tower::at(midnight() + DAY * day + HOUR * 12);
            tower.script().daily_at = Some(HOUR * hour);
            let clock = tower.load(&stored, is_before_created);
            assert_eq!(tower.pass(ms(0)).len() + tower.pass(ms(0)).len(), firings);
            stored = tower.saved().unwrap();
            assert_eq!(stored.len(), 1);
            let timer = TimerId::new(clock, stored[0].id);
            assert_eq!(tower.world.time_left(timer), Some(HOUR * (12 + hour)));
        }
    }
}

#[test]
fn a_stored_timer_keeps_its_number_and_none_takes_its_place() {
    let (before, clock) = Tower::with_clock();
    let timer = before.world.base_of(clock).call_after_stored(HOUR, fire(1));
    let stored = before.world.stored_timers(clock).unwrap();

    let (mut after, clock) = Tower::with_clock();
    assert_eq!(after.world.base_of(clock).call_after(HOUR, fire(2)).number(), timer.number());
    after.world.restore_timers(clock, &stored);
    after.world.restore_timers(clock, &stored);
    assert_eq!(after.world.stored_timers(clock), Some(stored));
    assert_eq!(after.pass(HOUR), [1, 2]);
}

#[test]
fn a_stored_timer_that_this_release_cannot_fire_is_kept() {
    let timer = |id, method: &str, arguments: &[u8]| StoredTimer {
        id,
        method: method.into(),
        arguments: arguments.into(),
        due_ms: 5,
        period_ms: None,
    };
    let stored = [
        timer(1, "base.removed", b""),
        timer(2, "base.fire", b"\x08"),
        StoredTimer { due_ms: u64::MAX, period_ms: Some(u64::MAX), ..timer(3, "base.fire", b"") },
        timer(u64::MAX, "base.fire", b"\x08\x04"),
    ];
    let mut tower = Tower::at(midnight());
    let clock = tower.load(&stored, true);
    assert_eq!(tower.pass(DAY), [4]);
    let frozen = tower.world.freeze(clock).unwrap();
    tower.world.thaw(&frozen).unwrap();
    assert_eq!(tower.pass(DAY), [0; 0]);
    assert_eq!(tower.saved().unwrap(), stored[..3]);
}

#[test]
fn stored_timers_from_before_the_date_is_known_do_not_fire_for_it() {
    let mut tower = Tower::undated(Settings::default());
    let clock = tower.world.create(Clock::default());
    let base = tower.world.base_of(clock);
    base.call_after_stored(HOUR * 3, fire(1));
    base.call_daily(HOUR * 4, fire(2));
    base.call_at(midnight() + HOUR * 5, fire(3));
    tower.world.set_time_of_day(midnight());
    assert_eq!(tower.pass(HOUR * 2), [0; 0]);
    for tag in 1..=3 {
        assert_eq!(tower.pass(HOUR), [tag]);
    }
    tower.world.set_time_of_day(midnight());
    assert_eq!(tower.pass(HOUR * 6), [0; 0]);
}

#[test]
fn a_gateway_gives_the_date_unless_the_game_does() {
    let mut gateway = xmldef_rt::entity::Gateway::new();
    let mut world = World::new(&SCHEMA);
    gateway.receive(&mut world);
    assert!(world.time_of_day() > midnight());
    world.set_time_of_day(midnight() - DAY);
    gateway.receive(&mut world);
    assert!(world.time_of_day() < midnight());
}

#[derive(Clone)]
struct ModelTimer {
    id: TimerId,
    slot: usize,
    tag: u32,
    is_cell: bool,
    is_stored: bool,
    due: u64,
    wake: u64,
    period: Option<u64>,
    failures: u32,
}

/// A list that is searched whole, and copied to undo a turn. Times are in milliseconds.
#[derive(Clone)]
struct Model {
    clocks: Vec<Ref<Clock>>,
    is_in_space: Vec<bool>,
    timers: Vec<ModelTimer>,
    now: u64,
}

impl Model {
    fn act(&mut self, world: &mut World, random: &mut fastrand::Rng, tag: u32) {
        let slot = random.usize(..self.clocks.len());
        let clock = self.clocks[slot];
        match random.u32(..12) {
            0 => {
                world.destroy(clock);
                self.clocks[slot] = world.create(Clock::default());
                self.is_in_space[slot] = false;
                self.timers.retain(|timer| timer.slot != slot);
            }
            1 if self.is_in_space[slot] => {
                world.leave_space(clock);
                self.is_in_space[slot] = false;
                self.timers.retain(|timer| timer.slot != slot || !timer.is_cell || timer.is_stored);
            }
            1..=3 => {
                world.enter_space(clock, SPACE);
                self.is_in_space[slot] = true;
            }
            4 if !self.timers.is_empty() => {
                let timer = self.timers.remove(random.usize(..self.timers.len()));
                assert!(world.cancel_timer(timer.id));
                assert!(!world.cancel_timer(timer.id));
            }
            _ => self.start(world, random, slot, tag),
        }
    }

    fn start(&mut self, world: &mut World, random: &mut fastrand::Rng, slot: usize, tag: u32) {
        let delay = random.u64(1..30) * 100;
        let is_cell = random.bool();
        let is_stored = random.bool();
        let period = Some(delay).filter(|_| random.bool());
        let first = world.time_of_day() + ms(delay);
        let schedule = match (is_stored, period) {
            (false, None) => Schedule::After(ms(delay)),
            (false, Some(_)) => Schedule::Every(ms(delay)),
            (true, None) => Schedule::At(first),
            (true, Some(_)) => Schedule::AtEvery { first, period: ms(delay) },
        };
        let entity = world.untyped(self.clocks[slot]).unwrap();
        let method = entity.entity_type().method(if is_cell { "cell.chime" } else { "base.fire" });
        let arguments = xmldef_rt::Message::encode_to_vec(&fire(tag));
        let id = entity.start_timer(method.unwrap(), &arguments, schedule).unwrap();
        let due = self.now + delay;
        let timer =
            ModelTimer { id, slot, tag, is_cell, is_stored, due, wake: due, period, failures: 0 };
        self.timers.push(timer);
    }

    fn pass(&mut self, time: u64, failing: &BTreeSet<u32>) -> Vec<u32> {
        self.now += time;
        let mut attempts = Vec::new();
        self.timers.sort_by_key(|timer| (timer.wake, timer.tag));
        self.timers.retain_mut(|timer| {
            let can_run = !timer.is_cell || self.is_in_space[timer.slot];
            if timer.wake > self.now {
                return true;
            }
            if timer.is_stored && !can_run {
                timer.wake = timer.due;
                return true;
            }
            if can_run {
                attempts.push(timer.tag);
            }
            if timer.is_stored && failing.contains(&timer.tag) {
                timer.wake = self.now + (1000 << timer.failures).min(timer.period.unwrap_or(!0));
                timer.failures += 1;
                return true;
            }
            let Some(period) = timer.period else { return false };
            while timer.due <= self.now {
                timer.due += period;
            }
            timer.wake = timer.due;
            timer.failures = 0;
            true
        });
        attempts
    }
}

#[test]
fn random_timers_and_failing_turns_match_a_naive_model() {
    let mut firings = 0;
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut tower = Tower::at(midnight());
        let clocks = Vec::from_iter((0..4).map(|_| tower.world.create(Clock::default())));
        let mut model = Model { clocks, is_in_space: vec![false; 4], timers: Vec::new(), now: 0 };
        let mut saved = std::collections::BTreeMap::new();
        for step in 0..200 {
            let mut changed = model.clone();
            let outcome = tower.world.turn(|world| {
                changed.act(world, &mut random, step * 3);
                let mut inner = changed.clone();
                let outcome = world.turn(|world| {
                    inner.act(world, &mut random, step * 3 + 1);
                    if random.bool() {
                        world.abort_turn();
                    }
                });
                if outcome.is_ok() {
                    changed = inner;
                }
                changed.act(world, &mut random, step * 3 + 2);
                if random.u32(..4) == 0 {
                    world.abort_turn();
                }
            });
            if outcome.is_ok() {
                model = changed;
            }

            let tags = model.timers.iter().map(|timer| timer.tag);
            let failing = BTreeSet::from_iter(tags.filter(|_| random.u32(..4) == 0));
            let time = if random.u32(..20) == 0 { 10_000 } else { random.u64(..5) * 100 };
            let expected = model.pass(time, &failing);
            tower.script().failing = failing;
            assert_eq!(tower.pass(ms(time)), expected, "seed {seed}, step {step}");
            firings += expected.len();

            tower.world.take_changes(|changes| {
                if let Some(timers) = changes.stored_timers() {
                    saved.insert(changes.id(), timers);
                }
            });
            for clock in &model.clocks {
                let saved = saved.get(&clock.id()).cloned().unwrap_or_default();
                assert_eq!(tower.world.stored_timers(*clock), Some(saved), "seed {seed}");
            }
            for timer in &model.timers {
                let left = ms(timer.due.saturating_sub(model.now));
                assert_eq!(tower.world.time_left(timer.id), Some(left), "seed {seed}");
            }
        }
        assert_eq!(tower.world.stats().panics, 0, "seed {seed}");
    }
    assert!(firings > 2000, "{firings}");
}
