//! The time that a session is told.
//!
//! On `wasm32-unknown-unknown` the standard library has no clock, and no other way to make its
//! `Instant`. One of our own needs no import from the host, and so works under any loader.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use clockless::Instant;

/// A time to count from, on any target. Add what has passed by a steady clock of your own, such as
/// a browser's `performance.now()`, to get each `now` of a [`Session`](super::Session).
///
/// ```
/// use std::time::Duration;
///
/// let start = xmldef_rt::connection::start_time();
/// let now = start + Duration::from_millis(16);
/// assert_eq!(now - start, Duration::from_millis(16));
/// ```
pub fn start_time() -> Instant {
    cfg_select! {
        all(target_family = "wasm", target_os = "unknown") => Instant::START,
        _ => Instant::now(),
    }
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod clockless {
    use std::ops::{Add, AddAssign, Sub};
    use std::time::Duration;

    /// A time since [`start_time`](super::start_time). On other targets it is `std::time::Instant`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Instant(Duration);

    impl Instant {
        pub(super) const START: Self = Self(Duration::ZERO);

        /// The time from `earlier` to this, or zero if that is later.
        pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }

        /// The time `duration` before this, unless that is before the start.
        pub fn checked_sub(&self, duration: Duration) -> Option<Self> {
            self.0.checked_sub(duration).map(Self)
        }
    }

    impl Add<Duration> for Instant {
        type Output = Self;

        fn add(self, duration: Duration) -> Self {
            Self(self.0 + duration)
        }
    }

    impl AddAssign<Duration> for Instant {
        fn add_assign(&mut self, duration: Duration) {
            self.0 += duration;
        }
    }

    impl Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.saturating_duration_since(earlier)
        }
    }
}
