//! What a rule finds, and whom that hurts. `docs/evolution.md` lists the rules for users.

use std::fmt;

use serde::Serialize;

/// Whom a change hurts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Hurt {
    /// Clients of the old schema.
    OldClients,
    /// Other servers of the old schema, and messages that they stored.
    OldServers,
    /// What a database holds.
    StoredRows,
    /// Nobody, if it is meant: clients can now see or do more than before.
    Access,
    /// KBEngine's or BigWorld's own clients, and captures. xmldef's do not use the engine's numbers.
    EnginePeers,
    /// Only Rust, C#, Lua and JSON that use the old names.
    SourceCode,
}

impl fmt::Display for Hurt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OldClients => "old clients",
            Self::OldServers => "old servers",
            Self::StoredRows => "stored rows",
            Self::Access => "nobody if meant, but widens access",
            Self::EnginePeers => "the engine's own clients",
            Self::SourceCode => "only source code",
        })
    }
}

/// One change, as a rule sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's name, such as `FIELD_REMOVED`.
    pub rule: &'static str,
    /// What has changed, by its old name, such as `chat.Say.text`.
    pub place: String,
    /// How it has changed.
    pub message: String,
    /// Whom the change hurts.
    pub hurts: Hurt,
}

impl Finding {
    /// Whether it hurts old clients, old servers or stored rows.
    pub fn is_breaking(&self) -> bool {
        matches!(self.hurts, Hurt::OldClients | Hurt::OldServers | Hurt::StoredRows)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} [{}, hurts {}]", self.place, self.message, self.rule, self.hurts)
    }
}
