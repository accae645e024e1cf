//! A node's links to the others, and its own messages to itself.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::bus::Bus;
use super::link::Link;
use super::message::Message;
use super::records::NodeId;

pub(super) struct Network {
    me: NodeId,
    bus: Arc<dyn Bus>,
    links: BTreeMap<NodeId, Link>,
    /// The links that may have messages to be taken, and those that have something to send.
    unread: BTreeSet<NodeId>,
    unflushed: BTreeSet<NodeId>,
    to_itself: VecDeque<Message>,
    scratch: Vec<u8>,
}

impl Network {
    pub fn new(me: NodeId, bus: Arc<dyn Bus>) -> Self {
        Self {
            me,
            bus,
            links: BTreeMap::new(),
            unread: BTreeSet::new(),
            unflushed: BTreeSet::new(),
            to_itself: VecDeque::new(),
            scratch: Vec::new(),
        }
    }

    /// It is `false` if the message is too large for a link.
    pub fn send(&mut self, to: NodeId, message: Message) -> bool {
        if to == self.me {
            self.to_itself.push_back(message);
            return true;
        }
        self.scratch.clear();
        let bytes = postcard::to_extend(&message, mem::take(&mut self.scratch));
        self.scratch = bytes.expect("a message has only what postcard can write");
        self.unflushed.insert(to);
        let link = self.links.entry(to).or_insert_with(|| Link::new(self.me.0));
        link.push(&self.scratch).is_ok()
    }

    pub fn receive(&mut self, from: NodeId, datagram: Bytes, now: Duration) {
        self.links.entry(from).or_insert_with(|| Link::new(self.me.0)).receive(datagram, now);
        self.unread.insert(from);
        self.unflushed.insert(from);
    }

    pub fn next_message(&mut self) -> Option<(NodeId, Message)> {
        if let Some(message) = self.to_itself.pop_front() {
            return Some((self.me, message));
        }
        loop {
            let from = *self.unread.first()?;
            let Some(bytes) = self.links.get_mut(&from).and_then(Link::next_message) else {
                if self.links.get(&from).is_some_and(Link::is_broken) {
                    tracing::error!(%from, "a node's stream makes no sense, so it is not heard");
                }
                self.unread.remove(&from);
                continue;
            };
            match postcard::from_bytes(&bytes) {
                Ok(message) => return Some((from, message)),
                Err(error) => tracing::error!(%from, %error, "a node's message cannot be read"),
            }
        }
    }

    pub fn has_own_messages(&self) -> bool {
        !self.to_itself.is_empty()
    }

    pub fn has_output(&self) -> bool {
        !self.unflushed.is_empty()
    }

    /// Notes the links on which something is to be sent again.
    pub fn watch_time(&mut self, now: Duration) {
        for (node, link) in &self.links {
            if link.needs_flush(now) {
                self.unflushed.insert(*node);
            }
        }
    }

    pub fn flush(&mut self, now: Duration) {
        for node in mem::take(&mut self.unflushed) {
            if let Some(link) = self.links.get_mut(&node) {
                link.flush(now, |datagram| self.bus.publish(node.0, datagram));
            }
        }
    }

    /// The nodes that it has had to do with.
    pub fn peers(&self) -> Vec<NodeId> {
        self.links.keys().copied().collect()
    }

    /// Whether all that was sent to the node has arrived.
    pub fn is_settled(&self, node: NodeId) -> bool {
        self.links.get(&node).is_none_or(Link::is_settled)
    }

    pub fn drop_link(&mut self, node: NodeId) {
        self.links.remove(&node);
    }
}
