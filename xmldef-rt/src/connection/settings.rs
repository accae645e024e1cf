//! The limits and timers of a connection.

use std::time::{Duration, Instant};

use crate::Limits;

/// What one side allows its peer. Start from the default, and change fields.
///
/// ```
/// let mut settings = xmldef_rt::connection::Settings::default();
/// settings.max_frame_bytes = 64 << 10;
/// assert_eq!(settings.max_calls_in_flight, 256);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The largest frame that is received: 1 MiB. The peer is told, and sends none larger.
    pub max_frame_bytes: usize,
    /// How many bytes may wait to be written: 4 MiB. A client that lets more pile up is dropped.
    pub max_queued_bytes: usize,
    /// How many of the peer's calls and streams may be open at once: 256.
    pub max_calls_in_flight: usize,
    /// How many requests a client may send in a second, and in one burst: 1,000. Servers have no limit.
    pub max_requests_per_second: u32,
    /// How long the handshake may take: 10 s.
    pub handshake_timeout: Duration,
    /// How long a call waits if its route has no `timeoutMs`: 30 s.
    pub call_timeout: Duration,
    /// After this much silence the peer is pinged, and after three times as much dropped: 15 s.
    pub heartbeat: Duration,
    /// The limits on decoding one body.
    pub body: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_frame_bytes: 1 << 20,
            max_queued_bytes: 4 << 20,
            max_calls_in_flight: 256,
            max_requests_per_second: 1000,
            handshake_timeout: Duration::from_secs(10),
            call_timeout: Duration::from_secs(30),
            heartbeat: Duration::from_secs(15),
            body: Limits::DEFAULT,
        }
    }
}

/// `start + wait`, where `Duration::MAX` means never and does not overflow.
pub(super) fn after(start: Instant, wait: Duration) -> Instant {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    start + wait.min(YEAR)
}
