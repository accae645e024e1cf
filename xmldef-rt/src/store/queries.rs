//! Creating, reading and deleting single rows.

use sea_query::{Expr, ExprTrait, Order, Query};

use super::cell::{Cell, selected};
use super::link::Link;
use super::row::Shared;
use super::sheet::{Carried, Sheet};
use super::{Result, RowId};
use crate::descriptor::storage::{Form, ID, VERSION, WRITER};
use crate::error::Located;
use crate::sql::{Database, name};

pub(super) async fn create(link: &mut Link, row: &Shared) -> Result {
    let (sheet, database) = (&*row.sheet, link.database);
    let encoded = row.lock().encoded.clone();
    let cells = encoded
        .iter()
        .enumerate()
        .map(|(at, it)| sheet.cell(at, it, &mut Carried::new(), database));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    sheet.check_size(&cells, link.max_row_bytes)?;
    let statement = {
        let columns = sheet.columns.iter().map(|bound| &bound.column);
        let values =
            cells.into_iter().zip(columns.clone()).map(|(cell, it)| cell.into_expr(it, database));
        let mut insert = Query::insert();
        insert
            .into_table(name(&sheet.table))
            .columns(columns.map(|it| name(&it.name)).chain([name(WRITER)]));
        insert.values_panic(values.chain([Expr::val(row.writer)]));
        link.statement(if database == Database::Mysql { &insert } else { insert.returning_col(ID) })
    };
    // In a transaction, so that a failure to commit cannot come after the id.
    link.begin().await?;
    let mut rows = link.fetch(statement).await;
    if database == Database::Mysql && rows.is_ok() {
        rows = link.fetch_sql("SELECT CAST(LAST_INSERT_ID() AS SIGNED)", Vec::new()).await;
    }
    let rows = link.end(rows).await.map_err(|error| error.within(&sheet.entity))?;
    row.lock().id = RowId(rows[0][0].integer());
    Ok(())
}

/// The row's version, and its cells.
pub(super) async fn load(
    link: &mut Link,
    sheet: &Sheet,
    id: RowId,
) -> Result<Option<(i64, Vec<Cell>)>> {
    let statement = link.statement(
        Query::select()
            .exprs(sheet.columns.iter().map(|bound| selected(&bound.column, link.database)))
            .column(VERSION)
            .from(name(&sheet.table))
            .and_where(Expr::col(ID).eq(id.0)),
    );
    Ok(link
        .fetch(statement)
        .await?
        .pop()
        .and_then(|mut cells| Some((cells.pop()?.integer(), cells))))
}

/// `filter` is a column, and a value in our encoding.
pub(super) async fn search(
    link: &mut Link,
    sheet: &Sheet,
    filter: Option<&(usize, Vec<u8>)>,
    limit: Option<u64>,
) -> Result<Vec<RowId>> {
    let statement = {
        let mut select =
            Query::select().column(ID).from(name(&sheet.table)).order_by(ID, Order::Asc).take();
        if let Some((at, bytes)) = filter {
            // What cannot be stored is in no row.
            let Ok(cell) = sheet.cell(*at, bytes, &mut Carried::new(), link.database) else {
                return Ok(Vec::new());
            };
            let column = &sheet.columns[*at].column;
            let value = match (link.database, cell) {
                // As text, MySQL would ignore trailing spaces.
                (Database::Mysql, Cell::Text(text))
                    if !matches!(column.form, Form::Integer(..)) =>
                {
                    Expr::val(text).cast_as("binary")
                }
                (database, cell) => cell.into_expr(column, database),
            };
            select.and_where(Expr::col(name(&column.name)).eq(value));
        }
        limit.into_iter().for_each(|limit| _ = select.limit(limit));
        link.statement(&select)
    };
    Ok(link.fetch(statement).await?.iter().map(|cells| RowId(cells[0].integer())).collect())
}

pub(super) async fn delete(link: &mut Link, row: &Shared) -> Result {
    settle_version(link, row).await?;
    let (id, version) = {
        let state = row.lock();
        (state.id, state.version)
    };
    let statement = link.statement(
        Query::delete()
            .from_table(name(&row.sheet.table))
            .and_where(Expr::col(ID).eq(id.0).and(Expr::col(VERSION).eq(version))),
    );
    // A row that is gone already is as the caller wants it.
    match link.execute(statement).await? == 1 || load(link, &row.sheet, id).await?.is_none() {
        true => {
            row.sheet.untold_failures().remove(&id);
            Ok(())
        }
        false => Err(row.sheet.conflict(id)),
    }
}

/// After a write whose answer was lost, finds out whether it was made.
pub(super) async fn settle_version(link: &mut Link, row: &Shared) -> Result {
    let (id, is_uncertain) = {
        let state = row.lock();
        (state.id, state.is_uncertain)
    };
    if is_uncertain {
        let ours = Expr::col(ID).eq(id.0).and(Expr::col(WRITER).eq(row.writer));
        let statement = link.statement(
            Query::select().column(VERSION).from(name(&row.sheet.table)).and_where(ours),
        );
        let (found, mut state) = (link.fetch(statement).await?.pop(), row.lock());
        (state.version, state.is_uncertain) =
            (found.map_or(state.version, |it| it[0].integer()), false);
    }
    Ok(())
}
