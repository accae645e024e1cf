//! A client's calls on their way to the server.

use std::collections::VecDeque;

#[derive(Default)]
pub(crate) struct Outbox {
    pub waiting: VecDeque<Vec<u8>>,
    /// Sends a call at once, so that no later route overtakes it, and says whether it could.
    pub connection: Option<Connection>,
}

type Connection = Box<dyn Fn(&[u8]) -> bool + Send>;

impl Outbox {
    pub(super) fn send(&mut self, call: Vec<u8>) {
        let is_sent =
            self.waiting.is_empty() && self.connection.as_ref().is_some_and(|send| send(&call));
        if !is_sent {
            self.waiting.push_back(call);
        }
    }
}
