//! A client's session in two halves. The gateway's half has the socket and the guards. Each node
//! that serves the client has a *relayed* half, whose frames the gateway passes on.
//!
//! A relayed half tells the gateway its notes in `Item` frames with the id 0, which no stream has.

use std::time::Duration;

use bytes::Bytes;

use super::{Answer, Handshake, Phase, STREAM_WINDOW, Session};
use crate::connection::contract::Terms;
use crate::connection::frame::{Frame, Kind};
use crate::connection::{Contract, Hello, Instant, Role, Settings, Status};

const IDENTITY: u8 = 0;
const MARKER: u8 = 1;

/// The gateway watches the client, and the cluster watches the gateway.
const NEVER: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// What a relayed half tells the gateway, in order with what it sends the client.
pub(crate) enum Note {
    Identity(String),
    Marker(u64),
}

impl Note {
    pub fn of(frame: &Frame<Bytes>) -> Option<Self> {
        if frame.kind != Kind::Item || frame.id != 0 {
            return None;
        }
        match frame.body.split_first()? {
            (&IDENTITY, text) => Some(Self::Identity(String::from_utf8_lossy(text).into())),
            (&MARKER, number) => Some(Self::Marker(u64::from_le_bytes(number.try_into().ok()?))),
            _ => None,
        }
    }
}

/// The relayed half.
impl Session {
    /// One whose `hello` the gateway has judged.
    pub(crate) fn relayed(
        contract: &Contract,
        settings: Settings,
        hello: Hello,
        now: Instant,
    ) -> Self {
        let settings = Settings {
            max_requests_per_second: u32::MAX,
            frame_timeout: NEVER,
            stall_timeout: NEVER,
            max_lag: NEVER,
            heartbeat: NEVER,
            ..settings
        };
        let mut session = Self::new(contract, Role::Client, settings, Handshake::Welcome, now);
        session.become_ready(hello, 0);
        session.is_relayed = true;
        session.is_logged_in = true;
        session
    }

    /// What is left of a connection that has ended on another node.
    pub(crate) fn ended(identity: Option<String>, reason: Status, now: Instant) -> Self {
        let contract = Terms::default().seal();
        let mut session =
            Self::new(&contract, Role::Client, Settings::default(), Handshake::Welcome, now);
        session.identity = identity;
        session.phase = Phase::Closed(reason);
        session
    }

    pub(super) fn tell_identity(&mut self, identity: &str) {
        if self.is_relayed {
            self.push(Kind::Item, 0, 0, &[&[IDENTITY], identity.as_bytes()].concat());
        }
    }

    /// Takes an identity of which the gateway knows already.
    pub(crate) fn adopt_identity(&mut self, identity: Option<String>) {
        self.identity = identity.or(self.identity.take());
    }

    /// Queues a marker behind all that has been made for the client so far.
    pub(crate) fn push_marker(&mut self, number: u64) {
        self.push(Kind::Item, 0, 0, &[&[MARKER], &number.to_le_bytes()[..]].concat());
    }

    /// Whether each request that it has received has been handed out.
    pub(crate) fn has_started_all(&self) -> bool {
        self.input.is_empty() && self.first_waiting().is_none()
    }

    /// A stream that has credit left does not count.
    pub(crate) fn has_open_calls(&self) -> bool {
        self.inbound.in_flight.values().any(|credit| *credit == 0)
    }
}

/// The gateway's half.
impl Session {
    /// Sends the client a push of a relayed half, or what that has answered.
    pub(crate) fn pass_on(&mut self, frame: &Frame<Bytes>) {
        match frame.kind {
            Kind::Done => self.answer(frame.id, Answer::Done(&frame.body)),
            Kind::Failed => self.answer(frame.id, Answer::Failed(&frame.body)),
            Kind::Status => self.answer(frame.id, Answer::Status(frame.to_status())),
            Kind::Opened | Kind::Item if !self.is_in_flight(frame.id) => {}
            kind => self.push(kind, frame.id, frame.number, &frame.body),
        }
    }

    /// The credit that the client has given a stream since the last call. The relayed half spends it.
    pub(crate) fn take_credit(&mut self, id: u64) -> u32 {
        let Some(credit) = self.inbound.in_flight.get_mut(&id) else { return 0 };
        let given = credit.saturating_sub(STREAM_WINDOW);
        *credit -= given;
        given
    }
}
