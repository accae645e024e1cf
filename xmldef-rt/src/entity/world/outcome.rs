//! What a method gives back, and how its asker reads that.

use std::any::Any;
use std::convert::Infallible;
use std::fmt;

use crate::base::Limits;
use crate::message::Message;
use crate::message::route::Body;

/// What a method has answered.
pub enum Returned {
    /// The method has no response.
    Nothing,
    /// Its response, or its return values.
    Response(Box<dyn Reply>),
    /// Its declared error.
    Error(Box<dyn Reply>),
    /// A script's method waits, and will answer through the promise that has this number.
    Later(u64),
    /// The call went to another node, which has died or not answered in time.
    Unknown,
}

/// A response or an error. A typed one reaches a typed asker with no encoding in between.
pub trait Reply: Any + Send {
    /// The reply as a message.
    fn encode(&self) -> Vec<u8>;
}

struct Typed<M>(M);

impl<M: Message> Reply for Typed<M> {
    fn encode(&self) -> Vec<u8> {
        self.0.encode_to_vec()
    }
}

impl Reply for Vec<u8> {
    fn encode(&self) -> Vec<u8> {
        self.clone()
    }
}

/// The reply as a `B`, unless it is an untyped behaviour's and does not fit.
pub(super) fn read_reply<B: Body>(reply: Box<dyn Reply>) -> Option<B> {
    if (&*reply as &dyn Any).is::<Typed<B>>() {
        return Some((reply as Box<dyn Any>).downcast::<Typed<B>>().ok()?.0);
    }
    B::decode_body(&reply.encode(), Limits::DEFAULT, false).ok()
}

/// What a behaviour's method can return: nothing, its response, or that or its declared error.
pub trait Outcome {
    /// The outcome, as the world passes it on to the caller.
    fn into_returned(self) -> Returned;
}

impl Outcome for () {
    fn into_returned(self) -> Returned {
        Returned::Nothing
    }
}

impl<Response: Message> Outcome for Response {
    fn into_returned(self) -> Returned {
        Returned::Response(Box::new(Typed(self)))
    }
}

impl<Response: Message, Error: Message> Outcome for Result<Response, Error> {
    fn into_returned(self) -> Returned {
        match self {
            Ok(response) => response.into_returned(),
            Err(error) => Returned::Error(Box::new(Typed(error))),
        }
    }
}

/// A durable method that declares an `error` has no response.
impl<Error: Message> Outcome for Result<(), Error> {
    fn into_returned(self) -> Returned {
        match self {
            Ok(()) => Returned::Nothing,
            Err(error) => Returned::Error(Box::new(Typed(error))),
        }
    }
}

/// A call between parts gave no answer: the entity has ended, its cell part is in no space, the part
/// has no behaviour, or the call's turn was undone.
///
/// The call had no effect, unless [its outcome is unknown](Self::is_outcome_unknown).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Undelivered {
    is_outcome_unknown: bool,
}

impl Undelivered {
    const SURELY: Self = Self { is_outcome_unknown: false };
    const PERHAPS: Self = Self { is_outcome_unknown: true };

    /// Whether the call may have run after all: it went to another node of a cluster, which has died
    /// or not answered in time. Refund nothing then.
    pub fn is_outcome_unknown(self) -> bool {
        self.is_outcome_unknown
    }
}

/// Why a method that declares an `error` gave another part no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalAskError<E> {
    /// The method answered with its declared error, and had no effect.
    Declared(E),
    /// The call was [`Undelivered`], and had no effect.
    Undelivered,
    /// The call went to another node of a cluster, which has died or not answered in time. It may have run.
    OutcomeUnknown,
}

/// The `error` of a method, or [`Infallible`] for none. It decides what an asking part is told of a failure.
pub trait MethodError: Body {
    /// [`LocalAskError`], or just [`Undelivered`] if there is no `error`.
    type Failure: Send;

    #[doc(hidden)]
    fn failure(declared: Option<Self>) -> Self::Failure;
    #[doc(hidden)]
    fn unknown_outcome() -> Self::Failure;
}

impl MethodError for Infallible {
    type Failure = Undelivered;

    fn failure(_: Option<Self>) -> Undelivered {
        Undelivered::SURELY
    }

    fn unknown_outcome() -> Undelivered {
        Undelivered::PERHAPS
    }
}

impl<E: Message> MethodError for E {
    type Failure = LocalAskError<E>;

    fn failure(declared: Option<E>) -> LocalAskError<E> {
        declared.map_or(LocalAskError::Undelivered, LocalAskError::Declared)
    }

    fn unknown_outcome() -> LocalAskError<E> {
        LocalAskError::OutcomeUnknown
    }
}

impl fmt::Debug for Undelivered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_outcome_unknown { "OutcomeUnknown" } else { "Undelivered" })
    }
}

impl fmt::Display for Undelivered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_outcome_unknown {
            return f
                .write_str("the node that was called has not answered, so the call may have run");
        }
        f.write_str("the part that was called does not live, has no behaviour, or failed")
    }
}

impl std::error::Error for Undelivered {}

impl<E: fmt::Debug> fmt::Display for LocalAskError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declared(error) => write!(f, "the method answered with {error:?}"),
            Self::Undelivered => fmt::Display::fmt(&Undelivered::SURELY, f),
            Self::OutcomeUnknown => fmt::Display::fmt(&Undelivered::PERHAPS, f),
        }
    }
}

impl<E: fmt::Debug> std::error::Error for LocalAskError<E> {}
