//! A node's links to the others, and its own messages to itself.
//!
//! Only a `Hello` goes to a node that has not been heard from. One that has been heard from says
//! goodbye if it leaves, so a node that is gone with no goodbye has either died or run nothing of ours.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use super::bus::Bus;
use super::link::Link;
use super::message::Message;
use super::records::NodeId;

pub(super) struct Network {
    me: NodeId,
    bus: Arc<dyn Bus>,
    /// At most what a link takes.
    max_message: usize,
    links: BTreeMap<NodeId, Link>,
    /// The nodes of which a message has been taken.
    acquainted: FxHashSet<NodeId>,
    /// The encoded messages that wait for the answer to each `Hello`.
    held: BTreeMap<NodeId, Vec<Vec<u8>>>,
    /// The links that may have messages to be taken, and those that have something to send.
    unread: BTreeSet<NodeId>,
    unflushed: BTreeSet<NodeId>,
    to_itself: VecDeque<Message>,
    scratch: Vec<u8>,
}

impl Network {
    pub fn new(me: NodeId, bus: Arc<dyn Bus>, max_message: usize) -> Self {
        Self {
            me,
            bus,
            max_message,
            links: BTreeMap::new(),
            acquainted: FxHashSet::default(),
            held: BTreeMap::new(),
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
        let bytes = encode(&message, mem::take(&mut self.scratch));
        if bytes.len() > self.max_message {
            return false;
        }
        if self.acquainted.contains(&to) {
            self.push(to, &bytes);
            self.scratch = bytes;
            return true;
        }
        if !self.held.contains_key(&to) {
            self.push(to, &encode(&Message::Hello, Vec::new()));
        }
        self.held.entry(to).or_default().push(bytes);
        true
    }

    /// Sends a node's last message, which is small, and all that is held before it, with no wait
    /// for a `Welcome`.
    pub fn send_last(&mut self, to: NodeId, message: &Message) {
        self.release_held(to);
        self.push(to, &encode(message, Vec::new()));
    }

    fn push(&mut self, to: NodeId, bytes: &[u8]) {
        self.link_to(to).push(bytes).expect("it is small, or its length has been checked");
    }

    fn release_held(&mut self, to: NodeId) {
        for bytes in self.held.remove(&to).unwrap_or_default() {
            self.push(to, &bytes);
        }
    }

    /// The link to a node, which the next flush will look at.
    fn link_to(&mut self, node: NodeId) -> &mut Link {
        self.unflushed.insert(node);
        self.links.entry(node).or_insert_with(|| Link::new(self.me.0))
    }

    /// Whether the node may have had any message of this one but a `Hello`.
    pub fn is_acquainted_with(&self, node: NodeId) -> bool {
        self.acquainted.contains(&node)
    }

    pub fn receive(&mut self, from: NodeId, datagram: Bytes, now: Duration) {
        self.link_to(from).receive(datagram, now);
        self.unread.insert(from);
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
            if self.acquainted.insert(from) {
                self.release_held(from);
            }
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
        self.acquainted.remove(&node);
        self.held.remove(&node);
    }
}

/// Encodes a message into `buffer`, in place of what that holds.
fn encode(message: &Message, mut buffer: Vec<u8>) -> Vec<u8> {
    buffer.clear();
    postcard::to_extend(message, buffer).expect("a message has only what postcard can write")
}
