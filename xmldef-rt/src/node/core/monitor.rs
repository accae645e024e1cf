//! What a node tells its operators: its metrics, its health, and why a tick has overrun.
//!
//! The hot paths only add to plain counts. They reach the `metrics` recorder once a second.

use std::mem;
use std::time::{Duration, Instant};

use metrics::{counter, gauge, histogram};
use rustc_hash::FxHashMap;

use super::Core;
use crate::entity::world::{RuleId, RuleUsage};
use crate::node::busy::BusyTime;
use crate::node::health::{Health, Pulse};
use crate::node::measures;
use crate::tokio::{Counters, Traffic};
use crate::{entity, tokio};

const PUBLISH_EVERY: Duration = Duration::from_secs(1);
const WARN_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Monitor {
    pub pulse: Pulse,
    pub busy: BusyTime,
    servers: Vec<WatchedServer>,

    published_at: Option<Duration>,
    /// The world's counts as they were published last.
    world_stats: entity::Stats,
    /// What each rule has taken since then.
    rules: FxHashMap<RuleId, RuleUsage>,

    /// What checkpoints have taken from this tick.
    checkpoint_time: Duration,
    warned_at: Option<Duration>,
    unreported_overruns: u64,
}

/// A server, with its counts as they were published last.
struct WatchedServer {
    /// Whom it serves: `clients` or `servers`.
    listener: &'static str,
    counters: Counters,
    stats: tokio::Stats,
    traffic: Traffic,
}

/// A checkpoint that is being written.
pub(super) struct CheckpointInFlight {
    taken_at: Instant,
    rows: usize,
}

impl Monitor {
    pub fn new() -> Self {
        measures::describe();
        Self {
            pulse: Pulse::new(),
            busy: BusyTime::new(),
            servers: Vec::new(),
            published_at: None,
            world_stats: entity::Stats::default(),
            rules: FxHashMap::default(),
            checkpoint_time: Duration::ZERO,
            warned_at: None,
            unreported_overruns: 0,
        }
    }

    /// Publishes a server's counts from now on, once however often it is given.
    pub fn watch_server(&mut self, listener: &'static str, counters: Counters) {
        if !self.servers.iter().any(|server| server.counters.is_same_as(&counters)) {
            let stats = tokio::Stats::default();
            let traffic = Traffic::default();
            self.servers.push(WatchedServer { listener, counters, stats, traffic });
        }
    }

    /// Notes a checkpoint of so many `rows`, whose taking began at `start`.
    pub(super) fn checkpoint_taken(&mut self, start: Instant, rows: usize) -> CheckpointInFlight {
        let taken_at = Instant::now();
        self.checkpoint_time += taken_at - start;
        histogram!(measures::CHECKPOINT_TAKE).record(taken_at - start);
        CheckpointInFlight { taken_at, rows }
    }
}

impl CheckpointInFlight {
    pub fn landed(self) {
        histogram!(measures::CHECKPOINT_WRITE).record(self.taken_at.elapsed());
        counter!(measures::CHECKPOINT_ROWS).increment(self.rows as u64);
    }
}

/// This also runs if the node's task panics, or its runtime ends.
impl Drop for Monitor {
    fn drop(&mut self) {
        self.pulse.set(Health::Stopped);
    }
}

impl Core {
    /// Reports on the tick that has just ended, and on all that ran since the one before.
    pub fn report_tick(&mut self) {
        let is_paused = self.is_in_outage();
        self.monitor.pulse.set(if is_paused { Health::Paused } else { Health::Healthy });
        gauge!(measures::PAUSED).set(u8::from(is_paused));
        gauge!(measures::CHECKPOINT_LAG).set(self.checkpoint_lag());

        let time = self.monitor.busy.take();
        let rules = self.world.take_rule_usage();
        if !is_paused {
            histogram!(measures::TICK).record(time);
        }
        if time > self.settings.tick {
            self.report_overrun(time, &rules);
        }
        self.monitor.checkpoint_time = Duration::ZERO;
        for (rule, usage) in rules {
            let total = self.monitor.rules.entry(rule).or_default();
            total.runs += usage.runs;
            total.time += usage.time;
        }

        if self.monitor.published_at.is_none_or(|at| self.now >= at + PUBLISH_EVERY) {
            self.monitor.published_at = Some(self.now);
            self.publish_rules();
            self.publish_world();
            self.monitor.publish_servers();
        }
    }

