//! Taking one step of a plan, and telling whether it has been taken.

use sea_query::Query;

use super::convert;
use crate::descriptor::storage::{Column, Step};
use crate::sql::{Database, name};
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::Result;
use crate::store::table::json;

pub(super) async fn take(connection: &mut Connection, step: &Step) -> Result {
    match step {
        Step::Fill(table, column, initial) => {
            let mut json = json::complete(initial.as_ref(), &column.form);
            let cell = json::prepare(&mut json, &column.form)
                .and_then(|()| SqlValue::new(&json, column, connection.database));
            // NULL stands for an initial value that the column cannot hold.
            let value = cell.unwrap_or(SqlValue::Null).into_expr(column, connection.database);
            let update = connection
                .statement(Query::update().table(name(table)).value(name(&column.name), value));
            connection.execute(update).await.map(drop)
        }
        Step::Convert(table, pair) => convert::column(connection, table, &pair[0], &pair[1]).await,
        _ => connection.run(&connection.database.statement(step).unwrap_or_default()).await,
    }
}

/// For the step at which a migration was cut off. One that moves values is simply taken again.
pub(super) async fn has_taken_effect(connection: &mut Connection, step: &Step) -> Result<bool> {
    Ok(match step {
        Step::CreateTable(table, _) | Step::RenameTable(_, table) => {
            !columns_of(connection, table).await?.is_empty()
        }
        Step::AddColumn(table, Column { name, .. }) | Step::RenameColumn(table, _, name) => {
            columns_of(connection, table).await?.contains(name)
        }
        Step::DropColumn(table, name) => !columns_of(connection, table).await?.contains(name),
        Step::CreateIndex(table, _, index) => {
            indexes_of(connection, table).await?.contains(&index.name)
        }
        Step::DropIndex(table, name) => !indexes_of(connection, table).await?.contains(name),
        Step::Fill(..) | Step::Convert(..) => false,
    })
}

pub(super) async fn columns_of(connection: &mut Connection, table: &str) -> Result<Vec<String>> {
    let sql = match connection.database {
        Database::Sqlite => "SELECT lower(name) FROM pragma_table_info(?)",
        Database::Postgres => {
            "SELECT column_name::text FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = $1"
        }
        Database::Mysql => {
            "SELECT lower(column_name) FROM information_schema.columns WHERE table_schema = database() AND table_name = ?"
        }
    };
    names(connection, sql, table).await
}

/// Only MySQL can be cut off between two steps.
async fn indexes_of(connection: &mut Connection, table: &str) -> Result<Vec<String>> {
    let sql = "SELECT index_name FROM information_schema.statistics WHERE table_schema = database() AND table_name = ?";
    names(connection, sql, table).await
}

async fn names(connection: &mut Connection, sql: &str, table: &str) -> Result<Vec<String>> {
    Ok(connection
        .fetch_sql(sql, vec![table.into()])
        .await?
        .into_iter()
        .flatten()
        .map(SqlValue::text)
        .collect())
}
