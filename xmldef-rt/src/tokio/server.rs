//! The listening side.

use std::future::ready;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{sleep, sleep_until, timeout};

use super::admission::Admissions;
use super::driver::{Driver, OnConnect, OnResume};
use super::endpoint::{Endpoint, now, random_bytes, shutting_down};
#[cfg(feature = "cluster")]
use super::relay::{Relay, Relayed, RelayedClient};
use super::remote::{self, Remote};
use super::stats::Counters;
use super::transport::{Acceptor, Framing, Opened};
use super::{Network, Peer, Router, RouterError, Stats, Transport};
use crate::connection::{Code, Contract, MemoryPool, Policy, Secret, Session, Settings, Status};

/// After a failed accept, as when the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// How long connections get to say goodbye once the grace is over.
const FAREWELL: Duration = Duration::from_secs(1);

type OnDisconnect<End> = Arc<dyn Fn(Peer<End>, Status) + Send + Sync>;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Serving,
    Draining,
    Closing,
    Stopped,
}

/// Serves connections from one kind of peer. See [the module](super) for an example.
///
/// The futures that serve borrow nothing, so they can be spawned, and one server
/// can have several. Set it up before the first.
#[must_use]
pub struct Server<End: Remote = remote::Client> {
    contract: Contract,
    router: Arc<Router<End>>,
    settings: Settings,
    policy: Policy,
    secret: Option<Secret>,
    acceptor: Acceptor,
    on_resume: Option<OnResume<End>>,
    #[cfg(feature = "cluster")]
    relay: Option<Relay>,
    on_connect: Option<OnConnect<End>>,
    on_disconnect: Option<OnDisconnect<End>>,
    counters: Counters,
    admissions: Admissions,
    memory: Arc<MemoryPool>,
    /// Every listener and connection holds a receiver.
    stage: watch::Sender<Stage>,
}

impl Server {
    /// A server for clients. Each route that they may send needs exactly one handler.
    pub fn for_clients(contract: Contract, router: Router) -> Result<Self, RouterError> {
        Self::new(contract, router)
    }

    /// Has `hook` judge the resume token of each hello that has one and that the policy admits.
    ///
    /// It runs with no lock held, before the welcome is written, and so before `on_connect` and the
    /// client's first request. What it sends the peer follows the welcome. If it gives `false`, the
    /// client gets only `SESSION_ENDED`, and neither `on_connect` nor `on_disconnect` runs.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub(crate) fn on_resume(
        self,
        hook: impl Fn(&[u8], Peer) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { on_resume: Some(Arc::new(hook)), ..self }
    }
}

#[cfg(feature = "cluster")]
impl Server {
    /// Has `relay` take the requests and the resume tokens of the clients that this server accepts.
    /// Its router then serves only those that [are relayed to it](Self::serve_relayed).
    pub(crate) fn relay(self, relay: Relay) -> Self {
        let tell = relay.tell.clone();
        let server = self.on_resume(move |token, peer| {
            let claim = super::claims::UnstartedRoute::new(&peer.endpoint);
            tell(Relayed::Resume(peer, token.into(), claim));
            true
        });
        Self { relay: Some(relay), ..server }
    }

    /// Serves a client whose gateway is at the other end of `transport`. A shutdown does not end it.
    pub(crate) fn serve_relayed(&self, client: RelayedClient, transport: impl Transport) -> Peer {
        let hello = client.hello.clone();
        let mut session = Session::relayed(&self.contract, self.settings, hello, now());
        session.adopt_identity(client.identity);
        session.join_pool(self.memory.clone());
        let role = <remote::Client as Remote>::ROLE;
        let mut endpoint =
            Endpoint::new(session, role, client.address, &self.settings, self.counters.clone());
        Arc::get_mut(&mut endpoint).expect("it is new").id = client.id;
        endpoint.hello.get_or_init(|| client.hello);
        let driver = Driver::new(endpoint.clone(), self.router.clone());
        let serving = driver.run(transport, std::future::pending());
        super::spare_thread::spawn(self.counters.clone().count_relayed(serving));
        Peer::new(endpoint)
    }
}

