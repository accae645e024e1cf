//! Several test nodes as one cluster: in memory, and on one clock that the test advances.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::bus::{Broker, MemoryBroker};
use super::join::{begin_to_join, until_ready};
use super::member::Steps;
use super::records::NodeId;
use super::settings::Cluster;
use crate::entity::EntityId;
use crate::node::{Clock, FIRST_DAY, NodeBuilder, Result, TestNode};
use crate::store::Store;

/// The clock goes on by so much at a time, on all nodes in turn.
pub(super) const STEP: Duration = Duration::from_millis(50);

/// How much of the test's time [`TestCluster::until`] lets pass.
const PATIENCE: Duration = Duration::from_secs(120);

/// How many rounds in a row must pass with no message before the nodes count as at rest.
const QUIET_ROUNDS: usize = 3;

/// A game on several [`TestNode`]s, which share a database and a broker in memory. Index it for a node.
///
/// Each space that a rule creates goes to another node, whatever the load, so a rule that takes an
/// entity for local fails here as it would on real machines. See [the module](super) for an example.
pub struct TestCluster {
    pub(super) broker: MemoryBroker,
    pub(super) database: String,
    pub(super) members: Vec<TestMember>,
    pub(super) elapsed: Duration,
}

pub(super) struct TestMember {
    pub node: TestNode,
    pub store: Store,
    pub id: NodeId,
    pub steps: Steps,
    pub is_running: bool,
}

impl TestCluster {
    /// Starts `count` nodes, each from what `builder` gives, on an empty database.
    pub async fn start(count: usize, builder: impl Fn() -> NodeBuilder) -> Result<Self> {
        let mut cluster = Self::on(MemoryBroker::immediate(), Store::shared_memory_url());
        for _ in 0..count {
            cluster.add(builder(), |settings| settings).await?;
        }
        Ok(cluster)
    }

    pub(super) fn on(broker: MemoryBroker, database: String) -> Self {
        Self { broker, database, members: Vec::new(), elapsed: Duration::ZERO }
    }

    /// Starts one more node, whose settings `set_up` may change, and returns its index.
    pub async fn add(
        &mut self,
        builder: NodeBuilder,
        set_up: impl FnOnce(Cluster) -> Cluster,
    ) -> Result<usize> {
        let index = self.members.len();
        let ready = self.begin_to_add(builder, set_up).await?;
        let node = self.members[index].node.node();
        self.until(until_ready(&node, ready)).await?;
        self.settle().await;
        Ok(index)
    }

    /// Starts one more node, and returns what is told once that is ready.
    pub(super) async fn begin_to_add(
        &mut self,
        builder: NodeBuilder,
        set_up: impl FnOnce(Cluster) -> Cluster,
    ) -> Result<oneshot::Receiver<()>> {
        let index = self.members.len();
        let settings = Cluster::new(Broker::from_memory(self.broker.clone()))
            .node_name(format!("node {index}"));
        let running = self.members.iter().filter(|member| member.is_running);
        let running_nodes = Some(running.map(|member| member.id).collect());
        let settings = set_up(Cluster { scatters: true, running_nodes, ..settings });
        let time_of_day = FIRST_DAY + self.elapsed;
        let clock = Clock::Manual {
            now: Duration::ZERO,
            start: std::time::SystemTime::UNIX_EPOCH + time_of_day,
        };
        let url = self.database.clone();
        let mut joining = Box::pin(begin_to_join(builder, settings, &url, clock));
        // It waits for the database, and not for the clock.
        let joined = loop {
            tokio::select! {
                biased;
                joined = &mut joining => break joined?,
                () = tokio::time::sleep(Duration::from_millis(1)) => self.broker.next_step(),
            }
            self.broker.deliver();
        };
        let node = TestNode::of(joined.node.clone(), joined.store.clone(), time_of_day);
        self.members.push(TestMember {
            node,
            store: joined.store,
            id: joined.id,
            steps: joined.steps,
            is_running: true,
        });
        Ok(joined.ready)
    }

