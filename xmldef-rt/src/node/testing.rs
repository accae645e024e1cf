//! A node for tests: in memory, with a clock that the test advances, and clients with no socket.

use std::fmt;
use std::ops::Deref;
use std::time::{Duration, SystemTime};

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use super::builder::NodeBuilder;
use super::core::Core;
use super::error::Result;
use super::handle::Node;
use super::job::Outcome;
use super::task::{Clock, Control};
use crate::connection::Status;
use crate::entity::{
    Answers, AskError, Entity, Exposed, Method, Replica, Replicas, Replicated, Uplink, World,
};
use crate::store::Store;
use crate::tokio::{Client, Peer, Router, Server, remote};

/// The time of day at which a test's clock starts: 2030-01-01, 00:00 UTC.
pub(crate) const FIRST_DAY: Duration = Duration::from_secs(1_893_456_000);

const PIPE_BYTES: usize = 1 << 20;

/// A [`Node`] on a database in memory, whose time stands still until it is [advanced](Self::advance).
/// It derefs to that node.
///
/// Calls and handlers run as they arrive, and are sent and saved with no tick in between. Timers,
/// each tick's hooks, lingering and the checkpoints that nobody waits for go by the clock.
///
/// `docs/node.md` has an example.
pub struct TestNode {
    node: Node,
    store: Store,
    time_of_day: SystemTime,
}

/// A client of a [`TestNode`], on a pipe in memory. It derefs to its replicas.
pub struct TestClient {
    peer: Peer<remote::Server>,
    replicas: Replicas,
    uplink: Uplink,
    /// Ends with the server's end of the connection.
    serving: Option<JoinHandle<()>>,
    controls: mpsc::WeakUnboundedSender<Control>,
}

impl TestNode {
    /// Starts the game on an empty database.
    pub async fn start(builder: NodeBuilder) -> Result<Self> {
        Self::start_with_database(builder, "sqlite::memory:").await
    }

    /// Starts the game on the database at `url`, to test it on the one that it is to run on.
    pub async fn start_with_database(builder: NodeBuilder, url: &str) -> Result<Self> {
        builder.check()?;
        let store = Box::pin(builder.database(url, false).open()).await?;
        Self::start_at(builder, store, SystemTime::UNIX_EPOCH + FIRST_DAY).await
    }

    async fn start_at(builder: NodeBuilder, store: Store, time_of_day: SystemTime) -> Result<Self> {
        let clock = Clock::Manual { now: Duration::ZERO, start: time_of_day };
        Ok(Self { node: builder.start_on(store.clone(), clock).await?, store, time_of_day })
    }

    /// For a node of a test's cluster, whose clock starts at this time since 1970.
    #[cfg(feature = "cluster")]
    pub(crate) fn of(node: Node, store: Store, time_of_day: Duration) -> Self {
        Self { node, store, time_of_day: SystemTime::UNIX_EPOCH + time_of_day }
    }

    /// The node, for the game's handlers.
    pub fn node(&self) -> Node {
        self.node.clone()
    }

    /// Lets so much time pass, tick by tick, and waits for the loads and checkpoints of each.
    pub async fn advance(&mut self, by: Duration) {
        self.time_of_day += by;
        advance(&self.node.shared.controls, by).await;
    }

    /// Runs `work` as a turn, and returns once all that it has asked of the database is done. It does
    /// not wait for a database that is [away](Self::set_database_away), unless the game has paused.
    ///
    /// # Panics
    ///
    /// If the turn is undone.
    pub async fn play<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> T {
        let turn = |core: &mut Core, reply| {
            let earlier_writes = core.world.stored_writes();
            core.run_handler(|world| Ok(Outcome::of(Result::Ok(work(world)))), reply, false);
            if core.world.stored_writes() != earlier_writes {
                core.checkpoint();
            }
        };
        let value: Result<T> = self.node.ask(turn).await;
        self.advance(Duration::ZERO).await;
        value.unwrap_or_else(|error| panic!("{error}"))
    }

    /// Takes the database away, or brings it back. Meanwhile loads fail, and no checkpoint lands.
    pub fn set_database_away(&self, is_away: bool) {
        let _ = self.node.shared.controls.send(Control::SetDatabaseAway(is_away));
    }

    /// Ends the node as a `kill -9` would, with no last checkpoint.
    pub async fn crash(&self) {
        let _ = self.node.shared.controls.send(Control::Crash);
        let _ = self.node.stopped().await;
        self.node.shut_servers_down(Duration::ZERO).await;
    }

    /// Stops the node unless it has stopped, and after `downtime` starts another on the same database.
    pub async fn restart(&mut self, builder: NodeBuilder, downtime: Duration) -> Result {
        self.set_database_away(false);
        let _ = self.node.stop().await;
        *self = Self::start_at(builder, self.store.clone(), self.time_of_day + downtime).await?;
        Ok(())
    }

    /// Connects a client to `server`, which [`Node::server`] has made.
    ///
    /// # Panics
    ///
    /// If the server refuses it.
    pub async fn connect(&self, server: &Server) -> TestClient {
        let client = self.connect_with(server, Router::new(), |client| client).await;
        client.unwrap_or_else(|status| panic!("{status}"))
    }

