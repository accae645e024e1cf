//! Creating, reading and deleting single rows.

use sea_query::{Expr, ExprTrait, Order, Query};

use super::driver::Connection;
use super::driver::value::SqlValue;
use super::row::Shared;
use super::table::value::selected;
use super::table::{RetiredKeys, StoredTable};
use super::{Result, RowId};
use crate::descriptor::storage::{Form, ID, VERSION, WRITER};
use crate::error::Located;
use crate::sql::{Database, name};

pub(super) async fn create(connection: &mut Connection, row: &Shared) -> Result {
    let (table, database) = (&*row.table, connection.database);
    let encoded = row.lock().encoded.clone();
    let cells = encoded
        .iter()
        .enumerate()
        .map(|(at, it)| table.sql_value(at, it, &mut RetiredKeys::new(), database));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    table.check_size(&cells, connection.max_row_bytes)?;
    let statement = {
        let columns = table.columns.iter().map(|bound| &bound.column);
        let values =
            cells.into_iter().zip(columns.clone()).map(|(cell, it)| cell.into_expr(it, database));
        let mut insert = Query::insert();
        insert
            .into_table(name(&table.name))
            .columns(columns.map(|it| name(&it.name)).chain([name(WRITER)]));
        insert.values_panic(values.chain([Expr::val(row.writer)]));
        connection.statement(if database == Database::Mysql {
            &insert
        } else {
            insert.returning_col(ID)
        })
    };
    // In a transaction, so that a failure to commit cannot come after the id.
    connection.begin().await?;
    let mut rows = connection.fetch(statement).await;
    if database == Database::Mysql && rows.is_ok() {
        rows = connection.fetch_sql("SELECT CAST(LAST_INSERT_ID() AS SIGNED)", Vec::new()).await;
    }
    let rows = connection.end(rows).await.map_err(|error| error.within(&table.entity))?;
    row.lock().id = RowId(rows[0][0].integer());
    Ok(())
}

/// The row's version, and its cells.
pub(super) async fn load(
    connection: &mut Connection,
    table: &StoredTable,
    id: RowId,
) -> Result<Option<(i64, Vec<SqlValue>)>> {
    let statement = connection.statement(
        Query::select()
            .exprs(table.columns.iter().map(|bound| selected(&bound.column, connection.database)))
            .column(VERSION)
            .from(name(&table.name))
            .and_where(Expr::col(ID).eq(id.0)),
    );
    Ok(connection
        .fetch(statement)
        .await?
        .pop()
        .and_then(|mut cells| Some((cells.pop()?.integer(), cells))))
}

/// `filter` is a column, and a value in our encoding.
pub(super) async fn search(
    connection: &mut Connection,
    table: &StoredTable,
    filter: Option<&(usize, Vec<u8>)>,
    limit: Option<u64>,
) -> Result<Vec<RowId>> {
    let statement = {
        let mut select =
            Query::select().column(ID).from(name(&table.name)).order_by(ID, Order::Asc).take();
        if let Some((at, bytes)) = filter {
            // What cannot be stored is in no row.
            let Ok(cell) =
                table.sql_value(*at, bytes, &mut RetiredKeys::new(), connection.database)
            else {
                return Ok(Vec::new());
            };
            let column = &table.columns[*at].column;
            let value = match (connection.database, cell) {
                // As text, MySQL would ignore trailing spaces.
                (Database::Mysql, SqlValue::Text(text))
                    if !matches!(column.form, Form::Integer(..)) =>
                {
                    Expr::val(text).cast_as("binary")
                }
                (database, cell) => cell.into_expr(column, database),
            };
            select.and_where(Expr::col(name(&column.name)).eq(value));
        }
        limit.into_iter().for_each(|limit| _ = select.limit(limit));
        connection.statement(&select)
    };
    Ok(connection.fetch(statement).await?.iter().map(|cells| RowId(cells[0].integer())).collect())
}

pub(super) async fn delete(connection: &mut Connection, row: &Shared) -> Result {
    settle_version(connection, row).await?;
    let (id, version) = {
        let state = row.lock();
        (state.id, state.version)
    };
    let statement = connection.statement(
        Query::delete()
            .from_table(name(&row.table.name))
            .and_where(Expr::col(ID).eq(id.0).and(Expr::col(VERSION).eq(version))),
    );
    // A row that is gone already is as the caller wants it.
    match connection.execute(statement).await? == 1
        || load(connection, &row.table, id).await?.is_none()
    {
        true => {
            row.untold_failures().remove(&(row.table.name.clone(), id));
            Ok(())
        }
        false => Err(row.conflict(id)),
    }
}

/// After a write whose answer was lost, finds out whether it was made.
pub(super) async fn settle_version(connection: &mut Connection, row: &Shared) -> Result {
    let (id, is_uncertain) = {
        let state = row.lock();
        (state.id, state.is_uncertain)
    };
    if is_uncertain {
        let ours = Expr::col(ID).eq(id.0).and(Expr::col(WRITER).eq(row.writer));
        let statement = connection
            .statement(Query::select().column(VERSION).from(name(&row.table.name)).and_where(ours));
        let (found, mut state) = (connection.fetch(statement).await?.pop(), row.lock());
        (state.version, state.is_uncertain) =
            (found.map_or(state.version, |it| it[0].integer()), false);
    }
    Ok(())
}
