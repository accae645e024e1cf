//! Who sees whom beyond distance.

use xmldef_rt::entity::Visibility::{Everywhere, Hidden, Nearby, WholeSpace};
use xmldef_rt::entity::{ClientId, EntityId, Ref, Settings, SpaceId, World};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::{self, Avatar, slots};
use xmldef_tests::realm::entities::combat::{self, Combat};
use xmldef_tests::realm::entities::monster::Monster;

use super::{Log, SPACE, Stage, at};

const CAVE: SpaceId = SpaceId(2);

struct Struck;

impl combat::CellBehaviour for Struck {
    fn strike(&mut self, this: &mut combat::Cell<'_>, _: combat::cell::Strike) {
        this.set_power(this.power + 1);
    }
}

impl Stage {
    /// Ticks, and returns the ids that the client has then.
    fn seen_by(&mut self, client: u64) -> Vec<u32> {
        self.tick();
        self.clients[&client].ids().map(|id| id.0).collect()
    }

    fn shout(&mut self, avatar: Ref<Avatar>, text: &str) {
        self.world.all_clients_of(avatar).call(avatar::client::OnSaid { arg0: text.into() });
    }

    fn overhear(&mut self, client: u64) -> Log {
        let log = Log::default();
        log.listen(self.clients.get_mut(&client).unwrap());
        log
    }
}

#[test]
fn a_party_member_is_seen_and_heard_at_any_distance_and_in_another_space() {
    let mut stage = Stage::new();
    stage.world.cell_behaviour::<Combat>(|| Box::new(Struck));
    let ann = stage.join(1, 0.0);
    let bob = stage.join(2, 5000.0);
    let log = stage.overhear(1);
    stage.tick();
    stage.world.set_visibility_for(bob, ann, Everywhere);
    assert_eq!(stage.seen_by(1), [1, 2]);
    assert_eq!(stage.seen_by(2), [2]);
    log.take();

    stage.world.cell(bob).unwrap().set_hp(5);
    stage.shout(bob, "help");
    stage.tick();
    assert_eq!(log.take(), ["2 Hp", "2 said help"]);

    stage.world.cell(bob).unwrap().teleport(at(1.0));
    stage.world.enter_space(bob, CAVE);
    stage.world.cell(bob).unwrap().set_mood(vec![1]);
    stage.tick();
    let seen = stage.clients[&1].get::<Avatar>(bob).unwrap();
    assert!(seen.is_elsewhere() && seen.mood.is_empty(), "another space is not near");
    seen.component(slots::COMBAT).call(combat::cell::Strike {});
    assert!(stage.deliver()[0].is_err());

    stage.world.enter_space(ann, CAVE);
    stage.tick();
    let seen = stage.clients[&1].get::<Avatar>(bob).unwrap();
    assert!(!seen.is_elsewhere() && seen.mood == [1]);
    seen.component(slots::COMBAT).call(combat::cell::Strike {});
    assert_eq!(stage.deliver(), [Ok(())]);

    stage.world.enter_space(ann, SPACE);
    stage.tick();
    stage.world.set_visibility_for(bob, ann, None);
    assert_eq!(stage.seen_by(1), [1]);
}

#[test]
fn a_hidden_entity_costs_no_byte_and_is_refused_like_one_that_does_not_exist() {
    let mut stage = Stage::new();
    stage.world.cell_behaviour::<Combat>(|| Box::new(Struck));
    stage.join(1, 0.0);
    let rogue = stage.join(2, 1.0);
    let friend = stage.join(3, 2.0);
    let log = stage.overhear(1);
    stage.tick();
    log.take();

    stage.shout(rogue, "poof");
    stage.world.set_visibility(rogue, Hidden);
    stage.world.set_visibility_for(rogue, friend, Nearby);
    stage.shout(rogue, "gone");
    stage.world.cell(rogue).unwrap().move_to([9.0, 0.0, 0.0]);
    // Before the tick that makes it leave: an open method, a closed one, and none.
    let refusals = Log::default();
    let told = refusals.clone();
    stage
        .clients
        .get_mut(&1)
        .unwrap()
        .on_refused(move |call| told.push(format!("{:?}", call.reason)));
    for call in [[2, 2], [2, 1], [2, 9], [99, 2]] {
        assert!(stage.world.receive(ClientId(1), &call).is_err());
    }
    assert_eq!(stage.seen_by(1), [1, 3]);
    assert_eq!(log.take(), ["2 said poof", "2 left"]);
    assert_eq!(refusals.take(), ["NotInView"; 4]);
    assert_eq!(stage.seen_by(2), [1, 2, 3]);
    assert_eq!(stage.seen_by(3), [1, 2, 3]);

    stage.world.cell(rogue).unwrap().set_hp(1);
    stage.shout(rogue, "still gone");
    stage.walk(rogue, 3.0);
    assert_eq!(stage.bytes_to(1), 0);

    stage.shout(rogue, "not yet");
    stage.world.set_visibility(rogue, Nearby);
    stage.shout(rogue, "back");
    stage.tick();
    assert_eq!(log.take(), ["2 entered", "2 said back"]);
}

