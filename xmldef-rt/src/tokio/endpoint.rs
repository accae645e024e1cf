//! What a connection's task shares with everyone who holds its `Peer`.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::Waker;
use std::time::Instant;

use bytes::Bytes;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::AbortHandle;

use super::stats::Counters;
use crate::Limits;
use crate::connection::{Answer, Code, Hello, Session, Status};

pub(super) struct Endpoint {
    pub id: u64,
    pub address: Option<SocketAddr>,
    pub limits: Limits,
    pub counters: Counters,
    /// Set once the handshake has succeeded.
    pub hello: OnceLock<Hello>,
    /// Set once the connection has ended and its last bytes are out.
    pub end: OnceLock<Status>,
    /// Wakes those who wait for either of the two, or for room to send an item.
    pub changed: Notify,
    state: Mutex<State>,
}

pub(super) struct State {
    pub session: Session,
    /// Who waits for each of our calls and streams.
    pub callers: BTreeMap<u64, Caller>,
    /// The tasks that work on the peer's.
    pub handlers: BTreeMap<u64, AbortHandle>,
    /// The connection's task, while it sleeps.
    pub driver: Option<Waker>,
    pub descriptor: Option<Bytes>,
}

pub(super) enum Caller {
    Call(oneshot::Sender<Answer<Bytes>>),
    /// Unbounded in name only: the session refuses items beyond the stream's credit.
    Stream(mpsc::UnboundedSender<Progress>),
}

pub(super) enum Progress {
    Item(Bytes),
    End(Answer<Bytes>),
}

impl Endpoint {
    pub fn new(
        session: Session,
        address: Option<SocketAddr>,
        limits: Limits,
        counters: Counters,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let state = State {
            session,
            callers: BTreeMap::new(),
            handlers: BTreeMap::new(),
            driver: None,
            descriptor: None,
        };
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            address,
            limits,
            counters,
            hello: OnceLock::new(),
            end: OnceLock::new(),
            changed: Notify::new(),
            state: Mutex::new(state),
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and has the connection's task look at it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        let result = change(&mut state);
        let driver = state.driver.take();
        drop(state);
        driver.into_iter().for_each(Waker::wake);
        result
    }

    pub fn close(&self, reason: &str) {
        self.update(|state| state.session.close(Status::new(Code::CLOSED, reason)));
    }

    /// Waits until `check` gives something. It is asked again after each [`changed`](Self::changed).
    pub async fn wait_for<T>(&self, mut check: impl FnMut() -> Option<T>) -> T {
        loop {
            // Made before the check, so that no change falls between the two.
            let changed = self.changed.notified();
            if let Some(found) = check() {
                return found;
            }
            changed.await;
        }
    }

    pub async fn ended(&self) -> Status {
        self.wait_for(|| self.end.get().cloned()).await
    }
}

/// For those who wait on a connection whose task was dropped, or panicked.
pub(super) fn task_stopped() -> Status {
    Status::new(Code::CONNECTION_LOST, "the connection's task was stopped")
}

pub(super) fn shutting_down() -> Status {
    Status::new(Code::SHUTTING_DOWN, "the server is shutting down")
}

/// By tokio's clock, which tests can stop.
pub(super) fn now() -> Instant {
    tokio::time::Instant::now().into_std()
}
