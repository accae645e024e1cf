//! The number of a row.

use std::fmt;

use crate::base::RowRef;

/// The number of a row in its entity's table. No other row of that table ever gets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub i64);

impl fmt::Display for RowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<E> From<RowRef<E>> for RowId {
    fn from(reference: RowRef<E>) -> Self {
        Self(reference.number())
    }
}

impl<E> From<RowId> for RowRef<E> {
    fn from(id: RowId) -> Self {
        Self::from_number(id.0)
    }
}
