//! Making changes to rows that are locked. Like changes share a statement.

use std::collections::BTreeMap;

use sea_query::{Expr, ExprTrait, Query, UpdateStatement};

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
/// SQLite takes 32,766 parameters, and the others twice as many.
const MAX_STATEMENT_VALUES: usize = 2048;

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
    let is_sqlite = connection.database == Database::Sqlite;
    let max_rows = if is_sqlite { MAX_LIST_ROWS } else { MAX_CASE_ROWS };
    for mut changes in alike(writes, ChangeKind::Update) {
        for group in fitting_groups(&mut changes, max_rows, connection.max_row_bytes) {
            let outcome = update(connection, group, writer).await;
            outcome.map_err(|error| error.within(&group[0].row.table.entity))?;
        }
    }
    for mut changes in alike(writes, ChangeKind::Insert) {
        for group in fitting_groups(&mut changes, MAX_STATEMENT_VALUES, connection.max_row_bytes) {
            let outcome = insert(connection, group, writer).await;
            outcome.map_err(|error| error.within(&group[0].row.table.entity))?;
        }
    }
    Ok(())
}

/// The changes of one kind, grouped by their table and their columns.
fn alike(writes: &mut [Prepared], kind: ChangeKind) -> Vec<Vec<&mut Change>> {
    let mut groups: BTreeMap<(TableKey, Vec<usize>, bool), Vec<&mut Change>> = BTreeMap::new();
    for change in writes.iter_mut().flat_map(|write| &mut write.changes) {
        let is_unchanged = kind == ChangeKind::Update && change.columns.is_empty();
        if change.kind == kind && !is_unchanged {
            let key = (change.row.table_key(), change.columns.clone(), has_reserved_id(change));
            groups.entry(key).or_default().push(change);
        }
    }
    groups.into_values().collect()
}

/// Cuts like changes into those of one statement each.
fn fitting_groups<'a, 'c>(
    mut changes: &'a mut [&'c mut Change],
    max_rows: usize,
    max_bytes: usize,
) -> Vec<&'a mut [&'c mut Change]> {
    let mut groups = Vec::new();
    while !changes.is_empty() {
        let count = fitting_count(changes, max_rows, max_bytes);
        let (group, later) = changes.split_at_mut(count);
        groups.push(group);
        changes = later;
    }
    groups
}

/// How many of these changes go into the next statement.
fn fitting_count(changes: &[&mut Change], max_rows: usize, max_bytes: usize) -> usize {
    let max_rows = max_rows.min(MAX_STATEMENT_VALUES / changes[0].columns.len().max(1));
    let mut count: usize = 0;
    let mut bytes = 0;
    for change in changes.iter().take(max_rows) {
        bytes += change.size();
        if bytes > max_bytes {
            break;
        }
        count += 1;
    }
    count.max(1)
}

async fn delete_rows(connection: &mut Connection, writes: &mut [Prepared]) -> Result {
    for changes in alike(writes, ChangeKind::Delete) {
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
    for ((_, at), changes) in by_column {
        if changes.len() == 1 {
            continue;
        }
        let table = &changes[0].row.table;
        for group in changes.chunks(MAX_STATEMENT_VALUES) {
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

async fn update(connection: &mut Connection, group: &[&mut Change], writer: i64) -> Result {
    let mut update = if connection.database == Database::Sqlite && group.len() > 1 {
        update_from_list(group)
    } else {
        update_by_cases(group, connection.database)
    };
    update.table(name(&group[0].row.table.name));
    update.value(VERSION, Expr::col(VERSION).add(1_i64)).value(WRITER, writer);
    let matched = connection.execute(connection.statement(&update)).await?;
    check_count(matched as usize, group.len())
}

/// Makes `UPDATE … SET hp = CASE WHEN _id = 1 THEN 80 … END WHERE …`, which all the databases take.
fn update_by_cases(group: &[&mut Change], database: Database) -> UpdateStatement {
    let table = &group[0].row.table;
    let mut assignments = Assignments::new(database);
    for (place, at) in group[0].columns.iter().enumerate() {
        let by_row = group.iter().map(|change| (change.id.0, change.values[place].clone()));
        assignments.set_by_row(&table.columns[*at].column, by_row.collect());
    }
    let mut update = Query::update();
    update.values(assignments.for_update());
    update.and_where(Expr::col(ID).is_in(group.iter().map(|change| change.id.0)));
    update
}

/// Makes SQLite's `UPDATE … SET hp = column2 FROM (VALUES (1, 80), …) WHERE _id = column1`, which
/// has half the parameters of the cases, and no search among them.
fn update_from_list(group: &[&mut Change]) -> UpdateStatement {
    let table = &group[0].row.table;
    let mut list = RowList::new(group.iter().map(|change| change.id));
    let mut assignments = Assignments::new(Database::Sqlite);
    for (place, at) in group[0].columns.iter().enumerate() {
        let values = group.iter().map(|change| change.values[place].clone());
        assignments.set_from_list(&table.columns[*at].column, values.collect(), &mut list);
    }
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
        for (value, stored) in change.values.iter().zip(&table.columns) {
            assignments.set(&stored.column, value.clone());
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

/// The change's own id does not tell, as an attempt that was rolled back has set it.
fn has_reserved_id(change: &Change) -> bool {
    change.kind == ChangeKind::Insert && change.row.lock().id != RowId::default()
}

fn check_count(written: usize, wanted: usize) -> Result {
    if written != wanted {
        return Err(StoreError::refused("a trigger or a policy of the database skipped the row"));
    }
    Ok(())
}
