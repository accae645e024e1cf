//! A value that an engine's encoding cannot hold.

use std::fmt;

use crate::base::error::Located;

/// Why a value cannot be encoded for the engine, and in which field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodeError {
    path: String,
    reason: String,
}

impl EncodeError {
    #[cold]
    pub(crate) fn new(reason: impl fmt::Display) -> Self {
        Self { path: String::new(), reason: reason.to_string() }
    }

    /// The path of the field at fault, such as `Avatar.items[2].name`.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Located for EncodeError {
    fn path_mut(&mut self) -> &mut String {
        &mut self.path
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot encode {}: {}", self.path, self.reason)
    }
}

impl std::error::Error for EncodeError {}
