//! The manual's schema on a node, from a first login to a restart.

use std::time::Duration;

use xmldef_rt::entity::{AskError, Ref, SpaceId, World};
use xmldef_rt::node::{self, Node, NodeBuilder, NodeErrorKind, TestNode};
use xmldef_rt::tokio::Router;

use super::game::connect_with_peer;
use super::manual;
use super::manual::entities::SCHEMA;
use super::manual::entities::avatar::{Avatar, Base, BaseBehaviour, Property, base::Buy};
use super::manual::world::{Order, Receipt, Refusal};

struct Shopper;

impl BaseBehaviour for Shopper {
    fn buy(&mut self, this: &mut Base<'_>, order: Order) -> Result<Receipt, Refusal> {
        *this.edit_bag().entry(order.item).or_default() += 1;
        this.set_gold(this.gold.checked_sub(30).ok_or(Refusal::TooPoor)?);
        Ok(Receipt { price: 30 })
    }
}

fn builder() -> NodeBuilder {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Shopper));
    Node::builder(world, manual::DESCRIPTOR)
        .place(|world, avatar: Ref<Avatar>| world.enter_space(avatar, SpaceId(1)))
}

fn name(name: &str) -> Property {
    Property::Name(name.into())
}

async fn gold_of(node: &Node, player: &str) -> node::Result<u32> {
    node.checkout(name(player), |world, avatar: Ref<Avatar>| {
        Ok(world.get(avatar).unwrap().base.gold)
    })
    .await
}

#[tokio::test]
async fn an_answered_purchase_outlives_a_crash() {
    let mut node = TestNode::start(builder()).await.unwrap();
    let server = node.server(manual::handlers::contract(), Router::new()).unwrap();
    let (mut client, peer) = connect_with_peer(&node, server).await;
    let mut ann = Avatar::default();
    ann.base.gold = 50;
    node.attach_or_create(&peer, name("Ann"), ann).await.unwrap();

    let buy = || Buy(Order { item: "rope".into() });
    assert_eq!(client.ask::<Avatar, _>(buy()).await, Ok(Receipt { price: 30 }));
    assert_eq!(client.ask::<Avatar, _>(buy()).await, Err(AskError::Declared(Refusal::TooPoor)));
    assert_eq!(client.me::<Avatar>().bag["rope"], 1);

    node.crash().await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    assert_eq!(gold_of(&node, "ANN").await, Ok(20));
    assert_eq!(gold_of(&node, "Bob").await.unwrap_err().kind(), NodeErrorKind::NotFound);
}
