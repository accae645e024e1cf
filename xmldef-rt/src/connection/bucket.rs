//! A token bucket that can go into debt.

use std::time::Duration;

use super::Instant;

/// An allowance that fills at a steady rate, up to a burst.
#[derive(Debug)]
pub(crate) struct Bucket {
    level: f64,
    filled_at: Instant,
    per_second: f64,
    burst: f64,
}

impl Bucket {
    /// A full bucket.
    pub fn new(per_second: f64, burst: f64, now: Instant) -> Self {
        Self { level: burst, filled_at: now, per_second, burst }
    }

    /// A full bucket that holds one second's worth.
    pub fn per_second(per_second: f64, now: Instant) -> Self {
        Self::new(per_second, per_second, now)
    }

    #[cfg(feature = "tokio")]
    pub fn set_rate(&mut self, per_second: f64) {
        self.per_second = per_second;
    }

    fn fill(&mut self, now: Instant) {
        self.fill_up_to(self.burst, now);
    }

    /// Keeps all that was earned since the bucket was last used, up to what `time` earns.
    pub fn fill_beyond_burst(&mut self, time: Duration, now: Instant) {
        self.fill_up_to(time.as_secs_f64() * self.per_second, now);
    }

    fn fill_up_to(&mut self, most: f64, now: Instant) {
        if now > self.filled_at {
            let earned = (now - self.filled_at).as_secs_f64() * self.per_second;
            self.level = (self.level + earned).min(most.max(self.level));
            self.filled_at = now;
        }
    }

    /// Takes one token, if there is one.
    pub fn take(&mut self, now: Instant) -> bool {
        self.fill(now);
        if self.level < 1.0 {
            return false;
        }
        self.level -= 1.0;
        true
    }

    /// Takes `tokens` for what has happened already, even if that leaves a debt.
    #[cfg(feature = "tokio")]
    pub fn spend(&mut self, tokens: f64, now: Instant) {
        self.fill(now);
        self.level -= tokens;
    }

    #[cfg(feature = "tokio")]
    pub fn is_in_debt(&self) -> bool {
        self.level < 0.0
    }

    /// When the bucket will hold `tokens`. That may be past.
    pub fn time_of(&self, tokens: f64) -> Instant {
        if self.level >= tokens {
            return self.filled_at;
        }
        let seconds = (tokens - self.level) / self.per_second;
        let wait = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        // Rounded up, so that the tokens are really there by then.
        after(self.filled_at, wait.saturating_add(Duration::from_micros(1)))
    }
}

/// `start + wait`, where `Duration::MAX` means never and does not overflow.
pub(crate) fn after(start: Instant, wait: Duration) -> Instant {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    start + wait.min(YEAR)
}
