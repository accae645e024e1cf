//! What a node needs of the cluster that it is part of. A lone node has none.

use std::task::{Context, Poll};

use bytes::Bytes;
use tokio::sync::oneshot;

use super::core::Core;
use super::error::Result;
use super::job::Boxed;
use crate::tokio::remote::Link;
use crate::tokio::{Server, Transport};

/// Loads the singletons, opens the spaces and runs the game's `on_start`. One node does so for all.
pub(crate) type Founding = Box<dyn FnOnce() -> Boxed<Result> + Send>;

/// The node's task calls these between the events of its own.
pub(crate) trait Cluster: Send {
    /// Ready when something has come that [`work`](Self::work) is to deal with.
    fn poll_news(&mut self, context: &mut Context<'_>) -> Poll<()>;

    /// Deals with the news, the core's errands and the time.
    fn work(&mut self, core: &mut Core);

    /// Whether [`flush`](Self::flush) has anything to send. It waits until the task has nothing else
    /// to do, so that one message to the broker carries many.
    fn has_output(&self) -> bool;

    fn flush(&mut self, core: &Core);

    /// Begins to hand the world to the other nodes.
    fn drain(&mut self, core: &mut Core);

    /// Whether all is handed over that can be.
    fn is_drained(&self, core: &Core) -> bool;

    /// From now on the node takes and lends no entity, as it is about to put its own away.
    fn close(&mut self);

    /// Begins to leave, now that the last checkpoint has landed.
    fn leave(&mut self, core: &mut Core);

    fn has_left(&self) -> bool;
}

/// What a node's handle can ask of its cluster, from any task. A node that has stopped gives no reply.
pub(crate) trait OtherNodes: Send + Sync {
    fn serve_servers(&self, server: Server<Link>);

    /// The number of a node that has handlers for servers, and if possible serves `target`.
    fn find_server(&self, target: Option<String>) -> oneshot::Receiver<Option<u64>>;

    fn dial(&self, node: u64) -> oneshot::Receiver<Box<dyn Transport>>;

    /// Pushes to each client that has a session, but those that are `served`, which are in order.
    fn broadcast(&self, route_id: u32, body: Bytes, served: Vec<u64>);

    /// How many sessions the other nodes had a moment ago.
    fn session_count(&self) -> usize;
}
