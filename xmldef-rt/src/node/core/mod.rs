//! The node's state, which one task owns: the world, its gateway, and all that waits for the database.
//!
//! Nothing here waits, and only the metrics read a clock. [`task`](super::task) brings the events and the time.

mod checkout;
mod checkpoints;
mod database;
mod durable;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod errands;
mod held_steps;
mod monitor;
mod reservations;
mod row_searches;
mod sessions;
mod shared_data;
#[cfg(feature = "cluster")]
mod travel;
#[cfg(feature = "cluster")]
mod travelling_sessions;
mod waiting_room;

use std::mem;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::error::{NodeError, Result};
use super::job::{Boxed, Job, Outcome, Reply, Request, RowKey, Rule, Value};
use super::registry::Registry;
use super::settings::NodeSettings;
use crate::entity::world::HostNews;
use crate::entity::{EntityId, Gateway, SpaceId, Undone, World};
use crate::store::Store;
use checkout::Loads;
use checkpoints::{Checkpoints, Waiter};
pub(super) use database::Database;
use durable::Sweeper;
pub(crate) use errands::Errand;
use held_steps::HeldSteps;
use monitor::Monitor;
use reservations::Reservations;
pub(super) use sessions::{Directory, Sessions};
use shared_data::DataWrites;
pub(super) use waiting_room::WaitingRoom;
#[cfg(feature = "cluster")]
pub(crate) use {
    errands::{Borrowing, RetryKey, RowFound},
    sessions::Token,
    shared_data::{Proposal, Settlement},
    travel::{ClaimedRow, Handover, Holding},
    travelling_sessions::SessionState,
};

/// Something to do with the core, such as what a handler asks for or what follows a load.
pub(crate) type Step = Box<dyn FnOnce(&mut Core) + Send>;

/// Puts into a declared space what it starts with.
pub(crate) type Fill = Arc<dyn Fn(&mut World, SpaceId) + Send + Sync>;

/// How often the node looks for sessions that have lingered, and for entities that are idle.
const SWEEP: Duration = Duration::from_secs(1);

/// How many times in a row requests may be answered at once and make more. The rest wait for a tick.
const MAX_ROUNDS: usize = 32;

pub(crate) struct Core {
    pub world: World,
    pub gateway: Gateway,
    pub settings: NodeSettings,
    pub database: Database,
    /// What rules wait for, which the task runs.
    pub awaited: Vec<Boxed<Rule>>,
    pub sessions: Sessions,
    pub monitor: Monitor,
    pub waiting_room: WaitingRoom,
    pub sweeper: Sweeper,
    pub data_writes: DataWrites,
    held_steps: HeldSteps,
    loads: Loads,
    reservations: Reservations,
    checkpoints: Checkpoints,
    /// By their names.
    pub declared_spaces: Vec<(String, Fill)>,

    pub is_clustered: bool,
    pub errands: Vec<Errand>,
    /// Whether the others may soon take this node for dead. The game then stands still.
    pub is_cut_off: bool,

    /// The time since the start, and that less the pauses.
    now: Duration,
    game_time: Duration,
    swept_at: Duration,
    /// Until the singletons and the spaces are there, no timer or hook of a tick may look for them.
    pub is_starting: bool,
    is_stopping: bool,
    /// Why a checkpoint can never be written.
    pub failure: Option<NodeError>,
}

impl Core {
    pub fn new(mut world: World, store: Store, registry: Registry, settings: NodeSettings) -> Self {
        world.set_host(Box::new(registry));
        world.advance(Duration::ZERO);
        world.start_stopwatch();
        Self {
            world,
            gateway: Gateway::new(),
            settings,
            database: Database::new(store),
            awaited: Vec::new(),
            sessions: Sessions::default(),
            monitor: Monitor::new(),
            waiting_room: WaitingRoom::default(),
            sweeper: Sweeper::default(),
            data_writes: DataWrites::default(),
            held_steps: HeldSteps::new(),
            loads: Loads::default(),
            reservations: Reservations::default(),
            checkpoints: Checkpoints::default(),
            declared_spaces: Vec::new(),
            is_clustered: false,
            errands: Vec::new(),
            is_cut_off: false,
            now: Duration::ZERO,
            game_time: Duration::ZERO,
            swept_at: Duration::ZERO,
            is_starting: true,
            is_stopping: false,
            failure: None,
        }
    }

