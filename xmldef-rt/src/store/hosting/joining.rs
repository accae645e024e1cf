//! Opening a database that other nodes use too.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::store::coordination::identity::{self, DatabaseId};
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
        let Some(mut connection) = Connection::open_existing(url).await? else { return Ok(None) };
        let outcome = read_identity(&mut connection).await;
        connection.close().await;
        outcome
    }

    /// The database's id. The first store that asks gives it a random one.
    pub(crate) fn database_id(&self) -> impl Future<Output = Result<DatabaseId>> + Send + use<> {
        let mut bytes = [0; 16];
        let asked = match getrandom::fill(&mut bytes) {
            Ok(()) => Ok(self.ask(identity::Propose(DatabaseId(u128::from_le_bytes(bytes))))),
            Err(error) => Err(StoreError::unavailable(format_args!("no random number: {error}"))),
        };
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

async fn read_identity(connection: &mut Connection) -> Result<Option<DatabaseId>> {
    if columns_of(connection, identity::TABLE).await?.is_empty() {
        return Ok(None);
    }
    identity::read(connection).await
}
