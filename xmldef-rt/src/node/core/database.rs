//! The node's requests to its store, and what is to follow each.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::{Core, Step};
use crate::node::error::{NodeError, NodeErrorKind, Result};
use crate::node::job::Boxed;
use crate::store::{Store, StoreError, Transaction};

type Committed = Box<dyn FnOnce(&mut Core, std::result::Result<(), StoreError>) + Send>;

pub(crate) struct Database {
    store: Store,
    in_flight: FuturesUnordered<Boxed<Step>>,
    /// Set by a test. Reads then fail, and the commit waits in `held`.
    is_away: bool,
    held: Option<(Transaction, Committed)>,
    /// How many reads and commits have been asked for.
    #[cfg(test)]
    pub requests: u64,
}

impl Database {
    pub(super) fn new(store: Store) -> Self {
        Self {
            store,
            in_flight: FuturesUnordered::new(),
            is_away: false,
            held: None,
            #[cfg(test)]
            requests: 0,
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub(super) fn read<T: Send + 'static, E: Into<NodeError>, F>(
        &mut self,
        start: impl FnOnce(&Store) -> F,
        then: impl FnOnce(&mut Core, Result<T>) + Send + 'static,
    ) where
        F: Future<Output = std::result::Result<T, E>> + Send + 'static,
    {
        #[cfg(test)]
        {
            self.requests += 1;
        }
        let reading = if self.is_away { None } else { Some(start(&self.store)) };
        self.in_flight.push(Box::pin(async {
            let outcome = match reading {
                Some(reading) => reading.await.map_err(E::into),
                None => Err(NodeError::new(NodeErrorKind::Unavailable, "the database is away")),
            };
            Box::new(|core: &mut Core| then(core, outcome)) as Step
        }));
    }

    /// Shows a node that is joining that this one writes to the database. A failure is left to the next beat.
    #[cfg(feature = "cluster")]
    pub fn beat(&mut self) {
        self.read(Store::beat, |_, _| ());
    }

    /// `then` runs when the transaction has landed, or has failed for good.
    pub(super) fn commit(
        &mut self,
        mut transaction: Transaction,
        then: impl FnOnce(&mut Core, std::result::Result<(), StoreError>) + Send + 'static,
    ) {
        if self.is_away {
            self.held = Some((transaction, Box::new(then)));
            return;
        }
        #[cfg(test)]
        {
            self.requests += 1;
        }
        // Queued now, so that no read that is asked for later can pass it.
        let committing = transaction.commit();
        self.in_flight.push(Box::pin(async move {
            let outcome = committing.await.map_err(StoreError::from);
            Box::new(|core: &mut Core| then(core, outcome)) as Step
        }));
    }

    /// Waits for a request to end. It gives `None` at once if none is in flight.
    pub async fn next(&mut self) -> Option<Step> {
        self.in_flight.next().await
    }

    pub fn set_away(&mut self, is_away: bool) {
        self.is_away = is_away;
        if let Some((transaction, then)) = self.held.take() {
            self.commit(transaction, then);
        }
    }
}
