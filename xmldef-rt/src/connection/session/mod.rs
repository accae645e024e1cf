//! One end of a connection: what comes in, and how it ends.

#[cfg(all(feature = "entity", feature = "tokio"))]
mod entities;
mod handshake;
mod inbound;
mod outbound;
mod output;
mod proof;
#[cfg(feature = "cluster")]
mod relay;
mod resume;
mod timers;

use std::collections::VecDeque;
use std::fmt;

use bytes::{Bytes, BytesMut};

use super::frame::{Frame, Kind};
use super::memory::MemoryAccount;
use super::{Code, Contract, Hello, Instant, Role, Settings, Status};
use handshake::Handshake;
pub use inbound::Request;
#[cfg(all(feature = "entity", feature = "tokio"))]
pub(crate) use output::Barrier;
#[cfg(feature = "cluster")]
pub(crate) use relay::Note;

/// How many items a stream may send before the first `Credit`.
const STREAM_WINDOW: u32 = 64;

/// A larger buffer is given back once it is empty, so that idle connections stay small.
const KEPT_INPUT_BYTES: usize = 16 << 10;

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
    /// A guard stopped one of the peer's requests, and told the peer.
    #[non_exhaustive]
    Stopped {
        /// The route that it named.
        route_id: u32,
        /// The reason for stopping the request.
        code: Code,
    },
    /// The peer did not handle one of our sends.
    #[non_exhaustive]
    Refused {
        /// The route of the send.
        route_id: u32,
        /// The reason for the refusal.
        status: Status,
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
pub struct Session {
    contract: Contract,
    remote: Role,
    settings: Settings,
    phase: Phase,
    their_hello: Hello,
    hello_bytes: usize,
    /// On a side that has a secret, until the other has proven to have it too.
    exchange: Option<Box<proof::Exchange>>,
    identity: Option<String>,
    /// On a client, the latest that it has. On a server, the hello's, until the host takes it.
    resume_token: Option<Vec<u8>>,
    is_logged_in: bool,
    #[cfg(feature = "cluster")]
    is_relayed: bool,
    input: BytesMut,
    output: output::Output,
    memory: MemoryAccount,
    events: VecDeque<Event>,
    inbound: inbound::Inbound,
    outbound: outbound::Outbound,
    timers: timers::Timers,
    /// Why the transport ended, kept until the frames that came before are read.
    lost: Option<Status>,
    /// Why we will close, once the frames that are held have been let out.
    closing: Option<Status>,
}

impl Session {
    fn new(
        contract: &Contract,
        remote: Role,
        settings: Settings,
        handshake: Handshake,
        now: Instant,
    ) -> Self {
        // Whoever dials a listener for servers is a stranger until the handshake is done.
        let is_logged_in = remote != Role::Client && !matches!(handshake, Handshake::Hello(_));
        Self {
            contract: contract.clone(),
            remote,
            settings,
            phase: Phase::Greeting(handshake),
            their_hello: Hello::default(),
            hello_bytes: 0,
            exchange: None,
            identity: None,
            resume_token: None,
            is_logged_in,
            #[cfg(feature = "cluster")]
            is_relayed: false,
            input: BytesMut::new(),
            output: output::Output::default(),
            memory: MemoryAccount::default(),
            events: VecDeque::new(),
            inbound: inbound::Inbound::new(&settings, now),
            outbound: outbound::Outbound::default(),
            timers: timers::Timers::new(now),
            lost: None,
            closing: None,
        }
    }

    /// What the peer said in the handshake. It is empty until [`Event::Ready`].
    pub fn hello(&self) -> &Hello {
        &self.their_hello
    }

    /// Records who the peer has proven to be, which satisfies `requiresAuth`.
    pub fn authenticate(&mut self, identity: String) {
        #[cfg(feature = "cluster")]
        self.tell_identity(&identity);
        self.identity = Some(identity);
        self.log_in();
    }

    /// Gives the peer the memory of one that has logged in, and ends its deadline for doing so.
    pub fn log_in(&mut self) {
        self.is_logged_in = true;
        self.report_memory();
    }

    /// Whether the peer is authenticated, was [logged in](Self::log_in), or has no need to be.
    #[cfg(feature = "tokio")]
    pub(crate) fn is_logged_in(&self) -> bool {
        self.is_logged_in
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
        self.closed().is_none() && self.lost.is_none() && self.is_listening()
    }

    /// A client that has used up its memory is not read, or each refusal would add to that.
    fn is_listening(&self) -> bool {
        let has_room = self.remote != Role::Client || self.room() > 0;
        has_room && !self.inbound.is_full(&self.settings) && self.closing.is_none()
    }

    /// Takes bytes from the transport, cut anywhere.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        if self.closed().is_none() && !bytes.is_empty() {
            self.input.extend_from_slice(bytes);
            self.timers.hear(now);
            self.report_memory();
        }
    }

    /// Says that the transport has ended or failed. What it had delivered still counts.
    pub fn lose(&mut self, cause: &str) {
        self.lost.get_or_insert_with(|| Status::new(Code::CONNECTION_LOST, cause));
    }

    /// The next event, from the bytes received or from the passing of time.
    pub fn poll(&mut self, now: Instant) -> Option<Event> {
        self.timers.now = self.timers.now.max(now);
        while self.events.is_empty() && self.closed().is_none() {
            // What is left of a lost transport is little, and its end must not wait for a handler.
            let is_paused = self.inbound.is_full(&self.settings) || self.closing.is_some();
            if is_paused && self.lost.is_none() {
                self.check_timers();
                break;
            }
            let max_len = self.max_frame_bytes();
            match Frame::read(&mut self.input, max_len) {
                Ok(Some(frame)) => {
                    self.timers.frame_started = None;
                    if let Err(status) = self.handle(frame, now) {
                        self.close(status);
                    }
                }
                Err(status) => self.close(status),
                Ok(None) => {
                    self.end_of_input(now);
                    break;
                }
            }
        }
        self.report_memory();
        self.events.pop_front()
    }

    #[cfg(feature = "tokio")]
    pub(crate) fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Ends the connection, and tells the peer why. Our calls that are pending fail.
    pub fn close(&mut self, reason: Status) {
        if self.closed().is_none() {
            self.output.release_through(u64::MAX);
            self.output.ready.push(Frame::status(Kind::Close, 0, &reason));
            self.end(reason);
        }
    }

    fn end(&mut self, reason: Status) {
        self.fail_pending(&reason);
        self.inbound.end();
        self.output.release_through(u64::MAX);
        self.input = BytesMut::new();
        self.events.push_back(Event::Closed(reason.clone()));
        self.phase = Phase::Closed(reason);
    }

    fn end_of_input(&mut self, now: Instant) {
        if self.input.is_empty() && self.input.try_reclaim(KEPT_INPUT_BYTES + 1) {
            self.input = BytesMut::new();
        }
        if !self.input.is_empty() && self.remote == Role::Client {
            self.timers.frame_started.get_or_insert(now);
        }
        match self.lost.take() {
            Some(reason) => self.end(reason),
            None => self.check_timers(),
        }
    }

    fn handle(&mut self, frame: Frame<Bytes>, now: Instant) -> Result<(), Status> {
        if matches!(frame.kind, Kind::Welcome | Kind::Pong) {
            self.timers.end_round_trip(now);
        }
        match frame.kind {
            Kind::Close => self.end(frame.to_status()),
            _ if matches!(self.phase, Phase::Greeting(_)) => return self.greet(frame),
            Kind::Hello | Kind::Welcome | Kind::Descriptor | Kind::Challenge | Kind::Proof => {
                return Err(protocol_error("a second handshake"));
            }
            // What waits to be written is a sign of life already.
            Kind::Ping if !self.is_congested() => self.push_ahead(Kind::Pong, &[]),
            Kind::Ping | Kind::Pong => {}
            Kind::Refused => {
                let route_id = frame.id.try_into().unwrap_or(u32::MAX);
                self.events.push_back(Event::Refused { route_id, status: frame.to_status() });
            }
            Kind::Token => self.keep_resume_token(&frame.body),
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

    /// The memory that the peer holds, with `output` bytes for what waits to be written.
    fn held(&self, output: usize) -> usize {
        let input = self.hello_bytes + self.input.len() + self.inbound.waiting_bytes;
        input + output + self.memory.reserved
    }

    /// How many more bytes the peer may hold.
    ///
    /// A body that several peers share counts in full against each, and once against the server.
    pub(crate) fn room(&self) -> usize {
        let own = self.memory_limit().saturating_sub(self.held(self.output.len()));
        let held = self.held(self.output.memory());
        own.min(self.memory.room_in_pool(held, self.is_logged_in, &self.settings))
    }

    fn memory_limit(&self) -> usize {
        if self.is_logged_in {
            self.settings.max_memory_per_peer
        } else {
            self.settings.max_memory_before_login
        }
    }

    fn report_memory(&mut self) {
        let held = self.held(self.output.memory());
        self.memory.report(held, self.is_logged_in);
    }
}

#[cfg(feature = "tokio")]
impl Session {
    /// Closes once the world has written what it has made for the peer, and takes no request until then.
    pub(crate) fn close_in_order(&mut self, reason: Status) {
        // This holds an empty group of frames, if the world has anything.
        self.enqueue(|_| ());
        if self.remote == Role::Client && self.output.is_holding() {
            self.closing.get_or_insert(reason);
        } else {
            self.close(reason);
        }
    }

    /// Whether it has ended, or is about to.
    pub(crate) fn is_ending(&self) -> bool {
        self.closed().is_some() || self.closing.is_some()
    }

    pub(crate) fn join_pool(&mut self, pool: std::sync::Arc<super::MemoryPool>) {
        self.memory.join(pool);
    }

    /// Counts memory that is held for the peer elsewhere, until it is given back.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.memory.reserved += bytes;
        self.report_memory();
    }

    pub(crate) fn give_back(&mut self, bytes: usize) {
        self.memory.reserved -= bytes;
        self.report_memory();
    }

    /// Lets go of all the buffers of a session that has ended.
    pub(crate) fn clear(&mut self) {
        self.inbound = inbound::Inbound::new(&self.settings, self.timers.now);
        self.their_hello = Hello::default();
        self.hello_bytes = 0;
        self.exchange = None;
        self.discard_output();
    }
}

/// It leaves out the buffers, which may hold passwords and tokens.
impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("remote", &self.remote)
            .field("phase", &self.phase)
            .field("identity", &self.identity)
            .finish_non_exhaustive()
    }
}

fn protocol_error(what: &str) -> Status {
    Status::new(Code::PROTOCOL_ERROR, format!("the peer sent {what}"))
}
