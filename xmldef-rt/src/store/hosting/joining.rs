//! Opening a database that other nodes use too.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::store::coordination::identity::{self, DatabaseId, Slot};
use crate::store::driver::{Connection, SHARED_MEMORY_QUERY};
use crate::store::error::Result;
use crate::store::migrate::OtherServers;
use crate::store::migrate::inspect::columns_of;
use crate::store::{Store, StoreError};

impl Store {
    /// Reads the id of the database at `url`, if [`database_id`](Self::database_id) has given it one.
    ///
    /// It creates and writes nothing, not even an SQLite file.
    pub(crate) async fn identify(url: &str) -> Result<Option<DatabaseId>> {
        peek(url, Slot::Identity).await
    }

    /// Reads the number that the last [`beat`](Self::beat) has left, and writes nothing.
    pub(crate) async fn pulse(url: &str) -> Result<Option<DatabaseId>> {
        peek(url, Slot::Pulse).await
    }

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

    /// Opens a database as [`open_with_consent`](Self::open_with_consent) does, but fences nobody.
    ///
    /// It adds tables, columns and plain indexes, and refuses any other migration with a `Schema`
    /// error. A database of release 0.1 is upgraded all the same, as no cluster can run on it.
    pub(crate) async fn open_beside_others(
        url: &str,
        descriptor: &[u8],
        consent: &str,
    ) -> Result<Self> {
        Self::open_as_task(url, descriptor, consent, OtherServers::KeepRunning).await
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

async fn peek(url: &str, slot: Slot) -> Result<Option<DatabaseId>> {
    let Some(mut connection) = Connection::open_existing(url).await? else { return Ok(None) };
    let outcome = read_slot(&mut connection, slot).await;
    connection.close().await;
    outcome
}

async fn read_slot(connection: &mut Connection, slot: Slot) -> Result<Option<DatabaseId>> {
    if columns_of(connection, identity::TABLE).await?.is_empty() {
        return Ok(None);
    }
    identity::read(connection, slot).await
}
