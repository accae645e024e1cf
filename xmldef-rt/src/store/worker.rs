//! The task that does all of a store's work, off the game's tick.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use super::driver::Connection;
use super::driver::value::SqlValue;
use super::row::Shared;
use super::table::StoredTable;
use super::{Result, RowId, StoreErrorKind, commit, query};

const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a database that has failed is left alone.
const PAUSE: Duration = Duration::from_millis(250);

type Reply<T = ()> = oneshot::Sender<Result<T>>;

pub(super) enum Job {
    Save(Arc<Shared>),
    Request(Request),
}

/// Each waits for the saves before it.
pub(super) enum Request {
    Create(Arc<Shared>, Reply),
    Load(Arc<StoredTable>, RowId, Reply<Option<(i64, Vec<SqlValue>)>>),
    Search(Arc<StoredTable>, Option<(usize, Vec<u8>)>, Option<u64>, Reply<Vec<RowId>>),
    Delete(Arc<Shared>, Reply),
    Flush(Reply),
}

struct Worker {
    connection: Connection,
    queue: VecDeque<Arc<Shared>>,
    /// How the last try went.
    health: Result,
}

pub(super) fn spawn(mut connection: Connection) -> mpsc::UnboundedSender<Job> {
    let (jobs, inbox) = mpsc::unbounded_channel();
    connection.timeout = STATEMENT_TIMEOUT;
    tokio::spawn(Worker { connection, queue: VecDeque::new(), health: Ok(()) }.run(inbox));
    jobs
}

impl Worker {
    /// It ends when the store and all its rows are dropped, and nothing is left to write.
    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Job>) {
        let mut jobs = Vec::new();
        loop {
            let idle_since = Instant::now();
            if self.queue.is_empty() && inbox.recv_many(&mut jobs, usize::MAX).await == 0 {
                return self.connection.close().await;
            }
            // A server may have hung up meanwhile. Then this fails, and no job has to.
            if self.health.is_ok() && idle_since.elapsed() > PAUSE {
                let _ = self.connection.run("SELECT 1").await;
            }
            jobs.extend((0..inbox.len()).map_while(|_| inbox.try_recv().ok()));
            let mut requests = Vec::new();
            for job in jobs.drain(..) {
                match job {
                    Job::Save(row) => self.queue.push_back(row),
                    Job::Request(request) => requests.push(request),
                }
            }
            let started = Instant::now();
            let mut health = self.write().await;
            for request in requests {
                self.answer(request, &mut health).await;
            }
            if self.note(health) {
                sleep_until(started + PAUSE).await;
            }
        }
    }

    async fn write(&mut self) -> Result {
        let outcome = commit::write_all(&mut self.connection, &mut self.queue).await;
        if let Err(error) = &outcome {
            let waiters = self.queue.iter().flat_map(|row| std::mem::take(&mut row.lock().waiters));
            waiters.for_each(|waiter| drop(waiter.send(Err(error.clone()))));
        }
        outcome
    }

    /// Once the database has failed, the rest of a round is refused at once.
    async fn answer(&mut self, request: Request, health: &mut Result) {
        let connection = &mut self.connection;
        macro_rules! answer {
            ($reply:expr, $work:expr) => {{
                let outcome = match health.clone() {
                    Ok(()) => $work,
                    Err(error) => Err(error),
                };
                if let Some(error) =
                    outcome.as_ref().err().filter(|it| it.kind() == StoreErrorKind::Unavailable)
                {
                    *health = Err(error.clone());
                }
                let _ = $reply.send(outcome);
            }};
        }
        match request {
            Request::Create(row, reply) => answer!(reply, query::create(connection, &row).await),
            Request::Load(table, id, reply) => {
                answer!(reply, query::load(connection, &table, id).await)
            }
            Request::Search(table, filter, limit, reply) => {
                answer!(reply, query::search(connection, &table, filter.as_ref(), limit).await)
            }
            Request::Delete(row, reply) => answer!(reply, query::delete(connection, &row).await),
            Request::Flush(reply) => answer!(reply, Result::Ok(())),
        }
    }

    /// Logs a change of health, and says whether the database is down.
    fn note(&mut self, health: Result) -> bool {
        match (&self.health, &health) {
            (Ok(()), Err(error)) => {
                tracing::warn!(%error, "the database is unavailable; saves are kept")
            }
            (Err(_), Ok(())) => tracing::info!("the database is back"),
            _ => {}
        }
        self.health = health;
        self.health.is_err()
    }
}
