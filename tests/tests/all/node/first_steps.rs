//! The manual's schema on a node, from a first login to a restart.

use std::time::Duration;

use game::entities::SCHEMA;
use game::entities::avatar::{Avatar, Base, BaseBehaviour, Property, base::Buy};
use game::world::{Order, Receipt, Refusal};
use xmldef_rt::entity::{AskError, Ref, SpaceId, World};
use xmldef_rt::node::{self, Node, NodeBuilder, NodeErrorKind, TestNode};
use xmldef_rt::tokio::{Peer, Router};

#[allow(dead_code)]
mod game {
    xmldef_macros::include_xmldef!("../xmldef-rt/doc-schema/world/manifest.xml");
}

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
    Node::builder(world, game::DESCRIPTOR)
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
    let (sender, mut peers) = tokio::sync::mpsc::unbounded_channel::<Peer>();
    let server = node.server(game::handlers::contract(), Router::new()).unwrap();
    let server = server.on_connect(move |peer| sender.send(peer).unwrap());
    let mut client = node.connect(&server).await;
    let mut ann = Avatar::default();
    ann.base.gold = 50;
    node.attach_or_create(&peers.recv().await.unwrap(), name("Ann"), ann).await.unwrap();

    let buy = || Buy(Order { item: "rope".into() });
    assert_eq!(client.ask::<Avatar, _>(buy()).await, Ok(Receipt { price: 30 }));
    assert_eq!(client.ask::<Avatar, _>(buy()).await, Err(AskError::Declared(Refusal::TooPoor)));
    assert_eq!(client.me::<Avatar>().bag["rope"], 1);

    node.crash().await;
    node.restart(builder(), Duration::ZERO).await.unwrap();
    assert_eq!(gold_of(&node, "ANN").await, Ok(20));
    assert_eq!(gold_of(&node, "Bob").await.unwrap_err().kind(), NodeErrorKind::NotFound);
}
