//! A node's servers, and its end.

use std::io;
use std::mem;
use std::net::SocketAddr;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::net::TcpListener;

use super::core::{Errand, Step};
use super::error::{NodeError, Result};
use super::handle::Node;
use super::health::Health;
use super::task::Control;
use crate::connection::Contract;
use crate::tokio::claims::UnstartedRoute;
use crate::tokio::remote::{Link, Remote};
use crate::tokio::{Router, Server};

impl Node {
    /// A server for this node's clients. `router` has the handlers of the game's routes, and the node
    /// adds entity calls, the resuming of sessions, and the handlers of its scripts if it has any.
    ///
    /// Change its settings as for any [`Server`], and then [`listen`](Self::listen).
    pub fn server(&self, contract: Contract, router: Router) -> Result<Server> {
        #[cfg(feature = "lua")]
        let router = match &self.shared.scripts {
            Some(scripts) => scripts.router(router)?,
            None => router,
        };
        let router = router.merge(self.shared.router.clone());
        let server = Server::for_clients(contract, router).map_err(NodeError::faulty)?;
        #[cfg(feature = "cluster")]
        if let Some(relay) = self.shared.relay.clone() {
            let server = server.relay(relay);
            self.serve_relayed_clients(&server);
            self.adopt(&server, "clients");
            return Ok(server);
        }
        let directory = self.shared.directory.clone();
        let node = Arc::downgrade(&self.shared);
        let server = server.on_resume(move |token, peer| {
            let (Some(earlier), Some(node)) = (directory.find(token), node.upgrade()) else {
                return false;
            };
            if !node.waiting_room.enter() {
                return false;
            }
            if let Some(identity) = earlier.identity() {
                peer.authenticate(identity);
            }
            let token = token.to_vec();
            // The client may call its entity at once, which it does not have until then.
            let place_in_order = UnstartedRoute::new(&peer.endpoint);
            let resume: Step = Box::new(move |core| {
                core.resume(&peer, &token);
                drop(place_in_order);
            });
            node.inputs.send(resume).is_ok()
        });
        self.adopt(&server, "clients");
        Ok(server)
    }

    /// Serves clients at `address`, over TCP and WebSocket, until the node stops. Returns the address
    /// that it has bound, which tells the port if that was 0.
    pub async fn listen(&self, server: &Server, address: &str) -> Result<SocketAddr> {
        self.serve_relayed_clients(server);
        bind(server, address).await
    }

    /// Serves clients as [`listen`](Self::listen) does, on a listener that is bound already.
    pub fn listen_on(&self, server: &Server, listener: TcpListener) {
        self.serve_relayed_clients(server);
        tokio::spawn(server.serve(listener));
    }

    /// Has `server`, with its present settings, serve the clients that the gateways of a cluster
    /// relay to this node. [`server`](Self::server) and [`listen`](Self::listen) do so by themselves.
    pub fn serve_relayed_clients(&self, server: &Server) {
        let errand = Errand::Serve(Box::new(server.clone()));
        let _ = self.shared.inputs.send(Box::new(|core| {
            if core.is_clustered {
                core.errands.push(errand);
            }
        }));
    }

    /// Serves other servers and admin tools at `address`, until the node stops. `server` must have a
    /// [secret](Server::secret).
    pub async fn listen_for_servers(
        &self,
        server: &Server<Link>,
        address: &str,
    ) -> Result<SocketAddr> {
        if !server.has_secret() {
            let fault =
                "a listener for servers needs a secret: give the server one with `Server::secret`";
            return Err(NodeError::faulty(fault));
        }
        self.adopt(server, "servers");
        self.serve_servers(server);
        bind(server, address).await
    }

    /// Runs until Ctrl-C or SIGTERM, and then [stops](Self::stop). It also ends if the node stops for
    /// another reason, and then says why.
    ///
    /// The signals are caught from this call on, not from when the future is first polled.
    pub fn run(&self) -> impl Future<Output = Result> + Send + use<> {
        let node = self.clone();
        let signal = stop_signal();
        async move {
            let signal = signal.map_err(|error| {
                NodeError::faulty(format_args!("cannot catch signals: {error}"))
            })?;
            tokio::select! {
                () = signal => {}
                _ = node.stopped() => {}
            }
            node.stop().await
        }
    }

    /// Ends the connections, puts every stored entity away and waits for the last checkpoint. A node of
    /// a cluster first hands its world to the others, if there are any.
    pub async fn stop(&self) -> Result {
        self.shared.pulse.set(Health::Stopping);
        self.shut_servers_down(self.shared.settings.grace).await;
        let _ = self.shared.controls.send(Control::Stop);
        let outcome = self.stopped().await;
        self.shared.links.clear();
        outcome
    }

    /// Waits until the node has stopped. It is an error unless its last checkpoint has landed.
    pub async fn stopped(&self) -> Result {
        let mut ended = self.shared.ended.clone();
        let outcome =
            ended.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(NodeError::stopped().about("the node's task has panicked")))
    }

    pub(super) async fn shut_servers_down(&self, grace: Duration) {
        let servers =
            mem::take(&mut *self.shared.servers.lock().unwrap_or_else(PoisonError::into_inner));
        join_all(servers.into_iter().map(|shut_down| shut_down(grace))).await;
    }

    /// Has `server` shut down when the node stops, and its metrics labelled with `listener`.
    fn adopt<End: Remote>(&self, server: &Server<End>, listener: &'static str) {
        let counters = server.counters();
        let _ = self
            .shared
            .inputs
            .send(Box::new(move |core| core.monitor.watch_server(listener, counters)));
        let server = server.clone();
        let mut servers = self.shared.servers.lock().unwrap_or_else(PoisonError::into_inner);
        servers.push(Box::new(move |grace| Box::pin(async move { server.shutdown(grace).await })));
    }
}

async fn bind<End: Remote>(server: &Server<End>, address: &str) -> Result<SocketAddr> {
    let fault = |error| NodeError::faulty(format_args!("cannot listen on {address}: {error}"));
    let listener = TcpListener::bind(address).await.map_err(fault)?;
    let bound = listener.local_addr().map_err(fault)?;
    tokio::spawn(server.serve(listener));
    Ok(bound)
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()> + Send> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()> + Send> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
