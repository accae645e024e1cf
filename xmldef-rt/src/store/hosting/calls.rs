//! Storing and finding durable calls.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::table::Table;
use crate::base::error::Located;
use crate::store::coordination::Entry;
use crate::store::coordination::calls::{self, CallRow, CallState, NewCall, TableRow};
use crate::store::error::{Result, StoreError};
use crate::store::table::StoredTable;
use crate::store::table_set::TableSet;
use crate::store::{RowId, Store, Transaction};

/// The most bytes of a durable call's arguments, and of its declared error.
pub(super) const MAX_CALL_BYTES: usize = 1 << 20;

/// No entity's name starts with it.
const UNKNOWN_PREFIX: char = '#';

/// A stored entity, online or not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RowAddress {
    /// The name of its type. A sender whose type this release lacks has `#` and the name of its
    /// table here, and can still be told of a failure.
    pub entity: String,
    pub row: RowId,
}

/// A durable call, or the news of its failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StoredCall {
    pub receiver: RowAddress,
    pub sender: Option<RowAddress>,
    pub method: String,
    pub arguments: Vec<u8>,
    pub state: CallState,
}

impl Store {
    /// Makes the table of durable calls, unless it is there.
    pub(crate) fn prepare_calls(&self) -> impl Future<Output = Result> + Send + use<> {
        self.ask(calls::CreateTable)
    }

    /// The first calls to these rows that are not dead, each with its id, in the order of those.
    ///
    /// It sees each write that was queued before it. Another node may yet commit a lower id.
    pub(crate) fn calls_to(
        &self,
        rows: &[(Table, RowId)],
        limit: usize,
    ) -> impl Future<Output = Result<Vec<(i64, StoredCall)>>> + Send + use<> {
        let mut receivers: BTreeMap<String, Vec<i64>> = BTreeMap::new();
        for (table, row) in rows {
            receivers.entry(table.stored().name.clone()).or_default().push(row.0);
        }
        let asked = self.ask(calls::CallsTo { receivers, limit });
        let tables = self.tables.clone();
        async move {
            let mut found = Vec::new();
            for (id, row) in asked.await? {
                found.push((id, StoredCall::from_row(row, &tables)));
            }
            Ok(found)
        }
    }

    /// The rows for which a call has waited for `older_than`, from the longest wait on.
    ///
    /// Dead calls do not count, and nor do those to an entity that this release lacks.
    pub(crate) fn called_rows(
        &self,
        older_than: Duration,
        limit: usize,
    ) -> impl Future<Output = Result<Vec<RowAddress>>> + Send + use<> {
        let names = self.tables.iter().map(|table| table.name.clone()).collect();
        let asked = self.ask(calls::CalledRows { tables: names, older_than, limit });
        let tables = self.tables.clone();
        async move {
            let rows = asked.await?;
            Ok(rows.into_iter().map(|row| RowAddress::from_table_row(row, &tables)).collect())
        }
    }
}

impl Transaction {
    /// Stores a call, after those that were added before it.
    ///
    /// Save its sender in the same transaction, changed or not: only that keeps out an earlier owner.
    pub(crate) fn add_call(&mut self, call: StoredCall) {
        let entry = call.into_new(&self.tables).map(|call| Entry::AddCall(Box::new(call)));
        self.add_entry(entry);
    }

    /// Removes a call. The transaction fails with a conflict if that is not there.
    ///
    /// Save its receiver in the same transaction, changed or not: only that keeps out an earlier owner.
    pub(crate) fn remove_call(&mut self, id: i64) {
        self.add_entry(Ok(Entry::RemoveCall(id)));
    }
}

impl StoredCall {
    fn from_row(row: CallRow, tables: &TableSet) -> Self {
        Self {
            receiver: RowAddress::from_table_row(row.receiver, tables),
            sender: row.sender.map(|sender| RowAddress::from_table_row(sender, tables)),
            method: row.method,
            arguments: row.arguments,
            state: row.state,
        }
    }

    fn into_new(self, tables: &TableSet) -> Result<NewCall> {
        let mut size = self.arguments.len();
        if let CallState::Failed { error: Some(error) } = &self.state {
            size = size.max(error.len());
        }
        if size > MAX_CALL_BYTES {
            let reason = format!("a durable call takes {MAX_CALL_BYTES} bytes, not {size}");
            let error = StoreError::refused(reason);
            return Err(error.within(&self.method).within(&self.receiver.entity));
        }
        let mut named = Vec::new();
        let receiver = self.receiver.into_table_row(tables, &mut named)?;
        let sender = self.sender.map(|sender| sender.into_table_row(tables, &mut named));
        let row = CallRow {
            receiver,
            sender: sender.transpose()?,
            method: self.method,
            arguments: self.arguments,
            state: self.state,
        };
        Ok(NewCall { row, tables: named })
    }
}

impl RowAddress {
    fn from_table_row((name, row): TableRow, tables: &TableSet) -> Self {
        let entity = match tables.iter().find(|table| table.name == name) {
            Some(table) => table.entity.clone(),
            None => format!("{UNKNOWN_PREFIX}{name}"),
        };
        Self { entity, row }
    }

    /// Adds its table to `named`, if this release has that.
    fn into_table_row(
        self,
        tables: &TableSet,
        named: &mut Vec<Arc<StoredTable>>,
    ) -> Result<TableRow> {
        if let Some(name) = self.entity.strip_prefix(UNKNOWN_PREFIX) {
            return Ok((name.into(), self.row));
        }
        let table = tables.named(&self.entity)?;
        let name = table.name.clone();
        named.push(table);
        Ok((name, self.row))
    }
}
