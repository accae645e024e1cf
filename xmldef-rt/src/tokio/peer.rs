//! The handle to the other end of a connection.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};

use super::Items;
use super::body::{decode_answer, success};
use super::endpoint::{Caller, Endpoint, now, task_stopped};
use super::line::{ConnectionState, Line};
use super::remote::{self, Receives, Remote};
use super::stream::RawStream;
use super::throttle::note_sent;
use crate::base::Limits;
use crate::base::sending::MIN_SHARED_BYTES;
use crate::connection::{Answer, Code, Failure, Hello, Session, Status};
use crate::message::Message;
use crate::message::route::{CallRoute, SendRoute, StreamRoute};

/// The other end of a connection: by default a client, as its server sees it.
///
/// It is cheap to clone and may outlive the connection. One that a [`Client`](super::Client)
/// returned goes on working when that reconnects, and closes when its last clone is dropped.
pub struct Peer<End: Remote = remote::Client> {
    /// For one that a client returned this is its first connection: see [`Self::connection`].
    pub(crate) endpoint: Arc<Endpoint>,
    owner: Option<Arc<CloseOnDrop>>,
    end: PhantomData<End>,
}

struct CloseOnDrop(Line);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        let reason = Status::new(Code::CLOSED, "the connection is no longer used");
        self.0.stop(&reason);
        self.0.endpoint().close(reason);
    }
}

impl<End: Remote> Peer<End> {
    pub(super) fn new(endpoint: Arc<Endpoint>) -> Self {
        Self { endpoint, owner: None, end: PhantomData }
    }

    pub(super) fn owning(line: Line) -> Self {
        let endpoint = line.endpoint();
        Self { endpoint, owner: Some(Arc::new(CloseOnDrop(line))), end: PhantomData }
    }

    fn line(&self) -> Option<&Line> {
        self.owner.as_ref().map(|owner| &owner.0)
    }

