//! A world's settings and counters.

use std::time::Duration;

/// How far clients see and how much they are sent. Start from the default, and change fields.
///
/// ```
/// let mut settings = xmldef_rt::entity::Settings::default();
/// settings.bytes_per_tick = 1200;
/// assert_eq!(settings.view_radius, 80.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// An entity comes into view at this distance: 80.
    pub view_radius: f32,
    /// It leaves at this much more: 5.
    pub view_hysteresis: f32,
    /// How many other entities a client sees at most: 2,048. In a larger crowd it sees the nearest.
    pub max_in_view: usize,
    /// How long a new [instance](super::World::create_instance) waits for its first player: 60 s.
    pub instance_wait: Duration,
    /// Each client's budget, until [`set_budget`](super::World::set_budget) changes it: 64 KiB.
    pub bytes_per_tick: usize,
    /// How many bytes a client's calls may make the world send in a tick, to all clients together:
    /// 100 KiB. It may use 20 ticks' worth at once.
    pub fan_out_per_tick: usize,
    /// How many calls between parts one client, or one call of the game's, may cause in a tick:
    /// 4,096. The rest run in later ticks.
    pub max_caused_calls_per_tick: usize,
    /// How many of those may wait for later ticks: 131,072. A turn that passes this is undone, and
    /// they are all dropped.
    pub max_caused_calls_waiting: usize,
    /// How many timers one entity may have: 65,536. A turn that starts one more is undone.
    pub max_timers_per_entity: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            view_radius: 80.0,
            view_hysteresis: 5.0,
            max_in_view: 2048,
            instance_wait: Duration::from_secs(60),
            bytes_per_tick: 64 << 10,
            fan_out_per_tick: 100 << 10,
            max_caused_calls_per_tick: 4096,
            max_caused_calls_waiting: 131_072,
            max_timers_per_entity: 65_536,
        }
    }
}

impl Settings {
    /// A negative distance or NaN counts as zero.
    pub(super) fn sanitised(self) -> Self {
        Self {
            view_radius: self.view_radius.max(0.0),
            view_hysteresis: self.view_hysteresis.max(0.0),
            max_caused_calls_per_tick: self.max_caused_calls_per_tick.max(1),
            ..self
        }
    }

    /// The distance beyond which an entity leaves a view.
    pub(super) fn view_reach(&self) -> f32 {
        self.view_radius + self.view_hysteresis
    }
}

/// Counts since the world was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Clients' calls that got a [`Refusal`](super::Refusal).
    pub refused_calls: u64,
    /// The server's own calls that were [`Undelivered`](super::Undelivered).
    pub undelivered_calls: u64,
    /// Updates that a client's budget, or its slow reading, put off to a later tick.
    pub postponed_updates: u64,
    /// Moves, turns and teleports that had a NaN or an infinity.
    pub ignored_poses: u64,
    /// Methods, hooks and callbacks that panicked.
    pub panics: u64,
    /// [Turns](super::World::turn) that were undone, and hooks that were undone by themselves.
    pub undone_turns: u64,
    /// Writes from outside any turn that broke their property's rules, and were taken back.
    pub refused_edits: u64,
    /// Times that a client had more entities in reach than [`Settings::max_in_view`].
    pub crowded_views: u64,
}
