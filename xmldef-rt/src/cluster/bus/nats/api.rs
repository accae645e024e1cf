//! Requests to JetStream.
//!
//! The key-value layer of async-nats is not used: it reads from replicas, which may be stale, and
//! takes ten seconds to notice that a watch has died.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::response::Response;
use async_nats::{Client, Request, RequestErrorKind};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::cluster::error::{BusError, BusErrorKind};

/// How long one request may take.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Api {
    pub client: Client,
    /// Whether the last request is still without an answer, after its time.
    is_silent: Arc<AtomicBool>,
}

/// Why a request has no result.
#[derive(Debug)]
pub(super) enum Failure {
    /// JetStream answered with an error.
    Answered(async_nats::jetstream::Error),
    /// Nothing listens to the subject: there is no such stream, no leader, or no JetStream.
    NoResponders,
    Other(String),
}

impl Api {
    pub fn new(client: Client) -> Self {
        Self { client, is_silent: Arc::default() }
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Calls a method of the JetStream API.
    pub async fn call<T: DeserializeOwned>(&self, method: &str, body: Value) -> Result<T, Failure> {
        let request = Request::new().payload(body.to_string().into());
        self.send(format!("$JS.API.{method}"), request).await
    }

    /// Sends a request that JetStream answers in JSON.
    pub async fn send<T: DeserializeOwned>(
        &self,
        subject: String,
        mut request: Request,
    ) -> Result<T, Failure> {
        // async-nats would queue it, and send it long after the caller gave up.
        if !self.is_connected() {
            return Err(Failure::Other("the connection is lost".into()));
        }
        // async-nats remembers each unanswered request for ever, unless it has an inbox of its own.
        if self.is_silent.load(Ordering::Relaxed) {
            request = request.inbox(self.client.new_inbox());
        }
        let answer =
            tokio::time::timeout(PATIENCE, self.client.send_request(subject, request)).await;
        self.is_silent.store(answer.is_err(), Ordering::Relaxed);
        let message = match answer.map_err(|_| Failure::timed_out())? {
            Ok(message) => message,
            Err(error) if error.kind() == RequestErrorKind::NoResponders => {
                return Err(Failure::NoResponders);
            }
            Err(error) => return Err(Failure::other(error)),
        };
        match serde_json::from_slice(&message.payload) {
            Ok(Response::Ok(value)) => Ok(value),
            Ok(Response::Err { error }) => Err(Failure::Answered(error)),
            Err(error) => Err(Failure::Other(format!("the answer makes no sense: {error}"))),
        }
    }
}

/// Gives `work` the time of one request.
pub(super) async fn in_time<T>(
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(PATIENCE, work).await {
        Ok(outcome) => outcome,
        Err(_) => Err(Failure::timed_out()),
    }
}

impl Failure {
    pub fn other(cause: impl fmt::Display) -> Self {
        Self::Other(cause.to_string())
    }

    fn timed_out() -> Self {
        Self::Other("no answer came in time".into())
    }

    pub fn is(&self, code: ErrorCode) -> bool {
        matches!(self, Self::Answered(error) if error.error_code() == code)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answered(error) => error.fmt(formatter),
            Self::NoResponders => formatter.write_str("it has no leader, or the bucket is gone"),
            Self::Other(cause) => formatter.write_str(cause),
        }
    }
}

impl From<Failure> for BusError {
    fn from(failure: Failure) -> Self {
        Self::new(BusErrorKind::Unavailable, format!("JetStream is unavailable: {failure}"))
    }
}
