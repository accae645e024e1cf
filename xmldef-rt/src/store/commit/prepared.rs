//! A write whose turn has come, as the values that it changes.

use std::collections::HashSet;
use std::mem;
use std::sync::Arc;

use super::failure::{Failure, Untold};
use super::row_state::{SharedRow, Snapshot, Standing};
use super::write::{Action, Operation, Write};
use crate::base::error::Located;
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::query::{self, Filter};
use crate::store::row_id::RowId;
use crate::store::table::{ColumnBytes, RetiredKeys};

pub(super) struct Prepared {
    pub write: Write,
    pub changes: Vec<Change>,
    /// Why a lone save leaves some columns as they are stored.
    left_out: Vec<StoreError>,
    /// What the last attempt found in its way.
    pub obstacle: Option<StoreError>,
    pub are_unique_values_checked: bool,
}

/// What is to happen to one row.
pub(super) struct Change {
    pub row: Arc<SharedRow>,
    pub kind: ChangeKind,
    /// An insert gets it from the database, unless it was reserved.
    pub id: RowId,
    pub version: i64,
    /// In the order of the table. An insert has all.
    pub columns: Vec<ChangedColumn>,
    /// The size of the whole row before the change, in our encoding.
    pub stored_bytes: usize,
    retired_keys: RetiredKeys,
}

pub(super) struct ChangedColumn {
    pub at: usize,
    /// It is NULL until the change is converted.
    pub value: SqlValue,
    bytes: ColumnBytes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChangeKind {
    Insert,
    Update,
    Delete,
}

impl Prepared {
    /// A write that cannot be made has its `obstacle` set.
    pub fn new(write: Write, connection: &Connection) -> Self {
        let mut prepared = Self {
            changes: Vec::with_capacity(write.operations.len()),
            write,
            left_out: Vec::new(),
            obstacle: None,
            are_unique_values_checked: false,
        };
        prepared.obstacle = prepared.find_changes(connection).err();
        prepared
    }

    fn find_changes(&mut self, connection: &Connection) -> Result {
        if let Some(fault) = &self.write.fault {
            return Err(fault.clone());
        }
        for operation in &self.write.operations {
            if let Some(change) = Change::new(operation, self.write.is_transaction)? {
                self.changes.push(change);
            }
        }
        for Operation { row, .. } in &self.write.operations {
            let mut state = row.lock();
            let id = state.id;
            let outcome = state.suspension.check(id, self.write.made_at);
            outcome.map_err(|error| error.within(&row.table.entity))?;
        }
        for change in &mut self.changes {
            self.left_out.extend(change.convert(connection));
        }
        if self.write.lone_save().is_none() && !self.left_out.is_empty() {
            return Err(self.left_out.swap_remove(0));
        }
        Ok(())
    }

    pub fn needs_database(&self) -> bool {
        match self.write.lone_save() {
            Some(_) => !self.changes[0].columns.is_empty(),
            None => !self.changes.is_empty() || !self.write.entries.is_empty(),
        }
    }

    /// Takes out of a lone save each unique value that another row has.
    pub async fn leave_out_taken_values(&mut self, connection: &mut Connection) -> Result {
        self.are_unique_values_checked = true;
        let change = &mut self.changes[0];
        for at in change.unique_columns().collect::<Vec<_>>() {
            if let Some(holder) = change.holder(connection, at).await? {
                self.left_out.push(change.taken(at, holder));
                change.leave_out(at);
            }
        }
        Ok(())
    }

    /// Names a unique value that is taken, which the databases' own messages do not do alike.
    pub async fn find_taken_value(&self, connection: &mut Connection) -> Option<StoreError> {
        let mut freed = HashSet::new();
        for change in &self.changes {
            let table = change.row.table_key();
            if change.kind == ChangeKind::Delete {
                freed.extend((0..change.row.table.columns.len()).map(|at| (table, change.id, at)));
            }
            freed.extend(change.unique_columns().map(|at| (table, change.id, at)));
        }
        let mut claimed = HashSet::new();
        for change in &self.changes {
            let table = change.row.table_key();
            for at in change.unique_columns() {
                let Some(key) = change.unique_key(at) else { continue };
                if !claimed.insert((table, at, key)) {
                    let reason = "the transaction gives two rows the same value";
                    return Some(
                        change.locate(StoreError::new(StoreErrorKind::Duplicate, reason), at),
                    );
                }
                let holder = change.holder(connection, at).await.ok()?;
                if let Some(holder) = holder.filter(|id| !freed.contains(&(table, *id, at))) {
                    return Some(change.taken(at, holder));
                }
            }
        }
        None
    }

