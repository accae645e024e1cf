//! The game that these tests play, and short ways to play it.

mod rules;

use std::ops::{Deref, DerefMut};
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
pub use rules::{GATE, Log, builder, router, world};
pub use xmldef_rt::RowRef;
pub use xmldef_rt::connection::Code;
pub use xmldef_rt::entity::{AskError, Ref, World};
pub use xmldef_rt::node::{self, Node, NodeErrorKind, NodeSettings, TestClient, TestNode};
use xmldef_rt::tokio::{Peer, Server};
pub use xmldef_tests::bazaar::entities::trader::base::{Earn, Jot, Pay, Receive, Retire};
pub use xmldef_tests::bazaar::entities::trader::{Property, Trader};
pub use xmldef_tests::bazaar::market::{Mishap, Payment, Purse, Text};
pub use xmldef_tests::bazaar::{handlers, routes};

use crate::store::Database;

pub const SECOND: Duration = Duration::from_secs(1);

/// Far more than any of these tests takes on a busy machine.
const DEADLINE: Duration = Duration::from_secs(300);

/// Makes a test of each function, which fails where it would hang.
macro_rules! in_time {
    ($(async fn $name:ident() $body:block)*) => {$(
        #[tokio::test]
        async fn $name() {
            crate::node::game::within_deadline(async $body).await;
        }
    )*};
}
pub(crate) use in_time;

pub async fn within_deadline<T>(test: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, test).await.expect("the test hangs")
}

/// The bazaar on a [`TestNode`], to which it derefs.
pub struct Game {
    node: TestNode,
    pub server: Server,
    pub log: Log,
}

impl Game {
    pub async fn start() -> Self {
        Self::start_at("sqlite::memory:").await
    }

    pub async fn on(database: &Database) -> Self {
        Self::start_at(&database.url).await
    }

    async fn start_at(url: &str) -> Self {
        let log = Log::default();
        let node = TestNode::start_with_database(builder(&log), url).await.unwrap();
        Self { server: server(&node), node, log }
    }

    pub async fn restart_after(&mut self, downtime: Duration) {
        self.node.restart(builder(&self.log), downtime).await.unwrap();
        self.server = server(&self.node);
    }

    pub async fn crash_and_restart(&mut self) {
        self.node.crash().await;
        self.restart_after(Duration::ZERO).await;
    }

    /// Creates a trader who is live, and has no session.
    pub async fn add(&self, player: &str, gold: u32) -> RowRef<Trader> {
        let row = add(self, player, gold).await.unwrap();
        self.log.take();
        row
    }

    /// Creates a trader who is only in the database.
    pub async fn add_offline(&mut self, player: &str, gold: u32) -> RowRef<Trader> {
        let row = self.add(player, gold).await;
        self.put_away(row).await;
        self.durable().await.unwrap();
        self.log.take();
        row
    }

    pub async fn put_away(&mut self, row: RowRef<Trader>) {
        self.with(row, |world, trader| world.destroy(trader)).await;
    }

    /// Runs a turn on a trader who is live.
    pub async fn with<T: Send + 'static>(
        &mut self,
        row: RowRef<Trader>,
        work: impl FnOnce(&mut World, Ref<Trader>) -> T + Send + 'static,
    ) -> T {
        self.play(move |world| work(world, world.live(row).unwrap())).await
    }

    /// Sets the gold of a live trader, with nobody waiting for that to be durable.
    pub async fn earn_unawaited(&mut self, row: RowRef<Trader>, gold: u32) {
        self.with(row, move |world, trader| {
            world.base_of(trader).call_after(Duration::ZERO, Earn(Purse { gold }));
        })
        .await;
        self.advance(NodeSettings::default().tick).await;
    }

    pub async fn is_live(&self, row: RowRef<Trader>) -> bool {
        self.read(move |world| world.live(row).is_some()).await.unwrap()
    }

    pub async fn login(&self, player: &str) -> TestClient {
        let mut client = self.connect(&self.server).await;
        client.peer().call::<routes::MarketLogin>(&text(player)).await.unwrap();
        client.sync().await;
        client
    }

    /// Connects a client that does not log in, and returns the server's end too.
    pub async fn stranger(&self) -> (TestClient, Peer) {
        connect_with_peer(self, self.server.clone()).await
    }

    /// Whether `future` still waits once the node has done all that it can.
    pub async fn is_waiting(&mut self, future: &mut (impl Future + Unpin)) -> bool {
        let mut future = pin!(future);
        for _ in 0..8 {
            if future.as_mut().now_or_never().is_some() {
                return false;
            }
            self.advance(Duration::ZERO).await;
        }
        true
    }
}

