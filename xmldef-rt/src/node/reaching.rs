//! Reaching every player, and the server of a route's `target`, with or without a cluster.

use std::fmt::Display;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::timeout;

use super::handle::Node;
use crate::connection::{Code, Contract, Failure, Status};
use crate::descriptor::Descriptor;
use crate::message::Message;
use crate::message::route::{CallRoute, SendRoute, ServerToClient, ServerToServer, StreamRoute};
use crate::tokio::remote::Link;
use crate::tokio::throttle::note_sent_elsewhere;
use crate::tokio::{Client, Items, Peer, Router, Server, Transport};

/// How long getting a link may take. It outlasts the lease of a node that has just died.
const LINK_PATIENCE: Duration = Duration::from_secs(30);

/// How many nodes are tried, if one after the other turns out to be gone.
const LINK_ATTEMPTS: usize = 3;

/// What a lone node's link to itself buffers in each direction.
const PIPE_BYTES: usize = 256 << 10;

impl Node {
    /// Sends one push to each client that has a session, on any node, and encodes it once.
    ///
    /// A handler's peer pays for all the readers, as with [`broadcast`](crate::tokio::broadcast). A
    /// client that has no memory left for it misses it.
    pub fn broadcast<R: SendRoute + ServerToClient>(&self, message: &R::Request) {
        self.broadcast_bytes(R::ID, message.encode_to_vec().into());
    }

    pub(super) fn broadcast_bytes(&self, route_id: u32, body: Bytes) {
        let peers = self.peers();
        for peer in &peers {
            let _ = peer.send_shared(route_id, &body, peers.len());
        }
        if let Some(others) = &self.shared.other_nodes {
            note_sent_elsewhere(body.len().saturating_mul(others.session_count()));
            others.broadcast(route_id, body, peers.iter().map(Peer::id).collect());
        }
    }

    /// Has `server` handle the `server_to_server` routes that this node, or another of its cluster,
    /// sends here. Those need no secret, and may be of any compatible release.
    ///
    /// [`listen_for_servers`](Self::listen_for_servers) does so by itself. `docs/cluster.md` has an example.
    pub fn serve_servers(&self, server: &Server<Link>) {
        match &self.shared.other_nodes {
            Some(others) => others.serve_servers(server.clone()),
            None => self.shared.links.lock().own_server = Some(server.clone()),
        }
    }

    /// A connection to a node that [has handlers](Self::serve_servers) and serves `target`. With no
    /// target, or one that none of those serves, it leads to any of them. This node comes first.
    ///
    /// The connection is shared, and stays the same for as long as its node will do. If that dies, the
    /// calls in flight fail with `CONNECTION_LOST`, and the next link leads elsewhere. So ask for a
    /// link each time, and do not keep it. It fails with `NOT_SENT`.
    pub async fn link_to(&self, target: Option<&str>) -> Result<Peer<Link>, Status> {
        let linking = async {
            let mut outcome = self.link_with(self.find_server(target).await?).await;
            for _ in 1..LINK_ATTEMPTS {
                if outcome.is_err() {
                    outcome = self.link_with(self.find_server(target).await?).await;
                }
            }
            outcome.map_err(|cause| not_sent(format_args!("cannot reach the server: {cause}")))
        };
        let overdue =
            |_| Err(not_sent(format_args!("no server was reached within {LINK_PATIENCE:?}")));
        timeout(LINK_PATIENCE, linking).await.unwrap_or_else(overdue)
    }

    /// Sends a request that is not answered over the [link](Self::link_to) to its route's `target`.
    pub async fn send_to_server<R: SendRoute + ServerToServer>(
        &self,
        request: &R::Request,
    ) -> Result<(), Status> {
        self.link_to(R::TARGET).await?.send::<R>(request)
    }

    /// Makes a call over the [link](Self::link_to) to its route's `target`, and waits for the response.
    pub async fn call_server<R: CallRoute + ServerToServer>(
        &self,
        request: &R::Request,
    ) -> Result<R::Response, Failure<R::Error>> {
        let link = self.link_to(R::TARGET).await.map_err(Failure::Status)?;
        link.call::<R>(request).await
    }

    /// Opens a stream over the [link](Self::link_to) to its route's `target`.
    pub async fn stream_from_server<R: StreamRoute + ServerToServer>(
        &self,
        request: &R::Request,
    ) -> Result<Items<R, Link>, Status> {
        Ok(self.link_to(R::TARGET).await?.stream::<R>(request))
    }

    /// The number of a node. A lone one has 0.
    async fn find_server(&self, target: Option<&str>) -> Result<u64, Status> {
        if self.shared.ended.borrow().is_some() {
            return Err(stopped());
        }
        let found = match &self.shared.other_nodes {
            Some(others) => {
                others.find_server(target.map(String::from)).await.map_err(|_| stopped())?
            }
            None => self.shared.links.lock().own_server.as_ref().map(|_| 0),
        };
        found.ok_or_else(no_handlers)
    }

    async fn link_with(&self, node: u64) -> Result<Peer<Link>, Status> {
        let slot = self.shared.links.slot(node);
        let mut slot = slot.lock().await;
        if let Some(peer) = slot.as_ref().filter(|peer| peer.is_connected()) {
            return Ok(peer.clone());
        }
        let client = Client::link(self.link_contract()?, Router::new());
        let peer = client.connect(self.dial(node).await?).await?;
        Ok(slot.insert(peer).clone())
    }

    async fn dial(&self, node: u64) -> Result<Box<dyn Transport>, Status> {
        if let Some(others) = &self.shared.other_nodes {
            return others.dial(node).await.map_err(|_| stopped());
        }
        let server = self.shared.links.lock().own_server.clone().ok_or_else(no_handlers)?;
        let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
        server.serve_own_node(theirs);
        Ok(Box::new(ours))
    }

    /// A node needs no server of its own to call another's.
    fn link_contract(&self) -> Result<Contract, Status> {
        let contract = &mut self.shared.links.lock().contract;
        if let Some(contract) = contract {
            return Ok(contract.clone());
        }
        let descriptor = Descriptor::from_bytes(self.shared.descriptor).map_err(not_sent)?;
        // A link makes no use of the client's profile.
        Ok(contract.insert(Contract::from_descriptors(&descriptor, &descriptor)).clone())
    }
}

fn not_sent(reason: impl Display) -> Status {
    Status::new(Code::NOT_SENT, reason.to_string())
}

fn stopped() -> Status {
    not_sent("the node has stopped")
}

fn no_handlers() -> Status {
    not_sent("no node has handlers for servers: give one some with `serve_servers`")
}
