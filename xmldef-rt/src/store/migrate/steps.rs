//! Taking one step of a plan, and telling whether it has been taken.

use sea_query::Query;

use super::convert;
use crate::descriptor::storage::{Column, Step};
use crate::sql::{Database, name};
use crate::store::cell::Cell;
use crate::store::link::Link;
use crate::store::{Result, json};

pub(super) async fn take(link: &mut Link, step: &Step) -> Result {
    match step {
        Step::Fill(table, column, initial) => {
            let mut json = json::complete(initial.as_ref(), &column.form);
            let cell = json::prepare(&mut json, &column.form)
                .and_then(|()| Cell::new(&json, column, link.database));
            // NULL stands for an initial value that the column cannot hold.
            let value = cell.unwrap_or(Cell::Null).into_expr(column, link.database);
            let update =
                link.statement(Query::update().table(name(table)).value(name(&column.name), value));
            link.execute(update).await.map(drop)
        }
        Step::Convert(table, pair) => convert::column(link, table, &pair[0], &pair[1]).await,
        _ => link.run(&link.database.statement(step).unwrap_or_default()).await,
    }
}

/// For the step at which a migration was cut off. One that moves values is simply taken again.
pub(super) async fn has_taken_effect(link: &mut Link, step: &Step) -> Result<bool> {
    Ok(match step {
        Step::CreateTable(table, _) | Step::RenameTable(_, table) => {
            !columns_of(link, table).await?.is_empty()
        }
        Step::AddColumn(table, Column { name, .. }) | Step::RenameColumn(table, _, name) => {
            columns_of(link, table).await?.contains(name)
        }
        Step::DropColumn(table, name) => !columns_of(link, table).await?.contains(name),
        Step::CreateIndex(table, _, index) => indexes_of(link, table).await?.contains(&index.name),
        Step::DropIndex(table, name) => !indexes_of(link, table).await?.contains(name),
        Step::Fill(..) | Step::Convert(..) => false,
    })
}

pub(super) async fn columns_of(link: &mut Link, table: &str) -> Result<Vec<String>> {
    let sql = match link.database {
        Database::Sqlite => "SELECT lower(name) FROM pragma_table_info(?)",
        Database::Postgres => {
            "SELECT column_name::text FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = $1"
        }
        Database::Mysql => {
            "SELECT lower(column_name) FROM information_schema.columns WHERE table_schema = database() AND table_name = ?"
        }
    };
    names(link, sql, table).await
}

/// Only MySQL can be cut off between two steps.
async fn indexes_of(link: &mut Link, table: &str) -> Result<Vec<String>> {
    let sql = "SELECT index_name FROM information_schema.statistics WHERE table_schema = database() AND table_name = ?";
    names(link, sql, table).await
}

async fn names(link: &mut Link, sql: &str, table: &str) -> Result<Vec<String>> {
    Ok(link
        .fetch_sql(sql, vec![table.into()])
        .await?
        .into_iter()
        .flatten()
        .map(Cell::text)
        .collect())
}
