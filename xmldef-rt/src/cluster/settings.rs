//! Which cluster a node joins, and what it does there.

use std::time::Duration;

use super::bus::Broker;
use super::link::MAX_MESSAGE;
use super::records::NodeId;
use crate::node::{NodeError, Result};

/// The most targets that one node serves, and the most bytes in one's name or in a node's.
const MAX_TARGETS: usize = 256;
const MAX_NAME_BYTES: usize = 255;

/// A cluster, as one of its nodes [joins](crate::node::NodeBuilder::join) it.
///
/// ```
/// use xmldef_rt::cluster::{Broker, Cluster};
///
/// let broker = Broker::in_memory();
/// let world = Cluster::new(broker.clone());
/// let chat = Cluster::new(broker).without_world().serve("chat");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Cluster {
    pub(super) broker: Broker,
    pub(super) name: Option<String>,
    pub(super) node_name: String,
    pub(super) has_world: bool,
    pub(super) targets: Vec<String>,
    pub(super) lease: Duration,
    /// The most bytes in a message to another node. Only tests lower it.
    pub(super) max_message: usize,
    /// For tests: whether each new space goes to another node, whatever the load.
    pub(super) scatters: bool,
    /// For tests, whose clock stands still while a node joins: the nodes that run.
    pub(super) running_nodes: Option<Vec<NodeId>>,
    #[cfg(test)]
    pub(super) broken_rule: Option<MoveRule>,
}

/// The rules that keep calls in order while entities move. The simulation shows that each is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MoveRule {
    /// A call carries its target's count of moves, and is refused if that is not the present one.
    CountMoves,
    /// An entity leaves only once its own calls are accepted.
    WaitForOwnCalls,
    /// A local call queues behind its sender's unaccepted calls to the same entity.
    QueueLocalCalls,
    /// The old node tells the new address only once the arrival is confirmed.
    RevealAfterArrival,
}

impl Cluster {
    /// The cluster of this game at `broker`. It is named after the schema's `packageId`.
    pub fn new(broker: Broker) -> Self {
        Self {
            broker,
            name: None,
            node_name: format!("process {}", std::process::id()),
            has_world: true,
            targets: Vec::new(),
            lease: Duration::from_secs(15),
            max_message: MAX_MESSAGE,
            scatters: false,
            running_nodes: None,
            #[cfg(test)]
            broken_rule: None,
        }
    }

    /// Names the cluster, so that several of one game can share a broker. Each needs its own database.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Names this node in logs and in `xmldef cluster`.
    pub fn node_name(self, name: impl Into<String>) -> Self {
        Self { node_name: name.into(), ..self }
    }

    /// Keeps spaces and singletons off this node, which is then only a gateway or serves its targets.
    pub fn without_world(self) -> Self {
        Self { has_world: false, ..self }
    }

    /// Has this node serve the routes with this `target`. Those of a target that no node serves run
    /// where the client's entity is.
    pub fn serve(mut self, target: impl Into<String>) -> Self {
        self.targets.push(target.into());
        self
    }

    /// Sets how long this node may be silent before the others take it for dead: 15 s.
    ///
    /// It pauses after four fifths of that. A broker's election takes up to 8 s, and a shorter lease
    /// pauses the game during one.
    pub fn lease(self, lease: Duration) -> Self {
        Self { lease, ..self }
    }

    pub(super) fn check(&self) -> Result {
        if !(Duration::from_secs(1)..=Duration::from_secs(3600)).contains(&self.lease) {
            let lease = self.lease;
            return Err(NodeError::faulty(format_args!(
                "`lease` must be from 1 s to 1 h, not {lease:?}"
            )));
        }
        if self.targets.len() > MAX_TARGETS {
            return Err(NodeError::faulty(format_args!(
                "a node serves at most {MAX_TARGETS} targets"
            )));
        }
        for name in self.targets.iter().chain([&self.node_name]) {
            if name.len() > MAX_NAME_BYTES {
                let fault =
                    format!("the name of a node or a target has over {MAX_NAME_BYTES} bytes");
                return Err(NodeError::faulty(fault));
            }
        }
        Ok(())
    }

    #[cfg(test)]
    pub(super) fn obeys(&self, rule: MoveRule) -> bool {
        self.broken_rule != Some(rule)
    }

    #[cfg(not(test))]
    pub(super) fn obeys(&self, _: MoveRule) -> bool {
        true
    }
}
