//! Entities over connections: a [`Gateway`] on the server, and an [`Uplink`] on each client.

mod inbox;
mod order;
mod server;
mod sink;
mod uplink;

pub use server::Gateway;
pub use uplink::Uplink;
