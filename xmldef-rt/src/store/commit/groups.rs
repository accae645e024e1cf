//! Which changes share a statement.

use std::collections::BTreeMap;
use std::ops::Deref;

use super::prepared::{Change, ChangeKind, Prepared};
use super::row_state::TableKey;
use crate::descriptor::tables::sql::Database;
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::row_id::RowId;

/// SQLite takes 32,766 parameters, and the others twice as many.
pub(super) const MAX_STATEMENT_VALUES: usize = 2048;
/// A column that fewer than one in so many rows change is not worth a parameter for each of the others.
const MAX_RARITY: usize = 16;
/// SQLite may rewrite a whole row for one number, and keeps the old pages in memory until the
/// statement ends. So this is the most that the rows of one statement hold, in our encoding.
const MAX_REWRITTEN_BYTES: usize = 1 << 20;

/// Changes of one kind to one table.
pub(super) struct Group<'a> {
    pub changes: Vec<&'a mut Change>,
    /// The positions of all the columns that any of them writes.
    pub columns: Vec<usize>,
}

/// The changes of one kind, grouped by their table and their columns.
pub(super) fn alike(writes: &mut [Prepared], kind: ChangeKind) -> Vec<Group<'_>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in of_kind(writes, kind) {
        let columns = Vec::from_iter(change.positions());
        let key = (change.row.table_key(), columns, has_reserved_id(change));
        groups.entry(key).or_default().push(change);
    }
    groups.into_values().map(Group::new).collect()
}

/// The updates, grouped as by [`alike`], except that those of a group may differ in the plain
/// numbers that they write. None of them sets such a number to NULL.
///
/// With ten numbers that change independently there would otherwise be a thousand groups, each
/// with a statement of its own and a walk over the table's pages.
pub(super) fn similar_updates(writes: &mut [Prepared]) -> Vec<Group<'_>> {
    let mut by_table: BTreeMap<TableKey, Vec<_>> = BTreeMap::new();
    for change in of_kind(writes, ChangeKind::Update) {
        by_table.entry(change.row.table_key()).or_default().push(change);
    }
    let mut groups = Vec::new();
    for mut changes in by_table.into_values() {
        // So that a statement's rows share their pages.
        changes.sort_by_cached_key(|change| change.id);
        let may_differ = common_numbers(&changes);
        let mut by_columns: BTreeMap<Vec<usize>, Vec<_>> = BTreeMap::new();
        for change in changes {
            let mut columns = Vec::new();
            for column in &change.columns {
                if !may_differ[column.at] || column.value == SqlValue::Null {
                    columns.push(column.at);
                }
            }
            by_columns.entry(columns).or_default().push(change);
        }
        groups.extend(by_columns.into_values().map(Group::new));
    }
    groups
}

fn of_kind(writes: &mut [Prepared], kind: ChangeKind) -> impl Iterator<Item = &mut Change> {
    writes.iter_mut().flat_map(|write| &mut write.changes).filter(move |change| {
        let is_unchanged = kind == ChangeKind::Update && change.columns.is_empty();
        change.kind == kind && !is_unchanged
    })
}

/// For each column of their table, whether it is a plain number that many of the `changes` write.
fn common_numbers(changes: &[&mut Change]) -> Vec<bool> {
    let mut are_common = Vec::new();
    for (stored, count) in changes[0].row.table.columns.iter().zip(counts_by_column(changes)) {
        are_common.push(stored.is_cheap_to_rewrite() && count * MAX_RARITY >= changes.len());
    }
    are_common
}

/// For each column of their table, how many of the `changes` write it.
fn counts_by_column(changes: &[&mut Change]) -> Vec<usize> {
    let mut counts = vec![0; changes[0].row.table.columns.len()];
    for at in changes.iter().flat_map(|change| change.positions()) {
        counts[at] += 1;
    }
    counts
}

/// The change's own id does not tell, as an attempt that was rolled back has set it.
pub(super) fn has_reserved_id(change: &Change) -> bool {
    change.kind == ChangeKind::Insert && change.row.lock().id != RowId::default()
}

impl<'a> Group<'a> {
    fn new(changes: Vec<&'a mut Change>) -> Self {
        let counts = counts_by_column(&changes);
        let columns = (0..counts.len()).filter(|at| counts[*at] > 0).collect();
        Self { changes, columns }
    }

    /// How many of its rows fit one statement by their count of parameters.
    pub fn max_rows(&self) -> usize {
        MAX_STATEMENT_VALUES / self.columns.len().max(1)
    }
}

/// Cuts the changes of a group into those of one statement each.
pub(super) fn cut<'a, C: Deref<Target = Change>>(
    mut changes: &'a mut [C],
    max_rows: usize,
    connection: &Connection,
) -> Vec<&'a mut [C]> {
    let mut parts = Vec::new();
    while !changes.is_empty() {
        let count = fitting_count(changes, max_rows, connection);
        let (part, later) = changes.split_at_mut(count);
        parts.push(part);
        changes = later;
    }
    parts
}

/// How many of these changes go into the next statement.
fn fitting_count(
    changes: &[impl Deref<Target = Change>],
    max_rows: usize,
    connection: &Connection,
) -> usize {
    let is_sqlite = connection.database == Database::Sqlite;
    let mut count: usize = 0;
    let mut sent_bytes = 0;
    let mut rewritten_bytes = 0;
    for change in changes.iter().take(max_rows) {
        sent_bytes += change.size();
        rewritten_bytes += change.stored_bytes;
        let rewrites_too_much = is_sqlite && rewritten_bytes > MAX_REWRITTEN_BYTES;
        if sent_bytes > connection.max_row_bytes || rewrites_too_much {
            break;
        }
        count += 1;
    }
    count.max(1)
}
