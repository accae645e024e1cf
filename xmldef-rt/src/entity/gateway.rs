//! Carrying a world's bytes over the connections of the feature `tokio`.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::{ClientId, ReplicaError, Replicas, World};
use crate::connection::ENTITY_ROUTE;
use crate::tokio::remote::{self, Remote};
use crate::tokio::{Outcome, Peer, Request, Router};

/// A packet goes in pieces of this size, so no snapshot is too large for a frame.
const PIECE_BYTES: usize = 16 << 10;

/// How much may wait for the game loop before the connections stop reading.
const MAX_WAITING_BYTES: usize = 16 << 20;
/// What keeping one message costs beside its bytes.
const OVERHEAD_BYTES: usize = 128;

/// Messages on their way from the connections' tasks to the game loop.
struct Inbox<End: Remote> {
    sender: mpsc::UnboundedSender<Letter<End>>,
    receiver: mpsc::UnboundedReceiver<Letter<End>>,
    room: Arc<Semaphore>,
}

type Letter<End> = (Peer<End>, Bytes, Option<OwnedSemaphorePermit>);

impl<End: Remote> Default for Inbox<End> {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self { sender, receiver, room: Arc::new(Semaphore::new(MAX_WAITING_BYTES)) }
    }
}

impl<End: Remote> Inbox<End> {
    fn router(&self) -> Router<End> {
        let (sender, room) = (self.sender.clone(), self.room.clone());
        Router::new().raw(ENTITY_ROUTE, move |Request { peer, body, .. }| {
            let (sender, room) = (sender.clone(), room.clone());
            Box::pin(async move {
                let cost = (body.len() + OVERHEAD_BYTES).min(MAX_WAITING_BYTES) as u32;
                let permit = room.acquire_many_owned(cost).await.ok();
                // A copy, or a few bytes would keep the whole read buffer.
                let _ = sender.send((peer, Bytes::copy_from_slice(&body), permit));
                Outcome::Done(Vec::new())
            })
        })
    }

    /// Only what is there now, so that busy peers cannot hold up the loop.
    fn drain(&mut self) -> impl Iterator<Item = (Peer<End>, Bytes)> {
        let letters = (0..self.receiver.len()).map_while(|_| self.receiver.try_recv().ok());
        letters.map(|(peer, body, _)| (peer, body))
    }
}

/// Joins a [`World`] to a [`Server`](crate::tokio::Server). The game loop owns it.
///
/// `docs/entities.md` has a whole server and client.
pub struct Gateway {
    inbox: Inbox<remote::Client>,
    admit: mpsc::UnboundedSender<Peer>,
    admitted: mpsc::UnboundedReceiver<Peer>,
    peers: HashMap<ClientId, Peer>,
}

impl Gateway {
    /// One with no peers.
    pub fn new() -> Self {
        let (admit, admitted) = mpsc::unbounded_channel();
        Self { inbox: Inbox::default(), admit, admitted, peers: HashMap::new() }
    }

    /// The handler of clients' entity calls, to be merged into the server's router.
    pub fn router(&self) -> Router {
        self.inbox.router()
    }

    /// A function that lets a peer into the world: for `on_connect`, or for a login handler.
    pub fn admitter(&self) -> impl Fn(Peer) + Clone + Send + Sync + use<> {
        let admit = self.admit.clone();
        move |peer| drop(admit.send(peer))
    }

    /// Runs the calls that have arrived, and disconnects the clients that are gone.
    ///
    /// Returns the newly admitted ones, each of which needs to be [given](World::give) an entity.
    pub fn receive(&mut self, world: &mut World) -> Vec<ClientId> {
        for (peer, call) in self.inbox.drain() {
            let client = ClientId(peer.id());
            world.identify(client, peer.identity());
            if let Err(refusal) = world.receive(client, &call) {
                tracing::debug!(peer = peer.id(), %refusal, "an entity call was refused");
            }
        }
        for (client, _) in self.peers.extract_if(|_, peer| !peer.is_connected()) {
            world.disconnect(client);
        }
        let mut newcomers = Vec::new();
        while let Ok(peer) = self.admitted.try_recv() {
            let client = ClientId(peer.id());
            if peer.is_connected() && self.peers.insert(client, peer.clone()).is_none() {
                world.connect(client, &peer.hello().hash);
                world.identify(client, peer.identity());
                newcomers.push(client);
            }
        }
        newcomers
    }

    /// Sends what the last tick wrote.
    pub fn send(&self, world: &mut World) {
        world.take_output(|client, bytes| {
            let Some(peer) = self.peers.get(&client) else { return };
            // With a piece missing, the rest would be misread.
            if let Err(status) =
                bytes.chunks(PIECE_BYTES).try_for_each(|it| peer.send_raw(ENTITY_ROUTE, it))
            {
                peer.disconnect(status.message());
            }
        });
    }

    /// The connection of a client, for the protocol's own messages or to end it.
    pub fn peer(&self, client: ClientId) -> Option<&Peer> {
        self.peers.get(&client)
    }
}

impl Default for Gateway {
    fn default() -> Self {
        Self::new()
    }
}

/// Joins [`Replicas`] to one connection of a [`Client`](crate::tokio::Client).
#[derive(Default)]
pub struct Uplink(Inbox<remote::Server>);

impl Uplink {
    /// One that has received nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The handler of the server's updates, to be merged into the client's router.
    pub fn router(&self) -> Router<remote::Server> {
        self.0.router()
    }

    /// Applies what has arrived, and sends the queued calls. Call it once a frame.
    ///
    /// A call that the connection cannot take, because it has ended or is full, is dropped.
    pub fn exchange(
        &mut self,
        replicas: &mut Replicas,
        server: &Peer<remote::Server>,
    ) -> Result<(), ReplicaError> {
        self.0.drain().try_for_each(|(_, bytes)| replicas.receive(&bytes))?;
        replicas.take_output(|call| {
            if let Err(status) = server.send_raw(ENTITY_ROUTE, call) {
                tracing::warn!(%status, "an entity call was not sent");
            }
        });
        Ok(())
    }
}
