//! Nodes can be replaced under load, with no call or session lost.

use super::run::{DEATHS, Plan, Run};
use super::{Verdict, for_each_seed};

/// Replaces each node, so many at a time.
async fn replace_all(seed: u64, at_a_time: usize) -> Verdict {
    let mut run = Run::start(seed, Plan::default()).await?;
    run.set_busy(true);
    run.rough_steps(20).await?;
    let mut old_nodes = run.running_nodes();
    run.random.shuffle(&mut old_nodes);
    for batch in old_nodes.chunks(at_a_time) {
        for &index in batch {
            run.add(run.hosts[index].has_world).await?;
        }
        run.until_all_have_joined().await?;
        for &index in batch {
            run.drain(index);
        }
        run.until("the nodes have left", |run| batch.iter().all(|index| run.is_gone(*index)))
            .await?;
    }
    run.steps(10).await?;
    run.finish_with_no_loss().await
}

#[test]
fn nodes_are_replaced_one_by_one() {
    for_each_seed(async |seed| replace_all(seed, 1).await);
}

#[test]
fn nodes_are_replaced_two_at_a_time() {
    for_each_seed(async |seed| replace_all(seed, 2).await);
}

#[test]
fn nodes_are_replaced_all_at_once() {
    for_each_seed(async |seed| replace_all(seed, 4).await);
}

#[test]
fn the_founder_and_its_heirs_may_drain_at_the_same_time() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan { gateways: 0, ..Plan::default() }).await?;
        run.set_busy(true);
        // These have nothing, so they are chosen as heirs, and are the quickest to leave.
        for _ in 0..3 {
            run.add(true).await?;
        }
        run.until_all_have_joined().await?;
        run.steps(10).await?;
        for index in 0..5 {
            run.drain(index);
        }
        run.until("the nodes have left", |run| run.running_nodes().len() == 1).await?;
        run.finish_with_no_loss().await
    });
}

#[test]
fn a_whole_cluster_stops_at_once_and_starts_again() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(30).await?;
        for index in run.running_nodes() {
            run.drain(index);
        }
        run.until("all have left", |run| run.running_nodes().is_empty()).await?;
        run.add(true).await?;
        run.add(true).await?;
        run.steps(30).await?;
        run.finish().await
    });
}

#[test]
fn a_node_may_die_during_a_drain() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(20).await?;
        let draining = run.random.usize(..run.plan.worlds);
        run.drain(draining);
        let steps = run.random.usize(1..16);
        run.steps(steps).await?;
        let victim = run.random.choice(run.running_nodes()).unwrap();
        let death = run.random.choice(DEATHS).unwrap();
        run.kill(victim, death).await;
        run.steps(20).await?;
        run.finish().await
    });
}
