//! What all the other folders build on: errors, limits, and the small types that messages hold.

mod byte_string;
pub(crate) mod enumeration;
pub(crate) mod error;
mod limits;
mod reference;
#[cfg(any(feature = "entity", feature = "tokio"))]
pub(crate) mod sending;
mod unknown;

pub use byte_string::ByteString;
pub use enumeration::Enum;
pub use error::{DecodeError, DecodeErrorKind, ValidationError, ValidationErrorKind};
pub use limits::Limits;
pub use reference::{EntityRef, Referent, RowRef};
pub use unknown::UnknownFields;
