//! Each key of the shared data has one order, one of racing swaps wins, and a late node has it all.

use super::ledger::Ledger;
use super::run::{Plan, Run};
use super::{Verdict, for_each_seed};
use crate::entity::World;
use crate::node;

/// All nodes raise it by compare-and-set.
const COUNTER: &str = "counter";
/// All nodes set it, each time to a new value.
const NOTICE: &str = "notice";
/// One node sets it at the start.
const MOTTO: &str = "motto";

#[test]
fn shared_data_converges_in_one_order() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan { gateways: 0, bots: 0, ..Plan::default() }).await?;
        run.cluster[0].turn(|world| world.global_data().set(MOTTO, &1)).await.unwrap();
        race(&mut run, 0..30).await?;
        run.cluster.broker.set_down(true);
        race(&mut run, 30..36).await?;
        run.cluster.broker.set_down(false);

        run.add(true).await?;
        run.until_all_have_joined().await?;
        if value_on(&run, run.plan.worlds, MOTTO).await != Some(1) {
            return Err("a node is ready, and lacks the shared data".into());
        }
        race(&mut run, 36..60).await?;
        run.finish().await?;
        run.until_passes(async |run| check_agreement(run).await).await?;
        check_order(&run)
    });
}

async fn race(run: &mut Run, rounds: std::ops::Range<u32>) -> Verdict {
    for round in rounds {
        for index in run.ready_nodes() {
            let ledger = run.ledger.clone();
            let notice = 10 * round + index as u32;
            let sets_notice = run.random.u8(..4) == 0;
            let write = move |world: &mut World| {
                if sets_notice {
                    world.global_data().set(NOTICE, &notice)?;
                }
                raise_counter(world, ledger)
            };
            run.cluster[index].turn(write).await.map_err(|error| error.to_string())?;
        }
        run.step().await?;
    }
    Ok(())
}

fn raise_counter(world: &World, ledger: Ledger) -> node::Result {
    let seen = world.global_data().get::<u32>(COUNTER)?;
    let raised = seen.unwrap_or(0) + 1;
    ledger.open().open_requests += 1;
    world.global_data().compare_and_set(COUNTER, seen.as_ref(), Some(&raised), move |_, outcome| {
        let mut book = ledger.open();
        book.open_requests -= 1;
        match outcome {
            Ok(true) => book.swaps_won.push(raised),
            Ok(false) => {}
            Err(_) => book.swaps_unknown += 1,
        }
    })
}

async fn value_on(run: &Run, index: usize, key: &'static str) -> Option<u32> {
    run.cluster[index].read(|world| world.global_data().get(key).unwrap()).await.unwrap()
}

async fn check_agreement(run: &Run) -> Verdict {
    for key in [COUNTER, NOTICE, MOTTO] {
        let mut values = Vec::new();
        for index in run.running_nodes() {
            values.push(value_on(run, index, key).await);
        }
        if values.iter().any(|value| value.is_none() || *value != values[0]) {
            return Err(format!("the nodes have {values:?} for {key:?}"));
        }
    }
    Ok(())
}

fn check_order(run: &Run) -> Verdict {
    let book = run.ledger.open();
    for (key, by_node) in &book.changes {
        // A node that has joined late has seen the end of the order.
        if by_node.values().any(|values| !by_node[&0].ends_with(values)) {
            return Err(format!("the changes of {key:?} have several orders: {by_node:?}"));
        }
    }
    let counts = &book.changes[COUNTER][&0];
    let mut won = book.swaps_won.clone();
    won.sort_unstable();
    let has_one_winner_each = won.is_sorted_by(|first, second| first < second)
        && won.iter().all(|count| counts.contains(count))
        && counts.len() <= won.len() + book.swaps_unknown;
    if !counts.iter().copied().eq(1..=counts.len() as u32) || !has_one_winner_each {
        return Err(format!("the counter went {counts:?}, and the winners have set {won:?}"));
    }
    Ok(())
}
