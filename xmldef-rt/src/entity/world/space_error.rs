//! The limits of spaces, and what can go wrong with one.

use std::fmt;

use crate::entity::ids::{EntityId, SpaceId};

/// Of a space's name, and of a key of its data.
const MAX_NAME_BYTES: usize = 255;
pub(super) const MAX_KEYS: usize = 1024;
pub(super) const MAX_DATA_BYTES: usize = 1 << 20;

/// Why a space could not be made, entered or changed. Nothing has changed then.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpaceError {
    /// Another space has this name.
    NameTaken(String),
    /// A name or a key has this many bytes, and not 1 to 255.
    NameLength(usize),
    /// The space was destroyed, or was an instance that emptied, or its creation was undone.
    Ended(SpaceId),
    /// The entity has been destroyed.
    NoEntity(EntityId),
    /// The space's data would have over 1,024 keys or over 1 MiB.
    TooMuchData(SpaceId),
    /// The world has created 2^31 spaces.
    OutOfIds,
}

pub(crate) fn check_name(name: &str) -> Result<(), SpaceError> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return Err(SpaceError::NameLength(name.len()));
    }
    Ok(())
}

impl fmt::Display for SpaceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NameTaken(name) => write!(f, "there is a space named {name:?} already"),
            Self::NameLength(len) => {
                write!(f, "a space's name or key has {len} bytes, and not 1 to {MAX_NAME_BYTES}")
            }
            Self::Ended(space) => write!(f, "space {} has ended", space.0),
            Self::NoEntity(entity) => write!(f, "there is no entity {}", entity.0),
            Self::TooMuchData(space) => write!(
                f,
                "the data of space {} would have over {MAX_KEYS} keys or {MAX_DATA_BYTES} bytes",
                space.0
            ),
            Self::OutOfIds => f.write_str("the world has used every id for a space"),
        }
    }
}

impl std::error::Error for SpaceError {}
