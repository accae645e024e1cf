//! What a behaviour is told of, beside the calls of its methods.

use std::time::Duration;

use super::numbered_ids::TriggerId;
use crate::entity::ids::EntityId;

/// What happens to a part beside the calls of its methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hook {
    /// The part has come to life.
    Created,
    /// The part is about to end.
    Destroying,
    /// The client that owned the entity is gone, or has been given another.
    LinkLost,
    /// Something has happened to the session whose entity this is. Only a `Node` has sessions.
    SessionChanged(SessionEvent),
    /// The entity is about to move to another node, where its parts get new behaviours.
    Leaving,
    /// The entity has come from another node, and the part has a new behaviour.
    Arrived,
    /// A call of a durable method that the entity has made has had no effect. Only base parts hear of it,
    /// and [`World::failed_call`](super::World::failed_call) gives the call.
    CallFailed,
    /// A tick runs, and the part has [asked](super::Part::set_ticking) to hear of each.
    EachTick {
        /// The world's time since the part last heard, or since it asked.
        elapsed: Duration,
    },
    /// Another entity has come into one of the part's [triggers](super::Part::add_trigger).
    EnteredTrigger {
        /// The trigger that it has entered.
        trigger: TriggerId,
        /// The entity that has entered.
        other: EntityId,
    },
    /// An entity that had entered one of the part's triggers is no longer inside.
    LeftTrigger {
        /// The trigger that it has left.
        trigger: TriggerId,
        /// The entity that has left, which may have ended.
        other: EntityId,
    },
}

/// A step in the life of a player's session. A lost link is [`Hook::LinkLost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionEvent {
    /// A client has logged in, and the session begins.
    Attached,
    /// A second login has taken the session from a client that was still connected.
    TakenOver,
    /// The player is back, by a resume token or by a login while the entity lingered.
    Resumed,
    /// The session is over, and the entity is about to be put away.
    Ended,
}

impl Hook {
    /// The name of the behaviour's function.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Destroying => "destroying",
            Self::LinkLost => "link_lost",
            Self::SessionChanged(_) => "session_changed",
            Self::Leaving => "leaving",
            Self::Arrived => "arrived",
            Self::CallFailed => "call_failed",
            Self::EachTick { .. } => "each_tick",
            Self::EnteredTrigger { .. } => "entered_trigger",
            Self::LeftTrigger { .. } => "left_trigger",
        }
    }
}
