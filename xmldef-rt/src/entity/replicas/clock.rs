//! A client's estimate of the world's time. `docs/replication.md` specifies it, so that every client
//! gives the same numbers. All times here are milliseconds.

use std::collections::VecDeque;
use std::time::Duration;

use super::Replicas;

const DEFAULT_DELAY: Duration = Duration::from_millis(100);

/// The least delayed packet is looked for in two stretches of at least this length.
const WINDOW: f64 = 2000.0;

/// How much faster or slower than the local clock the estimate runs while it is being corrected.
const SLEW: f64 = 0.1;

/// An estimate that is further off than this is set at once.
const MAX_ERROR: f64 = 250.0;

const KEPT_ROUND_TRIPS: usize = 5;

pub(super) struct ServerClock {
    /// How far interpolated poses are behind.
    pub delay: f64,
    local: Option<f64>,
    stamp: Option<Stamp>,
    estimate: Option<Estimate>,
    round_trips: VecDeque<Duration>,
}

/// What the latest packet said.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    tick: u64,
    pub time: u64,
    /// The mean since the packet before.
    pub tick_length: f64,
}

/// Of the offset: the time in a packet, less the local time at which it arrives.
struct Estimate {
    offset: f64,
    window_start: f64,
    highest: f64,
    earlier_highest: f64,
}

impl Estimate {
    fn error(&self) -> f64 {
        self.highest.max(self.earlier_highest) - self.offset
    }
}

impl ServerClock {
    pub fn new() -> Self {
        Self {
            delay: millis(DEFAULT_DELAY),
            local: None,
            stamp: None,
            estimate: None,
            round_trips: VecDeque::new(),
        }
    }

    /// Forgets the connection, and keeps the game's setting.
    pub fn clear(&mut self) {
        *self = Self { delay: self.delay, ..Self::new() };
    }

    /// Takes a packet that is so many ticks and milliseconds after the one before.
    pub fn add_stamp(&mut self, ticks: u64, elapsed: u64) {
        let before = self.stamp.unwrap_or_default();
        let time = before.time.saturating_add(elapsed);
        let tick_length = elapsed as f64 / ticks.max(1) as f64;
        self.stamp = Some(Stamp { tick: before.tick.saturating_add(ticks), time, tick_length });

        let Some(local) = self.local else { return };
        let offset = time as f64 - local;
        let first =
            Estimate { offset, window_start: local, highest: offset, earlier_highest: offset };
        let estimate = self.estimate.get_or_insert(first);
        if local - estimate.window_start >= WINDOW {
            estimate.window_start = local;
            estimate.earlier_highest = estimate.highest;
            estimate.highest = offset;
        } else {
            estimate.highest = estimate.highest.max(offset);
        }
        if estimate.error().abs() > MAX_ERROR {
            estimate.offset += estimate.error();
        }
    }

    /// The latest packet's stamp, if poses can be interpolated by it.
    pub fn usable_stamp(&self) -> Option<Stamp> {
        self.stamp.filter(|_| self.estimate.is_some())
    }

    /// The world's time in a packet that would arrive now.
    fn arriving_time(&self) -> Option<f64> {
        Some(self.local? + self.estimate.as_ref()?.offset)
    }

    /// The world's time that interpolated poses show now.
    pub fn shown_time(&self) -> Option<f64> {
        Some(self.arriving_time()? - self.delay)
    }

    /// How far before the latest packet's time the shown time can be.
    pub fn max_lag(&self) -> f64 {
        self.delay + MAX_ERROR
    }
}

impl Replicas {
    /// Tells the replicas the time of a steady clock of the client's, which may start anywhere.
    ///
    /// An `Uplink` does this in each exchange. With a transport of your own, call it once a frame, before
    /// [`receive`](Self::receive). A time that is earlier than the last is ignored.
    pub fn set_local_time(&mut self, now: Duration) {
        let clock = &mut self.clock;
        let now = millis(now);
        let before = clock.local.unwrap_or(now);
        if now < before {
            return;
        }
        clock.local = Some(now);
        if let Some(estimate) = &mut clock.estimate {
            let most = (now - before) * SLEW;
            estimate.offset += estimate.error().clamp(-most, most);
        }
    }

    /// Takes a measurement of the time to the server and back. An `Uplink` makes these itself.
    pub fn add_round_trip(&mut self, round_trip: Duration) {
        let round_trips = &mut self.clock.round_trips;
        if round_trips.len() == KEPT_ROUND_TRIPS {
            round_trips.pop_front();
        }
        round_trips.push_back(round_trip);
    }

    /// The time to the server and back: the median of the last five measurements.
    pub fn round_trip(&self) -> Option<Duration> {
        let mut sorted = Vec::from(self.clock.round_trips.clone());
        sorted.sort_unstable();
        sorted.get(sorted.len().checked_sub(1)? / 2).copied()
    }

    /// The number of the tick that wrote the latest packet. A world's first tick is 1.
    pub fn packet_tick(&self) -> Option<u64> {
        Some(self.clock.stamp?.tick)
    }

    /// The world's time in the tick that wrote the latest packet, in whole milliseconds.
    pub fn packet_time(&self) -> Option<Duration> {
        Some(Duration::from_millis(self.clock.stamp?.time))
    }

    /// An estimate of the world's time at the last [local time](Self::set_local_time).
    ///
    /// It is `None` until a packet has come, and with a server whose packets have no time.
    pub fn server_time(&self) -> Option<Duration> {
        let time =
            self.clock.arriving_time()? + millis(self.round_trip().unwrap_or_default()) / 2.0;
        Duration::try_from_secs_f64(time.max(0.0) / 1000.0).ok()
    }

    /// Sets how far [interpolated poses](super::Replica::interpolated_pose) are behind the packets: 100 ms.
    ///
    /// It should cover the time between two moves of an entity, and the network's jitter.
    pub fn set_interpolation_delay(&mut self, delay: Duration) {
        self.clock.delay = millis(delay);
    }
}

fn millis(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
