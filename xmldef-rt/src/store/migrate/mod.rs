//! Bringing a database's tables up to a descriptor.
//!
//! SQLite and PostgreSQL do it in one transaction. MySQL commits each change of
//! a table by itself, so the plan is recorded first, with a count of the steps
//! that are done, and the next opening finishes it.

mod checks;
mod convert;
mod steps;

use sea_query::{ColumnDef, Query};
use serde::{Deserialize, Serialize};

use super::driver::Connection;
use super::driver::value::SqlValue;
use super::error::{Result, StoreError};
use crate::descriptor::storage::{CATALOG_TABLE, Catalog, Native, Plan, Step, Wanted};
use crate::sql::{Database, name};
use checks::{check_consent, check_room};
use steps::{columns_of, has_taken_effect, take};

/// The version of [`Record`].
const FORMAT: u32 = 1;

const RECORD: &str = "record";
const STEPS_DONE: &str = "steps_done";

/// The JSON in the one row of [`CATALOG_TABLE`].
#[derive(Default, Serialize, Deserialize)]
struct Record {
    format: u32,
    /// What the database holds once the steps are done.
    catalog: Catalog,
    steps: Vec<Step>,
}

pub(super) async fn run(
    connection: &mut Connection,
    wanted: &[Wanted],
    consent: &str,
) -> Result<Catalog> {
    // Two servers may start at once. After a failure the lock goes with the connection.
    let (lock, unlock) = match connection.database {
        Database::Sqlite => ("SELECT 1", "SELECT 1"),
        Database::Postgres => {
            ("SELECT pg_advisory_lock(2020437092)", "SELECT pg_advisory_unlock_all()")
        }
        Database::Mysql => ("DO GET_LOCK('xmldef', 86400)", "DO RELEASE_LOCK('xmldef')"),
    };
    connection.run(lock).await?;
    connection.begin().await?;
    let outcome = migrate(connection, wanted, consent).await;
    let catalog = connection.end(outcome).await?;
    connection.run(unlock).await.map(|()| catalog)
}

async fn migrate(connection: &mut Connection, wanted: &[Wanted], consent: &str) -> Result<Catalog> {
    let (held, done) = read_record(connection).await?;
    if let Some(step) = held.steps.get(done) {
        let done = done + usize::from(has_taken_effect(connection, step).await?);
        finish(connection, &held, done).await?;
    }
    let plan = Plan::new(&held.catalog, wanted);
    if plan.catalog != held.catalog {
        check_room(connection, &plan).await?;
        check_consent(&plan, consent)?;
        plan.retired
            .iter()
            .for_each(|place| tracing::warn!("{place} is no longer stored; its values are kept"));
        let record = Record { format: FORMAT, catalog: plan.catalog.clone(), steps: plan.steps };
        write_record(connection, &record).await?;
        finish(connection, &record, 0).await?;
    }
    Ok(plan.catalog)
}

/// With the count of its steps that are done.
async fn read_record(connection: &mut Connection) -> Result<(Record, usize)> {
    let database = connection.database;
    if columns_of(connection, CATALOG_TABLE).await?.is_empty() {
        let create = database.render(
            (database.new_table(CATALOG_TABLE))
                .col(ColumnDef::new(STEPS_DONE).big_integer().not_null().primary_key())
                .col(
                    ColumnDef::new(RECORD)
                        .custom(name(&database.type_name(Native::Text(None)).unwrap_or_default())),
                ),
        );
        connection.run(&create).await?;
    }
    let select =
        connection.statement(Query::select().columns([STEPS_DONE, RECORD]).from(CATALOG_TABLE));
    let Some(Ok([done, text])) =
        connection.fetch(select).await?.pop().map(<[SqlValue; 2]>::try_from)
    else {
        let insert = connection.statement(
            (Query::insert().into_table(CATALOG_TABLE).columns([STEPS_DONE, RECORD])).values_panic(
                [0_i64.into(), to_json(&Record { format: FORMAT, ..Record::default() }).into()],
            ),
        );
        return connection.execute(insert).await.map(|_| Default::default());
    };
    let damaged =
        |error| StoreError::schema(format_args!("the table {CATALOG_TABLE} is damaged: {error}"));
    let record: serde_json::Value = serde_json::from_str(&text.text()).map_err(damaged)?;
    if record["format"] != FORMAT {
        let format = &record["format"];
        return Err(StoreError::schema(format_args!(
            "the database has the format {format}, which needs a newer xmldef"
        )));
    }
    Ok((serde_json::from_value(record).map_err(damaged)?, done.integer() as usize))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it has no map whose keys are not text")
}

async fn write_record(connection: &mut Connection, record: &Record) -> Result {
    let update = connection.statement(
        Query::update()
            .table(CATALOG_TABLE)
            .value(RECORD, to_json(record))
            .value(STEPS_DONE, 0_i64),
    );
    connection.execute(update).await.map(drop)
}

async fn finish(connection: &mut Connection, record: &Record, done: usize) -> Result {
    for (number, step) in record.steps.iter().enumerate().skip(done) {
        // Before the step, so that a count that was one short is put right.
        let count = connection
            .statement(Query::update().table(CATALOG_TABLE).value(STEPS_DONE, number as i64));
        connection.execute(count).await?;
        tracing::debug!("migrating: {step}");
        let failed = |error: StoreError| {
            StoreError::new(error.kind(), format_args!("cannot {step}: {error}"))
        };
        take(connection, step).await.map_err(failed)?;
    }
    write_record(
        connection,
        &Record { format: FORMAT, catalog: record.catalog.clone(), steps: Vec::new() },
    )
    .await
}