impl Deref for Game {
    type Target = TestNode;

    fn deref(&self) -> &TestNode {
        &self.node
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut TestNode {
        &mut self.node
    }
}

pub fn server(node: &Node) -> Server {
    node.server(handlers::contract(), router(node)).unwrap()
}

/// Connects a client, and returns the server's end too.
pub async fn connect_with_peer(node: &TestNode, server: Server) -> (TestClient, Peer) {
    let (sender, mut peers) = tokio::sync::mpsc::unbounded_channel();
    let client = node.connect(&server.on_connect(move |peer| sender.send(peer).unwrap())).await;
    (client, peers.recv().await.unwrap())
}

pub fn name(name: &str) -> Property {
    Property::Name(name.into())
}

pub fn text(text: &str) -> Text {
    Text { text: text.into() }
}

pub fn trader(player: &str, gold: u32) -> Trader {
    let mut trader = Trader::default();
    trader.cell.name = player.into();
    trader.base.gold = gold;
    trader
}

pub fn payment(to: RowRef<Trader>, gold: u32) -> Payment {
    Payment { to: to.number(), gold, ..Payment::default() }
}

pub fn kind<T>(outcome: node::Result<T>) -> Option<NodeErrorKind> {
    outcome.err().map(|error| error.kind())
}

pub async fn add(node: &Node, player: &str, gold: u32) -> node::Result<RowRef<Trader>> {
    node.create(trader(player, gold), |world, trader| Ok(world.row_of(trader).unwrap())).await
}

/// Checks a trader out.
pub async fn values(node: &Node, player: &str) -> node::Result<Trader> {
    let copy = |world: &mut World, trader: Ref<Trader>| Ok(world.get(trader).unwrap().clone());
    node.checkout(name(player), copy).await
}

pub async fn gold(node: &Node, player: &str) -> u32 {
    values(node, player).await.unwrap().base.gold
}

/// Adds to a trader's gold, and waits until that is durable.
pub fn grant(node: &Node, player: &str, gold: u32) -> BoxFuture<node::Result<u32>> {
    let node = node.clone();
    let key = name(player);
    let grant = move |world: &mut World, trader: Ref<Trader>| {
        let mut trader = world.base(trader).unwrap();
        trader.set_gold(trader.gold + gold);
        Ok(trader.gold)
    };
    Box::pin(async move { node.checkout(key, grant).await })
}

pub type BoxFuture<T> = futures_util::future::BoxFuture<'static, T>;

/// The gold of each trader in the database, in the order of their rows.
pub async fn stored_gold(node: &Node) -> Vec<u32> {
    let page = node.query::<Trader>().select(Property::Gold).fetch(1000).await.unwrap();
    page.rows.iter().map(|found| found.get(Property::Gold).unwrap()).collect()
}

pub async fn live_count(node: &Node) -> usize {
    node.read(|world| world.all::<Trader>().count()).await.unwrap()
}

/// Settings with which a node on the real clock keeps a test short.
pub fn quick_settings() -> NodeSettings {
    let mut settings = NodeSettings::default();
    settings.tick = Duration::from_millis(2);
    settings
}

pub async fn real_node(url: &str, log: &Log) -> Node {
    builder(log).settings(quick_settings()).start(url).await.unwrap()
}
