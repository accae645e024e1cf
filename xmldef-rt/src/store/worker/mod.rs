//! The task that does all of a store's work, off the game's tick.

pub(super) mod errand;
mod footprint;
mod load;
mod pass;
pub(super) mod queue;
pub(super) mod request;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use self::pass::{BusyTables, Held, Pass};
use self::queue::{Receiver, Sender};
use self::request::Request;
use super::commit::failure::Untold;
use super::commit::{Committer, MIN_PAUSE};
use super::driver::Connection;
use super::error::{Result, StoreError};
use super::task::{LONG_PATIENCE, PATIENCE};
use crate::descriptor::tables::sql::Database;

/// How long a database that has failed twice is left alone.
const OUTAGE_PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Worker {
    connection: Connection,
    committer: Committer,
    queue: Receiver,
    busy_tables: BusyTables,
    /// How many passes in a row have ended in an outage.
    failed_rounds: u32,
}

impl Worker {
    pub async fn new(mut connection: Connection) -> Result<(Self, Sender)> {
        let untold = Arc::<Untold>::default();
        let committer = Committer::open(&mut connection, untold.clone()).await?;
        let (sender, queue) = queue::channel(untold);
        let busy_tables = BusyTables::default();
        Ok((Self { connection, committer, queue, busy_tables, failed_rounds: 0 }, sender))
    }

    /// The number by which rows name this store.
    #[cfg(feature = "node")]
    pub fn writer(&self) -> i64 {
        self.committer.writer()
    }

    /// Ends when the store and all its rows are gone, and nothing is left to write.
    pub async fn run(self) {
        let abandonment = self.queue.abandonment.clone();
        tokio::select! {
            biased;
            // The connection is dropped, which undoes its open transaction.
            () = abandonment.notified() => {}
            () = Box::pin(self.serve()) => {}
        }
    }

    async fn serve(mut self) {
        while self.queue.wait().await {
            while !self.run_round().await {
                self.pause().await;
            }
        }
        self.connection.close().await;
    }

    /// Returns whether it has finished all that it took.
    async fn run_round(&mut self) -> bool {
        let pass = Pass::new(&mut self.connection, &mut self.committer, &mut self.busy_tables);
        let held = pass.run(self.queue.take_all()).await;
        self.note_outage(held.outage.as_ref());
        let requests = self.answer_held(held);
        let is_finished = requests.is_empty() && self.committer.writes_in_doubt().next().is_none();
        self.queue.put_back(requests);
        is_finished
    }

    async fn pause(&mut self) {
        match self.failed_rounds {
            // Only locks are in the way, which a new request need not wait for.
            0 => {
                if timeout(MIN_PAUSE, self.queue.wait()).await == Ok(false) {
                    sleep(MIN_PAUSE).await;
                }
            }
            // The server may only have hung up on an idle connection.
            1 => {}
            _ => sleep(OUTAGE_PAUSE).await,
        }
    }

    fn note_outage(&mut self, outage: Option<&StoreError>) {
        if let Some(error) = outage {
            self.failed_rounds = self.failed_rounds.saturating_add(1);
            if self.failed_rounds == 2 {
                tracing::warn!(%error, "the database is unavailable; writes are kept");
            }
            return;
        }
        if self.failed_rounds >= 2 {
            tracing::info!("the database is back");
        }
        self.failed_rounds = 0;
    }

    /// Answers the flushes that are complete and all who have waited long enough, and returns what stays queued.
    fn answer_held(&mut self, held: Held) -> Vec<Request> {
        let cause = held.outage.or(held.contention);
        let cause =
            cause.unwrap_or_else(|| StoreError::unavailable("an earlier request is held up"));
        // After one failure, a new connection may well succeed.
        let is_retry_due = self.failed_rounds == 1;
        let has_waited = |since: Instant, patience| !is_retry_due && since.elapsed() > patience;
        // Among the nodes that share SQLite's one lock, a wait for it is no sign of trouble.
        let is_awaiting_turn =
            self.connection.database == Database::Sqlite && cause.is_contention();
        let is_shared_memory = self.connection.is_shared_memory;
        let must_fail = |request: &Request| {
            let Some((queued_at, patience)) = request.patience() else { return false };
            if is_awaiting_turn && (is_shared_memory || request.is_of_cluster()) {
                return has_waited(queued_at, LONG_PATIENCE);
            }
            has_waited(queued_at, patience)
        };
        let mut first_unwritten = self.committer.writes_in_doubt().map(|write| write.place).min();
        for write in self.committer.writes_in_doubt() {
            if has_waited(write.queued_at, PATIENCE) {
                write.answer_pending(&cause);
            }
        }
        let mut kept = Vec::new();
        for request in held.requests {
            let is_overdue = must_fail(&request);
            match request {
                // Its caller would get no `Row` for it, and would most likely create another.
                Request::Write(write)
                    if write.is_lone_create() && has_waited(write.queued_at, PATIENCE) =>
                {
                    self.committer.fail(write, cause.clone().adding("the row was not created"));
                }
                Request::Write(mut write) => {
                    if has_waited(write.queued_at, PATIENCE) {
                        write.answer_pending(&cause);
                    }
                    first_unwritten =
                        Some(first_unwritten.map_or(write.place, |first| first.min(write.place)));
                    kept.push(Request::Write(write));
                }
                Request::Read(read) if is_overdue => read.fail(cause.clone()),
                Request::Errand(errand) if is_overdue => errand.fail(cause.clone()),
                Request::Flush(flush)
                    if first_unwritten.is_none_or(|first| first > flush.place) =>
                {
                    let _ = flush.reply.send(Ok(()));
                }
                Request::Flush(flush) if has_waited(flush.queued_at, LONG_PATIENCE) => {
                    let _ = flush.reply.send(Err(cause.clone().into_pending()));
                }
                request => kept.push(request),
            }
        }
        kept
    }
}
