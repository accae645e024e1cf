//! Reading rows.

mod order;
pub(super) mod select;

use std::sync::Arc;

use sea_query::{Expr, ExprTrait, Order, Query};

use super::driver::value::SqlValue;
use super::driver::{Connection, Statement};
use super::error::Result;
use super::fence;
use super::row_id::RowId;
use super::table::StoredTable;
use crate::base::error::Located;
use crate::descriptor::tables::sql::{Database, name};
use crate::descriptor::tables::{ID, VERSION, WRITER};

/// Picks the rows that have one value in one column.
#[derive(Clone)]
pub(super) struct Filter {
    pub column: usize,
    /// The value, in our encoding.
    pub value: Arc<[u8]>,
}

/// Whose a row is, as of one write or claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Ownership {
    /// The store that has written or claimed it last.
    pub writer: i64,
    /// Each write and each claim raises it.
    pub version: i64,
}

/// A row as the database has it.
pub(super) struct StoredRow {
    pub ownership: Ownership,
    pub values: Vec<SqlValue>,
}

pub(super) async fn load(
    connection: &mut Connection,
    table: &StoredTable,
    id: RowId,
) -> Result<Option<StoredRow>> {
    let statement = connection.statement(
        Query::select()
            .columns([VERSION, WRITER])
            .exprs(table.selected())
            .from(name(&table.name))
            .and_where(Expr::col(ID).eq(id.0)),
    );
    let Some(mut values) = read(connection, table, statement).await?.pop() else {
        return Ok(None);
    };
    let version = values.remove(0).integer();
    let writer = values.remove(0).integer();
    Ok(Some(StoredRow { ownership: Ownership { writer, version }, values }))
}

/// Raises a row's `version`, so that nobody who has loaded it before can write it.
///
/// It is `false` if the row no longer has that version.
pub(super) async fn claim(
    connection: &mut Connection,
    table: &StoredTable,
    id: RowId,
    version: i64,
    writer: i64,
) -> Result<bool> {
    let statement = connection.statement(
        Query::update()
            .table(name(&table.name))
            .value(VERSION, version + 1)
            .value(WRITER, writer)
            .and_where(Expr::col(ID).eq(id.0))
            .and_where(Expr::col(VERSION).eq(version)),
    );
    // At the start of a transaction, a store waits its turn best among the writers of one file.
    let matched = if connection.database == Database::Sqlite {
        connection.begin().await?;
        let outcome = connection.execute(statement).await;
        connection.end(outcome).await
    } else {
        connection.execute(statement).await
    };
    Ok(matched.map_err(|error| error.within(&table.entity))? == 1)
}

/// Returns the rows that pass the filter, in order.
pub(super) async fn search(
    connection: &mut Connection,
    table: &StoredTable,
    filter: Option<&Filter>,
    limit: Option<u64>,
) -> Result<Vec<RowId>> {
    let mut select = Query::select();
    select.column(ID).from(name(&table.name)).order_by(ID, Order::Asc);
    if let Some(filter) = filter {
        select.and_where(table.holds(filter.column, &filter.value)?);
    }
    if let Some(limit) = limit {
        select.limit(limit);
    }
    let statement = connection.statement(&select);
    let rows = read(connection, table, statement).await?;
    Ok(rows.iter().map(|values| RowId(values[0].integer())).collect())
}

/// Every read of an entity's table goes through here.
async fn read(
    connection: &mut Connection,
    table: &StoredTable,
    statement: Statement,
) -> Result<Vec<Vec<SqlValue>>> {
    let outcome = connection.fetch(statement).await;
    fence::check_read(connection, table, outcome).await.map_err(|error| error.within(&table.entity))
}
