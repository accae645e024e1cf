//! The part of a handshake in which two servers prove that they have the same secret.
//!
//! The dialler proves it first, so a stranger gets nothing from a listener to try guesses on.

use bytes::Bytes;

use super::handshake::Handshake;
use super::{Phase, Session, protocol_error};
use crate::connection::frame::Kind;
use crate::connection::secret::Prover;
use crate::connection::{Code, Contract, Hello, Instant, Policy, Role, Secret, Settings, Status};

/// What both proofs are made from, as far as it is known.
pub(super) struct Exchange {
    secret: Secret,
    challenge: Option<[u8; 32]>,
    /// The body of the dialler's Hello.
    hello: Option<Bytes>,
}

impl Session {
    /// A server that dials another, and goes on only if both have `secret`.
    ///
    /// `nonce` must be random, and new for each session.
    pub fn connect_with_secret(
        contract: &Contract,
        settings: Settings,
        application: &[u8],
        secret: Secret,
        nonce: [u8; 32],
        now: Instant,
    ) -> Self {
        let mut session = Self::new(contract, Role::Link, settings, Handshake::Welcome, now);
        let hello = Hello { nonce: nonce.into(), ..session.dialler_hello(application) };
        let hello = Some(session.send_hello(&hello).into());
        session.exchange = Some(Box::new(Exchange { secret, challenge: None, hello }));
        session
    }

    /// A server that another has dialled, and which goes on only if that one has `secret`.
    ///
    /// `challenge` must be random, and new for each session.
    pub fn accept_with_secret(
        contract: &Contract,
        settings: Settings,
        policy: Policy,
        secret: Secret,
        challenge: [u8; 32],
        now: Instant,
    ) -> Self {
        let mut session = Self::accept(contract, Role::Link, settings, policy, now);
        let exchange = Exchange { secret, challenge: Some(challenge), hello: None };
        session.exchange = Some(Box::new(exchange));
        session
    }

    /// The listener's answer to a Hello, whose `body` it keeps until the proof comes.
    pub(super) fn challenge(
        &mut self,
        hello: &Hello,
        body: Bytes,
        policy: Policy,
    ) -> Result<(), Status> {
        let Some(Exchange { challenge: Some(challenge), hello: kept, .. }) =
            self.exchange.as_deref_mut().filter(|_| !hello.nonce.is_empty())
        else {
            return Err(refused("this listener is for servers, and needs their secret"));
        };
        let challenge = *challenge;
        self.hello_bytes = body.len();
        *kept = Some(body);
        self.phase = Phase::Greeting(Handshake::Proof(policy));
        self.push_ahead(Kind::Challenge, &challenge);
        Ok(())
    }

    /// The dialler's answer to a Challenge.
    pub(super) fn prove(&mut self, challenge: &[u8]) -> Result<(), Status> {
        let Some(Exchange { secret, challenge: kept @ None, hello: Some(hello) }) =
            self.exchange.as_deref_mut()
        else {
            return Err(protocol_error("a challenge that was not asked for"));
        };
        *kept = Some(challenge.try_into().map_err(|_| protocol_error("a malformed challenge"))?);
        let proof = secret.prove(Prover::Dialler, challenge, hello);
        self.push_ahead(Kind::Proof, &proof);
        Ok(())
    }

    /// Returns the body of the Hello that is now proven, and the listener's own proof.
    pub(super) fn check_dialler(&mut self, proof: &[u8]) -> Result<(Bytes, [u8; 32]), Status> {
        match self.exchange.take().map(|exchange| *exchange) {
            Some(Exchange { secret, challenge: Some(challenge), hello: Some(hello) })
                if secret.verify(Prover::Dialler, &challenge, &hello, proof) =>
            {
                let ours = secret.prove(Prover::Listener, &challenge, &hello);
                Ok((hello, ours))
            }
            _ => Err(refused("the secret is wrong")),
        }
    }

    /// Checks the proof in a Welcome, if this dialler has a secret.
    pub(super) fn check_listener(&mut self, proof: &[u8]) -> Result<(), Status> {
        let Some(exchange) = self.exchange.take() else { return Ok(()) };
        let Exchange { secret, challenge: Some(challenge), hello: Some(hello) } = *exchange else {
            return Err(refused("the listener has no secret, and so cannot prove who it is"));
        };
        if !secret.verify(Prover::Listener, &challenge, &hello, proof) {
            return Err(refused("the listener's secret is wrong"));
        }
        Ok(())
    }
}

fn refused(reason: &str) -> Status {
    Status::new(Code::REFUSED, reason)
}
