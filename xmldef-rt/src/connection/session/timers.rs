//! A connection's deadlines: for the handshake, the login, a frame, silence and reading.

use std::time::Duration;

use super::{Phase, Session};
use crate::connection::bucket::after;
use crate::connection::frame::Kind;
use crate::connection::{Code, Instant, Role, Status};

/// A reader lags once bytes have waited for it this long.
const LAGGING: Duration = Duration::from_secs(1);

/// How long a frame waits behind a world's changes, in case the game has stopped ticking.
const MAX_HOLD: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Timers {
    /// The latest time that the session has been told.
    pub now: Instant,
    started: Instant,
    last_heard: Instant,
    has_pinged: bool,
    /// When the Hello or the Ping went whose answer will give a round trip.
    asked_at: Option<Instant>,
    #[cfg_attr(not(all(feature = "tokio", feature = "entity")), allow(dead_code))]
    round_trip: Option<Duration>,
    /// When the frame that is not all there yet began.
    pub frame_started: Option<Instant>,
    /// While output waits: how much had been taken when that last changed.
    progress: Option<Mark>,
    /// While output waits: how much will have been taken once all that waited at that time is.
    backlog: Option<Mark>,
}

#[derive(Clone, Copy, Debug)]
struct Mark {
    taken: u64,
    time: Instant,
}

impl Timers {
    pub fn new(now: Instant) -> Self {
        Self {
            now,
            started: now,
            last_heard: now,
            has_pinged: false,
            asked_at: Some(now),
            round_trip: None,
            frame_started: None,
            progress: None,
            backlog: None,
        }
    }

    /// For a Welcome or a Pong.
    pub fn end_round_trip(&mut self, now: Instant) {
        if let Some(asked_at) = self.asked_at.take() {
            self.round_trip = Some(now.saturating_duration_since(asked_at));
        }
    }

    pub fn hear(&mut self, now: Instant) {
        self.last_heard = now;
        self.has_pinged = false;
    }
}

impl Session {
    /// When [`poll`](Self::poll) or [`next_request`](Self::next_request) may next have something to
    /// do with no new bytes.
    pub fn deadline(&self) -> Instant {
        if matches!(self.phase, Phase::Greeting(_)) {
            return after(self.timers.started, self.settings.handshake_timeout);
        }
        let deadlines = [
            self.outbound.earliest,
            self.login_deadline(),
            self.frame_deadline(),
            self.stall_deadline(),
            self.lag_deadline(),
            self.hold_deadline(),
            self.pace_deadline(),
            self.rate_deadline(),
        ];
        deadlines.into_iter().flatten().fold(self.silence_deadline(), Instant::min)
    }

    fn silence_deadline(&self) -> Instant {
        let beats = if self.timers.has_pinged { 3 } else { 1 };
        after(self.timers.last_heard, self.settings.heartbeat.saturating_mul(beats))
    }

    fn login_deadline(&self) -> Option<Instant> {
        (!self.is_logged_in).then(|| after(self.timers.started, self.settings.login_timeout))
    }

    fn frame_deadline(&self) -> Option<Instant> {
        Some(after(self.timers.frame_started?, self.settings.frame_timeout))
    }

    fn stall_deadline(&self) -> Option<Instant> {
        Some(after(self.timers.progress?.time, self.settings.stall_timeout))
    }

    fn lag_deadline(&self) -> Option<Instant> {
        Some(after(self.timers.backlog?.time, self.settings.max_lag))
    }

    fn hold_deadline(&self) -> Option<Instant> {
        Some(after(self.output.held_since?, MAX_HOLD))
    }

    /// Whether the peer is over a second behind with reading.
    pub(crate) fn is_lagging(&self) -> bool {
        self.timers.backlog.is_some_and(|backlog| self.timers.now >= after(backlog.time, LAGGING))
    }

