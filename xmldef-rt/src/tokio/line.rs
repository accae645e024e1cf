//! What a client's `Peer` leads to: one connection at a time, and the state that a game watches.

use std::fmt;
use std::sync::Arc;

use tokio::sync::watch;

use super::endpoint::Endpoint;
use crate::connection::{Code, Status};

/// How a client stands with its server. See [`Peer::state`](super::Peer::state) and
/// [`Client::on_state`](super::Client::on_state).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConnectionState {
    /// The first connection is being made, so there is no `Peer` yet.
    Connecting,
    /// Requests can be made.
    Connected,
    /// The link is lost, and the client is trying to resume its session. Requests fail with `NOT_SENT`.
    Reconnecting {
        /// The number of the attempt that is awaited or running, from 1.
        attempt: u32,
        /// Why the link was lost, or why the attempt before this one failed.
        cause: Status,
    },
    /// The client has stopped for good, for this reason.
    Closed(Status),
}

impl fmt::Display for ConnectionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connecting => f.write_str("connecting"),
            Self::Connected => f.write_str("connected"),
            Self::Reconnecting { attempt, cause } => {
                write!(f, "reconnecting, attempt {attempt} ({cause})")
            }
            Self::Closed(cause) => write!(f, "closed ({cause})"),
        }
    }
}

/// Shared by a client's peers and the task that reconnects.
#[derive(Clone)]
pub(super) struct Line {
    shared: watch::Sender<LineState>,
    /// Whether there is an address to dial again, and time to do so.
    can_redial: bool,
}

#[derive(Clone)]
pub(crate) struct LineState {
    /// The latest connection that was welcomed. Once it has ended, it refuses every request.
    endpoint: Arc<Endpoint>,
    state: ConnectionState,
    /// Set once the game has disconnected, or dropped its last `Peer`.
    own_close: Option<Status>,
}

impl Line {
    pub fn new(endpoint: Arc<Endpoint>, can_redial: bool) -> Self {
        let state = LineState { endpoint, state: ConnectionState::Connected, own_close: None };
        Self { shared: watch::Sender::new(state), can_redial }
    }

    pub fn endpoint(&self) -> Arc<Endpoint> {
        self.shared.borrow().endpoint.clone()
    }

    pub fn subscribe(&self) -> watch::Receiver<LineState> {
        self.shared.subscribe()
    }

    /// A caller may learn of a lost link before the task that reconnects does, so this asks the
    /// connection itself.
    pub fn state(&self) -> ConnectionState {
        let line = self.shared.borrow().clone();
        if line.state != ConnectionState::Connected {
            return line.state;
        }
        let Some(cause) = line.endpoint.lock().session.closed().cloned() else {
            return ConnectionState::Connected;
        };
        if self.token_to_resume(&line.endpoint).is_none() {
            return ConnectionState::Closed(cause);
        }
        match line.own_close {
            Some(reason) => ConnectionState::Closed(reason),
            None => ConnectionState::Reconnecting { attempt: 1, cause },
        }
    }

    /// The token with which to go on after `endpoint` has ended, if its end allows that.
    pub fn token_to_resume(&self, endpoint: &Endpoint) -> Option<Vec<u8>> {
        let state = endpoint.lock();
        if !self.can_redial || !is_passing(&state.reason()) {
            return None;
        }
        state.session.resume_token().map(Vec::from)
    }

    pub fn set_state(&self, state: ConnectionState) {
        self.shared.send_modify(|line| line.state = state);
    }

    /// Goes on over `endpoint`, unless the game has disconnected meanwhile.
    pub fn switch_to(&self, endpoint: &Arc<Endpoint>) -> Result<(), Status> {
        let mut outcome = Ok(());
        self.shared.send_modify(|line| match &line.own_close {
            Some(reason) => outcome = Err(reason.clone()),
            None => {
                line.endpoint = endpoint.clone();
                line.state = ConnectionState::Connected;
            }
        });
        outcome
    }

    /// Rules out any further connection. The caller closes the present one.
    pub fn stop(&self, reason: &Status) {
        self.shared.send_modify(|line| {
            line.own_close.get_or_insert_with(|| reason.clone());
        });
    }

    pub async fn stopped(&self) -> Status {
        self.wait_for(|| self.shared.borrow().own_close.clone()).await
    }

    pub async fn connected(&self) -> Result<(), Status> {
        self.wait_for(|| match self.state() {
            ConnectionState::Connected => Some(Ok(())),
            ConnectionState::Closed(cause) => Some(Err(cause)),
            ConnectionState::Connecting | ConnectionState::Reconnecting { .. } => None,
        })
        .await
    }

    pub async fn closed(&self) -> Status {
        let closed = || match &self.shared.borrow().state {
            ConnectionState::Closed(cause) => Some(cause.clone()),
            _ => None,
        };
        let cause = self.wait_for(closed).await;
        self.endpoint().ended().await;
        cause
    }

    async fn wait_for<T>(&self, check: impl Fn() -> Option<T>) -> T {
        let mut changes = self.subscribe();
        loop {
            if let Some(found) = check() {
                return found;
            }
            // It cannot fail, since `self` is a sender.
            let _ = changes.changed().await;
        }
    }
}

/// Whether a connection that ended so, or could not be made, is worth another attempt.
pub(super) fn is_passing(cause: &Status) -> bool {
    matches!(
        cause.code(),
        Code::CONNECTION_LOST | Code::TIMED_OUT | Code::NOT_SENT | Code::SHUTTING_DOWN | Code::BUSY
    )
}
