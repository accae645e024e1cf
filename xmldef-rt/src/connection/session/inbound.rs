//! What the peer asks of this side, and the guards that it must pass.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;
use std::time::Duration;

use bytes::Bytes;

use super::{Answer, Event, STREAM_WINDOW, Session, protocol_error};
use crate::connection::bucket::Bucket;
use crate::connection::frame::{Frame, Kind as FrameKind};
use crate::connection::{Code, ENTITY_ROUTE, Instant, Role, Settings, Status};
use crate::message::route::Kind;

/// How many requests may wait to be started before the peer must wait too.
const MAX_WAITING: usize = 256;

/// While a client is made to wait, it earns requests beyond its burst for this long at most.
const MAX_CREDITED_WAIT: Duration = Duration::from_secs(60);

/// An answer of this size is queued even for a peer that has used up its memory.
const MAX_SMALL_ANSWER_BYTES: usize = 1 << 10;

/// A request that has passed the guards. Its body is still to be decoded and validated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The id to give [`Session::answer`]. A `send` has 0.
    pub id: u64,
    /// The id of the route, which the peer may use.
    pub route_id: u32,
    /// Whether the route is a send, a call or a stream.
    pub kind: Kind,
    /// The encoded request.
    pub body: Bytes,
}

#[derive(Debug)]
pub(super) struct Inbound {
    waiting: VecDeque<Request>,
    pub waiting_bytes: usize,
    last_id: u64,
    /// Each open call or stream, with the items that it may still be sent.
    pub in_flight: BTreeMap<u64, u32>,
    /// A request beyond this allowance is refused.
    requests: Bucket,
    /// An entity call beyond this one waits, as a released client would not hear of a refusal.
    entity_calls: Bucket,
    /// Whether the last request filled the queue, so that the next may have been sent long ago.
    was_full: bool,
    is_draining: bool,
}

impl Inbound {
    pub fn new(settings: &Settings, now: Instant) -> Self {
        let rate = f64::from(settings.max_requests_per_second);
        Self {
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            last_id: 0,
            in_flight: BTreeMap::new(),
            requests: Bucket::per_second(rate, now),
            entity_calls: Bucket::per_second(rate, now),
            was_full: false,
            is_draining: false,
        }
    }

    pub fn is_full(&self, settings: &Settings) -> bool {
        self.waiting.len() >= MAX_WAITING || self.waiting_bytes > settings.max_frame_bytes
    }

    /// Calls can no longer be answered. Sends that have arrived are still handed out.
    pub fn end(&mut self) {
        self.in_flight.clear();
    }
}

impl Request {
    /// Whether it is the call of an entity's method, or on a client the server's updates.
    pub(crate) fn is_for_entities(&self) -> bool {
        self.route_id == ENTITY_ROUTE && self.kind == Kind::Send
    }
}

impl Session {
    /// The peer's next request, in the order of arrival.
    ///
    /// `requiresAuth` is checked here, not on arrival, so a request that follows a login sees what
    /// its handler did. A client's call waits while it has much to read, and an entity call while
    /// the client is over its rate.
    pub fn next_request(&mut self) -> Option<Request> {
        while let ControlFlow::Continue(request) = self.take_first_waiting() {
            if request.is_some() {
                return request;
            }
        }
        None
    }

    /// Takes the request that has waited longest, unless it must wait on. It is `None` if it was
    /// cancelled or needs a login.
    pub(crate) fn take_first_waiting(&mut self) -> ControlFlow<(), Option<Request>> {
        if self.must_wait() {
            return ControlFlow::Break(());
        }
        let Some(request) = self.inbound.waiting.pop_front() else { return ControlFlow::Break(()) };
        self.inbound.waiting_bytes -= request.body.len();
        if request.kind != Kind::Send && !self.is_in_flight(request.id) {
            return ControlFlow::Continue(None);
        }
        if self.remote == Role::Client
            && self.identity.is_none()
            && let Some(route) = self.contract.0.route(request.route_id)
            && route.requires_auth
        {
            let reason = format!("{} needs a login", route.full_name);
            self.stop(&request, Status::new(Code::UNAUTHENTICATED, reason));
            return ControlFlow::Continue(None);
        }
        ControlFlow::Continue(Some(request))
    }

