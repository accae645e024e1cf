//! The run time of xmldef: what a game links.
//!
//! `xmldef_macros::include_xmldef!` turns an XML schema into Rust types. This
//! crate gives them their behaviour: [`Message`] for structs, [`Enum`] for
//! enums, and the traits of [`route`] for routes. The bytes are Protocol
//! Buffers (proto3), so any protobuf library can read them.
//!
//! ```
//! mod protocol {
//!     xmldef_macros::include_xmldef!("doc-schema/manifest.xml");
//! }
//! use protocol::chat::{Channel, Say};
//! use xmldef_rt::Message;
//!
//! let sent = Say { text: "well met".into(), channel: Channel::Guild };
//! assert_eq!(Say::decode(&sent.encode_to_vec())?, sent);
//! # Ok::<(), xmldef_rt::DecodeError>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` | What the macro's `serde` option needs |
//! | `descriptor` | The compiled schema as data |
//! | `dynamic` | A registry, and a codec that works from a descriptor alone |
//! | `connection` | Frames, the handshake and calls, with no I/O |
//! | `tokio` | Servers and clients over TCP, WebSocket or any async stream |
//! | `lua` | Handlers in Lua 5.4, and with `entity` the behaviour of entities |
//! | `engine` | The encodings of KBEngine and BigWorld |
//! | `entity` | Live entities: behaviour, spaces, replication and client replicas |
//! | `node` | A whole game server: the world, its tick, its sessions and its database. It brings `sqlite` |
//! | `cluster` | One game on several nodes, which meet at a broker in memory |
//! | `nats` | A cluster on many machines, which meet at a NATS broker |
//! | `prometheus` | A node's HTTP endpoint for metrics and health checks |
//! | `password` | Logins with a password on a node, hashed with Argon2id |
//! | `sqlite`, `postgres`, `mysql` | Persistence in that database, in the module `store` |
//! | `tls` | TLS for servers and clients, and to PostgreSQL and MySQL |
//!
//! Each of the others but `serde` and `tls` adds the module of its name.
//!
//! # Compatibility
//!
//! What these pages show keeps working in later releases. What they hide is for generated code and
//! xmldef's own crates, and may change. The traits that generated code implements, such as [`Message`],
//! [`Member`] and those of [`route`] and `entity`, may gain items: use them, but do not implement them.

mod base;
#[cfg(feature = "cluster")]
pub mod cluster;
mod codec;
#[cfg(feature = "connection")]
pub mod connection;
#[cfg(feature = "dynamic")]
pub mod dynamic;
#[cfg(feature = "engine")]
pub mod engine;
#[cfg(feature = "entity")]
pub mod entity;
mod expansions;
#[cfg(all(feature = "entity", feature = "tokio"))]
mod gateway;
#[cfg(feature = "lua")]
pub mod lua;
mod message;
#[cfg(feature = "node")]
pub mod node;
#[cfg(feature = "serde")]
mod serde;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub mod store;
#[cfg(feature = "tokio")]
pub mod tokio;
pub mod view;
mod wire;

pub use base::{
    ByteString, DecodeError, DecodeErrorKind, EntityRef, Enum, Limits, Referent, RowRef,
    UnknownFields, ValidationError, ValidationErrorKind,
};
pub use message::{EngineIds, Member, Message, Packet, route};
#[cfg(feature = "descriptor")]
pub use xmldef_descriptor as descriptor;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

// Unit tests use generated code, which names this crate.
#[cfg(test)]
extern crate self as xmldef_rt;
