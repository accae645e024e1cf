//! What the peer asks of this side, and the guards that it must pass.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use bytes::Bytes;

use super::{Answer, Event, STREAM_WINDOW, Session, protocol_error};
use crate::connection::frame::{Frame, Kind as FrameKind};
use crate::connection::{Code, Role, Settings, Status};
use crate::route::Kind;

/// How many requests may wait to be started before the peer must wait too.
const MAX_WAITING: usize = 256;

/// A request that has passed the guards. Its body is still to be decoded and validated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// What to [`answer`](Session::answer) with. A `send` has 0.
    pub id: u64,
    /// A route that the peer may use.
    pub route_id: u32,
    /// That route's kind.
    pub kind: Kind,
    /// The encoded request.
    pub body: Bytes,
}

#[derive(Debug)]
pub(super) struct Inbound {
    waiting: VecDeque<Request>,
    waiting_bytes: usize,
    last_id: u64,
    /// Each open call or stream, with the items that it may still be sent.
    in_flight: BTreeMap<u64, u32>,
    /// A token bucket: the requests that the peer may send now, as of `refilled`.
    allowance: f64,
    refilled: Instant,
    is_draining: bool,
}

impl Inbound {
    pub fn new(settings: &Settings, now: Instant) -> Self {
        Self {
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            last_id: 0,
            in_flight: BTreeMap::new(),
            allowance: settings.max_requests_per_second.into(),
            refilled: now,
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

    fn is_within_rate(&mut self, per_second: f64, now: Instant) -> bool {
        let earned = now.saturating_duration_since(self.refilled).as_secs_f64() * per_second;
        (self.allowance, self.refilled) = ((self.allowance + earned).min(per_second), now);
        let is_within = self.allowance >= 1.0;
        self.allowance -= f64::from(is_within);
        is_within
    }
}

impl Session {
    /// The peer's next request, in the order of arrival.
    ///
    /// `requiresAuth` is checked here, not on arrival, so a request that
    /// follows a login sees what its handler did.
    pub fn next_request(&mut self) -> Option<Request> {
        while let Some(request) = self.inbound.waiting.pop_front() {
            self.inbound.waiting_bytes -= request.body.len();
            if request.kind != Kind::Send && !self.is_in_flight(request.id) {
                continue;
            }
            let route = self.contract.0.route(request.route_id)?;
            if route.requires_auth && self.remote == Role::Client && self.identity.is_none() {
                let status = Status::new(
                    Code::UNAUTHENTICATED,
                    format!("{} needs a login", route.full_name),
                );
                self.stop(&request, status);
            } else {
                return Some(request);
            }
        }
        None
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
        match self.check_fits(kind, id, code, body) {
            Ok(()) => self.push(kind, id, code, body),
            Err(_) if kind == FrameKind::Status => self.push(kind, id, code, &[]),
            Err(too_large) => {
                self.push(FrameKind::Status, id, Code::INTERNAL.0, too_large.message().as_bytes())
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
    pub fn is_in_flight(&self, id: u64) -> bool {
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
        Ok(())
    }

    fn guard(&mut self, request: &Request, now: Instant) -> Result<(), Status> {
        let Settings { max_requests_per_second: rate, max_calls_in_flight: max_calls, .. } =
            self.settings;
        if self.remote == Role::Client && !self.inbound.is_within_rate(rate.into(), now) {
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
            let (kind, id) = (request.kind.as_str(), request.route_id);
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
        self.answer(request.id, Answer::Status(status));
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
