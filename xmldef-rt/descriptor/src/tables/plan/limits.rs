//! Which properties of a wide entity get a column of their own.
//!
//! InnoDB and PostgreSQL keep a row within 8 KiB, in which even a text that lies elsewhere takes
//! up to 41 bytes, and SQLite allows 2,000 columns. The properties beyond that share one JSON column.

use crate::tables::column::{Column, ColumnType};
use crate::tables::schema::{ColumnSchema, Origin};

/// What one table of a database has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableLimits {
    measure: Measure,
    /// What new columns may take. It leaves room for the store's own, and for successors.
    for_new_columns: usize,
    /// What they may take with the successors that a migration adds.
    for_all_columns: usize,
    pub(super) max_indexes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    Columns,
    Bytes,
}

impl TableLimits {
    /// No limit at all.
    pub const NONE: Self =
        Self { for_new_columns: usize::MAX, for_all_columns: usize::MAX, ..Self::SQLITE };
    /// The limits of SQLite.
    pub const SQLITE: Self = Self {
        measure: Measure::Columns,
        for_new_columns: 1800,
        for_all_columns: 1995,
        max_indexes: usize::MAX,
    };
    /// The limits of PostgreSQL.
    pub const POSTGRES: Self = Self {
        measure: Measure::Bytes,
        for_new_columns: 7000,
        for_all_columns: 7800,
        max_indexes: usize::MAX,
    };
    /// The limits of MySQL and MariaDB. The primary key is one of their 64 indexes.
    pub const MYSQL: Self = Self { max_indexes: 63, ..Self::POSTGRES };

    /// Whether a row has room for all these columns.
    pub fn holds(self, columns: &[Column]) -> bool {
        RowSpace::new(self, columns, std::iter::empty()).used <= self.for_all_columns
    }

    fn size(self, column_type: ColumnType, is_unique: bool) -> usize {
        match (self.measure, column_type) {
            (_, ColumnType::Packed) => 0,
            (Measure::Columns, ColumnType::CaselessText) => 2,
            (Measure::Columns, _) => 1,
            (Measure::Bytes, _) => bytes_in_row(column_type, is_unique),
        }
    }
}

/// What the columns of one table take of a row.
pub(super) struct RowSpace {
    limits: TableLimits,
    used: usize,
}

impl RowSpace {
    /// The space in a table that has the `held` columns, and is to get the `added` ones.
    pub fn new<'a>(
        limits: TableLimits,
        held: &[Column],
        added: impl Iterator<Item = &'a ColumnSchema>,
    ) -> Self {
        let mut used = 0;
        for column in held {
            used += limits.size(column.column_type, column.is_unique());
        }
        for column in added.filter(|column| needs_own_column(column)) {
            used += limits.size(own_type(column), column.is_unique);
        }
        Self { limits, used }
    }

    /// The kind of column for one of those that are added.
    pub fn add(&mut self, column: &ColumnSchema) -> ColumnType {
        if needs_own_column(column) {
            return own_type(column);
        }
        self.take(column, self.limits.for_new_columns)
    }

    /// The kind of column for the successor of one that is held.
    pub fn add_successor(&mut self, column: &ColumnSchema) -> ColumnType {
        let limit = if needs_own_column(column) { usize::MAX } else { self.limits.for_all_columns };
        self.take(column, limit)
    }

    fn take(&mut self, column: &ColumnSchema, limit: usize) -> ColumnType {
        let size = self.limits.size(own_type(column), column.is_unique);
        if self.used + size > limit {
            return ColumnType::Packed;
        }
        self.used += size;
        own_type(column)
    }
}

/// Why a table cannot have the indexes of these columns, if it cannot.
pub(super) fn excess(limits: TableLimits, columns: &[ColumnSchema]) -> Option<String> {
    let unique = columns.iter().filter(|column| column.is_unique).count();
    if unique > limits.max_indexes {
        let most = limits.max_indexes;
        return Some(format!("it has {unique} unique properties, and this database allows {most}"));
    }
    if RowSpace::new(limits, &[], columns.iter()).used > limits.for_all_columns {
        let indexed = columns.iter().filter(|column| column.is_indexed).count();
        return Some(format!(
            "each of its {indexed} indexed properties needs a column of its own, and a row of this \
             database has no room for that many"
        ));
    }
    None
}

/// The kind of column that a property has where there is room.
pub(super) fn own_type(column: &ColumnSchema) -> ColumnType {
    if column.ignores_case {
        return ColumnType::CaselessText;
    }
    ColumnType::new(&column.ty, column.is_indexed)
}

fn needs_own_column(column: &ColumnSchema) -> bool {
    column.is_indexed || matches!(column.origin, Origin::Pose(_))
}

/// The most bytes on either database, with the helper columns that it may have on MySQL.
fn bytes_in_row(column_type: ColumnType, is_unique: bool) -> usize {
    match column_type {
        ColumnType::Packed => 0,
        ColumnType::Integer | ColumnType::Unsigned | ColumnType::Real | ColumnType::Boolean => 9,
        // Two columns, of the 1,017 that InnoDB allows.
        ColumnType::Double | ColumnType::IndexedReal => 18,
        ColumnType::IndexedText | ColumnType::Bytes if is_unique => 75,
        ColumnType::CaselessText => 42 + bytes_in_row(ColumnType::IndexedText, is_unique),
        ColumnType::Text | ColumnType::Varchar | ColumnType::IndexedText => 42,
        ColumnType::Json | ColumnType::Bytes => 42,
    }
}
