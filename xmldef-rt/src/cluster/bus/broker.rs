//! The choice of a broker.

use std::sync::Arc;

use super::contract::Bus;
use super::memory::MemoryBroker;
use crate::cluster::error::BusError;

/// Where the nodes of a cluster meet. Clones name the same broker.
#[derive(Clone, Debug)]
pub struct Broker {
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Memory(MemoryBroker),
}

impl Broker {
    /// A broker inside this process, for nodes that run as its threads. Give each node a clone.
    pub fn in_memory() -> Self {
        Self::from_memory(MemoryBroker::immediate())
    }

    /// A broker that a simulation keeps control of.
    pub(crate) fn from_memory(memory: MemoryBroker) -> Self {
        Self { kind: Kind::Memory(memory) }
    }

    /// Connects to the cluster of that name, and makes its bucket if there is none.
    pub(crate) async fn connect(&self, cluster_name: &str) -> Result<Arc<dyn Bus>, BusError> {
        match &self.kind {
            Kind::Memory(memory) => Ok(Arc::new(memory.connect(cluster_name))),
        }
    }
}
