//! Delivering the stored calls of durable methods, each exactly once.
//!
//! A call that has landed is *announced* to the holder of its row, which *collects* it: it reads the
//! row's calls, runs each as a turn, and removes it in the checkpoint that has its effects. A row has
//! one read at a time, and only that read's answer runs its calls. So the calls that were taken when
//! a read began are all that it can give a second time.

use std::mem;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Core;
use super::errands::Errand;
use crate::entity::world::{Callee, DurableCall, Failure};
use crate::entity::{EntityId, FailedCall, World, side};
use crate::node::error::{NodeErrorKind, Result};
use crate::node::job::{Job, RowKey, Target};
use crate::node::registry::{Presence, Registry};
use crate::store::Store;
use crate::store::hosting::{CallState, StoredCall};

/// How many new calls of one row a read gives.
const PAGE: usize = 256;

const SWEEP_PERIOD: Duration = Duration::from_secs(5);
const ROWS_PER_SWEEP: usize = 4096;

/// A server that is started twice fails when it listens, and must not have taken the first one's rows by then.
const START_DELAY: Duration = Duration::from_secs(1);

/// How long after a read has failed the next is made.
const READ_RETRY: Duration = Duration::from_secs(1);

/// The longest wait before a `call_failed` that was undone runs again.
const LONGEST_BACKOFF: Duration = Duration::from_secs(600);

/// How long a call waits for the row of its entity to be found, before it fails.
const LONGEST_SEARCH: Duration = Duration::from_secs(60);

/// How many checkpoints' calls a node that stops still delivers. Calls that cause calls could go on for ever.
const MAX_STOPPING_ROUNDS: usize = 32;

/// Finds the calls whose announcement was lost.
#[derive(Default)]
pub(crate) struct Sweeper {
    /// Whether there is a table of calls.
    is_enabled: bool,
    /// Whether this node sweeps. One node of a cluster is enough.
    pub is_on_duty: bool,
    /// Before this time no call is looked for that nobody has announced.
    opens_at: Duration,
    next_at: Duration,
    is_sweeping: bool,
    stopping_rounds: usize,
}

/// A read of one row's calls.
struct Reading {
    row: RowKey,
    /// `None` for a row that does not exist.
    tenure: Option<u64>,
    /// The calls that the read may see though they have been dealt with.
    taken: FxHashSet<i64>,
    limit: usize,
}

impl Core {
    /// Turns stored calls on. The store must have [prepared](Store::prepare_calls) their table.
    ///
    /// A lone node on a real clock `waits` before it claims any row for them.
    pub fn enable_calls(&mut self, waits: bool) {
        let opens_at = if waits { START_DELAY } else { Duration::ZERO };
        self.sweeper = Sweeper {
            is_enabled: true,
            is_on_duty: true,
            opens_at,
            next_at: opens_at,
            ..Sweeper::default()
        };
    }

    /// Has the holder of `row` collect its calls. A lone node checks the row out, and each load collects.
    pub fn announce_calls(&mut self, row: RowKey) {
        if self.registry().live(row).is_some() {
            return self.collect_calls(row);
        }
        if self.is_clustered {
            return self.errands.push(Errand::AnnounceCalls(row));
        }
        let note_failure = move |world: &mut World, found: Result<EntityId>| match found {
            Ok(_) => {}
            Err(error) if error.kind() == NodeErrorKind::NotFound => {
                Registry::of_mut(world).ledger.missing.push(row);
            }
            Err(error) => {
                tracing::error!(%error, "durable calls wait for an entity that does not load")
            }
        };
        self.checkout(Target::Row(row), Job::Rule(Box::new(note_failure)));
    }

    /// Runs the stored calls of a row that is live here, as soon as it may.
    pub fn collect_calls(&mut self, row: RowKey) {
        self.touch(row);
        self.registry_mut().ledger.inbox(row).due_at = Some(Duration::ZERO);
        self.read_if_due(row);
    }

    /// For an entity that is about to start. No call runs on it until those that are stored have.
    pub(super) fn expect_calls(&mut self, row: RowKey) {
        if self.sweeper.is_enabled {
            let opens_at = self.sweeper.opens_at;
            self.registry_mut().ledger.inbox(row).due_at.get_or_insert(opens_at);
        }
    }

    /// Announces the calls of the checkpoint that has landed.
    pub(super) fn land_calls(&mut self) {
        let receivers = self.registry_mut().ledger.land();
        if self.is_stopping && !receivers.is_empty() {
            self.sweeper.stopping_rounds += 1;
        }
        if self.sweeper.stopping_rounds > MAX_STOPPING_ROUNDS {
            return;
        }
        // First, as a load runs rules, whose calls must not pass these.
        for row in &receivers {
            if self.registry().live(*row).is_some() {
                self.collect_calls(*row);
            }
        }
        for row in receivers {
            if self.registry().live(row).is_none() {
                self.announce_calls(row);
            }
        }
    }

