//! Batches tell a client what plain updates would, in fewer bytes.

use fastrand::Rng;
use xmldef_rt::entity::{ClientId, Pose, Ref, Replicas, Settings};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::monster::Monster;

use super::Stage;
use super::random::describe;

const BATCHED: u64 = 1;
const PLAIN: u64 = 2;

/// Two clients who stand at the same place, among so many monsters.
fn stage_with(count: usize, settings: Settings) -> (Stage, Vec<Ref<Monster>>) {
    let mut stage = Stage::of(&SCHEMA, settings);
    stage.join(BATCHED, 0.0);
    stage.join(PLAIN, 0.0);
    stage.world.allow_batches(ClientId(BATCHED));
    let herd = (0..count).map(|number| stage.monster(1.0 + number as f32 / 4.0)).collect();
    stage.tick();
    (stage, herd)
}

fn step(stage: &mut Stage, monster: Ref<Monster>, [dx, dy, dz]: [f32; 3]) {
    let mut cell = stage.world.cell(monster).unwrap();
    let [x, y, z] = cell.pose().position;
    cell.move_to([x + dx, y + dy, z + dz]);
}

/// Runs a tick that must keep to the client's `budget`, and returns how many updates it put off.
fn tick_within(stage: &mut Stage, client: u64, budget: usize) -> u64 {
    let before = stage.world.stats().postponed_updates;
    stage.tick();
    assert!(stage.bytes_to(client) <= budget);
    stage.world.stats().postponed_updates - before
}

/// The two differ only in whose each avatar is, and those have the first ids.
fn assert_same_others(stage: &Stage) {
    let others = |client: u64| {
        let description = describe(&stage.clients[&client]);
        Vec::from_iter(description.split("; ").skip(2).map(String::from))
    };
    assert_eq!(others(BATCHED), others(PLAIN));
}

#[test]
fn a_step_takes_two_bits_and_its_own_bytes_whichever_axes_are_usual() {
    let (mut stage, herd) = stage_with(200, Settings::default());
    for (way, step_len) in [([0.1, 0.0, 0.1], 2), ([0.1, 0.1, 0.1], 3), ([0.0, 0.1, 0.0], 1)] {
        // The first gives the seats, and shows what is usual.
        for _ in 0..2 {
            for monster in &herd {
                step(&mut stage, *monster, way);
            }
            stage.tick();
        }
        let headers = 2 + 5 + 7;
        assert_eq!(stage.bytes_to(BATCHED), headers + 200 / 4 + 200 * step_len);
        assert!(stage.bytes_to(PLAIN) > 200 * (2 + step_len));
        assert_same_others(&stage);
    }
}

#[test]
fn entities_with_detail_levels_make_a_batch_too() {
    let (mut stage, _) = stage_with(0, Settings::default());
    let crowd = Vec::from_iter((0..100).map(|_| stage.spawn(Avatar::default())));
    for x in 0..3 {
        for avatar in &crowd {
            stage.world.cell(*avatar).unwrap().move_to([x as f32 / 2.0, 0.0, 0.0]);
        }
        stage.tick();
    }
    // The other client's avatar has a seat too.
    let headers = 2 + 5 + 8;
    assert_eq!(stage.bytes_to(BATCHED), headers + 101_usize.div_ceil(4) + 100 * 2);
    assert_same_others(&stage);
}

#[test]
fn a_budget_that_only_batches_fit_comes_to_postpone_nothing() {
    let (mut stage, herd) = stage_with(150, Settings::default());
    let crowd = Vec::from_iter((0..50).map(|_| stage.spawn(Avatar::default())));
    stage.tick();
    stage.world.set_budget(ClientId(BATCHED), 700);
    for tick in 1..=40 {
        for monster in &herd {
            step(&mut stage, *monster, [0.1, 0.0, 0.1]);
        }
        for avatar in &crowd {
            stage.world.cell(*avatar).unwrap().move_to([tick as f32 / 8.0, 0.0, 0.0]);
        }
        let postponed = tick_within(&mut stage, BATCHED, 700);
        assert!(stage.bytes_to(PLAIN) > 800);
        if tick > 30 {
            assert_eq!(postponed, 0);
            assert_same_others(&stage);
        }
    }
}

#[test]
fn a_client_whose_usual_ticks_fit_its_budget_catches_up_after_a_burst() {
    // The usual ticks take 464 and 882 bytes.
    for (client, budget) in [(BATCHED, 490), (BATCHED, 550), (PLAIN, 910), (PLAIN, 1000)] {
        let (mut stage, herd) = stage_with(200, Settings::default());
        stage.world.set_budget(ClientId(client), budget);
        for tick in 0..120 {
            for monster in &herd {
                step(&mut stage, *monster, [0.1, 0.0, 0.1]);
                if tick == 3 {
                    let mut cell = stage.world.cell(*monster).unwrap();
                    cell.teleport(cell.pose());
                }
            }
            let postponed = tick_within(&mut stage, client, budget);
            if tick > 100 {
                assert_eq!(postponed, 0, "{budget}");
            }
        }
        assert_same_others(&stage);
    }
}

