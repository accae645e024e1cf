//! The traits of generated code: for structs, for entities' members and for routes.

pub(crate) mod member;
mod packet;
pub mod route;
mod structure;
pub(crate) mod validate;

pub use member::{EngineIds, Member};
pub use packet::Packet;
pub use structure::Message;
#[cfg(feature = "tokio")]
pub(crate) use structure::decode_counting;
