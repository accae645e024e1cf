//! The dialling side.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use tokio::net::{TcpStream, ToSocketAddrs};
use tokio::time::timeout;

use super::driver::{Driver, OnRefused};
use super::endpoint::{Endpoint, now};
use super::remote::{self, Remote};
use super::stats::Counters;
use super::{Peer, Router, Stats, Transport, WebSocket};
use crate::connection::{Code, Contract, Role, Session, Settings, Status};

/// Makes connections to servers. See [the module](super) for an example.
///
/// A push for which the router has no handler is counted and dropped.
#[must_use]
pub struct Client<End: Remote = remote::Server> {
    contract: Contract,
    router: Arc<Router<End>>,
    settings: Settings,
    application: Vec<u8>,
    resume_token: Option<Vec<u8>>,
    on_refused: Option<OnRefused>,
    counters: Counters,
}

impl Client {
    /// A game client, whose `router` handles what the server sends.
    pub fn new(contract: Contract, router: Router<remote::Server>) -> Self {
        Self::with(contract, router)
    }

    /// Goes on with the session whose [`Peer::resume_token`] is `token`, with no new login.
    ///
    /// If the server no longer has that session, connecting fails with `SESSION_ENDED`.
    pub fn resume(self, token: impl Into<Vec<u8>>) -> Self {
        Self { resume_token: Some(token.into()), ..self }
    }
}

impl Client<remote::Link> {
    /// A server that dials other servers.
    pub fn link(contract: Contract, router: Router<remote::Link>) -> Self {
        Self::with(contract, router)
    }
}

impl<End: Remote> Client<End> {
    fn with(contract: Contract, router: Router<End>) -> Self {
        Self {
            contract,
            router: Arc::new(router),
            settings: Settings::default(),
            application: Vec::new(),
            resume_token: None,
            on_refused: None,
            counters: Counters::default(),
        }
    }

    /// Sets the limits and timers.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Adds bytes of your own to the hello, such as a ticket.
    pub fn application(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { application: bytes.into(), ..self }
    }

    /// Runs `hook` with the route id and the reason for each send that the server refuses, or whose
    /// handler fails. With no hook, that is logged as a warning.
    pub fn on_refused(self, hook: impl Fn(u32, Status) + Send + Sync + 'static) -> Self {
        Self { on_refused: Some(Arc::new(hook)), ..self }
    }

    /// What its guards have stopped so far.
    pub fn stats(&self) -> Stats {
        self.counters.read()
    }

    /// Connects over plain TCP.
    pub async fn connect_tcp(&self, address: impl ToSocketAddrs) -> Result<Peer<End>, Status> {
        let stream = self.dial(address).await?;
        let address = stream.peer_addr().ok();
        self.shake_hands(stream, address).await
    }

    /// Connects to a `ws://` URL. For `wss://`, open the TLS stream yourself and use [`WebSocket::connect`].
    pub async fn connect_websocket(&self, url: &str) -> Result<Peer<End>, Status> {
        let stream = self.dial(WebSocket::address_of(url).map_err(unreachable)?).await?;
        let address = stream.peer_addr().ok();
        self.shake_hands(
            WebSocket::connect(url, stream, &self.settings).await.map_err(unreachable)?,
            address,
        )
        .await
    }

    /// Shakes hands over a transport that you opened. The error is the server's refusal, or what else went wrong.
    pub async fn connect(&self, transport: impl Transport) -> Result<Peer<End>, Status> {
        self.shake_hands(transport, None).await
    }

    async fn dial(&self, address: impl ToSocketAddrs) -> Result<TcpStream, Status> {
        let dialled = timeout(self.settings.handshake_timeout, TcpStream::connect(address)).await;
        let stream = dialled.unwrap_or_else(|elapsed| Err(elapsed.into())).map_err(unreachable)?;
        stream.set_nodelay(true).map_err(unreachable)?;
        Ok(stream)
    }

    async fn shake_hands(
        &self,
        transport: impl Transport,
        address: Option<SocketAddr>,
    ) -> Result<Peer<End>, Status> {
        self.router
            .check(&self.contract)
            .map_err(|error| Status::new(Code::NOT_SENT, error.to_string()))?;
        let token = self.resume_token.as_deref();
        let session = Session::dial(
            &self.contract,
            End::ROLE,
            self.settings,
            &self.application,
            token,
            now(),
        );
        let endpoint =
            Endpoint::new(session, End::ROLE, address, &self.settings, self.counters.clone());
        let peer = Peer::owning(endpoint.clone());
        let mut driver = Driver::new(endpoint.clone(), self.router.clone());
        driver.on_refused = self.on_refused.clone();
        tokio::spawn(driver.run(transport, pending()));
        let verdict = || {
            let closed = endpoint.lock().session.closed().cloned();
            endpoint.hello.get().map(|_| Ok(())).or(closed.map(Err))
        };
        endpoint.wait_for(verdict).await.map(|()| peer)
    }
}

/// A clone shares the handlers and the stats.
impl<End: Remote> Clone for Client<End> {
    fn clone(&self) -> Self {
        Self {
            contract: self.contract.clone(),
            router: self.router.clone(),
            settings: self.settings,
            application: self.application.clone(),
            resume_token: self.resume_token.clone(),
            on_refused: self.on_refused.clone(),
            counters: self.counters.clone(),
        }
    }
}

/// Asks a server for its client `descriptor.bin`, which [its policy](crate::connection::Policy::share_descriptor) must allow.
pub async fn download_descriptor(transport: impl Transport) -> Result<Bytes, Status> {
    let settings = Settings::default();
    let session = Session::download(settings, now());
    let endpoint = Endpoint::new(session, Role::Server, None, &settings, Counters::default());
    Driver::<remote::Server>::new(endpoint.clone(), Arc::default()).run(transport, pending()).await;
    let reason = endpoint.ended().await;
    endpoint.lock().descriptor.take().ok_or(reason)
}

fn unreachable(error: io::Error) -> Status {
    Status::new(Code::NOT_SENT, format!("cannot connect: {error}"))
}