    /// Starts or stops the timers that depend on what waits to be written.
    pub(crate) fn watch_output(&mut self) {
        let time = self.timers.now;
        // A world writes nothing for a reader that is backed up, and is not late for that.
        if self.remote != Role::Client || !self.output.is_holding() || self.is_backed_up() {
            self.output.held_since = None;
        } else {
            self.output.held_since.get_or_insert(time);
        }
        if !self.has_output() {
            self.timers.progress = None;
            self.timers.backlog = None;
            return;
        }
        let taken = self.output.taken;
        if self.timers.progress.is_none_or(|progress| taken > progress.taken) {
            // Our ping is behind the backlog, so the reading itself must count as an answer.
            if self.is_lagging() {
                self.timers.hear(time);
            }
            self.timers.progress = Some(Mark { taken, time });
        }
        if self.timers.backlog.is_none_or(|backlog| taken >= backlog.taken) {
            let taken = taken + self.output.ready.len() as u64;
            self.timers.backlog = Some(Mark { taken, time });
        }
    }

    pub(super) fn check_timers(&mut self) {
        self.check_deadlines();
        // A world writes no state for a reader that is backed up, so that is not waited for.
        if (!self.output.is_holding() || self.is_backed_up())
            && let Some(reason) = self.closing.clone()
        {
            self.close(reason);
        }
    }

    fn check_deadlines(&mut self) {
        let now = self.timers.now;
        self.release_paced();
        self.watch_output();
        if now < self.deadline() {
            return;
        }
        let is_due = |deadline: Option<Instant>| deadline.is_some_and(|deadline| deadline <= now);
        if matches!(self.phase, Phase::Greeting(_)) {
            self.close(Status::new(Code::TIMED_OUT, "the handshake took too long"));
        } else if is_due(self.stall_deadline()) {
            self.drop_reader(format!("nothing was read for {:?}", self.settings.stall_timeout));
        } else if is_due(self.lag_deadline()) {
            self.drop_reader(format!("the reader fell {:?} behind", self.settings.max_lag));
        } else if is_due(self.login_deadline()) {
            let reason = format!("there was no login within {:?}", self.settings.login_timeout);
            self.close(Status::new(Code::TIMED_OUT, reason));
        } else if is_due(self.frame_deadline()) {
            let reason = format!("one frame took over {:?}", self.settings.frame_timeout);
            self.close(Status::new(Code::TIMED_OUT, reason));
        } else {
            if is_due(self.hold_deadline()) {
                self.output.release_through(u64::MAX);
            }
            self.expire_calls(now);
            self.check_silence(now);
        }
    }

    fn check_silence(&mut self, now: Instant) {
        if now < self.silence_deadline() {
            return;
        }
        if !self.is_listening() {
            // Its silence then means nothing, but a write fails if it has gone.
            self.timers.hear(now);
        } else if self.timers.has_pinged {
            return self.close(Status::new(Code::TIMED_OUT, "the peer has gone silent"));
        } else {
            // Counted from now, so that a program that was suspended still waits for the pong.
            self.timers.last_heard = now.checked_sub(self.settings.heartbeat).unwrap_or(now);
            self.timers.has_pinged = true;
        }
        self.ping(now);
    }

    fn ping(&mut self, now: Instant) {
        self.timers.asked_at = Some(now);
        self.push_ahead(Kind::Ping, &[]);
    }
}

#[cfg(all(feature = "tokio", feature = "entity"))]
impl Session {
    /// A Pong names no Ping, and may be left out. So one is waited for this long before the next Ping.
    const PONG_PATIENCE: Duration = Duration::from_secs(4);

    pub(crate) fn measure_round_trip(&mut self, now: Instant) {
        let is_waiting =
            self.timers.asked_at.is_some_and(|at| now < after(at, Self::PONG_PATIENCE));
        if matches!(self.phase, Phase::Open) && !is_waiting {
            self.ping(now);
        }
    }

    /// The round trip that was measured since the last call. The first is that of the handshake.
    pub(crate) fn take_round_trip(&mut self) -> Option<Duration> {
        self.timers.round_trip.take()
    }
}
