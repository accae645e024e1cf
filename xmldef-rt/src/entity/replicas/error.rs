//! What goes wrong between replicas and their server.

use std::fmt;

use crate::base::{DecodeError, DecodeErrorKind};
use crate::entity::ids::EntityId;
use crate::entity::record::RefusalReason;

/// The server's bytes make no sense, or a call could not be sent.
///
/// After bad bytes the replicas are incomplete, so connect again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplicaError(pub(super) Fault);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Packet(DecodeErrorKind),
    /// In a property or the arguments of a call.
    Entity(EntityId, DecodeError),
    /// A batch has an update for this seat, which the server has given to no entity.
    EmptySeat(u32),
    /// So many calls, and why.
    #[cfg(feature = "tokio")]
    Unsent(usize, String),
}

impl ReplicaError {
    #[cfg(feature = "tokio")]
    pub(crate) fn unsent(count: usize, reason: impl fmt::Display) -> Self {
        Self(Fault::Unsent(count, reason.to_string()))
    }
}

impl From<DecodeErrorKind> for Fault {
    fn from(kind: DecodeErrorKind) -> Self {
        Self::Packet(kind)
    }
}

impl fmt::Display for ReplicaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Fault::Packet(kind) => write!(f, "cannot decode an entity update: {kind}"),
            Fault::Entity(id, error) => write!(f, "entity {}: {error}", id.0),
            Fault::EmptySeat(seat) => {
                write!(f, "cannot decode an entity update: no entity has seat {seat}")
            }
            #[cfg(feature = "tokio")]
            Fault::Unsent(count, reason) => {
                write!(f, "cannot send {count} entity call(s): {reason}")
            }
        }
    }
}

impl std::error::Error for ReplicaError {}

/// A call of this client's that the server did not run, or that failed there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefusedCall {
    /// The entity that was called.
    pub entity: EntityId,
    /// The method, such as `cell.say`, if this client still has the entity.
    pub method: Option<String>,
    /// Why the server refused.
    pub reason: RefusalReason,
}

impl fmt::Display for RefusedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = self.method.as_deref().unwrap_or("a call");
        write!(f, "the server refused {method} on entity {}: {}", self.entity.0, self.reason)
    }
}
