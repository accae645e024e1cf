//! Taking rows and unique values, where other nodes may want them too.

use tokio::sync::oneshot;

use super::held_row::HeldRow;
use super::table::{Table, UniqueKey};
use crate::entity::EntityValues;
use crate::store::commit::clock::Moment;
use crate::store::coordination::{Entry, keys};
use crate::store::error::Result;
use crate::store::query::Ownership;
use crate::store::worker::request::{Claim, Lookup, Read, ReadReply, Request, Target, receive};
use crate::store::{Row, RowId, Store, Transaction};

/// What has come of [`Store::claim_held`].
pub(crate) enum Claimed {
    Held(HeldRow, EntityValues),
    Missing,
    /// Another store has written or claimed the row last. Nothing was written.
    Theirs(Ownership),
}

impl Store {
    /// The random number by which rows and reservations name this store. It is never 0.
    pub(crate) fn writer(&self) -> i64 {
        self.writer
    }

    /// Claims and loads a row that this store has written last, or that has the ownership `permit`.
    ///
    /// Of two racing claims one wins, and after it no transaction that saves or deletes an
    /// earlier copy commits. It fails with a conflict while a `HeldRow` of the row lives in this
    /// store. A claim whose answer is lost waits until the database tells what became of it.
    pub(crate) fn claim_held(
        &self,
        table: &Table,
        id: RowId,
        permit: Option<Ownership>,
        mut defaults: EntityValues,
    ) -> impl Future<Output = Result<Claimed>> + Send + use<> {
        let (reply, answer) = oneshot::channel();
        let read = Read::new(table.stored().clone(), Target::Row(id), ReadReply::Lookup(reply));
        self.queue.send(Request::Read(Read { claim: Some(Claim::Permitted(permit)), ..read }));
        let queue = self.queue.clone();
        let table = table.clone();
        async move {
            match receive(answer).await? {
                Lookup::Loaded((shared, encoded)) => {
                    shared.table.decode(&encoded, &mut *defaults.values)?;
                    Ok(Claimed::Held(HeldRow::loaded(Row::new(queue, shared), table)?, defaults))
                }
                Lookup::Missing => Ok(Claimed::Missing),
                Lookup::Theirs(ownership) => Ok(Claimed::Theirs(ownership)),
            }
        }
    }

    /// Makes the table of reservations, unless it is there.
    pub(crate) fn prepare_keys(&self) -> impl Future<Output = Result> + Send + use<> {
        self.ask(keys::CreateTable)
    }

    /// Reserves a unique value, also if the writer `take_from` has it. Otherwise it returns the
    /// writer that has it, which may be this store from an earlier reservation.
    ///
    /// It does not look at the rows: search them once the value is reserved. A reservation whose
    /// answer is lost waits until the database tells what became of it.
    pub(crate) fn reserve_key(
        &self,
        key: &UniqueKey,
        take_from: Option<i64>,
    ) -> impl Future<Output = Result<Option<i64>>> + Send + use<> {
        let asked = key.name(&self.tables).map(|name| {
            let ticket = Moment::now().number();
            self.ask(keys::Reserve { name, writer: self.writer, ticket, take_from })
        });
        async move { asked?.await }
    }
}

impl Transaction {
    /// Ends a reservation. The transaction fails with a conflict if this store no longer has it.
    pub(crate) fn release_key(&mut self, key: &UniqueKey) {
        let entry = key.name(&self.tables).map(Entry::ReleaseKey);
        self.add_entry(entry);
    }
}
