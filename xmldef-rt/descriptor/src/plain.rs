//! The types that generated code needs even without a descriptor.

/// What a route's sender gets back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "model", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "model", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Kind {
    /// The sender gets no answer.
    #[default]
    Send,
    /// The sender gets one response.
    Call,
    /// The sender gets any number of items.
    Stream,
}

/// Who may send a route's request to whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "model", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "model", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Direction {
    /// A client to its server.
    #[default]
    ClientToServer,
    /// A server to one of its clients.
    ServerToClient,
    /// A client to its server, or a server to one of its clients.
    Bidirectional,
    /// One server to another. Clients never learn of the route.
    ServerToServer,
}

impl Kind {
    /// The word that a schema uses for this value.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Send => "send",
            Self::Call => "call",
            Self::Stream => "stream",
        }
    }
}

impl Direction {
    /// The word that a schema uses for this value.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::ClientToServer => "client_to_server",
            Self::ServerToClient => "server_to_client",
            Self::Bidirectional => "bidirectional",
            Self::ServerToServer => "server_to_server",
        }
    }
}

/// An engine's numbers for a property or a method. The generated `ids` modules hold them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "model", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "model", serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct EngineIds {
    /// KBEngine's utype, or BigWorld's index between servers.
    pub id: u16,
    /// KBEngine's alias id, or BigWorld's exposed index.
    #[cfg_attr(feature = "model", serde(skip_serializing_if = "Option::is_none"))]
    pub client_id: Option<u16>,
    /// BigWorld's message id, and the sub-id if one follows it.
    #[cfg_attr(feature = "model", serde(skip_serializing_if = "Option::is_none"))]
    pub message_id: Option<(u8, Option<u8>)>,
}

impl EngineIds {
    /// A member's numbers, in the order of the fields.
    pub const fn new(
        id: u16,
        client_id: Option<u16>,
        message_id: Option<(u8, Option<u8>)>,
    ) -> Self {
        Self { id, client_id, message_id }
    }
}
