//! Opening a node's store.

use super::error::{NodeError, Result};
use crate::store::hosting::Opening;
use crate::store::{Store, StoreError};

/// A node's database, before it is opened.
#[derive(Clone, Copy)]
pub(crate) struct Database<'a> {
    pub url: &'a str,
    pub descriptor: &'static [u8],
    pub consent: &'a str,
    /// Whether the store gets a thread of its own. A test's node shares its runtime instead.
    pub has_own_thread: bool,
}

impl Database<'_> {
    /// Opens and migrates the database, which fences any server that still runs on it.
    pub async fn open(self) -> Result<Store> {
        self.open_as(false).await
    }

    /// Opens the database with only such a migration as harms no node that runs on it.
    #[cfg(feature = "cluster")]
    pub async fn open_beside_others(self) -> Result<Store> {
        self.open_as(true).await
    }

    async fn open_as(self, is_beside_others: bool) -> Result<Store> {
        let Self { url, descriptor, consent, has_own_thread } = self;
        let opening = Opening { is_beside_others, has_own_thread };
        Store::open_for_node(url, descriptor, consent, opening).await.map_err(cannot_open)
    }
}

pub(crate) fn cannot_open(error: StoreError) -> NodeError {
    NodeError::from(error).about("cannot open the database")
}
