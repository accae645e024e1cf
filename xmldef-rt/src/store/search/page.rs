//! Some rows of a query, and the place from which it goes on.

use std::fmt;
use std::str::FromStr;

use base64::prelude::*;

use crate::store::error::StoreError;
use crate::store::row_id::RowId;
use crate::store::table::Encoded;

/// The next rows that a query has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page<T> {
    /// The rows, in the query's order.
    pub rows: Vec<T>,
    /// Where the next page starts, unless this one is the last.
    pub next: Option<Cursor>,
}

/// A place in the order of a query: just after one row, as that row was when it was found.
///
/// Rows that come, go or move meanwhile make no other row appear twice or not at all. A cursor can
/// be sent to a client as text, and parsed when it comes back. That text shows the row's id and the
/// values by which the query is ordered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub(super) id: RowId,
    /// The row's value of each property of the order.
    pub(super) values: Encoded,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id)?;
        for value in &self.values {
            write!(f, ".{}", BASE64_URL_SAFE_NO_PAD.encode(value))?;
        }
        Ok(())
    }
}

impl FromStr for Cursor {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        let malformed = || StoreError::refused("the text is no cursor of a query");
        let mut parts = text.split('.');
        let id = parts.next().and_then(|id| id.parse().ok()).ok_or_else(malformed)?;
        let mut values = Vec::new();
        for part in parts {
            values.push(BASE64_URL_SAFE_NO_PAD.decode(part).map_err(|_| malformed())?);
        }
        Ok(Self { id: RowId(id), values })
    }
}
