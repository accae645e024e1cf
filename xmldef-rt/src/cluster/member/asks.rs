//! Waiting for another node's reply.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::Member;
use crate::cluster::message::{Asker, Message, Question, Reply};
use crate::cluster::records::NodeId;
use crate::node::Core;

/// How long a call that has been accepted may go unanswered. It may have moved on to a node that died.
const PATIENCE: Duration = Duration::from_secs(30);

type Then = Box<dyn FnOnce(&mut Member, &mut Core, Reply) + Send>;

#[derive(Default)]
pub(super) struct Asks {
    open: BTreeMap<u64, Ask>,
    last_number: u64,
}

struct Ask {
    then: Then,
    /// The node that has it, as far as this one knows.
    holder: Option<NodeId>,
    /// Only a call has one, in the game's time, since a question stays with its node.
    deadline: Option<Duration>,
}

impl Asks {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// For an ask that goes with a call.
    pub fn note_accepted(&mut self, ask: u64, by: NodeId, now: Duration) {
        if let Some(ask) = self.open.get_mut(&ask) {
            ask.holder = Some(by);
            ask.deadline = Some(now + PATIENCE);
        }
    }

    fn add(&mut self, ask: Ask) -> u64 {
        self.last_number += 1;
        self.open.insert(self.last_number, ask);
        self.last_number
    }

    fn remove(&mut self, number: u64) -> Option<Then> {
        self.open.remove(&number).map(|ask| ask.then)
    }
}

impl Member {
    /// For a call whose reply `then` is to get.
    pub(super) fn new_asker(
        &mut self,
        then: impl FnOnce(&mut Self, &mut Core, Reply) + Send + 'static,
    ) -> Asker {
        let ask = self.asks.add(Ask { then: Box::new(then), holder: None, deadline: None });
        Asker { node: self.me, ask }
    }

    /// `then` gets `Undelivered` if the question is too large or the node leaves first, and `Unknown`
    /// if the node dies.
    pub(super) fn ask(
        &mut self,
        node: NodeId,
        question: Question,
        then: impl FnOnce(&mut Self, &mut Core, Reply) + Send + 'static,
    ) {
        let ask = self.asks.add(Ask { then: Box::new(then), holder: Some(node), deadline: None });
        if !self.send(node, Message::Question { ask, question }) {
            tracing::error!(%node, "something is too large to be sent to another node");
            self.send(self.me, Message::Answer { ask, reply: Reply::Undelivered });
        }
    }

    /// Asks each node that may be there, this one too.
    pub(super) fn ask_all(
        &mut self,
        question: impl Fn() -> Question,
        then: impl FnOnce(&mut Self, &mut Core, Vec<Reply>) + Send + 'static,
    ) {
        let mut nodes = self.roster.possible_others();
        nodes.push(self.me);
        let count = nodes.len();
        let poll = Arc::new(Mutex::new((Vec::new(), Some(then))));
        for node in nodes {
            let poll = poll.clone();
            self.ask(node, question(), move |member, core, reply| {
                let (replies, then) = &mut *poll.lock().unwrap_or_else(PoisonError::into_inner);
                replies.push(reply);
                if let Some(then) = then.take_if(|_| replies.len() == count) {
                    then(member, core, std::mem::take(replies));
                }
            });
        }
    }

    /// An asker on this node is told at once.
    pub(super) fn answer(&mut self, core: &mut Core, asker: Asker, reply: Reply) {
        if asker.node == self.me {
            return self.take_answer(core, asker.ask, reply);
        }
        if !self.send(asker.node, Message::Answer { ask: asker.ask, reply }) {
            tracing::error!(node = %asker.node, "an answer is too large to be sent to another node");
            self.send(asker.node, Message::Answer { ask: asker.ask, reply: Reply::Unknown });
        }
    }

    pub(super) fn take_answer(&mut self, core: &mut Core, ask: u64, reply: Reply) {
        match (self.asks.remove(ask), reply) {
            (Some(then), reply) => then(self, core, reply),
            // It has come too late, and its entity stands still until it is back.
            (None, Reply::Loan(lender, loan)) => self.return_unused(lender, &loan),
            (None, _) => {}
        }
    }

    /// For a node that is gone. If the outcome is known, it has begun nothing that it has not
    /// accepted or answered.
    pub(super) fn fail_asks_of(&mut self, core: &mut Core, node: NodeId, is_outcome_known: bool) {
        let mut failed = Vec::new();
        for (number, ask) in self.asks.open.iter_mut().filter(|(_, ask)| ask.holder == Some(node)) {
            if is_outcome_known && ask.deadline.is_some() {
                // The call has gone on with its entity.
                ask.holder = None;
            } else {
                failed.push(*number);
            }
        }
        for number in failed {
            let reply = if is_outcome_known { Reply::Undelivered } else { Reply::Unknown };
            self.take_answer(core, number, reply);
        }
    }

    pub(super) fn expire_asks(&mut self, core: &mut Core) {
        let now = core.game_time();
        let open = self.asks.open.iter();
        let expired = open.filter(|(_, ask)| ask.deadline.is_some_and(|deadline| now >= deadline));
        for number in Vec::from_iter(expired.map(|(number, _)| *number)) {
            self.take_answer(core, number, Reply::Unknown);
        }
    }
}
