//! The sender pays: what a client's requests have cost the server, and how long its next must wait.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::base::sending::LAGGING_READER_FACTOR;
use crate::connection::bucket::Bucket;
use crate::connection::{Code, Settings, Status};

/// How much time a client's requests may take in one burst.
const TIME_BURST: Duration = Duration::from_millis(250);

/// A request that would have to wait longer than this is refused instead.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// What some work for one peer has cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub time: Duration,
    /// The bytes that were sent to other peers.
    pub fan_out: usize,
}

/// What becomes of a client's next request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Run,
    WaitUntil(Instant),
    Refuse,
}

#[derive(Debug)]
pub(super) struct Throttle {
    seconds: Bucket,
    fan_out: Bucket,
    least_share: f64,
}

impl Throttle {
    pub fn new(settings: &Settings, now: Instant) -> Self {
        let least_share = settings.max_time_per_second.as_secs_f64();
        Self {
            seconds: Bucket::new(least_share, TIME_BURST.as_secs_f64(), now),
            fan_out: Bucket::per_second(settings.max_fan_out_per_second as f64, now),
            least_share,
        }
    }

    /// `peers` is how many share the server's time.
    pub fn charge(&mut self, cost: Cost, peers: usize, now: Instant) {
        self.seconds.set_rate(self.least_share.max(1.0 / peers.max(1) as f64));
        self.seconds.spend(cost.time.as_secs_f64(), now);
        if cost.fan_out > 0 {
            self.fan_out.spend(cost.fan_out as f64, now);
        }
    }

    /// Whether the client has used more than its share of time. Its fan-out is not asked about.
    #[cfg(feature = "lua")]
    pub fn owes_time(&self, now: Instant) -> bool {
        self.seconds.time_of(0.0) > now
    }

    pub fn verdict(&self, now: Instant) -> Verdict {
        if !self.seconds.is_in_debt() && !self.fan_out.is_in_debt() {
            return Verdict::Run;
        }
        let paid_at = self.seconds.time_of(0.0).max(self.fan_out.time_of(0.0));
        match paid_at.saturating_duration_since(now) {
            Duration::ZERO => Verdict::Run,
            wait if wait <= MAX_WAIT => Verdict::WaitUntil(paid_at),
            _ => Verdict::Refuse,
        }
    }
}

/// What a request gets whose verdict is [`Verdict::Refuse`].
pub(super) fn over_its_share() -> Status {
    let reason =
        "earlier requests took more than this client's share of time, or sent others too much";
    Status::new(Code::BUSY, reason)
}

thread_local! {
    /// The peer for which this thread is working, and the bytes that it has sent to others.
    ///
    /// A handler can reach any `Peer`, so only the thread knows on whose behalf it sends.
    static PAYER: Cell<Option<(u64, usize)>> = const { Cell::new(None) };
}

/// Runs `work` on behalf of the peer `payer`, and counts the bytes that it sends to other peers.
pub(crate) fn count_fan_out<T>(payer: u64, work: impl FnOnce() -> T) -> (T, usize) {
    let outer = PAYER.replace(Some((payer, 0)));
    let result = work();
    let sent = PAYER.replace(outer).map_or(0, |(_, sent)| sent);
    (result, sent)
}

pub(super) fn note_sent(reader: u64, bytes: usize, is_lagging: bool) {
    if let Some((payer, sent)) = PAYER.get()
        && payer != reader
    {
        let factor = if is_lagging { LAGGING_READER_FACTOR } else { 1 };
        PAYER.set(Some((payer, sent.saturating_add(bytes * factor))));
    }
}

/// Counts bytes that go to readers on other nodes.
#[cfg(feature = "node")]
pub(crate) fn note_sent_elsewhere(bytes: usize) {
    if let Some((payer, sent)) = PAYER.get() {
        PAYER.set(Some((payer, sent.saturating_add(bytes))));
    }
}
