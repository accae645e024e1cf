//! Across a death a call runs at most once, each ask ends, and no gold is made or lost.

use std::time::Duration;

use super::game::{self, Name, Rules, avatar};
use super::ledger::Sender;
use super::run::{DEATHS, Death, Plan, Run};
use super::{Verdict, for_each_seed};
use crate::cluster::bus::Faults;

const SOURCE: usize = 0;
const DESTINATION: usize = 1;
const GATEWAY: usize = 2;

#[test]
fn the_game_outlives_deaths_at_any_time() {
    for_each_seed(async |seed| {
        let mut run = Run::start(seed, Plan::default()).await?;
        run.set_busy(true);
        for _ in 0..3 {
            let steps = run.random.usize(5..50);
            run.rough_steps(steps).await?;
            let Some(victim) = run.any_node() else { continue };
            let death = run.random.choice(DEATHS).unwrap();
            run.kill(victim, death).await;
            run.add(run.hosts[victim].has_world).await?;
        }
        run.rough_steps(50).await?;
        run.finish().await
    });
}

#[test]
fn a_node_may_die_at_any_hop_of_a_move() {
    for_each_seed(async |seed| {
        die_at_each_hop(seed, &[SOURCE, DESTINATION, GATEWAY], |run| {
            run.bots[0].call(avatar::base::Travel(Name { name: game::isle(DESTINATION) }))
        })
        .await
    });
}

#[test]
fn a_node_may_die_at_any_hop_of_a_loan() {
    for_each_seed(async |seed| {
        die_at_each_hop(seed, &[SOURCE, DESTINATION, GATEWAY], |run| {
            run.bots[1].call(avatar::base::Give(Name { name: run.bots[0].name.clone() }));
        })
        .await
    });
}

#[test]
fn a_node_may_die_at_any_hop_of_a_handover() {
    for_each_seed(async |seed| {
        let begin = |run: &Run| run.hand_over(game::isle(SOURCE), DESTINATION);
        die_at_each_hop(seed, &[SOURCE, DESTINATION], begin).await
    });
}

/// Three seeds in a row try each way to die at each hop.
async fn die_at_each_hop(seed: u64, victims: &[usize], begin: impl Fn(&Run)) -> Verdict {
    for hops in 0.. {
        let mut is_over = true;
        for &victim in victims {
            let death = DEATHS[(seed as usize + hops + victim) % DEATHS.len()];
            let outcome = die_after(seed, &begin, hops, victim, death).await;
            is_over &=
                outcome.map_err(|fault| format!("{death:?} of {victim} at hop {hops}: {fault}"))?;
        }
        if is_over {
            assert!(hops > 3, "nothing has begun");
            break;
        }
    }
    Ok(())
}

/// The first bot is at the source, and the second at the destination. Says whether all was over
/// before the death.
async fn die_after(
    seed: u64,
    begin: impl Fn(&Run),
    hops: usize,
    victim: usize,
    death: Death,
) -> Result<bool, String> {
    let lease = Duration::from_secs(1);
    let faults = Faults::default();
    let plan = Plan { worlds: 2, isles: 2, bots: 0, lease, faults, ..Plan::default() };
    let mut run = Run::start(seed, plan).await?;
    for node in [SOURCE, DESTINATION] {
        run.add_bot(format!("bot {node}"));
        run.connect(node, GATEWAY).await;
        run.until("a bot plays", |run| run.bots[node].is_playing()).await?;
        run.bots[node].call(avatar::base::Travel(Name { name: game::isle(node) }));
        run.bots[node].exchange();
        run.cluster.settle().await;
    }
    run.step().await?;
    run.cluster.settle().await;
    run.bots[0].exchange();
    run.bots[1].exchange();

    begin(&run);
    let mut is_over = false;
    for hop in 0..hops {
        // The last calls are under way at the death, and none before them keeps things from ending.
        if hop + 2 == hops {
            is_over = !run.round().await? && hop > 0;
            call_first_bot(&run);
        } else {
            run.round().await?;
        }
    }
    run.check_always().await?;
    run.kill(victim, death).await;
    call_first_bot(&run);
    run.finish().await?;
    Ok(is_over)
}

fn call_first_bot(run: &Run) {
    run.bots[0].tell();
    run.bots[0].ask();
    run.bots[0].mark_by_method();
    let target = run.ledger.open().targets[&run.bots[0].name];
    for index in run.ready_nodes() {
        let rules = Rules { ledger: run.ledger.clone(), node: index };
        run.cluster.members[index].steps.push(move |_, core| {
            for _ in 0..4 {
                let _ = core.world.turn(|world| rules.call(world, Sender::Node(index), target));
            }
        });
    }
}
