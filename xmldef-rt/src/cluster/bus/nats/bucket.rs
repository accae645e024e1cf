//! One cluster's key-value bucket: a stream that keeps the last message of each subject.

use std::time::Duration;

use async_nats::header::{NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, NATS_MESSAGE_ID};
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::publish::PublishAck;
use async_nats::jetstream::stream::RawMessage;
use async_nats::{HeaderMap, Request};
use bytes::Bytes;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::api::{Api, Failure};
use super::names::{escape, unescape};
use crate::cluster::bus::contract::Entry;

const STREAM_PREFIX: &str = "KV_xmldef_";
/// The header that makes a message the marker of a deleted key.
const OPERATION: &str = "KV-Operation";
/// How long JetStream remembers a write's id: far longer than a write can be under way.
const IDS_LAST: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(super) struct Bucket {
    pub api: Api,
    pub stream: String,
    /// What each subject starts with, up to and including a dot.
    pub prefix: String,
}

/// The last message of a subject.
pub(super) struct Stored {
    pub revision: u64,
    /// `None` in a delete marker.
    pub value: Option<Bytes>,
}

impl Stored {
    pub fn new(revision: u64, headers: Option<&HeaderMap>, payload: Bytes) -> Self {
        let is_marker = headers.is_some_and(|headers| headers.get(OPERATION).is_some());
        Self { revision, value: if is_marker { None } else { Some(payload) } }
    }
}

impl Bucket {
    pub fn new(api: Api, cluster_name: &str) -> Self {
        let name = escape(cluster_name);
        Self {
            api,
            stream: format!("{STREAM_PREFIX}{name}"),
            prefix: format!("$KV.xmldef_{name}."),
        }
    }

    /// The names of the clusters that have a bucket, sorted.
    pub async fn cluster_names(api: &Api) -> Result<Vec<String>, Failure> {
        #[derive(Deserialize)]
        struct Page {
            total: usize,
            streams: Option<Vec<String>>,
        }
        let mut names = Vec::new();
        let mut offset = 0;
        loop {
            let page: Page = api.call("STREAM.NAMES", json!({ "offset": offset })).await?;
            let streams = page.streams.unwrap_or_default();
            for stream in &streams {
                if let Some(name) = stream.strip_prefix(STREAM_PREFIX).and_then(unescape) {
                    names.push(name);
                }
            }
            offset += streams.len();
            if streams.is_empty() || offset >= page.total {
                names.sort();
                return Ok(names);
            }
        }
    }

    pub async fn exists(&self) -> Result<bool, Failure> {
        match self.api.call(&format!("STREAM.INFO.{}", self.stream), json!({})).await {
            Ok(IgnoredAny) => Ok(true),
            Err(failure) if failure.is(ErrorCode::STREAM_NOT_FOUND) => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    /// Makes the bucket, unless another node has just done so.
    pub async fn create(&self, replicas: usize) -> Result<(), Failure> {
        let config = json!({
            "name": self.stream,
            "subjects": [format!("{}>", self.prefix)],
            "max_msgs_per_subject": 1,
            "storage": "file",
            "num_replicas": replicas,
            "discard": "new",
            "allow_rollup_hdrs": true,
            "deny_delete": true,
            "duplicate_window": IDS_LAST.as_nanos() as u64,
        });
        match self.api.call(&format!("STREAM.CREATE.{}", self.stream), config).await {
            Ok(IgnoredAny) => Ok(()),
            Err(failure) if failure.is(ErrorCode::STREAM_NAME_EXIST) => Ok(()),
            Err(failure) => Err(failure),
        }
    }

    /// Asks the leader for the last message that matches a subject.
    pub async fn last(&self, subject: &str) -> Result<Option<Stored>, Failure> {
        #[derive(Deserialize)]
        struct Found {
            message: RawMessage,
        }
        let method = format!("STREAM.MSG.GET.{}", self.stream);
        let found: Found = match self.api.call(&method, json!({ "last_by_subj": subject })).await {
            Ok(found) => found,
            Err(failure) if failure.is(ErrorCode::NO_MESSAGE_FOUND) => return Ok(None),
            Err(failure) => return Err(failure),
        };
        let message = StreamMessage::try_from(found.message).map_err(Failure::other)?;
        Ok(Some(Stored::new(message.sequence, Some(&message.headers), message.payload)))
    }

    pub async fn read(&self, subject: &str) -> Result<Option<Entry>, Failure> {
        let Some(stored) = self.last(subject).await? else { return Ok(None) };
        Ok(stored.value.map(|value| Entry { revision: stored.revision, value }))
    }

    /// Compares and sets. It may take several requests, so the caller limits its time.
    pub async fn swap(
        &self,
        subject: &str,
        expected: Option<u64>,
        value: Option<Bytes>,
    ) -> Result<Option<u64>, Failure> {
        match expected {
            // To JetStream, 0 means that the key is absent.
            Some(0) => return Ok(None),
            Some(revision) => return self.write(subject, revision, value).await,
            None => {}
        }
        // A deleted key is not absent to JetStream while its marker is there. Reading comes first,
        // since NATS 2.9.10 replicates a write that expects 0 before it refuses it, and its
        // replicas can drift apart when they replay refused writes after a crash.
        loop {
            let marker = match self.last(subject).await? {
                Some(Stored { value: Some(_), .. }) => return Ok(None),
                Some(stored) => stored.revision,
                None => 0,
            };
            if let Some(revision) = self.write(subject, marker, value.clone()).await? {
                return Ok(Some(revision));
            }
        }
    }

    /// Writes if the subject's last revision is `expected`, or if it has none and that is 0.
    ///
    /// A clustered NATS 2.9.10 compares a revision before it replicates the write, and not again
    /// after, so several that race can all succeed (nats-io/nats-server#4320). It does check for a
    /// repeated id after. So the id names the revision that is replaced, which happens only once.
    async fn write(
        &self,
        subject: &str,
        expected: u64,
        value: Option<Bytes>,
    ) -> Result<Option<u64>, Failure> {
        let mut headers = HeaderMap::new();
        headers.insert(NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, expected.to_string());
        if expected > 0 {
            headers.insert(NATS_MESSAGE_ID, format!("{subject}@{expected}"));
        }
        if value.is_none() {
            headers.insert(OPERATION, "DEL");
        }
        let payload = value.unwrap_or_default();
        loop {
            let request = Request::new().headers(headers.clone()).payload(payload.clone());
            match self.api.send::<PublishAck>(subject.to_owned(), request).await {
                Ok(answer) if !answer.duplicate => return Ok(Some(answer.sequence)),
                Err(failure) if failure.is(ErrorCode::STREAM_WRONG_LAST_SEQUENCE) => {
                    return Ok(None);
                }
                Ok(_) => {}
                Err(failure)
                    if failure.is(ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT)
                        || failure.is(ErrorCode::STREAM_DUPLICATE_MESSAGE_CONFLICT) => {}
                Err(failure) => return Err(failure),
            }
            // Another write came first. On newer servers it may still be under way, and fail.
            if self.last(subject).await?.map_or(0, |stored| stored.revision) != expected {
                return Ok(None);
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// Removes a subject's message if it is still this revision or an older one.
    pub async fn purge(&self, subject: &str, revision: u64) -> Result<(), Failure> {
        let body = json!({ "filter": subject, "seq": revision + 1 });
        let IgnoredAny = self.api.call(&format!("STREAM.PURGE.{}", self.stream), body).await?;
        Ok(())
    }
}
