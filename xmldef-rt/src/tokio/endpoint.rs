//! What a connection's task shares with everyone who holds its `Peer`.

use std::collections::BTreeMap;
use std::mem;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::Waker;
use std::time::Instant;

use bytes::Bytes;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::AbortHandle;

use super::stats::Counters;
use super::throttle::{Cost, Throttle, Verdict};
use crate::base::Limits;
use crate::connection::{Answer, Code, Hello, Role, Session, Settings, Status};

pub(crate) struct Endpoint {
    pub id: u64,
    /// Set once the transport is open, since a proxy names the client only then.
    pub(super) address: OnceLock<SocketAddr>,
    pub(super) limits: Limits,
    pub(super) counters: Counters,
    /// Set once the handshake has succeeded.
    pub(super) hello: OnceLock<Hello>,
    /// Set once the connection has ended and its last bytes are out.
    pub(super) end: OnceLock<Status>,
    /// Wakes those who wait for either of the two, or for room to send an item.
    pub(super) changed: Notify,
    #[cfg(feature = "cluster")]
    pub(super) relay: Option<super::relay::Relay>,
    state: Mutex<State>,
}

pub(crate) struct State {
    pub session: Session,
    /// Who waits for each of our calls and streams.
    pub(super) callers: BTreeMap<u64, Caller>,
    /// The tasks that work on the peer's.
    pub(super) handlers: BTreeMap<u64, AbortHandle>,
    /// The connection's task, while it sleeps.
    pub(super) driver: Option<Waker>,
    /// Whether that task has something new to look at.
    pub(super) is_updated: bool,
    pub(super) descriptor: Option<Bytes>,
    /// Whether the handshake has succeeded, and a resume token, if there was one, was good.
    pub(super) is_admitted: bool,
    /// Only a client has one.
    throttle: Option<Throttle>,
    /// Requests that were handed on to start elsewhere: in a world, and in Lua.
    pub(super) unstarted_entity_calls: usize,
    pub(crate) unstarted_routes: usize,
    /// Whether a gateway holds requests, or waits for an entity's answer. A shutdown waits for that.
    pub(super) has_relayed_work: bool,
    /// `None` once they have run.
    farewells: Option<Vec<Farewell>>,
}

type Farewell = Box<dyn FnOnce(&Arc<Endpoint>, &Status) + Send>;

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
    pub(super) fn new(
        session: Session,
        remote: Role,
        address: Option<SocketAddr>,
        settings: &Settings,
        counters: Counters,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let state = State {
            session,
            callers: BTreeMap::new(),
            handlers: BTreeMap::new(),
            driver: None,
            is_updated: false,
            descriptor: None,
            is_admitted: false,
            throttle: (remote == Role::Client).then(|| Throttle::new(settings, now())),
            unstarted_entity_calls: 0,
            unstarted_routes: 0,
            has_relayed_work: false,
            farewells: Some(Vec::new()),
        };
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            address: address.map(OnceLock::from).unwrap_or_default(),
            limits: settings.body,
            counters,
            hello: OnceLock::new(),
            end: OnceLock::new(),
            changed: Notify::new(),
            #[cfg(feature = "cluster")]
            relay: None,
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
        state.is_updated = true;
        let driver = state.driver.take();
        drop(state);
        if let Some(driver) = driver {
            driver.wake();
        }
        result
    }

    pub(crate) fn close(&self, reason: Status) {
        self.update(|state| state.session.close(reason));
    }

    /// How many connections its server has.
    #[cfg(feature = "lua")]
    pub fn peers(&self) -> usize {
        self.counters.crowd()
    }

    /// Has a client pay for work that was done for it.
    pub fn charge(&self, cost: Cost, now: Instant) {
        self.lock().charge(cost, &self.counters, now);
    }

    /// Waits until `check` gives something. It is asked again after each [`changed`](Self::changed).
    pub(super) async fn wait_for<T>(&self, mut check: impl FnMut() -> Option<T>) -> T {
        loop {
            // Made before the check, so that no change falls between the two.
            let changed = self.changed.notified();
            if let Some(found) = check() {
                return found;
            }
            changed.await;
        }
    }

    pub(super) async fn ended(&self) -> Status {
        self.wait_for(|| self.end.get().cloned()).await
    }

    /// Runs `farewell` when the connection has ended and the peer's last sends are handled, or now.
    pub fn when_finished(
        self: &Arc<Self>,
        farewell: impl FnOnce(&Arc<Self>, &Status) + Send + 'static,
    ) {
        let mut state = self.lock();
        if let Some(farewells) = &mut state.farewells {
            return farewells.push(Box::new(farewell));
        }
        let reason = state.reason();
        drop(state);
        farewell(self, &reason);
    }

    /// Runs the farewells, unless they have run.
    pub(super) fn finish(self: &Arc<Self>) {
        let mut state = self.lock();
        let farewells = mem::take(&mut state.farewells);
        let reason = state.reason();
        drop(state);
        for farewell in farewells.into_iter().flatten() {
            if catch_unwind(AssertUnwindSafe(|| farewell(self, &reason))).is_err() {
                tracing::error!(peer = self.id, "a disconnect hook panicked");
            }
        }
    }
}

impl State {
    /// Why the connection ended.
    pub(super) fn reason(&self) -> Status {
        self.session.closed().cloned().unwrap_or_else(task_stopped)
    }

    pub(super) fn charge(&mut self, cost: Cost, counters: &Counters, now: Instant) {
        if let Some(throttle) = &mut self.throttle {
            throttle.charge(cost, counters.crowd(), now);
        }
    }

    pub fn verdict(&self, now: Instant) -> Verdict {
        self.throttle.as_ref().map_or(Verdict::Run, |throttle| throttle.verdict(now))
    }

    #[cfg(feature = "lua")]
    pub fn owes_time(&self, now: Instant) -> bool {
        self.throttle.as_ref().is_some_and(|throttle| throttle.owes_time(now))
    }

    /// Whether the connection has ended, and the peer's last sends are handled.
    #[cfg(feature = "entity")]
    pub fn is_finished(&self) -> bool {
        self.farewells.is_none()
    }
}

/// For those who wait on a connection whose task was dropped, or panicked.
pub(super) fn task_stopped() -> Status {
    Status::new(Code::CONNECTION_LOST, "the connection's task was stopped")
}

pub(crate) fn shutting_down() -> Status {
    Status::new(Code::SHUTTING_DOWN, "the server is shutting down")
}

/// By tokio's clock, which tests can stop.
pub(crate) fn now() -> Instant {
    tokio::time::Instant::now().into_std()
}

/// For a handshake's nonce or challenge.
pub(super) fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of random bytes");
    bytes
}
