//! What a method of a typed behaviour gives back.

use super::Returned;
use crate::message::Message;

/// What a behaviour's method can return: nothing, its response, or that or its declared error.
pub trait Outcome {
    /// The outcome, as the world passes it on to the caller.
    fn into_returned(self) -> Returned;
}

impl Outcome for () {
    fn into_returned(self) -> Returned {
        None
    }
}

impl<Response: Message> Outcome for Response {
    fn into_returned(self) -> Returned {
        Some(Box::new(self))
    }
}

impl<Response: Message, Error: Message> Outcome for Result<Response, Error> {
    fn into_returned(self) -> Returned {
        self.ok()?.into_returned()
    }
}
