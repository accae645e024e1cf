//! Which requests must wait for which. Those that touch nothing in common may pass each other.

use std::collections::HashSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::errand::Errand;
use super::request::{Read, Target};
use crate::store::commit::clock::Moment;
use crate::store::commit::row_state::{RowState, SharedRow, Standing, TableKey};
use crate::store::commit::write::{Action, Operation, Write};
use crate::store::coordination::Entry;
use crate::store::row_id::RowId;
use crate::store::table::ColumnBytes;
use crate::store::task::Subject;

/// All that some unfinished requests touch.
#[derive(Default)]
pub(super) struct Footprint {
    marks: FxHashSet<(TableKey, Mark)>,
    /// The values of unique columns that are taken or given up. Players choose them, so their hash is keyed.
    unique_values: HashSet<UniqueValue>,
    subjects: HashSet<Subject>,
}

/// A table, a column and what its index holds.
type UniqueValue = (TableKey, usize, Arc<[u8]>);

#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Row(RowId),
    UncreatedRow(Moment),
    /// A column changes in some row.
    Column(usize),
    Creation,
    Deletion,
    /// A read waits whose rows are not known yet, so it could see any later write.
    Search,
}

impl Footprint {
    pub fn add_write(&mut self, write: &Write) {
        self.subjects.extend(write.entries.iter().map(Entry::subject));
        for operation in &write.operations {
            self.add_operation(operation);
        }
    }

    fn add_operation(&mut self, Operation { row, action }: &Operation) {
        let table = row.table_key();
        let state = row.lock();
        self.marks.insert((table, row_mark(row, &state)));
        for at in (0..row.table.columns.len()).filter(|at| writes_column(action, &state, *at)) {
            self.marks.insert((table, Mark::Column(at)));
        }
        self.unique_values.extend(unique_values(row, action, &state));
        match action {
            Action::Create(_) => _ = self.marks.insert((table, Mark::Creation)),
            Action::Delete => _ = self.marks.insert((table, Mark::Deletion)),
            Action::Save(_) => {}
        }
    }

    pub fn add_read(&mut self, read: &Read) {
        let mark = match read.target {
            Target::Row(id) => Mark::Row(id),
            Target::NewRow(_) | Target::Matching(_) | Target::All | Target::Select(_) => {
                Mark::Search
            }
        };
        self.marks.insert((TableKey::of(&read.table), mark));
    }

    pub fn add_errand(&mut self, errand: &Errand) {
        self.subjects.extend(errand.subject.clone());
    }

    pub fn holds_up_errand(&self, errand: &Errand) -> bool {
        errand.subject.as_ref().is_some_and(|subject| self.subjects.contains(subject))
    }

    pub fn holds_up_write(&self, write: &Write) -> bool {
        if write.entries.iter().any(|entry| self.subjects.contains(&entry.subject())) {
            return true;
        }
        if self.marks.is_empty() {
            return false;
        }
        for Operation { row, action } in &write.operations {
            let table = row.table_key();
            let state = row.lock();
            if self.has(table, Mark::Search) || self.has(table, row_mark(row, &state)) {
                return true;
            }
            let values = unique_values(row, action, &state);
            if values.iter().any(|value| self.unique_values.contains(value)) {
                return true;
            }
        }
        false
    }

    pub fn holds_up_read(&self, read: &Read) -> bool {
        let table = TableKey::of(&read.table);
        let rows_come_or_go = self.has_creation(table) || self.has(table, Mark::Deletion);
        match &read.target {
            Target::Row(id) => self.has(table, Mark::Row(*id)),
            Target::NewRow(id) => self.has_creation(table) || self.has(table, Mark::Row(*id)),
            Target::Matching(filter) => {
                match read.table.columns[filter.column].unique_key(&filter.value) {
                    Some(key) => self.unique_values.contains(&(table, filter.column, key)),
                    None => rows_come_or_go || self.has(table, Mark::Column(filter.column)),
                }
            }
            Target::All => rows_come_or_go,
            Target::Select(select) => {
                rows_come_or_go || select.columns().any(|at| self.has(table, Mark::Column(at)))
            }
        }
    }

    pub fn has_creation(&self, table: TableKey) -> bool {
        self.has(table, Mark::Creation)
    }

    fn has(&self, table: TableKey, mark: Mark) -> bool {
        self.marks.contains(&(table, mark))
    }
}

fn row_mark(row: &SharedRow, state: &RowState) -> Mark {
    if state.standing == Standing::Uncreated {
        Mark::UncreatedRow(row.key)
    } else {
        Mark::Row(state.id)
    }
}

fn writes_column(action: &Action, state: &RowState, at: usize) -> bool {
    state.stored.get(at) != new_value(action, at)
}

fn new_value(action: &Action, at: usize) -> Option<&ColumnBytes> {
    match action {
        Action::Create(snapshot) | Action::Save(snapshot) => snapshot.get(at),
        Action::Delete => None,
    }
}

/// The unique values that `action` takes or gives up.
fn unique_values(row: &SharedRow, action: &Action, state: &RowState) -> Vec<UniqueValue> {
    let mut values = Vec::new();
    for (at, column) in row.table.columns.iter().enumerate() {
        if !column.is_unique() || !writes_column(action, state, at) {
            continue;
        }
        for bytes in [state.stored.get(at), new_value(action, at)].into_iter().flatten() {
            if let Some(key) = column.unique_key(bytes) {
                values.push((row.table_key(), at, key));
            }
        }
    }
    values
}
