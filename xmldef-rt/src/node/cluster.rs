//! What a node needs of the cluster that it is part of. A lone node has none.

use std::task::{Context, Poll};

use super::core::Core;
use super::error::Result;
use super::job::Boxed;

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
