//! Proximity triggers, and the hook of each tick.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use xmldef_rt::entity::{DeclaredError, Definition, EntityId, Hook, Pose, Ref, SpaceId, TriggerId};
use xmldef_rt::entity::{Undone, UntypedBehaviour, UntypedEntity, World};
use xmldef_tests::clockwork::entities::SCHEMA;
use xmldef_tests::clockwork::entities::bell::{self, Bell};
use xmldef_tests::clockwork::entities::guard::{self, Guard};
use xmldef_tests::clockwork::entities::parcel::Parcel;

use super::{SPACE, at};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Left(TriggerId, EntityId),
    Entered(TriggerId, EntityId),
    Ticked(EntityId, u128),
    Destroying(EntityId),
}

use Event::{Destroying, Entered, Left, Ticked};

#[derive(Default)]
struct Script {
    /// Each hook, kept or not.
    events: Vec<Event>,
    failing: BTreeSet<Event>,
    /// Whether a guard ends with its first guest, or its first tick.
    is_single_use: bool,
}

#[derive(Clone, Default)]
struct Watch(Arc<Mutex<Script>>);

impl Watch {
    fn note(&self, world: &mut World, id: EntityId, event: Event) {
        let mut script = self.0.lock().unwrap();
        script.events.push(event);
        if script.failing.contains(&event) {
            world.abort_turn();
        }
        if mem::take(&mut script.is_single_use) {
            world.destroy(id);
        }
    }
}

impl guard::CellBehaviour for Watch {
    fn entered_trigger(&mut self, this: &mut guard::Cell<'_>, trigger: TriggerId, other: EntityId) {
        this.set_guests(this.guests + 1);
        self.note(this.world_mut(), trigger.entity(), Entered(trigger, other));
    }

    fn left_trigger(&mut self, this: &mut guard::Cell<'_>, trigger: TriggerId, other: EntityId) {
        this.set_guests(this.guests - 1);
        self.note(this.world_mut(), trigger.entity(), Left(trigger, other));
    }

    fn each_tick(&mut self, this: &mut guard::Cell<'_>, elapsed: Duration) {
        let id = this.id();
        this.set_guests(this.guests + 1);
        self.note(this.world_mut(), id, Ticked(id, elapsed.as_millis()));
    }

    fn destroying(&mut self, this: &mut guard::Cell<'_>) {
        self.0.lock().unwrap().events.push(Destroying(this.id()));
    }
}

impl bell::CellBehaviour for Watch {
    fn ring(&mut self, _: &mut bell::Cell<'_>, _: bell::cell::Ring) {}

    fn entered_trigger(&mut self, this: &mut bell::Cell<'_>, _: TriggerId, _: EntityId) {
        this.set_rings(this.rings + 1);
    }

    fn each_tick(&mut self, this: &mut bell::Cell<'_>, _: Duration) {
        this.set_rings(this.rings + 100);
    }
}

struct Yard {
    world: World,
    watch: Watch,
}

impl Yard {
    fn new() -> Self {
        let mut world = World::new(&SCHEMA);
        let watch = Watch::default();
        let shared = watch.clone();
        world.cell_behaviour::<Guard>(move || Box::new(shared.clone()));
        world.cell_behaviour::<Bell>(|| Box::new(Watch::default()));
        Self { world, watch }
    }

    fn guard(&mut self, x: f32) -> Ref<Guard> {
        let guard = self.world.create(Guard { pose: at(x), ..Guard::default() });
        self.world.enter_space(guard, SPACE);
        guard
    }

    fn parcel(&mut self, x: f32) -> Ref<Parcel> {
        let parcel = self.world.create(Parcel { pose: at(x), ..Parcel::default() });
        self.world.enter_space(parcel, SPACE);
        parcel
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.watch.0.lock().unwrap()
    }

    fn events(&self) -> Vec<Event> {
        mem::take(&mut self.script().events)
    }

    fn tick(&mut self) -> Vec<Event> {
        self.world.advance(Duration::from_millis(10));
        self.world.tick();
        self.events()
    }

