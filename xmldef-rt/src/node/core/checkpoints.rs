//! Writing all that has changed as one transaction, one at a time, and telling those who wait for it.
//!
//! While one is in flight, later changes are only marks on their entities. So they merge, and an
//! outage takes no more memory than the entities that it touches.

use std::mem;
use std::time::{Duration, Instant};

use super::Core;
use crate::entity::world::HeldAnswer;
use crate::node::error::{NodeError, NodeErrorKind};
use crate::node::job::{Reply, Rule, Value};
use crate::node::registry::{Checkpoint, Departures, Registry};
use crate::store::StoreError;

/// For how long new inputs wait, so that the calls to rows that are under way can end.
const MAX_HOLD: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Checkpoints {
    is_in_flight: bool,
    /// When the last one was taken, and when the last one that has landed was.
    taken_at: Duration,
    durable_at: Duration,
    /// Since when one has been due, but has waited for calls to rows.
    put_off_since: Option<Duration>,
    /// Those who wait for the next.
    waiters: Vec<Waiter>,
    is_in_outage: bool,
}

pub(super) enum Waiter {
    Rule(Rule),
    Handler(Reply, Value),
    Client(HeldAnswer),
}

impl Checkpoints {
    pub fn wait(&mut self, waiter: Waiter) {
        self.waiters.push(waiter);
    }
}

impl Core {
    /// Whether the game stands still, so that no input may run.
    pub fn is_paused(&self) -> bool {
        self.checkpoints.is_in_outage || self.is_holding_inputs()
    }

    pub(super) fn is_in_outage(&self) -> bool {
        self.checkpoints.is_in_outage
    }

    /// How old the world in the database is.
    pub(super) fn checkpoint_lag(&self) -> Duration {
        self.now.saturating_sub(self.checkpoints.durable_at)
    }

    /// Calls to rows could follow one another so closely that no checkpoint ever came between.
    fn is_holding_inputs(&self) -> bool {
        let Some(since) = self.checkpoints.put_off_since else { return false };
        let period = self.settings.checkpoint.max(MAX_HOLD) + MAX_HOLD;
        let within_period = self.now.saturating_sub(since).as_millis() % period.as_millis();
        within_period >= (period - MAX_HOLD).as_millis()
    }

    pub(super) fn watch_outage(&mut self) {
        let checkpoints = &mut self.checkpoints;
        let due_at = if checkpoints.is_in_flight {
            Some(checkpoints.taken_at)
        } else {
            checkpoints.put_off_since
        };
        let is_in_outage =
            due_at.is_some_and(|at| self.now.saturating_sub(at) >= self.settings.max_outage);
        match (mem::replace(&mut checkpoints.is_in_outage, is_in_outage), is_in_outage) {
            (false, true) => tracing::error!(
                "no checkpoint has landed for {:?}, so the game pauses until one does",
                self.settings.max_outage
            ),
            (true, false) => tracing::warn!("the database is back, and the game goes on"),
            _ => {}
        }
    }

    pub(super) fn checkpoint_if_due(&mut self) {
        let is_time =
            self.now.saturating_sub(self.checkpoints.taken_at) >= self.settings.checkpoint;
        if is_time || !self.checkpoints.waiters.is_empty() {
            self.checkpoint();
        }
    }

    /// Takes the checkpoint that has waited for calls to rows, now that the last has been made.
    pub(super) fn checkpoint_if_put_off(&mut self) {
        if self.checkpoints.put_off_since.is_some() {
            self.checkpoint();
        }
    }

    /// Takes a checkpoint, unless one is in flight or it must wait for a call to a row.
    pub fn checkpoint(&mut self) {
        if self.checkpoints.is_in_flight || self.failure.is_some() {
            return;
        }
        // A request that is not yet known may be a deletion, or a call to a row.
        self.settle();
        if self.loads.has_calls() || self.world.has_host_news() {
            self.checkpoints.put_off_since.get_or_insert(self.now);
            return;
        }
        self.checkpoints.put_off_since = None;
        self.checkpoints.taken_at = self.now;
        let start = Instant::now();
        let store = self.database.store();
        let Checkpoint { transaction, departures } =
            Registry::beside(&mut self.world, |registry, world| registry.checkpoint(world, store));
        let in_flight = self.monitor.checkpoint_taken(start, transaction.row_count());
        let waiters = mem::take(&mut self.checkpoints.waiters);
        if transaction.row_count() == 0 {
            return self.land(departures, waiters);
        }
        self.checkpoints.is_in_flight = true;
        self.database.commit(transaction, |core, outcome| match outcome {
            Ok(()) => {
                in_flight.landed();
                core.land(departures, waiters);
            }
            Err(error) => core.fail(&error),
        });
    }

    /// Whether a checkpoint has been taken, or is due, and has not landed.
    pub fn owes_checkpoint(&self) -> bool {
        self.checkpoints.is_in_flight || self.checkpoints.put_off_since.is_some()
    }

    fn land(&mut self, departures: Departures, waiters: Vec<Waiter>) {
        self.checkpoints.is_in_flight = false;
        self.checkpoints.durable_at = self.checkpoints.taken_at;
        self.watch_outage();
        self.registry_mut().depart(departures);
        for waiter in waiters {
            match waiter {
                Waiter::Rule(rule) => _ = self.world.turn(rule),
                Waiter::Handler(reply, value) => _ = reply.send(Ok(value)),
                Waiter::Client(answer) => self.world.send_answer(&answer),
            }
        }
    }

    /// The live world now holds what the database never will, so no later checkpoint could be whole.
    fn fail(&mut self, error: &StoreError) {
        let reason = format!("a checkpoint cannot be written, so the node has stopped: {error}");
        tracing::error!("{reason}");
        self.failure = Some(NodeError::new(NodeErrorKind::Stopped, reason));
    }
}
