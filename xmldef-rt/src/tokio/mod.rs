//! Servers and clients on tokio (feature `tokio`), over TCP, WebSocket, TLS or any async stream.
//!
//! ```
//! # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
//! use std::convert::Infallible;
//! use std::sync::Arc;
//!
//! use protocol::chat::{Receipt, Say};
//! use protocol::{handlers, routes};
//! use xmldef_rt::connection::Failure;
//! use xmldef_rt::tokio::{Client, Peer, Router, Server};
//!
//! struct Game;
//!
//! impl handlers::chat::Server for Game {
//!     async fn chat_say(&self, _: Peer, say: Say) -> Result<Receipt, Failure<Infallible>> {
//!         Ok(Receipt { listeners: say.text.len() as u32, ..Receipt::default() })
//!     }
//! }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::for_clients(handlers::contract(), handlers::server(Arc::new(Game)))?;
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let address = listener.local_addr()?;
//! tokio::spawn(server.serve_tcp(listener));
//!
//! let client = Client::new(handlers::contract(), Router::new()).connect_tcp(address).await?;
//! let receipt = client.call::<routes::ChatSay>(&Say { text: "hi".into(), ..Say::default() }).await?;
//! assert_eq!(receipt.listeners, 2);
//! # Ok(())
//! # }
//! ```

mod admission;
mod body;
pub(crate) mod claims;
mod client;
mod dispatch;
mod driver;
pub(crate) mod endpoint;
pub(crate) mod line;
mod peer;
mod reconnect;
#[cfg(feature = "cluster")]
pub(crate) mod relay;
pub mod remote;
mod router;
mod server;
mod socket;
mod spare_thread;
mod stats;
mod stream;
#[cfg(test)]
mod tests;
pub(crate) mod throttle;
mod transport;

#[cfg(feature = "lua")]
pub(crate) use body::refusal_of;
pub use client::{Client, download_descriptor};
pub use line::ConnectionState;
pub use peer::{Peer, broadcast};
#[cfg(any(feature = "entity", feature = "lua"))]
pub(crate) use router::{Outcome, Request, Started};
pub use router::{Router, RouterError};
pub use server::Server;
pub use stats::Stats;
#[cfg(feature = "node")]
pub(crate) use stats::{Counters, Traffic};
#[cfg(feature = "lua")]
pub(crate) use stream::RawItems;
pub use stream::{ItemSender, Items};
#[cfg(feature = "__fuzzing")]
pub(crate) use transport::fuzzing;
#[cfg(feature = "tls")]
pub use transport::{Certificate, Roots};
pub use transport::{Dialler, Network, Transport, WebSocket};
