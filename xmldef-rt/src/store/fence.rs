//! Keeping a server away from a table that another release has changed.
//!
//! Each table has a stamp, and a migration that changes the table gives it a new one. The stamps
//! that are valid are the rows of [`FENCE_TABLE`]. A write holds a shared lock on its stamp until
//! it commits, and a migration takes the stamp away before it changes anything. So a write lands
//! wholly before a migration, or not at all.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use sea_query::{ColumnDef, Expr, ExprTrait, Query};

use super::driver::Connection;
use super::driver::value::SqlValue;
use super::error::{Result, StoreError, StoreErrorKind};
use super::table::StoredTable;
use crate::descriptor::tables::FENCE_TABLE;
use crate::descriptor::tables::sql::Database;

const STAMP: &str = "stamp";
/// MySQL shows a migration before it is whole. If it fails, the stamp is valid again.
const IS_MIGRATING: &str = "is_migrating";

/// Lets the open transaction write to `table`. No migration of that starts until it ends.
pub(super) async fn hold(connection: &mut Connection, table: &StoredTable) -> Result {
    let lock = match connection.database {
        // A transaction that writes has the whole database.
        Database::Sqlite => "",
        Database::Postgres => "FOR SHARE",
        Database::Mysql => "LOCK IN SHARE MODE",
    };
    look_up(connection, table, lock).await
}

/// Returns the `outcome` of a read of `table`, unless a migration came before it.
pub(super) async fn check_read<T>(
    connection: &mut Connection,
    table: &StoredTable,
    outcome: Result<T>,
) -> Result<T> {
    if !outcome.as_ref().is_err_and(StoreError::is_outage) {
        look_up(connection, table, "").await?;
    }
    outcome
}

/// Checks a read as [`check_read`] does, and learns in the same statement whether `question` holds.
pub(super) async fn check_read_and_ask<T>(
    connection: &mut Connection,
    table: &StoredTable,
    outcome: Result<T>,
    question: Expr,
) -> Result<(T, bool)> {
    let found = match outcome {
        Ok(found) => found,
        Err(error) => return check_read(connection, table, Err(error)).await,
    };
    let mut select = Query::select();
    select.column(IS_MIGRATING).expr(Expr::case(question, 1_i64).finally(0_i64));
    select.from(FENCE_TABLE).and_where(Expr::col(STAMP).eq(table.stamp));
    match connection.fetch(connection.statement(&select)).await {
        Ok(rows) => judge(table, &rows).map(|()| (found, rows[0][1].integer() == 1)),
        Err(error) => check_read(connection, table, Err(error)).await,
    }
}

async fn look_up(connection: &mut Connection, table: &StoredTable, lock: &str) -> Result {
    let parameter = if connection.database == Database::Postgres { "$1" } else { "?" };
    let sql =
        format!("SELECT {IS_MIGRATING} FROM {FENCE_TABLE} WHERE {STAMP} = {parameter} {lock}");
    let rows = connection.fetch_sql(&sql, vec![table.stamp.into()]).await?;
    judge(table, &rows)
}

/// `rows` are those with the table's stamp, each starting with [`IS_MIGRATING`].
fn judge(table: &StoredTable, rows: &[Vec<SqlValue>]) -> Result {
    table.is_fenced.store(rows.is_empty(), Ordering::Relaxed);
    let error = match rows.first().map(|row| row[0].integer()) {
        Some(0) => return Ok(()),
        Some(_) => StoreError::contention("a migration is changing its table"),
        None => StoreError::new(
            StoreErrorKind::Fenced,
            "another release has changed its table since this store was opened",
        ),
    };
    Err(error)
}

/// Makes the table of stamps, unless it is there.
pub(super) async fn create_table(connection: &mut Connection) -> Result {
    let database = connection.database;
    let mut create = database.new_table(FENCE_TABLE);
    create.if_not_exists();
    create.col(ColumnDef::new(STAMP).big_integer().not_null().primary_key());
    create.col(ColumnDef::new(IS_MIGRATING).big_integer().not_null().default(0));
    connection.run(&database.render(&create)).await
}

/// Waits for the writes that hold these stamps, and lets no more begin.
pub(super) async fn suspend(connection: &mut Connection, stamps: &BTreeSet<i64>) -> Result {
    for stamp in stamps {
        let mut update = Query::update();
        update.table(FENCE_TABLE).value(IS_MIGRATING, 1_i64).and_where(Expr::col(STAMP).eq(*stamp));
        connection.execute(connection.statement(&update)).await?;
    }
    Ok(())
}

/// Makes the suspended stamps valid again.
pub(super) async fn resume(connection: &mut Connection) -> Result {
    let sql = format!("UPDATE {FENCE_TABLE} SET {IS_MIGRATING} = 0 WHERE {IS_MIGRATING} = 1");
    connection.run(&sql).await
}

/// Takes the `old` stamps away for good, and makes the `new` ones valid.
pub(super) async fn replace(
    connection: &mut Connection,
    old: &BTreeSet<i64>,
    new: &BTreeSet<i64>,
) -> Result {
    for stamp in old {
        let mut delete = Query::delete();
        delete.from_table(FENCE_TABLE).and_where(Expr::col(STAMP).eq(*stamp));
        connection.execute(connection.statement(&delete)).await?;
    }
    if !new.is_empty() {
        let mut insert = Query::insert();
        insert.into_table(FENCE_TABLE).columns([STAMP]);
        for stamp in new {
            insert.values_panic([(*stamp).into()]);
        }
        connection.execute(connection.statement(&insert)).await?;
    }
    Ok(())
}