    fn walk(&mut self, id: impl Into<EntityId>, x: f32) -> Vec<Event> {
        self.world.untyped(id).unwrap().move_to(at(x).position);
        self.tick()
    }
}

#[test]
fn an_entity_enters_at_the_radius_and_leaves_a_little_beyond_it() {
    let mut yard = Yard::new();
    let guard = yard.guard(0.0);
    let parcel = yard.parcel(10.2).id();
    let trigger = yard.world.cell(guard).unwrap().add_trigger(10.0);
    assert_eq!(yard.tick(), []);
    assert_eq!(yard.walk(parcel, 10.0), [Entered(trigger, parcel)]);
    assert_eq!(yard.walk(parcel, 10.4), []);
    assert_eq!(yard.walk(guard, -0.2), [Left(trigger, parcel)]);
    assert_eq!(yard.walk(guard, 5.0), [Entered(trigger, parcel)]);
    assert!(yard.world.cell(guard).unwrap().remove_trigger(trigger));
    assert!(!yard.world.remove_trigger(trigger));
    assert_eq!(yard.tick(), [Left(trigger, parcel)]);
    assert_eq!(yard.walk(parcel, 5.0), []);
}

#[test]
fn a_trigger_for_a_type_notices_its_heirs_and_a_component_hears_its_own() {
    let mut yard = Yard::new();
    let guard = yard.guard(0.0);
    let other = yard.guard(1.0).id();
    let parcel = yard.parcel(1.0).id();
    let mut cell = yard.world.cell(guard).unwrap();
    let for_units = cell.add_trigger_for("Unit", f32::INFINITY);
    let for_parcels = cell.add_trigger_for(Parcel::NAME, 5.0);
    cell.add_trigger(f32::NAN);
    cell.component(guard::slots::BELL).add_trigger(5.0);
    assert_eq!(yard.tick(), [Entered(for_units, other), Entered(for_parcels, parcel)]);
    assert_eq!(yard.walk(other, -1e30), []);
    assert_eq!(yard.world.get(guard).unwrap().bell.cell.rings, 2);
}

#[test]
fn a_trigger_for_no_type_or_past_the_limit_undoes_its_turn() {
    let mut yard = Yard::new();
    let guard = yard.guard(0.0);
    yard.parcel(0.0);
    let mut refusal = |only, count| {
        let outcome = yard.world.turn(|world| {
            for _ in 0..count {
                world.cell(guard).unwrap().add_trigger_for(only, 1.0);
            }
        });
        let Err(Undone::Refused(error)) = outcome else { panic!("{outcome:?}") };
        error.to_string()
    };
    assert_eq!(refusal("Bell", 1), "there is no entity `Bell` for a trigger to notice");
    assert_eq!(refusal("Parcel", 257), "the limit is 256 triggers in one Guard");
    assert_eq!(yard.tick(), []);
}

#[test]
fn a_pickup_that_ends_with_its_first_guest_has_no_second() {
    let mut yard = Yard::new();
    let guard = yard.guard(0.0);
    let trigger = yard.world.cell(guard).unwrap().add_trigger(2.0);
    let first = yard.parcel(1.0).id();
    yard.parcel(1.0);
    yard.script().is_single_use = true;
    let expected = [Entered(trigger, first), Left(trigger, first), Destroying(guard.id())];
    assert_eq!(yard.tick(), expected);
    assert_eq!(yard.tick(), []);
}

#[test]
fn triggers_and_ticking_travel_and_those_left_behind_have_left() {
    let mut here = Yard::new();
    let guard = here.guard(0.0);
    let parcel = here.parcel(1.0).id();
    let trigger = here.world.cell(guard).unwrap().add_trigger_for("Parcel", 2.0);
    here.tick();
    here.world.cell(guard).unwrap().component(guard::slots::BELL).set_ticking(true);
    let frozen = here.world.freeze(guard).unwrap();
    assert_eq!(here.tick(), [Left(trigger, parcel)]);

    let mut there = Yard::new();
    there.guard(1.0);
    there.parcel(3.0);
    let parcel = there.parcel(1.0).id();
    let id = there.world.thaw(&frozen).unwrap();
    assert_eq!(there.tick(), [Entered(TriggerId::new(id, trigger.number()), parcel)]);
    let guard = there.world.get(there.world.find::<Guard>(id).unwrap()).unwrap();
    assert_eq!((guard.cell.guests, guard.bell.cell.rings), (1, 100));
}

#[test]
fn parts_that_ask_tick_in_the_order_of_their_ids_each_in_a_turn() {
    let mut yard = Yard::new();
    let guards = [0.0; 3].map(|x| yard.guard(x));
    let [first, _, last] = guards.map(Ref::id);
    yard.world.cell(guards[2]).unwrap().set_ticking(true);
    yard.world.advance(Duration::from_millis(5));
    yard.world.cell(guards[0]).unwrap().set_ticking(true);
    let _ = yard.world.turn(|world| {
        world.cell(guards[1]).unwrap().set_ticking(true);
        world.destroy(last);
        world.abort_turn();
    });
    yard.events();
    yard.script().failing.insert(Ticked(first, 10));
    assert_eq!(yard.tick(), [Ticked(first, 10), Ticked(last, 15)]);
    assert_eq!(guards.map(|guard| yard.world.get(guard).unwrap().cell.guests), [0, 0, 1]);

    yard.world.cell(guards[0]).unwrap().set_ticking(false);
    assert_eq!(yard.tick(), [Ticked(last, 10)]);
    yard.world.leave_space(last);
    yard.world.enter_space(guards[2], SPACE);
    assert_eq!(yard.tick(), [Destroying(last)]);

    yard.world.cell(guards[0]).unwrap().set_ticking(true);
    yard.script().failing.clear();
    yard.script().is_single_use = true;
    assert_eq!(yard.tick(), [Ticked(first, 10), Destroying(first)]);
    assert_eq!(yard.tick(), []);
}

struct Listener(Arc<Mutex<Vec<Hook>>>);

impl UntypedBehaviour for Listener {
    fn call(
        &mut self,
        _: &mut UntypedEntity<'_>,
        _: usize,
        _: &[u8],
    ) -> Result<Vec<u8>, DeclaredError> {
        unreachable!()
    }

