//! The rules: two spaces, a beacon in each, walkers, and an avatar that travels.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use xmldef_rt::entity::{Ref, SpaceId, World};
use xmldef_rt::node::{Node, NodeBuilder};

use crate::schema::DESCRIPTOR;
use crate::schema::entities::SCHEMA;
use crate::schema::entities::avatar::{self, Avatar};
use crate::schema::entities::beacon::{self, Beacon};
use crate::schema::entities::walker::{self, Walker};

pub const SPACES: [&str; 2] = ["east", "west"];

/// How many signals are sent at a time.
pub const BATCH: u64 = 256;

/// What the rules tell the benchmark, with which they share a process.
#[derive(Default)]
pub struct Probe {
    pub signals: AtomicU64,
    pub batch_arrived: Notify,
    /// In seconds, of the signals that have a time.
    pub delays: Mutex<Vec<f64>>,
    /// When the avatar last set out, by [`now`].
    pub set_out_at: AtomicU64,
}

impl Probe {
    pub fn note(&self, signal: &beacon::cell::Signal) {
        if signal.sent_at > 0 {
            self.delays.lock().unwrap().push(seconds_since(signal.sent_at));
        }
        if (self.signals.fetch_add(1, Relaxed) + 1).is_multiple_of(BATCH) {
            self.batch_arrived.notify_one();
        }
    }
}

/// In nanoseconds, and never 0.
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

pub fn seconds_since(earlier: u64) -> f64 {
    (now() - earlier) as f64 / 1e9
}

struct Rules(Arc<Probe>);

impl beacon::CellBehaviour for Rules {
    fn signal(&mut self, _: &mut beacon::Cell<'_>, signal: beacon::cell::Signal) {
        self.0.note(&signal);
    }
}

impl avatar::CellBehaviour for Rules {
    fn travel(&mut self, this: &mut avatar::Cell<'_>, travel: avatar::cell::Travel) {
        self.0.set_out_at.store(now(), Relaxed);
        let avatar = this.to_ref();
        enter(this.world_mut(), avatar, &travel.space);
    }
}

struct Walking;

impl walker::CellBehaviour for Walking {
    /// It goes round in a circle, so the crowd stays as dense as it is.
    fn each_tick(&mut self, this: &mut walker::Cell<'_>, _: Duration) {
        this.set_heading(this.heading + 0.05);
        let [x, y, z] = this.pose().position;
        let (across, along) = this.heading.sin_cos();
        this.move_to([x + across / 2.0, y, z + along / 2.0]);
    }
}

/// A node that knows these spaces.
pub fn builder(probe: &Arc<Probe>, spaces: &[&str]) -> NodeBuilder {
    let mut world = World::new(&SCHEMA);
    let for_beacons = probe.clone();
    let for_avatars = probe.clone();
    world.cell_behaviour::<Beacon>(move || Box::new(Rules(for_beacons.clone())));
    world.cell_behaviour::<Avatar>(move || Box::new(Rules(for_avatars.clone())));
    world.cell_behaviour::<Walker>(|| Box::new(Walking));

    let mut builder = Node::builder(world, DESCRIPTOR)
        .place(|world, avatar: Ref<Avatar>| enter(world, avatar, SPACES[0]));
    for space in spaces {
        builder = builder.space(*space, add_beacon);
    }
    builder
}

fn enter(world: &mut World, avatar: Ref<Avatar>, space: &str) {
    let space = world.find_space(space).expect("the space is declared");
    world.enter_space(avatar, space);
}

fn add_beacon(world: &mut World, space: SpaceId) {
    let beacon = world.create(Beacon::default());
    world.enter_space(beacon, space);
}
