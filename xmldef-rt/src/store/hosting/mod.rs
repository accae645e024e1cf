//! What a node needs of a store beyond its public methods.

#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod calls;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod claims;
mod held_row;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod joining;
mod opening;
mod room;
mod table;
#[cfg(test)]
mod tests;

use tokio::sync::oneshot;

pub(crate) use self::held_row::HeldRow;
#[cfg(feature = "cluster")]
pub(crate) use self::joining::Probe;
pub(crate) use self::opening::Opening;
pub(crate) use self::table::{Table, UniqueKey};
pub(crate) use self::{
    calls::{RowAddress, StoredCall},
    claims::Claimed,
};
use super::commit::write::Action;
#[cfg(feature = "cluster")]
pub(crate) use super::coordination::identity::DatabaseId;
use super::error::Result;
use super::numbers::Numbers;
use super::query::Filter;
use super::task::Task;
use super::worker::errand::Errand;
use super::worker::request::{Claim, Read, ReadReply, Request, Target};
use super::{Row, RowId, Store, Transaction, receive};
pub(crate) use super::{coordination::calls::CallState, query::Ownership};
use crate::entity::values::Values;
use crate::entity::{EntityType, EntityValues};

impl Store {
    pub(crate) fn table(&self, entity_type: &EntityType) -> Result<Table> {
        Ok(Table::new(self.tables.of_type(entity_type)?, entity_type, self.max_row_bytes))
    }

    /// Loads a row. If that `claims` it, no process that has loaded it before can write it any more.
    pub(crate) fn load_held(
        &self,
        table: &Table,
        id: RowId,
        claims: bool,
        mut defaults: EntityValues,
    ) -> impl Future<Output = Result<Option<(HeldRow, EntityValues)>>> + Send + use<> {
        let (reply, answer) = oneshot::channel();
        let read = Read::new(table.stored().clone(), Target::Row(id), ReadReply::FirstRow(reply));
        let claim = claims.then_some(Claim::Forced);
        self.queue.send(Request::Read(Read { claim, ..read }));
        let queue = self.queue.clone();
        let table = table.clone();
        async move {
            let Some((shared, encoded)) = receive(answer).await? else { return Ok(None) };
            shared.table.decode(&encoded, &mut *defaults.values)?;
            Ok(Some((HeldRow::loaded(Row::new(queue, shared), table)?, defaults)))
        }
    }

    /// A row that is yet to be created, with an id that [`reserve_row_ids`](Self::reserve_row_ids) gave.
    pub(crate) fn new_held(&self, table: &Table, id: RowId, values: &dyn Values) -> HeldRow {
        HeldRow::new(self.queue.clone(), table.clone(), id, values)
    }

    /// The row that has this value of the unique property at `position`.
    pub(crate) fn search(
        &self,
        table: &Table,
        position: usize,
        value: &[u8],
    ) -> impl Future<Output = Result<Option<RowId>>> + Send + use<> {
        let queued = table.unique_column(position).map(|column| {
            self.list_rows(
                table.stored().clone(),
                Target::Matching(Filter { column, value: value.into() }),
            )
        });
        async move { Ok(queued?.await?.first().copied()) }
    }

    pub(crate) fn row_ids(
        &self,
        table: &Table,
    ) -> impl Future<Output = Result<Vec<RowId>>> + Send + use<> {
        self.list_rows(table.stored().clone(), Target::All)
    }

    pub(crate) fn reserve_row_ids(
        &self,
        table: &Table,
        count: usize,
    ) -> impl Future<Output = Result<Vec<RowId>>> + Send + use<> {
        let drawing = self.ask(Numbers::RowIds(table.stored().clone(), count));
        async move { Ok(drawing.await?.into_iter().map(RowId).collect()) }
    }

    /// A number above 0 that no other call gives on this database.
    pub(crate) async fn count_start(&self) -> Result<i64> {
        let numbers = self.ask(Numbers::Start).await?;
        numbers.first().copied().ok_or_else(super::StoreError::stopped)
    }

    fn ask<T: Task>(&self, task: T) -> impl Future<Output = Result<T::Output>> + Send + use<T> {
        let (reply, answer) = oneshot::channel();
        self.queue.send(Request::Errand(Errand::new(task, reply)));
        receive(answer)
    }
}

impl Transaction {
    pub(crate) fn create_held(&mut self, held: &HeldRow) {
        self.add(&held.row, Action::Create(held.snapshot.clone()));
    }

    pub(crate) fn save_held(&mut self, held: &HeldRow) {
        self.add(&held.row, Action::Save(held.snapshot.clone()));
    }

    pub(crate) fn delete_held(&mut self, held: &HeldRow) {
        self.delete(&held.row);
    }

    /// How many rows it touches, with those of calls and reservations and one that it has refused.
    pub(crate) fn row_count(&self) -> usize {
        self.operations.len() + self.entries.len() + usize::from(self.fault.is_some())
    }
}
