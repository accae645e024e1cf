//! Records `interpolation.trace`: what a client's clock and poses are, behind a network with jitter.

use std::collections::VecDeque;
use std::time::Duration;
use std::{env, fs};

use fastrand::Rng;
use xmldef_rt::entity::{ClientId, Pose, Ref, Replicas, SpaceId, World};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::Avatar;

use super::folder;
use super::wire::to_hex;

const TICK: u64 = 50;
const FRAME: u64 = 70;
const LATENCY: u64 = 40;
/// The client's clock starts elsewhere than the world's.
const LOCAL_START: u64 = 777_000;
/// For so long from the first of these times on, the world stands still.
const PAUSE: (u64, u64) = (5000, 600);

/// Walks, stands, turns through half a turn, teleports, and walks on in every other tick.
fn act(world: &mut World, ann: Ref<Avatar>, tick: u64) {
    let mut cell = world.cell(ann).unwrap();
    let Pose { position: [x, y, z], direction: [yaw, pitch, roll] } = cell.pose();
    match tick {
        5..=20 | 45..=60 => cell.move_to([x + 0.25, y + 0.03, z - 0.1]),
        21..=30 => cell.turn_to([yaw + 0.7, pitch - 0.5, roll]),
        61 => cell.teleport(Pose::at([-30.0, 0.0, 8.0])),
        62..=180 if tick.is_multiple_of(2) => cell.move_to([x + 0.5, y, z]),
        _ => {}
    }
}

/// Each packet, with the time at which it arrives.
fn packets() -> VecDeque<(u64, Vec<u8>)> {
    let mut world = World::new(&SCHEMA);
    let ann = world.create(Avatar { pose: Pose::at([1.0, 0.0, 2.0]), ..Avatar::default() });
    world.enter_space(ann, SpaceId(1));
    world.connect(ClientId(1), SCHEMA.client_hash());
    world.give(ann, ClientId(1));
    let mut rng = Rng::with_seed(1);
    let mut packets = VecDeque::new();
    let mut arrival = 0;
    for tick in 1..=180 {
        world.advance(Duration::from_millis(TICK));
        act(&mut world, ann, tick);
        world.tick();
        let sent = tick * TICK + if tick * TICK >= PAUSE.0 { PAUSE.1 } else { 0 };
        world.take_output(|_, bytes| {
            let jitter = if tick == 1 { 120 } else { rng.u64(..35) };
            arrival = arrival.max(sent + LATENCY + jitter);
            packets.push_back((arrival, bytes.to_vec()));
        });
    }
    packets
}

#[test]
fn the_trace_has_the_rust_client_s_numbers() {
    let mut packets = packets();
    let mut replicas = Replicas::new(&SCHEMA);
    let mut lines =
        vec!["# An avatar walks, stands, turns and teleports. Later the world pauses.".to_owned()];
    let mut round_trips = [300, 80, 84, 900, 78, 82].into_iter();
    let mut last_shown = None;
    for now in (0..10_500).step_by(FRAME as usize) {
        while packets.front().is_some_and(|(arrival, _)| *arrival <= now) {
            let (arrival, bytes) = packets.pop_front().unwrap();
            replicas.set_local_time(Duration::from_millis(LOCAL_START + arrival));
            replicas.receive(&bytes).unwrap();
            lines.push(format!("receive {} {}", LOCAL_START + arrival, to_hex(&bytes)));
        }
        if now.is_multiple_of(5 * FRAME)
            && let Some(round_trip) = round_trips.next()
        {
            replicas.add_round_trip(Duration::from_millis(round_trip));
            lines.push(format!("round-trip {round_trip}"));
        }
        replicas.set_local_time(Duration::from_millis(LOCAL_START + now));
        let Some(own) = replicas.own::<Avatar>() else { continue };
        let server_time = replicas.server_time().unwrap().as_secs_f64() * 1000.0;
        let Pose { position, direction } = own.interpolated_pose();
        let numbers = position.into_iter().chain(direction).map(|number| format!("{number:.4}"));
        lines.push(format!(
            "look {} {} {} {server_time:.2} {}",
            LOCAL_START + now,
            replicas.packet_tick().unwrap(),
            replicas.round_trip().unwrap().as_millis(),
            Vec::from_iter(numbers).join(" ")
        ));

        // The numbers must be right too, and not only the same as before.
        if (2000..PAUSE.0).contains(&now) {
            assert!((server_time - now as f64).abs() < 10.0, "{now}: {server_time}");
        }
        if now > 3500
            && let Some(last) = last_shown
        {
            assert!(position[0] >= last, "{now}: it has walked backwards");
        }
        last_shown = Some(position[0]);
    }
    let path = folder().join("interpolation.trace");
    let recorded = lines.join("\n") + "\n";
    if env::var_os("XMLDEF_TRANSCRIPTS").is_some_and(|value| value == "overwrite") {
        fs::write(&path, &recorded).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == recorded,
        "if that is meant, set XMLDEF_TRANSCRIPTS=overwrite"
    );
}
