//! The listening side.

use std::future::ready;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::admission::Admissions;
use super::driver::{Driver, OnConnect, OnResume};
use super::endpoint::{Endpoint, now, shutting_down};
use super::remote::{self, Remote};
use super::stats::Counters;
use super::{Peer, Router, RouterError, Stats, Transport, WebSocket};
use crate::connection::{Contract, MemoryPool, Policy, Session, Settings, Status};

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
/// The `serve_*` futures borrow nothing, so they can be spawned, and one server
/// can have several. Set it up before the first.
#[must_use]
pub struct Server<End: Remote = remote::Client> {
    contract: Contract,
    router: Arc<Router<End>>,
    settings: Settings,
    policy: Policy,
    on_resume: Option<OnResume<End>>,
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
    #[allow(dead_code, reason = "only a node has sessions")]
    pub(crate) fn on_resume(
        self,
        hook: impl Fn(&[u8], Peer) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { on_resume: Some(Arc::new(hook)), ..self }
    }
}

impl Server<remote::Link> {
    /// A server for other servers. Whoever reaches it is trusted, so keep it
    /// off the public network. A route with no handler is `UNIMPLEMENTED`.
    pub fn for_servers(
        contract: Contract,
        router: Router<remote::Link>,
    ) -> Result<Self, RouterError> {
        Self::new(contract, router)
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
            on_resume: None,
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

    /// Sets whom it admits.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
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

    /// What its guards have stopped so far.
    pub fn stats(&self) -> Stats {
        self.counters.read()
    }

    /// How many bytes its peers hold now of [`Settings::max_server_memory`].
    pub fn memory(&self) -> usize {
        self.memory.total()
    }

    /// Accepts plain TCP connections until [`shutdown`](Self::shutdown).
    pub fn serve_tcp(&self, listener: TcpListener) -> impl Future<Output = ()> + Send + use<End> {
        self.clone()
            .accept(listener, |server, stream, address| server.serve_stream_from(stream, address))
    }

    /// Accepts WebSocket connections, on any path, until [`shutdown`](Self::shutdown).
    pub fn serve_websocket(
        &self,
        listener: TcpListener,
    ) -> impl Future<Output = ()> + Send + use<End> {
        self.clone().accept(listener, |server, stream, address| {
            let settings = server.settings;
            server.serve(async move { WebSocket::accept(stream, &settings).await }, Some(address))
        })
    }

    /// Serves one connection that you accepted, such as a TLS stream, to its end.
    pub fn serve_stream<T: Transport>(
        &self,
        transport: T,
    ) -> impl Future<Output = ()> + Send + use<End, T> {
        self.serve(ready(Ok(transport)), None)
    }

    /// Serves one connection that you accepted, whose [`Peer::address`] is `address`.
    pub fn serve_stream_from<T: Transport>(
        &self,
        transport: T,
        address: SocketAddr,
    ) -> impl Future<Output = ()> + Send + use<End, T> {
        self.serve(ready(Ok(transport)), Some(address))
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

    async fn accept<F>(
        self,
        listener: TcpListener,
        serve: impl Fn(&Self, TcpStream, SocketAddr) -> F,
    ) where
        F: Future<Output = ()> + Send + 'static,
    {
        let accepting = async {
            loop {
                match listener.accept().await {
                    Ok((stream, address)) => {
                        // Frames are batched already, so Nagle's algorithm would only delay them.
                        let _ = stream.set_nodelay(true);
                        super::spare_thread::spawn(serve(&self, stream, address));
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
    fn serve<T: Transport, F: Future<Output = io::Result<T>> + Send>(
        &self,
        opening: F,
        address: Option<SocketAddr>,
    ) -> impl Future<Output = ()> + Send + use<End, T, F> {
        let endpoint = self.endpoint(address);
        let place = self.admissions.admit(&endpoint, self.settings.max_connections);
        let mut driver = Driver::new(endpoint.clone(), self.router.clone());
        driver.on_resume = self.on_resume.clone();
        driver.on_connect = self.on_connect.clone();
        let draining = self.reaches(Stage::Draining);
        let closing = self.reaches(Stage::Closing);
        let stopped = self.reaches(Stage::Stopped);
        let shutdown_waits = self.stage.subscribe();
        async move {
            let serving = async {
                let closed = endpoint.wait_for(|| endpoint.lock().session.closed().map(drop));
                let opened = tokio::select! {
                    biased;
                    opened = opening => opened,
                    () = closed => return,
                };
                match opened {
                    Ok(transport) => driver.run(transport, draining).await,
                    Err(error) => tracing::debug!(?address, %error, "a connection did not open"),
                }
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

    fn endpoint(&self, address: Option<SocketAddr>) -> Arc<Endpoint> {
        let mut policy = self.policy.clone();
        policy.resumes_sessions = self.on_resume.is_some();
        let mut session = Session::accept(&self.contract, End::ROLE, self.settings, policy, now());
        session.join_pool(self.memory.clone());
        let endpoint =
            Endpoint::new(session, End::ROLE, address, &self.settings, self.counters.clone());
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
            on_resume: self.on_resume.clone(),
            on_connect: self.on_connect.clone(),
            on_disconnect: self.on_disconnect.clone(),
            counters: self.counters.clone(),
            admissions: self.admissions.clone(),
            memory: self.memory.clone(),
            stage: self.stage.clone(),
        }
    }
}
