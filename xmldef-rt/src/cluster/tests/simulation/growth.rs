//! How the load on the broker and the database grows with the nodes, if each has the same work.
//!
//! `XMLDEF_CLUSTER_SIZES=4,10,30,100` chooses the sizes, and `--nocapture` shows the table.

use std::time::Duration;

use super::run::{Plan, Run};
use super::run_alone;
use crate::cluster::bus::Faults;
use crate::cluster::testing::STEP;

const BOTS_PER_NODE: usize = 2;
const STEPS: u32 = 40;

/// Of one node in one second.
#[derive(Clone, Copy, Debug)]
struct Load {
    calls: f64,
    moves: f64,
    messages: f64,
    bytes: f64,
    key_writes: f64,
    watch_deliveries: f64,
    transactions: f64,
}

async fn totals(run: &Run) -> [u64; 7] {
    let mut transactions = 0;
    for index in run.running_nodes() {
        transactions += run.cluster[index].inspect(|core| core.database.requests).await.unwrap();
    }
    let tally = run.ledger.open().tally;
    let broker = run.cluster.broker.counters();
    let calls = tally.runs as u64;
    let moves = tally.arrivals as u64;
    [
        calls,
        moves,
        broker.messages,
        broker.bytes,
        broker.swaps,
        broker.watch_deliveries,
        transactions,
    ]
}

async fn measure(nodes: usize) -> Result<Load, String> {
    let plan = Plan {
        worlds: nodes,
        gateways: 0,
        isles: nodes,
        bots: BOTS_PER_NODE * nodes,
        lease: Duration::from_secs(15),
        faults: Faults::default(),
        broken_rule: None,
    };
    let mut run = Run::start(0, plan).await?;
    run.set_busy(true);
    run.steps(20).await?;
    let before = totals(&run).await;
    run.steps(STEPS as usize).await?;
    let after = totals(&run).await;
    let node_seconds = (STEP * STEPS).as_secs_f64() * nodes as f64;
    let [calls, moves, messages, bytes, key_writes, watch_deliveries, transactions] =
        std::array::from_fn(|place| (after[place] - before[place]) as f64 / node_seconds);
    Ok(Load { calls, moves, messages, bytes, key_writes, watch_deliveries, transactions })
}

#[test]
fn a_node_writes_no_more_keys_and_rows_in_a_larger_cluster() {
    let sizes = std::env::var("XMLDEF_CLUSTER_SIZES").unwrap_or_else(|_| "3,6".into());
    println!(
        "nodes | calls | moves | messages | bytes | key writes | watch deliveries | transactions"
    );
    let mut smallest = None;
    for size in sizes.split(',') {
        let nodes = size.trim().parse().expect("XMLDEF_CLUSTER_SIZES must list numbers");
        let load = run_alone(async move || measure(nodes).await).0.unwrap();
        let Load { calls, moves, messages, bytes, key_writes, watch_deliveries, transactions } =
            load;
        println!(
            "{nodes} | {calls:.0} | {moves:.1} | {messages:.0} | {bytes:.0} | {key_writes:.1} | \
             {watch_deliveries:.0} | {transactions:.0}"
        );
        let smallest: Load = *smallest.get_or_insert(load);
        assert!(key_writes < 2.0 * smallest.key_writes, "{load:?}");
        assert!(transactions < 3.0 * smallest.transactions, "{load:?}");
    }
}
