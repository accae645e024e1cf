//! Many handlers at once on the real clock, so that loads, checkpoints and turns interleave freely.

use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    the_total_is_the_same_in_each_checkpoint_while_entities_come_and_go,
}

const TRADERS: usize = 8;
const TASKS: u64 = 6;
const STEPS: usize = 40;

async fn the_total_is_the_same_in_each_checkpoint_while_entities_come_and_go(database: &Database) {
    let mut settings = quick_settings();
    settings.checkpoint = Duration::from_millis(4);
    let node = builder(&Log::default()).settings(settings).start(&database.url).await.unwrap();
    let mut rows = Vec::new();
    for number in 0..TRADERS {
        rows.push(add(&node, &format!("Name {number}"), 1000).await.unwrap());
    }
    let tasks = (0..TASKS).map(|seed| tokio::spawn(trade(node.clone(), rows.clone(), seed)));
    let watching = async {
        loop {
            assert_eq!(stored_gold(&node).await.iter().sum::<u32>(), 1000 * TRADERS as u32);
        }
    };
    let counts = tokio::select! {
        counts = join_all(tasks) => counts,
        () = watching => unreachable!(),
    };
    node.stop().await.unwrap();

    let node = real_node(&database.url, &Log::default()).await;
    let mut received = 0;
    for row in rows {
        let count = |world: &mut World, trader: Ref<Trader>| {
            node::Result::Ok(world.get(trader).unwrap().base.received.len())
        };
        received += node.checkout_row(row, count).await.unwrap();
    }
    assert_eq!(received, counts.into_iter().map(Result::unwrap).sum::<usize>());
    assert_eq!(stored_gold(&node).await.iter().sum::<u32>(), 1000 * TRADERS as u32);
}

/// Returns how many payments it has made.
async fn trade(node: Node, rows: Vec<RowRef<Trader>>, seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    let mut payments = 0;
    for _ in 0..STEPS {
        let row = rows[random.usize(..TRADERS)];
        let other = rows[random.usize(..TRADERS)];
        let new_name = name(&format!("Name {}", random.usize(..TRADERS + 2)));
        let is_rename = random.u8(..4) == 0;
        let step = move |world: &mut World, trader: Ref<Trader>| {
            let copies = world.all::<Trader>().filter(|each| world.row_of(*each) == Some(row));
            assert_eq!(copies.count(), 1);
            if is_rename {
                world.set_unique(trader, new_name, |_, _| ());
            } else {
                let mut purse = world.base(trader).unwrap();
                purse.set_gold(purse.gold - 3);
                world.destroy(trader);
                world.base_of_row(other).call(Receive(payment(other, 3)));
            }
            node::Result::Ok(())
        };
        node.checkout_row(row, step).await.unwrap();
        payments += usize::from(!is_rename);
    }
    payments
}
