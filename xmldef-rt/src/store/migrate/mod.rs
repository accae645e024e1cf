//! Bringing a database's tables up to a descriptor, wholly or not at all.
//!
//! SQLite and PostgreSQL do it in one transaction, and MySQL with a [journal].

mod consent;
mod format_1;
pub(super) mod inspect;
mod journal;
mod obstacles;
mod record;
mod scan;
mod steps;

use std::collections::BTreeSet;

use self::record::{CatalogRecord, CatalogRow, FORMAT_1};
use super::coordination::calls;
use super::driver::Connection;
use super::error::{Result, StoreError, StoreErrorKind};
use super::fence;
use crate::descriptor::tables::sql::Database;
use crate::descriptor::tables::{Catalog, DatabaseSchema, Plan, Reopening, Step, Table};

// MySQL's named locks are for the whole server, and a name has at most 64 characters.
const GET_LOCK: &str = "DO GET_LOCK(CONCAT('xmldef ', LEFT(SHA2(DATABASE(), 256), 32)), 86400)";
const RELEASE_LOCK: &str = "DO RELEASE_ALL_LOCKS()";

/// Beside running servers, the database may end a deadlock at the cost of the migration.
const ATTEMPTS_BESIDE_OTHERS: usize = 4;

/// What becomes of the servers that have the database open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherServers {
    /// They lose each table that the migration changes.
    AreFenced,
    /// The migration may only add.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    KeepRunning,
}

/// What a migration is allowed to do.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub consent: &'a str,
    pub others: OtherServers,
}

/// Returns the table of each entity of `schema`, in its order.
///
/// Two servers may start at once, so it takes a lock. After a failure, that goes with the connection.
pub(super) async fn run(
    connection: &mut Connection,
    schema: &DatabaseSchema,
    terms: Terms<'_>,
) -> Result<Vec<Table>> {
    let mut attempts = 1;
    loop {
        let outcome = if connection.database == Database::Mysql {
            run_with_journal(connection, schema, terms).await
        } else {
            connection.begin().await?;
            let outcome = run_in_transaction(connection, schema, terms).await;
            connection.end(outcome).await
        };
        let may_pass =
            outcome.as_ref().is_err_and(|error| error.kind() == StoreErrorKind::Unavailable);
        if !may_pass
            || terms.others == OtherServers::AreFenced
            || attempts == ATTEMPTS_BESIDE_OTHERS
        {
            return outcome;
        }
        attempts += 1;
    }
}

async fn run_in_transaction(
    connection: &mut Connection,
    schema: &DatabaseSchema,
    terms: Terms<'_>,
) -> Result<Vec<Table>> {
    if connection.database == Database::Postgres {
        connection.run("SELECT pg_advisory_xact_lock(2020437092)").await?;
    }
    open_tables(connection, schema, terms).await
}

async fn run_with_journal(
    connection: &mut Connection,
    schema: &DatabaseSchema,
    terms: Terms<'_>,
) -> Result<Vec<Table>> {
    lock_and_undo(connection).await?;
    match open_tables(connection, schema, terms).await {
        Ok(tables) => connection.run(RELEASE_LOCK).await.map(|()| tables),
        Err(error) => {
            // The failure may have cost the connection, and with it the lock.
            if let Err(error) = lock_and_undo(connection).await {
                tracing::warn!(%error, "the next opening will undo what is left of the migration");
            }
            Err(error)
        }
    }
}

async fn lock_and_undo(connection: &mut Connection) -> Result {
    connection.run(GET_LOCK).await?;
    journal::undo(connection).await
}

async fn open_tables(
    connection: &mut Connection,
    schema: &DatabaseSchema,
    terms: Terms<'_>,
) -> Result<Vec<Table>> {
    let Terms { consent, others } = terms;
    let mut row = CatalogRow::read(connection).await?;
    let mut record = row.record()?;
    let is_format_1 = record.format == FORMAT_1;
    if is_format_1 {
        format_1::finish_migration(connection, &mut row).await?;
        format_1::upgrade_catalog(&mut record.catalog, connection.database);
    } else {
        clean_up(connection, &mut record, &mut row).await?;
        if let Some(Reopening { tables, plan }) = record.catalog.reopen(schema) {
            if plan.to_settle.is_empty() && plan.catalog.stamps() == record.catalog.stamps() {
                record.catalog = plan.catalog;
                clean_up(connection, &mut record, &mut row).await?;
            } else {
                let migration = Migration::new(&record.catalog, plan, false, others)?;
                migration.run(connection, &row, consent).await?;
            }
            return Ok(tables);
        }
    }
    let plan = Plan::new(&record.catalog, schema, connection.database.table_limits());
    let migration = Migration::new(&record.catalog, plan, is_format_1, others)?;
    let mut record = migration.run(connection, &row, consent).await?;
    row.json = record.to_json();
    clean_up(connection, &mut record, &mut row).await?;
    Ok(record.catalog.tables)
}

