//! How the dynamic codec fails.

use std::fmt;

use crate::base::DecodeError;
use crate::base::error::Located;

/// JSON or a Lua table that is not a value of its type, and in which field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueError {
    path: String,
    reason: String,
}

impl ValueError {
    pub(crate) fn new(reason: impl fmt::Display) -> Self {
        Self { path: String::new(), reason: reason.to_string() }
    }

    pub(crate) fn because(self, reason: impl fmt::Display) -> Self {
        Self { reason: reason.to_string(), ..self }
    }

    /// The path of the field at fault, such as `inventory.Bag.items[2].count`.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Located for ValueError {
    fn path_mut(&mut self) -> &mut String {
        &mut self.path
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot encode {}: {}", self.path, self.reason)
    }
}

impl std::error::Error for ValueError {}

/// Why an [`XmldefBodyCodec`](super::XmldefBodyCodec) failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodecError {
    /// No method has this route id.
    UnknownRoute(u32),
    /// This method is a `send`.
    NoReply(String),
    /// The message is not of the type that the route carries.
    WrongType {
        /// The full name of the route's type.
        expected: String,
        /// The full name of the message's type.
        found: String,
    },
    /// The bytes are not such a message.
    Decode(DecodeError),
    /// The JSON is not such a message.
    Value(ValueError),
}

impl fmt::Display for CodecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownRoute(route_id) => write!(f, "no method has the route id {route_id:#x}"),
            Self::NoReply(method) => write!(f, "`{method}` is a send, which has no reply"),
            Self::WrongType { expected, found } if expected == found => {
                write!(f, "this `{found}` comes from another schema than the route")
            }
            Self::WrongType { expected, found } => {
                write!(f, "the route carries `{expected}`, not `{found}`")
            }
            Self::Decode(error) => error.fmt(f),
            Self::Value(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for CodecError {}

impl From<DecodeError> for CodecError {
    fn from(error: DecodeError) -> Self {
        Self::Decode(error)
    }
}

impl From<ValueError> for CodecError {
    fn from(error: ValueError) -> Self {
        Self::Value(error)
    }
}
