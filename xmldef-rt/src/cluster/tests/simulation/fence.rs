//! After a claim no earlier owner commits, whatever the broker and the clocks do. One that did would
//! take back a mark that was answered, or change the sum of the gold.

use super::for_each_seed;
use super::run::{Death, Plan, Run};
use crate::node::NodeError;

#[test]
fn a_node_that_was_frozen_past_its_lease_commits_nothing_and_stops() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(30).await?;
        let index = run.random.usize(..run.plan.worlds);
        // It freezes with a commit under way.
        run.cluster[index].set_database_away(true);
        run.steps(2).await?;
        run.freeze(index);
        run.steps(run.steps_in_lease() + 25).await?;
        // Nothing tells it that it is dead, so it plays on.
        let is_blind = seed % 2 == 0;
        run.set_cut_off(index, is_blind);
        run.thaw(index, !is_blind);
        run.cluster[index].set_database_away(false);
        run.steps(25).await?;
        run.set_cut_off(index, false);
        run.until("the node stops", |run| run.is_gone(index)).await?;
        run.finish().await
    });
}

#[test]
fn a_node_that_fails_with_a_message_to_itself_under_way_stops() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan { gateways: 0, bots: 1, ..Plan::default() }).await?;
        run.hosts[0].is_doomed = true;
        let own_id = run.cluster.members[0].id;
        run.cluster.members[0].steps.push(move |member, core| {
            member.dial_server(own_id);
            core.failure = Some(NodeError::stopped());
        });
        run.until("the node stops", |run| run.is_gone(0)).await
    });
}

#[test]
fn a_short_freeze_loses_nothing() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(20).await?;
        let index = run.any_node().unwrap();
        run.freeze(index);
        run.steps(run.steps_in_lease() / 4).await?;
        run.thaw(index, true);
        run.hosts[index].is_doomed = false;
        run.steps(10).await?;
        run.finish_with_no_loss().await
    });
}

#[test]
fn a_node_that_is_cut_off_pauses_before_the_others_take_over() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(20).await?;
        let index = run.any_node().unwrap();
        run.set_cut_off(index, true);
        run.steps(run.steps_in_lease() + 25).await?;
        run.hosts[index].is_doomed = true;
        run.set_cut_off(index, false);
        run.until("the node stops", |run| run.is_gone(index)).await?;
        run.finish().await
    });
}

#[test]
fn new_nodes_take_over_the_rows_after_the_keys_are_wiped() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(30).await?;
        let old_nodes = run.running_nodes();
        // One plays on beside the new nodes, as it cannot learn of the loss.
        let blind = run.random.usize(..run.plan.worlds);
        run.set_cut_off(blind, true);
        for host in &mut run.hosts {
            host.is_doomed = true;
        }
        run.cluster.broker.wipe();
        run.ledger.open().ids_repeat = true;
        // A game keeps no id across a restart.
        run.ledger.open().targets.clear();
        run.add(true).await?;
        run.add(true).await?;
        run.steps(50).await?;
        run.set_cut_off(blind, false);
        run.until("the old nodes stop", |run| old_nodes.iter().all(|index| run.is_gone(*index)))
            .await?;
        run.steps(20).await?;
        run.finish().await
    });
}

#[test]
fn a_failover_waits_for_a_database_that_is_away() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(20).await?;
        for index in run.running_nodes() {
            run.cluster[index].set_database_away(true);
        }
        run.steps(10).await?;
        let victim = run.random.usize(..run.plan.worlds);
        run.kill(victim, Death::Sudden).await;
        run.steps(run.steps_in_lease() + 20).await?;
        for index in run.running_nodes() {
            run.cluster[index].set_database_away(false);
        }
        run.steps(20).await?;
        run.finish().await
    });
}
