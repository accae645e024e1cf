//! The game as several processes, on real NATS servers and a real database.

mod failures;
mod market;
#[path = "../../../../tests/nats/servers.rs"]
mod nats;
mod process;
mod starts;
