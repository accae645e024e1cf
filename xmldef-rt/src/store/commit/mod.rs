//! Committing a batch of writes in one transaction of the database, so that each lands whole or not at all.

pub(super) mod clock;
pub(super) mod failure;
mod groups;
mod locks;
mod prepared;
mod receipts;
pub(super) mod row_state;
mod statements;
mod suspension;
pub(super) mod write;
mod writers;

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use self::failure::Untold;
use self::locks::TableFault;
use self::prepared::{ChangeKind, Prepared};
use self::receipts::Receipts;
use self::row_state::TableKey;
use self::write::Write;
use self::writers::Writers;
use super::coordination;
use super::driver::Connection;
use super::error::{Result, StoreError, StoreErrorKind};
use crate::descriptor::tables::sql::Database;

/// The least time for which something that was locked is left alone.
pub(super) const MIN_PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Committer {
    pub writers: Writers,
    receipts: Receipts,
    untold: Arc<Untold>,
    /// The writes of a commit whose answer was lost.
    in_doubt: Vec<Prepared>,
    /// While the server has not ended that commit's transaction: the error, and when to ask again.
    doubt_pause: Option<(StoreError, Instant)>,
}

/// What a batch leaves to be tried again.
#[derive(Default)]
pub(super) struct Remainder {
    pub writes: Vec<Write>,
    pub outage: Option<StoreError>,
    /// The tables that someone else has locked as a whole, each with its error and when to try again.
    pub busy_tables: Vec<(TableKey, (StoreError, Instant))>,
}

/// Why a transaction did not end with a commit.
enum Fault {
    /// Some writes have their `obstacle` set.
    Obstacles,
    Table(TableFault),
    /// Any of the writes may be the cause.
    Statement(StoreError),
    InDoubt(StoreError),
}

/// When to try again what has just waited in vain since `started`. Waiting then takes a fifth of the time at most.
pub(super) fn end_of_pause(started: Instant) -> Instant {
    Instant::now() + MIN_PAUSE.max(started.elapsed() * 4)
}

impl Committer {
    /// Makes a migrated database ready for writes.
    pub async fn open(connection: &mut Connection, untold: Arc<Untold>) -> Result<Self> {
        let receipts = Receipts::open(connection).await?;
        connection.limit_waits().await?;
        connection.keep_statement_journals_in_memory().await?;
        receipts::purge(connection).await;
        Ok(Self {
            writers: Writers::default(),
            receipts,
            untold,
            in_doubt: Vec::new(),
            doubt_pause: None,
        })
    }

    /// The number by which rows name this store.
    pub fn writer(&self) -> i64 {
        self.receipts.writer
    }

    /// No two of the writes may share a row or a unique value. One that fails does not fail the others.
    pub async fn commit(&mut self, connection: &mut Connection, writes: Vec<Write>) -> Remainder {
        let mut remainder = Remainder::default();
        let mut batch = Vec::with_capacity(writes.len());
        for write in writes {
            let mut prepared = Prepared::new(write, connection);
            // A name that was taken is likely to be taken still, and would fail the whole batch again.
            let has_failed =
                prepared.write.lone_save().is_some_and(|(row, _)| row.lock().has_failed);
            if has_failed && prepared.obstacle.is_none() && remainder.outage.is_none() {
                prepared.obstacle = prepared.leave_out_taken_values(connection).await.err();
            }
            batch.extend(self.sift(prepared, Instant::now(), &mut remainder));
        }

        let mut parts = vec![batch];
        while let Some(mut part) = parts.pop() {
            if part.is_empty() || remainder.outage.is_some() {
                remainder.writes.extend(part.into_iter().map(|prepared| prepared.write));
                continue;
            }
            let started = Instant::now();
            match self.attempt(connection, &mut part).await {
                Ok(()) => {
                    self.succeed(part);
                    continue;
                }
                Err(Fault::InDoubt(error)) => {
                    self.in_doubt = part;
                    remainder.outage = Some(error);
                    continue;
                }
                Err(Fault::Obstacles) => {}
                Err(Fault::Table(TableFault { table, error })) => {
                    for prepared in &mut part {
                        if prepared.changes.iter().any(|change| change.row.table_key() == table) {
                            prepared.obstacle = Some(error.clone());
                        }
                    }
                    if error.is_contention() {
                        remainder.busy_tables.push((table, (error, end_of_pause(started))));
                    }
                }
                Err(Fault::Statement(error)) if error.is_outage() => remainder.outage = Some(error),
                Err(Fault::Statement(error)) if part.len() == 1 => {
                    blame(connection, &mut part[0], error).await;
                }
                // Halving finds the write that is at fault, and lets the others through.
                Err(Fault::Statement(_)) => parts.push(part.split_off(part.len() / 2)),
            }
            let mut rest = Vec::new();
            for prepared in part {
                rest.extend(self.sift(prepared, started, &mut remainder));
            }
            parts.push(rest);
        }
        remainder
    }

