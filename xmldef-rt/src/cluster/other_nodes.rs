//! Brings what a node's handle wants of the other nodes to its member.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use tokio::sync::oneshot;

use super::member::Steps;
use super::records::NodeId;
use crate::node::OtherNodes;
use crate::tokio::remote::Link;
use crate::tokio::{Server, Transport};

pub(super) struct ThroughMember {
    pub steps: Steps,
    /// The member keeps it up to date.
    pub sessions_elsewhere: Arc<AtomicUsize>,
}

impl OtherNodes for ThroughMember {
    fn serve_servers(&self, server: Server<Link>) {
        self.steps.push(|member, _| member.serve_servers(server));
    }

    fn find_server(&self, target: Option<String>) -> oneshot::Receiver<Option<u64>> {
        let (reply, found) = oneshot::channel();
        self.steps.push(|member, _| _ = reply.send(member.find_server(target).map(|node| node.0)));
        found
    }

    fn dial(&self, node: u64) -> oneshot::Receiver<Box<dyn Transport>> {
        let (reply, dialled) = oneshot::channel::<Box<dyn Transport>>();
        self.steps
            .push(move |member, _| _ = reply.send(Box::new(member.dial_server(NodeId(node)))));
        dialled
    }

    fn broadcast(&self, route_id: u32, body: Bytes, served: Vec<u64>) {
        self.steps.push(move |member, _| member.broadcast(route_id, body, served));
    }

    fn session_count(&self) -> usize {
        self.sessions_elsewhere.load(Ordering::Relaxed)
    }
}
