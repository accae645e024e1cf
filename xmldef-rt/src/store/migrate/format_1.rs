//! Taking over a database that release 0.1 made.
//!
//! Its texts had a length, its indexes held whole values, and it had no way to write some values.
//! The changes here keep what each stored value means. On MySQL, where they cannot be undone, 0.1
//! still works after them, and they can be made again.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::inspect::{columns_of, indexes_of};
use super::record::{self, CatalogRow};
use super::scan::Scan;
use super::steps::{take, take_once, write};
use crate::descriptor::tables::sql::Database;
use crate::descriptor::tables::{Catalog, Column, ColumnIndex, ColumnType, Plan, Step};
use crate::descriptor::tables::{StoredType, Table, WRITER, link_keys};
use crate::store::driver::Connection;
use crate::store::error::Result;
use crate::store::table::value::is_same;

/// The name that 0.1 has for [`WRITER`].
const OLD_WRITER: &str = "_writer";

/// A migration of 0.1 that did not finish. It recorded the catalog that was to come of it.
#[derive(Deserialize)]
struct Unfinished {
    steps: Vec<OldStep>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldStep {
    CreateTable(String, Vec<Column>),
    RenameTable(String, String),
    AddColumn(String, Column),
    Fill(String, Column, Option<Value>),
    Convert(String, Box<[Column; 2]>),
    RenameColumn(String, String, String),
    DropColumn(String, String),
    CreateIndex(String, String, ColumnIndex),
    DropIndex(String, String),
}

/// Finishes a migration that 0.1 began on MySQL. Today's types succeed where its own were too wide.
pub(super) async fn finish_migration(connection: &mut Connection, row: &mut CatalogRow) -> Result {
    let Unfinished { steps } = row.parse()?;
    if steps.is_empty() {
        return Ok(());
    }
    for (number, old_step) in steps.into_iter().enumerate().skip(row.step_count) {
        record::write_step_count(connection, number).await?;
        let step = translate(connection, old_step).await?;
        take_once(connection, &step).await?;
        if let Step::CreateTable(table, _) = &step {
            let step = rename(table, WRITER, OLD_WRITER);
            take_once(connection, &step).await?;
        }
    }
    let mut record: Value = row.parse()?;
    record["steps"] = Value::Array(Vec::new());
    *row = CatalogRow { json: record.to_string(), step_count: 0 };
    record::write(connection, &row.json).await
}

async fn translate(connection: &mut Connection, step: OldStep) -> Result<Step> {
    let named = |name: &str| Column::internal(name, ColumnType::Integer);
    Ok(match step {
        OldStep::CreateTable(table, columns) => Step::CreateTable(table, columns),
        OldStep::RenameTable(from, to) => Step::RenameTable(from, to),
        OldStep::AddColumn(table, column) => Step::AddColumn(table, column),
        OldStep::Fill(table, column, initial) => Step::Fill(table, column, initial),
        OldStep::Convert(table, mut columns) => {
            let [old, new] = &mut *columns;
            link_keys(old, new);
            Step::Convert(table, columns)
        }
        OldStep::RenameColumn(table, from, to) => rename(&table, &from, &to),
        OldStep::DropColumn(table, name) => Step::DropColumn(table, named(&name)),
        OldStep::CreateIndex(table, name, index) => {
            let is_blob = is_blob(connection, &table, &name).await?;
            let column_type = if is_blob { ColumnType::Bytes } else { ColumnType::Integer };
            Step::CreateIndex(table, Column { index: Some(index), column_type, ..named(&name) })
        }
        OldStep::DropIndex(table, name) => {
            let index = Some(ColumnIndex { name, is_unique: false, is_omitted: false });
            Step::DropIndex(table, Column { index, ..named("") })
        }
    })
}

async fn is_blob(connection: &mut Connection, table: &str, column: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM information_schema.columns WHERE table_schema = database() \
               AND table_name = ? AND column_name = ? AND data_type = 'longblob'";
    Ok(!connection.fetch_sql(sql, vec![table.into(), column.into()]).await?.is_empty())
}

fn rename(table: &str, from: &str, to: &str) -> Step {
    Step::RenameColumn(table.into(), Column::internal(from, ColumnType::Integer), to.into())
}

/// Describes the tables as [`upgrade_tables`] will leave them.
pub(super) fn upgrade_catalog(catalog: &mut Catalog, database: Database) {
    catalog.upgrade();
    if database != Database::Mysql {
        return;
    }
    // MySQL refuses a table whose rows could be too wide. In one that would be, the columns that
    // would grow stay as they are, and the plan then packs their values.
    for table in &mut catalog.tables {
        if database.table_limits().holds(&table.columns) {
            continue;
        }
        for column in &mut table.columns {
            column.column_type = match (column.column_type, &column.ty) {
                (ColumnType::Double, _) => ColumnType::Real,
                (ColumnType::Text, StoredType::Text(Some(1..=255))) => ColumnType::Varchar,
                (column_type, _) => column_type,
            };
        }
    }
}

/// Adapts a plan from the upgraded catalog `held` to tables that are not upgraded yet.
pub(super) fn adapt(plan: &mut Plan, held: &Catalog) {
    // A server of 0.1 knows of no fence, but names this column in each insert and update.
    let renames = held.tables.iter().map(|table| rename(&table.name, OLD_WRITER, WRITER));
    plan.steps.splice(..0, renames);

    // The checks read these columns before their flags are added.
    let at_stake = plan.risks.iter_mut().filter_map(|risk| risk.values.as_mut()?.column.as_mut());
    let newly_unique = plan.newly_unique.iter_mut().map(|(_, column)| column);
    for column in at_stake.map(Arc::make_mut).chain(newly_unique) {
        if matches!(column.column_type, ColumnType::Double | ColumnType::IndexedReal) {
            column.column_type = ColumnType::Real;
        }
    }
}

/// Gives the tables the columns and indexes that the upgraded `catalog` describes.
pub(super) async fn upgrade_tables(connection: &mut Connection, catalog: &Catalog) -> Result {
    for table in &catalog.tables {
        match connection.database {
            Database::Sqlite => upgrade_sqlite(connection, table).await?,
            Database::Postgres => upgrade_postgres(connection, table).await?,
            Database::Mysql => upgrade_mysql(connection, table).await?,
        }
    }
    Ok(())
}

/// SQLite ignores the length of a `varchar`, so only an indexed -0 is written anew.
async fn upgrade_sqlite(connection: &mut Connection, table: &Table) -> Result {
    for column in table.columns.iter().filter(|held| held.column_type == ColumnType::IndexedReal) {
        let mut scan = Scan::new(&table.name, column);
        while let Some(page) = scan.next_page(connection).await? {
            for (id, json) in page {
                if json.as_f64().is_some_and(|number| is_same(number, -0.0)) {
                    write(connection, &table.name, column, &json, Some(id)).await?;
                }
            }
        }
    }
    Ok(())
}

async fn upgrade_postgres(connection: &mut Connection, table: &Table) -> Result {
    let quoted_table = Database::Postgres.quote(&table.name);
    for column in &table.columns {
        if has_new_index(column) {
            take_once(connection, &Step::DropIndex(table.name.clone(), column.clone())).await?;
        }
        if let StoredType::Text(length) = column.ty {
            let quoted = Database::Postgres.quote(&column.name);
            if length.is_some() {
                connection
                    .run(&format!("ALTER TABLE {quoted_table} ALTER {quoted} TYPE text"))
                    .await?;
            }
            let sql = format!(
                "UPDATE {quoted_table} SET {quoted} = replace({quoted}, chr(1), chr(1) || chr(2)) \
                 WHERE strpos({quoted}, chr(1)) > 0"
            );
            connection.run(&sql).await?;
        }
        if has_new_index(column) {
            take(connection, &Step::CreateIndex(table.name.clone(), column.clone())).await?;
        }
    }
    Ok(())
}

/// It is one statement, so that a table is copied once, and is never half upgraded.
async fn upgrade_mysql(connection: &mut Connection, table: &Table) -> Result {
    let database = Database::Mysql;
    let columns = columns_of(connection, &table.name).await?;
    let indexes = indexes_of(connection, &table.name).await?;
    let is_missing = |name: Option<String>| name.is_some_and(|name| !columns.contains(&name));
    let mut changes = Vec::new();
    for column in &table.columns {
        if column.column_type.is_variable() {
            let type_name = database.type_name(column.column_type).unwrap_or_default();
            changes.push(format!("MODIFY {} {type_name}", database.quote(&column.name)));
        }
        if is_missing(database.flag_column(column)) {
            changes.extend(database.add_flag_column(column));
        }
        if is_missing(database.hash_column(column)) {
            changes.extend(database.add_hash_column(column));
        }
        if let Some(index) = column.index.as_ref().filter(|_| has_new_index(column)) {
            if indexes.contains(&index.name) {
                changes.push(format!("DROP INDEX {}", database.quote(&index.name)));
            }
            changes.push(database.add_index(column, index));
        }
    }
    if changes.is_empty() {
        return Ok(());
    }
    connection.run(&database.alter_table(&table.name, &changes)).await
}

/// Whether its index is not what it was in 0.1.
fn has_new_index(column: &Column) -> bool {
    let is_unique_float = column.is_unique() && column.column_type == ColumnType::IndexedReal;
    is_unique_float || (column.index.is_some() && column.column_type.is_variable())
}
