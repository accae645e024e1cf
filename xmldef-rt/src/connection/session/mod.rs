//! One end of a connection: its bytes, its timers and its end.

mod handshake;
mod inbound;
mod outbound;

use std::collections::VecDeque;
use std::time::Instant;

use bytes::{Bytes, BytesMut};

use super::frame::{Frame, Kind};
use super::settings::after;
use super::{Code, Contract, Hello, Role, Settings, Status};
use handshake::Handshake;
pub use inbound::Request;

/// How many items a stream may send before the first `Credit`.
const STREAM_WINDOW: u32 = 64;

/// A larger buffer is given back once it is empty, so that idle connections stay small.
const KEPT_BUFFER_BYTES: usize = 32 << 10;

/// What [`Session::poll`] has to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The handshake has succeeded.
    Ready,
    /// The descriptor that [`Session::download`] asked for.
    Descriptor(Bytes),
    /// An item of our stream. Call [`Session::consumed`] once it has been used.
    Item {
        /// The stream.
        id: u64,
        /// The encoded item.
        body: Bytes,
    },
    /// The end of our call or stream. Each gets exactly one, unless we cancel it.
    Answered {
        /// The call or stream.
        id: u64,
        /// How it ended.
        answer: Answer<Bytes>,
    },
    /// The peer's stream may be sent more items.
    Credit {
        /// The stream.
        id: u64,
    },
    /// The peer no longer wants its call or stream answered.
    Cancelled {
        /// The call or stream.
        id: u64,
    },
    /// A guard stopped one of the peer's requests, and answered it if it was a call or stream.
    #[non_exhaustive]
    Stopped {
        /// The route that it named.
        route_id: u32,
        /// Why.
        code: Code,
    },
    /// The connection is over. Write what output is left, then close the transport.
    Closed(Status),
}

/// The end of a call or stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<Body> {
    /// Success: a call's response, or nothing for a stream.
    Done(Body),
    /// The route's declared error.
    Failed(Body),
    /// Any other failure.
    Status(Status),
}

#[derive(Debug)]
enum Phase {
    Greeting(Handshake),
    Open,
    Closed(Status),
}

/// One end of a connection, with no I/O. See [the module](crate::connection) for an example.
///
/// Feed it with [`receive`](Self::receive), then drain [`poll`](Self::poll),
/// [`next_request`](Self::next_request) and [`take_output`](Self::take_output).
/// Poll again at [`deadline`](Self::deadline) at the latest.
#[derive(Debug)]
pub struct Session {
    contract: Contract,
    remote: Role,
    settings: Settings,
    phase: Phase,
    their_hello: Hello,
    identity: Option<String>,
    input: BytesMut,
    output: Vec<u8>,
    events: VecDeque<Event>,
    inbound: inbound::Inbound,
    outbound: outbound::Outbound,
    started: Instant,
    last_heard: Instant,
    has_pinged: bool,
    /// Why the transport ended, kept until the frames that came before are read.
    lost: Option<Status>,
}

impl Session {
    fn new(
        contract: &Contract,
        remote: Role,
        settings: Settings,
        handshake: Handshake,
        now: Instant,
    ) -> Self {
        Self {
            contract: contract.clone(),
            remote,
            settings,
            phase: Phase::Greeting(handshake),
            their_hello: Hello::default(),
            identity: None,
            input: BytesMut::new(),
            output: Vec::new(),
            events: VecDeque::new(),
            inbound: inbound::Inbound::new(&settings, now),
            outbound: outbound::Outbound::default(),
            started: now,
            last_heard: now,
            has_pinged: false,
            lost: None,
        }
    }

    /// What the peer said in the handshake. It is empty until [`Event::Ready`].
    pub fn hello(&self) -> &Hello {
        &self.their_hello
    }

    /// Records who the peer has proven to be, which satisfies `requiresAuth`.
    pub fn authenticate(&mut self, identity: String) {
        self.identity = Some(identity);
    }

    /// What [`authenticate`](Self::authenticate) was given.
    pub fn identity(&self) -> Option<&str> {
        self.identity.as_deref()
    }

    /// Why the connection ended, if it has.
    pub fn closed(&self) -> Option<&Status> {
        if let Phase::Closed(status) = &self.phase { Some(status) } else { None }
    }

    /// Whether to read from the transport. While requests wait for
    /// [`next_request`](Self::next_request), the peer is made to wait too.
    pub fn wants_input(&self) -> bool {
        self.closed().is_none() && self.lost.is_none() && !self.inbound.is_full(&self.settings)
    }

