//! A small game of isles, between which avatars travel.

use std::time::Duration;

pub use protocol::entities::avatar::{self, Avatar, Property, base};
pub use protocol::entities::bank::{self, Bank};
pub use protocol::entities::crab::Crab;
pub use protocol::routes;
pub use protocol::world::{Name, Number};

use crate::base::RowRef;
use crate::cluster::TestCluster;
use crate::entity::{Ref, SpaceId, World};
use crate::node::{self, Node, NodeBuilder, TestClient};
use crate::tokio::{Peer, Router, Server};

pub mod protocol {
    xmldef_macros::include_xmldef!("src/cluster/tests/schema/manifest.xml");
}

pub const ISLES: [&str; 2] = ["north", "south"];

/// Long enough for the others to take a node for dead, and to take over.
pub const FAILOVER: Duration = Duration::from_secs(20);

struct Rules;

impl avatar::BaseBehaviour for Rules {
    fn arrived(&mut self, this: &mut avatar::Base<'_>) {
        this.set_arrivals(this.arrivals + 1);
    }

    /// Any other name than an isle's is that of a new instance.
    fn travel(&mut self, this: &mut avatar::Base<'_>, travel: Name) {
        let avatar = this.to_ref();
        let world = this.world_mut();
        let space = world.find_space(&travel.name).unwrap_or_else(|| {
            let instance = world.create_instance(&travel.name).unwrap();
            add_crab(world, instance);
            instance
        });
        world.enter_space(avatar, space);
    }

    fn hear(&mut self, this: &mut avatar::Base<'_>, hear: Number) {
        this.edit_heard().push(hear.number);
    }

    fn echo(&mut self, _: &mut avatar::Base<'_>, echo: Number) -> Number {
        echo
    }

    fn measure(&mut self, _: &mut avatar::Base<'_>, text: Name) -> Number {
        Number { number: text.name.len() as u32 }
    }

    fn give_and_go(&mut self, this: &mut avatar::Base<'_>, call: base::GiveAndGo) {
        let giver = this.to_ref();
        let to = call.to;
        this.world().base_of_row(to).ask(base::Echo(Number { number: 30 }), move |world, echo| {
            let gold = echo.unwrap().number;
            world.checkout_row(to, move |world, to| pay(world, giver, to.unwrap(), gold));
        });
        self.travel(this, Name { name: call.place });
    }

    fn give(&mut self, this: &mut avatar::Base<'_>, give: base::Give) {
        let giver = this.to_ref();
        this.world().checkout_row(give.to, move |world, receiver| {
            if let Ok(receiver) = receiver {
                pay(world, giver, receiver, give.gold);
            }
        });
    }
}

impl bank::BaseBehaviour for Rules {
    fn count(&mut self, this: &mut bank::Base<'_>, _: bank::base::Count) -> Number {
        this.set_deposits(this.deposits + 1);
        Number { number: this.deposits }
    }
}

fn pay(world: &mut World, from: Ref<Avatar>, to: Ref<Avatar>, gold: u32) {
    let Some(mut payer) = world.base(from) else { return };
    let Some(left) = payer.gold.checked_sub(gold) else { return };
    payer.set_gold(left);
    let mut payee = world.base(to).unwrap();
    payee.set_gold(payee.gold + gold);
}

fn add_crab(world: &mut World, space: SpaceId) {
    let mut crab = Crab::default();
    crab.cell.isle = world.space_name(space).unwrap().into();
    let crab = world.create(crab);
    world.enter_space(crab, space);
}

pub fn builder() -> NodeBuilder {
    let mut world = World::new(&protocol::entities::SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Rules));
    world.base_behaviour::<Bank>(|| Box::new(Rules));
    Node::builder(world, protocol::DESCRIPTOR)
        .singleton::<Bank>()
        .space(ISLES[0], add_crab)
        .space(ISLES[1], add_crab)
        .place(|world, avatar: Ref<Avatar>| {
            world.enter_space(avatar, world.find_space(ISLES[0]).unwrap())
        })
}

pub fn server(node: &Node) -> Server {
    async fn gold_of(node: &Node, peer: &Peer) -> node::Result<Number> {
        let look = |world: &mut World, avatar: Ref<Avatar>| {
            Ok(Number { number: world.get(avatar).unwrap().base.gold })
        };
        node.with_entity(peer, look).await
    }

    let for_logins = node.clone();
    let for_purses = node.clone();
    let router = Router::new()
        .on_call(routes::AccountLogin, move |peer: Peer, login: Name| {
            let node = for_logins.clone();
            async move {
                node.attach_or_create(&peer, Property::Name(login.name), Avatar::default()).await?;
                Ok(gold_of(&node, &peer).await?)
            }
        })
        .on_call(routes::PurseLook, move |peer: Peer, _| {
            let node = for_purses.clone();
            async move { Ok(gold_of(&node, &peer).await?) }
        });
    node.server(protocol::handlers::contract(), router).unwrap()
}

/// A cluster of the game, with each node's server. The northern isle is on node 0, and the southern on node 1.
pub struct Game {
    pub cluster: TestCluster,
    pub servers: Vec<Server>,
}

impl Game {
    pub async fn start(nodes: usize) -> Self {
        let mut cluster = TestCluster::start(nodes, builder).await.unwrap();
        let servers = Vec::from_iter((0..nodes).map(|index| server(&cluster[index])));
        cluster.move_space(ISLES[1], 1).await;
        Self { cluster, servers }
    }

    pub async fn log_in(&mut self, gateway: usize, name: &str) -> TestClient {
        let mut client = self.cluster[gateway].connect(&self.servers[gateway]).await;
        let login = client.peer().call::<routes::AccountLogin>(&Name { name: name.into() });
        self.cluster.until(login).await.unwrap();
        self.sync(&mut client).await;
        client
    }

    pub async fn sync(&mut self, client: &mut TestClient) {
        self.cluster.settle().await;
        self.cluster.until(client.sync()).await;
    }

    pub async fn travel(&mut self, client: &mut TestClient, place: &str) {
        self.cluster.until(client.call::<Avatar>(base::Travel(Name { name: place.into() }))).await;
        self.sync(client).await;
    }

    pub async fn row_of(&mut self, client: &TestClient) -> RowRef<Avatar> {
        let id = client.me::<Avatar>().id();
        let node = self.node_of(client).await.unwrap();
        let look = move |world: &World| world.row_of(world.find::<Avatar>(id).unwrap()).unwrap();
        self.cluster[node].read(look).await.unwrap()
    }

    pub async fn node_of(&mut self, client: &TestClient) -> Option<usize> {
        self.cluster.node_of(client.me::<Avatar>().id()).await
    }
}

/// The isles of the crabs that the client sees.
pub fn crabs(client: &TestClient) -> Vec<String> {
    client.all::<Crab>().map(|crab| crab.isle.clone()).collect()
}