    /// Starts the reads and the searches that are due.
    pub(super) fn tend_calls(&mut self) {
        if !self.sweeper.is_enabled || self.is_starting {
            return;
        }
        self.start_searches();
        for row in mem::take(&mut self.registry_mut().ledger.missing) {
            self.fail_calls_to(row);
        }
        let inboxes = &mut self.registry_mut().ledger.inboxes;
        inboxes.retain(|_, inbox| !inbox.is_idle());
        let due = inboxes.iter().filter(|(_, inbox)| inbox.due_at.is_some());
        for row in Vec::from_iter(due.map(|(row, _)| *row)) {
            self.read_if_due(row);
        }
        if self.now >= self.sweeper.next_at && !self.is_stopping {
            self.sweeper.next_at = self.now + SWEEP_PERIOD;
            self.forget_stale();
            self.sweep();
        }
    }

    fn read_if_due(&mut self, row: RowKey) {
        let now = self.now;
        let is_live = self.registry().live(row).is_some();
        let may_read = !self.is_starting;
        let inbox = self.registry_mut().ledger.inbox(row);
        if !is_live {
            // Its next load collects, and at the latest a sweep brings that about.
            inbox.due_at = None;
            return;
        }
        let is_due = inbox.due_at.is_some_and(|due_at| due_at <= now);
        let awaits_removals = inbox.is_behind && !inbox.taken.is_empty();
        if may_read && is_due && !inbox.is_reading && !awaits_removals {
            inbox.due_at = None;
            self.read_calls(row);
        }
    }

    /// Fails the calls to a row that does not exist. Two nodes must not do this for one row at once.
    pub fn fail_calls_to(&mut self, row: RowKey) {
        if self.tenure_of(row).is_none() && !self.registry_mut().ledger.inbox(row).is_reading {
            self.read_calls(row);
        }
    }

    fn tenure_of(&self, row: RowKey) -> Option<u64> {
        let resident = self.registry().residents.get(&row)?;
        if let Presence::Deleted(_) = resident.presence { None } else { Some(resident.tenure) }
    }

    fn read_calls(&mut self, row: RowKey) {
        let tenure = self.tenure_of(row);
        let table = self.registry().table(row.kind).clone();
        let ledger = &mut self.registry_mut().ledger;
        let held_back = ledger.searches.len() + ledger.unfound.len();
        let inbox = ledger.inbox(row);
        inbox.is_reading = true;
        let limit = PAGE + inbox.taken.len() + inbox.stuck.len() + held_back;
        let reading = Reading { row, tenure, taken: inbox.taken.clone(), limit };
        let read = |store: &Store| store.calls_to(&[(table, row.id)], limit);
        self.database.read(read, move |core, found| {
            match found {
                Ok(calls) => core.take_calls(&reading, calls),
                Err(error) => {
                    tracing::debug!(%error, "durable calls cannot be read");
                    let retry_at = core.now + READ_RETRY;
                    core.registry_mut().ledger.inbox(row).due_at = Some(retry_at);
                }
            }
            core.registry_mut().ledger.inbox(row).is_reading = false;
        });
    }

    fn take_calls(&mut self, reading: &Reading, calls: Vec<(i64, StoredCall)>) {
        let row = reading.row;
        let is_behind = calls.len() >= reading.limit;
        let mut has_more = is_behind;
        // A failure whose search has not begun would not be held back.
        self.start_searches();
        for (id, call) in calls {
            if reading.taken.contains(&id) {
                continue;
            }
            // An earlier call may have ended the entity, too.
            let entity = self.registry().live(row);
            if self.tenure_of(row) != reading.tenure || entity.is_some() != reading.tenure.is_some()
            {
                has_more = true;
                break;
            }
            match (entity, &call.state) {
                (Some(entity), CallState::Call) => self.run_call(row, entity, id, call),
                (Some(entity), _) => self.report_failure(row, entity, id, call),
                (None, _) => self.fail_call_to_missing(row, id, call),
            }
        }
        let ledger = &mut self.registry_mut().ledger;
        ledger.inbox(row).is_behind = is_behind;
        if is_behind {
            ledger.hurry();
        }
        if has_more && reading.tenure.is_some() {
            self.announce_calls(row);
        }
    }