/// Fails unless the servers that run on the `held` tables can go on beside `plan`.
fn check_only_adds(plan: &Plan, held: &Catalog) -> Result {
    let changes = plan.changes_beyond_additions(held);
    if changes.is_empty() {
        return Ok(());
    }
    Err(StoreError::schema(format_args!(
        "this release cannot join the running cluster, as its migration would:\n  {}\n\
         Only tables, columns and plain indexes can be added beside running nodes. \
         The cluster must be stopped for it: stop every node, and then start this release.",
        changes.join("\n  ")
    )))
}

/// Drops the columns that the last migration replaced, and writes `record` if `row` differs.
async fn clean_up(
    connection: &mut Connection,
    record: &mut CatalogRecord,
    row: &mut CatalogRow,
) -> Result {
    for step in std::mem::take(&mut record.cleanup) {
        match steps::take_once(connection, &step).await {
            // There the migration is committed, and a column too many must not lock anyone out.
            Err(error) if connection.database == Database::Mysql && !error.is_outage() => {
                tracing::warn!(%error, "a column that is no longer used stays");
            }
            outcome => outcome?,
        }
    }
    let json = record.to_json();
    if json != row.json {
        record::write(connection, &json).await?;
        row.json = json;
    }
    Ok(())
}

struct Migration<'a> {
    held: &'a Catalog,
    plan: Plan,
    is_from_format_1: bool,
    is_beside_others: bool,
    /// The stamps of the tables that it changes, before and after.
    old_stamps: BTreeSet<i64>,
    new_stamps: BTreeSet<i64>,
}

impl<'a> Migration<'a> {
    fn new(
        held: &'a Catalog,
        mut plan: Plan,
        is_from_format_1: bool,
        others: OtherServers,
    ) -> Result<Self> {
        // A node that ran on this database would have upgraded its format.
        let is_beside_others = others == OtherServers::KeepRunning && !is_from_format_1;
        if is_beside_others {
            check_only_adds(&plan, held)?;
            plan.keep_stamps(held);
        }
        let mut valid_stamps = held.stamps();
        if is_from_format_1 {
            format_1::adapt(&mut plan, held);
            valid_stamps.clear();
        }
        let stamps = plan.catalog.stamps();
        let old_stamps = &valid_stamps - &stamps;
        let new_stamps = &stamps - &valid_stamps;
        Ok(Self { held, plan, is_from_format_1, is_beside_others, old_stamps, new_stamps })
    }

    /// Writing every row holds up the running servers, and NULL reads as the default too. Only an
    /// index needs the values.
    fn can_skip(&self, step: &Step) -> bool {
        let Step::Fill(table, column, _) = step else { return false };
        let is_its_index = |step: &Step| match step {
            Step::CreateIndex(of, indexed) => of == table && indexed.name == column.name,
            _ => false,
        };
        self.is_beside_others && !self.plan.steps.iter().any(is_its_index)
    }

    /// Returns the record that it has written in place of `row`.
    async fn run(
        self,
        connection: &mut Connection,
        row: &CatalogRow,
        consent: &str,
    ) -> Result<CatalogRecord> {
        let has_journal = connection.database == Database::Mysql;
        obstacles::check(connection, &self.plan).await?;
        consent::check(connection, &self.plan, consent).await?;

        fence::create_table(connection).await?;
        if has_journal {
            journal::begin(connection, row, &self.plan.steps, &self.old_stamps).await?;
        } else {
            fence::suspend(connection, &self.old_stamps).await?;
        }
        // The first check disturbed no running server, but one may have written since.
        consent::check(connection, &self.plan, consent).await?;

        if self.is_from_format_1 {
            format_1::upgrade_tables(connection, self.held).await?;
        }
        for (table, column) in &self.plan.to_settle {
            steps::settle(connection, table, column).await?;
        }
        for (number, step) in self.plan.steps.iter().enumerate() {
            if has_journal {
                record::write_step_count(connection, number + 1).await?;
            }
            if !self.can_skip(step) {
                steps::take(connection, step).await?;
            }
        }
        if !has_journal {
            return self.commit(connection).await;
        }
        connection.begin().await?;
        let outcome = self.commit(connection).await;
        connection.end(outcome).await
    }

    async fn commit(self, connection: &mut Connection) -> Result<CatalogRecord> {
        fence::replace(connection, &self.old_stamps, &self.new_stamps).await?;
        if !inspect::columns_of(connection, calls::TABLE).await?.is_empty() {
            calls::follow_renames(connection, &self.plan.steps).await?;
        }
        let record =
            CatalogRecord { cleanup: self.plan.cleanup, ..CatalogRecord::new(self.plan.catalog) };
        record::write(connection, &record.to_json()).await?;
        for place in &self.plan.out_of_use {
            tracing::warn!("{place} is no longer stored; its values are kept");
        }
        for table in &record.catalog.tables {
            for column in &table.columns {
                if column.index.as_ref().is_some_and(|index| index.is_omitted) {
                    let place = format!("{}.{}", table.name, column.name);
                    tracing::warn!(
                        "the table has no room for an index on {place}, so a search by it reads every row"
                    );
                }
            }
        }
        Ok(record)
    }
}
