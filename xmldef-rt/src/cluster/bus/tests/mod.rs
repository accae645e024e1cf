mod contract;
mod memory;
#[cfg(feature = "nats")]
mod nats;
#[cfg(feature = "nats")]
mod nats_access;
#[cfg(feature = "nats")]
#[path = "../../../../../tests/nats/servers.rs"]
mod servers;
