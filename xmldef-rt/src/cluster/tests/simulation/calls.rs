//! While the nodes live, each call runs once and in order.

use super::run::{Plan, Run};
use super::{Verdict, for_each_seed, run_alone};
use crate::cluster::settings::MoveRule;

#[test]
fn calls_run_once_and_in_order_through_moves_loans_and_handovers() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        run.rough_steps(100).await?;
        run.finish_with_no_loss().await?;
        let tally = run.ledger.open().tally;
        let is_idle =
            tally.runs < 300 || tally.arrivals < 10 || tally.payments + tally.refunds == 0;
        if is_idle {
            return Err(format!("too little has happened: {tally:?}"));
        }
        Ok(())
    });
}

#[test]
fn no_call_is_lost_in_an_outage_of_the_broker() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        let lease = run.steps_in_lease();
        for length in [lease / 6, lease * 4 / 3] {
            run.rough_steps(20).await?;
            run.cluster.broker.set_down(true);
            run.steps(length).await?;
            run.cluster.broker.set_down(false);
        }
        run.rough_steps(30).await?;
        let index = run.any_node().unwrap();
        run.set_cut_off(index, true);
        run.steps(lease / 5).await?;
        run.set_cut_off(index, false);
        run.steps(10).await?;
        run.finish_with_no_loss().await
    });
}

async fn play_without(rule: MoveRule, seed: u64) -> Verdict {
    let plan = Plan { gateways: 0, bots: 2, broken_rule: Some(rule), ..Plan::default() };
    let mut run = Run::start(seed, plan).await?;
    run.set_busy(true);
    run.rough_steps(400).await
}

#[test]
fn each_rule_of_moves_is_needed() {
    use MoveRule::{CountMoves, QueueLocalCalls, RevealAfterArrival, WaitForOwnCalls};
    for rule in [CountMoves, WaitForOwnCalls, QueueLocalCalls, RevealAfterArrival] {
        let breaks_order = |&seed: &u64| {
            let (verdict, _) = run_alone(async move || play_without(rule, seed).await);
            verdict.is_err_and(|fault| fault.contains("out of order"))
        };
        let seed = (0..40).find(breaks_order);
        println!("without {rule:?}, the order breaks at the seed {seed:?}");
        assert!(seed.is_some(), "the simulation does not need {rule:?}");
    }
}
