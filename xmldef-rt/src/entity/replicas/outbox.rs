//! A client's calls on their way to the server.

use std::collections::VecDeque;

use crate::entity::record::CallHeader;

#[derive(Default)]
pub(crate) struct Outbox {
    pub(super) waiting: VecDeque<Vec<u8>>,
    /// Takes each call at once, so that no later route overtakes it.
    connection: Option<Connection>,
    /// Of the asks that the connection did not take.
    pub(super) unsent_tokens: Vec<u32>,
}

/// Says whether it has taken the call.
type Connection = Box<dyn Fn(&[u8]) -> bool + Send>;

impl Outbox {
    pub(super) fn send(&mut self, call: Vec<u8>) {
        let Some(send) = &self.connection else { return self.waiting.push_back(call) };
        if !send(&call) {
            self.give_up(&call);
        }
    }

    /// Forgets the connection, and the calls that wait for one.
    pub(super) fn disconnect(&mut self) {
        self.connection = None;
        while let Some(call) = self.waiting.pop_front() {
            self.give_up(&call);
        }
    }

    fn give_up(&mut self, call: &[u8]) {
        if let Some((CallHeader { token: Some(token), .. }, _)) = CallHeader::read(call) {
            self.unsent_tokens.push(token);
        }
    }
}

#[cfg(feature = "tokio")]
impl Outbox {
    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    /// Hands `connection` the calls that wait, and from now on each as it is made.
    pub fn connect(&mut self, connection: Connection) {
        self.connection = Some(connection);
        while let Some(call) = self.waiting.pop_front() {
            self.send(call);
        }
    }
}
