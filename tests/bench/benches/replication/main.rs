//! A world's tick, beside encoding each changed entity for each viewer with prost.

mod baseline;

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/world/entities.xml");
}

use std::f32::consts::PI;
use std::hint::black_box;

use cpu_time::ThreadTime;
use fastrand::Rng;
use xmldef_rt::entity::{
    ClientId, Entity, HasPart, Pose, Ref, Replicated, Settings, SpaceId, World, side,
};

use baseline::Baseline;
use schema::entities::SCHEMA;
use schema::entities::actor::{Actor, CellProperties};

const IN_VIEW: f32 = 100.0;
const ENTITIES_A_CLIENT: usize = 10;
const TICKS: usize = 101;
/// In one tick: 5 m/s at 10 ticks a second.
const STRIDE: f32 = 0.5;

/// What the game does to one entity in a tick.
struct Change {
    index: usize,
    pose: Option<Pose>,
    hp: Option<u32>,
}

struct Crowd {
    world: World,
    actors: Vec<Ref<Actor>>,
    rng: Rng,
}

fn main() {
    println!(
        "| Entities | Tick | Quiet tick | Bytes a client | Memory | Baseline's time | Its encoding alone | Its bytes |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    // The first is kept, so that the second reuses none of its memory.
    black_box([10_000, 100_000].map(measure));
}

fn measure(entities: usize) -> (Crowd, Baseline) {
    let before = resident_mebibytes();
    let mut crowd = Crowd::new(entities);
    for _ in 0..50 {
        let changes = crowd.changes();
        crowd.tick(&changes);
    }
    let memory = resident_mebibytes() - before;
    let mut baseline = Baseline::new(&crowd);

    let mut times = <[Vec<f64>; 5]>::default();
    let mut bytes = [0; 2];
    for _ in 0..TICKS {
        let changes = crowd.changes();
        bytes[0] += timed(&mut times[0], || crowd.tick(&changes));
        timed(&mut times[1], || crowd.tick(&[]));
        timed(&mut times[2], || baseline.keep_views(&changes));
        baseline.copy_views();
        bytes[1] += timed(&mut times[3], || baseline.encode(&changes));
    }
    for _ in 0..TICKS {
        black_box(timed(&mut times[4], || baseline.search_a_tree()));
    }
    let [ours, quiet, views, prost, tree] =
        times.map(|mut all| *all.select_nth_unstable_by(TICKS / 2, f64::total_cmp).1);
    println!(
        "| {entities} | {:.1} ms | {:.0} µs | {} | {memory:.0} MiB | {:.1}× | {:.1}× | {:.1}× |",
        ours * 1e3,
        quiet * 1e6,
        bytes[0] / TICKS / (entities / ENTITIES_A_CLIENT),
        (views + prost) / ours,
        prost / ours,
        bytes[1] as f64 / bytes[0] as f64,
    );
    eprintln!(
        "{:.0} entities in a view; an R-tree's searches alone take {:.1}× the grid's views",
        baseline.mean_view(),
        tree / views
    );
    (crowd, baseline)
}

fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = ThreadTime::now();
    let result = work();
    times.push(start.elapsed().as_secs_f64());
    result
}

fn resident_mebibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.trim_end_matches("kB").trim().parse::<f64>().ok()).unwrap_or(f64::NAN)
        / 1024.0
}

fn enter<E: Entity + HasPart<side::Cell> + Replicated>(
    world: &mut World,
    index: usize,
    values: E,
) -> Ref<E> {
    let entity = world.create(values);
    world.enter_space(entity, SpaceId(1));
    if index.is_multiple_of(ENTITIES_A_CLIENT) {
        world.connect(ClientId(index as u64), SCHEMA.client_hash());
        world.give(entity, ClientId(index as u64));
    }
    entity
}

impl Crowd {
    fn new(entities: usize) -> Self {
        let mut world = World::new(&SCHEMA);
        let mut rng = Rng::with_seed(6);
        let side = (entities as f32 / IN_VIEW * PI).sqrt() * Settings::default().view_radius;
        let actors = (0..entities).map(|index| {
            let cell = CellProperties {
                name: (0..rng.usize(5..13)).map(|_| rng.lowercase()).collect(),
                level: rng.u32(1..80),
                hp: rng.u32(1..5000),
                max_hp: 5000,
                mp: rng.u32(..2000),
                model: rng.u32(1000..9000),
                state: rng.u32(..4),
                speed: 5.0,
                guild: rng.u64(..100_000),
                equipment: (0..6).map(|_| rng.u32(..30_000)).collect(),
            };
            let pose = Pose {
                position: [rng.f32() * side, 12.0, rng.f32() * side],
                direction: [rng.f32() * 2.0 * PI, 0.0, 0.0],
            };
            enter(&mut world, index, Actor { cell, pose })
        });
        Self { actors: actors.collect(), world, rng }
    }

    /// A random half moves and turns, and a random tenth has a property changed.
    fn changes(&mut self) -> Vec<Change> {
        let changes = self.actors.iter().enumerate().map(|(index, actor)| {
            let Pose { position: [x, y, z], direction: [yaw, ..] } =
                self.world.get(*actor).unwrap().pose;
            let yaw = yaw + (self.rng.f32() - 0.5) / 4.0;
            let pose = Pose {
                position: [x + yaw.sin() * STRIDE, y, z + yaw.cos() * STRIDE],
                direction: [yaw, 0.0, 0.0],
            };
            Change {
                index,
                pose: self.rng.bool().then_some(pose),
                hp: (self.rng.u8(..10) == 0).then(|| self.rng.u32(1..5000)),
            }
        });
        changes.filter(|change| change.pose.is_some() || change.hp.is_some()).collect()
    }

    /// Returns the bytes for all clients.
    fn tick(&mut self, changes: &[Change]) -> usize {
        for change in changes {
            let mut cell = self.world.cell(self.actors[change.index]).unwrap();
            if let Some(pose) = change.pose {
                cell.move_to(pose.position);
                cell.turn_to(pose.direction);
            }
            if let Some(hp) = change.hp {
                cell.set_hp(hp);
            }
        }
        self.world.tick();
        let mut total = 0;
        self.world.take_output(|_, bytes| total += black_box(bytes).len());
        total
    }
}
