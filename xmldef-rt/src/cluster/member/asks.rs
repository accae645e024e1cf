//! Waiting for another node's reply.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Member;
use crate::cluster::message::{Asker, Message, Question, Reply};
use crate::cluster::records::NodeId;
use crate::entity::EntityId;
use crate::node::Core;

/// How long a call that has been accepted may go unanswered. It may have moved on to a node that died.
const PATIENCE: Duration = Duration::from_secs(30);

type Then = Box<dyn FnOnce(&mut Member, &mut Core, Reply) + Send>;

#[derive(Default)]
pub(super) struct Asks {
    open: BTreeMap<u64, Ask>,
    last_number: u64,
    /// How many each entity has open.
    by_sender: FxHashMap<EntityId, usize>,
}

struct Ask {
    then: Then,
    sender: Option<EntityId>,
    /// The node that has it, as far as this one knows.
    holder: Option<NodeId>,
    /// Only a call has one, in the game's time, since a question stays with its node.
    deadline: Option<Duration>,
}

impl Asks {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn has_any_of(&self, sender: EntityId) -> bool {
        self.by_sender.contains_key(&sender)
    }

    /// For an ask that goes with a call.
    pub fn note_accepted(&mut self, ask: u64, by: NodeId, now: Duration) {
        if let Some(ask) = self.open.get_mut(&ask) {
            ask.holder = Some(by);
            ask.deadline = Some(now + PATIENCE);
        }
    }

    fn add(&mut self, ask: Ask) -> u64 {
        if let Some(sender) = ask.sender {
            *self.by_sender.entry(sender).or_default() += 1;
        }
        self.last_number += 1;
        self.open.insert(self.last_number, ask);
        self.last_number
    }

    fn remove(&mut self, number: u64) -> Option<Then> {
        let ask = self.open.remove(&number)?;
        if let Some(Entry::Occupied(mut count)) =
            ask.sender.map(|sender| self.by_sender.entry(sender))
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        Some(ask.then)
    }
}

impl Member {
    /// For a call whose reply `then` is to get.
    pub(super) fn new_asker(
        &mut self,
        sender: Option<EntityId>,
        then: impl FnOnce(&mut Self, &mut Core, Reply) + Send + 'static,
    ) -> Asker {
        let ask = self.asks.add(Ask { then: Box::new(then), sender, holder: None, deadline: None });
        Asker { node: self.me, ask }
    }

    /// `then` gets `Undelivered` if the node leaves first, and `Unknown` if it dies.
    pub(super) fn ask(
        &mut self,
        node: NodeId,
        question: Question,
        then: impl FnOnce(&mut Self, &mut Core, Reply) + Send + 'static,
    ) {
        let ask = self.asks.add(Ask {
            then: Box::new(then),
            sender: None,
            holder: Some(node),
            deadline: None,
        });
        if !self.send(node, Message::Question { ask, question }) {
            tracing::error!(%node, "something is too large to be sent to another node");
            self.send(self.me, Message::Answer { ask, reply: Reply::Undelivered });
        }
    }

    /// Asks each node, this one too.
    pub(super) fn ask_all(
        &mut self,
        question: impl Fn() -> Question,
        then: impl FnOnce(&mut Self, &mut Core, Vec<Reply>) + Send + 'static,
    ) {
        let mut nodes = Vec::from_iter(self.roster.others().map(|(node, _)| node));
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

    pub(super) fn fail_asks_of(&mut self, core: &mut Core, node: NodeId, has_left: bool) {
        let mut failed = Vec::new();
        for (number, ask) in self.asks.open.iter_mut().filter(|(_, ask)| ask.holder == Some(node)) {
            if has_left && ask.deadline.is_some() {
                // The call has gone on with its entity.
                ask.holder = None;
            } else {
                failed.push(*number);
            }
        }
        for number in failed {
            self.take_answer(
                core,
                number,
                if has_left { Reply::Undelivered } else { Reply::Unknown },
            );
        }
    }

    pub(super) fn expire_asks(&mut self, core: &mut Core) {
        self.renew_doubts();
        let now = core.game_time();
        let open = self.asks.open.iter();
        let expired = open.filter(|(_, ask)| ask.deadline.is_some_and(|deadline| now >= deadline));
        for number in Vec::from_iter(expired.map(|(number, _)| *number)) {
            self.take_answer(core, number, Reply::Unknown);
        }
    }
}
