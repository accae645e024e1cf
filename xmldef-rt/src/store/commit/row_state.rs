//! What the store knows of one row: what the database holds, and whether it may be written.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::clock::Moment;
use super::suspension::Suspension;
use crate::base::error::Located;
use crate::entity::Changes;
use crate::entity::values::Values;
use crate::store::error::{StoreError, StoreErrorKind};
use crate::store::row_id::RowId;
use crate::store::table::{ColumnBytes, Encoded, RetiredKeys, StoredTable};

/// Room for most columns, so that the buffer in which they are encoded seldom grows.
const USUAL_COLUMN_BYTES: usize = 512;

/// All of a row's columns at one time, each in our encoding. Snapshots share the long columns that are equal.
pub(in crate::store) type Snapshot = Vec<ColumnBytes>;

/// Stands for a table in sets and maps. A store's tables live as long as its task.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::store) struct TableKey(usize);

impl TableKey {
    pub fn of(table: &Arc<StoredTable>) -> Self {
        Self(Arc::as_ptr(table).addr())
    }
}

/// Shared by a `Row` and its queued writes.
pub(in crate::store) struct SharedRow {
    pub table: Arc<StoredTable>,
    /// Tells it from any other, before it has an id too.
    pub key: Moment,
    state: Mutex<RowState>,
    /// The live entity as its marks of change have last shown it. It is empty until they have.
    live: Mutex<Snapshot>,
}

/// Only the store's task changes this, and only once a write has ended.
#[derive(Default)]
pub(in crate::store) struct RowState {
    pub standing: Standing,
    pub id: RowId,
    pub version: i64,
    /// The store that made that version.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub writer: i64,
    /// Empty until the row is created.
    pub stored: Snapshot,
    pub retired_keys: RetiredKeys,
    /// Whether its last write failed, whole or in part.
    pub has_failed: bool,
    pub suspension: Suspension,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::store) enum Standing {
    #[default]
    Uncreated,
    Writer,
    /// It was loaded while a writer lived.
    Copy,
    /// Someone else has written or deleted the row.
    Overtaken,
    Deleted,
}

impl SharedRow {
    pub fn new(table: Arc<StoredTable>, state: RowState) -> Arc<Self> {
        Arc::new(Self {
            table,
            key: Moment::now(),
            state: Mutex::new(state),
            live: Mutex::default(),
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, RowState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn table_key(&self) -> TableKey {
        TableKey::of(&self.table)
    }

    pub fn snapshot(&self, values: &dyn Values) -> Snapshot {
        let state = self.lock();
        let mut snapshot = Snapshot::with_capacity(self.table.columns.len());
        let mut bytes = Vec::with_capacity(USUAL_COLUMN_BYTES);
        for (at, column) in self.table.columns.iter().enumerate() {
            column.encode(values, &mut bytes);
            match state.stored.get(at) {
                Some(stored) if **stored == *bytes || column.is_note() => {
                    snapshot.push(stored.clone())
                }
                _ => snapshot.push(bytes.as_slice().into()),
            }
        }
        snapshot
    }

    /// A snapshot for which only the columns among `changes` are encoded.
    pub fn snapshot_changes(&self, changes: &Changes<'_>) -> Snapshot {
        let mut live = self.live.lock().unwrap_or_else(PoisonError::into_inner);
        if live.is_empty() {
            *live = self.snapshot(changes.values);
            return live.clone();
        }
        let mut bytes = Vec::new();
        for (column, encoded) in self.table.columns.iter().zip(live.iter_mut()) {
            if column.is_among(changes) {
                column.encode(changes.values, &mut bytes);
                *encoded = bytes.as_slice().into();
            }
        }
        live.clone()
    }

    /// Says why a row of this standing cannot be written.
    pub fn conflict(&self, standing: Standing, id: RowId) -> StoreError {
        let reason = match standing {
            Standing::Uncreated => "the row has not been created".into(),
            Standing::Copy => format!(
                "row {id} was loaded while another `Row` of it lived in this store, so this one can never write"
            ),
            Standing::Deleted => format!("row {id} has been deleted"),
            Standing::Writer | Standing::Overtaken => {
                format!("row {id} has been written or deleted by someone else since it was loaded")
            }
        };
        StoreError::new(StoreErrorKind::Conflict, reason).within(&self.table.entity)
    }
}

impl RowState {
    /// The columns in which `snapshot` differs from what is stored.
    pub fn changed_columns(&self, snapshot: &Snapshot) -> impl Iterator<Item = usize> {
        (0..snapshot.len()).filter(|at| match self.stored.get(*at) {
            Some(stored) => *stored != snapshot[*at],
            None => true,
        })
    }
}

pub(in crate::store) fn snapshot_of(encoded: &Encoded) -> Snapshot {
    encoded.iter().map(|bytes| bytes.as_slice().into()).collect()
}
