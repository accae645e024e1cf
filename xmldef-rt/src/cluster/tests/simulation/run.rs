//! One run: its nodes and bots, the steps of its time, and what can befall it.

use std::time::Duration;

use fastrand::Rng;
use futures_util::FutureExt;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::oneshot;

use super::Verdict;
use super::bots::{Bot, await_mark};
use super::game::{self, Avatar, Crab, Done, Property, Rules, avatar, crab};
use super::ledger::{Ledger, Sender};
use crate::cluster::bus::{Faults, MemoryBroker};
use crate::cluster::settings::MoveRule;
use crate::cluster::testing::STEP;
use crate::cluster::{Cluster, TestCluster};
use crate::entity::World;
use crate::node;
use crate::store::Store;
use crate::tokio::Server;

/// How many steps anything may take that must happen. It is more than an ask waits for its answer.
const PATIENCE: usize = 1200;

pub const FAULTS: Faults = Faults {
    lost_messages: 0.05,
    repeated_messages: 0.05,
    late_messages: 0.2,
    late_changes: 0.3,
    swaps_failing_before: 0.02,
    swaps_failing_after: 0.02,
    swaps_landing_late: 0.02,
    longest_delay: 4,
};

#[derive(Clone, Copy)]
pub struct Plan {
    pub worlds: usize,
    /// How many nodes have no world. They are started last.
    pub gateways: usize,
    pub isles: usize,
    pub bots: usize,
    pub lease: Duration,
    pub faults: Faults,
    pub broken_rule: Option<MoveRule>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            worlds: 3,
            gateways: 1,
            isles: 3,
            bots: 4,
            lease: Duration::from_secs(2),
            faults: FAULTS,
            broken_rule: None,
        }
    }
}

pub struct Run {
    pub plan: Plan,
    pub random: Rng,
    pub cluster: TestCluster,
    pub hosts: Vec<Host>,
    pub bots: Vec<Bot>,
    pub ledger: Ledger,
    pub database: SqliteConnection,
    /// Whether a bot with no connection makes one.
    pub bots_connect: bool,
    connections: usize,
}

/// What the run knows of a node.
pub struct Host {
    pub state: State,
    pub has_world: bool,
    pub server: Option<Server>,
    /// Whether it may have been taken for dead, and still run.
    pub is_doomed: bool,
}

pub enum State {
    Joining(oneshot::Receiver<()>),
    Ready,
    Frozen { since: Duration, thaw: oneshot::Sender<Duration> },
    Draining,
    Gone,
}

/// What a node still gets done as it dies.
#[derive(Clone, Copy, Debug)]
pub enum Death {
    Sudden,
    /// It commits, and its messages are lost.
    Unheard,
    /// It sends, and its commit is lost.
    Unsaved,
}

pub const DEATHS: [Death; 3] = [Death::Sudden, Death::Unheard, Death::Unsaved];

impl Run {
    /// Starts all nodes at once, spreads the isles over them, and logs the bots in.
    pub async fn start(seed: u64, plan: Plan) -> Result<Self, String> {
        let url = Store::shared_memory_url();
        let database = SqliteConnection::connect(&format!("{url}&mode=rwc")).await.unwrap();
        let mut random = Rng::with_seed(seed);
        let ledger = Ledger::default();
        ledger.open().random = random.fork();
        ledger.open().places = (0..plan.isles).map(game::isle).collect();
        ledger.open().places.extend([game::HALL, "1", "2"].map(String::from));
        let mut run = Self {
            plan,
            random,
            cluster: TestCluster::on(MemoryBroker::stepped(seed), url),
            hosts: Vec::new(),
            bots: Vec::new(),
            ledger,
            database,
            bots_connect: true,
            connections: 0,
        };
        run.cluster.broker.set_faults(plan.faults);
        for index in 0..plan.worlds + plan.gateways {
            run.add(index < plan.worlds).await?;
        }
        run.until_all_have_joined().await?;
        for number in 0..plan.isles {
            run.hand_over(game::isle(number), number % plan.worlds);
        }
        for number in 0..plan.bots {
            run.add_bot(format!("bot {number}"));
        }
        run.until("the bots play", |run| run.bots.iter().all(Bot::is_playing)).await?;
        Ok(run)
    }

    pub async fn add(&mut self, has_world: bool) -> Verdict {
        let Plan { isles, lease, broken_rule, .. } = self.plan;
        let rules = Rules { ledger: self.ledger.clone(), node: self.hosts.len() };
        let set_up = |cluster| Cluster { has_world, lease, broken_rule, ..cluster };
        let ready = self.cluster.begin_to_add(game::builder(rules, isles), set_up).await;
        let ready = ready.map_err(|error| format!("a node cannot join: {error}"))?;
        self.note(format_args!(
            "node {} is {}",
            self.hosts.len(),
            self.cluster.members[self.hosts.len()].id
        ));
        self.hosts.push(Host {
            state: State::Joining(ready),
            has_world,
            server: None,
            is_doomed: false,
        });
        Ok(())
    }

