//! How an engine names a property or a method.

/// One of the numbers by which an engine names a member. See [`EngineIds`](crate::EngineIds).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemberId {
    /// KBEngine's utype, or BigWorld's index between servers.
    Server(u16),
    /// KBEngine's alias id, or BigWorld's exposed index.
    Client(u16),
    /// BigWorld's message id, and the sub-id if one follows it.
    Message(u8, Option<u8>),
}
