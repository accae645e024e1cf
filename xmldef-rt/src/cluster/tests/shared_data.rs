//! Shared data on several nodes.

use std::sync::{Arc, Mutex};

use super::game::builder;
use crate::cluster::TestCluster;
use crate::entity::World;
use crate::node::DataMap;

async fn notice_at(cluster: &TestCluster, index: usize) -> Option<String> {
    cluster[index].read(|world| world.global_data().get("notice").unwrap()).await.unwrap()
}

fn announce(text: &'static str) -> impl FnOnce(&mut World) {
    move |world| world.global_data().set("notice", text).unwrap()
}

#[tokio::test]
async fn every_node_hears_of_each_change_once() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listening = || {
        let heard = heard.clone();
        builder().on_data_set(DataMap::Global, move |_, _, value| {
            heard.lock().unwrap().push(value.json().to_owned())
        })
    };
    let mut cluster = TestCluster::start(3, listening).await.unwrap();
    cluster[1].play(announce("rain")).await;
    cluster.settle().await;
    assert_eq!(*heard.lock().unwrap(), ["\"rain\""; 3]);

    cluster[2].play(|world| world.global_data().delete("notice").unwrap()).await;
    cluster.settle().await;
    assert_eq!(notice_at(&cluster, 0).await, None);
}

#[tokio::test]
async fn of_racing_compare_and_sets_one_wins_and_the_losers_see_it() {
    let mut cluster = TestCluster::start(3, builder).await.unwrap();
    let outcomes = Arc::new(Mutex::new(Vec::new()));
    let mut turns = Vec::new();
    for index in 0..3 {
        let outcomes = outcomes.clone();
        let note = move |world: &mut World, has_won: crate::node::Result<bool>| {
            let winner: Option<usize> = world.global_data().get("first").unwrap();
            outcomes.lock().unwrap().push((
                has_won.unwrap(),
                winner == Some(index),
                winner.is_some(),
            ));
        };
        turns.push(cluster[index].turn(move |world| {
            world.global_data().compare_and_set("first", None, Some(&index), note)
        }));
    }
    futures_util::future::try_join_all(turns).await.unwrap();
    cluster.settle().await;
    outcomes.lock().unwrap().sort_unstable();
    assert_eq!(
        *outcomes.lock().unwrap(),
        [(false, false, true), (false, false, true), (true, true, true)]
    );
}

#[tokio::test]
async fn a_late_joiner_has_it_all_and_a_cluster_that_starts_anew_has_none() {
    let mut cluster = TestCluster::start(1, builder).await.unwrap();
    cluster[0].play(announce("rain")).await;
    let late = cluster.add(builder(), |settings| settings).await.unwrap();
    assert_eq!(notice_at(&cluster, late).await.as_deref(), Some("rain"));

    cluster.stop(0).await.unwrap();
    assert_eq!(notice_at(&cluster, late).await.as_deref(), Some("rain"));
    cluster.stop(late).await.unwrap();
    let next = cluster.add(builder(), |settings| settings).await.unwrap();
    assert_eq!(notice_at(&cluster, next).await, None);
}