    fn run_call(&mut self, row: RowKey, entity: EntityId, id: i64, stored: StoredCall) {
        let entity_type = &self.world.model().types[row.kind];
        let is_of_base =
            |position: &usize| entity_type.methods[*position].address.side == side::BASE;
        let outcome = match entity_type.method(&stored.method).filter(is_of_base) {
            Some(position) => {
                let call = DurableCall {
                    kind: row.kind,
                    callee: Callee::Row(row.id.0),
                    position,
                    arguments: stored.arguments.clone(),
                    sender: None,
                };
                self.world.run_stored_call(entity, &call)
            }
            None => Err(Failure::because("there is no such method")),
        };
        self.registry_mut().ledger.remove(row, id);
        if let Err(failure) = outcome {
            self.store_failure(stored, failure);
        }
    }

    fn fail_call_to_missing(&mut self, row: RowKey, id: i64, stored: StoredCall) {
        self.registry_mut().ledger.remove(row, id);
        if stored.state == CallState::Call {
            return self.store_failure(stored, Failure::because("there is no such row"));
        }
        let failed = self.failed_call(stored.clone());
        tracing::error!(
            "{failed}. Its sender, {}, is gone, so it stays as a dead call",
            self.describe(row)
        );
        // A dead call names its two ends as the call did.
        let dead = StoredCall {
            receiver: stored.sender.unwrap_or_else(|| stored.receiver.clone()),
            sender: Some(stored.receiver),
            state: CallState::Dead,
            ..stored
        };
        self.registry_mut().ledger.add(dead, None, None);
    }

    fn store_failure(&mut self, stored: StoredCall, failure: Failure) {
        Registry::beside(&mut self.world, |registry, world| {
            registry.store_failure(world, stored, failure);
        });
    }

    /// Tells the sender in `row` of a call that has failed, unless that is held back or has found its receiver.
    fn report_failure(&mut self, row: RowKey, entity: EntityId, id: i64, news: StoredCall) {
        let now = self.now;
        let token = news.sender.as_ref().map_or(0, |receiver| receiver.row.0);
        let ledger = &mut self.registry_mut().ledger;
        if let Some(search) = ledger.searches.get_mut(&token) {
            if let Some((receiver, method)) = search.found.take() {
                ledger.searches.remove(&token);
                self.revive_call(row, id, news, receiver, method);
            }
            return;
        }
        let mut backoff = ledger.inbox(row).stuck.get(&id).copied().unwrap_or_default();
        if now < backoff.retry_at {
            return;
        }
        let failed = self.failed_call(news);
        if self.world.run_call_failed(entity, failed.clone()) {
            let ledger = &mut self.registry_mut().ledger;
            ledger.inbox(row).stuck.remove(&id);
            ledger.remove(row, id);
            return;
        }
        let delay = SWEEP_PERIOD.saturating_mul(2u32.saturating_pow(backoff.attempts));
        let delay = delay.min(LONGEST_BACKOFF);
        tracing::error!(
            "`call_failed` of {} was undone, and runs again in {delay:?}: {failed}",
            self.describe(row)
        );
        backoff.attempts = backoff.attempts.saturating_add(1);
        backoff.retry_at = now + delay;
        self.registry_mut().ledger.inbox(row).stuck.insert(id, backoff);
    }

    fn failed_call(&self, news: StoredCall) -> FailedCall {
        let error = if let CallState::Failed { error } = news.state { error } else { None };
        let row = news.sender.as_ref().map(|receiver| receiver.row.0).filter(|number| *number > 0);
        let reason = if error.is_some() {
            "the method refused"
        } else if row.is_some() {
            "its turn was undone, or there is no such row or method"
        } else {
            "its entity has ended"
        };
        FailedCall {
            model: self.world.model().clone(),
            receiver: news.sender.map(|receiver| receiver.entity).unwrap_or_default(),
            row,
            method: news.method,
            arguments: news.arguments,
            error,
            reason: reason.into(),
        }
    }

    /// Forgets the searches that nobody has answered or used, and the backoffs of rows that have gone.
    fn forget_stale(&mut self) {
        let now = self.now;
        let Registry { ledger, residents, .. } = self.registry_mut();
        ledger.searches.retain(|_, search| now < search.started_at + LONGEST_SEARCH);
        for (row, inbox) in &mut ledger.inboxes {
            if !residents.contains_key(row) {
                inbox.stuck.clear();
            }
        }
    }

    fn sweep(&mut self) {
        if !self.sweeper.is_on_duty || self.sweeper.is_sweeping {
            return;
        }
        self.sweeper.is_sweeping = true;
        let read = |store: &Store| store.called_rows(Duration::ZERO, ROWS_PER_SWEEP);
        self.database.read(read, |core, found| {
            core.sweeper.is_sweeping = false;
            for address in found.unwrap_or_default() {
                if let Some(row) = core.world.row_at(&address) {
                    core.announce_calls(row);
                }
            }
        });
    }
}
