//! Finding out whether other nodes use the same database.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::store::coordination::identity::{self, DatabaseId, Slot};
use crate::store::driver::{Connection, SHARED_MEMORY_QUERY};
use crate::store::error::Result;
use crate::store::migrate::inspect::columns_of;
use crate::store::{Store, StoreError};

/// Reads a database's id and its pulse before it is opened. It creates and writes nothing, not even
/// an SQLite file.
pub(crate) struct Probe<'a> {
    url: &'a str,
    /// It is taken out for each read, so that one that fails or is cancelled leaves none behind.
    connection: Option<Connection>,
}

impl<'a> Probe<'a> {
    pub fn new(url: &'a str) -> Self {
        Self { url, connection: None }
    }

    /// The database's id, if [`Store::database_id`] has given it one.
    pub async fn id(&mut self) -> Result<Option<DatabaseId>> {
        self.read(Slot::Identity).await
    }

    /// The number that the last [`Store::beat`] has left.
    pub async fn pulse(&mut self) -> Result<Option<DatabaseId>> {
        self.read(Slot::Pulse).await
    }

    pub async fn close(self) {
        if let Some(connection) = self.connection {
            connection.close().await;
        }
    }

    async fn read(&mut self, slot: Slot) -> Result<Option<DatabaseId>> {
        if self.connection.is_none() {
            self.connection = Connection::open_existing(self.url).await?;
        }
        let Some(mut connection) = self.connection.take() else { return Ok(None) };
        let mut number = None;
        if !columns_of(&mut connection, identity::TABLE).await?.is_empty() {
            number = identity::read(&mut connection, slot).await?;
        }
        self.connection = Some(connection);
        Ok(number)
    }
}

impl Store {
    /// Leaves a new random number in a database that has an id. A copy of the database does not get it.
    pub(crate) fn beat(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        let asked = random_id().map(|id| self.ask(identity::Beat(id)));
        async move { asked?.await }
    }

    /// The database's id. The first store that asks gives it a random one.
    pub(crate) fn database_id(&self) -> impl Future<Output = Result<DatabaseId>> + Send + use<> {
        let asked = random_id().map(|id| self.ask(identity::Propose(id)));
        async move { asked?.await }
    }

    /// The URL of a new SQLite database in memory, which the stores of this process can share.
    ///
    /// It lives while any of them is open, and holds at most 1 GiB.
    pub(crate) fn shared_memory_url() -> String {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        format!("sqlite:/xmldef-{}{SHARED_MEMORY_QUERY}", NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// Stops the store and its clones as if their process were killed, for tests.
    ///
    /// Only a commit that is under way may still land. Each other request fails as `Unavailable`.
    pub(crate) fn abandon(&self) {
        self.queue.abandon();
    }
}

fn random_id() -> Result<DatabaseId> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| StoreError::unavailable(format_args!("no random number: {error}")))?;
    Ok(DatabaseId(u128::from_le_bytes(bytes)))
}