impl Server<remote::Link> {
    /// A server for other servers. Whoever it admits is trusted, so give it a
    /// [`secret`](Self::secret). A route with no handler is `UNIMPLEMENTED`.
    pub fn for_servers(
        contract: Contract,
        router: Router<remote::Link>,
    ) -> Result<Self, RouterError> {
        Self::new(contract, router)
    }

    /// Admits only those who prove that they have `secret`, and proves the same to them.
    pub fn secret(self, secret: Secret) -> Self {
        Self { secret: Some(secret), ..self }
    }

    /// Serves a node of this one's own game, whose schema is known to fit. A shutdown does not end it.
    #[cfg(feature = "node")]
    pub(crate) fn serve_own_node(&self, transport: impl Transport) -> Peer<remote::Link> {
        let trusting = Self { secret: None, policy: Policy::default().admit_any(), ..self.clone() };
        let endpoint = trusting.endpoint();
        let mut driver = Driver::new(endpoint.clone(), self.router.clone());
        driver.on_connect = self.on_connect.clone();
        super::spare_thread::spawn(driver.run(transport, std::future::pending()));
        Peer::new(endpoint)
    }

    /// Whether [`secret`](Self::secret) was called.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub(crate) fn has_secret(&self) -> bool {
        self.secret.is_some()
    }
}

impl<End: Remote> Server<End> {
    fn new(contract: Contract, router: Router<End>) -> Result<Self, RouterError> {
        router.check(&contract)?;
        Ok(Self {
            contract,
            router: Arc::new(router),
            settings: Settings::default(),
            policy: Policy::default(),
            secret: None,
            acceptor: Acceptor::default(),
            on_resume: None,
            #[cfg(feature = "cluster")]
            relay: None,
            on_connect: None,
            on_disconnect: None,
            counters: Counters::default(),
            admissions: Admissions::default(),
            memory: Arc::default(),
            stage: watch::Sender::new(Stage::Serving),
        })
    }

    /// Sets the limits and timers.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Sets whom the server admits.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Makes each listener need TLS, and refuse all who come without. A stream that you pass to
    /// [`serve_stream`](Self::serve_stream) stays as it is.
    #[cfg(feature = "tls")]
    pub fn tls(mut self, certificate: super::Certificate) -> Self {
        self.acceptor.certificate = Some(certificate);
        self
    }

    /// Takes a client's address from the proxies in these `networks`, and from nobody else.
    ///
    /// A proxy gives it in a PROXY header of version 1 or 2, or for WebSocket in `X-Forwarded-For`
    /// or `Forwarded`. Trust only one that always does, since it passes on what a client forges.
    pub fn trust_proxies(mut self, networks: impl IntoIterator<Item = Network>) -> Self {
        self.acceptor.trust(networks);
        self
    }

    /// Serves `content` to an HTTP `GET` or `HEAD` of `path`, on each listener that takes WebSocket.
    ///
    /// `index.html` also answers for its folder, and the extension gives the content type. It is
    /// for the few small files of a game's page, as a request has only the time of a handshake.
    pub fn file(mut self, path: &str, content: impl Into<bytes::Bytes>) -> Self {
        self.acceptor.files.insert(path, content.into());
        self
    }

    /// Runs `hook` after each handshake, before the peer's first request.
    pub fn on_connect(self, hook: impl Fn(Peer<End>) + Send + Sync + 'static) -> Self {
        Self { on_connect: Some(Arc::new(hook)), ..self }
    }

    /// Runs `hook` once for each peer that was admitted, when its connection has ended.
    ///
    /// The peer's last sends are handled first, unless they take over 10 s.
    pub fn on_disconnect(self, hook: impl Fn(Peer<End>, Status) + Send + Sync + 'static) -> Self {
        Self { on_disconnect: Some(Arc::new(hook)), ..self }
    }

    /// What the server's guards have stopped so far.
    pub fn stats(&self) -> Stats {
        self.counters.read()
    }

    #[cfg(feature = "node")]
    pub(crate) fn counters(&self) -> Counters {
        self.counters.clone()
    }

