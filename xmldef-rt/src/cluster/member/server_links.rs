//! Connections between two nodes' servers, whose bytes go over the nodes' link.

use std::collections::BTreeMap;

use super::Member;
use crate::cluster::message::{Message, ServerLinkNote};
use crate::cluster::pipe::{Pipe, PipeEnd, pipe};
use crate::cluster::records::{NodeId, Stage};
use crate::tokio::remote::Link;
use crate::tokio::{Peer, Server};

#[derive(Default)]
pub(super) struct ServerLinks {
    /// This node's handlers, once the game has given it some.
    pub server: Option<Server<Link>>,
    ends: BTreeMap<EndId, End>,
    last_number: u64,
    /// The node that was last chosen for each target.
    chosen: BTreeMap<Option<String>, NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EndId {
    other_node: NodeId,
    /// The dialling node counts its connections.
    number: u64,
    is_dialler: bool,
}

struct End {
    pipe: PipeEnd,
    /// The dialler, at the end that serves it.
    served: Option<Peer<Link>>,
}

impl ServerLinks {
    /// Whether no handler is running for another server.
    pub fn are_idle(&self) -> bool {
        self.ends.values().all(|end| {
            let Some(peer) = &end.served else { return true };
            let has_open_calls = peer.endpoint.lock().session.has_open_calls();
            end.pipe.is_read() && peer.has_started_all() && !has_open_calls
        })
    }
}

impl Member {
    pub(in crate::cluster) fn serve_servers(&mut self, server: Server<Link>) {
        self.lease.has_news |= self.server_links.server.is_none();
        self.server_links.server = Some(server);
    }

    /// A node is kept for as long as it will do, so that the requests for a target keep their order.
    pub(in crate::cluster) fn find_server(&mut self, target: Option<String>) -> Option<NodeId> {
        let others = self
            .roster
            .others()
            .filter(|(_, seen)| seen.record.serves_servers && seen.record.stage == Stage::Ready);
        let mut nodes = Vec::from_iter(others.map(|(node, _)| node));
        let has_handlers = self.server_links.server.is_some();
        if has_handlers && (self.stage == Stage::Ready || nodes.is_empty()) {
            nodes.push(self.me);
        }
        if let Some(target) = &target
            && nodes.iter().any(|node| self.serves(*node, target))
        {
            nodes.retain(|node| self.serves(*node, target));
        }
        if nodes.contains(&self.me) {
            return Some(self.me);
        }
        let earlier = self.server_links.chosen.get(&target).filter(|node| nodes.contains(node));
        let index = self.me.0.checked_rem(nodes.len() as u64)?;
        let node = *earlier.unwrap_or(&nodes[index as usize]);
        self.server_links.chosen.insert(target, node);
        Some(node)
    }

    pub(in crate::cluster) fn dial_server(&mut self, other_node: NodeId) -> Pipe {
        self.server_links.last_number += 1;
        let id = EndId { other_node, number: self.server_links.last_number, is_dialler: true };
        let (transport, pipe) = self.new_pipe(id);
        self.server_links.ends.insert(id, End { pipe, served: None });
        self.tell_other_end(id, ServerLinkNote::Open);
        transport
    }

    fn new_pipe(&self, id: EndId) -> (Pipe, PipeEnd) {
        let steps = self.steps.clone();
        pipe(move || steps.push(move |member, _| member.carry_server_output(id)))
    }

    fn tell_other_end(&mut self, id: EndId, note: ServerLinkNote) {
        let EndId { other_node, number, is_dialler } = id;
        self.send(other_node, Message::ServerLink { number, is_from_dialler: is_dialler, note });
    }

    pub(super) fn take_server_note(
        &mut self,
        from: NodeId,
        number: u64,
        is_from_dialler: bool,
        note: ServerLinkNote,
    ) {
        let id = EndId { other_node: from, number, is_dialler: !is_from_dialler };
        match (note, self.server_links.ends.get(&id)) {
            (ServerLinkNote::Open, _) => self.accept_server(id),
            (ServerLinkNote::Bytes(bytes), Some(end)) => end.pipe.receive(&bytes),
            (ServerLinkNote::Room(bytes), Some(end)) => end.pipe.add_room(bytes),
            (ServerLinkNote::Closed, Some(end)) => end.pipe.end(),
            (_, None) => {}
        }
    }

    fn accept_server(&mut self, id: EndId) {
        let Some(server) = &self.server_links.server else {
            return self.tell_other_end(id, ServerLinkNote::Closed);
        };
        let (transport, pipe) = self.new_pipe(id);
        let served = Some(server.serve_own_node(transport));
        self.server_links.ends.insert(id, End { pipe, served });
    }

    fn carry_server_output(&mut self, id: EndId) {
        let Some(end) = self.server_links.ends.get(&id) else { return };
        let taken = end.pipe.take();
        if !taken.output.is_empty() {
            self.tell_other_end(id, ServerLinkNote::Bytes(taken.output));
        }
        if taken.room > 0 {
            self.tell_other_end(id, ServerLinkNote::Room(taken.room));
        }
        if taken.is_shut {
            self.tell_other_end(id, ServerLinkNote::Closed);
            self.server_links.ends.remove(&id);
        }
    }

    pub(super) fn flush_server_links(&mut self) {
        for id in Vec::from_iter(self.server_links.ends.keys().copied()) {
            self.carry_server_output(id);
        }
    }

    /// Each connection then ends as if its socket had.
    pub(super) fn end_server_links_with(&mut self, node: NodeId) {
        self.server_links.ends.retain(|id, _| id.other_node != node);
    }
}
