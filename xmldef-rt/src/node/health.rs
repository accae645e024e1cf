//! Whether a node serves its players, in a form that other threads can read while it is stuck.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A node is stuck when no tick has started for so long, or for so many periods if that is longer.
const STUCK_AFTER: Duration = Duration::from_secs(5);
const STUCK_AFTER_TICKS: u32 = 3;

/// What [`Node::health`](super::Node::health) says. Only a healthy node should be sent players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Health {
    /// The game runs.
    Healthy,
    /// The game waits, as no checkpoint has landed for [`max_outage`](super::NodeSettings::max_outage)
    /// or the node cannot renew its lease in a cluster.
    Paused,
    /// No tick has started for 5 s, or for three periods if that is longer. A rule may be in a loop.
    Stuck,
    /// The node has been told to stop, and its last checkpoint has not landed yet.
    Stopping,
    /// The node has stopped.
    Stopped,
}

#[derive(Clone)]
pub(crate) struct Pulse(Arc<Mutex<State>>);

struct State {
    /// Never `Stuck`, which the node cannot say itself.
    health: Health,
    /// When the node counts as stuck. One whose clock a test advances never does.
    deadline: Option<Instant>,
}

impl Pulse {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State { health: Health::Healthy, deadline: None })))
    }

    pub fn health(&self) -> Health {
        self.health_at(Instant::now())
    }

    /// Promises that the next tick will start soon, as they come once in each `period`.
    pub fn expect_tick(&self, period: Duration) {
        self.lock().deadline = Some(Instant::now() + STUCK_AFTER.max(period * STUCK_AFTER_TICKS));
    }

    /// A node that has begun to stop never runs again.
    pub fn set(&self, health: Health) {
        let mut state = self.lock();
        if matches!(state.health, Health::Healthy | Health::Paused) || health == Health::Stopped {
            state.health = health;
        }
    }

    fn health_at(&self, now: Instant) -> Health {
        let state = self.lock();
        let is_late = state.deadline.is_some_and(|deadline| now >= deadline);
        if is_late && matches!(state.health, Health::Healthy | Health::Paused) {
            Health::Stuck
        } else {
            state.health
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Healthy => "healthy",
            Self::Paused => "paused",
            Self::Stuck => "stuck",
            Self::Stopping => "stopping",
            Self::Stopped => "stopped",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_period_is_not_taken_for_a_stuck_node() {
        let pulse = Pulse::new();
        let start = Instant::now();
        pulse.expect_tick(Duration::from_secs(60));
        assert_eq!(pulse.health_at(start + Duration::from_secs(179)), Health::Healthy);
        assert_eq!(pulse.health_at(Instant::now() + Duration::from_secs(180)), Health::Stuck);
    }

    #[test]
    fn a_tick_does_not_revive_a_node_that_is_stopping() {
        let pulse = Pulse::new();
        pulse.expect_tick(Duration::from_millis(50));
        pulse.set(Health::Stopping);
        pulse.set(Health::Healthy);
        assert_eq!(pulse.health_at(Instant::now() + STUCK_AFTER), Health::Stopping);
    }
}