    /// Moves the clocks on. The game's stands still while it is paused.
    pub fn advance(&mut self, now: Duration, time_of_day: SystemTime) {
        let elapsed = now.saturating_sub(mem::replace(&mut self.now, now));
        self.watch_outage();
        if !self.is_paused() {
            self.game_time += elapsed;
        }
        // The worlds of a cluster share one time, since entities and clients go from one to another.
        if !self.is_paused() || self.is_clustered {
            self.world.advance(elapsed);
            self.world.set_time_of_day(time_of_day);
        }
    }

    /// Runs the clients' calls that have arrived.
    pub fn receive(&mut self) {
        self.run_held_steps();
        self.gateway.receive(&mut self.world);
        self.settle();
    }

    pub fn tick(&mut self) {
        self.retry_loads();
        if self.is_paused() {
            return self.checkpoint_if_put_off();
        }
        if self.is_starting {
            return self.flush();
        }
        self.receive();
        if self.game_time >= self.swept_at + SWEEP {
            self.swept_at = self.game_time;
            self.end_lingering_sessions();
            self.put_away_idle();
        }
        self.world.tick();
        self.end_tick();
    }

    /// Flushes until a checkpoint that lands at once leaves nothing more to send, such as the answer of
    /// a method that has waited for it.
    pub fn flush_all(&mut self) {
        for _ in 0..MAX_ROUNDS {
            let told_waiters = self.checkpoints.told_waiters;
            self.flush();
            if self.checkpoints.told_waiters == told_waiters {
                return;
            }
        }
    }

    /// Does what a tick does for the inputs so far, and lets no time pass.
    pub fn flush(&mut self) {
        if !self.is_paused() {
            self.receive();
            self.world.flush();
            self.checkpoints.skip_gap();
            self.end_tick();
        }
    }

    fn end_tick(&mut self) {
        self.gateway.send(&mut self.world);
        self.registry_mut().mirror.prune();
        self.tend_calls();
        self.settle();
        self.checkpoint_if_due();
    }

    /// Deals with what the turns so far have done and asked for.
    pub fn settle(&mut self) {
        for _ in 0..MAX_ROUNDS {
            let news = self.world.take_host_news();
            if news.is_empty() && !self.world.has_displaced() {
                return;
            }
            self.take_news(news);
        }
    }

    fn take_news(&mut self, mut news: Vec<HostNews>) {
        // First, so that a session which ends knows of the answers that its client is still owed.
        for answer in news.extract_if(.., |item| matches!(item, HostNews::Answer(_))) {
            if let HostNews::Answer(answer) = answer {
                self.checkpoints.hold_answer(answer);
            }
        }
        let mut requests: Vec<Box<Request>> = Vec::new();
        for item in news {
            match item {
                HostNews::Request(request) => requests.extend(request.downcast::<Request>()),
                HostNews::Given { entity, client } => self.follow_give(entity, client),
                HostNews::Disconnected(client) => self.lose_link(client),
                HostNews::Ended(entity) => self.end_session_of_ended(entity),
                HostNews::Foreign(news) => self.errands.push(Errand::World(*news)),
                HostNews::Answer(_) => {}
            }
        }
        // Before any rule runs, so that no later call can pass one of these.
        for row in requests.iter().filter_map(|request| request.called_row()) {
            self.registry_mut().waiting_calls.add(row);
        }
        self.place_the_placeless();
        for request in requests {
            self.request(*request);
        }
    }

