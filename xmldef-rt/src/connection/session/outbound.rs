//! What this side asks of the peer.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;

use super::{Answer, Event, Phase, STREAM_WINDOW, Session, protocol_error};
use crate::connection::bucket::{Bucket, after};
use crate::connection::frame::{Frame, Kind};
use crate::connection::{Code, ENTITY_ROUTE, Hello, Instant, Role, Status};

#[derive(Debug, Default)]
pub(super) struct Outbound {
    last_id: u64,
    pending: BTreeMap<u64, Pending>,
    /// No deadline is before this. It is not moved on when a call ends, which
    /// spares most calls any work on timers.
    pub earliest: Option<Instant>,
    /// The entity calls that the server will take now, if it has stated a rate.
    pace: Option<Bucket>,
}

impl Outbound {
    pub fn pace_for(&mut self, server: &Hello, now: Instant) {
        let rate = server.max_entity_calls_per_second;
        if rate > 0 {
            self.pace = Some(Bucket::per_second(rate.into(), now));
        }
    }
}

#[derive(Debug)]
struct Pending {
    /// A stream loses it once it is open.
    deadline: Option<Instant>,
    stream: Option<Window>,
}

#[derive(Debug)]
struct Window {
    /// Items that the peer may still send.
    credit: u32,
    /// Items that were used, and that the peer has not been told of.
    consumed: u32,
}

impl Session {
    /// Sends a request that is not answered.
    pub fn send(&mut self, route_id: u32, body: &[u8]) -> Result<(), Status> {
        self.check_request(Kind::Send, 0, route_id, body)?;
        if route_id == ENTITY_ROUTE
            && self.remote == Role::Server
            && let Some(pace) = &mut self.outbound.pace
            && (self.output.is_holding() || !pace.take(self.timers.now))
        {
            self.output.hold_next();
        }
        self.push(Kind::Send, 0, route_id, body);
        Ok(())
    }

    /// A [`send`](Self::send) whose `body` is kept once for all its `readers`.
    #[cfg(feature = "tokio")]
    pub(crate) fn send_shared(
        &mut self,
        route_id: u32,
        body: &Bytes,
        readers: usize,
    ) -> Result<(), Status> {
        self.check_open()?;
        self.check_fits(Kind::Send, 0, route_id, body)?;
        self.check_room(route_id, body.len() / readers)?;
        self.enqueue(|queue| queue.push_shared(Kind::Send, route_id, body, readers));
        Ok(())
    }

    /// Lets out the entity calls that the server's rate allows by now, each with what came after it.
    pub(super) fn release_paced(&mut self) {
        let Some(pace) = &mut self.outbound.pace else { return };
        while self.remote == Role::Server && self.output.is_holding() && pace.take(self.timers.now)
        {
            self.output.release_first();
        }
    }

    /// When the next entity call that waits may go.
    pub(super) fn pace_deadline(&self) -> Option<Instant> {
        let pace = self.outbound.pace.as_ref()?;
        let is_waiting = self.remote == Role::Server && self.output.is_holding();
        is_waiting.then(|| pace.time_of(1.0))
    }

    /// Starts a call, and returns its id. With no `timeout`, that of the settings applies.
    pub fn call(
        &mut self,
        route_id: u32,
        body: &[u8],
        timeout: Option<Duration>,
        now: Instant,
    ) -> Result<u64, Status> {
        self.start(Kind::Call, route_id, body, timeout, now)
    }

    /// Starts a stream, and returns its id. The timeout limits only its opening.
    pub fn open(
        &mut self,
        route_id: u32,
        body: &[u8],
        timeout: Option<Duration>,
        now: Instant,
    ) -> Result<u64, Status> {
        self.start(Kind::Open, route_id, body, timeout, now)
    }

    /// Gives up on our call or stream. No more of its events are made.
    pub fn cancel(&mut self, id: u64) {
        if self.outbound.pending.remove(&id).is_some() {
            self.push(Kind::Cancel, id, 0, &[]);
        }
    }

    /// Says that one item of our stream has been used, which lets the peer send another.
    pub fn consumed(&mut self, id: u64) {
        let Some(Pending { stream: Some(window), .. }) = self.outbound.pending.get_mut(&id) else {
            return;
        };
        window.consumed += 1;
        if window.consumed == STREAM_WINDOW / 2 {
            window.credit = window.credit.saturating_add(std::mem::take(&mut window.consumed));
            self.push(Kind::Credit, id, STREAM_WINDOW / 2, &[]);
        }
    }

