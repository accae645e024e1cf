//! What the rules and the clients of all nodes have seen. It outlives the nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;

use super::Verdict;
use super::game::Avatar;
use crate::base::RowRef;
use crate::entity::EntityId;

#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Book>>);

#[derive(Default)]
pub struct Book {
    pub random: Rng,
    /// Whether entities do things of their own accord.
    pub is_busy: bool,
    /// The names of the spaces to which they travel.
    pub places: Vec<String>,
    /// The latest entity of each name, and the row of each avatar.
    pub targets: BTreeMap<String, Target>,
    pub rows: BTreeMap<String, RowRef<Avatar>>,
    /// By their numbers, which rise in the order of their sending.
    calls: Vec<Call>,
    last_run: BTreeMap<(Sender, EntityId), u32>,
    /// By avatar, the counts of its marks that have been answered.
    pub marks: BTreeMap<String, BTreeSet<u32>>,
    /// How many requests of clients and handlers have not ended.
    pub open_requests: usize,
    /// The connections that have ended, whose last calls may never have left.
    pub lost_connections: BTreeSet<usize>,
    /// By key of the shared data and by node, the values that its hook has been given.
    pub changes: BTreeMap<String, BTreeMap<usize, Vec<u32>>>,
    /// The values that a compare-and-set has been told it has set, and how many are unknown.
    pub swaps_won: Vec<u32>,
    pub swaps_unknown: usize,
    /// Whether the keys have been lost, so that an id may name two entities.
    pub ids_repeat: bool,
    pub tally: Tally,
    fault: Option<String>,
}

/// How often things have happened, so that a run cannot pass by doing nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub runs: usize,
    pub arrivals: usize,
    pub gifts: usize,
    pub payments: usize,
    pub refunds: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Avatar(EntityId),
    Crab(EntityId),
    Bank(EntityId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sender {
    Entity(EntityId),
    Connection(usize),
    /// The handlers of the node with this index.
    Node(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Response,
    Undelivered,
    Unknown,
}

#[derive(Debug)]
struct Call {
    sender: Sender,
    /// The node that waits for its answer, or for a client's, the gateway.
    asked_on: Option<usize>,
    target: Target,
    has_run: bool,
    ending: Option<Ending>,
}

impl Ledger {
    pub fn open(&self) -> MutexGuard<'_, Book> {
        self.0.lock().unwrap()
    }
}

impl Book {
    pub fn fail(&mut self, fault: String) {
        tracing::error!("{fault}");
        self.fault.get_or_insert(fault);
    }

    pub fn verdict(&self) -> Verdict {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Returns the call's number.
    pub fn send(&mut self, sender: Sender, target: Target, asked_on: Option<usize>) -> u32 {
        self.calls.push(Call { sender, asked_on, target, has_run: false, ending: None });
        self.calls.len() as u32 - 1
    }

    pub fn run(&mut self, number: u32, entity: EntityId) {
        self.tally.runs += 1;
        let call = &mut self.calls[number as usize];
        let has_run = std::mem::replace(&mut call.has_run, true);
        let last = self.last_run.insert((call.sender, entity), number);
        let (Target::Avatar(target) | Target::Crab(target) | Target::Bank(target)) = call.target;
        if target != entity {
            self.fail_call(number, "has run on another entity");
        } else if has_run {
            self.fail_call(number, "has run twice");
        } else if last > Some(number) && !self.ids_repeat {
            self.fail_call(number, "has run out of order");
        } else if call.ending == Some(Ending::Undelivered) {
            self.fail_call(number, "has run, though its sender was told that it would not");
        }
    }

    pub fn end(&mut self, number: u32, ending: Ending) {
        let call = &mut self.calls[number as usize];
        call.ending = Some(ending);
        if ending != Ending::Unknown && call.has_run != (ending == Ending::Response) {
            self.fail_call(number, "has had a false answer");
        }
    }

    pub fn has_run(&self, number: u32) -> bool {
        self.calls[number as usize].has_run
    }

    fn fail_call(&mut self, number: u32, what: &str) {
        self.fail(format!("the call {number} {what}: {:?}", self.calls[number as usize]));
    }

    /// An answered mark is stored, so no later one may count as far again.
    pub fn note_mark(&mut self, name: &str, count: u32) {
        if !self.marks.entry(name.into()).or_default().insert(count) {
            self.fail(format!("the mark {count} of {name} has been answered twice"));
        }
    }

    /// Every ask must end, unless its callback has gone with its node.
    pub fn check_asks(&self, is_running: impl Fn(usize) -> bool) -> Verdict {
        for (number, call) in self.calls.iter().enumerate() {
            let is_awaited = match call.sender {
                Sender::Connection(_) => call.asked_on.is_some(),
                _ => call.asked_on.is_some_and(&is_running),
            };
            if is_awaited && call.ending.is_none() {
                return Err(format!("the ask {number} has not ended: {call:?}"));
            }
        }
        Ok(())
    }

    /// For a run in which no node has died.
    pub fn check_that_none_is_lost(&self) -> Verdict {
        for (number, call) in self.calls.iter().enumerate() {
            if let Sender::Connection(connection) = call.sender
                && self.lost_connections.contains(&connection)
            {
                continue;
            }
            let is_answered = call.asked_on.is_none() || call.ending == Some(Ending::Response);
            if !call.has_run || !is_answered {
                return Err(format!("the call {number} is lost: {call:?}"));
            }
        }
        Ok(())
    }

    pub fn any_target(&mut self) -> Option<Target> {
        self.random.choice(self.targets.values()).copied()
    }

    pub fn any_avatar(&mut self) -> Option<(String, RowRef<Avatar>)> {
        self.random.choice(&self.rows).map(|(name, row)| (name.clone(), *row))
    }

    pub fn any_place(&mut self) -> String {
        self.random.choice(&self.places).unwrap().clone()
    }
}
