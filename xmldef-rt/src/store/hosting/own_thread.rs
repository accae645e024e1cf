//! A store whose worker has a thread of its own.
//!
//! A checkpoint is many statements in a row. On the game's runtime each answer would wait behind a
//! tick and a thousand sockets, and the sockets would wait while the statements are made.

use std::thread;

use tokio::runtime::Builder;
use tokio::sync::oneshot;

use crate::store::error::Result;
use crate::store::migrate::OtherServers;
use crate::store::{Store, StoreError};

impl Store {
    /// Opens a database as [`open_with_consent`](Self::open_with_consent) does. The thread ends with the store.
    pub(crate) async fn open_on_own_thread(
        url: &str,
        descriptor: &'static [u8],
        consent: &str,
    ) -> Result<Self> {
        Self::open_as_thread(url, descriptor, consent, OtherServers::AreFenced).await
    }

    /// Opens a database as [`open_beside_others`](Self::open_beside_others) does. The thread ends with the store.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub(crate) async fn open_beside_others_on_own_thread(
        url: &str,
        descriptor: &'static [u8],
        consent: &str,
    ) -> Result<Self> {
        Self::open_as_thread(url, descriptor, consent, OtherServers::KeepRunning).await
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
