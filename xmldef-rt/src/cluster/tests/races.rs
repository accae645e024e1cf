//! Calls and callbacks under rare orders of events, each brought about step by step.

use std::time::Duration;

use super::game::{self, Avatar, Number, Property, base};
use crate::cluster::{Cluster, TestCluster};
use crate::entity::{Entity, Ref, World};
use crate::node;

/// Long enough for a link to send again, and for a paused call to be tried again.
const RETRIES: Duration = Duration::from_millis(2500);

/// A cluster in which Ann has been born on one node, and has no client.
struct Stage {
    cluster: TestCluster,
    ann: Ref<Avatar>,
}

impl Stage {
    /// The northern isle is on node 0.
    async fn start(nodes: usize, birthplace: usize) -> Self {
        let mut cluster = TestCluster::start(nodes, game::builder).await.unwrap();
        let ann = create(&mut cluster, birthplace, "ann").await;
        Self { cluster, ann }
    }

    async fn add(&mut self, set_up: impl FnOnce(Cluster) -> Cluster) -> usize {
        self.cluster.add(game::builder(), set_up).await.unwrap()
    }

    async fn turn(&mut self, node: usize, work: impl FnOnce(&mut World) + Send + 'static) {
        self.cluster[node].play(work).await;
        self.cluster.settle().await;
    }

    async fn send_ann_to(&mut self, isle: &'static str) {
        let ann = self.ann;
        let node = self.cluster.node_of(ann).await.unwrap();
        self.turn(node, move |world| world.enter_space(ann, world.find_space(isle).unwrap())).await;
    }

    async fn call_ann_from(&mut self, node: usize) {
        let ann = self.ann;
        self.turn(node, move |world| world.base_of(ann).call(base::Hear(Number { number: 7 })))
            .await;
    }

    fn set_watch_held(&self, node: usize, is_held: bool) {
        self.cluster.broker.set_watch_held(self.cluster.members[node].id.0, is_held);
    }

    /// Ann's values, once all has come to rest.
    async fn ann(&mut self) -> Avatar {
        self.cluster.advance(RETRIES).await;
        let ann = self.ann;
        let node = self.cluster.node_of(ann).await.unwrap();
        self.cluster[node].read(move |world| world.get(ann).unwrap().clone()).await.unwrap()
    }
}

pub fn set_route_cut(cluster: &TestCluster, from: usize, to: usize, is_cut: bool) {
    cluster.broker.set_route_cut(cluster.members[from].id.0, cluster.members[to].id.0, is_cut);
}

/// Has node 1 borrow an entity of node 0, and cuts the route by which it would give it back.
pub async fn borrow_and_keep<E: Entity>(cluster: &mut TestCluster, key: E::Property) {
    let broker = cluster.broker.clone();
    let lender = cluster.members[0].id.0;
    let borrower = cluster.members[1].id.0;
    let cut_route = move |_: &mut World, _: Ref<E>| {
        broker.set_route_cut(borrower, lender, true);
        node::Result::Ok(())
    };
    let node = cluster[1].node();
    cluster.until(node.checkout(key, cut_route)).await.unwrap();
}

pub async fn create(cluster: &mut TestCluster, index: usize, name: &str) -> Ref<Avatar> {
    let mut values = Avatar::default();
    values.cell.name = name.into();
    let node = cluster[index].node();
    cluster.until(node.create(values, |_, avatar| node::Result::Ok(avatar))).await.unwrap()
}

#[tokio::test]
async fn a_call_is_not_lost_to_a_node_that_left_before_its_sender_joined() {
    let mut stage = Stage::start(4, 0).await;
    stage.send_ann_to("north").await;
    for node in [2, 3, 1] {
        stage.cluster.move_space("north", node).await;
    }
    stage.cluster.move_space("south", 2).await;
    stage.cluster.stop(3).await.unwrap();
    stage.cluster.stop(0).await.unwrap();
    let newcomer = stage.add(|settings| settings).await;

    // To the search, node 1 says that Ann is moving, and node 2 that she is on node 3.
    set_route_cut(&stage.cluster, 1, 2, true);
    stage.send_ann_to("south").await;
    stage.call_ann_from(newcomer).await;
    set_route_cut(&stage.cluster, 1, 2, false);
    assert_eq!(stage.ann().await.base.heard, [7]);
}

#[tokio::test]
async fn a_call_is_not_lost_to_a_node_that_said_goodbye_before_its_sender_joined() {
    let mut stage = Stage::start(2, 1).await;
    let gateway = stage.add(Cluster::without_world).await;
    // Node 1 keeps its key until the gateway has had its goodbye.
    set_route_cut(&stage.cluster, 1, gateway, true);
    let leaver = stage.cluster[1].node();
    let stopping = tokio::spawn(async move { leaver.stop().await });
    stage.cluster.advance(Duration::from_millis(500)).await;
    assert!(!stopping.is_finished());

    // The newcomer sees the key go, but never sees it say that the node has left.
    let newcomer = stage.add(|settings| settings).await;
    stage.set_watch_held(newcomer, true);
    stage.call_ann_from(newcomer).await;
    set_route_cut(&stage.cluster, 1, gateway, false);
    stage.cluster.until(stopping).await.unwrap().unwrap();
    stage.set_watch_held(newcomer, false);
    assert_eq!(stage.ann().await.base.heard, [7]);
}

