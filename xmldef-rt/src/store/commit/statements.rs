//! Making changes to rows that are locked. Like changes share a statement.

use std::collections::BTreeMap;

use sea_query::{Expr, ExprTrait, Query, UpdateStatement};

use super::groups::{self, Group, MAX_STATEMENT_VALUES, has_reserved_id};
use super::prepared::{Change, ChangeKind, Prepared};
use super::row_state::TableKey;
use crate::base::error::Located;
use crate::descriptor::tables::sql::{Database, name};
use crate::descriptor::tables::{ID, VERSION, WRITER};
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::{Result, StoreError};
use crate::store::numbers::insert_rows;
use crate::store::row_id::RowId;
use crate::store::table::clauses::Assignments;
use crate::store::table::row_list::RowList;

/// A `CASE` looks for each row's value among all, so it must not have many.
const MAX_CASE_ROWS: usize = 32;
const MAX_LIST_ROWS: usize = 256;

/// The writes share no row and no unique value, so their order does not matter. `writer` names this store.
pub(super) async fn execute(
    connection: &mut Connection,
    writes: &mut [Prepared],
    writer: i64,
) -> Result {
    // Deletes go first and inserts last, so that a unique value is given up before it is taken.
    delete_rows(connection, writes).await?;
    for write in writes.iter().filter(|write| write.changes.len() > 1) {
        vacate_unique_columns(connection, write).await?;
    }
    update_rows(connection, writes, writer).await?;
    for mut group in groups::alike(writes, ChangeKind::Insert) {
        let max_rows = group.max_rows();
        for part in groups::cut(&mut group.changes, max_rows, connection) {
            let outcome = insert(connection, part, writer).await;
            outcome.map_err(|error| error.within(&part[0].row.table.entity))?;
        }
    }
    Ok(())
}

async fn delete_rows(connection: &mut Connection, writes: &mut [Prepared]) -> Result {
    for Group { changes, .. } in groups::alike(writes, ChangeKind::Delete) {
        let table = &changes[0].row.table;
        for group in changes.chunks(MAX_STATEMENT_VALUES) {
            let statement = connection.statement(
                Query::delete()
                    .from_table(name(&table.name))
                    .and_where(Expr::col(ID).is_in(group.iter().map(|change| change.id.0))),
            );
            connection.execute(statement).await.map_err(|error| error.within(&table.entity))?;
        }
    }
    Ok(())
}

/// Databases check a unique index after each row, so values that change places must first make way.
async fn vacate_unique_columns(connection: &mut Connection, write: &Prepared) -> Result {
    let mut by_column: BTreeMap<(TableKey, usize), Vec<&Change>> = BTreeMap::new();
    for change in write.changes.iter().filter(|change| change.kind == ChangeKind::Update) {
        for at in change.unique_columns() {
            by_column.entry((change.row.table_key(), at)).or_default().push(change);
        }
    }
    for ((_, at), mut changes) in by_column {
        if changes.len() == 1 {
            continue;
        }
        for group in groups::cut(&mut changes, MAX_STATEMENT_VALUES, connection) {
            let table = &group[0].row.table;
            let mut assignments = Assignments::new(connection.database);
            assignments.set(&table.columns[at].column, SqlValue::Null);
            let statement = connection.statement(
                Query::update()
                    .table(name(&table.name))
                    .values(assignments.for_update())
                    .and_where(Expr::col(ID).is_in(group.iter().map(|change| change.id.0))),
            );
            connection.execute(statement).await.map_err(|error| error.within(&table.entity))?;
        }
    }
    Ok(())
}

async fn update_rows(connection: &mut Connection, writes: &mut [Prepared], writer: i64) -> Result {
    let is_sqlite = connection.database == Database::Sqlite;
    let (groups, max_rows) = if is_sqlite {
        (groups::similar_updates(writes), MAX_LIST_ROWS)
    } else {
        (groups::alike(writes, ChangeKind::Update), MAX_CASE_ROWS)
    };
    for mut group in groups {
        let max_rows = max_rows.min(group.max_rows());
        for part in groups::cut(&mut group.changes, max_rows, connection) {
            let table = &part[0].row.table;
            let mut update = if is_sqlite && part.len() > 1 {
                update_from_list(part, &group.columns, max_rows)
            } else {
                update_by_cases(part, connection.database)
            };
            update.table(name(&table.name));
            update.value(VERSION, Expr::col(VERSION).add(1_i64)).value(WRITER, writer);
            let outcome = connection.execute(connection.statement(&update)).await;
            let outcome = outcome.and_then(|matched| check_count(matched as usize, part.len()));
            outcome.map_err(|error| error.within(&table.entity))?;
        }
    }
    Ok(())
}

