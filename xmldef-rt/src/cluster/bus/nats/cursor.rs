//! Reads a bucket in the order of its revisions, through a pull consumer that lives in memory.

use std::time::Duration;

use async_nats::{Message, StatusCode, Subscriber};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::api::{Failure, PATIENCE, in_time};
use super::bucket::{Bucket, Stored};

/// Even of the largest values, three are less than what makes NATS drop a slow connection.
const BATCH: usize = 64;
/// The broker says when a pull ends, so a longer silence shows that the consumer is gone.
const PULL_LASTS: Duration = Duration::from_millis(750);
/// Pulls overlap, since NATS 2.9 drops one without a word if it ends just as a message comes.
const PULL_EVERY: Duration = Duration::from_millis(500);
const UNUSED_CONSUMER_LASTS: Duration = Duration::from_secs(10);

/// A place in a bucket. After a failure it is of no more use: open another.
pub(super) struct Cursor {
    bucket: Bucket,
    consumer: String,
    inbox: String,
    answers: Subscriber,
    /// How many messages the consumer has delivered, by which a lost one is noticed.
    delivered: u64,
    /// How many more the latest pull may bring, at least.
    outstanding: usize,
    next_pull: Instant,
}

impl Cursor {
    /// Opens a cursor that starts after `revision`.
    pub async fn open(bucket: &Bucket, revision: u64) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Consumer {
            name: String,
        }
        let request = json!({
            "stream_name": bucket.stream,
            "config": {
                "deliver_policy": "by_start_sequence",
                "opt_start_seq": revision + 1,
                "ack_policy": "none",
                "inactive_threshold": UNUSED_CONSUMER_LASTS.as_nanos() as u64,
                "num_replicas": 1,
                "mem_storage": true,
            },
        });
        let method = format!("CONSUMER.CREATE.{}", bucket.stream);
        let Consumer { name } = bucket.api.call(&method, request).await?;
        let inbox = bucket.api.client.new_inbox();
        let answers = bucket.api.client.subscribe(inbox.clone()).await;
        let answers = answers.map_err(Failure::other)?;
        Ok(Self {
            bucket: bucket.clone(),
            consumer: name,
            inbox,
            answers,
            delivered: 0,
            outstanding: 0,
            next_pull: Instant::now(),
        })
    }

    /// The next message and its subject, or `None` if there is none for now.
    ///
    /// Without `waits`, `None` is the end of the bucket. With it, `None` only shows signs of life.
    pub async fn next(&mut self, waits: bool) -> Result<Option<(String, Stored)>, Failure> {
        let message = in_time(self.next_answer(waits)).await?;
        match message.status {
            None => {}
            Some(StatusCode::NOT_FOUND | StatusCode::TIMEOUT) => {
                if !waits {
                    self.outstanding = 0;
                }
                return Ok(None);
            }
            Some(status) => return Err(Failure::Other(format!("a pull ended with {status}"))),
        }
        self.outstanding -= 1;
        self.delivered += 1;
        match message.reply.as_deref().and_then(sequences) {
            Some((revision, delivered)) if delivered == self.delivered => {
                let stored = Stored::new(revision, message.headers.as_ref(), message.payload);
                Ok(Some((message.subject.into_string(), stored)))
            }
            _ => Err(Failure::Other("a change was lost on its way".into())),
        }
    }

    async fn next_answer(&mut self, waits: bool) -> Result<Message, Failure> {
        loop {
            if self.outstanding == 0 || (waits && Instant::now() >= self.next_pull) {
                self.pull(waits).await?;
            }
            let deadline = if waits { self.next_pull } else { Instant::now() + PATIENCE };
            if let Ok(answer) = timeout_at(deadline, self.answers.next()).await {
                return answer.ok_or_else(|| Failure::Other("the connection is closed".into()));
            }
        }
    }

    async fn pull(&mut self, waits: bool) -> Result<(), Failure> {
        let pull = if waits {
            json!({ "batch": BATCH, "expires": PULL_LASTS.as_nanos() as u64 })
        } else {
            json!({ "batch": BATCH, "no_wait": true })
        };
        let subject = format!("$JS.API.CONSUMER.MSG.NEXT.{}.{}", self.bucket.stream, self.consumer);
        let client = &self.bucket.api.client;
        let sent = client.publish_with_reply(subject, self.inbox.clone(), pull.to_string().into());
        sent.await.map_err(Failure::other)?;
        self.outstanding = BATCH;
        self.next_pull = Instant::now() + PULL_EVERY;
        Ok(())
    }
}

/// A message's place in the stream and among the consumer's deliveries, from its reply subject.
///
/// That is `$JS.ACK.stream.consumer.count.place.delivery.time.pending`, or a longer form with a
/// domain and an account before the stream.
fn sequences(reply: &str) -> Option<(u64, u64)> {
    let before = if reply.split('.').count() == 9 { 5 } else { 7 };
    let mut tokens = reply.split('.').skip(before);
    Some((tokens.next()?.parse().ok()?, tokens.next()?.parse().ok()?))
}
