//! Nodes on a real NATS server: calls between them, a move, a failover, and what a second core gives.
//!
//! With the word `small` on the command line, it takes sizes that only show that it runs.

mod calls;
mod game;
mod moves;
#[path = "../../../nats/servers.rs"]
mod nats;
#[path = "../node/recorder.rs"]
mod recorder;
mod rig;
mod scaling;

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/provinces/manifest.xml");
}

use std::env;
use std::error::Error;
use std::time::Duration;

use recorder::Samples;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

#[derive(Clone, Copy)]
struct Sizes {
    calling: Duration,
    steady_calls_a_millisecond: u64,
    moves: usize,
    lease: Duration,
    ticking: Duration,
    tick: Duration,
}

const FULL: Sizes = Sizes {
    calling: Duration::from_secs(5),
    steady_calls_a_millisecond: 10,
    moves: 200,
    lease: Duration::from_secs(15),
    ticking: Duration::from_secs(2),
    tick: Duration::from_millis(40),
};

const SMALL: Sizes = Sizes {
    calling: Duration::from_secs(1),
    steady_calls_a_millisecond: 1,
    moves: 10,
    lease: Duration::from_secs(4),
    ticking: Duration::from_millis(500),
    tick: Duration::from_millis(10),
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let sizes = if env::args().any(|word| word == "small") { SMALL } else { FULL };
    let samples = Samples::default();
    metrics::set_global_recorder(samples.clone())?;
    println!("| Measure | xmldef | Beside it | Ratio |\n|---|--:|--:|--:|");

    let ours = calls::between_nodes(sizes).await?;
    let bare = calls::as_bare_messages(sizes).await?;
    let ratio = ours.a_second / bare.a_second;
    println!(
        "| Calls a second, beside bare NATS | {:.0} | {:.0} | {ratio:.2}× |",
        ours.a_second, bare.a_second
    );
    for (name, percent) in [("median", 50), ("p99", 99)] {
        let our_delay = percentile(&ours.delays, percent) * 1e3;
        let bare_delay = percentile(&bare.delays, percent) * 1e3;
        let ratio = our_delay / bare_delay;
        println!("| Delay, {name} | {our_delay:.2} ms | {bare_delay:.2} ms | {ratio:.2}× |");
    }

    let travel = moves::measure(sizes).await?;
    for (name, percent) in [("median", 50), ("p99", 99)] {
        println!("| Move, {name} | {:.1} ms | | |", percentile(&travel.moves, percent) * 1e3);
    }
    println!("| Failover, beside the lease | {:.2?} | {:?} | |", travel.failover, sizes.lease);

    let on_one = scaling::on_a_lone_node(sizes, &samples).await?;
    let on_two = scaling::on_two_nodes(sizes, &samples).await?;
    let ratio = on_two / on_one;
    println!(
        "| Moving entities on two nodes, beside one | {on_two:.0} | {on_one:.0} | {ratio:.2}× |"
    );
    Ok(())
}

fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}
