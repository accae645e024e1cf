//! The time of day, which the host tells the world.

use std::time::{Duration, SystemTime};

use super::World;
use super::timer_table::{Timeline, next_beat};

/// The end of the year 9999. Later times count as this, so that each fits a `SystemTime` and a double.
const LATEST: Duration = Duration::from_secs(253_402_300_799);

/// The year 2000. An earlier time was counted from the 1970 of a world that has not been told the date.
const EARLIEST_REAL: Duration = Duration::from_secs(946_684_800);

#[derive(Default)]
pub(super) struct Calendar {
    /// Since the Unix epoch, as it was last set.
    time_of_day: Duration,
    /// The world's own time at that moment.
    set_at: Duration,
    setter: Setter,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Setter {
    #[default]
    Nobody,
    #[cfg(feature = "tokio")]
    Gateway,
    Game,
}

impl Calendar {
    /// Whether a timer that is due then must be moved when the date becomes known.
    pub fn is_provisional(&self, due: Duration) -> bool {
        self.setter == Setter::Nobody && due < EARLIEST_REAL
    }
}

pub(super) fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// Rounds up to what is stored, so that no timer fires early.
pub(super) fn whole_millis(time: Duration) -> Duration {
    Duration::from_millis(time.min(LATEST).as_nanos().div_ceil(1_000_000) as u64)
}

impl World {
    /// Tells the world the date and time, by which stored timers go. [`advance`](Self::advance) moves it on.
    ///
    /// A `Gateway` does this by itself, until the game first calls this or `advance`.
    pub fn set_time_of_day(&mut self, time: SystemTime) {
        self.set_calendar(time, Setter::Game);
    }

    /// The date and time. Until the host first [sets](Self::set_time_of_day) it, it counts from 1970.
    pub fn time_of_day(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.now_on(Timeline::TimeOfDay)
    }

    /// A game that advances the world itself gets the date once, and moves it on from there.
    #[cfg(feature = "tokio")]
    pub(crate) fn offer_time_of_day(&mut self, time: SystemTime) {
        let is_wanted = match self.calendar.setter {
            Setter::Nobody => true,
            Setter::Gateway => !self.clock.is_advanced_by_game(),
            Setter::Game => false,
        };
        if is_wanted {
            self.set_calendar(time, Setter::Gateway);
        }
    }

    pub(super) fn now_on(&self, timeline: Timeline) -> Duration {
        let now = self.clock.now();
        match timeline {
            Timeline::World => now,
            Timeline::TimeOfDay => {
                self.calendar.time_of_day.saturating_add(now - self.calendar.set_at).min(LATEST)
            }
        }
    }

    fn set_calendar(&mut self, time: SystemTime, setter: Setter) {
        let time_of_day = since_epoch(time).min(LATEST);
        if self.calendar.setter == Setter::Nobody {
            self.date_provisional_timers(time_of_day);
        }
        self.calendar = Calendar { time_of_day, set_at: self.clock.now(), setter };
    }

    /// Without this, "in three days" from before the first tick would be due in 1970, and fire at once.
    fn date_provisional_timers(&mut self, time_of_day: Duration) {
        let assumed = self.now_on(Timeline::TimeOfDay);
        let timers = self.timers.get_mut().iter().filter(|(_, timer)| timer.is_provisional);
        for (id, timer) in Vec::from_iter(timers.map(|(id, timer)| (id, timer.clone()))) {
            let due = match timer.period {
                Some(period) => next_beat(timer.due, period, time_of_day),
                None => whole_millis(time_of_day + timer.due.saturating_sub(assumed)),
            };
            self.put_timer(id, Some(timer.with_due(due)));
        }
    }
}
