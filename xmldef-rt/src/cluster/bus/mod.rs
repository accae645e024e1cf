//! What carries a cluster's messages and holds its keys.

mod broker;
mod contract;
mod memory;
#[cfg(feature = "nats")]
mod nats;
#[cfg(test)]
mod tests;

pub use broker::Broker;
pub(crate) use contract::{Bus, Change, Entry, MAX_KEY, MAX_VALUE};
pub(crate) use memory::MemoryBroker;
#[cfg(test)]
pub(crate) use memory::{Counters, Faults};
