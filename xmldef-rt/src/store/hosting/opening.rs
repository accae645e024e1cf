//! The ways in which a node opens its store.

use std::thread;

use tokio::runtime::Builder;
use tokio::sync::oneshot;

use crate::store::error::Result;
use crate::store::migrate::OtherServers;
use crate::store::{Store, StoreError};

#[derive(Clone, Copy)]
pub(crate) struct Opening {
    /// Whether it must fence nobody. It then adds tables, columns and plain indexes, and refuses any
    /// other migration with a `Schema` error. A database of release 0.1 is upgraded all the same, as
    /// no cluster can run on it.
    pub is_beside_others: bool,
    /// Whether the worker gets a thread, which ends with the store. A checkpoint is many statements
    /// in a row. On the game's runtime each answer would wait behind a tick and a thousand sockets,
    /// and the sockets would wait while the statements are made.
    pub has_own_thread: bool,
}

impl Store {
    /// Opens a database as [`open_with_consent`](Self::open_with_consent) does, but as `opening` says.
    pub(crate) async fn open_for_node(
        url: &str,
        descriptor: &'static [u8],
        consent: &str,
        opening: Opening,
    ) -> Result<Self> {
        let others = if opening.is_beside_others {
            OtherServers::KeepRunning
        } else {
            OtherServers::AreFenced
        };
        if opening.has_own_thread {
            Self::open_as_thread(url, descriptor, consent, others).await
        } else {
            Self::open_as_task(url, descriptor, consent, others).await
        }
    }

    async fn open_as_thread(
        url: &str,
        descriptor: &'static [u8],
        consent: &str,
        others: OtherServers,
    ) -> Result<Self> {
        let url = url.to_owned();
        let consent = consent.to_owned();
        let (reply, opened) = oneshot::channel();
        let serve = move || match Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => runtime.block_on(async {
                match Self::open_with_worker(&url, descriptor, &consent, others).await {
                    Ok((store, worker)) => {
                        let _ = reply.send(Ok(store));
                        worker.run().await;
                    }
                    Err(error) => _ = reply.send(Err(error)),
                }
            }),
            Err(error) => _ = reply.send(Err(no_thread(error))),
        };
        thread::Builder::new().name("xmldef-store".into()).spawn(serve).map_err(no_thread)?;
        opened.await.unwrap_or_else(|_| Err(StoreError::stopped()))
    }
}

fn no_thread(error: std::io::Error) -> StoreError {
    StoreError::unavailable(format_args!("cannot start the store's thread: {error}"))
}