    pub fn add_bot(&mut self, name: String) {
        self.bots.push(Bot::new(name, self.ledger.clone()));
    }

    pub fn note(&self, event: std::fmt::Arguments<'_>) {
        tracing::info!("{:?}: {event}", self.cluster.elapsed);
    }

    pub fn ready_nodes(&self) -> Vec<usize> {
        (0..self.hosts.len())
            .filter(|index| matches!(self.hosts[*index].state, State::Ready))
            .collect()
    }

    pub fn running_nodes(&self) -> Vec<usize> {
        (0..self.hosts.len()).filter(|index| self.cluster.members[*index].is_running).collect()
    }

    pub fn any_node(&mut self) -> Option<usize> {
        let nodes = self.ready_nodes();
        self.random.choice(nodes)
    }

    pub fn set_busy(&self, is_busy: bool) {
        self.ledger.open().is_busy = is_busy;
    }

    pub async fn steps(&mut self, count: usize) -> Verdict {
        for _ in 0..count {
            self.step().await?;
        }
        Ok(())
    }

    pub async fn until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) -> Verdict {
        self.until_passes(async |run| {
            if is_done(run) { Ok(()) } else { Err(format!("it never comes to this: {what}")) }
        })
        .await
    }

    pub async fn until_all_have_joined(&mut self) -> Verdict {
        let is_joining = |host: &Host| matches!(host.state, State::Joining(_));
        self.until("all have joined", |run| !run.hosts.iter().any(is_joining)).await
    }

    /// Lets time pass until `check` finds no fault, and else gives its last.
    pub async fn until_passes(&mut self, check: impl AsyncFn(&mut Self) -> Verdict) -> Verdict {
        for count in 0..PATIENCE {
            if check(self).await.is_ok() {
                return Ok(());
            }
            self.step().await?;
            // A node waits for a database that was away by the real clock.
            if count > PATIENCE / 2 {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        }
        check(self).await
    }

    /// One tick, and a few hops of each message. So a step mostly ends in the midst of things.
    pub async fn step(&mut self) -> Verdict {
        if self.ledger.open().is_busy {
            self.stir();
        }
        self.cluster.pass(STEP).await;
        for _ in 0..self.random.usize(1..=2) {
            self.round().await?;
        }
        self.check_always().await
    }

    /// Takes each message one hop, and lets no time pass. Says whether any moved.
    pub async fn round(&mut self) -> Result<bool, String> {
        for bot in 0..self.bots.len() {
            self.bots[bot].exchange();
            if self.bots_connect
                && self.bots[bot].connection.is_none()
                && let Some(gateway) = self.any_node()
            {
                self.connect(bot, gateway).await;
            }
        }
        let has_moved = self.cluster.round().await;
        self.watch_nodes().await?;
        self.ledger.open().verdict()?;
        Ok(has_moved)
    }

    pub async fn connect(&mut self, bot: usize, gateway: usize) {
        self.connections += 1;
        let server = self.hosts[gateway].server.as_ref().unwrap();
        self.bots[bot].connect(&self.cluster[gateway], server, gateway, self.connections).await;
    }

    async fn watch_nodes(&mut self) -> Verdict {
        for index in self.running_nodes() {
            let host = &mut self.hosts[index];
            if let Some(outcome) = self.cluster[index].stopped().now_or_never() {
                let has_drained = outcome.is_ok() && matches!(host.state, State::Draining);
                let has_panicked = format!("{outcome:?}").contains("panicked");
                if has_panicked || !(has_drained || host.is_doomed) {
                    return Err(format!("node {index} has stopped: {outcome:?}"));
                }
                self.note(format_args!("node {index} has stopped"));
                self.bury(index).await;
            } else if let State::Joining(ready) = &mut host.state
                && ready.try_recv().is_ok()
            {
                host.server = Some(game::server(&self.cluster[index]));
                host.state = State::Ready;
            }
        }
        Ok(())
    }

    /// Has bots, entities and handlers do something.
    fn stir(&mut self) {
        for bot in &self.bots {
            bot.act();
        }
        for index in self.ready_nodes() {
            let rules = Rules { ledger: self.ledger.clone(), node: index };
            let node = self.cluster[index].node();
            tokio::spawn(async move { node.turn(move |world| stir_world(world, &rules)).await });
            let avatar = self.ledger.open().any_avatar();
            if let Some((name, _)) = avatar
                && self.random.u8(..24) == 0
            {
                self.mark_by_checkout(index, name);
            }
        }
    }

    pub fn mark_by_checkout(&self, index: usize, name: String) {
        let node = self.cluster[index].node();
        let key = Property::Name(name.clone());
        await_mark(&self.ledger, name, async move { node.checkout(key, game::mark).await });
    }

    /// Has whichever node has the space begin to hand it to the one at `index`.
    pub fn hand_over(&self, name: String, index: usize) {
        let to = self.cluster.members[index].id;
        for member in &self.cluster.members {
            let name = name.clone();
            member.steps.push(move |member, core| {
                let numbered = name.parse().ok().map(crate::entity::SpaceId);
                if let Some(space) = numbered.or_else(|| core.world.find_space(&name)) {
                    member.hand_space_to(core, space, to);
                }
            });
        }
    }

    /// Now and then moves a space, or has a node's database lag for a few steps.
    pub async fn rough_steps(&mut self, count: usize) -> Verdict {
        for _ in 0..count {
            if let Some(index) = self.any_node() {
                let place = self.ledger.open().any_place();
                match self.random.u8(..12) {
                    0 if self.hosts[index].has_world && place != game::HALL => {
                        self.hand_over(place, index)
                    }
                    1 => self.cluster[index].set_database_away(true),
                    2..8 => self.cluster[index].set_database_away(false),
                    _ => {}
                }
            }
            self.step().await?;
        }
        for index in self.running_nodes() {
            self.cluster[index].set_database_away(false);
        }
        Ok(())
    }

    pub fn set_cut_off(&self, index: usize, is_cut_off: bool) {
        self.note(format_args!("node {index} is cut off: {is_cut_off}"));
        self.cluster.broker.set_cut_off(self.cluster.members[index].id.0, is_cut_off);
    }

    /// The node has yet to deal with what the last round has brought it.
    pub async fn kill(&mut self, index: usize, death: Death) {
        self.note(format_args!("node {index} dies: {death:?}"));
        match death {
            Death::Sudden => {}
            Death::Unheard => {
                self.cluster.broker.deliver();
                self.set_cut_off(index, true);
                self.cluster[index].advance(Duration::ZERO).await;
            }
            Death::Unsaved => {
                self.cluster[index].set_database_away(true);
                self.cluster.broker.deliver();
                self.cluster[index].advance(Duration::ZERO).await;
            }
        }
        self.bury(index).await;
    }

    async fn bury(&mut self, index: usize) {
        self.hosts[index].state = State::Gone;
        self.hosts[index].server = None;
        self.cluster.crash(index).await;
    }

    pub fn freeze(&mut self, index: usize) {
        self.note(format_args!("node {index} freezes"));
        let thaw = self.cluster[index].freeze();
        self.cluster.members[index].is_running = false;
        self.hosts[index].state = State::Frozen { since: self.cluster.elapsed, thaw };
        self.hosts[index].is_doomed = true;
    }

    /// A node whose clock is not sane does not even notice that time has passed.
    pub fn thaw(&mut self, index: usize, is_clock_sane: bool) {
        self.note(format_args!("node {index} thaws"));
        let state = std::mem::replace(&mut self.hosts[index].state, State::Ready);
        if let State::Frozen { since, thaw } = state {
            let _ = thaw.send(if is_clock_sane {
                self.cluster.elapsed - since
            } else {
                Duration::ZERO
            });
            self.cluster.members[index].is_running = true;
        }
    }

    pub fn drain(&mut self, index: usize) {
        self.note(format_args!("node {index} drains"));
        self.hosts[index].state = State::Draining;
        let node = self.cluster[index].node();
        tokio::spawn(async move { node.stop().await });
    }

    pub fn is_gone(&self, index: usize) -> bool {
        matches!(self.hosts[index].state, State::Gone)
    }

    pub fn steps_in_lease(&self) -> usize {
        self.plan.lease.div_duration_f32(STEP) as usize
    }
}

fn stir_world(world: &mut World, rules: &Rules) -> node::Result {
    let is_chosen = || rules.ledger.open().random.u8(..3) == 0;
    for avatar in world.all::<Avatar>().filter(|_| is_chosen()) {
        world.base_of(avatar).call(avatar::base::Act(Done::default()));
    }
    for crab in world.all::<Crab>().filter(|_| is_chosen()) {
        world.base_of(crab).call(crab::base::Act(Done::default()));
    }
    let target = rules.ledger.open().any_target();
    if let Some(target) = target {
        rules.call(world, Sender::Node(rules.node), target);
    }
    Ok(())
}