    /// How many bytes the server's peers hold now of [`Settings::max_server_memory`].
    pub fn memory(&self) -> usize {
        self.memory.total()
    }

    /// Accepts both plain frames and WebSocket, on any path, until [`shutdown`](Self::shutdown).
    pub fn serve(&self, listener: TcpListener) -> impl Future<Output = ()> + Send + use<End> {
        self.clone().accept(listener, Framing::Either)
    }

    #[cfg(feature = "node")]
    pub(crate) fn contract(&self) -> &Contract {
        &self.contract
    }

    /// Accepts only plain frames, until [`shutdown`](Self::shutdown).
    pub fn serve_tcp(&self, listener: TcpListener) -> impl Future<Output = ()> + Send + use<End> {
        self.clone().accept(listener, Framing::Plain)
    }

    /// Accepts only WebSocket, on any path, until [`shutdown`](Self::shutdown).
    pub fn serve_websocket(
        &self,
        listener: TcpListener,
    ) -> impl Future<Output = ()> + Send + use<End> {
        self.clone().accept(listener, Framing::WebSocket)
    }

    /// Serves one connection that you accepted, such as a TLS stream, to its end.
    pub fn serve_stream<T: Transport>(
        &self,
        transport: T,
    ) -> impl Future<Output = ()> + Send + use<End, T> {
        self.run(ready(Ok(Opened { transport, address: None, refusal: None })))
    }

    /// Serves one connection that you accepted, whose [`Peer::address`] is `address`.
    pub fn serve_stream_from<T: Transport>(
        &self,
        transport: T,
        address: SocketAddr,
    ) -> impl Future<Output = ()> + Send + use<End, T> {
        self.run(ready(Ok(Opened { transport, address: Some(address), refusal: None })))
    }

    /// Stops accepting, refuses new requests, and closes each connection once
    /// its requests are done. What is still running after `grace` is dropped.
    pub async fn shutdown(&self, grace: Duration) {
        for (stage, wait) in
            [(Stage::Draining, grace), (Stage::Closing, FAREWELL), (Stage::Stopped, FAREWELL)]
        {
            self.stage.send_replace(stage);
            let _ = timeout(wait, self.stage.closed()).await;
        }
    }

