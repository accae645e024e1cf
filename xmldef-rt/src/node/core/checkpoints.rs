//! Writing all that has changed as one transaction, one at a time, and telling those who wait for it.
//!
//! While one is in flight, later changes are only marks on their entities. So they merge, and an
//! outage takes no more memory than the entities that it touches.

use std::mem;
use std::time::{Duration, Instant};

use super::{Core, Step};
use crate::connection::Status;
use crate::entity::ClientId;
use crate::entity::world::{HeldAnswer, HostNews};
use crate::node::counts::Counts;
use crate::node::error::{NodeError, NodeErrorKind};
use crate::node::job::{Reply, Request, Rule, Value};
use crate::node::registry::{Checkpoint, Departures, Registry};
use crate::store::StoreError;
use crate::tokio::Peer;

/// For how long new inputs wait, so that the calls to rows that are under way can end.
const MAX_HOLD: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Checkpoints {
    is_in_flight: bool,
    /// When the last one was taken, and when the last one that has landed was.
    taken_at: Duration,
    durable_at: Duration,
    /// How long after the last one the next may be taken early, for those who wait.
    gap: Duration,
    /// Since when one has been due, but has waited for calls to rows.
    put_off_since: Option<Duration>,
    /// Those who wait for the next.
    waiters: Vec<Waiter>,
    /// How many answers each client waits for, in the next or in the one that is in flight.
    held_answers: Counts<ClientId>,
    is_in_outage: bool,
    /// How many waiters have been told so far.
    pub told_waiters: u64,
}

pub(super) enum Waiter {
    Rule(Rule),
    Handler(Reply, Value),
    Client(HeldAnswer),
    Step(Step),
    /// A connection that is to end once it has had its answers.
    Farewell(Peer, Status),
}

impl Checkpoints {
    pub fn wait(&mut self, waiter: Waiter) {
        self.waiters.push(waiter);
    }

    /// For when no time passes, so that the gap would never end.
    pub fn skip_gap(&mut self) {
        self.gap = Duration::ZERO;
    }

    pub fn hold_answer(&mut self, answer: HeldAnswer) {
        self.held_answers.add(answer.client);
        self.wait(Waiter::Client(answer));
    }

    pub fn holds_answer_for(&self, client: ClientId) -> bool {
        self.held_answers.has_any(client)
    }
}

impl Core {
    /// Whether the game stands still, so that no input may run.
    pub fn is_paused(&self) -> bool {
        self.is_in_outage() || self.is_holding_inputs()
    }

    /// Whether the database or the cluster has been away for so long that the game has paused.
    pub(super) fn is_in_outage(&self) -> bool {
        self.checkpoints.is_in_outage || self.is_cut_off
    }

    /// How old the world in the database is.
    pub(super) fn checkpoint_lag(&self) -> Duration {
        self.now.saturating_sub(self.checkpoints.durable_at)
    }

    /// Calls to rows could follow one another so closely that no checkpoint ever came between.
    fn is_holding_inputs(&self) -> bool {
        let Some(since) = self.checkpoints.put_off_since else { return false };
        // Calls that wait for the database would not end any sooner.
        if self.loads.is_failing() {
            return false;
        }
        let period = self.settings.checkpoint.max(MAX_HOLD).saturating_add(MAX_HOLD);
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
        self.waiting_room.set_paused(is_in_outage || self.is_cut_off);
        if mem::replace(&mut checkpoints.is_in_outage, is_in_outage) == is_in_outage {
            return;
        }
        if is_in_outage {
            let limit = self.settings.max_outage;
            tracing::error!(
                "no checkpoint has landed for {limit:?}, so the game pauses until one does"
            );
        } else {
            tracing::warn!("the database is back, and the game goes on");
        }
    }

    pub(super) fn checkpoint_if_due(&mut self) {
        if self.now.saturating_sub(self.checkpoints.taken_at) >= self.settings.checkpoint {
            self.checkpoint();
        } else {
            self.checkpoint_if_awaited();
        }
    }

    pub fn checkpoint_if_awaited(&mut self) {
        let age = self.now.saturating_sub(self.checkpoints.taken_at);
        let is_awaited = !self.checkpoints.waiters.is_empty() || self.registry().ledger.is_urgent();
        // The clock is read once in a tick, and a gap that is shorter than that is over at once.
        let is_gap_over =
            age >= self.checkpoints.gap || self.checkpoints.gap < self.settings.tick / 8;
        if is_awaited && is_gap_over {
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
        self.settle();
        let has_calls_to_rows =
            self.registry().has_waiting_calls() || self.world.has_host_news(is_call_to_row);
        // Two nodes of a cluster could wait for each other.
        if has_calls_to_rows && !self.is_clustered {
            self.checkpoints.put_off_since.get_or_insert(self.now);
            return;
        }
        self.checkpoints.put_off_since = None;
        self.checkpoints.taken_at = self.now;
        let start = Instant::now();
        let store = self.database.store();
        let Checkpoint { transaction, departures } =
            Registry::beside(&mut self.world, |registry, world| registry.checkpoint(world, store));
        let rows = u32::try_from(transaction.row_count()).unwrap_or(u32::MAX);
        self.checkpoints.gap = self.settings.checkpoint_gap_per_row.saturating_mul(rows);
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
        self.land_calls();
        for waiter in waiters {
            self.checkpoints.told_waiters += 1;
            match waiter {
                Waiter::Rule(rule) => _ = self.world.turn(rule),
                Waiter::Handler(reply, value) => _ = reply.send(Ok(value)),
                Waiter::Client(answer) => {
                    self.checkpoints.held_answers.remove(answer.client);
                    self.world.send_answer(&answer);
                }
                Waiter::Step(step) => step(self),
                Waiter::Farewell(peer, reason) => peer.disconnect_with(reason),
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

fn is_call_to_row(news: &HostNews) -> bool {
    let HostNews::Request(request) = news else { return false };
    request.downcast_ref().and_then(Request::called_row).is_some()
}