#[test]
fn a_client_that_has_given_no_seats_yet_catches_up_with_entities_that_have_detail_levels() {
    for (client, budget) in [(BATCHED, 550), (PLAIN, 1000)] {
        let (mut stage, _) = stage_with(0, Settings::default());
        stage.world.set_budget(ClientId(client), budget);
        let crowd = Vec::from_iter((0..200).map(|_| stage.spawn(Avatar::default())));
        for tick in 0..150 {
            for avatar in &crowd {
                stage.world.cell(*avatar).unwrap().move_to([tick as f32 / 64.0, 0.0, 0.0]);
            }
            let postponed = tick_within(&mut stage, client, budget);
            if tick > 130 {
                assert_eq!(postponed, 0, "{budget}");
            }
        }
        assert_same_others(&stage);
    }
}

#[test]
fn once_the_seats_are_given_a_batch_is_never_longer_than_plain_updates() {
    let mut rng = Rng::with_seed(5);
    let (mut stage, herd) = stage_with(120, Settings::default());
    for monster in &herd {
        step(&mut stage, *monster, [0.1, 0.0, 0.0]);
    }
    stage.tick();
    for count in 0..herd.len() {
        for monster in rng.choose_multiple(&herd, count) {
            step(&mut stage, *monster, [(); 3].map(|()| if rng.bool() { 0.1 } else { 0.0 }));
            let direction = [(); 3].map(|()| if rng.bool() { 1.0 } else { 0.0 });
            stage.world.cell(*monster).unwrap().turn_to(direction);
        }
        stage.tick();
        assert!(stage.bytes_to(BATCHED) <= stage.bytes_to(PLAIN), "{count}");
    }
}

#[test]
fn a_few_updates_in_a_large_view_stay_plain() {
    let (mut stage, herd) = stage_with(200, Settings::default());
    for monster in herd.iter().step_by(20) {
        step(&mut stage, *monster, [0.5, 0.0, 0.0]);
    }
    stage.tick();
    assert_eq!(stage.sent[&BATCHED], stage.sent[&PLAIN]);
}

#[test]
fn both_clients_hold_the_same_after_every_tick_of_a_crowd_that_comes_and_goes() {
    for (seed, max_in_view) in [(1, 2048), (2, 2048), (3, 40), (4, 40)] {
        let mut rng = Rng::with_seed(seed);
        let mut settings = Settings::default();
        settings.max_in_view = max_in_view;
        let (mut stage, mut herd) = stage_with(80, settings);
        let mut crowd = Vec::from_iter((0..30).map(|_| spawn_avatar(&mut stage, &mut rng)));
        let mut saved = 0;
        for _ in 0..200 {
            for avatar in &mut crowd {
                if rng.u8(..100) == 0 {
                    stage.world.destroy(*avatar);
                    *avatar = spawn_avatar(&mut stage, &mut rng);
                }
                stir_avatar(&mut stage, *avatar, &mut rng);
            }
            for monster in &mut herd {
                if rng.u8(..100) == 0 {
                    stage.world.destroy(*monster);
                    *monster = stage.monster(1.0 + rng.f32() * 100.0);
                }
                stir_monster(&mut stage, *monster, &mut rng);
            }
            stage.tick();
            assert_same_others(&stage);
            saved += stage.bytes_to(PLAIN) as isize - stage.bytes_to(BATCHED) as isize;
        }
        assert!(saved > 0, "seed {seed}: {saved}");
    }
}

fn spawn_avatar(stage: &mut Stage, rng: &mut Rng) -> Ref<Avatar> {
    stage.spawn(Avatar { pose: Pose::at([1.0 + rng.f32() * 50.0, 0.0, 0.0]), ..Avatar::default() })
}

fn stir_avatar(stage: &mut Stage, avatar: Ref<Avatar>, rng: &mut Rng) {
    let mut cell = stage.world.cell(avatar).unwrap();
    let [x, y, z] = cell.pose().position;
    cell.move_to([x + 2.0 * (rng.f32() - 0.5), y, z]);
    match rng.u8(..30) {
        0 => cell.set_hp(rng.i32(..)),
        1 => cell.set_title(format!("rank {}", rng.u8(..3)).into()),
        2 => cell.edit_mood().push(rng.u32(..)),
        3 => cell.teleport(Pose::at([1.0 + rng.f32() * 100.0, 0.0, 0.0])),
        _ => {}
    }
}

fn stir_monster(stage: &mut Stage, monster: Ref<Monster>, rng: &mut Rng) {
    if rng.u8(..4) > 0 {
        step(stage, monster, [rng.f32() - 0.5, 0.0, rng.f32() - 0.5]);
    }
    let mut cell = stage.world.cell(monster).unwrap();
    match rng.u8(..60) {
        0..=5 => cell.set_hp(rng.i32(..) >> rng.u8(..32)),
        6 => cell.edit_loot().count = rng.u16(..3),
        7 => cell.edit_loot().name = "x".repeat(rng.usize(..40)),
        8 => cell.teleport(Pose::at([1.0 + rng.f32() * 100.0, 0.0, 0.0])),
        9..=20 => cell.turn_to([rng.f32(), 0.0, 0.0]),
        _ => {}
    }
}

#[test]
fn an_update_for_a_seat_that_nobody_has_is_an_error() {
    // A packet, with a batch whose seat 2 has a step.
    let packet = [0x09, 0x00, 0x8c, 0x06, 0x01, 0x01, 0x01, 0x10, 0x02, 0x02];
    let error = Replicas::new(&SCHEMA).receive(&packet).unwrap_err();
    assert_eq!(error.to_string(), "cannot decode an entity update: no entity has seat 2");
}