    async fn accept(self, listener: TcpListener, framing: Framing) {
        let accepting = async {
            loop {
                match listener.accept().await {
                    Ok((stream, address)) => {
                        // Frames are batched already, so Nagle's algorithm would only delay them.
                        let _ = stream.set_nodelay(true);
                        let opening =
                            self.acceptor.clone().open(stream, address, framing, self.settings);
                        // Boxed, so that an open connection's task stays small.
                        let opening = Box::pin(opening.inspect_err(move |error| {
                            tracing::debug!(%address, %error, "a connection did not open");
                        }));
                        super::spare_thread::spawn(self.run(opening));
                    }
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        self.admissions.make_room();
                        sleep(ACCEPT_PAUSE).await;
                    }
                }
            }
        };
        tokio::select! {
            () = self.reaches(Stage::Draining) => {}
            () = accepting => {}
        }
    }

    /// The connection counts from now, even while `opening` is still making its transport.
    fn run<T: Transport, F: Future<Output = io::Result<Opened<T>>> + Send>(
        &self,
        opening: F,
    ) -> impl Future<Output = ()> + Send + use<End, T, F> {
        let endpoint = self.endpoint();
        let place = self.admissions.admit(&endpoint, self.settings.max_connections);
        let mut driver = Driver::new(endpoint.clone(), self.own_router());
        driver.on_resume = self.on_resume.clone();
        driver.on_connect = self.on_connect.clone();
        let given_up = Box::pin(self.gives_up_opening(endpoint.clone(), place.is_some()));
        let draining = self.reaches(Stage::Draining);
        let closing = self.reaches(Stage::Closing);
        let stopped = self.reaches(Stage::Stopped);
        let shutdown_waits = self.stage.subscribe();
        async move {
            let serving = async {
                let opened = tokio::select! {
                    biased;
                    opened = opening => opened,
                    () = given_up => return,
                };
                let Ok(opened) = opened else { return };
                if let Some(address) = opened.address {
                    endpoint.address.get_or_init(|| address);
                }
                if let Some(reason) = opened.refusal {
                    endpoint.close(Status::new(Code::REFUSED, reason));
                }
                driver.run(opened.transport, draining).await;
            };
            let overdue = async {
                closing.await;
                endpoint.close(shutting_down());
                stopped.await;
            };
            tokio::select! {
                biased;
                () = serving => {}
                () = overdue => {}
            }
            drop((place, shutdown_waits));
        }
    }

    /// Ready when a transport that is not open yet is no longer waited for.
    fn gives_up_opening(
        &self,
        endpoint: Arc<Endpoint>,
        has_place: bool,
    ) -> impl Future<Output = ()> + Send + use<End> {
        let deadline = endpoint.lock().session.deadline();
        let draining = self.reaches(Stage::Draining);
        // One with no place is told so once it is open, unless that would cost a TLS handshake.
        let is_to_be_told = !has_place && !self.acceptor.has_tls();
        async move {
            if is_to_be_told {
                return sleep(FAREWELL).await;
            }
            tokio::select! {
                () = endpoint.wait_for(|| endpoint.lock().session.closed().map(drop)) => {}
                () = sleep_until(deadline.into()) => {}
                () = draining => {}
            }
        }
    }

    /// The handlers for the connections that it accepts.
    fn own_router(&self) -> Arc<Router<End>> {
        #[cfg(feature = "cluster")]
        if self.relay.is_some() {
            return Arc::default();
        }
        self.router.clone()
    }

    fn session(&self) -> Session {
        let Self { contract, settings, .. } = self;
        let mut policy = self.policy.clone();
        policy.resumes_sessions = self.on_resume.is_some();
        if let Some(secret) = self.secret.clone() {
            let challenge = random_bytes();
            return Session::accept_with_secret(
                contract,
                *settings,
                policy,
                secret,
                challenge,
                now(),
            );
        }
        Session::accept(contract, End::ROLE, *settings, policy, now())
    }

    fn endpoint(&self) -> Arc<Endpoint> {
        let mut session = self.session();
        session.join_pool(self.memory.clone());
        #[cfg_attr(not(feature = "cluster"), allow(unused_mut))]
        let mut endpoint =
            Endpoint::new(session, End::ROLE, None, &self.settings, self.counters.clone());
        #[cfg(feature = "cluster")]
        if let Some(relay) = self.relay.clone() {
            let new = Arc::get_mut(&mut endpoint).expect("it is new");
            new.id += relay.first_id;
            new.relay = Some(relay.clone());
            endpoint.when_finished(move |endpoint, _| (relay.tell)(Relayed::Finished(endpoint.id)));
        }
        if let Some(hook) = self.on_disconnect.clone() {
            endpoint.when_finished(move |endpoint, reason| {
                if endpoint.lock().is_admitted {
                    hook(Peer::new(endpoint.clone()), reason.clone());
                }
            });
        }
        endpoint
    }

    /// Dropping the server stops nothing: only `shutdown` does.
    fn reaches(&self, wanted: Stage) -> impl Future<Output = ()> + Send + use<End> {
        let mut stage = self.stage.subscribe();
        async move {
            if stage.wait_for(|stage| *stage >= wanted).await.is_err() {
                std::future::pending().await
            }
        }
    }
}

/// A clone shares the handlers, the budgets, the stats and the shutdown.
impl<End: Remote> Clone for Server<End> {
    fn clone(&self) -> Self {
        Self {
            contract: self.contract.clone(),
            router: self.router.clone(),
            settings: self.settings,
            policy: self.policy.clone(),
            secret: self.secret.clone(),
            acceptor: self.acceptor.clone(),
            on_resume: self.on_resume.clone(),
            #[cfg(feature = "cluster")]
            relay: self.relay.clone(),
            on_connect: self.on_connect.clone(),
            on_disconnect: self.on_disconnect.clone(),
            counters: self.counters.clone(),
            admissions: self.admissions.clone(),
            memory: self.memory.clone(),
            stage: self.stage.clone(),
        }
    }
}
