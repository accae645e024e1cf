//! Taking one step of a plan, and telling whether it has been taken.

use sea_query::{Expr, ExprTrait, Query};
use serde_json::Value;

use super::inspect::{columns_of, indexes_of};
use super::scan::Scan;
use crate::descriptor::tables::sql::{Database, name};
use crate::descriptor::tables::{Column, ColumnType, ID, PACKED, Step};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError};
use crate::store::table::clauses::{Assignments, is_empty, packed_without};
use crate::store::table::convert::Converter;
use crate::store::table::shape::complete;
use crate::store::table::value::to_sql;

pub(super) async fn take(connection: &mut Connection, step: &Step) -> Result {
    tracing::debug!("migrating: {step}");
    let outcome = match step {
        Step::Fill(table, column, initial) => {
            let json = complete(initial.as_ref(), &column.ty, &column.structs);
            write(connection, table, column, &json, None).await
        }
        Step::Convert(table, columns) => {
            convert_column(connection, table, &columns[0], &columns[1]).await
        }
        Step::DropColumn(table, column) if column.column_type == ColumnType::Packed => {
            let mut update = Query::update();
            update.table(name(table)).value(PACKED, packed_without(column, connection.database));
            connection.execute(connection.statement(&update)).await.map(drop)
        }
        _ => match connection.database.statement(step) {
            Some(sql) => connection.run(&sql).await,
            None => Ok(()),
        },
    };
    outcome.map_err(|error| StoreError::new(error.kind(), format_args!("cannot {step}: {error}")))
}

/// Whether the tables are as `step` leaves them, if they are either so or as it finds them.
///
/// It is none for a step that only writes values, which can be taken any number of times.
pub(super) async fn has_taken_effect(
    connection: &mut Connection,
    step: &Step,
) -> Result<Option<bool>> {
    Ok(Some(match step {
        Step::Fill(..) | Step::Convert(..) => return Ok(None),
        Step::AddColumn(_, column) | Step::DropColumn(_, column)
            if column.column_type == ColumnType::Packed =>
        {
            return Ok(None);
        }
        Step::CreateTable(table, _) | Step::RenameTable(_, table) => {
            !columns_of(connection, table).await?.is_empty()
        }
        Step::DropTable(table) => columns_of(connection, table).await?.is_empty(),
        Step::AddColumn(table, Column { name, .. }) | Step::RenameColumn(table, _, name) => {
            columns_of(connection, table).await?.contains(name)
        }
        Step::DropColumn(table, column) => {
            !columns_of(connection, table).await?.contains(&column.name)
        }
        Step::CreateIndex(table, column) => has_index(connection, table, column).await?,
        Step::DropIndex(table, column) => !has_index(connection, table, column).await?,
    }))
}

/// Takes `step`, unless an opening that was cut off has.
pub(super) async fn take_once(connection: &mut Connection, step: &Step) -> Result {
    if has_taken_effect(connection, step).await? == Some(true) {
        return Ok(());
    }
    take(connection, step).await
}

/// Writes `json` to one row, or to all.
pub(super) async fn write(
    connection: &mut Connection,
    table: &str,
    column: &Column,
    json: &Value,
    row_id: Option<i64>,
) -> Result {
    write_where(connection, table, column, json, row_id.map(|id| Expr::col(ID).eq(id))).await
}

/// Gives the rows that have NULL in `column` the value that it reads as, if that is recorded.
///
/// They load as before, so it needs no undoing.
pub(super) async fn settle(connection: &mut Connection, table: &str, column: &Column) -> Result {
    let Some(initial) = &column.initial else { return Ok(()) };
    let condition = is_empty(column, connection.database);
    write_where(connection, table, column, initial, Some(condition)).await
}

async fn write_where(
    connection: &mut Connection,
    table: &str,
    column: &Column,
    json: &Value,
    condition: Option<Expr>,
) -> Result {
    let mut assignments = Assignments::new(connection.database);
    assignments.set(column, to_sql(json, column, connection.database));
    let mut update = Query::update();
    update.table(name(table)).values(assignments.for_update());
    update.and_where_option(condition);
    connection.execute(connection.statement(&update)).await.map(drop)
}

async fn has_index(connection: &mut Connection, table: &str, column: &Column) -> Result<bool> {
    let indexes = indexes_of(connection, table).await?;
    Ok(column.index.as_ref().is_some_and(|index| indexes.contains(&index.name)))
}

async fn convert_column(
    connection: &mut Connection,
    table: &str,
    old: &Column,
    new: &Column,
) -> Result {
    let mut scan = Scan::new(table, old);
    while let Some(page) = scan.next_page(connection).await? {
        // Elsewhere the whole migration is one transaction already.
        if connection.database == Database::Mysql {
            connection.begin().await?;
            let outcome = convert_page(connection, table, old, new, page).await;
            connection.end(outcome).await?;
        } else {
            convert_page(connection, table, old, new, page).await?;
        }
    }
    Ok(())
}

async fn convert_page(
    connection: &mut Connection,
    table: &str,
    old: &Column,
    new: &Column,
    page: Vec<(i64, Value)>,
) -> Result {
    let converter = Converter::new(&old.structs, &new.structs);
    for (id, json) in page {
        // A value that does not fit leaves NULL, which reads as the default.
        if let Some(converted) = converter.convert(&json, &old.ty, &new.ty) {
            write(connection, table, new, &converted, Some(id)).await?;
        }
    }
    Ok(())
}
