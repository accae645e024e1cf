//! Bringing a database's tables up to a descriptor.
//!
//! SQLite and PostgreSQL do it in one transaction. MySQL commits each change of
//! a table by itself, so the plan is recorded first, with a count of the steps
//! that are done, and the next opening finishes it.

use sea_query::{ColumnDef, Expr, ExprTrait, Func, Order, Query};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::cell::{Cell, selected};
use super::link::Link;
use super::{Result, StoreError, StoreErrorKind, json};
use crate::descriptor::storage::{
    CATALOG_TABLE, Catalog, Column, ID, Native, Plan, Step, VERSION, Wanted,
};
use crate::sql::{Database, name};

/// The version of [`Record`].
const FORMAT: u32 = 1;

const RECORD: &str = "record";
const STEPS_DONE: &str = "steps_done";

/// How many rows are converted at a time.
const PAGE: u64 = 500;

/// The JSON in the one row of [`CATALOG_TABLE`].
#[derive(Default, Serialize, Deserialize)]
struct Record {
    format: u32,
    /// What the database holds once the steps are done.
    catalog: Catalog,
    steps: Vec<Step>,
}

pub(super) async fn run(link: &mut Link, wanted: &[Wanted], consent: &str) -> Result<Catalog> {
    // Two servers may start at once. After a failure the lock goes with the connection.
    let (lock, unlock) = match link.database {
        Database::Sqlite => ("SELECT 1", "SELECT 1"),
        Database::Postgres => {
            ("SELECT pg_advisory_lock(2020437092)", "SELECT pg_advisory_unlock_all()")
        }
        Database::Mysql => ("DO GET_LOCK('xmldef', 86400)", "DO RELEASE_LOCK('xmldef')"),
    };
    link.run(lock).await?;
    link.begin().await?;
    let outcome = migrate(link, wanted, consent).await;
    let catalog = link.end(outcome).await?;
    link.run(unlock).await.map(|()| catalog)
}

async fn migrate(link: &mut Link, wanted: &[Wanted], consent: &str) -> Result<Catalog> {
    let (held, done) = read_record(link).await?;
    if let Some(step) = held.steps.get(done) {
        let done = done + usize::from(has_taken_effect(link, step).await?);
        finish(link, &held, done).await?;
    }
    let plan = Plan::new(&held.catalog, wanted);
    if plan.catalog != held.catalog {
        check_room(link, &plan).await?;
        check_consent(&plan, consent)?;
        plan.retired
            .iter()
            .for_each(|place| tracing::warn!("{place} is no longer stored; its values are kept"));
        let record = Record { format: FORMAT, catalog: plan.catalog.clone(), steps: plan.steps };
        write_record(link, &record).await?;
        finish(link, &record, 0).await?;
    }
    Ok(plan.catalog)
}

