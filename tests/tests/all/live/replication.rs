use xmldef_rt::entity::{ClientId, Pose, Replicas, Settings, SpaceId};
use xmldef_tests::keep::entities as keep;
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::{Avatar, slots};
use xmldef_tests::realm::entities::monster::Monster;
use xmldef_tests::realm::entities::types::Item;
use xmldef_tests::realm_next::entities::{self as next, abbey};

use super::{Log, Stage, at};

/// Of the record that starts each packet.
const TIME_BYTES: usize = 5;

#[test]
fn one_count_in_a_list_of_500_is_tens_of_bytes() {
    let mut stage = Stage::new();
    let avatar = stage.join(1, 0.0);
    let item = |n: u16| Item { name: format!("item {n}"), count: n, cooldown: 0.0 };
    stage.world.cell(avatar).unwrap().set_bag((0..500).map(item).collect());
    stage.tick();
    assert!(stage.bytes_to(1) > 5000);

    stage.world.cell(avatar).unwrap().edit_bag()[250].count = 7;
    stage.tick();
    assert!(stage.bytes_to(1) < TIME_BYTES + 30, "{}", stage.bytes_to(1));
    assert_eq!(stage.clients[&1].own::<Avatar>().unwrap().bag[250].count, 7);
}

#[test]
fn what_is_set_to_what_it_was_is_not_sent() {
    let mut stage = Stage::new();
    let avatar = stage.join(1, 0.0);
    stage.tick();
    let mut cell = stage.world.cell(avatar).unwrap();
    cell.set_hp(1);
    cell.set_hp(100);
    cell.edit_bag();
    cell.set_notes("for the server".into());
    stage.walk(avatar, 0.001);
    assert!(stage.sent.is_empty());
}

#[test]
fn only_the_property_that_changed_arrives_whatever_its_number() {
    struct Changes(Log);
    impl abbey::ClientBehaviour for Changes {
        fn changed(&mut self, _: &abbey::Client<'_>, property: abbey::Changed) {
            self.0.push(format!("{property:?}"));
        }
    }
    let mut stage = Stage::of(&next::SCHEMA, Settings::default());
    let log = Log::default();
    let theirs = log.clone();
    stage
        .connect(1, &next::SCHEMA)
        .behaviour::<abbey::Abbey>(move || Box::new(Changes(theirs.clone())));
    let abbey = stage.play(1, abbey::Abbey::default());
    stage.tick();
    macro_rules! each {
        ($($set:ident $name:literal $bytes:literal,)*) => {$(
            stage.world.cell(abbey).unwrap().$set(1);
            stage.tick();
            assert_eq!((log.take(), stage.bytes_to(1)), (vec![$name.to_string()], TIME_BYTES + $bytes));
        )*};
    }
    each! {
        set_p030 "P030" 8, set_p031 "P031" 8, set_p032 "P032" 8, set_p062 "P062" 8, set_p063 "P063" 8,
        set_p064 "P064" 8, set_p126 "P126" 8, set_p254 "P254" 9, set_p255 "P255" 9, set_p256 "P256" 9,
    }
}

#[test]
fn all_state_is_applied_before_any_callback() {
    let mut stage = Stage::new();
    let log = Log::default();
    let pair = [stage.spawn(Avatar::default()), stage.spawn(Avatar::default())];
    for (name, this, other) in [("ann", pair[0], pair[1]), ("bob", pair[1], pair[0])] {
        let mut cell = stage.world.cell(this).unwrap();
        cell.set_name(name.into());
        cell.set_friend(other.id().into());
    }
    stage.tick();
    stage.join(1, 0.0);
    log.listen(stage.clients.get_mut(&1).unwrap());
    stage.tick();
    assert_eq!(log.take(), ["3 entered", "1 entered, friend of bob", "2 entered, friend of ann"]);
}

