//! Several writes that land together.

use std::collections::BTreeMap;
use std::collections::btree_map;
use std::sync::Arc;
use std::{fmt, mem};

use super::commit::clock::Moment;
use super::commit::row_state::{RowState, SharedRow};
use super::commit::write::{Action, Operation, Write};
use super::committing::Committing;
use super::coordination::Entry;
use super::error::{Result, StoreError};
use super::row::Row;
use super::table_set::TableSet;
use super::worker::queue::Sender;
use crate::base::error::Located;
use crate::entity::{Changes, Entity};

/// Saves, creates and deletes that land all or none, even if the process is killed.
///
/// Rows may swap unique values. Nothing is queued until [`commit`](Self::commit).
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// # use game::entities::avatar::Avatar;
/// # #[tokio::main]
/// # async fn main() -> Result<(), xmldef_rt::store::StoreError> {
/// # let store = xmldef_rt::store::Store::open("sqlite::memory:", game::DESCRIPTOR).await?;
/// # let mut ann = Avatar::default();
/// # ann.base.gold = 50;
/// # let mut bob = Avatar::default();
/// # bob.cell.name = "bob".into();
/// # let ann_row = store.create(&ann).await?;
/// # let bob_row = store.create(&bob).await?;
/// ann.base.gold -= 50;
/// bob.base.gold += 50;
/// store.transaction().save(&ann_row, &ann).save(&bob_row, &bob).commit().await?;
/// # Ok(())
/// # }
/// ```
#[must_use = "nothing is written until `commit`"]
pub struct Transaction {
    pub(super) tables: Arc<TableSet>,
    queue: Sender,
    pub(super) operations: BTreeMap<Moment, Operation>,
    pub(super) entries: Vec<Entry>,
    pub(super) fault: Option<StoreError>,
    /// When the first of the operations was added.
    made_at: Option<Moment>,
}

impl Transaction {
    pub(super) fn new(tables: Arc<TableSet>, queue: Sender) -> Self {
        Self {
            tables,
            queue,
            operations: BTreeMap::new(),
            entries: Vec::new(),
            fault: None,
            made_at: None,
        }
    }

    /// Adds a save of the values as they are now. It replaces an earlier one of the same row.
    pub fn save<E: Entity>(&mut self, row: &Row<E>, values: &E) -> &mut Self {
        self.add(row, Action::Save(row.shared.snapshot(values)));
        self
    }

    /// Adds a save of a live entity's changes: see [`Row::save_changes`].
    pub fn save_changes<E>(&mut self, row: &Row<E>, changes: &Changes<'_>) -> &mut Self {
        match row.check(changes.entity_type()) {
            Ok(()) => self.add(row, Action::Save(row.shared.snapshot_changes(changes))),
            Err(error) => self.fault = Some(error),
        }
        self
    }

    /// Adds a new row with these values.
    ///
    /// The `Row` gets its id when the transaction lands, and can be saved as soon as that is queued.
    /// This fails, and so will the commit, if `E` is not an entity of the store's descriptor.
    pub fn create<E: Entity>(&mut self, values: &E) -> Result<Row<E>> {
        let table = self.tables.of::<E>().inspect_err(|error| self.fault = Some(error.clone()))?;
        let row = Row::new(self.queue.clone(), SharedRow::new(table, RowState::default()));
        self.add(&row, Action::Create(row.shared.snapshot(values)));
        Ok(row)
    }

    /// Adds the deletion of a row. The transaction fails if the row is gone already.
    pub fn delete<E>(&mut self, row: &Row<E>) -> &mut Self {
        self.add(row, Action::Delete);
        self
    }

    /// Queues all that was added, and leaves this empty. It never waits.
    ///
    /// If the transaction fails, nothing of it is stored, and its rows are suspended: see
    /// [`FailedTransaction`](super::FailedTransaction).
    pub fn commit(&mut self) -> Committing {
        let operations = mem::take(&mut self.operations).into_values().collect();
        let mut write = Write::transaction(operations, self.fault.take());
        write.entries = mem::take(&mut self.entries);
        if let Some(made_at) = self.made_at.take() {
            write.made_at = made_at;
        }
        Committing::queue(&self.queue, write)
    }

    /// An entry that could not be made fails the commit.
    #[cfg(feature = "node")]
    pub(super) fn add_entry(&mut self, entry: Result<Entry>) {
        match entry {
            Ok(entry) => self.entries.push(entry),
            Err(error) => self.fault = Some(error),
        }
    }

    pub(super) fn add<E>(&mut self, row: &Row<E>, action: Action) {
        self.made_at.get_or_insert_with(Moment::now);
        let shared = &row.shared;
        if !self.queue.is_of_same_store(&row.queue) {
            let error = StoreError::refused(format_args!("{row:?} belongs to another store"));
            self.fault = Some(error.within(&shared.table.entity));
            return;
        }
        let earlier = match self.operations.entry(shared.key) {
            btree_map::Entry::Occupied(entry) => entry.remove().action,
            btree_map::Entry::Vacant(entry) => {
                entry.insert(Operation { row: shared.clone(), action });
                return;
            }
        };
        let action = match (earlier, action) {
            (Action::Create(_), Action::Save(snapshot)) => Action::Create(snapshot),
            (Action::Create(_), Action::Delete) => return,
            (Action::Delete, Action::Save(_)) => {
                let error =
                    StoreError::refused(format_args!("{row:?} is saved after its deletion"));
                self.fault = Some(error.within(&shared.table.entity));
                Action::Delete
            }
            (_, action) => action,
        };
        self.operations.insert(shared.key, Operation { row: shared.clone(), action });
    }
}

impl fmt::Debug for Transaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Transaction of {} rows", self.operations.len())
    }
}