/// Makes `UPDATE … SET hp = CASE WHEN _id = 1 THEN 80 … END WHERE …`, which all the databases take.
/// The changes must write the same columns.
fn update_by_cases(changes: &[&mut Change], database: Database) -> UpdateStatement {
    let table = &changes[0].row.table;
    let mut assignments = Assignments::new(database);
    for (place, at) in changes[0].positions().enumerate() {
        let by_row =
            changes.iter().map(|change| (change.id.0, change.columns[place].value.clone()));
        assignments.set_by_row(&table.columns[at].column, by_row.collect());
    }
    let mut update = Query::update();
    update.values(assignments.for_update());
    update.and_where(Expr::col(ID).is_in(changes.iter().map(|change| change.id.0)));
    update
}

/// Makes SQLite's `UPDATE … SET hp = column2 FROM (VALUES (1, 80), …) WHERE _id = column1`, which
/// has half the parameters of the cases, and no search among them.
fn update_from_list(
    changes: &[&mut Change],
    columns: &[usize],
    max_rows: usize,
) -> UpdateStatement {
    let table = &changes[0].row.table;
    let mut list = RowList::new(changes.iter().map(|change| change.id), columns.len());
    let mut assignments = Assignments::new(Database::Sqlite);
    for &at in columns {
        let stored = &table.columns[at];
        let mut values = Vec::with_capacity(changes.len());
        let mut sets_null = false;
        for change in changes {
            let value = change.column(at).map(|column| column.value.clone());
            sets_null |= value == Some(SqlValue::Null);
            values.push(value.unwrap_or(SqlValue::Null));
        }
        // NULL stands for "keep", unless a row sets it. Then each row of the group writes this column.
        if stored.is_cheap_to_rewrite() && !sets_null {
            assignments.set_or_keep(&table.name, &stored.column, list.add_column(values));
        } else {
            assignments.set_from_list(&stored.column, values, &mut list);
        }
    }
    // With few lengths of list, the driver finds the statement among those that it has prepared.
    list.pad(changes.len().next_power_of_two().min(max_rows));
    let mut update = Query::update();
    update.values(assignments.for_update());
    list.join(&mut update);
    update
}

/// Inserts the rows, and gives each change its id.
async fn insert(connection: &mut Connection, group: &mut [&mut Change], writer: i64) -> Result {
    let database = connection.database;
    let table = group[0].row.table.clone();
    let mut insert = Query::insert();
    insert.into_table(name(&table.name));
    for change in group.iter() {
        let mut assignments = Assignments::new(database);
        for column in &change.columns {
            assignments.set(&table.columns[column.at].column, column.value.clone());
        }
        let mut row = assignments.for_insert();
        row.push((name(WRITER), Expr::val(writer)));
        if has_reserved_id(change) {
            row.push((name(ID), Expr::val(change.id.0)));
        }
        let (names, values): (Vec<_>, Vec<_>) = row.into_iter().unzip();
        insert.columns(names).values_panic(values);
    }
    if has_reserved_id(group[0]) {
        let inserted = connection.execute(connection.statement(&insert)).await?;
        return check_count(inserted as usize, group.len());
    }
    let ids = insert_rows(connection, &table.name, insert, writer).await?;
    check_count(ids.len(), group.len())?;
    for (change, id) in group.iter_mut().zip(ids) {
        change.id = RowId(id);
    }
    Ok(())
}

fn check_count(written: usize, wanted: usize) -> Result {
    if written != wanted {
        return Err(StoreError::refused("a trigger or a policy of the database skipped the row"));
    }
    Ok(())
}