#[test]
fn a_view_has_hysteresis() {
    let mut stage = Stage::new();
    let avatar = stage.join(1, 81.0);
    let monster = stage.monster(0.0);
    for (x, is_seen) in [(81.0, false), (80.0, true), (85.0, true), (85.5, false), (82.0, false)] {
        stage.walk(avatar, x);
        assert_eq!(stage.clients[&1].get::<Monster>(monster).is_some(), is_seen, "at {x}");
    }
    stage.walk(avatar, 0.0);
    stage.world.enter_space(monster, SpaceId(2));
    stage.tick();
    assert_eq!(stage.clients[&1].ids().count(), 1);
}

#[test]
fn a_near_property_catches_up_once_and_its_level_has_hysteresis() {
    let mut stage = Stage::new();
    let log = Log::default();
    let subject = stage.spawn(Avatar::default());
    let viewer = stage.join(1, 50.0);
    log.listen(stage.clients.get_mut(&1).unwrap());
    stage.tick();
    let mut arrives_at = |x, mood: Option<u32>| {
        if let Some(mood) = mood {
            stage.world.cell(subject).unwrap().set_mood(vec![mood]);
        }
        stage.walk(viewer, x);
        let seen = stage.clients[&1].get::<Avatar>(subject).unwrap().mood.first().copied();
        (log.take().iter().filter(|line| *line == "1 Mood").count(), seen)
    };
    assert_eq!(arrives_at(50.0, Some(1)), (0, None));
    assert_eq!(arrives_at(11.0, Some(2)), (0, None));
    assert_eq!(arrives_at(10.0, None), (1, Some(2)));
    assert_eq!(arrives_at(12.0, Some(3)), (1, Some(3)));
    assert_eq!(arrives_at(13.0, None), (0, Some(3)));
    assert_eq!(arrives_at(9.0, None), (0, Some(3)));
}

#[test]
fn bigworld_holds_a_near_property_back_on_entry_too() {
    let mut stage = Stage::of(&keep::SCHEMA, Settings::default());
    let subject = stage.spawn(keep::guard::Guard::default());
    stage.world.cell(subject).unwrap().set_face(9);
    stage.connect(1, &keep::SCHEMA);
    let viewer = stage.play(1, keep::guard::Guard { pose: at(50.0), ..Default::default() });
    for (x, face) in [(50.0, 7), (20.0, 9)] {
        stage.world.cell(viewer).unwrap().move_to(at(x).position);
        stage.tick();
        assert_eq!(stage.clients[&1].get::<keep::guard::Guard>(subject).unwrap().face, face);
    }
}

#[test]
fn poses_obey_volatile() {
    use keep::guard::Guard;
    let mut stage = Stage::of(&keep::SCHEMA, Settings::default());
    stage.connect(1, &keep::SCHEMA);
    let viewer = stage.play(1, Guard { pose: at(60.0), ..Guard::default() });
    let subject = stage.spawn(Guard::default());
    stage.tick();
    let mut after = |guard, change: fn(&mut keep::guard::Cell<'_>)| {
        change(&mut stage.world.cell(guard).unwrap());
        stage.tick();
        let pose = stage.clients[&1].get::<Guard>(subject).unwrap().pose();
        (pose.position[0], pose.direction.map(f32::round), stage.bytes_to(1))
    };
    assert_eq!(
        after(subject, |cell| cell.move_to([1.0, 0.0, 0.0])),
        (0.0, [0.0; 3], 0),
        "beyond 40"
    );
    assert_eq!(after(viewer, |cell| cell.move_to([30.0, 0.0, 0.0])).0, 1.0);
    assert_eq!(
        after(subject, |cell| cell.move_to([1.5, 0.0, 0.5])),
        (1.5, [0.0; 3], TIME_BYTES + 5)
    );
    assert_eq!(after(subject, |cell| cell.turn_to([1.0; 3])), (1.5, [0.0; 3], 0), "beyond 20");
    assert_eq!(after(viewer, |cell| cell.move_to([9.0, 0.0, 0.0])).1, [1.0, 0.0, 0.0]);
    assert_eq!(after(subject, |cell| cell.teleport(cell.pose())).1, [1.0; 3]);
}

