//! Numbers that a database hands out only once.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use sea_query::{ColumnDef, Expr, ExprTrait, Query};

use super::driver::Connection;
use super::error::Result;
use super::fence;
use super::table::StoredTable;
use super::task::{LONG_PATIENCE, PATIENCE, Task};
use crate::descriptor::tables::sql::{Database, name};
use crate::descriptor::tables::{ID, WRITER};

/// It has a row for each time that a node has started.
const STARTS_TABLE: &str = "_xmldef_starts";

pub(super) enum Numbers {
    /// So many ids for rows that are yet to be created.
    RowIds(Arc<StoredTable>, usize),
    /// The number of this start.
    Start,
}

impl Task for Numbers {
    type Output = Vec<i64>;

    fn patience(&self) -> Duration {
        match self {
            Self::RowIds(..) => PATIENCE,
            // Another node that starts may be adding to the tables.
            Self::Start => LONG_PATIENCE,
        }
    }

    /// If this fails, the numbers may be used up, and nothing else has changed.
    async fn run(&self, connection: &mut Connection) -> Result<Vec<i64>> {
        if let Self::Start = self {
            let columns = [
                ColumnDef::new(ID).big_integer().not_null().primary_key().auto_increment().take(),
                ColumnDef::new(WRITER).big_integer().not_null().take(),
            ];
            connection.ensure_table(STARTS_TABLE, columns).await?;
        }
        connection.begin().await?;
        let outcome = match self {
            Self::RowIds(table, count) => reserve_row_ids(connection, table, *count).await,
            Self::Start => insert_empty_rows(connection, STARTS_TABLE, 1).await,
        };
        match (self, connection.end(outcome).await) {
            (Self::RowIds(table, _), outcome @ Err(_)) => {
                fence::check_read(connection, table, outcome).await
            }
            (_, outcome) => outcome,
        }
    }
}

/// No database gives the id of a deleted row again, and this works alike on all.
async fn reserve_row_ids(
    connection: &mut Connection,
    table: &StoredTable,
    count: usize,
) -> Result<Vec<i64>> {
    let ids = insert_empty_rows(connection, &table.name, count).await?;
    let delete = connection.statement(
        Query::delete().from_table(name(&table.name)).and_where(Expr::col(ID).is_in(ids.clone())),
    );
    connection.execute(delete).await?;
    Ok(ids)
}

async fn insert_empty_rows(
    connection: &mut Connection,
    table: &str,
    count: usize,
) -> Result<Vec<i64>> {
    let writer = RandomState::new().hash_one(()).cast_signed();
    let mut insert = Query::insert();
    insert.into_table(name(table)).columns([WRITER]);
    for _ in 0..count {
        insert.values_panic([writer.into()]);
    }
    insert_rows(connection, table, insert, writer).await
}

/// Runs `insert`, whose rows name their `writer`, and returns their new ids in the order of its values.
pub(super) async fn insert_rows(
    connection: &mut Connection,
    table: &str,
    mut insert: sea_query::InsertStatement,
    writer: i64,
) -> Result<Vec<i64>> {
    let rows = if connection.database == Database::Mysql {
        connection.execute(connection.statement(&insert)).await?;
        // MySQL has no RETURNING. It tells the first id, and the others need not be the next numbers.
        let select = connection.statement(
            Query::select()
                .column(ID)
                .from(name(table))
                .and_where(Expr::col(ID).gte(Expr::cust("LAST_INSERT_ID()")))
                .and_where(Expr::col(WRITER).eq(writer)),
        );
        connection.fetch(select).await?
    } else {
        connection.fetch(connection.statement(insert.returning_col(ID))).await?
    };
    // Ids rise in the order of the values, but may be returned in any.
    let mut ids = Vec::from_iter(rows.iter().map(|row| row[0].integer()));
    ids.sort_unstable();
    Ok(ids)
}
