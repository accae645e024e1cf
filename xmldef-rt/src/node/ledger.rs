//! What a node knows of the table of durable calls: what its checkpoints write there, and who has calls to read.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::job::RowKey;
use crate::entity::EntityId;
use crate::entity::world::{DurableCall, WaitTicket};
use crate::store::Transaction;
use crate::store::hosting::StoredCall;

#[derive(Default)]
pub(crate) struct Ledger {
    /// For the next checkpoint.
    next: Batch,
    /// Of the checkpoint that is in flight.
    in_flight: Batch,
    /// Only a row with something under way has one.
    pub inboxes: BTreeMap<RowKey, Inbox>,
    /// The calls to entities that are not in this world, whose rows the node has yet to ask for.
    pub unfound: Vec<UnfoundCall>,
    /// By token, what is known of the rows that the node has asked for.
    pub searches: FxHashMap<i64, Search>,
    /// The rows that a checkout has found not to exist.
    pub missing: Vec<RowKey>,
}

#[derive(Default)]
struct Batch {
    added: Vec<StoredCall>,
    /// The receiver of each added call that is to be delivered.
    receivers: Vec<RowKey>,
    /// Each call's receiver and id.
    removed: Vec<(RowKey, i64)>,
    /// The rows whose turns have added or removed calls.
    authors: BTreeSet<RowKey>,
    tickets: Vec<WaitTicket>,
    is_urgent: bool,
}

/// The stored calls of one row.
#[derive(Default)]
pub(crate) struct Inbox {
    /// How many this node has added that have not landed.
    unlanded: usize,
    /// From when it is to be read, if the table may hold calls that no read has seen.
    pub due_at: Option<Duration>,
    pub is_reading: bool,
    /// Whether the last read has left calls behind. The next then waits until its removals have landed.
    pub is_behind: bool,
    /// The calls that have been dealt with, and whose removal has not landed.
    pub taken: FxHashSet<i64>,
    /// The failed calls whose `call_failed` was undone.
    pub stuck: FxHashMap<i64, Backoff>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Backoff {
    pub attempts: u32,
    pub retry_at: Duration,
}

pub(crate) struct UnfoundCall {
    pub entity: EntityId,
    pub call: DurableCall,
    /// Stands for the receiver's row in the failure that is stored meanwhile. An unstored sender has none.
    pub token: Option<i64>,
}

pub(crate) struct Search {
    pub started_at: Duration,
    /// The call's receiver and method, once its row is known.
    pub found: Option<(RowKey, String)>,
}

impl Inbox {
    fn may_hold_calls(&self) -> bool {
        self.unlanded > 0 || self.due_at.is_some() || self.is_reading
    }

    pub fn is_idle(&self) -> bool {
        !self.may_hold_calls() && self.taken.is_empty() && self.stuck.is_empty()
    }
}

impl Ledger {
    pub fn inbox(&mut self, row: RowKey) -> &mut Inbox {
        self.inboxes.entry(row).or_default()
    }

    /// Whether a stored call may wait for `row`, which a later call must not pass.
    pub fn may_hold_calls(&self, row: RowKey) -> bool {
        self.inboxes.get(&row).is_some_and(Inbox::may_hold_calls)
    }

    /// Adds a call to the next checkpoint. `receiver` is to collect it once that has landed.
    pub fn add(&mut self, call: StoredCall, receiver: Option<RowKey>, author: Option<RowKey>) {
        if let Some(receiver) = receiver {
            self.inbox(receiver).unlanded += 1;
            self.next.receivers.push(receiver);
        }
        self.next.added.push(call);
        self.next.authors.extend(author);
        self.next.is_urgent = true;
    }

    /// Removes a call of `receiver` in the next checkpoint.
    pub fn remove(&mut self, receiver: RowKey, id: i64) {
        self.inbox(receiver).taken.insert(id);
        self.next.removed.push((receiver, id));
        self.next.authors.insert(receiver);
    }

    /// Keeps a client's ticket until the next checkpoint has landed.
    pub fn hold(&mut self, ticket: WaitTicket) {
        self.next.tickets.push(ticket);
        self.next.is_urgent = true;
    }

    pub fn hurry(&mut self) {
        self.next.is_urgent = true;
    }

    /// Whether the next checkpoint should be taken soon.
    pub fn is_urgent(&self) -> bool {
        self.next.is_urgent
    }

    /// Adds the calls to the checkpoint that is being taken, and returns the rows that it must save too.
    pub fn write_to(&mut self, transaction: &mut Transaction) -> BTreeSet<RowKey> {
        self.in_flight = mem::take(&mut self.next);
        for (_, id) in &self.in_flight.removed {
            transaction.remove_call(*id);
        }
        for call in mem::take(&mut self.in_flight.added) {
            transaction.add_call(call);
        }
        mem::take(&mut self.in_flight.authors)
    }

    /// Notes that the checkpoint has landed, and returns the rows for which it has stored calls.
    pub fn land(&mut self) -> BTreeSet<RowKey> {
        let landed = mem::take(&mut self.in_flight);
        for (receiver, id) in landed.removed {
            self.inbox(receiver).taken.remove(&id);
        }
        for receiver in &landed.receivers {
            self.inbox(*receiver).unlanded -= 1;
        }
        BTreeSet::from_iter(landed.receivers)
    }
}
