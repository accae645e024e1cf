//! The dialling side.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use tokio::net::{TcpStream, ToSocketAddrs};
use tokio::time::timeout;

use super::driver::{Driver, OnRefused};
use super::endpoint::{Endpoint, now, random_bytes};
use super::remote::{self, Remote};
use super::stats::Counters;
use super::{Dialler, Peer, Router, Stats, Transport};
use crate::connection::{Code, Contract, Role, Secret, Session, Settings, Status};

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
    secret: Option<Secret>,
    dialler: Dialler,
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

    /// Proves to each listener that this server has `secret`, and refuses one that cannot prove the same.
    pub fn secret(self, secret: Secret) -> Self {
        Self { secret: Some(secret), ..self }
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
            secret: None,
            dialler: Dialler::default(),
            on_refused: None,
            counters: Counters::default(),
        }
    }

    /// Sets the limits and timers.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Trusts these `roots` at a `tls://` or `wss://` address, and not the system's.
    #[cfg(feature = "tls")]
    pub fn roots(self, roots: super::Roots) -> Self {
        Self { dialler: self.dialler.roots(roots), ..self }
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

    /// Connects to `HOST:PORT`, or to a `tcp://`, `tls://`, `ws://` or `wss://` URL.
    ///
    /// `tls://` and `wss://` need the feature `tls`.
    pub async fn connect_url(&self, url: &str) -> Result<Peer<End>, Status> {
        let dialled = self.dialler.dial(url, &self.settings).await;
        let (transport, address) = dialled.map_err(unreachable)?;
        self.shake_hands(transport, Some(address)).await
    }

    /// Connects to a `ws://` or `wss://` URL, and refuses any other.
    pub async fn connect_websocket(&self, url: &str) -> Result<Peer<End>, Status> {
        let lowercase = url.trim().to_ascii_lowercase();
        if !lowercase.starts_with("ws://") && !lowercase.starts_with("wss://") {
            let cause = format!("`{url}` is not a ws:// or wss:// URL");
            return Err(unreachable(io::Error::other(cause)));
        }
        self.connect_url(url).await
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

    fn session(&self) -> Session {
        let Self { contract, settings, application, .. } = self;
        if let Some(secret) = self.secret.clone() {
            let nonce = random_bytes();
            return Session::connect_with_secret(
                contract,
                *settings,
                application,
                secret,
                nonce,
                now(),
            );
        }
        let token = self.resume_token.as_deref();
        Session::dial(contract, End::ROLE, *settings, application, token, now())
    }

    async fn shake_hands(
        &self,
        transport: impl Transport,
        address: Option<SocketAddr>,
    ) -> Result<Peer<End>, Status> {
        self.router
            .check(&self.contract)
            .map_err(|error| Status::new(Code::NOT_SENT, error.to_string()))?;
        let counters = self.counters.clone();
        let endpoint = Endpoint::new(self.session(), End::ROLE, address, &self.settings, counters);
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
            secret: self.secret.clone(),
            dialler: self.dialler.clone(),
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
