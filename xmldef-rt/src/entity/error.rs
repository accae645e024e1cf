//! Why the untyped core could not do something.

use std::fmt;

use crate::base::{DecodeError, ValidationError};

/// A fault of a name, a position or bytes that were given to an entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EntityError {
    /// The schema or the entity has no such thing, which the text names.
    Unknown(String),
    /// The bytes do not decode as the member's type.
    Malformed(DecodeError),
    /// The arguments break a rule of their method, or the value one of its property.
    Invalid(ValidationError),
    /// A turn is open, or a caller waits for the entity's answer.
    Busy,
    /// It would pass a limit, which the text names.
    Limit(String),
    /// It can be done only on the node of the entity with this id, and that may be another of the cluster.
    Elsewhere(u32),
}

impl fmt::Display for EntityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(what) => write!(f, "there is no {what}"),
            Self::Malformed(error) => error.fmt(f),
            Self::Invalid(error) => error.fmt(f),
            Self::Limit(limit) => write!(f, "the limit is {limit}"),
            Self::Elsewhere(entity) => write!(
                f,
                "entity {entity} is not on this node, so its timers, its space and its end are out of \
                 reach; call a method of it that does this, or ask `is_here` first"
            ),
            Self::Busy => f.write_str("a turn is open, or the entity owes an answer"),
        }
    }
}

impl std::error::Error for EntityError {}
