//! A client's calls on their way to the server.

use std::collections::VecDeque;

#[derive(Default)]
pub(crate) struct Outbox {
    pub(super) waiting: VecDeque<Vec<u8>>,
    /// Takes each call at once, so that no later route overtakes it.
    connection: Option<Connection>,
}

type Connection = Box<dyn Fn(&[u8]) + Send>;

impl Outbox {
    pub(super) fn send(&mut self, call: Vec<u8>) {
        match &self.connection {
            Some(send) => send(&call),
            None => self.waiting.push_back(call),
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
        for call in self.waiting.drain(..) {
            connection(&call);
        }
        self.connection = Some(connection);
    }
}