    /// The latest connection.
    pub(crate) fn connection(&self) -> Cow<'_, Arc<Endpoint>> {
        match self.line() {
            Some(line) => Cow::Owned(line.endpoint()),
            None => Cow::Borrowed(&self.endpoint),
        }
    }

    /// A number that no other connection of this process has. A reconnect changes it.
    pub fn id(&self) -> u64 {
        self.connection().id
    }

    /// The peer's address, if xmldef made the TCP connection or was told.
    ///
    /// Behind a [trusted proxy](super::Server::trust_proxies) it is the client's own, with the port
    /// 0 if the proxy gave none.
    pub fn address(&self) -> Option<SocketAddr> {
        self.connection().address.get().copied()
    }

    /// What the peer said in the first handshake.
    pub fn hello(&self) -> &Hello {
        self.endpoint.hello.get().expect("a peer is handed out only after its handshake")
    }

    /// The version of the peer's schema.
    pub fn version(&self) -> &str {
        &self.hello().version
    }

    /// Records who the peer has proven to be, which satisfies `requiresAuth`.
    pub fn authenticate(&self, identity: impl Into<String>) {
        self.connection().update(|state| state.session.authenticate(identity.into()));
    }

    /// The identity that [`authenticate`](Self::authenticate) has recorded.
    pub fn identity(&self) -> Option<String> {
        self.connection().lock().session.identity().map(String::from)
    }

    /// Ends the connection after what is already queued, and tells the peer the `reason`.
    ///
    /// That includes what a world has made for the peer, and sends with its next tick.
    pub fn disconnect(&self, reason: &str) {
        self.disconnect_with(Status::new(Code::CLOSED, reason));
    }

    /// Ends the connection as [`disconnect`](Self::disconnect) does, with a code of your choice,
    /// such as [`Code::REPLACED`].
    pub fn disconnect_with(&self, status: Status) {
        if let Some(line) = self.line() {
            line.stop(&status);
        }
        self.connection().update(|state| state.session.close_in_order(status));
    }

    /// Whether the connection is open now. It is not while a client reconnects.
    pub fn is_connected(&self) -> bool {
        !self.connection().lock().session.is_ending()
    }

    pub(crate) fn limits(&self) -> Limits {
        self.endpoint.limits
    }

    /// Waits until the connection has ended and its last bytes are out, and says why. A
    /// client that reconnects has not ended.
    pub async fn closed(&self) -> Status {
        match self.line() {
            Some(line) => line.closed().await,
            None => self.endpoint.ended().await,
        }
    }

    /// Queues a request that is not answered. It never waits, and fails with `BUSY` if the peer has
    /// too much to read.
    pub fn send<R: SendRoute>(&self, request: &R::Request) -> Result<(), Status>
    where
        End: Receives<R>,
    {
        self.send_raw(R::ID, &request.encode_to_vec())
    }

    /// Calls, and waits for the response. The request is queued at once, and
    /// dropping the future cancels it.
    pub fn call<R: CallRoute>(
        &self,
        request: &R::Request,
    ) -> impl Future<Output = Result<R::Response, Failure<R::Error>>> + Send + use<R, End>
    where
        End: Receives<R>,
    {
        let answer = self.call_raw(R::ID, &request.encode_to_vec(), R::TIMEOUT);
        let limits = self.endpoint.limits;
        async move {
            let body = success::<End, _>(answer.await, limits)?;
            decode_answer::<End, _>(&body, limits).map_err(Failure::Status)
        }
    }

    /// Opens a stream. Dropping it cancels it.
    pub fn stream<R: StreamRoute>(&self, request: &R::Request) -> Items<R, End>
    where
        End: Receives<R>,
    {
        Items::new(self.stream_raw(R::ID, &request.encode_to_vec(), R::TIMEOUT))
    }

    // The three `_raw` methods serve Lua and the CLI, which check bodies against a descriptor.

    #[doc(hidden)]
    pub fn send_raw(&self, route_id: u32, body: &[u8]) -> Result<(), Status> {
        self.queue_send(body.len(), |session| session.send(route_id, body))
    }

    /// Sends a `body` that goes to so many `readers` in all.
    pub(crate) fn send_shared(
        &self,
        route_id: u32,
        body: &Bytes,
        readers: usize,
    ) -> Result<(), Status> {
        if body.len() < MIN_SHARED_BYTES {
            return self.send_raw(route_id, body);
        }
        self.queue_send(body.len(), |session| session.send_shared(route_id, body, readers))
    }

    fn queue_send(
        &self,
        bytes: usize,
        send: impl FnOnce(&mut Session) -> Result<(), Status>,
    ) -> Result<(), Status> {
        let endpoint = self.connection();
        endpoint.update(|state| {
            send(&mut state.session)?;
            note_sent(endpoint.id, bytes, state.session.is_lagging());
            Ok(())
        })
    }

    #[doc(hidden)]
    pub fn call_raw(
        &self,
        route_id: u32,
        body: &[u8],
        timeout: Option<Duration>,
    ) -> impl Future<Output = Answer<Bytes>> + Send + use<End> {
        let (sender, receiver) = oneshot::channel();
        let pending = self.start(Caller::Call(sender), route_id, body, timeout);
        async move {
            match pending {
                Ok(pending) => {
                    let answer = receiver.await.unwrap_or_else(|_| Answer::Status(task_stopped()));
                    pending.finish();
                    answer
                }
                Err(status) => Answer::Status(status),
            }
        }
    }

    #[doc(hidden)]
    pub fn stream_raw(
        &self,
        route_id: u32,
        body: &[u8],
        timeout: Option<Duration>,
    ) -> RawStream<End> {
        let (sender, receiver) = mpsc::unbounded_channel();
        RawStream::new(
            self.start(Caller::Stream(sender), route_id, body, timeout),
            receiver,
            self.endpoint.limits,
        )
    }

    fn start(
        &self,
        caller: Caller,
        route_id: u32,
        body: &[u8],
        timeout: Option<Duration>,
    ) -> Result<Pending<End>, Status> {
        let now = now();
        let endpoint = self.connection().into_owned();
        let id = endpoint.update(|state| {
            let id = match caller {
                Caller::Call(_) => state.session.call(route_id, body, timeout, now),
                Caller::Stream(_) => state.session.open(route_id, body, timeout, now),
            }?;
            state.callers.insert(id, caller);
            note_sent(endpoint.id, body.len(), state.session.is_lagging());
            Ok::<_, Status>(id)
        })?;
        let peer = Self { endpoint, owner: self.owner.clone(), end: PhantomData };
        Ok(Pending { peer, id: Some(id) })
    }
}

