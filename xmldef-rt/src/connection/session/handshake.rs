//! The start of a connection.

use std::mem;

use bytes::Bytes;

use super::{Event, Phase, Session, protocol_error};
use crate::base::Limits;
use crate::connection::contract::Terms;
use crate::connection::frame::{Frame, Kind};
use crate::connection::hello::FRAME_VERSION;
use crate::connection::{Code, Contract, Hello, Instant, Policy, Role, Settings, Status};
use crate::message::Message;

/// What a stranger may make us buffer, and what its hello may become.
const MAX_HELLO_BYTES: usize = 256 << 10;
const HELLO_LIMITS: Limits = Limits::DEFAULT.with_max_memory(4 * MAX_HELLO_BYTES);

const MAX_DESCRIPTOR_BYTES: usize = 64 << 20;

/// What this side is waiting for.
#[derive(Debug)]
pub(super) enum Handshake {
    Hello(Policy),
    Proof(Policy),
    Welcome,
    Descriptor,
}

impl Session {
    /// The side that dialled a `remote`. `application` goes into its [`Hello`].
    pub fn connect(
        contract: &Contract,
        remote: Role,
        settings: Settings,
        application: &[u8],
        now: Instant,
    ) -> Self {
        Self::dial(contract, remote, settings, application, None, now)
    }

    /// A client that goes on with an earlier session, whose [`resume_token`](Self::resume_token)
    /// is `token`. If the server no longer has that session, this one closes with `SESSION_ENDED`.
    pub fn resume(
        contract: &Contract,
        settings: Settings,
        application: &[u8],
        token: &[u8],
        now: Instant,
    ) -> Self {
        Self::dial(contract, Role::Server, settings, application, Some(token), now)
    }

    pub(crate) fn dial(
        contract: &Contract,
        remote: Role,
        settings: Settings,
        application: &[u8],
        resume_token: Option<&[u8]>,
        now: Instant,
    ) -> Self {
        let mut session = Self::new(contract, remote, settings, Handshake::Welcome, now);
        let mut hello = session.dialler_hello(application);
        hello.resume_token = resume_token.unwrap_or_default().into();
        session.resume_token = resume_token.map(Vec::from);
        session.send_hello(&hello);
        session
    }

    pub(super) fn dialler_hello(&self, application: &[u8]) -> Hello {
        Hello {
            module_hashes: self.contract.0.hashes(self.remote).modules.clone(),
            application: application.into(),
            reads_batches: self.remote == Role::Server,
            ..Hello::ours(&self.contract, self.remote, &self.settings)
        }
    }

    /// Returns the frame's body.
    pub(super) fn send_hello(&mut self, hello: &Hello) -> Vec<u8> {
        let body = hello.encode_to_vec();
        self.push_ahead(Kind::Hello, &body);
        body
    }

    /// The side that a `remote` dialled.
    pub fn accept(
        contract: &Contract,
        remote: Role,
        settings: Settings,
        policy: Policy,
        now: Instant,
    ) -> Self {
        Self::new(contract, remote, settings, Handshake::Hello(policy), now)
    }

    /// A client with no schema, which asks for the server's and then ends.
    pub fn download(settings: Settings, now: Instant) -> Self {
        let hello =
            Hello { frame_version: FRAME_VERSION, wants_descriptor: true, ..Hello::default() };
        let mut session =
            Self::new(&Terms::default().seal(), Role::Server, settings, Handshake::Descriptor, now);
        session.send_hello(&hello);
        session
    }

    pub(super) fn max_frame_bytes(&self) -> usize {
        match self.phase {
            Phase::Greeting(Handshake::Descriptor) => MAX_DESCRIPTOR_BYTES,
            Phase::Greeting(_) => MAX_HELLO_BYTES,
            _ => self.settings.max_frame_bytes,
        }
    }

