//! Bytes from the server that cannot be applied.

use std::fmt;

use crate::entity::EntityId;
use crate::{DecodeError, DecodeErrorKind};

/// The server's bytes make no sense. The replicas are then incomplete, so connect again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplicaError(pub(super) Fault);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Packet(DecodeErrorKind),
    /// In a property or the arguments of a call.
    Entity(EntityId, DecodeError),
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
        }
    }
}

impl std::error::Error for ReplicaError {}