    /// Finds out what became of a commit in doubt, and returns its writes if they are still to be made.
    pub async fn settle_doubt(&mut self, connection: &mut Connection) -> Result<Vec<Write>> {
        if self.in_doubt.is_empty() {
            return Ok(Vec::new());
        }
        if let Some((error, _)) = self.doubt_pause.as_ref().filter(|(_, end)| Instant::now() < *end)
        {
            return Err(error.clone());
        }
        let started = Instant::now();
        let has_landed = match self.receipts.has_last_landed(connection).await {
            Ok(has_landed) => has_landed,
            Err(error) if error.is_contention() => {
                let error = StoreError::contention(format_args!("a commit is in doubt: {error}"));
                self.doubt_pause = Some((error.clone(), end_of_pause(started)));
                return Err(error);
            }
            Err(error) => {
                return Err(StoreError::unavailable(format_args!("a commit is in doubt: {error}")));
            }
        };
        self.doubt_pause = None;
        let writes = mem::take(&mut self.in_doubt);
        if has_landed {
            self.succeed(writes);
            return Ok(Vec::new());
        }
        Ok(writes.into_iter().map(|prepared| prepared.write).collect())
    }

    pub fn writes_in_doubt(&mut self) -> impl Iterator<Item = &mut Write> {
        self.in_doubt.iter_mut().map(|prepared| &mut prepared.write)
    }

    /// Ends a write that has failed for good.
    pub fn fail(&self, write: Write, error: StoreError) {
        prepared::fail(write, error, &self.untold);
    }

    fn succeed(&mut self, writes: Vec<Prepared>) {
        for prepared in writes {
            for change in prepared.changes.iter().filter(|change| change.kind == ChangeKind::Insert)
            {
                self.writers.add(&change.row, change.id);
            }
            prepared.succeed(self.writer(), &self.untold);
        }
    }

    /// Returns the write if it is to be tried now. Otherwise it ends here, or goes to the remainder.
    fn sift(
        &self,
        mut prepared: Prepared,
        started: Instant,
        remainder: &mut Remainder,
    ) -> Option<Prepared> {
        match prepared.obstacle.take() {
            None if prepared.needs_database() => return Some(prepared),
            None => prepared.succeed(self.writer(), &self.untold),
            Some(error) if error.is_outage() => {
                remainder.outage = Some(error);
                remainder.writes.push(prepared.write);
            }
            Some(error) if error.is_contention() => {
                prepared.write.pause = Some((error, end_of_pause(started)));
                remainder.writes.push(prepared.write);
            }
            Some(error) => self.fail(prepared.write, error),
        }
        None
    }

    async fn attempt(
        &mut self,
        connection: &mut Connection,
        writes: &mut [Prepared],
    ) -> std::result::Result<(), Fault> {
        if let Err(error) = connection.begin().await {
            return Err(obstruct_all(writes, &error));
        }
        if let Err(fault) = self.make_changes(connection, writes).await {
            connection.roll_back().await;
            return Err(fault);
        }
        match connection.commit().await {
            Ok(()) => Ok(()),
            Err(error) if error.is_outage() && connection.database != Database::Sqlite => {
                Err(Fault::InDoubt(error))
            }
            Err(error) => Err(Fault::Statement(error)),
        }
    }

    async fn make_changes(
        &mut self,
        connection: &mut Connection,
        writes: &mut [Prepared],
    ) -> std::result::Result<(), Fault> {
        locks::lock_rows(connection, writes).await.map_err(Fault::Table)?;
        if writes.iter().any(|prepared| prepared.obstacle.is_some()) {
            return Err(Fault::Obstacles);
        }
        let writer = self.receipts.writer;
        statements::execute(connection, writes, writer).await.map_err(Fault::Statement)?;
        for prepared in writes.iter_mut().filter(|prepared| !prepared.write.entries.is_empty()) {
            let outcome = coordination::execute(connection, &prepared.write.entries, writer).await;
            outcome.map_err(Fault::Statement)?;
        }
        self.receipts.write(connection).await.map_err(|error| obstruct_all(writes, &error))
    }
}

fn obstruct_all(writes: &mut [Prepared], error: &StoreError) -> Fault {
    for prepared in writes {
        prepared.obstacle = Some(error.clone());
    }
    Fault::Obstacles
}

/// Deals with a write that has failed by itself. A lone save gets another try without its taken values.
async fn blame(connection: &mut Connection, prepared: &mut Prepared, error: StoreError) {
    prepared.obstacle = if error.kind() != StoreErrorKind::Duplicate {
        Some(error)
    } else if prepared.write.lone_save().is_some() && !prepared.are_unique_values_checked {
        prepared.leave_out_taken_values(connection).await.err()
    } else {
        Some(prepared.find_taken_value(connection).await.unwrap_or(error))
    };
}