    /// The request that has waited longest.
    #[cfg(feature = "tokio")]
    pub(crate) fn first_waiting(&self) -> Option<&Request> {
        self.inbound.waiting.front()
    }

    fn must_wait(&mut self) -> bool {
        let Some(first) = self.inbound.waiting.front() else { return true };
        if self.remote != Role::Client || self.closed().is_some() {
            return false;
        }
        if self.closing.is_some() {
            return true;
        }
        if first.is_for_entities() {
            return !self.inbound.entity_calls.take(self.timers.now);
        }
        if first.kind == Kind::Send || !self.is_in_flight(first.id) {
            return false;
        }
        // Each stream that waits to send holds an item.
        let holds_much = self.memory.reserved > self.memory_limit() / 2;
        self.is_congested() || (first.kind == Kind::Stream && holds_much)
    }

    /// When the entity call that has waited longest is within the client's rate, unless it is now.
    pub(super) fn rate_deadline(&self) -> Option<Instant> {
        let first = self.inbound.waiting.front()?;
        let allowed_at = self.inbound.entity_calls.time_of(1.0);
        (first.is_for_entities() && allowed_at > self.timers.now).then_some(allowed_at)
    }

    /// Tells the peer that its send on this route was not handled. A server is not told.
    pub(crate) fn refuse_send(&mut self, route_id: u32, status: &Status) {
        let frame = Frame::status(FrameKind::Refused, route_id.into(), status);
        let is_too_large = self.check_fits(frame.kind, frame.id, frame.number, frame.body).is_err();
        let text = if is_too_large { &[] } else { frame.body };
        if self.remote != Role::Server {
            self.push(frame.kind, frame.id, frame.number, text);
        }
    }

    /// Ends the peer's call or stream, unless it has ended already.
    pub fn answer(&mut self, id: u64, answer: Answer<&[u8]>) {
        let (kind, code, body) = match &answer {
            Answer::Done(body) => (FrameKind::Done, 0, *body),
            Answer::Failed(body) => (FrameKind::Failed, 0, *body),
            Answer::Status(status) => {
                (FrameKind::Status, status.code().0, status.message().as_bytes())
            }
        };
        if self.inbound.in_flight.remove(&id).is_none() {
            return;
        }
        let mut verdict = self.check_fits(kind, id, code, body);
        if body.len() > MAX_SMALL_ANSWER_BYTES && body.len() > self.room() {
            verdict =
                Err(Status::new(Code::BUSY, "the caller has too much to read for its answer"));
        }
        match verdict {
            Ok(()) => self.push(kind, id, code, body),
            Err(_) if kind == FrameKind::Status => self.push(kind, id, code, &[]),
            // The handler has run, so no code that says otherwise will do.
            Err(unsent) => {
                self.push(FrameKind::Status, id, Code::INTERNAL.0, unsent.message().as_bytes())
            }
        }
    }

    /// Tells the peer that its stream is open, which stops its timeout. An item does so too.
    pub fn opened(&mut self, id: u64) {
        if self.is_in_flight(id) {
            self.push(FrameKind::Opened, id, 0, &[]);
        }
    }

    /// Sends an item of the peer's stream. `false` means not yet: try again
    /// after [`Event::Credit`], or once the output has been taken.
    pub fn item(&mut self, id: u64, body: &[u8]) -> Result<bool, Status> {
        self.check_fits(FrameKind::Item, id, 0, body)?;
        let is_congested = self.is_congested();
        let credit = self.inbound.in_flight.get_mut(&id);
        let credit = credit.ok_or_else(|| Status::new(Code::CANCELLED, "the stream has ended"))?;
        if *credit == 0 || is_congested {
            return Ok(false);
        }
        *credit -= 1;
        self.push(FrameKind::Item, id, 0, body);
        Ok(true)
    }