    pub fn request(&mut self, request: Request) {
        match request {
            Request::Checkout(target, job @ Job::Call(..)) => self.checkout(target, job),
            Request::Checkout(_, job) | Request::Create(_, job) | Request::SetUnique(.., job)
                if self.is_stopping =>
            {
                self.run(job, Err(NodeError::stopped()));
            }
            Request::WhenDurable(_) | Request::WaitFor(_) | Request::Query(..)
                if self.is_stopping => {}
            Request::Checkout(target, job) => self.checkout(target, job),
            Request::Create(values, job) => self.create(values, job),
            Request::SetUnique(entity, value, job) => self.set_unique(entity, value, job),
            Request::Touch(row) => self.touch(row),
            Request::KeepLive(entity, is_kept) => {
                let now = self.game_time;
                if let Some(resident) = self.registry_mut().resident_of(entity) {
                    resident.is_kept_live = is_kept;
                    resident.used_at = now;
                }
            }
            Request::EndSession(entity, reason) if self.is_elsewhere(entity) => {
                self.errands.push(Errand::EndSession(entity, reason));
            }
            Request::EndSession(entity, reason) => self.end_session_of(entity, &reason),
            Request::WhenDurable(rule) => self.checkpoints.wait(Waiter::Rule(rule)),
            Request::WaitFor(future) => self.awaited.push(future),
            Request::Query(start, then) => self.database.read(start, |core, found| {
                let _ = core.world.turn(|world| then(world, found));
            }),
            Request::WriteData(write) => self.write_data(write),
            Request::Fail(error, job) => _ = self.run(job, Err(error)),
        }
    }

    /// Runs `job` as a turn, with the entity that it has waited for.
    fn run(&mut self, job: Job, found: Result<EntityId>) -> bool {
        match (job, found) {
            // Its closure cannot run, and an empty turn would count as undone.
            (Job::Handler(_, reply), Err(error)) => {
                let _ = reply.send(Err(error));
                false
            }
            (job, found) => self.run_after(job, |_| found),
        }
    }

    /// Runs `prepare` and then `job` in one turn, and says whether that was kept.
    fn run_after(
        &mut self,
        job: Job,
        prepare: impl FnOnce(&mut World) -> Result<EntityId>,
    ) -> bool {
        match job {
            Job::Rule(then) | Job::RuleOf(_, then) => {
                let turn = |world: &mut World| {
                    let found = prepare(world);
                    then(world, found);
                };
                self.world.turn(turn).is_ok()
            }
            Job::Handler(work, reply) => {
                self.run_handler(|world| prepare(world).map(|id| work(world, id)), reply, true)
            }
            Job::Call(row, call) => {
                self.registry_mut().waiting_calls.remove(row);
                let found = prepare(&mut self.world);
                self.deliver_row_call(call, found);
                true
            }
            Job::Locate(then) => {
                then(prepare(&mut self.world));
                true
            }
        }
    }

    /// Runs a handler's closure as a turn, and says whether that was kept. If `waits` and it has
    /// changed what is stored, the reply goes once that is durable.
    pub fn run_handler(
        &mut self,
        work: impl FnOnce(&mut World) -> Result<Outcome>,
        reply: Reply,
        waits: bool,
    ) -> bool {
        let earlier_writes = self.world.stored_writes();
        let mut returned = Err(NodeError::from(Undone::Panicked));
        let turn = self.world.turn(|world| {
            returned = work(world);
            if returned.as_ref().map_or(true, |outcome| outcome.is_error) {
                world.abort_turn();
            }
        });
        let is_kept = turn.is_ok();
        let answer = match (returned, turn) {
            (Ok(outcome), Ok(())) if waits && self.world.stored_writes() != earlier_writes => {
                self.checkpoints.wait(Waiter::Handler(reply, outcome.value));
                return true;
            }
            (Ok(outcome), Err(undone)) if !outcome.is_error => Err(undone.into()),
            (returned, _) => returned.map(|outcome| outcome.value),
        };
        let _ = reply.send(answer);
        is_kept
    }

    /// Answers `reply` with `value` once all that has happened so far is durable.
    pub fn when_durable(&mut self, reply: Reply, value: Value) {
        self.checkpoints.wait(Waiter::Handler(reply, value));
    }

    /// Ends every session. From now on only calls to rows are waited for.
    pub fn begin_to_stop(&mut self) {
        self.is_stopping = true;
        self.receive();
        self.end_all_sessions();
        self.settle();
    }

    /// Whether the entity may be on another node, or is lent to one.
    fn is_elsewhere(&self, entity: EntityId) -> bool {
        self.is_clustered && (!self.world.is_here(entity) || self.world.is_lent(entity))
    }

    pub fn registry(&self) -> &Registry {
        Registry::of(&self.world)
    }

    pub fn registry_mut(&mut self) -> &mut Registry {
        Registry::of_mut(&mut self.world)
    }

    /// Such as `row 7 of Avatar`.
    fn describe(&self, row: RowKey) -> String {
        format!("row {} of {}", row.id, self.world.model().types[row.kind].name())
    }
}
