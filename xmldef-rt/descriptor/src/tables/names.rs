//! Names for tables, columns and indexes that all three databases take.

use std::collections::HashSet;

/// The column of a row's id.
pub const ID: &str = "_id";
/// The column that counts a row's writes.
pub const VERSION: &str = "_version";
/// The column that tells whose the last write was.
pub const WRITER: &str = "_written_by";
/// The column that holds, as one JSON object, the properties for which a row has no room.
pub const PACKED: &str = "_packed";
/// The table in which a database keeps its catalog.
pub const CATALOG_TABLE: &str = "_xmldef";
/// The table that lists the stamps of the tables as they now are.
pub const FENCE_TABLE: &str = "_xmldef_fence";

/// PostgreSQL's 63 bytes, less room for a number and a suffix such as `$sha`.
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

/// SQLite takes these in a new table, but neither adds, renames nor drops such a column.
pub(super) const ROWID_ALIASES: [&str; 3] = ["rowid", "oid", "_rowid_"];

/// The prefixes of the tables of SQLite, PostgreSQL and the store themselves, and of SQLite's
/// functions that look like tables.
const RESERVED_PREFIXES: [&str; 9] = [
    "sqlite_",
    "pg_",
    CATALOG_TABLE,
    "pragma_",
    "json_each",
    "json_tree",
    "jsonb_each",
    "jsonb_tree",
    "dbstat",
];

/// Names in lower case, as that needs no quotes, and the same on every file system.
pub(super) struct Names {
    taken: HashSet<String>,
    reserved_prefixes: &'static [&'static str],
}

impl Names {
    /// Tables and indexes share their names.
    pub fn of_database() -> Self {
        Self { taken: HashSet::new(), reserved_prefixes: &RESERVED_PREFIXES }
    }

    pub fn of_table() -> Self {
        // Release 0.1 writes to `_writer`, and must not find a property there.
        let ours = [ID, VERSION, WRITER, PACKED, "_writer"];
        let mut names = Self { taken: HashSet::new(), reserved_prefixes: &[] };
        for name in THEIR_COLUMNS.iter().chain(&ours) {
            names.keep(name);
        }
        names
    }

    /// Says whether `name` was free.
    pub fn keep(&mut self, name: &str) -> bool {
        self.taken.insert(name.into())
    }

    /// Takes the free name that is nearest to `wanted`.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut stem = wanted.to_ascii_lowercase().replace('.', "_");
        if self.reserved_prefixes.iter().any(|prefix| stem.starts_with(prefix)) {
            stem.insert(0, '_');
        }
        stem.truncate(stem.floor_char_boundary(MAX_STEM_LEN));
        let mut name = stem.clone();
        let mut number = 1;
        while !self.keep(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}