    /// Notes that the changes are durable. `writer` names this store.
    pub fn succeed(mut self, writer: i64, untold: &Untold) {
        for change in mem::take(&mut self.changes) {
            change.apply(writer, untold);
        }
        let mut left_out = self.left_out.into_iter();
        let Some(mut error) = left_out.next() else { return self.write.answer(&Ok(())) };
        for other in left_out {
            error = error.adding(other);
        }
        // Only a lone save leaves values out.
        let row = &self.write.operations[0].row;
        let subject = format!("a part of row {}", row.lock().id);
        let error = error.adding("the row's other values are stored");
        let failure = Failure::new(error, subject, row.key);
        report(self.write, failure, untold);
    }
}

/// Ends a write that has failed for good.
pub(super) fn fail(write: Write, error: StoreError, untold: &Untold) {
    let failure = write.failure(error);
    report(write, failure, untold);
}

fn report(mut write: Write, failure: Arc<Failure>, untold: &Untold) {
    for operation in &write.operations {
        let mut state = operation.row.lock();
        state.has_failed = true;
        if write.is_transaction && state.standing == Standing::Writer {
            state.suspension.add(failure.clone());
        }
    }
    // This is needed even if there is a waiter, which may yet be dropped unread.
    untold.add(failure.clone());
    write.answer(&Err(failure));
}

impl Change {
    /// Returns nothing if the database is as the operation wants it.
    fn new(Operation { row, action }: &Operation, is_in_transaction: bool) -> Result<Option<Self>> {
        let state = row.lock();
        let (kind, snapshot) = match (action, state.standing) {
            (Action::Create(snapshot), _) => (ChangeKind::Insert, snapshot),
            (Action::Save(snapshot), Standing::Writer) => (ChangeKind::Update, snapshot),
            (Action::Delete, Standing::Deleted) if !is_in_transaction => return Ok(None),
            // A row that was overtaken may be gone, which is all that a lone delete asks for.
            (Action::Delete, Standing::Writer | Standing::Overtaken) => {
                (ChangeKind::Delete, &Snapshot::new())
            }
            (_, standing) => return Err(row.conflict(standing, state.id)),
        };
        let mut columns = Vec::new();
        for at in state.changed_columns(snapshot) {
            columns.push(ChangedColumn { at, value: SqlValue::Null, bytes: snapshot[at].clone() });
        }
        Ok(Some(Self {
            row: row.clone(),
            kind,
            id: state.id,
            version: state.version,
            columns,
            stored_bytes: state.stored.iter().map(|bytes| bytes.len()).sum(),
            retired_keys: state.retired_keys.clone(),
        }))
    }

    /// Gives each column its value. It leaves out each that cannot be stored, and returns why.
    fn convert(&mut self, connection: &Connection) -> Vec<StoreError> {
        let mut refusals = Vec::new();
        self.columns.retain_mut(|column| {
            match self.row.table.sql_value(column.at, &column.bytes, &mut self.retired_keys) {
                Ok(value) => {
                    column.value = value;
                    true
                }
                Err(error) => {
                    refusals.push(error);
                    false
                }
            }
        });
        let limit = connection.max_row_bytes;
        while self.size() > limit {
            let reason = format!("one write of a row takes {limit} bytes, not {}", self.size());
            let Some((_, largest)) = self.sizes().zip(self.positions()).max() else { break };
            refusals.push(self.locate(StoreError::refused(reason), largest));
            self.leave_out(largest);
        }
        refusals
    }

    fn leave_out(&mut self, at: usize) {
        self.columns.retain(|column| column.at != at);
    }

    /// The positions in the table of the columns that it writes.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| column.at)
    }

    /// The column at this position in the table, if it writes that.
    pub fn column(&self, at: usize) -> Option<&ChangedColumn> {
        let place = self.columns.binary_search_by_key(&at, |column| column.at).ok()?;
        Some(&self.columns[place])
    }

    pub fn size(&self) -> usize {
        self.sizes().sum()
    }

    /// The most bytes that are sent for each of its columns.
    fn sizes(&self) -> impl Iterator<Item = usize> {
        let stored = &self.row.table.columns;
        self.columns.iter().map(|column| stored[column.at].sent_bytes(&column.value))
    }

    fn unique_key(&self, at: usize) -> Option<Arc<[u8]>> {
        self.row.table.columns[at].unique_key(&self.column(at)?.bytes)
    }

    /// The unique columns that it writes.
    pub fn unique_columns(&self) -> impl Iterator<Item = usize> {
        self.positions().filter(|at| self.row.table.columns[*at].is_unique())
    }

    /// The other row that has this one's new value of a unique column.
    async fn holder(&self, connection: &mut Connection, at: usize) -> Result<Option<RowId>> {
        let (Some(column), Some(_)) = (self.column(at), self.unique_key(at)) else {
            return Ok(None);
        };
        let filter = Filter { column: at, value: Arc::from(&*column.bytes) };
        let found = query::search(connection, &self.row.table, Some(&filter), Some(1)).await?;
        Ok(found.into_iter().find(|id| *id != self.id))
    }

    fn taken(&self, at: usize, holder: RowId) -> StoreError {
        let reason = format!("row {holder} has this unique value already");
        self.locate(StoreError::new(StoreErrorKind::Duplicate, reason), at)
    }

    fn locate(&self, error: StoreError, at: usize) -> StoreError {
        let table = &self.row.table;
        error.within(table.columns[at].property()).within(&table.entity)
    }

    fn apply(mut self, writer: i64, untold: &Untold) {
        let mut state = self.row.lock();
        match self.kind {
            ChangeKind::Insert => {
                state.standing = Standing::Writer;
                state.id = self.id;
                state.writer = writer;
                state.stored = self.columns.iter().map(|column| column.bytes.clone()).collect();
            }
            ChangeKind::Update if self.columns.is_empty() => {}
            ChangeKind::Update => {
                state.version += 1;
                state.writer = writer;
                for ChangedColumn { at, bytes, .. } in self.columns {
                    state.stored[at] = bytes;
                    if let Some(keys) = self.retired_keys.remove(&at) {
                        state.retired_keys.insert(at, keys);
                    }
                }
            }
            ChangeKind::Delete => state.standing = Standing::Deleted,
        }
        if mem::take(&mut state.has_failed) {
            untold.forget(self.row.key);
        }
    }
}
