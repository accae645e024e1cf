//! A row that a node holds, with the values that its next write will have.

use std::borrow::Cow;

use super::table::Table;
use crate::entity::values::Values;
use crate::entity::{Changes, EntityValues};
use crate::store::commit::row_state::{RowState, SharedRow, Snapshot, Standing};
use crate::store::error::Result;
use crate::store::query::Ownership;
use crate::store::table::RetiredKeys;
use crate::store::worker::queue::Sender;
use crate::store::{Row, RowId};

pub(crate) struct HeldRow {
    pub(super) row: Row<EntityValues>,
    pub(super) snapshot: Snapshot,
    table: Table,
    /// By column, the longest encoding since the changes were last taken. An undone turn may bring it back.
    longest: Vec<usize>,
}

impl HeldRow {
    pub(super) fn new(queue: Sender, table: Table, id: RowId, values: &dyn Values) -> Self {
        let shared = SharedRow::new(table.stored().clone(), RowState { id, ..RowState::default() });
        let snapshot = shared.snapshot(values);
        Self::with(Row::new(queue, shared), snapshot, table)
    }

    pub(super) fn loaded(row: Row<EntityValues>, table: Table) -> Result<Self> {
        let state = row.shared.lock();
        if state.standing != Standing::Writer {
            return Err(row.shared.conflict(state.standing, state.id));
        }
        let snapshot = state.stored.clone();
        drop(state);
        Ok(Self::with(row, snapshot, table))
    }

    fn with(row: Row<EntityValues>, snapshot: Snapshot, table: Table) -> Self {
        let longest = snapshot.iter().map(|bytes| bytes.len()).collect();
        Self { row, snapshot, table, longest }
    }

    /// Whose the row is, after the last write or claim that is known to have landed.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub fn ownership(&self) -> Ownership {
        let state = self.row.shared.lock();
        Ownership { writer: state.writer, version: state.version }
    }

    pub fn note(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.snapshot[self.table.stored().note_column()])
    }

    pub fn set_note(&mut self, note: &str) {
        self.snapshot[self.table.stored().note_column()] = note.as_bytes().into();
    }

    /// Encodes the columns among `changes`, and says whether any has another value.
    pub fn take_changes(&mut self, changes: &Changes<'_>, scratch: &mut Vec<u8>) -> bool {
        let mut has_changed = false;
        for (at, column) in self.table.stored().columns.iter().enumerate() {
            if !column.is_among(changes) {
                continue;
            }
            column.encode(changes.values, scratch);
            self.longest[at] = scratch.len();
            if *self.snapshot[at] != **scratch {
                self.snapshot[at] = scratch.as_slice().into();
                has_changed = true;
            }
        }
        has_changed
    }

    /// Fails if the row cannot hold `values`, of which the property at `position` has been written.
    pub fn check(&mut self, values: &dyn Values, position: usize) -> Result {
        let Some(at) = self.table.column(position) else { return Ok(()) };
        let room = self.table.room();
        if room.columns[at].growth == 0 {
            return Ok(());
        }
        let stored = self.table.stored();
        let mut bytes = Vec::new();
        stored.columns[at].encode(values, &mut bytes);
        self.longest[at] = self.longest[at].max(bytes.len());
        let mut bound: usize = 0;
        for (len, column) in self.longest.iter().zip(&room.columns) {
            bound = bound.saturating_add((len + 1).saturating_mul(column.growth));
        }
        if bound > room.max_bytes {
            return room.measure(stored, values);
        }
        if room.columns[at].has_shape {
            stored.sql_value(at, &bytes, &mut RetiredKeys::default())?;
        }
        Ok(())
    }

    /// Gives `defaults` what a load would, were this row written now.
    pub fn read_into(&self, defaults: &mut EntityValues) -> Result {
        let stored = self.table.stored();
        stored.decode(&stored.as_loaded(&self.snapshot)?, &mut *defaults.values)
    }
}