#[tokio::test]
async fn a_search_asks_an_heir_whose_key_it_has_not_seen() {
    let mut stage = Stage::start(1, 0).await;
    let gateway = stage.add(Cluster::without_world).await;
    stage.set_watch_held(gateway, true);
    let heir = stage.add(|settings| settings).await;
    set_route_cut(&stage.cluster, heir, gateway, true);
    stage.cluster.stop(0).await.unwrap();

    stage.call_ann_from(gateway).await;
    set_route_cut(&stage.cluster, heir, gateway, false);
    stage.set_watch_held(gateway, false);
    assert_eq!(stage.ann().await.base.heard, [7]);
}

#[tokio::test]
async fn the_late_answer_to_one_move_does_not_end_the_next() {
    let mut stage = Stage::start(4, 0).await;
    stage.cluster.move_space("south", 1).await;
    set_route_cut(&stage.cluster, 1, 0, true);
    stage.send_ann_to("south").await;
    stage.cluster.move_space("south", 2).await;
    stage.send_ann_to("north").await;
    assert_eq!(stage.cluster.node_of(stage.ann).await, Some(0));

    set_route_cut(&stage.cluster, 0, 2, true);
    stage.send_ann_to("south").await;
    set_route_cut(&stage.cluster, 1, 0, false);
    stage.cluster.advance(Duration::from_secs(1)).await;
    stage.call_ann_from(3).await;
    set_route_cut(&stage.cluster, 0, 2, false);
    assert_eq!(stage.ann().await.base.heard, [7]);
}

/// Has a request of Ann's reach her node while she is lent to another, and gives her values in the end.
async fn ask_while_lent(ask: impl FnOnce(&mut World, Ref<Avatar>) + Send + 'static) -> Avatar {
    let mut stage = Stage::start(2, 0).await;
    let ann = stage.ann;
    borrow_and_keep::<Avatar>(&mut stage.cluster, Property::Name("ann".into())).await;
    let ask_as_ann = move |world: &mut World| {
        assert!(world.is_lent(ann.id()));
        world.note_waiting_method(ann.id()).unwrap().finish_now(world, |world| ask(world, ann));
    };
    stage.turn(0, ask_as_ann).await;
    set_route_cut(&stage.cluster, 1, 0, false);
    stage.ann().await
}

fn add_gold(world: &mut World, avatar: Ref<Avatar>) {
    let mut avatar = world.base(avatar).unwrap();
    avatar.set_gold(avatar.gold + 5);
}

fn create_and_add_gold(world: &mut World, ann: Ref<Avatar>, name: &str, is_free: bool) {
    let mut values = Avatar::default();
    values.cell.name = name.into();
    world.create_stored(values, move |world, created| {
        assert_eq!(created.is_ok(), is_free);
        add_gold(world, ann);
    });
}

#[tokio::test]
async fn a_creation_waits_while_the_entity_that_asks_is_lent() {
    let ann = ask_while_lent(|world, ann| create_and_add_gold(world, ann, "bob", true)).await;
    assert_eq!(ann.base.gold, 105);
}

#[tokio::test]
async fn the_refund_for_a_failed_creation_waits_while_its_entity_is_lent() {
    let ann = ask_while_lent(|world, ann| create_and_add_gold(world, ann, "ann", false)).await;
    assert_eq!(ann.base.gold, 105);
}

#[tokio::test]
async fn a_new_unique_value_waits_while_its_entity_is_lent() {
    let rename = |world: &mut World, ann| {
        world.set_unique(ann, Property::Name("anna".into()), move |world, outcome| {
            outcome.unwrap();
            add_gold(world, ann);
        });
    };
    let ann = ask_while_lent(rename).await;
    assert_eq!(ann.cell.name, "anna");
    assert_eq!(ann.base.gold, 105);
}

#[tokio::test]
async fn the_answer_to_an_ask_of_a_callback_waits_while_its_entity_is_lent() {
    let mut stage = Stage::start(3, 0).await;
    let ann = stage.ann;
    let bob = create(&mut stage.cluster, 2, "bob").await;
    borrow_and_keep::<Avatar>(&mut stage.cluster, Property::Name("ann".into())).await;
    let ask = move |world: &mut World| {
        world
            .base_of(bob)
            .ask(base::Echo(Number { number: 1 }), move |world, _| add_gold(world, ann));
    };
    stage
        .turn(0, move |world| world.note_waiting_method(ann.id()).unwrap().finish_now(world, ask))
        .await;
    set_route_cut(&stage.cluster, 1, 0, false);
    assert_eq!(stage.ann().await.base.gold, 105);
}