    /// Lets so much time pass on all nodes, tick by tick, and waits for all that follows from each.
    pub async fn advance(&mut self, by: Duration) {
        let mut left = by;
        self.settle().await;
        while !left.is_zero() {
            let step = left.min(STEP);
            left -= step;
            self.pass(step).await;
            self.settle().await;
        }
    }

    /// Moves each node's clock on, and delivers nothing.
    pub(super) async fn pass(&mut self, step: Duration) {
        self.elapsed += step;
        self.broker.next_step();
        for member in self.members.iter_mut().filter(|member| member.is_running) {
            member.node.advance(step).await;
        }
    }

    /// Lets each node deal with what it has, and takes each message one hop. Says whether any moved.
    pub(super) async fn round(&mut self) -> bool {
        let before = self.broker.counters();
        for member in self.members.iter_mut().filter(|member| member.is_running) {
            member.node.advance(Duration::ZERO).await;
        }
        let has_delivered = self.broker.deliver();
        tokio::task::yield_now().await;
        has_delivered || self.broker.counters() != before
    }

    /// Waits until no node has anything left to do at the present time.
    pub async fn settle(&mut self) {
        let mut quiet_rounds = 0;
        while quiet_rounds < QUIET_ROUNDS {
            quiet_rounds = if self.round().await { 0 } else { quiet_rounds + 1 };
        }
    }

    /// Lets time pass until `future` ends, for what must outwait a lease or a retry.
    ///
    /// # Panics
    ///
    /// If it has not ended after two minutes of the test's time.
    pub async fn until<T>(&mut self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        let deadline = self.elapsed + PATIENCE;
        loop {
            for _ in 0..QUIET_ROUNDS {
                if let Some(output) = future.as_mut().now_or_never() {
                    return output;
                }
                self.settle().await;
            }
            assert!(
                self.elapsed < deadline,
                "a future has not ended within {PATIENCE:?} of the test's time"
            );
            self.advance(STEP).await;
        }
    }

    /// The index of the node on which an entity lives now.
    pub async fn node_of(&mut self, entity: impl Into<EntityId>) -> Option<usize> {
        let entity = entity.into();
        self.settle().await;
        for (index, member) in
            self.members.iter().enumerate().filter(|(_, member)| member.is_running)
        {
            if member.node.read(move |world| world.is_here(entity)).await == Ok(true) {
                return Some(index);
            }
        }
        None
    }

    /// Moves the space that has this name to the node at `index`, with all that is in it.
    pub async fn move_space(&mut self, name: &str, index: usize) {
        let to = self.members[index].id;
        for member in &self.members {
            let name = name.to_owned();
            member.steps.push(move |member, core| {
                if let Some(space) = core.world.find_space(&name) {
                    member.hand_space_to(core, space, to);
                }
            });
        }
        self.settle().await;
    }

    /// Ends the node at `index` as a `kill -9` would. The others take over once its lease has run out.
    pub async fn crash(&mut self, index: usize) {
        let member = &mut self.members[index];
        member.is_running = false;
        member.store.abandon();
        member.node.crash().await;
    }

    /// Stops the node at `index` as SIGTERM would: it hands its world to the others first.
    pub async fn stop(&mut self, index: usize) -> Result {
        let node = self.members[index].node.node();
        let outcome = self.until(node.stop()).await;
        self.members[index].is_running = false;
        self.settle().await;
        outcome
    }
}

impl Index<usize> for TestCluster {
    type Output = TestNode;

    fn index(&self, index: usize) -> &TestNode {
        &self.members[index].node
    }
}

impl IndexMut<usize> for TestCluster {
    fn index_mut(&mut self, index: usize) -> &mut TestNode {
        &mut self.members[index].node
    }
}

impl fmt::Debug for TestCluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestCluster").field("nodes", &self.members.len()).finish_non_exhaustive()
    }
}