    pub(super) fn greet(&mut self, frame: Frame<Bytes>) -> Result<(), Status> {
        match (&self.phase, frame.kind) {
            (Phase::Greeting(Handshake::Hello(policy)), Kind::Hello) => {
                let policy = policy.clone();
                if self.exchange.is_some() {
                    return self.challenge(&read_hello(&frame.body)?, frame.body, policy);
                }
                self.answer_hello(&frame.body, &policy, &[])
            }
            (Phase::Greeting(Handshake::Proof(policy)), Kind::Proof) => {
                let policy = policy.clone();
                let (hello, our_proof) = self.check_dialler(&frame.body)?;
                self.answer_hello(&hello, &policy, &our_proof)
            }
            (Phase::Greeting(Handshake::Welcome), Kind::Challenge) => self.prove(&frame.body),
            (Phase::Greeting(Handshake::Welcome), Kind::Welcome) => self.take_welcome(&frame.body),
            (Phase::Greeting(Handshake::Descriptor), Kind::Descriptor) => {
                self.events.push_back(Event::Descriptor(frame.body));
                Err(Status::new(Code::CLOSED, "the descriptor has arrived"))
            }
            _ => Err(protocol_error("something other than a handshake")),
        }
    }

    fn take_welcome(&mut self, body: &[u8]) -> Result<(), Status> {
        let welcome = read_hello(body)?;
        self.check_listener(&welcome.proof)?;
        // A server that knows nothing of tokens skips ours, and welcomes us as a stranger.
        if self.resume_token.is_some() && !welcome.is_resumed {
            return Err(Status::session_ended());
        }
        self.become_ready(welcome, body.len());
        Ok(())
    }

    pub(super) fn become_ready(&mut self, theirs: Hello, hello_bytes: usize) {
        self.outbound.pace_for(&theirs, self.timers.now);
        self.is_logged_in = self.remote != Role::Client || !self.contract.0.requires_login();
        self.hello_bytes = hello_bytes;
        self.their_hello = theirs;
        self.phase = Phase::Open;
        self.events.push_back(Event::Ready);
    }

    /// Welcomes the peer, with our `proof` if there is a secret, or says why it is refused.
    fn answer_hello(&mut self, body: &[u8], policy: &Policy, proof: &[u8]) -> Result<(), Status> {
        let mut hello = read_hello(body)?;
        if hello.wants_descriptor {
            return Err(self.offer_descriptor(policy.shares_descriptor));
        }
        let token = mem::take(&mut hello.resume_token);
        policy.judge(&hello, &self.contract, self.remote)?;
        let mut welcome = Hello::ours(&self.contract, self.remote, &self.settings);
        welcome.proof = proof.into();
        if !token.is_empty() {
            if !policy.resumes_sessions {
                return Err(Status::session_ended());
            }
            self.resume_token = Some(token);
            welcome.is_resumed = true;
        }
        self.push_ahead(Kind::Welcome, &welcome.encode_to_vec());
        self.become_ready(hello, body.len());
        Ok(())
    }

    /// Returns why the connection then closes.
    fn offer_descriptor(&mut self, is_shared: bool) -> Status {
        if !is_shared {
            return Status::new(
                Code::REFUSED,
                "this server does not share its descriptor; its policy needs `share_descriptor()`",
            );
        }
        // The contract keeps these bytes in any case, so they count for no connection.
        let descriptor = &self.contract.0.client_descriptor.0;
        self.output.ready.push_shared(Kind::Descriptor, 0, descriptor, usize::MAX);
        Status::new(Code::CLOSED, "the descriptor was sent")
    }
}

fn read_hello(body: &[u8]) -> Result<Hello, Status> {
    let hello = Hello::decode_with(body, HELLO_LIMITS)
        .map_err(|error| protocol_error(&format!("a bad hello: {error}")))?;
    if hello.frame_version != FRAME_VERSION {
        let reason = format!(
            "frames of version {FRAME_VERSION} are spoken here, not {}",
            hello.frame_version
        );
        return Err(Status::new(Code::UNSUPPORTED_VERSION, reason));
    }
    Ok(hello)
}
