//! The ids of what an entity has any number of: timers and triggers.

use std::ops::RangeInclusive;

use crate::entity::ids::EntityId;

/// Each is a type of its own, so that a game cannot cancel a timer by a trigger's id.
macro_rules! numbered_id {
    ($(#[$doc:meta])* $name:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            pub(super) entity: EntityId,
            pub(super) number: u64,
        }

        impl $name {
            #[doc = concat!("The ", $noun, " of `entity` that has this [`number`](Self::number).")]
            pub fn new(entity: impl Into<EntityId>, number: u64) -> Self {
                Self { entity: entity.into(), number }
            }

            #[doc = concat!("The entity that the ", $noun, " belongs to.")]
            pub fn entity(self) -> EntityId {
                self.entity
            }

            /// What to keep in a `uint64` property. It is never 0, and stays the same when the
            /// entity moves to another world.
            pub fn number(self) -> u64 {
                self.number
            }

            pub(super) fn all_of(entity: EntityId) -> RangeInclusive<Self> {
                Self::new(entity, 0)..=Self::new(entity, u64::MAX)
            }
        }
    };
}

numbered_id! {
    /// A timer of one entity, which may since have fired or been cancelled.
    ///
    /// A stored timer keeps its number after a restart.
    TimerId, "timer"
}

numbered_id! {
    /// A proximity trigger of one entity, which may since have been removed.
    TriggerId, "trigger"
}

impl TriggerId {
    pub(super) const FIRST: Self = Self { entity: EntityId(0), number: 0 };
    pub(super) const LAST: Self = Self { entity: EntityId(u32::MAX), number: u64::MAX };
}
