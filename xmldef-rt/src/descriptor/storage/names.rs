//! Names for tables, columns and indexes that all three databases take.

use std::collections::HashSet;

use super::{CATALOG_TABLE, ID, VERSION, WRITER};

/// PostgreSQL's 63 bytes, less room for a number.
const MAX_STEM_LEN: usize = 56;

/// The columns that PostgreSQL and InnoDB keep for themselves.
const THEIR_COLUMNS: [&str; 10] = [
    "cmax",
    "cmin",
    "ctid",
    "tableoid",
    "xmax",
    "xmin",
    "db_roll_ptr",
    "db_row_id",
    "db_trx_id",
    "fts_doc_id",
];

/// The prefixes of the tables of SQLite and PostgreSQL themselves.
const THEIR_PREFIXES: [&str; 2] = ["sqlite_", "pg_"];

/// Names in lower case, as that needs no quotes, and the same on every file system.
pub(super) struct Names {
    taken: HashSet<String>,
    reserved_prefixes: &'static [&'static str],
}

impl Names {
    /// Tables and indexes share their names.
    pub fn of_database() -> Self {
        Self { taken: [CATALOG_TABLE.into()].into(), reserved_prefixes: &THEIR_PREFIXES }
    }

    pub fn of_table() -> Self {
        let taken = THEIR_COLUMNS.into_iter().chain([ID, VERSION, WRITER]).map(String::from);
        Self { taken: taken.collect(), reserved_prefixes: &[] }
    }

    /// Says whether `name` was free.
    pub fn keep(&mut self, name: &str) -> bool {
        self.taken.insert(name.into())
    }

    pub fn claim(&mut self, wanted: &str) -> String {
        let mut stem = wanted.to_ascii_lowercase().replace('.', "_");
        if self.reserved_prefixes.iter().any(|prefix| stem.starts_with(prefix)) {
            stem.insert(0, '_');
        }
        stem.truncate(stem.floor_char_boundary(MAX_STEM_LEN));
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        [stem.clone()].into_iter().chain(numbered).find(|name| self.keep(name)).unwrap_or_default()
    }
}
