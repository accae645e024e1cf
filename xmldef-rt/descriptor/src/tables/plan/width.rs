//! Which properties of a wide entity get a column of their own.
//!
//! InnoDB and PostgreSQL keep a row within 8 KiB, in which even a text that lies elsewhere takes
//! up to 41 bytes. The properties beyond that share one JSON column.

use crate::tables::column::{Column, ColumnType};
use crate::tables::schema::{ColumnSchema, Origin};

/// It leaves room for the store's own columns, and for the successors that a migration adds.
const MAX_BYTES: usize = 7000;
const MAX_BYTES_WITH_SUCCESSORS: usize = 7800;

/// Whether a database limits the bytes of a row's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowWidth {
    /// It does not, as in SQLite.
    Unlimited,
    /// A row must fit a page.
    OnePage,
}

impl RowWidth {
    /// Whether a row has room for all these columns.
    pub fn holds(self, columns: &[Column]) -> bool {
        let used = RowSpace::new(self, columns, std::iter::empty()).used;
        self == Self::Unlimited || used <= MAX_BYTES_WITH_SUCCESSORS
    }
}

/// The bytes that the columns of one table take of a row.
pub(super) struct RowSpace {
    width: RowWidth,
    used: usize,
}

impl RowSpace {
    /// The space in a table that has the `held` columns, and is to get the `added` ones.
    pub fn new<'a>(
        width: RowWidth,
        held: &[Column],
        added: impl Iterator<Item = &'a ColumnSchema>,
    ) -> Self {
        let mut used = 0;
        for column in held {
            used += bytes_in_row(column.column_type, column.is_unique());
        }
        for column in added.filter(|column| needs_own_column(column)) {
            used += bytes_in_row(own_type(column), column.is_unique);
        }
        Self { width, used }
    }

    /// The kind of column for one of those that are added.
    pub fn add(&mut self, column: &ColumnSchema) -> ColumnType {
        if needs_own_column(column) { own_type(column) } else { self.take(column, MAX_BYTES) }
    }

    /// The kind of column for the successor of one that is held.
    pub fn add_successor(&mut self, column: &ColumnSchema) -> ColumnType {
        let limit = if needs_own_column(column) { usize::MAX } else { MAX_BYTES_WITH_SUCCESSORS };
        self.take(column, limit)
    }

    fn take(&mut self, column: &ColumnSchema, limit: usize) -> ColumnType {
        let bytes = bytes_in_row(own_type(column), column.is_unique);
        if self.width == RowWidth::OnePage && self.used + bytes > limit {
            return ColumnType::Packed;
        }
        self.used += bytes;
        own_type(column)
    }
}

/// The kind of column that a property has where there is room.
pub(super) fn own_type(column: &ColumnSchema) -> ColumnType {
    ColumnType::new(&column.ty, column.is_indexed)
}

fn needs_own_column(column: &ColumnSchema) -> bool {
    column.is_indexed || matches!(column.origin, Origin::Pose(_))
}

/// The most bytes on either database, with the helper columns that it may have on MySQL.
fn bytes_in_row(column_type: ColumnType, is_unique: bool) -> usize {
    match column_type {
        ColumnType::Packed => 0,
        ColumnType::Integer | ColumnType::Unsigned | ColumnType::Real => 9,
        // Two columns, of the 1,017 that InnoDB allows.
        ColumnType::Double | ColumnType::IndexedReal => 18,
        ColumnType::IndexedText | ColumnType::Bytes if is_unique => 75,
        ColumnType::Text | ColumnType::Varchar | ColumnType::IndexedText => 42,
        ColumnType::Json | ColumnType::Bytes => 42,
    }
}