/// With the count of its steps that are done.
async fn read_record(link: &mut Link) -> Result<(Record, usize)> {
    let database = link.database;
    if columns_of(link, CATALOG_TABLE).await?.is_empty() {
        let create = database.render(
            (database.new_table(CATALOG_TABLE))
                .col(ColumnDef::new(STEPS_DONE).big_integer().not_null().primary_key())
                .col(
                    ColumnDef::new(RECORD)
                        .custom(name(&database.type_name(Native::Text(None)).unwrap_or_default())),
                ),
        );
        link.run(&create).await?;
    }
    let select = link.statement(Query::select().columns([STEPS_DONE, RECORD]).from(CATALOG_TABLE));
    let Some(Ok([done, text])) = link.fetch(select).await?.pop().map(<[Cell; 2]>::try_from) else {
        let insert = link.statement(
            (Query::insert().into_table(CATALOG_TABLE).columns([STEPS_DONE, RECORD])).values_panic(
                [0_i64.into(), to_json(&Record { format: FORMAT, ..Record::default() }).into()],
            ),
        );
        return link.execute(insert).await.map(|_| Default::default());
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

async fn write_record(link: &mut Link, record: &Record) -> Result {
    let update = link.statement(
        Query::update()
            .table(CATALOG_TABLE)
            .value(RECORD, to_json(record))
            .value(STEPS_DONE, 0_i64),
    );
    link.execute(update).await.map(drop)
}

async fn finish(link: &mut Link, record: &Record, done: usize) -> Result {
    for (number, step) in record.steps.iter().enumerate().skip(done) {
        // Before the step, so that a count that was one short is put right.
        let count =
            link.statement(Query::update().table(CATALOG_TABLE).value(STEPS_DONE, number as i64));
        link.execute(count).await?;
        tracing::debug!("migrating: {step}");
        let failed = |error: StoreError| {
            StoreError::new(error.kind(), format_args!("cannot {step}: {error}"))
        };
        take(link, step).await.map_err(failed)?;
    }
    write_record(
        link,
        &Record { format: FORMAT, catalog: record.catalog.clone(), steps: Vec::new() },
    )
    .await
}

async fn take(link: &mut Link, step: &Step) -> Result {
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
        Step::Convert(table, pair) => convert(link, table, &pair[0], &pair[1]).await,
        _ => link.run(&link.database.statement(step).unwrap_or_default()).await,
    }
}

async fn convert(link: &mut Link, table: &str, old: &Column, new: &Column) -> Result {
    let (database, mut last) = (link.database, i64::MIN);
    loop {
        let select = link.statement(
            (Query::select().column(ID).expr(selected(old, database)).from(name(table)))
                .and_where(Expr::col(ID).gt(last))
                .order_by(ID, Order::Asc)
                .limit(PAGE),
        );
        let page = link.fetch(select).await?;
        if page.is_empty() {
            return Ok(());
        }
        // Elsewhere the whole migration is one transaction already.
        let wrap = |sql| Some(sql).filter(|_| database == Database::Mysql);
        if let Some(begin) = wrap("BEGIN") {
            link.run(begin).await?;
        }
        for [id, cell] in page.into_iter().flat_map(<[Cell; 2]>::try_from) {
            last = id.integer();
            let Some(json) = cell.into_json(&old.form) else { continue };
            let Some(cell) = json::convert(&json, &old.form, &new.form)
                .and_then(|it| Cell::new(&it, new, database).ok())
            else {
                tracing::warn!(
                    "row {last} of {table} has a value in {} that does not fit {}",
                    old.name,
                    new.name
                );
                continue;
            };
            let update = link.statement(
                (Query::update()
                    .table(name(table))
                    .value(name(&new.name), cell.into_expr(new, database)))
                // So a server that still runs gets a conflict, and cannot write the old form.
                .value(VERSION, Expr::col(VERSION).add(1_i64))
                .and_where(Expr::col(ID).eq(last)),
            );
            link.execute(update).await?;
        }
        if let Some(commit) = wrap("COMMIT") {
            link.run(commit).await?;
        }
    }
}

/// For the step at which a migration was cut off. One that moves values is simply taken again.
async fn has_taken_effect(link: &mut Link, step: &Step) -> Result<bool> {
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

/// Refuses, before anything is changed, what would fail halfway.
async fn check_room(link: &mut Link, plan: &Plan) -> Result {
    let mut vacated = Vec::new();
    for step in &plan.steps {
        let needs_room = match step {
            Step::AddColumn(table, Column { name, .. }) | Step::RenameColumn(table, _, name) => {
                !vacated.contains(&(table, name))
            }
            _ => matches!(step, Step::CreateTable(..) | Step::RenameTable(..)),
        };
        if let Step::RenameColumn(table, name, _) | Step::DropColumn(table, name) = step {
            vacated.push((table, name));
        }
        if needs_room && has_taken_effect(link, step).await? {
            return Err(StoreError::schema(format_args!(
                "cannot {step}: the name is taken by something that xmldef did not make"
            )));
        }
    }
    for (table, column) in &plan.newly_unique {
        let twice = link.statement(
            (Query::select()
                .expr(Func::min(Expr::col(ID)))
                .expr(Func::max(Expr::col(ID)))
                .from(name(table)))
            .and_where(Expr::col(name(&column.name)).is_not_null())
            .add_group_by([exactly(column, link.database)])
            .and_having(Func::count(Expr::col(ID)).gt(1_i64))
            .limit(1),
        );
        if let Some([a, b]) =
            link.fetch(twice).await?.pop().map(|ids| [0, 1].map(|at| ids[at].integer()))
        {
            let reason = format!(
                "{table}.{} cannot become unique: the rows {a} and {b} have one value",
                column.name
            );
            return Err(StoreError::new(StoreErrorKind::Duplicate, reason));
        }
    }
    Ok(())
}

/// The column, in a form that compares by its bytes.
fn exactly(column: &Column, database: Database) -> Expr {
    match (database, column.native) {
        (Database::Mysql, Native::Text(_) | Native::Json) => {
            selected(column, database).cast_as("binary")
        }
        _ => selected(column, database),
    }
}

/// The consent is a hash of the plan, so one that is left in a program allows no later plan.
fn check_consent(plan: &Plan, consent: &str) -> Result {
    let hash = Sha256::digest(to_json(&(&plan.risks, &plan.steps)));
    let needed: String = hash[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    if plan.risks.is_empty() || consent.eq_ignore_ascii_case(&needed) {
        return Ok(());
    }
    let risks: String =
        plan.risks.iter().map(|(place, risk)| format!("  {place}: {risk}\n")).collect();
    let steps: String = plan.steps.iter().map(|step| format!("  {step}\n")).collect();
    let reason = format!(
        "this migration could lose data:\n{risks}its plan is to:\n{steps}\
         A value that does not fit would read as its default, and stay in the old column.\n\
         To allow that, open the store with the consent \"{needed}\"."
    );
    Err(StoreError::new(StoreErrorKind::NeedsConsent, reason))
}

async fn columns_of(link: &mut Link, table: &str) -> Result<Vec<String>> {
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
