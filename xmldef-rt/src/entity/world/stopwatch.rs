//! How long each of the game's rules takes, for a host that asks. Nothing in the world depends on it.

use std::mem;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::World;
use crate::entity::schema::Address;
use crate::entity::values::Holder;

/// A piece of the game's code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum RuleId {
    Method {
        kind: usize,
        method: Address,
    },
    Hook {
        kind: usize,
        holder: Holder,
        side: usize,
        name: &'static str,
    },
    /// A closure that a handler has given to the host, by the name of its type.
    Handler(&'static str),
    /// Any other closure, such as the callback of an `ask`.
    Callback,
}

/// What one rule has taken, without the rules that ran inside it.
#[derive(Clone, Copy, Default)]
pub(crate) struct RuleUsage {
    pub runs: u64,
    pub time: Duration,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    is_on: bool,
    /// The innermost rule that is running.
    running: Option<RuleId>,
    lap: Option<Lap>,
    is_in_batch: bool,
    usage: FxHashMap<RuleId, RuleUsage>,
}

/// A stretch of time that goes to one rule.
struct Lap {
    rule: RuleId,
    start: Instant,
    runs: u64,
}

impl Stopwatch {
    /// Returns the rule that was running, which must be given to [`leave`](Self::leave).
    #[inline]
    pub fn enter(&mut self, rule: RuleId) -> Option<RuleId> {
        if !self.is_on {
            return None;
        }
        self.switch_to(Some(rule));
        if let Some(lap) = &mut self.lap {
            lap.runs += 1;
        }
        self.running.replace(rule)
    }

    /// Enters code that has no name. Inside a rule it counts as that rule.
    #[inline]
    pub fn enter_callback(&mut self) -> Option<RuleId> {
        if self.running.is_some() { self.running } else { self.enter(RuleId::Callback) }
    }

    #[inline]
    pub fn leave(&mut self, outer: Option<RuleId>) {
        self.running = outer;
        if outer.is_some() || !self.is_in_batch {
            self.switch_to(outer);
        }
    }

    /// In a batch, a lap goes on until another rule starts. So the `each_tick` of ten thousand
    /// monsters reads the clock twice, and not twice for each.
    pub fn begin_batch(&mut self) {
        self.is_in_batch = true;
    }

    pub fn end_batch(&mut self) {
        self.is_in_batch = false;
        self.switch_to(self.running);
    }

    #[inline]
    fn switch_to(&mut self, rule: Option<RuleId>) {
        if self.lap.as_ref().map(|lap| lap.rule) != rule {
            self.start_lap(rule);
        }
    }

    fn start_lap(&mut self, rule: Option<RuleId>) {
        let now = Instant::now();
        let next = rule.map(|rule| Lap { rule, start: now, runs: 0 });
        if let Some(lap) = mem::replace(&mut self.lap, next) {
            let usage = self.usage.entry(lap.rule).or_default();
            usage.runs += lap.runs;
            usage.time += now - lap.start;
        }
    }
}

impl World {
    pub(crate) fn start_stopwatch(&mut self) {
        self.stopwatch.is_on = true;
    }

    /// Runs `work` in the open turn, and counts its time for the handler's closure whose type has this `name`.
    pub(crate) fn timed<T>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.stopwatch.enter(RuleId::Handler(name));
        let value = work(self);
        self.stopwatch.leave(outer);
        value
    }

    /// What each rule has taken since the last call.
    pub(crate) fn take_rule_usage(&mut self) -> Vec<(RuleId, RuleUsage)> {
        self.stopwatch.usage.drain().collect()
    }

    /// Such as `Avatar.base.buy` or `Monster.combat.cell.each_tick`.
    pub(crate) fn rule_name(&self, rule: RuleId) -> String {
        match rule {
            RuleId::Method { kind, method } => {
                let entity_type = &self.model.types[kind];
                format!("{}.{}", entity_type.name(), entity_type.method_at(method).name)
            }
            RuleId::Hook { kind, holder, side, name } => {
                let entity_type = &self.model.types[kind];
                format!("{}.{}.{name}", entity_type.name(), entity_type.part_name(holder, side))
            }
            RuleId::Handler(closure) => closure.replace("::{{closure}}", ""),
            RuleId::Callback => "callback".into(),
        }
    }

    /// How many entities of each kind live.
    pub(crate) fn census(&self) -> Vec<usize> {
        let mut counts = vec![0; self.model.types.len()];
        for (_, entity) in self.table.iter() {
            counts[entity.kind] += 1;
        }
        counts
    }
}