    fn report_overrun(&mut self, time: Duration, rules: &[(RuleId, RuleUsage)]) {
        counter!(measures::OVERRUNS).increment(1);
        if self.monitor.warned_at.is_some_and(|at| self.now < at + WARN_EVERY) {
            self.monitor.unreported_overruns += 1;
            return;
        }
        self.monitor.warned_at = Some(self.now);

        let period = self.settings.tick;
        let in_rules: Duration = rules.iter().map(|(_, usage)| usage.time).sum();
        let in_checkpoints = self.monitor.checkpoint_time;
        let elsewhere = time.saturating_sub(in_rules + in_checkpoints);
        let slowest = match rules.iter().max_by_key(|(_, usage)| usage.time) {
            Some((rule, RuleUsage { runs, time })) => {
                let name = self.world.rule_name(*rule);
                let plural = if *runs == 1 { "" } else { "s" };
                format!("The slowest rule was `{name}`, with {time:.1?} in {runs} run{plural}")
            }
            None => "No rule ran".into(),
        };
        tracing::warn!(
            unreported = mem::take(&mut self.monitor.unreported_overruns),
            "a tick of {period:?} took {time:.1?}: rules {in_rules:.1?}, checkpoints \
             {in_checkpoints:.1?}, replication and the rest {elsewhere:.1?}. {slowest}"
        );
    }

    fn publish_rules(&mut self) {
        for (rule, usage) in self.monitor.rules.drain() {
            // A closure's name is the compiler's, and may change with any build.
            let name = match rule {
                RuleId::Handler(_) => "handler".into(),
                named => self.world.rule_name(named),
            };
            let microseconds = (usage.time.as_secs_f64() * 1e6).round() as u64;
            counter!(measures::RULE_RUNS, "rule" => name.clone()).increment(usage.runs);
            counter!(measures::RULE_TIME, "rule" => name).increment(microseconds);
        }
    }

    fn publish_world(&mut self) {
        for (entity_type, count) in self.world.model().types.iter().zip(self.world.census()) {
            if !entity_type.is_component {
                let name = entity_type.name().to_owned();
                gauge!(measures::ENTITIES, "type" => name).set(count as f64);
            }
        }
        gauge!(measures::HELD_ROWS).set(self.registry().residents.len() as f64);
        gauge!(measures::SESSIONS).set(self.sessions.count() as f64);

        let stats = self.world.stats();
        let earlier = mem::replace(&mut self.monitor.world_stats, stats);
        for ((kind, count), (_, earlier)) in world_faults(stats).zip(world_faults(earlier)) {
            counter!(measures::WORLD_FAULTS, "kind" => kind).increment(count - earlier);
        }
    }
}

impl Monitor {
    fn publish_servers(&mut self) {
        let mut connections = FxHashMap::<&str, usize>::default();
        for server in &mut self.servers {
            *connections.entry(server.listener).or_default() += server.counters.connections();
            server.publish();
        }
        for (listener, count) in connections {
            gauge!(measures::CONNECTIONS, "listener" => listener).set(count as f64);
        }
    }
}

impl WatchedServer {
    fn publish(&mut self) {
        let traffic = self.counters.traffic();
        let earlier = mem::replace(&mut self.traffic, traffic);
        for (name, count) in [
            (measures::REQUESTS, traffic.requests - earlier.requests),
            (measures::RECEIVED, traffic.received_bytes - earlier.received_bytes),
            (measures::SENT, traffic.sent_bytes - earlier.sent_bytes),
        ] {
            counter!(name, "listener" => self.listener).increment(count);
        }

        let stats = self.counters.read();
        let earlier = mem::replace(&mut self.stats, stats);
        for ((kind, count), (_, earlier)) in server_faults(stats).zip(server_faults(earlier)) {
            counter!(measures::SERVER_FAULTS, "listener" => self.listener, "kind" => kind)
                .increment(count - earlier);
        }
    }
}

fn world_faults(stats: entity::Stats) -> impl Iterator<Item = (&'static str, u64)> {
    [
        ("refused_calls", stats.refused_calls),
        ("undelivered_calls", stats.undelivered_calls),
        ("postponed_updates", stats.postponed_updates),
        ("ignored_poses", stats.ignored_poses),
        ("panics", stats.panics),
        ("undone_turns", stats.undone_turns),
        ("refused_edits", stats.refused_edits),
        ("crowded_views", stats.crowded_views),
    ]
    .into_iter()
}

fn server_faults(stats: tokio::Stats) -> impl Iterator<Item = (&'static str, u64)> {
    [
        ("unimplemented", stats.unimplemented),
        ("unauthenticated", stats.unauthenticated),
        ("invalid", stats.invalid),
        ("over_limit", stats.over_limit),
        ("handler_failures", stats.handler_failures),
        ("slow_readers", stats.slow_readers),
        ("bad_frames", stats.bad_frames),
        ("turned_away", stats.turned_away),
        ("throttled", stats.throttled),
    ]
    .into_iter()
}
