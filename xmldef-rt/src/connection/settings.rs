//! The limits and timers of a connection.

use std::time::Duration;

use crate::base::Limits;

/// What one side allows its peers. Start from the default, and change fields.
///
/// A client has *logged in* once it is authenticated or admitted to a gateway, or at once if no
/// route has `requiresAuth`.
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
    /// The limits on decoding one body, or the arguments of one entity call.
    pub body: Limits,
    /// How many bytes should wait to be written at most: 4 MiB. From half of it, streams and a
    /// client's next calls wait, and a request to a server fails with `BUSY`.
    pub max_queued_bytes: usize,
    /// How many of the peer's calls and streams may be open at once: 256.
    pub max_calls_in_flight: usize,
    /// How many requests a client may send in a second, and in one burst: 1,000. It may send as
    /// many entity calls besides. Servers have no limit.
    pub max_requests_per_second: u32,

    /// What a client that has not logged in may hold, in buffers and decoded requests: 16 MiB.
    pub max_memory_before_login: usize,
    /// What any other peer may hold: 128 MiB.
    pub max_memory_per_peer: usize,
    /// What all of a server's peers may hold together, beyond 32 KiB each: 512 MiB. Those that have
    /// not logged in get a quarter of it.
    pub max_server_memory: usize,
    /// How many connections a server keeps: 16,384. For one more it drops the oldest that has not
    /// logged in, or else refuses.
    pub max_connections: usize,
    /// How many bytes a client's requests may make the server send to others in a second: 2 MiB.
    pub max_fan_out_per_second: usize,
    /// How much of each second a client's requests may take on a crowded server: 50 ms. With few
    /// clients, each may take an equal part of the second.
    pub max_time_per_second: Duration,

    /// How long the handshake may take: 10 s.
    pub handshake_timeout: Duration,
    /// How long a client may stay without logging in: 120 s.
    pub login_timeout: Duration,
    /// How long a client may take to send one frame: 60 s.
    pub frame_timeout: Duration,
    /// How long a peer may read nothing while bytes wait for it: 20 s.
    pub stall_timeout: Duration,
    /// How long a peer may take to read all that waits for it at some moment: 120 s.
    pub max_lag: Duration,
    /// How long a call waits if its route has no `timeoutMs`: 30 s.
    pub call_timeout: Duration,
    /// After this much silence the peer is pinged, and after three times as much dropped: 15 s.
    pub heartbeat: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_frame_bytes: 1 << 20,
            body: Limits::DEFAULT,
            max_queued_bytes: 4 << 20,
            max_calls_in_flight: 256,
            max_requests_per_second: 1000,
            max_memory_before_login: 16 << 20,
            max_memory_per_peer: 128 << 20,
            max_server_memory: 512 << 20,
            max_connections: 16_384,
            max_fan_out_per_second: 2 << 20,
            max_time_per_second: Duration::from_millis(50),
            handshake_timeout: Duration::from_secs(10),
            login_timeout: Duration::from_secs(120),
            frame_timeout: Duration::from_secs(60),
            stall_timeout: Duration::from_secs(20),
            max_lag: Duration::from_secs(120),
            call_timeout: Duration::from_secs(30),
            heartbeat: Duration::from_secs(15),
        }
    }
}