    fn hook(&mut self, _: &mut UntypedEntity<'_>, hook: Hook) {
        self.0.lock().unwrap().push(hook);
    }
}

#[test]
fn the_untyped_core_has_triggers_and_ticks() {
    let mut yard = Yard::new();
    let hooks = Arc::new(Mutex::new(Vec::new()));
    let shared = hooks.clone();
    yard.world.untyped_behaviour("Bell.cell", move || Box::new(Listener(shared.clone()))).unwrap();
    let guard = yard.guard(0.0);
    let other = yard.parcel(1.0).id();
    let mut entity = yard.world.untyped(guard).unwrap();
    let trigger = entity.add_trigger("bell.cell", 2.0, None).unwrap();
    entity.set_ticking("bell.cell", true).unwrap();
    assert!(entity.set_ticking("bell.base", true).is_err());
    assert!(entity.add_trigger("horn.cell", 2.0, None).is_err());
    assert_eq!(yard.tick(), []);
    let elapsed = Duration::from_millis(10);
    let expected =
        [Hook::Created, Hook::EachTick { elapsed }, Hook::EnteredTrigger { trigger, other }];
    assert_eq!(*hooks.lock().unwrap(), expected);
}

#[test]
fn triggers_that_have_ended_keep_no_memory() {
    let mut yard = Yard::new();
    let guard = yard.guard(0.0);
    yard.parcel(0.0);
    let mut churn = |rounds| {
        for round in 0..rounds {
            let trigger = yard.world.cell(guard).unwrap().add_trigger(round as f32);
            yard.tick();
            yard.world.remove_trigger(trigger);
            yard.tick();
        }
    };
    churn(10);
    let kept = allocation_counter::measure(|| churn(1000)).bytes_current;
    assert!(kept < 1024, "{kept}");
}

/// Compares every trigger with every entity in each tick, and is copied to undo a turn.
#[derive(Clone, Default)]
struct Model {
    /// Each entity's space, position, and whether it is a guard.
    entities: BTreeMap<EntityId, (Option<SpaceId>, [f32; 3], bool)>,
    /// Each trigger's radius, and whether it notices only guards.
    triggers: BTreeMap<TriggerId, (f32, bool)>,
    /// Who is inside, and whether that was heard.
    inside: BTreeMap<(TriggerId, EntityId), bool>,
}

impl Model {
    /// Returns the hooks that the action runs at once.
    fn act(&mut self, world: &mut World, random: &mut fastrand::Rng) -> Vec<Event> {
        let scale = [4.0, 30.0, 300.0][random.usize(..3)];
        let position = [0; 3].map(|_| (random.f32() - 0.5) * scale);
        if self.entities.len() < 12 {
            let pose = Pose { position, ..Pose::default() };
            let is_guard = random.bool();
            let id = if is_guard {
                world.create(Guard { pose, ..Guard::default() }).id()
            } else {
                world.create(Parcel { pose, ..Parcel::default() }).id()
            };
            self.entities.insert(id, (None, position, is_guard));
            return Vec::new();
        }
        let id = *random.choice(self.entities.keys()).unwrap();
        let (space, old_position, is_guard) = self.entities[&id];
        let mut entity = world.untyped(id).unwrap();
        match random.u32(..20) {
            0 => {
                world.destroy(id);
                self.entities.remove(&id);
                return self.end_cell(id, space.is_some() && is_guard);
            }
            1 if space.is_some() => {
                world.leave_space(id);
                self.entities.insert(id, (None, old_position, is_guard));
                return self.end_cell(id, is_guard);
            }
            2..=6 => {
                let space = SpaceId(random.u32(..5) / 4);
                entity.enter_space(space).unwrap();
                self.entities.insert(id, (Some(space), old_position, is_guard));
            }
            7..=10 if is_guard => {
                let radius = random.f32() * scale;
                let only = Some("Unit").filter(|_| random.bool());
                let trigger = entity.add_trigger("cell", radius, only).unwrap();
                self.triggers.insert(trigger, (radius, only.is_some()));
            }
            11 if !self.triggers.is_empty() => {
                let trigger = *random.choice(self.triggers.keys()).unwrap();
                assert!(world.remove_trigger(trigger));
                self.triggers.remove(&trigger);
            }
            12..=14 => {
                entity.teleport(Pose { position, ..Pose::default() });
                self.entities.insert(id, (space, position, is_guard));
            }
            _ => {
                let position = old_position.map(|axis| axis + random.f32() - 0.5);
                entity.move_to(position);
                self.entities.insert(id, (space, position, is_guard));
            }
        }
        Vec::new()
    }

