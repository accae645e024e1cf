//! The bus on a NATS connection.

use std::future::ready;
use std::time::Duration;

use async_nats::jetstream::ErrorCode;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, unconstrained};
use tokio::time::Instant;

use super::absence::Absence;
use super::api::{Api, Failure, in_time};
use super::bucket::Bucket;
use super::dial::{Settings, dial};
use super::names::escape;
use super::open::{self, open};
use super::sweep::{MARKERS_LAST, sweep_for_ever};
use super::watch::Watch;
use crate::cluster::bus::contract::{Bus, Change, Entry, MAX_VALUE, check_sizes};
use crate::cluster::error::{BusError, BusErrorKind};

/// The changes that wait for a watcher. Later ones wait in the bucket.
const WAITING_CHANGES: usize = 4096;

/// The bus on NATS. Its work runs on the tokio runtime that connected, so its futures may be polled anywhere.
pub(crate) struct NatsBus {
    runtime: Handle,
    bucket: Bucket,
    absence: Absence,
    key_prefix: String,
    message_prefix: String,
    sweeper: Option<AbortHandle>,
}

impl NatsBus {
    /// Connects to a cluster, and makes its bucket if there is none.
    pub async fn connect(settings: &Settings, cluster_name: &str) -> Result<Self, BusError> {
        let mut bus = Self::open(settings, cluster_name, true).await?;
        bus.sweep_every(MARKERS_LAST);
        Ok(bus)
    }

    /// Connects to a cluster that exists, and writes nothing.
    pub async fn connect_existing(
        settings: &Settings,
        cluster_name: &str,
    ) -> Result<Self, BusError> {
        Self::open(settings, cluster_name, false).await
    }

    /// The names of the clusters on a broker, sorted.
    pub async fn cluster_names(settings: &Settings) -> Result<Vec<String>, BusError> {
        open::cluster_names(&dial(settings).await?).await
    }

    async fn open(
        settings: &Settings,
        cluster_name: &str,
        creates: bool,
    ) -> Result<Self, BusError> {
        if let Some(replicas @ (0 | 6..)) = settings.replicas {
            let message = format!("a bucket has 1 to 5 replicas, not {replicas}");
            return Err(BusError::new(BusErrorKind::Invalid, message));
        }
        let dialled = dial(settings).await?;
        let is_clustered = dialled.client.server_info().cluster.is_some();
        let replicas = settings.replicas.unwrap_or(if is_clustered { 3 } else { 1 });
        let bucket = Bucket::new(Api::new(dialled.client.clone()), cluster_name);
        let Some(epoch) = open(&dialled, &bucket, creates.then_some(replicas)).await? else {
            let message =
                format!("NATS at {} has no cluster named {cluster_name:?}", dialled.shown);
            return Err(BusError::new(BusErrorKind::NoCluster, message));
        };
        Ok(Self {
            runtime: Handle::current(),
            key_prefix: format!("{}{epoch}.k", bucket.prefix),
            message_prefix: format!("xmldef.{}.{epoch}.", escape(cluster_name)),
            bucket,
            absence: Absence::default(),
            sweeper: None,
        })
    }

    /// Purges delete markers that are older than this, for as long as the bus lives.
    pub fn sweep_every(&mut self, period: Duration) {
        let sweeper = self.runtime.spawn(sweep_for_ever(self.bucket.clone(), period));
        if let Some(earlier) = self.sweeper.replace(sweeper.abort_handle()) {
            earlier.abort();
        }
    }

    fn subject_of(&self, key: &str) -> String {
        format!("{}{}", self.key_prefix, escape(key))
    }

    /// Starts work at once, and limits its time.
    fn start<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> BoxFuture<'static, Result<T, BusError>> {
        let task = self.runtime.spawn(in_time(work));
        let outcome = async {
            match task.await {
                Ok(outcome) => Ok(outcome?),
                Err(stopped) => Err(Failure::other(stopped).into()),
            }
        };
        outcome.boxed()
    }
}

impl Drop for NatsBus {
    fn drop(&mut self) {
        if let Some(sweeper) = &self.sweeper {
            sweeper.abort();
        }
    }
}

impl Bus for NatsBus {
    fn publish(&self, to: u64, payload: Bytes) {
        let api = &self.bucket.api;
        if payload.len() > MAX_VALUE || !api.is_connected() {
            return;
        }
        // If the client's queue is full, the message is lost. Without `unconstrained`, tokio would
        // call it full whenever the calling task has done much.
        let sent = api.client.publish(format!("{}{to}", self.message_prefix), payload);
        let _ = unconstrained(sent).now_or_never();
    }

    fn subscribe(
        &self,
        me: u64,
    ) -> BoxFuture<'static, Result<BoxStream<'static, Bytes>, BusError>> {
        let client = self.bucket.api.client.clone();
        let subject = format!("{}{me}", self.message_prefix);
        self.start(async move {
            let messages = client.subscribe(subject).await;
            let messages = messages.map_err(Failure::other)?;
            Ok(messages.map(|message| message.payload).boxed())
        })
    }

    fn read(&self, key: &str) -> BoxFuture<'static, Result<Option<Entry>, BusError>> {
        if let Err(error) = check_sizes(key, None) {
            return ready(Err(error)).boxed();
        }
        let bucket = self.bucket.clone();
        let subject = self.subject_of(key);
        let absence = self.absence.clone();
        self.start(async move {
            let entry = bucket.read(&subject).await;
            let has_no_bucket =
                entry.as_ref().is_err_and(|failure| failure.is(ErrorCode::STREAM_NOT_FOUND));
            if has_no_bucket && absence.note(Instant::now()) { Ok(None) } else { entry }
        })
    }

    fn swap(
        &self,
        key: &str,
        expected: Option<u64>,
        value: Option<Bytes>,
    ) -> BoxFuture<'static, Result<Option<u64>, BusError>> {
        if let Err(error) = check_sizes(key, value.as_ref()) {
            return ready(Err(error)).boxed();
        }
        let bucket = self.bucket.clone();
        let subject = self.subject_of(key);
        self.start(async move { bucket.swap(&subject, expected, value).await })
    }

    fn watch(&self) -> BoxStream<'static, Change> {
        let (sender, mut receiver) = mpsc::channel(WAITING_CHANGES);
        self.runtime.spawn(Watch::new(self.bucket.clone(), self.key_prefix.clone(), sender).run());
        stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
    }
}