    fn start(
        &mut self,
        kind: Kind,
        route_id: u32,
        body: &[u8],
        timeout: Option<Duration>,
        now: Instant,
    ) -> Result<u64, Status> {
        let id = self.outbound.last_id + 1;
        self.check_request(kind, id, route_id, body)?;
        self.push(kind, id, route_id, body);
        let deadline = after(now, timeout.unwrap_or(self.settings.call_timeout));
        let stream = (kind == Kind::Open).then_some(Window { credit: STREAM_WINDOW, consumed: 0 });
        self.outbound.last_id = id;
        self.outbound.pending.insert(id, Pending { deadline: Some(deadline), stream });
        self.outbound.earliest =
            Some(self.outbound.earliest.map_or(deadline, |earliest| earliest.min(deadline)));
        Ok(id)
    }

    fn check_request(&self, kind: Kind, id: u64, route_id: u32, body: &[u8]) -> Result<(), Status> {
        self.check_open()?;
        self.check_fits(kind, id, route_id, body)?;
        self.check_room(route_id, body.len())
    }

    fn check_room(&self, route_id: u32, bytes: usize) -> Result<(), Status> {
        // Whoever sends to a server can wait. A server that pushes to its clients cannot, and
        // nor can an entity call, which has no result.
        let can_wait = self.remote != Role::Client && route_id != ENTITY_ROUTE;
        let must_wait = can_wait && self.is_congested();
        if must_wait || bytes > self.room() {
            return Err(Status::new(Code::BUSY, "too many bytes are waiting to be written"));
        }
        Ok(())
    }

    fn check_open(&self) -> Result<(), Status> {
        match &self.phase {
            Phase::Open if self.closing.is_some() => {
                Err(Status::new(Code::NOT_SENT, "the connection is being closed"))
            }
            Phase::Open => Ok(()),
            Phase::Greeting(_) => Err(Status::new(Code::NOT_SENT, "the handshake is not done")),
            Phase::Closed(reason) => {
                Err(Status::new(Code::NOT_SENT, format!("the connection has ended ({reason})")))
            }
        }
    }

    /// Handles `Opened` and `Item`. They may cross our `Cancel`, so an unknown id is no fault.
    pub(super) fn progress(&mut self, frame: Frame<Bytes>) -> Result<(), Status> {
        let Some(pending) = self.outbound.pending.get_mut(&frame.id) else { return Ok(()) };
        let window =
            pending.stream.as_mut().ok_or_else(|| protocol_error("a stream's frame for a call"))?;
        pending.deadline = None;
        if frame.kind == Kind::Item {
            window.credit = window
                .credit
                .checked_sub(1)
                .ok_or_else(|| protocol_error("an item without credit"))?;
            self.events.push_back(Event::Item { id: frame.id, body: frame.body });
        }
        Ok(())
    }

    pub(super) fn answered(&mut self, id: u64, answer: Answer<Bytes>) {
        if self.outbound.pending.remove(&id).is_some() {
            self.events.push_back(Event::Answered { id, answer });
        }
    }

    pub(super) fn expire_calls(&mut self, now: Instant) {
        if self.outbound.earliest.is_none_or(|earliest| earliest > now) {
            return;
        }
        let mut expired = Vec::new();
        let mut earliest = None;
        for (id, pending) in &self.outbound.pending {
            match pending.deadline {
                Some(deadline) if deadline <= now => expired.push(*id),
                Some(deadline) => earliest = Some(deadline.min(earliest.unwrap_or(deadline))),
                None => {}
            }
        }
        self.outbound.earliest = earliest;
        for id in expired {
            let status = Status::new(Code::TIMED_OUT, "no answer came in time");
            self.answered(id, Answer::Status(status));
            self.push(Kind::Cancel, id, 0, &[]);
        }
    }

    pub(super) fn fail_pending(&mut self, reason: &Status) {
        let lost = Status::new(Code::CONNECTION_LOST, format!("the connection ended ({reason})"));
        for id in std::mem::take(&mut self.outbound.pending).into_keys() {
            self.events.push_back(Event::Answered { id, answer: Answer::Status(lost.clone()) });
        }
    }
}