    fn end_cell(&mut self, id: EntityId, hears: bool) -> Vec<Event> {
        self.triggers.retain(|trigger, _| trigger.entity() != id);
        let visits = self.inside.extract_if(.., |(trigger, _), _| trigger.entity() == id);
        let heard = visits.filter(|(_, is_heard)| *is_heard);
        let mut events = Vec::from_iter(heard.map(|((trigger, other), _)| Left(trigger, other)));
        if hears {
            events.push(Destroying(id));
        }
        events
    }

    /// Returns the tick's hooks, and the ones among them that are to fail.
    fn tick(&mut self, random: &mut fastrand::Rng) -> (Vec<Event>, BTreeSet<Event>) {
        let mut events = Vec::new();
        let mut failing = BTreeSet::new();
        let mut before = mem::take(&mut self.inside);
        for (&trigger, &(radius, is_for_guards)) in &self.triggers {
            let (space, centre, _) = self.entities[&trigger.entity()];
            for (&other, &(other_space, position, is_guard)) in &self.entities {
                let was_inside = before.contains_key(&(trigger, other));
                let reach = if was_inside { radius * 1.05 } else { radius };
                let distance = (position[0] - centre[0]).hypot(position[2] - centre[2]);
                let is_near = space.is_some() && space == other_space && distance <= reach;
                if !is_near || other == trigger.entity() || (is_for_guards && !is_guard) {
                    continue;
                }
                let is_heard = before.remove(&(trigger, other)).unwrap_or_else(|| {
                    events.push(Entered(trigger, other));
                    let fails = random.u32(..5) == 0;
                    if fails {
                        failing.insert(Entered(trigger, other));
                    }
                    !fails
                });
                self.inside.insert((trigger, other), is_heard);
            }
        }
        for ((trigger, other), is_heard) in before {
            if is_heard {
                events.push(Left(trigger, other));
            }
        }
        events.sort();
        (events, failing)
    }
}

#[test]
fn random_moves_and_failing_turns_match_a_naive_model() {
    let mut crossings = 0;
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut yard = Yard::new();
        let mut model = Model::default();
        for step in 0..300 {
            for _ in 0..random.u32(..3) {
                let mut changed = model.clone();
                let mut expected = Vec::new();
                if random.bool() {
                    expected = model.act(&mut yard.world, &mut random);
                } else {
                    let outcome = yard.world.turn(|world| {
                        for _ in 0..3 {
                            expected.extend(changed.act(world, &mut random));
                        }
                        if random.bool() {
                            world.abort_turn();
                        }
                    });
                    if outcome.is_ok() {
                        model = changed;
                    }
                }
                assert_eq!(yard.events(), expected, "seed {seed}, step {step}");
            }

            let (expected, failing) = model.tick(&mut random);
            yard.script().failing = failing;
            assert_eq!(yard.tick(), expected, "seed {seed}, step {step}");
            crossings += expected.len();
            for guard in yard.world.all::<Guard>() {
                let visits = model.inside.iter();
                let guests = visits.filter(|((id, _), heard)| id.entity() == guard.id() && **heard);
                assert_eq!(yard.world.get(guard).unwrap().cell.guests as usize, guests.count());
            }
        }
        assert_eq!(yard.world.stats().panics, 0, "seed {seed}");
    }
    assert!(crossings > 2000, "{crossings}");
}
