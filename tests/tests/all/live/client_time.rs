//! The time in packets, a client's estimate of it, and interpolated poses.

use std::f32::consts::PI;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf, duplex, split};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use xmldef_rt::entity::{ClientId, Gateway, Pose, Ref, Replicas, Uplink, World};
use xmldef_rt::tokio::{Client, Server};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::handlers;

use super::{Stage, at};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A client that watches another avatar, with ticks of 50 ms and no latency.
struct Watcher {
    stage: Stage,
    bob: Ref<Avatar>,
    now: u64,
}

impl Watcher {
    fn new() -> Self {
        let mut stage = Stage::new();
        stage.join(1, 0.0);
        let bob = stage.spawn(Avatar { pose: at(10.0), ..Avatar::default() });
        let mut watcher = Self { stage, bob, now: 0 };
        watcher.tick();
        watcher
    }

    fn replicas(&mut self) -> &mut Replicas {
        self.stage.clients.get_mut(&1).unwrap()
    }

    fn tick(&mut self) {
        self.now += 50;
        let now = self.now;
        self.replicas().set_local_time(ms(now));
        self.stage.tick();
    }

    fn walk(&mut self, x: f32) {
        self.stage.world.cell(self.bob).unwrap().move_to(at(x).position);
        self.tick();
    }

    /// Where bob is drawn so long after the last tick.
    fn drawn(&mut self, after: u64) -> Pose {
        let now = self.now + after;
        self.replicas().set_local_time(ms(now));
        self.stage.clients[&1].get::<Avatar>(self.bob).unwrap().interpolated_pose()
    }

    fn x(&mut self, after: u64) -> f32 {
        self.drawn(after).position[0]
    }
}

#[test]
fn a_packet_carries_its_tick_and_time_in_five_bytes_and_an_idle_tick_sends_none() {
    let mut watcher = Watcher::new();
    watcher.walk(10.5);
    assert_eq!(watcher.stage.sent[&1][1..6], [0, 0x8a, 2, 1, 50]);
    watcher.tick();
    assert!(watcher.stage.sent.is_empty());

    let year = Duration::from_secs(365 * 24 * 3600);
    watcher.stage.world.advance(year);
    watcher.walk(11.0);
    assert_eq!(watcher.replicas().packet_tick(), Some(4));
    assert_eq!(watcher.replicas().packet_time(), Some(year + ms(150)));
}

#[test]
fn an_entity_that_stood_still_sets_out_from_the_tick_before_and_stops_with_its_updates() {
    let mut watcher = Watcher::new();
    assert_eq!(watcher.x(0), 10.0, "it does not slide in");
    watcher.walk(11.0);
    for _ in 0..100 {
        watcher.tick();
    }
    watcher.walk(12.0);
    assert_eq!([watcher.x(0), watcher.x(25)], [11.0, 11.0]);
    watcher.walk(13.0);
    let drawn = [0, 25, 50, 75, 100, 60_000].map(|after| watcher.x(after));
    assert_eq!(drawn, [11.0, 11.5, 12.0, 12.5, 13.0, 13.0]);
}

#[test]
fn an_entity_that_moves_in_every_other_tick_glides() {
    let mut watcher = Watcher::new();
    for x in [12.0, 14.0, 16.0] {
        watcher.tick();
        watcher.walk(x);
    }
    assert_eq!([0, 25, 50, 75].map(|after| watcher.x(after)), [14.0, 14.5, 15.0, 15.5]);
}

#[test]
fn a_teleport_shows_at_once_and_an_update_that_was_put_off_does_not() {
    let mut watcher = Watcher::new();
    watcher.walk(11.0);
    watcher.stage.world.cell(watcher.bob).unwrap().teleport(at(40.0));
    watcher.tick();
    assert_eq!(watcher.x(0), 40.0);

    // With no budget, a nearer entity takes the only update of some ticks.
    let wolf = watcher.stage.monster(1.0);
    watcher.stage.world.set_budget(ClientId(1), 0);
    let mut has_caught_up = false;
    for step in 1..20u8 {
        let before = watcher.stage.clients[&1].get::<Avatar>(watcher.bob).unwrap().pose();
        watcher.stage.world.cell(wolf).unwrap().set_hp(step.into());
        watcher.walk(40.0 + f32::from(step));
        let told = watcher.stage.clients[&1].get::<Avatar>(watcher.bob).unwrap().pose();
        if told.distance_to(&before) > 1.5 {
            has_caught_up = true;
            assert!(watcher.x(0) <= before.position[0]);
        }
    }
    assert!(has_caught_up);
}

