//! The dialling side.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::net::{TcpStream, ToSocketAddrs, lookup_host};
use tokio::time::timeout;

use super::driver::{Driver, OnRefused};
use super::endpoint::{Endpoint, now, random_bytes};
use super::line::{ConnectionState, Line, is_passing};
use super::reconnect::{OnState, Reconnector, Redial};
use super::remote::{self, Remote};
use super::stats::Counters;
use super::transport::without_user;
use super::{Dialler, Peer, Router, Stats, Transport};
use crate::connection::{Code, Contract, Role, Secret, Session, Settings, Status};

/// As long as a node keeps a session whose link is lost.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

/// Makes connections to servers. See [the module](super) for an example.
///
/// A push for which the router has no handler is counted and dropped.
///
/// Once a server has given a resume token, as a node does at a login, the client reconnects after a
/// lost link and resumes its session. See [`reconnect_for`](Self::reconnect_for).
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
    on_state: OnState,
    patience: Duration,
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

    /// Sets how long the client tries to resume its session after a lost link. The default is 60 s,
    /// and [`Duration::ZERO`] turns reconnecting off.
    ///
    /// It reconnects after a lost link, a missed heartbeat, and a server that shuts down or is busy.
    /// It does not after a refusal, a kick, another login or its own `disconnect`.
    pub fn reconnect_for(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Runs `hook` with each state that a connection enters, from `Connecting` to `Closed`.
    pub fn on_state(self, hook: impl Fn(ConnectionState) + Send + Sync + 'static) -> Self {
        Self { on_state: OnState(Some(Arc::new(hook))), ..self }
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
            on_state: OnState::default(),
            patience: DEFAULT_PATIENCE,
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

    /// What the client's guards have stopped so far.
    pub fn stats(&self) -> Stats {
        self.counters.read()
    }

    /// Connects over plain TCP. A name is resolved once, and not again for a reconnect.
    pub async fn connect_tcp(&self, address: impl ToSocketAddrs) -> Result<Peer<End>, Status> {
        self.start(async {
            let dialled = timeout(self.settings.handshake_timeout, dial_tcp(address)).await;
            let dialled = dialled.unwrap_or_else(|elapsed| Err(elapsed.into()));
            let (stream, addresses) = dialled.map_err(unreachable)?;
            let address = stream.peer_addr().ok();
            Ok((self.shake_hands(stream, address).await?, addresses))
        })
        .await
    }

    /// Connects to `HOST:PORT`, or to a `tcp://`, `tls://`, `ws://` or `wss://` URL.
    ///
    /// `tls://` and `wss://` need the feature `tls`.
    pub async fn connect_url(&self, url: &str) -> Result<Peer<End>, Status> {
        self.connect_any([url]).await
    }

    /// Connects to the first of several servers that answers, such as the gateways of a cluster.
    /// Each address has a form that [`connect_url`](Self::connect_url) takes.
    ///
    /// Each attempt to reconnect dials the next of them. The error is the first refusal, or else
    /// the last address's failure.
    pub async fn connect_any(
        &self,
        urls: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Peer<End>, Status> {
        let mut urls = Vec::from_iter(urls.into_iter().map(Into::into));
        self.start(async {
            // A mistake in a later address would otherwise show only in an outage.
            for url in &urls {
                Dialler::check(url).map_err(unreachable)?;
            }
            let mut failure = unreachable(io::Error::other("no address was given"));
            for _ in 0..urls.len() {
                let outcome = self.dial(&urls[0]).await;
                urls.rotate_left(1);
                match outcome {
                    Ok(endpoint) => return Ok((endpoint, urls)),
                    Err(cause) if is_passing(&cause) => failure = cause,
                    Err(refusal) => return Err(refusal),
                }
            }
            Err(failure)
        })
        .await
    }

    /// Connects to a `ws://` or `wss://` URL, and refuses any other.
    pub async fn connect_websocket(&self, url: &str) -> Result<Peer<End>, Status> {
        let lowercase = url.trim().to_ascii_lowercase();
        if !lowercase.starts_with("ws://") && !lowercase.starts_with("wss://") {
            let cause = format!("`{}` is not a ws:// or wss:// URL", without_user(url));
            return Err(unreachable(io::Error::other(cause)));
        }
        self.connect_url(url).await
    }

    /// Shakes hands over a transport that you opened. The error is the server's refusal, or what else went wrong.
    ///
    /// The client cannot open another, so it does not reconnect.
    pub async fn connect(&self, transport: impl Transport) -> Result<Peer<End>, Status> {
        self.start(async { Ok((self.shake_hands(transport, None).await?, Vec::new())) }).await
    }

    /// `connecting` gives the first connection, and the addresses for later ones in their order.
    async fn start(
        &self,
        connecting: impl Future<Output = Result<(Arc<Endpoint>, Vec<String>), Status>>,
    ) -> Result<Peer<End>, Status> {
        self.on_state.tell(ConnectionState::Connecting);
        let (endpoint, urls) = connecting.await.inspect_err(|cause| {
            self.on_state.tell(ConnectionState::Closed(cause.clone()));
        })?;
        let line = Line::new(endpoint, !urls.is_empty() && !self.patience.is_zero());
        self.on_state.tell(ConnectionState::Connected);
        let reconnector =
            Reconnector::new(line.clone(), self.redial(urls), self.patience, self.on_state.clone());
        tokio::spawn(reconnector.run());
        Ok(Peer::owning(line))
    }

    fn redial(&self, mut urls: Vec<String>) -> Redial {
        let client = self.clone();
        Box::new(move |token| {
            let client = Self { resume_token: Some(token), ..client.clone() };
            let url = urls[0].clone();
            urls.rotate_left(1);
            Box::pin(async move { client.dial(&url).await })
        })
    }

    async fn dial(&self, url: &str) -> Result<Arc<Endpoint>, Status> {
        let dialled = self.dialler.dial(url, &self.settings).await;
        let (transport, address) = dialled.map_err(unreachable)?;
        self.shake_hands(transport, Some(address)).await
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
    ) -> Result<Arc<Endpoint>, Status> {
        self.router
            .check(&self.contract)
            .map_err(|error| Status::new(Code::NOT_SENT, error.to_string()))?;
        let counters = self.counters.clone();
        let endpoint = Endpoint::new(self.session(), End::ROLE, address, &self.settings, counters);
        let mut unfinished = UnfinishedHandshake(Some(endpoint.clone()));
        let mut driver = Driver::new(endpoint.clone(), self.router.clone());
        driver.on_refused = self.on_refused.clone();
        tokio::spawn(driver.run(transport, pending()));
        let verdict = || {
            let closed = endpoint.lock().session.closed().cloned();
            endpoint.hello.get().map(|_| Ok(())).or(closed.map(Err))
        };
        endpoint.wait_for(verdict).await?;
        unfinished.0 = None;
        Ok(endpoint)
    }
}

/// Closes a connection whose handshake nobody waits for any more.
struct UnfinishedHandshake(Option<Arc<Endpoint>>);

impl Drop for UnfinishedHandshake {
    fn drop(&mut self) {
        if let Some(endpoint) = &self.0 {
            endpoint.close(Status::new(Code::CLOSED, "the connection is no longer used"));
        }
    }
}

/// Returns all that `address` resolves to as well, starting with the one that has answered.
async fn dial_tcp(address: impl ToSocketAddrs) -> io::Result<(TcpStream, Vec<String>)> {
    let mut addresses = Vec::from_iter(lookup_host(address).await?);
    let stream = TcpStream::connect(addresses.as_slice()).await?;
    stream.set_nodelay(true)?;
    let reached = stream.peer_addr().ok();
    addresses.sort_by_key(|address| Some(*address) != reached);
    Ok((stream, addresses.iter().map(SocketAddr::to_string).collect()))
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
            on_state: self.on_state.clone(),
            patience: self.patience,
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
