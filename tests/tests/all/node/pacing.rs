//! The gap that a checkpoint leaves before the next.

use std::time::Duration;

use tokio::time::timeout;
use xmldef_rt::entity::World;
use xmldef_rt::node::{self, Node, NodeBuilder, NodeSettings, TestNode};

use super::manual;
use super::manual::entities::SCHEMA;
use super::manual::entities::avatar::Avatar;

const HOUR: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(60);

/// Each row leaves a gap of an hour.
fn builder(checkpoint: Duration) -> NodeBuilder {
    let mut settings = NodeSettings::default();
    settings.checkpoint = checkpoint;
    settings.checkpoint_gap_per_row = HOUR;
    Node::builder(World::new(&SCHEMA), manual::DESCRIPTOR).settings(settings)
}

async fn create(node: Node, name: &str) -> node::Result {
    let mut avatar = Avatar::default();
    avatar.cell.name = name.into();
    timeout(PATIENCE, node.create(avatar, |_, _| Ok(()))).await.expect("it never lands")
}

#[tokio::test]
async fn a_waiter_sits_out_the_gap_unless_the_node_stops() {
    let node = builder(HOUR).start("sqlite::memory:").await.unwrap();
    create(node.clone(), "Ann").await.unwrap();
    let mut second = tokio::spawn(create(node.clone(), "Bob"));
    while node.read(|world| world.all::<Avatar>().count()).await.unwrap() < 2 {
        assert!(!second.is_finished());
    }
    assert!(timeout(Duration::from_millis(300), &mut second).await.is_err());
    node.stop().await.unwrap();
    assert_eq!(second.await.unwrap(), Ok(()));
}

#[tokio::test]
async fn the_gap_is_never_longer_than_the_time_between_checkpoints() {
    let node = builder(Duration::from_millis(100)).start("sqlite::memory:").await.unwrap();
    create(node.clone(), "Ann").await.unwrap();
    assert_eq!(create(node, "Bob").await, Ok(()));
}

#[tokio::test]
async fn a_clock_that_stands_still_leaves_no_gap() {
    let node = TestNode::start(builder(HOUR)).await.unwrap();
    create(node.node(), "Ann").await.unwrap();
    assert_eq!(create(node.node(), "Bob").await, Ok(()));
}
