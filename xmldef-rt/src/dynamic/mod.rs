//! A registry, and a codec that works from a descriptor alone (feature `dynamic`).
//!
//! It is for gateways, tools and scripts, which meet a schema at run time. Its
//! bytes and errors are those of the generated code.
//!
//! ```
//! # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
//! use serde_json::json;
//! use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
//!
//! let registry = DescriptorRegistry::from_bytes(protocol::DESCRIPTOR)?;
//! let route_id = registry.find_method_by_name("Chat.say").unwrap().route_id;
//!
//! let codec = XmldefBodyCodec::new(&registry);
//! let bytes = codec.encode_json(route_id, &json!({ "text": "hi", "channel": "Guild" }))?;
//! assert_eq!(bytes, b"\x0a\x02hi\x10\x01");
//!
//! let body = codec.decode(route_id, &bytes)?;
//! assert_eq!(body.message.get("text"), Some(json!("hi")));
//! assert_eq!(body.to_json()["__xmldef_method"], "Chat.say");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod body;
mod decode;
pub(crate) mod encode;
#[cfg(feature = "engine")]
mod engine;
pub(crate) mod error;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod items;
mod json;
#[cfg(feature = "entity")]
pub(crate) mod lone_number;
mod message;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
pub(crate) mod number;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
pub(crate) mod plan;
mod planner;
mod registry;
pub(crate) mod rules;
pub(crate) mod value;

pub use body::{DecodedBody, XmldefBodyCodec};
pub use error::{CodecError, ValueError};
pub use message::{DynamicMessage, MessageType};
pub use registry::DescriptorRegistry;

#[cfg(any(feature = "sqlite", feature = "postgres", feature = "mysql"))]
pub(crate) use self::json::UNKNOWN_FIELDS;
pub(crate) use crate::descriptor::suggest::suggestion;
