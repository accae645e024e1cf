//! Reservations of unique values, each from its node's asking until the checkpoint that stores it.

use std::fmt::Write;
use std::time::Duration;

use sea_query::{ColumnDef, Expr, ExprTrait, OnConflict, Query};

use super::MAX_LIST_LEN;
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::table::StoredTable;
use crate::store::task::{LONG_PATIENCE, Subject, Task};

const TABLE: &str = "_xmldef_keys";
const NAME: &str = "name";
const WRITER: &str = "writer";
/// Tells the requests of one writer apart.
const TICKET: &str = "ticket";

/// The name of the reservation for a `unique_key` of the column `at`.
///
/// It is made of what the database holds, as an encoding depends on its release's numbering.
pub(in crate::store) fn name(table: &StoredTable, at: usize, unique_key: &[u8]) -> Result<String> {
    let column = &table.columns[at].column;
    let mut hash = hmac_sha256::Hash::new();
    hash.update(format!("{}\0{}\0", table.name, column.name));
    if column.ignores_case() {
        hash.update(unique_key);
    } else {
        hash.update(table.json(at, unique_key)?.to_string());
    }
    let mut name = String::new();
    for byte in hash.finalize() {
        let _ = write!(name, "{byte:02x}");
    }
    Ok(name)
}

pub(in crate::store) struct CreateTable;

impl Task for CreateTable {
    type Output = ();

    fn patience(&self) -> Duration {
        LONG_PATIENCE
    }

    async fn run(&self, connection: &mut Connection) -> Result {
        let columns = [
            ColumnDef::new(NAME).string_len(64).not_null().primary_key().take(),
            ColumnDef::new(WRITER).big_integer().not_null().take(),
            ColumnDef::new(TICKET).big_integer().not_null().take(),
        ];
        connection.ensure_table(TABLE, columns).await
    }
}

pub(in crate::store) struct Reserve {
    pub name: String,
    pub writer: i64,
    /// By this a second run knows the work of the first, whose answer was lost.
    pub ticket: i64,
    pub take_from: Option<i64>,
}

impl Task for Reserve {
    /// The writer that is in the way.
    type Output = Option<i64>;

    const MUST_SETTLE: bool = true;

    fn subject(&self) -> Option<Subject> {
        Some(Subject::Key(self.name.clone()))
    }

    /// In a transaction, so that a run whose commit is still on its way holds the row's lock.
    async fn run(&self, connection: &mut Connection) -> Result<Option<i64>> {
        connection.begin().await?;
        let outcome = self.reserve(connection).await;
        connection.end(outcome).await
    }
}

impl Reserve {
    async fn reserve(&self, connection: &mut Connection) -> Result<Option<i64>> {
        let is_named = || Expr::col(NAME).eq(&self.name);
        // The update changes nothing, but locks a row that is there.
        let mut insert = Query::insert();
        insert.into_table(TABLE).columns([NAME, WRITER, TICKET]);
        insert.values_panic([(&self.name).into(), self.writer.into(), self.ticket.into()]);
        insert.on_conflict(OnConflict::column(NAME).update_column(NAME).to_owned());
        connection.execute(connection.statement(&insert)).await?;

        let mut select = Query::select();
        select.columns([WRITER, TICKET]).from(TABLE).and_where(is_named());
        let Some(row) = connection.fetch(connection.statement(&select)).await?.pop() else {
            return Err(StoreError::refused("a trigger or a policy skipped a reservation"));
        };
        let holder = row[0].integer();
        if holder == self.writer && row[1].integer() == self.ticket {
            return Ok(None);
        }
        if self.take_from != Some(holder) {
            return Ok(Some(holder));
        }
        let mut update = Query::update();
        update.table(TABLE).value(WRITER, self.writer).value(TICKET, self.ticket);
        connection.execute(connection.statement(update.and_where(is_named()))).await?;
        Ok(None)
    }
}

/// Fails unless `writer` has each of the reservations.
pub(super) async fn release(
    connection: &mut Connection,
    mut names: Vec<&str>,
    writer: i64,
) -> Result {
    names.sort_unstable();
    names.dedup();
    for group in names.chunks(MAX_LIST_LEN) {
        let mut delete = Query::delete();
        delete.from_table(TABLE).and_where(Expr::col(NAME).is_in(group.to_vec()));
        delete.and_where(Expr::col(WRITER).eq(writer));
        let deleted = connection.execute(connection.statement(&delete)).await?;
        if deleted != group.len() as u64 {
            let reason = "this store no longer has the reservation of a unique value";
            return Err(StoreError::new(StoreErrorKind::Conflict, reason));
        }
    }
    Ok(())
}
