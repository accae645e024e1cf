//! Which requests must wait for which. Those that touch nothing in common may pass each other.

use std::collections::HashSet;
use std::sync::Arc;

use super::errand::Errand;
use super::request::{Read, Target};
use crate::store::commit::clock::Moment;
use crate::store::commit::row_state::{Snapshot, Standing, TableKey};
use crate::store::commit::write::{Action, Operation, Write};
use crate::store::coordination::Entry;
use crate::store::row_id::RowId;
use crate::store::task::Subject;

/// All that some unfinished requests touch.
#[derive(Default)]
pub(super) struct Footprint {
    marks: HashSet<(TableKey, Mark)>,
    subjects: HashSet<Subject>,
}

#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Row(RowId),
    UncreatedRow(Moment),
    /// A value of a unique column is taken or given up.
    UniqueValue(usize, Arc<[u8]>),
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
            let table = operation.row.table_key();
            self.marks.extend(marks(operation).into_iter().map(|mark| (table, mark)));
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
        for operation in &write.operations {
            let table = operation.row.table_key();
            if self.has(table, Mark::Search) {
                return true;
            }
            for mark in marks(operation) {
                let is_exclusive =
                    matches!(mark, Mark::Row(_) | Mark::UncreatedRow(_) | Mark::UniqueValue(..));
                if is_exclusive && self.has(table, mark) {
                    return true;
                }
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
                    Some(key) => self.has(table, Mark::UniqueValue(filter.column, key)),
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

fn marks(Operation { row, action }: &Operation) -> Vec<Mark> {
    let state = row.lock();
    let mut marks = Vec::new();
    if state.standing == Standing::Uncreated {
        marks.push(Mark::UncreatedRow(row.key));
    } else {
        marks.push(Mark::Row(state.id));
    }
    let mut mark_column = |at: usize, snapshots: &[&Snapshot]| {
        marks.push(Mark::Column(at));
        for value in snapshots.iter().filter_map(|snapshot| snapshot.get(at)) {
            if let Some(key) = row.table.columns[at].unique_key(value) {
                marks.push(Mark::UniqueValue(at, key));
            }
        }
    };
    match action {
        Action::Create(snapshot) | Action::Save(snapshot) => {
            for at in state.changed_columns(snapshot) {
                mark_column(at, &[&state.stored, snapshot]);
            }
        }
        Action::Delete => {
            for at in 0..state.stored.len() {
                mark_column(at, &[&state.stored]);
            }
        }
    }
    match action {
        Action::Create(_) => marks.push(Mark::Creation),
        Action::Delete => marks.push(Mark::Deletion),
        Action::Save(_) => {}
    }
    marks
}
