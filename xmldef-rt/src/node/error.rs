//! Why a node could not do something.

use std::fmt;

use crate::connection::{Code, Failure, Status};
use crate::entity::Undone;
use crate::store::{StoreError, StoreErrorKind};

/// The outcome of something that a [`Node`](super::Node) was asked for.
pub type Result<T = ()> = std::result::Result<T, NodeError>;

/// A failure of a [`Node`](super::Node), with its cause. Unless it is
/// [`Stopped`](NodeErrorKind::Stopped), nothing has changed.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub struct NodeError {
    kind: NodeErrorKind,
    reason: String,
}

/// What to do about a [`NodeError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NodeErrorKind {
    /// No stored entity has that key or that row, or the peer has no entity of that type.
    NotFound,
    /// Another entity has that unique value.
    Taken,
    /// The password is not that of the entity.
    WrongPassword,
    /// The peer still waits for another password's hash.
    Busy,
    /// A value breaks a rule or cannot be stored, or a property that is used as a key is not unique.
    Invalid,
    /// The turn panicked, was aborted or broke a rule, and was undone.
    Undone,
    /// The database cannot be reached. That may pass.
    Unavailable,
    /// The peer's connection has ended.
    Disconnected,
    /// The node has stopped. A turn that had run by then may or may not be stored.
    Stopped,
    /// The database, a stored row, a listener or a setting is not as it must be.
    Faulty,
}

impl NodeError {
    pub(crate) fn new(kind: NodeErrorKind, reason: impl fmt::Display) -> Self {
        Self { kind, reason: reason.to_string() }
    }

    pub(crate) fn not_found(what: impl fmt::Display) -> Self {
        Self::new(NodeErrorKind::NotFound, format_args!("there is no {what}"))
    }

    pub(super) fn invalid(reason: impl fmt::Display) -> Self {
        Self::new(NodeErrorKind::Invalid, reason)
    }

    pub(crate) fn faulty(reason: impl fmt::Display) -> Self {
        Self::new(NodeErrorKind::Faulty, reason)
    }

    pub(crate) fn disconnected() -> Self {
        Self::new(NodeErrorKind::Disconnected, "the peer has disconnected")
    }

    pub(crate) fn stopped() -> Self {
        Self::new(NodeErrorKind::Stopped, "the node has stopped")
    }

    pub(crate) fn about(self, subject: &str) -> Self {
        Self { reason: format!("{subject}: {}", self.reason), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> NodeErrorKind {
        self.kind
    }
}

impl From<StoreError> for NodeError {
    fn from(error: StoreError) -> Self {
        let kind = match error.kind() {
            StoreErrorKind::Unavailable => NodeErrorKind::Unavailable,
            StoreErrorKind::Duplicate => NodeErrorKind::Taken,
            StoreErrorKind::Refused => NodeErrorKind::Invalid,
            _ => NodeErrorKind::Faulty,
        };
        Self::new(kind, error)
    }
}

impl From<Undone> for NodeError {
    fn from(undone: Undone) -> Self {
        Self::new(NodeErrorKind::Undone, undone)
    }
}

/// For `?` in a handler. The details may name rows and hosts, so the client gets only the kind, and
/// the log the rest.
impl From<NodeError> for Status {
    fn from(error: NodeError) -> Self {
        tracing::warn!(%error, "a handler failed");
        let text = match error.kind {
            NodeErrorKind::NotFound => "there is no such entity",
            NodeErrorKind::Taken => "the value is taken",
            NodeErrorKind::WrongPassword => "the password is wrong",
            NodeErrorKind::Busy => return Self::new(Code::BUSY, "another login is running"),
            NodeErrorKind::Invalid => "a value is not allowed",
            NodeErrorKind::Unavailable => "the database is away",
            NodeErrorKind::Stopped => "the server has stopped",
            NodeErrorKind::Undone | NodeErrorKind::Disconnected | NodeErrorKind::Faulty => {
                "the request failed"
            }
        };
        Self::new(Code::INTERNAL, text)
    }
}

impl<E> From<NodeError> for Failure<E> {
    fn from(error: NodeError) -> Self {
        Self::Status(error.into())
    }
}

impl fmt::Display for NodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

/// Prints what `Display` prints, so that the error reads well when `main` returns it.
impl fmt::Debug for NodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for NodeError {}

#[cfg(feature = "lua")]
impl From<crate::lua::LuaError> for NodeError {
    fn from(error: crate::lua::LuaError) -> Self {
        Self::faulty(error)
    }
}
