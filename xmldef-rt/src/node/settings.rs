//! A node's periods and time limits.

use std::time::Duration;

use super::error::{NodeError, Result};

/// How often a node ticks and saves, and how long it waits. Start from the default, and change fields.
///
/// ```
/// let mut settings = xmldef_rt::node::NodeSettings::default();
/// settings.tick = std::time::Duration::from_millis(100);
/// assert_eq!(settings.linger.as_secs(), 60);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeSettings {
    /// The time from one tick to the next: 50 ms.
    pub tick: Duration,
    /// The time from one checkpoint to the next, unless someone waits for one: 1 s.
    pub checkpoint: Duration,
    /// How long one that someone waits for is put off, for each row of the one before: 50 µs. So large
    /// checkpoints do not follow one another with no gap, which would load the tick and keep reads waiting.
    pub checkpoint_gap_per_row: Duration,
    /// How long the game goes on while no checkpoint lands: 30 s. It then pauses.
    pub max_outage: Duration,
    /// How long a player's entity stays after its link is lost: 60 s.
    pub linger: Duration,
    /// How long a stored entity with no session stays after it was last checked out: 60 s.
    pub idle: Duration,
    /// How long the requests that are running get once the node is told to stop, and then the
    /// futures that rules wait for: 3 s.
    pub grace: Duration,
    /// How long a node that is stopping waits for its last checkpoint: 60 s.
    pub last_checkpoint: Duration,
}

impl Default for NodeSettings {
    fn default() -> Self {
        Self {
            tick: Duration::from_millis(50),
            checkpoint: Duration::from_secs(1),
            checkpoint_gap_per_row: Duration::from_micros(50),
            max_outage: Duration::from_secs(30),
            linger: Duration::from_secs(60),
            idle: Duration::from_secs(60),
            grace: Duration::from_secs(3),
            last_checkpoint: Duration::from_secs(60),
        }
    }
}

impl NodeSettings {
    pub(crate) fn check(&self) -> Result {
        if !(Duration::from_millis(1)..=Duration::from_secs(60)).contains(&self.tick) {
            let fault = format!("`tick` must be from 1 ms to 60 s, not {:?}", self.tick);
            return Err(NodeError::faulty(fault));
        }
        Ok(())
    }
}
