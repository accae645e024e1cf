//! A client's side: the server's updates on their way to the replicas, and the calls back.

use std::fmt;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::connection::{Code, ENTITY_ROUTE};
use crate::entity::{ReplicaError, Replicas};
use crate::tokio::{Outcome, Peer, Request, Router, Started, remote};

/// How much may wait for the game loop before the connection stops reading.
const MAX_WAITING_BYTES: usize = 16 << 20;
/// What keeping one frame takes beside its bytes.
const FRAME_BYTES: usize = 128;

/// Joins [`Replicas`] to a connection of a [`Client`](crate::tokio::Client), and to the next after that.
pub struct Uplink {
    sender: mpsc::UnboundedSender<Update>,
    receiver: mpsc::UnboundedReceiver<Update>,
    room: Arc<Semaphore>,
    /// The id of the connection that the replicas are of.
    connection: Option<u64>,
}

struct Update {
    connection: u64,
    bytes: Vec<u8>,
    _room: Option<OwnedSemaphorePermit>,
}

impl Uplink {
    /// An uplink that has received nothing yet.
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let room = Arc::new(Semaphore::new(MAX_WAITING_BYTES));
        Self { sender, receiver, room, connection: None }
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
                    _room: room,
                });
                Outcome::Done(Vec::new())
            });
            Started { running: Box::pin(running), memory: 0 }
        })
    }

    /// Applies what has arrived from `server`. Call it once a frame.
    ///
    /// From then on the replicas' calls go to `server` at once, in order with its routes. One that the
    /// connection has no room for waits for a later exchange, and one that can never go is an error.
    /// When the connection has ended, the replicas are [cleared](Replicas::clear).
    pub fn exchange(
        &mut self,
        replicas: &mut Replicas,
        server: &Peer<remote::Server>,
    ) -> Result<(), ReplicaError> {
        if self.connection.replace(server.id()).is_some_and(|earlier| earlier != server.id()) {
            replicas.clear();
        }
        attach(replicas, server);
        // Asked first, so that no update can follow those that are applied.
        let is_finished = server.endpoint.lock().is_finished();
        // Only what is there now, so that a busy server cannot hold up the loop.
        for _ in 0..self.receiver.len() {
            if let Ok(update) = self.receiver.try_recv()
                && update.connection == server.id()
            {
                replicas.receive(&update.bytes)?;
            }
        }
        let outcome = send_waiting(replicas, server);
        if is_finished {
            replicas.clear();
        }
        outcome
    }
}

fn attach(replicas: &mut Replicas, server: &Peer<remote::Server>) {
    replicas.outbox.get_mut().connection.get_or_insert_with(|| {
        // Not the `Peer`, which would keep the connection open.
        let endpoint = server.endpoint.clone();
        Box::new(move |call| {
            endpoint.update(|state| state.session.send(ENTITY_ROUTE, call)).is_ok()
        })
    });
}

fn send_waiting(
    replicas: &mut Replicas,
    server: &Peer<remote::Server>,
) -> Result<(), ReplicaError> {
    let waiting = &mut replicas.outbox.get_mut().waiting;
    let mut dropped = 0;
    let mut cause = None;
    while let Some(call) = waiting.front() {
        match server.send_raw(ENTITY_ROUTE, call) {
            Ok(()) => {}
            Err(status) if status.code() == Code::BUSY => break,
            Err(status) => {
                dropped += 1;
                cause = Some(status);
            }
        }
        waiting.pop_front();
    }
    match cause {
        Some(status) => Err(ReplicaError::unsent(dropped, status)),
        None => Ok(()),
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