    /// Connects a client that goes on with the session of `earlier`.
    pub async fn resume(
        &self,
        server: &Server,
        earlier: &TestClient,
    ) -> std::result::Result<TestClient, Status> {
        let token = earlier.peer.resume_token().unwrap_or_default();
        self.connect_with(server, Router::new(), |client| client.resume(token)).await
    }

    /// Connects a client whose `pushes` handle what the server sends, and that `set_up` has changed.
    pub async fn connect_with(
        &self,
        server: &Server,
        pushes: Router<remote::Server>,
        set_up: impl FnOnce(Client) -> Client,
    ) -> std::result::Result<TestClient, Status> {
        let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
        let serving = Some(tokio::spawn(server.serve_stream(theirs)));
        let uplink = Uplink::new();
        let client = set_up(Client::new(server.contract().clone(), pushes.merge(uplink.router())));
        let peer = client.connect(ours).await?;
        let replicas = Replicas::of(self.node.shared.model.clone());
        let controls = self.node.shared.controls.downgrade();
        Ok(TestClient { peer, replicas, uplink, serving, controls })
    }
}

#[cfg(all(test, feature = "cluster"))]
impl TestNode {
    /// Gives `look` the core, even while the game is paused. It is `None` if the node has stopped.
    pub(crate) async fn inspect<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Core) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        let step = Box::new(|core: &mut Core| _ = reply.send(look(core)));
        let _ = self.node.shared.controls.send(Control::Inspect(step));
        answer.await.ok()
    }

    /// Holds the node's task as SIGSTOP would, until it is sent how far its clock has gone on.
    pub(crate) fn freeze(&self) -> oneshot::Sender<Duration> {
        let (thaw, thawed) = oneshot::channel();
        let _ = self.node.shared.controls.send(Control::Freeze(thawed));
        thaw
    }
}

impl TestClient {
    /// The server, for routes and to disconnect.
    pub fn peer(&self) -> &Peer<remote::Server> {
        &self.peer
    }

    /// The replicas, to give them behaviours.
    pub fn replicas_mut(&mut self) -> &mut Replicas {
        &mut self.replicas
    }

    /// The entity that this client had at the last [`sync`](Self::sync).
    ///
    /// # Panics
    ///
    /// If it has none, or that is no `E`.
    pub fn me<E: Entity + Replicated>(&self) -> Replica<'_, E> {
        self.replicas.own().unwrap_or_else(|| panic!("the client has no `{}`", E::NAME))
    }

    /// Waits until the server has run all that this client has sent, and the replicas show the world as
    /// it then is. While the game is paused, that is until it goes on.
    pub async fn sync(&mut self) {
        let echo = self.replicas.echo();
        let _ = self.until(echo).await;
    }

    /// Calls a method of this client's own entity, and [waits](Self::sync) until it has run.
    pub async fn call<E: Entity + Replicated>(&mut self, arguments: impl Method<E> + Exposed) {
        self.sync().await;
        self.me::<E>().call(arguments);
        self.sync().await;
    }

    /// Calls a method of this client's own entity, and waits for its answer.
    pub async fn ask<E: Entity + Replicated, M: Method<E> + Exposed + Answers>(
        &mut self,
        arguments: M,
    ) -> std::result::Result<M::Returns, AskError<M::Error>> {
        self.sync().await;
        let answer = self.me::<E>().ask_async(arguments);
        self.until(answer).await
    }

    /// Keeps the replicas up to date until `future` ends, as the answer of any replica's `ask_async` needs.
    ///
    /// # Panics
    ///
    /// If the server sends what does not decode.
    pub async fn until<T>(&mut self, future: impl Future<Output = T>) -> T {
        let mut future = std::pin::pin!(future);
        loop {
            let outcome = self.uplink.exchange(&mut self.replicas, &self.peer);
            if let Err(error) = outcome
                && self.peer.is_connected()
            {
                panic!("{error}");
            }
            tokio::select! {
                biased;
                output = &mut future => return output,
                () = self.uplink.arrival() => {}
                _ = self.peer.closed() => tokio::task::yield_now().await,
            }
        }
    }

    /// Ends the connection, and waits until the server knows.
    pub async fn disconnect(&mut self) {
        self.peer.disconnect("the test has ended this connection");
        self.peer.closed().await;
        self.sync().await;
        if let Some(serving) = self.serving.take() {
            let _ = serving.await;
        }
        if let Some(controls) = self.controls.upgrade() {
            advance(&controls, Duration::ZERO).await;
        }
    }
}

async fn advance(controls: &mpsc::UnboundedSender<Control>, by: Duration) {
    let (reply, done) = oneshot::channel();
    let _ = controls.send(Control::Advance(by, reply));
    let _ = done.await;
}

impl Deref for TestNode {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl Deref for TestClient {
    type Target = Replicas;

    fn deref(&self) -> &Replicas {
        &self.replicas
    }
}

impl fmt::Debug for TestNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestNode").field("time_of_day", &self.time_of_day).finish_non_exhaustive()
    }
}

impl fmt::Debug for TestClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestClient").field("replicas", &self.replicas).finish_non_exhaustive()
    }
}
