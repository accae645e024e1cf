//! A watch that goes on through the broker's restarts and elections.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::mpsc::Sender;
use tokio::time::sleep;

use super::api::Failure;
use super::bucket::{Bucket, Stored};
use super::cursor::Cursor;
use super::names::unescape;
use crate::cluster::bus::contract::Change;

const RETRY_AFTER: Duration = Duration::from_millis(200);

pub(super) struct Watch {
    bucket: Bucket,
    /// What the subjects of the watched keys start with.
    key_prefix: String,
    changes: Sender<Change>,
    revision: u64,
    has_caught_up: bool,
}

impl Watch {
    pub fn new(bucket: Bucket, key_prefix: String, changes: Sender<Change>) -> Self {
        Self { bucket, key_prefix, changes, revision: 0, has_caught_up: false }
    }

    /// Sends changes until nobody listens.
    pub async fn run(mut self) {
        let changes = self.changes.clone();
        let following = async {
            loop {
                let Err(failure) = self.follow().await;
                tracing::debug!(%failure, "the watch of the cluster's keys starts again");
                sleep(RETRY_AFTER).await;
            }
        };
        tokio::select! {
            () = changes.closed() => {}
            () = following => {}
        }
    }

    /// The bucket keeps one message for each key, so reading from its start gives the snapshot.
    async fn follow(&mut self) -> Result<Infallible, Failure> {
        let mut cursor = Cursor::open(&self.bucket, self.revision).await?;
        while !self.has_caught_up {
            // The consumer may be on a replica that lags, so the leader says where the end is.
            let last = self.bucket.last(&format!("{}>", self.bucket.prefix)).await?;
            while let Some((subject, stored)) = cursor.next(false).await? {
                self.tell(&subject, stored).await;
            }
            if last.is_some_and(|last| self.revision < last.revision) {
                sleep(RETRY_AFTER).await;
            } else {
                self.has_caught_up = true;
                let _ = self.changes.send(Change::CaughtUp).await;
            }
        }
        loop {
            if let Some((subject, stored)) = cursor.next(true).await? {
                self.tell(&subject, stored).await;
            }
        }
    }

    async fn tell(&mut self, subject: &str, Stored { revision, value }: Stored) {
        // A consumer on a replica that lags starts earlier than it was asked to.
        if revision <= self.revision {
            return;
        }
        self.revision = revision;
        if let Some(key) = subject.strip_prefix(&self.key_prefix).and_then(unescape) {
            let _ = self.changes.send(Change::Key { key, revision, value }).await;
        }
    }
}
