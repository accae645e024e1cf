//! The tokens with which a client goes on with its session over a new connection.

use super::Session;
use crate::connection::Role;
#[cfg(feature = "tokio")]
use crate::connection::Status;
#[cfg(feature = "tokio")]
use crate::connection::frame::{Frame, Kind};

impl Session {
    /// The latest token that the server has given, for [`resume`](Self::resume). It outlasts the
    /// connection.
    pub fn resume_token(&self) -> Option<&[u8]> {
        if self.remote == Role::Server { self.resume_token.as_deref() } else { None }
    }

    pub(super) fn keep_resume_token(&mut self, token: &[u8]) {
        if self.remote == Role::Server && !token.is_empty() {
            self.resume_token = Some(token.to_vec());
        }
    }
}

#[cfg(feature = "tokio")]
impl Session {
    pub(crate) fn give_resume_token(&mut self, token: &[u8]) {
        self.push(Kind::Token, 0, 0, token);
    }

    /// The token of a client's hello, which the host must judge before it takes any output.
    pub(crate) fn take_presented_token(&mut self) -> Option<Vec<u8>> {
        if self.remote == Role::Client { self.resume_token.take() } else { None }
    }

    /// Takes back the welcome, and all that was queued behind it, and refuses the client instead.
    pub(crate) fn refuse_resume(&mut self) {
        let reason = Status::session_ended();
        self.discard_output();
        self.output.ready.push(Frame::status(Kind::Close, 0, &reason));
        if self.closed().is_none() {
            self.end(reason);
        }
    }
}