    /// Whether the peer still waits on this call or stream.
    pub(crate) fn is_in_flight(&self, id: u64) -> bool {
        self.inbound.in_flight.contains_key(&id)
    }

    /// Takes no more requests, and says whether those taken earlier are all answered.
    pub fn drain(&mut self) -> bool {
        self.inbound.is_draining = true;
        self.inbound.in_flight.is_empty() && self.inbound.waiting.is_empty()
    }

    pub(super) fn admit(&mut self, frame: Frame<Bytes>, now: Instant) -> Result<(), Status> {
        let kind = match frame.kind {
            FrameKind::Call => Kind::Call,
            FrameKind::Open => Kind::Stream,
            _ => Kind::Send,
        };
        let request = Request { id: frame.id, route_id: frame.number, kind, body: frame.body };
        if self.inbound.was_full {
            self.inbound.requests.fill_beyond_burst(MAX_CREDITED_WAIT, now);
        }
        let verdict = self.guard(&request, now);
        if kind != Kind::Send {
            // An id that came again could be given the answer to its earlier use.
            if request.id <= self.inbound.last_id {
                return Err(protocol_error("a call id that does not rise"));
            }
            self.inbound.last_id = request.id;
            self.inbound
                .in_flight
                .insert(request.id, if kind == Kind::Stream { STREAM_WINDOW } else { 0 });
        }
        match verdict {
            Ok(()) => {
                self.inbound.waiting_bytes += request.body.len();
                self.inbound.waiting.push_back(request);
            }
            Err(status) => self.stop(&request, status),
        }
        self.inbound.was_full = self.inbound.is_full(&self.settings);
        Ok(())
    }

    fn guard(&mut self, request: &Request, now: Instant) -> Result<(), Status> {
        let rate = self.settings.max_requests_per_second;
        let max_calls = self.settings.max_calls_in_flight;
        let is_counted = self.remote == Role::Client && !request.is_for_entities();
        if is_counted && !self.inbound.requests.take(now) {
            return Err(Status::new(
                Code::BUSY,
                format!("over the limit of {rate} requests a second"),
            ));
        }
        // One answer for all three, so that a client cannot probe for the servers' routes.
        let route = self.contract.0.route(request.route_id);
        if !route.is_some_and(|route| {
            route.kind == request.kind && self.remote.may_send(route.direction)
        }) {
            let kind = request.kind.as_str();
            let id = request.route_id;
            return Err(Status::new(
                Code::UNIMPLEMENTED,
                format!("there is no {kind} with the route id {id:#x}"),
            ));
        }
        if self.inbound.is_draining {
            return Err(Status::new(Code::SHUTTING_DOWN, "the receiver is shutting down"));
        }
        if request.kind != Kind::Send && self.inbound.in_flight.len() >= max_calls {
            return Err(Status::new(
                Code::BUSY,
                format!("over the limit of {max_calls} calls in flight"),
            ));
        }
        Ok(())
    }

    fn stop(&mut self, request: &Request, status: Status) {
        self.events.push_back(Event::Stopped { route_id: request.route_id, code: status.code() });
        if request.kind == Kind::Send {
            self.refuse_send(request.route_id, &status);
        } else {
            self.answer(request.id, Answer::Status(status));
        }
    }

    pub(super) fn cancelled(&mut self, id: u64) {
        if self.inbound.in_flight.remove(&id).is_some() {
            self.events.push_back(Event::Cancelled { id });
        }
    }

    pub(super) fn credited(&mut self, id: u64, count: u32) {
        if let Some(credit) = self.inbound.in_flight.get_mut(&id) {
            *credit = credit.saturating_add(count);
            self.events.push_back(Event::Credit { id });
        }
    }
}
