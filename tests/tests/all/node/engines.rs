//! KBEngine's definitions on a node.

use xmldef_rt::entity::{Ref, SpaceId, World};
use xmldef_rt::node::{Node, NodeBuilder, TestClient, TestNode};
use xmldef_rt::tokio::Router;

use self::scripts::entities::SCHEMA;
use self::scripts::entities::avatar::{Avatar, Cell, CellBehaviour, Property, cell::Say};
use super::game::{SECOND, connect_with_peer, in_time};

#[allow(dead_code)]
mod scripts {
    xmldef_macros::include_xmldef!("../xmldef-rt/doc-schema/scripts/entities.xml");
}

/// Talking is tiring, and pays.
struct Busker;

impl CellBehaviour for Busker {
    fn say(&mut self, this: &mut Cell<'_>, _: Say) {
        this.set_hp(this.hp - 1);
        this.move_to([3.0, 0.0, 4.0]);
        let avatar = this.to_ref();
        let mut base = this.world_mut().base(avatar).unwrap();
        base.set_gold(base.gold + 5);
    }
}

fn builder() -> NodeBuilder {
    let mut world = World::new(&SCHEMA);
    world.cell_behaviour::<Avatar>(|| Box::new(Busker));
    Node::builder(world, scripts::DESCRIPTOR)
        .place(|world, avatar: Ref<Avatar>| world.enter_space(avatar, SpaceId(1)))
}

async fn login(node: &TestNode, player: &str) -> TestClient {
    let server = node.server(scripts::handlers::contract(), Router::new()).unwrap();
    let (mut client, peer) = connect_with_peer(node, server).await;
    node.attach_or_create(&peer, Property::Name(player.into()), Avatar::default()).await.unwrap();
    client.sync().await;
    client
}

in_time! {
    async fn both_parts_of_an_engine_s_entity_are_played_and_stored() {
        let mut node = TestNode::start(builder()).await.unwrap();
        let mut ann = login(&node, "Ann").await;
        let mut bob = login(&node, "Bob").await;
        ann.call::<Avatar>(Say { arg0: "hi".into() }).await;
        node.advance(SECOND).await;
        bob.sync().await;
        assert_eq!(bob.get::<Avatar>(ann.me::<Avatar>().id()).unwrap().hp, 99);

        node.crash().await;
        node.restart(builder(), SECOND).await.unwrap();
        let ann = login(&node, "Ann").await;
        let me = ann.me::<Avatar>();
        assert_eq!((me.hp, me.gold, me.pose().position), (99, 5, [3.0, 0.0, 4.0]));
    }
}