    /// Takes bytes from the transport, cut anywhere.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        if self.closed().is_none() && !bytes.is_empty() {
            self.input.extend_from_slice(bytes);
            (self.last_heard, self.has_pinged) = (now, false);
        }
    }

    /// Says that the transport has ended or failed. What it had delivered still counts.
    pub fn lose(&mut self, cause: &str) {
        self.lost.get_or_insert_with(|| Status::new(Code::CONNECTION_LOST, cause));
    }

    /// The next event, from the bytes received or from the passing of time.
    pub fn poll(&mut self, now: Instant) -> Option<Event> {
        while self.events.is_empty() && self.closed().is_none() {
            if self.inbound.is_full(&self.settings) {
                // We are not listening, so the peer's silence means nothing.
                self.last_heard = self.last_heard.max(now);
                self.check_timers(now);
                break;
            }
            let max_len = self.max_frame_bytes();
            match Frame::read(&mut self.input, max_len) {
                Ok(Some(frame)) => {
                    self.handle(frame, now).unwrap_or_else(|status| self.close(status))
                }
                Err(status) => self.close(status),
                Ok(None) => {
                    self.end_of_input(now);
                    break;
                }
            }
        }
        self.events.pop_front()
    }

    /// When [`poll`](Self::poll) may next have something to do with no new bytes.
    pub fn deadline(&self) -> Instant {
        match self.phase {
            Phase::Greeting(_) => after(self.started, self.settings.handshake_timeout),
            _ => self.outbound.earliest.into_iter().fold(self.silence_deadline(), Instant::min),
        }
    }

    /// Moves the bytes that are to be written to the end of `buffer`.
    pub fn take_output(&mut self, buffer: &mut Vec<u8>) {
        if buffer.is_empty() {
            std::mem::swap(buffer, &mut self.output);
        } else {
            buffer.append(&mut self.output);
        }
        if self.output.capacity() > KEPT_BUFFER_BYTES {
            self.output = Vec::new();
        }
    }

    /// Whether [`take_output`](Self::take_output) has anything.
    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    #[cfg(feature = "tokio")]
    pub(crate) fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Ends the connection, and tells the peer why. Our calls that are pending fail.
    pub fn close(&mut self, reason: Status) {
        if self.closed().is_none() {
            Frame::status(Kind::Close, 0, &reason).write(&mut self.output);
            self.end(reason);
        }
    }

    fn end(&mut self, reason: Status) {
        self.fail_pending(&reason);
        self.inbound.end();
        self.input = BytesMut::new();
        self.events.push_back(Event::Closed(reason.clone()));
        self.phase = Phase::Closed(reason);
    }

    fn end_of_input(&mut self, now: Instant) {
        if self.input.is_empty() && self.input.try_reclaim(KEPT_BUFFER_BYTES + 1) {
            self.input = BytesMut::new();
        }
        match self.lost.take() {
            Some(reason) => self.end(reason),
            None => self.check_timers(now),
        }
    }

    fn handle(&mut self, frame: Frame<Bytes>, now: Instant) -> Result<(), Status> {
        match frame.kind {
            Kind::Close => self.end(frame.to_status()),
            _ if matches!(self.phase, Phase::Greeting(_)) => return self.greet(frame),
            Kind::Hello | Kind::Welcome | Kind::Descriptor => {
                return Err(protocol_error("a second handshake"));
            }
            Kind::Ping => self.push(Kind::Pong, 0, 0, &[]),
            Kind::Pong => {}
            Kind::Send | Kind::Call | Kind::Open => return self.admit(frame, now),
            Kind::Cancel => self.cancelled(frame.id),
            Kind::Credit => self.credited(frame.id, frame.number),
            Kind::Opened | Kind::Item => return self.progress(frame),
            Kind::Done => self.answered(frame.id, Answer::Done(frame.body)),
            Kind::Failed => self.answered(frame.id, Answer::Failed(frame.body)),
            Kind::Status => self.answered(frame.id, Answer::Status(frame.to_status())),
        }
        Ok(())
    }

    fn silence_deadline(&self) -> Instant {
        after(
            self.last_heard,
            self.settings.heartbeat.saturating_mul(if self.has_pinged { 3 } else { 1 }),
        )
    }

    fn check_timers(&mut self, now: Instant) {
        if now < self.deadline() {
            return;
        }
        if matches!(self.phase, Phase::Greeting(_)) {
            return self.close(Status::new(Code::TIMED_OUT, "the handshake took too long"));
        }
        self.expire_calls(now);
        if now >= self.silence_deadline() {
            if self.has_pinged {
                return self.close(Status::new(Code::TIMED_OUT, "the peer has gone silent"));
            }
            // Counted from now, so that a program that was suspended still waits for the pong.
            self.last_heard = now.checked_sub(self.settings.heartbeat).unwrap_or(now);
            self.has_pinged = true;
            self.push(Kind::Ping, 0, 0, &[]);
        }
    }

    /// Whether those who can wait for the output to be taken should.
    fn is_congested(&self) -> bool {
        self.output.len() > self.settings.max_queued_bytes / 2
    }

    /// Queues a frame, or drops a peer that lets too many pile up.
    fn push(&mut self, kind: Kind, id: u64, number: u32, body: &[u8]) {
        if self.closed().is_some() {
            return;
        }
        if self.output.len() > self.settings.max_queued_bytes {
            self.output = Vec::new();
            let reason =
                format!("over {} bytes were waiting to be read", self.settings.max_queued_bytes);
            return self.close(Status::new(Code::SLOW_READER, reason));
        }
        Frame::new(kind, id, number, body).write(&mut self.output);
    }

    /// Refuses a frame that would cost us the connection.
    fn check_fits(&self, kind: Kind, id: u64, number: u32, body: &[u8]) -> Result<(), Status> {
        let (len, limit) =
            (Frame::new(kind, id, number, body).len() as u64, self.their_hello.max_frame_bytes);
        if limit != 0 && len > limit {
            return Err(Status::new(
                Code::TOO_LARGE,
                format!("a frame of {len} bytes is over the receiver's limit of {limit}"),
            ));
        }
        Ok(())
    }
}

fn protocol_error(what: &str) -> Status {
    Status::new(Code::PROTOCOL_ERROR, format!("the peer sent {what}"))
}
