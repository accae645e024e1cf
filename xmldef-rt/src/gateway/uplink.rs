//! A client's side: the server's updates on their way to the replicas, and the calls back.

use std::fmt;
use std::future::pending;
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};

use crate::connection::{Code, ENTITY_ROUTE, Status};
use crate::entity::{ReplicaError, Replicas};
use crate::tokio::endpoint::{Endpoint, now};
use crate::tokio::line::LineState;
use crate::tokio::{Outcome, Peer, Request, Router, Started, remote};

/// How much may wait for the game loop before the connection stops reading.
const MAX_WAITING_BYTES: usize = 16 << 20;
/// What keeping one frame takes beside its bytes.
const FRAME_BYTES: usize = 128;
/// Of the world's time in its packets, so that a client that is told nothing sends no ping.
const PING_INTERVAL: Duration = Duration::from_secs(5);

/// Joins [`Replicas`] to a connection of a [`Client`](crate::tokio::Client), and to the next after that.
pub struct Uplink {
    sender: mpsc::UnboundedSender<Update>,
    receiver: mpsc::UnboundedReceiver<Update>,
    room: Arc<Semaphore>,
    /// The id of the connection that the replicas are of.
    connection: Option<u64>,
    /// The id of the last connection that brought a malformed packet.
    broken: Option<u64>,
    /// Updates from connections that are newer than `connection`.
    early: Vec<Update>,
    /// Tells when the client has lost its link, reconnected or closed.
    changes: Option<watch::Receiver<LineState>>,
    unsent: Arc<Mutex<Option<Unsent>>>,
    /// Where the replicas' local time starts.
    started: Instant,
    /// The packets' time when this connection's round trip was last measured.
    measured_at: Option<Duration>,
}

/// The calls that the connection has not taken since the last exchange.
struct Unsent {
    count: usize,
    first_cause: Status,
}

struct Update {
    connection: u64,
    bytes: Vec<u8>,
    arrived: Instant,
    _room: Option<OwnedSemaphorePermit>,
}

impl Uplink {
    /// An uplink that has received nothing yet.
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let room = Arc::new(Semaphore::new(MAX_WAITING_BYTES));
        Self {
            sender,
            receiver,
            room,
            connection: None,
            broken: None,
            early: Vec::new(),
            changes: None,
            unsent: Arc::default(),
            started: now(),
            measured_at: None,
        }
    }

    /// The handler of the server's updates, to be merged into the client's router.
    pub fn router(&self) -> Router<remote::Server> {
        let sender = self.sender.clone();
        let room = self.room.clone();
        Router::new().raw(ENTITY_ROUTE, move |Request { peer, body, .. }| {
            let sender = sender.clone();
            let cost = (body.len() + FRAME_BYTES).min(MAX_WAITING_BYTES) as u32;
            let room = room.clone().acquire_many_owned(cost);
            // Were it made to yield with room to spare, a reply could overtake it.
            let running = tokio::task::unconstrained(async move {
                let room = room.await.ok();
                // A copy, or a few bytes would keep the whole read buffer.
                let _ = sender.send(Update {
                    connection: peer.id(),
                    bytes: body.to_vec(),
                    arrived: now(),
                    _room: room,
                });
                Outcome::Done(Vec::new())
            });
            Started { running: Box::pin(running), memory: 0 }
        })
    }

    /// Applies what has arrived from `server`. Call it once a frame.
    ///
    /// It also gives the replicas their [local time](Replicas::set_local_time) and round trips.
    ///
    /// From then on the replicas' calls go to `server` at once, in order with its routes. One that
    /// cannot go, as it is too large or the connection has ended, is an error of the next exchange.
    /// When the connection has ended, the replicas are [cleared](Replicas::clear), and after a
    /// reconnect they enter again. A malformed packet is an error, and ends the connection.
    pub fn exchange(
        &mut self,
        replicas: &mut Replicas,
        server: &Peer<remote::Server>,
    ) -> Result<(), ReplicaError> {
        // In this order, so that `arrival` misses no reconnect.
        self.changes = server.changes();
        let server = server.connection();
        let server = server.as_ref();
        if self.connection.replace(server.id).is_some_and(|earlier| earlier != server.id) {
            replicas.clear();
            self.measured_at = None;
        }
        self.attach(replicas, server);
        replicas.tell_unsent_asks();
        // Asked first, so that no update can follow those that are applied.
        let is_finished = server.lock().is_finished();
        // Only what is there now, so that a busy server cannot hold up the loop.
        let arrived = (0..self.receiver.len()).filter_map(|_| self.receiver.try_recv().ok());
        let is_broken = self.broken == Some(server.id);
        let mut outcome = Ok(());
        for update in mem::take(&mut self.early).into_iter().chain(arrived) {
            if update.connection > server.id {
                self.early.push(update);
            } else if update.connection == server.id && !is_broken && outcome.is_ok() {
                replicas.set_local_time(update.arrived.saturating_duration_since(self.started));
                outcome = replicas.receive(&update.bytes);
            }
        }
        if let Err(error) = &outcome {
            // Every later update would build on what is missing.
            let reason = Status::new(Code::PROTOCOL_ERROR, error.to_string());
            server.update(|state| state.session.close(reason));
            self.broken = Some(server.id);
            replicas.clear();
        }
        outcome?;
        self.keep_time(replicas, server);
        if is_finished {
            replicas.clear();
        }
        match self.unsent.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(unsent) => Err(ReplicaError::unsent(unsent.count, unsent.first_cause)),
            None => Ok(()),
        }
    }

    /// Ends when [`exchange`](Self::exchange) has something to do: there is an update, or the client's
    /// [state](Peer::state) has changed. It is safe to cancel.
    pub async fn arrival(&mut self) {
        let state_change = async {
            if let Some(changes) = &mut self.changes
                && changes.changed().await.is_ok()
            {
                return;
            }
            pending().await
        };
        tokio::select! {
            biased;
            Some(update) = self.receiver.recv() => self.early.push(update),
            () = state_change => {}
        }
    }

    fn keep_time(&mut self, replicas: &mut Replicas, server: &Arc<Endpoint>) {
        let now = now();
        replicas.set_local_time(now.saturating_duration_since(self.started));
        if let Some(round_trip) = server.lock().session.take_round_trip() {
            replicas.add_round_trip(round_trip);
        }
        let Some(time) = replicas.packet_time() else { return };
        if time.saturating_sub(*self.measured_at.get_or_insert(time)) >= PING_INTERVAL {
            self.measured_at = Some(time);
            server.update(|state| state.session.measure_round_trip(now));
        }
    }

    fn attach(&self, replicas: &mut Replicas, server: &Arc<Endpoint>) {
        let outbox = replicas.outbox.get_mut();
        if outbox.is_connected() {
            return;
        }
        // Not the `Peer`, which would keep the connection open.
        let endpoint = server.clone();
        let unsent = self.unsent.clone();
        outbox.connect(Box::new(move |call| {
            let Err(status) = endpoint.update(|state| state.session.send(ENTITY_ROUTE, call))
            else {
                return true;
            };
            let mut unsent = unsent.lock().unwrap_or_else(PoisonError::into_inner);
            unsent.get_or_insert(Unsent { count: 0, first_cause: status }).count += 1;
            false
        }));
    }
}

impl Default for Uplink {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Uplink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Uplink").finish_non_exhaustive()
    }
}
