//! A world's settings and counters.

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
    /// Each client's budget, until [`set_budget`](super::World::set_budget) changes it: 64 KiB.
    pub bytes_per_tick: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { view_radius: 80.0, view_hysteresis: 5.0, bytes_per_tick: 64 << 10 }
    }
}

impl Settings {
    /// A negative distance or NaN counts as zero.
    pub(super) fn sanitised(self) -> Self {
        let (view_radius, view_hysteresis) =
            (self.view_radius.max(0.0), self.view_hysteresis.max(0.0));
        Self { view_radius, view_hysteresis, ..self }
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
    /// Updates that a client's budget put off to a later tick.
    pub postponed_updates: u64,
    /// Moves, turns and teleports that had a NaN or an infinity.
    pub ignored_poses: u64,
}