impl Peer {
    /// Gives the client a token for [`Client::resume`](super::Client::resume), in order with the
    /// pushes and replies. It replaces any earlier one.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub(crate) fn give_resume_token(&self, token: &[u8]) {
        self.endpoint.update(|state| state.session.give_resume_token(token));
    }
}

impl Peer<remote::Server> {
    /// The latest token that the server has given for [`Client::resume`](super::Client::resume), or
    /// else the one that this connection resumed with. It outlasts the connection.
    ///
    /// Whoever has it can take the session, so keep it as you would a password.
    pub fn resume_token(&self) -> Option<Vec<u8>> {
        self.connection().lock().session.resume_token().map(Vec::from)
    }

    /// Whether the client is connected, reconnecting or closed, and why.
    ///
    /// The peer that a handler is given stands for one connection, so it is never reconnecting.
    pub fn state(&self) -> ConnectionState {
        if let Some(line) = self.line() {
            return line.state();
        }
        match self.endpoint.lock().session.closed() {
            Some(cause) => ConnectionState::Closed(cause.clone()),
            None => ConnectionState::Connected,
        }
    }

    /// Waits while the client reconnects. The error says why it has closed instead.
    pub async fn connected(&self) -> Result<(), Status> {
        if let Some(line) = self.line() {
            return line.connected().await;
        }
        match self.state() {
            ConnectionState::Closed(cause) => Err(cause),
            _ => Ok(()),
        }
    }

    /// Tells of each later change of [`state`](Self::state), if a client returned this peer.
    #[cfg(feature = "entity")]
    pub(crate) fn changes(&self) -> Option<tokio::sync::watch::Receiver<super::line::LineState>> {
        self.line().map(Line::subscribe)
    }
}

/// Sends one request to many peers, and encodes and keeps it once. Returns how many it was queued for.
///
/// ```
/// # use xmldef_rt::{route::*, tokio::*};
/// fn tell_room<R: SendRoute + ServerToClient>(room: &[Peer], news: &R::Request) {
///     broadcast::<R, _>(room, news);
/// }
/// ```
pub fn broadcast<'a, R: SendRoute, End: Receives<R>>(
    peers: impl IntoIterator<Item = &'a Peer<End>>,
    request: &R::Request,
) -> usize {
    let body = Bytes::from(request.encode_to_vec());
    let peers = Vec::from_iter(peers);
    let mut queued = 0;
    for peer in &peers {
        if peer.send_shared(R::ID, &body, peers.len()).is_ok() {
            queued += 1;
        }
    }
    queued
}

/// Our call or stream, which is cancelled if this is dropped before its end.
pub(super) struct Pending<End: Remote> {
    /// Its `endpoint` is the connection that the request went over.
    peer: Peer<End>,
    id: Option<u64>,
}

impl<End: Remote> Pending<End> {
    pub fn consumed_item(&self) {
        if let Some(id) = self.id {
            self.peer.endpoint.update(|state| state.session.consumed(id));
        }
    }

    pub fn finish(mut self) {
        self.id = None;
    }
}

impl<End: Remote> Drop for Pending<End> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.peer.endpoint.update(|state| {
                state.callers.remove(&id);
                state.session.cancel(id);
            });
        }
    }
}

impl<End: Remote> Clone for Peer<End> {
    fn clone(&self) -> Self {
        Self { endpoint: self.endpoint.clone(), owner: self.owner.clone(), end: PhantomData }
    }
}

impl<End: Remote> fmt::Debug for Peer<End> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", End::ROLE, self.id())
    }
}
