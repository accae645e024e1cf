//! The one `Row` that may write each row.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::row_state::{SharedRow, Standing, TableKey};
use crate::store::row_id::RowId;

/// A writer lives for as long as its `Row` does, or a write of it is queued.
#[derive(Default)]
pub(in crate::store) struct Writers {
    rows: HashMap<(TableKey, RowId), Weak<SharedRow>>,
    /// The size at which to drop the entries of those that are gone.
    sweep_at: usize,
}

impl Writers {
    pub fn has(&self, table: TableKey, id: RowId) -> bool {
        let row = self.rows.get(&(table, id)).and_then(Weak::upgrade);
        row.is_some_and(|row| row.lock().standing == Standing::Writer)
    }

    pub fn add(&mut self, row: &Arc<SharedRow>, id: RowId) {
        if self.rows.len() >= self.sweep_at {
            self.rows.retain(|_, row| row.strong_count() > 0);
            self.sweep_at = self.rows.len() * 2 + 64;
        }
        self.rows.insert((row.table_key(), id), Arc::downgrade(row));
    }
}