#[test]
fn the_budget_holds_and_nobody_starves() {
    check_budget(1200, false, 6);
    // Batches of all would take 864 bytes.
    check_budget(800, true, 7);
}

fn check_budget(budget: usize, reads_batches: bool, max_lag: i32) {
    let mut stage = Stage::new();
    stage.join(1, 0.0);
    if reads_batches {
        stage.world.allow_batches(ClientId(1));
    }
    stage.world.set_budget(ClientId(1), budget);
    let monsters = Vec::from_iter((0..200).map(|n| stage.monster(n as f32 / 8.0)));
    for tick in 1..60 {
        for (n, monster) in monsters.iter().enumerate() {
            let mut cell = stage.world.cell(*monster).unwrap();
            cell.move_to([n as f32 / 8.0, 0.0, tick as f32 / 8.0]);
            cell.set_hp(tick);
        }
        stage.tick();
        assert!((budget - 100..=budget).contains(&stage.bytes_to(1)), "{}", stage.bytes_to(1));
        let lag =
            |monster| stage.clients[&1].get::<Monster>(monster).map_or(tick, |seen| tick - seen.hp);
        assert!(monsters.iter().copied().map(lag).max().unwrap() <= max_lag);
    }
    assert!(stage.world.stats().postponed_updates > 0);
}

#[test]
fn a_client_profile_is_enough_for_a_client() {
    use xmldef_tests::realm_client::entities::{self as client, avatar};
    let mut stage = Stage::new();
    stage.connect(1, &client::SCHEMA);
    let played = stage.play(1, Avatar::default());
    stage.world.cell(played.component(slots::COMBAT)).unwrap().set_power(9);
    stage.tick();
    assert!(!stage.sent[&1].windows(6).any(|bytes| bytes == b"Avatar"), "no names were needed");
    assert_eq!(stage.clients[&1].own::<avatar::Avatar>().unwrap().combat.power, 9);
}

#[test]
fn a_live_pose_is_always_finite() {
    let mut stage = Stage::new();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let pose = Pose { position: [1.0, bad, 0.0], direction: [bad; 3] };
        let avatar = stage.spawn(Avatar { pose, ..Avatar::default() });
        let mut cell = stage.world.cell(avatar).unwrap();
        cell.move_to([2.0, 0.0, bad]);
        cell.turn_to([1.0, bad, 0.0]);
        cell.teleport(Pose { direction: [bad; 3], ..at(3.0) });
        assert_eq!(cell.pose(), at(1.0));
    }
    assert_eq!(stage.world.stats().ignored_poses, 9);
}

#[test]
fn the_farthest_position_does_no_harm() {
    let mut stage = Stage::new();
    let avatar = stage.join(1, 0.0);
    stage.monster(0.0);
    for (x, count) in [(0.0, 2), (f32::MAX, 1), (f32::MIN, 1), (0.0, 2)] {
        stage.walk(avatar, x);
        assert_eq!(stage.clients[&1].ids().count(), count);
    }
    assert_eq!(stage.clients[&1].own::<Avatar>().unwrap().pose(), at(0.0));
    assert_eq!(stage.world.near(super::SPACE, [0.0; 3], f32::INFINITY).len(), 2);
}

#[test]
fn damaged_updates_never_panic() {
    let stream = super::random::run(1, 40).remove(0).bytes();
    let mut rng = fastrand::Rng::with_seed(1);
    let refused = (0..300).filter(|_| {
        let mut damaged = stream.clone();
        for _ in 0..3 {
            damaged[rng.usize(..stream.len())] = rng.u8(..);
        }
        Replicas::new(&SCHEMA).receive(&damaged).is_err()
    });
    assert!(refused.count() > 30);
}
