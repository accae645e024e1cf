//! What is too large to go to another node fails, and holds nothing else up.

use std::time::Duration;

use tokio::sync::oneshot;

use super::game::{self, Avatar, Name, Number, Property, base};
use super::races::create;
use crate::cluster::{Cluster, TestCluster};
use crate::entity::{Ref, World};
use crate::node::{self, NodeErrorKind};

const MAX_MESSAGE: usize = 4096;

/// Two nodes with small messages, and Ann on node 0.
async fn start() -> (TestCluster, Ref<Avatar>) {
    let mut cluster = TestCluster::start(0, game::builder).await.unwrap();
    for _ in 0..2 {
        let set_up = |settings| Cluster { max_message: MAX_MESSAGE, ..settings };
        cluster.add(game::builder(), set_up).await.unwrap();
    }
    let ann = create(&mut cluster, 0, "ann").await;
    (cluster, ann)
}

/// Has node 1 ask Ann for the length of a text. It is `None` if the call is known not to have run.
async fn measure(cluster: &mut TestCluster, ann: Ref<Avatar>, length: usize) -> Option<usize> {
    let (reply, answer) = oneshot::channel();
    let call = base::Measure(Name { name: "x".repeat(length) });
    let ask = move |world: &mut World| {
        world.base_of(ann).ask(call, |_, outcome| _ = reply.send(outcome));
    };
    cluster[1].play(ask).await;
    match cluster.until(answer).await.unwrap() {
        Ok(Number { number }) => Some(number as usize),
        Err(failure) => {
            assert!(!failure.is_outcome_unknown());
            None
        }
    }
}

fn pay_and_inflate(world: &mut World, avatar: Ref<Avatar>) -> node::Result {
    let mut avatar = world.base(avatar).unwrap();
    avatar.set_gold(avatar.gold + 5);
    avatar.set_heard(vec![1; MAX_MESSAGE]);
    Ok(())
}

async fn check_out_from(cluster: &mut TestCluster, index: usize) -> node::Result {
    let node = cluster[index].node();
    cluster.until(node.checkout(Property::Name("ann".into()), pay_and_inflate)).await
}

async fn gold_of(cluster: &TestCluster, ann: Ref<Avatar>) -> u32 {
    cluster[0].read(move |world| world.get(ann).unwrap().base.gold).await.unwrap()
}

#[tokio::test]
async fn a_call_that_is_too_large_is_undelivered() {
    let (mut cluster, ann) = start().await;
    assert_eq!(measure(&mut cluster, ann, MAX_MESSAGE).await, None);
    assert_eq!(measure(&mut cluster, ann, 7).await, Some(7));
}

#[tokio::test]
async fn an_entity_that_is_too_large_to_lend_fails_its_checkout_and_plays_on() {
    let (mut cluster, ann) = start().await;
    check_out_from(&mut cluster, 0).await.unwrap();

    let error = check_out_from(&mut cluster, 1).await.unwrap_err();
    assert_eq!(error.kind(), NodeErrorKind::Invalid, "{error}");
    assert_eq!(measure(&mut cluster, ann, 7).await, Some(7));
    check_out_from(&mut cluster, 0).await.unwrap();
    assert_eq!(gold_of(&cluster, ann).await, 110);
}

#[tokio::test]
async fn an_entity_that_grows_too_large_while_it_is_lent_comes_back_with_what_is_stored() {
    let (mut cluster, ann) = start().await;
    check_out_from(&mut cluster, 1).await.unwrap();
    assert_eq!(measure(&mut cluster, ann, 7).await, Some(7));
    assert_eq!(gold_of(&cluster, ann).await, 105);
}

#[tokio::test]
async fn an_entity_that_is_too_large_to_move_stays_and_plays_on() {
    let (mut cluster, ann) = start().await;
    cluster.move_space("south", 1).await;
    check_out_from(&mut cluster, 0).await.unwrap();

    cluster[0].play(move |world| world.enter_space(ann, world.find_space("south").unwrap())).await;
    cluster.advance(Duration::from_secs(2)).await;
    assert_eq!(measure(&mut cluster, ann, 7).await, Some(7));
    assert_eq!(gold_of(&cluster, ann).await, 105);
}