#[test]
fn an_entity_hides_from_one_viewer_even_if_that_reconnects() {
    let mut stage = Stage::new();
    let ann = stage.join(1, 0.0);
    stage.join(2, 0.0);
    let wolf = stage.monster(1.0);
    stage.tick();
    stage.world.set_visibility_for(wolf, ann, Hidden);
    assert_eq!(stage.seen_by(1), [1, 2]);
    assert_eq!(stage.seen_by(2), [1, 2, 3]);

    stage.world.disconnect(ClientId(1));
    stage.connect(7, &SCHEMA);
    stage.world.give(ann, ClientId(7));
    assert_eq!(stage.seen_by(7), [1, 2]);

    // The next entity takes ann's row in the table, and must not take her rules.
    stage.world.destroy(ann);
    stage.tick();
    stage.join(8, 0.0);
    assert_eq!(stage.seen_by(8), [2, 3, 4]);
}

#[test]
fn a_whole_space_sees_a_boss_until_it_leaves() {
    let mut stage = Stage::new();
    stage.join(1, 0.0);
    let bob = stage.join(2, 0.0);
    stage.world.enter_space(bob, CAVE);
    let boss = stage.monster(9000.0);
    stage.tick();
    stage.world.set_visibility(boss, WholeSpace);
    assert_eq!([stage.seen_by(1), stage.seen_by(2)], [vec![1, 3], vec![2]]);
    stage.world.cell(boss).unwrap().set_hp(7);
    stage.tick();
    assert_eq!(stage.clients[&1].get::<Monster>(boss).unwrap().hp, 7);

    stage.world.enter_space(boss, CAVE);
    assert_eq!([stage.seen_by(1), stage.seen_by(2)], [vec![1], vec![2, 3]]);
    stage.world.set_visibility(boss, Everywhere);
    assert_eq!(stage.seen_by(1), [1, 3]);
    stage.world.destroy(boss);
    assert_eq!([stage.seen_by(1), stage.seen_by(2)], [[1], [2]]);
}

#[test]
fn at_a_card_table_everyone_sees_all_that_is_not_hidden() {
    let mut stage = Stage::new();
    stage.join(1, 0.0);
    let bob = stage.join(2, 1e6);
    let card = stage.monster(-1e6);
    stage.world.set_visibility(card, Hidden);
    stage.world.set_visibility_for(card, bob, Nearby);
    stage.tick();
    stage.world.set_all_in_view(SPACE, true).unwrap();
    assert_eq!([stage.seen_by(1), stage.seen_by(2)], [vec![1, 2], vec![1, 2, 3]]);
    stage.monster(5e5);
    assert_eq!(stage.seen_by(1), [1, 2, 4]);
    stage.world.set_all_in_view(SPACE, false).unwrap();
    assert_eq!(stage.seen_by(1), [1]);
}

#[test]
fn each_client_has_its_own_radius() {
    let mut stage = Stage::new();
    let ann = stage.join(1, 0.0);
    stage.monster(20.0);
    let far = stage.monster(400.0);
    assert_eq!(stage.seen_by(1), [1, 2]);
    stage.world.set_view_radius(ann, 10.0);
    assert_eq!(stage.seen_by(1), [1]);
    stage.world.set_view_radius(ann, 400.0);
    assert_eq!(stage.seen_by(1), [1, 2, 3]);
    for (x, expected) in [(404.0, vec![1, 2, 3]), (406.0, vec![1, 2]), (399.0, vec![1, 2, 3])] {
        stage.world.cell(far).unwrap().move_to(at(x).position);
        assert_eq!(stage.seen_by(1), expected);
    }
    stage.world.set_view_radius(ann, f32::NAN);
    assert_eq!(stage.world.view_radius(ann), Some(0.0));
    stage.world.set_view_radius(ann, None);
    assert_eq!(stage.seen_by(1), [1, 2]);
}

#[test]
fn a_crowd_does_not_push_out_a_party_member_nor_count_those_who_hide() {
    let mut settings = Settings::default();
    settings.max_in_view = 2;
    let mut stage = Stage::of(&SCHEMA, settings);
    let ann = stage.join(1, 0.0);
    let [hidden, _, _, far] = [0.0, 1.0, 2.0, 900.0].map(|x| stage.monster(x));
    stage.world.set_visibility(hidden, Hidden);
    stage.world.set_visibility_for(far, ann, WholeSpace);
    assert_eq!(stage.seen_by(1), [1, 3, 5]);
}

#[test]
fn visibility_is_undone_with_its_turn() {
    let mut stage = Stage::new();
    let ann = stage.join(1, 0.0);
    let near = stage.monster(1.0);
    let far = stage.monster(900.0);
    stage.tick();
    let _ = stage.world.turn(|world| {
        world.set_visibility(near, Hidden);
        world.set_visibility_for(far, ann, Everywhere);
        world.set_view_radius(ann, 0.0);
        world.set_all_in_view(SPACE, true).unwrap();
        world.abort_turn();
    });
    stage.walk(ann, 0.5);
    assert_eq!(stage.seen_by(1), [1, 2]);
    assert_eq!(stage.world.visibility_for(far, ann), Some(Nearby));
    assert_eq!(stage.world.visibility(EntityId(99)), None);
}

#[test]
fn a_frozen_entity_thaws_as_hidden_as_it_was() {
    let mut here = World::new(&SCHEMA);
    let ann = here.create(Avatar::default());
    here.set_visibility(ann, Hidden);
    here.set_view_radius(ann, 7.0);
    let mut there = World::new(&SCHEMA);
    let id = there.thaw(&here.freeze(ann).unwrap()).unwrap();
    assert_eq!(there.visibility(id), Some(Hidden));
    assert_eq!(there.view_radius(id), Some(7.0));
}
