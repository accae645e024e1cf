//! The world's time, which its host advances, and the rates of clients' calls that go by it.

use std::sync::Arc;
use std::time::Duration;
#[cfg(feature = "tokio")]
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::World;
use crate::entity::ids::ClientId;
use crate::entity::schema::Rate;

/// What a tick counts as in a world whose time nobody advances.
const ASSUMED_TICK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Clock {
    now: Duration,
    source: Source,
    has_warned: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Source {
    #[default]
    Ticks,
    /// A gateway, which last read this time.
    #[cfg(feature = "tokio")]
    Gateway(Instant),
    Game,
}

/// By method, the time at which one client has its whole burst again.
#[derive(Default)]
pub(super) struct Rates(FxHashMap<Arc<str>, Duration>);

impl Clock {
    /// How much time has passed in the world.
    pub fn now(&self) -> Duration {
        self.now
    }

    #[cfg(feature = "tokio")]
    pub fn is_advanced_by_game(&self) -> bool {
        self.source == Source::Game
    }

    pub fn end_tick(&mut self) {
        if self.source == Source::Ticks {
            self.now += ASSUMED_TICK;
        }
    }
}

impl Rates {
    /// Counts a call, unless it comes too soon. This is the generic cell rate algorithm.
    fn admit(&mut self, rate: &Rate, now: Duration) -> bool {
        let burst = rate.per_second.max(1);
        let interval = Duration::from_secs(1) / burst;
        let full_at = self.0.entry(rate.method.clone()).or_default();
        if full_at.saturating_sub(now) > interval * (burst - 1) {
            return false;
        }
        *full_at = now.max(*full_at).saturating_add(interval);
        true
    }
}

impl World {
    /// How much time has passed in the world. Clients [estimate](crate::entity::Replicas::server_time) it.
    pub fn time(&self) -> Duration {
        self.clock.now
    }

    /// Tells the world that so much time has passed. Timers and the `perSecond` of methods go by it.
    ///
    /// A `Gateway` does this by itself, until the game first does. While neither has, each
    /// [`tick`](Self::tick) counts as 50 ms.
    pub fn advance(&mut self, elapsed: Duration) {
        self.clock.source = Source::Game;
        self.clock.now = self.clock.now.saturating_add(elapsed);
    }

    /// It takes a time and no duration, so that several gateways do not each count the same second.
    #[cfg(feature = "tokio")]
    pub(crate) fn advance_to(&mut self, time: Instant) {
        match self.clock.source {
            Source::Ticks => {}
            Source::Gateway(last) if time > last => self.clock.now += time - last,
            Source::Gateway(_) | Source::Game => return,
        }
        self.clock.source = Source::Gateway(time);
    }

    /// Counts a client's call of a method that has a `perSecond`, unless it comes too soon.
    pub(super) fn is_within_rate(&mut self, client: ClientId, rate: &Rate) -> bool {
        let Some(link) = self.links.get_mut(&client) else { return false };
        let is_admitted = link.rates.admit(rate, self.clock.now);
        if !is_admitted && self.clock.source == Source::Ticks && !self.clock.has_warned {
            self.clock.has_warned = true;
            tracing::warn!(
                "a call of {} came too often, with each tick taken for {ASSUMED_TICK:?}; \
                 give the world its time with `World::advance`",
                rate.method
            );
        }
        is_admitted
    }
}