#[test]
fn an_angle_goes_the_shorter_way_round() {
    let mut watcher = Watcher::new();
    for yaw in [PI * 0.75, -PI * 0.75] {
        watcher.stage.world.cell(watcher.bob).unwrap().turn_to([yaw, 0.0, 0.0]);
        watcher.tick();
    }
    for (after, turns) in [(50, 0.75), (60, 0.85), (90, -0.85), (100, -0.75)] {
        assert!((watcher.drawn(after).direction[0] - turns * PI).abs() < 1e-4, "{after}");
    }
}

#[test]
fn replicas_with_no_local_time_give_the_latest_pose() {
    let mut stage = Stage::new();
    let ann = stage.join(1, 0.0);
    stage.tick();
    stage.walk(ann, 3.0);
    assert_eq!(stage.clients[&1].server_time(), None);
    assert_eq!(stage.clients[&1].own::<Avatar>().unwrap().interpolated_pose(), at(3.0));
}

#[test]
fn the_estimate_follows_a_world_that_has_paused() {
    let mut watcher = Watcher::new();
    watcher.now += 30_000;
    for step in 0..100u8 {
        watcher.walk(f32::from(step) / 2.0);
    }
    assert_eq!(watcher.replicas().server_time(), watcher.replicas().packet_time());
}

/// Carries bytes one way, each after `latency`.
fn carry(
    mut from: ReadHalf<DuplexStream>,
    mut to: WriteHalf<DuplexStream>,
    latency: fn(Duration) -> Duration,
) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let started = Instant::now();
    tokio::spawn(async move {
        let mut bytes = Vec::new();
        while from.read_buf(&mut bytes).await.is_ok_and(|count| count > 0) {
            let _ = sender
                .send((Instant::now() + latency(started.elapsed()), std::mem::take(&mut bytes)));
        }
    });
    tokio::spawn(async move {
        while let Some((due, bytes)) = receiver.recv().await {
            sleep_until(due).await;
            let _ = to.write_all(&bytes).await;
        }
    });
}

#[tokio::test(start_paused = true)]
async fn an_uplink_measures_the_round_trip_and_estimates_the_world_s_time() {
    let latency = |elapsed| if elapsed < ms(3000) { ms(30) } else { ms(80) };
    let (server_end, near_server) = duplex(1 << 16);
    let (client_end, near_client) = duplex(1 << 16);
    let (from_server, to_server) = split(near_server);
    let (from_client, to_client) = split(near_client);
    carry(from_server, to_client, latency);
    carry(from_client, to_server, latency);

    let mut world = World::new(&SCHEMA);
    let mut gateway = Gateway::new();
    let server = Server::for_clients(handlers::contract(), gateway.router()).unwrap();
    tokio::spawn(server.on_connect(gateway.admitter()).serve_stream(server_end));
    let mut replicas = Replicas::new(&SCHEMA);
    let mut uplink = Uplink::new();
    let client = Client::new(handlers::contract(), uplink.router());
    let peer = client.connect(client_end).await.unwrap();
    let ann = world.create(Avatar::default());

    let started = Instant::now();
    for tick in 0..400 {
        for client in gateway.receive(&mut world) {
            world.give(ann, client);
        }
        world.cell(ann).unwrap().set_hp(tick);
        world.tick();
        gateway.send(&mut world);
        sleep(ms(50)).await;
        uplink.exchange(&mut replicas, &peer).unwrap();
        if tick == 20 || tick == 399 {
            let round_trip = 2 * latency(started.elapsed());
            assert!(replicas.round_trip().unwrap().abs_diff(round_trip) <= ms(3), "{tick}");
            assert!(replicas.server_time().unwrap().abs_diff(started.elapsed()) <= ms(3), "{tick}");
        }
    }
}
