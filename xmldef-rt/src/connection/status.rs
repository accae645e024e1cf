//! Why a call failed or a connection ended.

use std::fmt;

/// The kind of a [`Status`]. The set is open: a newer peer may send a code that
/// has no name here, and codes from 1000 up are for applications.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code(pub u32);

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $number:literal,)*) => {
        impl Code {
            $($(#[$doc])* pub const $name: Self = Self($number);)*
        }

        impl fmt::Debug for Code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.0 {
                    $($number => f.write_str(stringify!($name)),)*
                    other => write!(f, "code {other}"),
                }
            }
        }
    };
}

codes! {
    /// The handler failed or panicked.
    INTERNAL = 1,
    /// No answer, or no sign of life, came in time.
    TIMED_OUT = 2,
    /// The connection ended first.
    CONNECTION_LOST = 3,
    /// The answer does not decode, or breaks a rule.
    INVALID_RESPONSE = 4,
    /// The caller no longer wants the answer.
    CANCELLED = 5,
    /// There was no open connection to send it on.
    NOT_SENT = 100,
    /// The receiver has no such route for this sender.
    UNIMPLEMENTED = 101,
    /// The route needs a login.
    UNAUTHENTICATED = 102,
    /// The request does not decode, or breaks a rule.
    INVALID_REQUEST = 103,
    /// A limit on calls in flight, on a rate or on memory is reached.
    BUSY = 104,
    /// The message is over the receiver's frame limit.
    TOO_LARGE = 105,
    /// The receiver takes no more work.
    SHUTTING_DOWN = 106,
    /// One side ended the connection on purpose.
    CLOSED = 200,
    /// The server does not admit the client's schema.
    SCHEMA_MISMATCH = 201,
    /// The server does not speak the client's version of the frames.
    UNSUPPORTED_VERSION = 202,
    /// The server turned the client away for another reason.
    REFUSED = 203,
    /// The bytes are not valid frames.
    PROTOCOL_ERROR = 204,
    /// The peer stopped reading, or fell too far behind.
    SLOW_READER = 205,
    /// Another login has taken the session. Do not reconnect.
    REPLACED = 206,
    /// The resume token is unknown, or the game has ended the session. Log in again.
    SESSION_ENDED = 207,
}

/// A failure that the schema does not declare: a code, and a text for people.
///
/// ```
/// use xmldef_rt::connection::{Code, Status};
///
/// let status = Status::new(Code::BUSY, "the queue is full");
/// assert!(!status.may_have_run());
/// assert_eq!(status.to_string(), "BUSY: the queue is full");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    code: Code,
    message: String,
}

impl Status {
    /// For a client whose resume token leads to no session.
    pub(crate) fn session_ended() -> Self {
        Self::new(Code::SESSION_ENDED, "the session has ended, so log in again")
    }

    /// For a client whose session another has logged in to.
    #[cfg(feature = "node")]
    pub(crate) fn replaced() -> Self {
        Self::new(Code::REPLACED, "another connection has taken over the session")
    }

    /// A status. A text of over 1,000 bytes is cut, so that it always fits a frame.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(1000));
        Self { code, message }
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The details of the failure, for people.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether the outcome is unknown. If not, the request had no effect, and can safely be sent again.
    pub fn may_have_run(&self) -> bool {
        !(100..200).contains(&self.code.0)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.code, self.message)
    }
}

impl std::error::Error for Status {}

/// How a call or stream failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure<E> {
    /// The handler answered with the route's declared `error`.
    Declared(E),
    /// The call or stream failed in a way that the schema does not declare.
    Status(Status),
}

/// For `?` in a handler. The handler has run by then, so a status that says
/// "nothing ran" of some inner call becomes `INTERNAL`. To send such a code on
/// purpose, write [`Failure::Status`].
impl<E> From<Status> for Failure<E> {
    fn from(status: Status) -> Self {
        Self::Status(if status.may_have_run() {
            status
        } else {
            Status::new(Code::INTERNAL, status.to_string())
        })
    }
}

impl<E: fmt::Debug> fmt::Display for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declared(error) => write!(f, "{error:?}"),
            Self::Status(status) => status.fmt(f),
        }
    }
}

impl<E: fmt::Debug> std::error::Error for Failure<E> {}
