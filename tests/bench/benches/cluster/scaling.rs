//! How many moving entities take a given time for a tick, on one node and on two.

use std::f32::consts::TAU;

use tokio::time::sleep;
use xmldef_rt::entity::{Pose, Ref, World};
use xmldef_rt::node;

use crate::recorder::Samples;
use crate::rig::{Host, Rig};
use crate::schema::entities::beacon::Beacon;
use crate::schema::entities::walker::Walker;
use crate::{Outcome, Sizes, percentile};

const FIRST_GUESS: usize = 2000;
const CORRECTIONS: usize = 4;
const CREATED_IN_A_TURN: usize = 1000;

/// The side of the field, in metres.
const SIDE: f32 = 5000.0;

pub async fn on_a_lone_node(sizes: Sizes, samples: &Samples) -> Outcome<f64> {
    let rig = Rig::start(sizes)?;
    capacity(&[rig.lone_node().await?], sizes, samples).await
}

pub async fn on_two_nodes(sizes: Sizes, samples: &Samples) -> Outcome<f64> {
    let rig = Rig::start(sizes)?;
    capacity(&rig.two_nodes().await?, sizes, samples).await
}

/// The walkers of all the nodes together. Each node has the same number.
async fn capacity(hosts: &[Host], sizes: Sizes, samples: &Samples) -> Outcome<f64> {
    let mut walkers = FIRST_GUESS;
    for _ in 0..=CORRECTIONS {
        for host in hosts {
            set_walkers(host, walkers).await?;
        }
        samples.take();
        sleep(sizes.ticking).await;
        let tick = percentile(&samples.take()["xmldef_tick_seconds"], 50);
        eprintln!("{} × {walkers} walkers tick in {:.1} ms", hosts.len(), tick * 1e3);
        // A tick costs more for each entity once they outgrow the caches, so it gets there in steps.
        let factor = (sizes.tick.as_secs_f64() / tick).min(20.0);
        walkers = (walkers as f64 * factor) as usize;
    }
    Ok((walkers * hosts.len()) as f64)
}

async fn set_walkers(host: &Host, wanted: usize) -> Outcome {
    let beacon = host.beacon().await?;
    let thin_out = move |world: &mut World| {
        let walkers = Vec::from_iter(world.all::<Walker>());
        for walker in walkers.iter().skip(wanted) {
            world.destroy(*walker);
        }
        node::Result::Ok(walkers.len())
    };
    let mut count = host.node.turn(thin_out).await?;
    while count < wanted {
        let more = CREATED_IN_A_TURN.min(wanted - count);
        host.node.turn(move |world| add_walkers(world, beacon, more)).await?;
        count += more;
    }
    Ok(())
}

fn add_walkers(world: &mut World, beacon: Ref<Beacon>, count: usize) -> node::Result {
    let space = world.space_of(beacon).expect("a beacon is in its space");
    for _ in 0..count {
        let pose = Pose::at([fastrand::f32() * SIDE, 0.0, fastrand::f32() * SIDE]);
        let mut walker = Walker { pose, ..Walker::default() };
        walker.cell.heading = fastrand::f32() * TAU;
        let walker = world.create(walker);
        world.enter_space(walker, space);
        world.cell(walker).expect("it is new").set_ticking(true);
    }
    Ok(())
}
