//! What carries a cluster's messages and holds its keys.

mod broker;
mod contract;
mod memory;
#[cfg(feature = "nats")]
mod nats;
#[cfg(test)]
mod tests;

pub use broker::Broker;
pub(crate) use contract::{Bus, Change, MAX_VALUE};
#[cfg(test)]
pub(crate) use contract::{Entry, MAX_KEY};
pub(crate) use memory::MemoryBroker;
#[cfg(test)]
pub(crate) use memory::{Counters, Faults};
