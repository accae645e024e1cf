//! What this side asks of the peer.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::{Answer, Event, Phase, STREAM_WINDOW, Session, protocol_error};
use crate::connection::frame::{Frame, Kind};
use crate::connection::settings::after;
use crate::connection::{Code, Role, Status};

#[derive(Debug, Default)]
pub(super) struct Outbound {
    last_id: u64,
    pending: BTreeMap<u64, Pending>,
    /// No deadline is before this. It is not moved on when a call ends, which
    /// spares most calls any work on timers.
    pub earliest: Option<Instant>,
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
        self.request(Kind::Send, 0, route_id, body)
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
        self.request(kind, id, route_id, body)?;
        let deadline = after(now, timeout.unwrap_or(self.settings.call_timeout));
        let stream = (kind == Kind::Open).then_some(Window { credit: STREAM_WINDOW, consumed: 0 });
        self.outbound.last_id = id;
        self.outbound.pending.insert(id, Pending { deadline: Some(deadline), stream });
        self.outbound.earliest =
            Some(self.outbound.earliest.map_or(deadline, |earliest| earliest.min(deadline)));
        Ok(id)
    }

    fn request(&mut self, kind: Kind, id: u64, route_id: u32, body: &[u8]) -> Result<(), Status> {
        self.check_open()?;
        self.check_fits(kind, id, route_id, body)?;
        // A slow client is dropped. A slow server is worth keeping, so its caller is told to wait.
        if self.remote != Role::Client && self.is_congested() {
            return Err(Status::new(Code::BUSY, "too many bytes are waiting to be written"));
        }
        self.push(kind, id, route_id, body);
        self.check_open()
    }

    fn check_open(&self) -> Result<(), Status> {
        match &self.phase {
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
        let deadlines =
            self.outbound.pending.iter().filter_map(|(id, pending)| Some((*id, pending.deadline?)));
        let (expired, waiting): (Vec<_>, Vec<_>) =
            deadlines.partition(|(_, deadline)| *deadline <= now);
        self.outbound.earliest = waiting.into_iter().map(|(_, deadline)| deadline).min();
        for (id, _) in expired {
            self.answered(
                id,
                Answer::Status(Status::new(Code::TIMED_OUT, "no answer came in time")),
            );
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
