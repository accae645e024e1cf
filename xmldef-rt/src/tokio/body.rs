//! Decoding what the other end sent.

use bytes::Bytes;

use super::remote::Remote;
use crate::base::{DecodeError, DecodeErrorKind, Limits};
use crate::connection::{Answer, Code, Failure, Status};
use crate::message::Message;
use crate::message::decode_counting;
use crate::message::route::Body;

/// The request, and the bytes of heap that it takes.
///
/// `limits` are those of the `settings`, with no more memory than the peer has left.
pub(super) fn decode_request<End: Remote, M: Message>(
    body: &[u8],
    limits: Limits,
    settings: Limits,
) -> Result<(M, usize), Status> {
    let (request, memory) =
        decode_counting::<M>(body, limits).map_err(|error| refusal_of(&error, limits, settings))?;
    if End::ROLE.is_validated() {
        request
            .validate()
            .map_err(|error| Status::new(Code::INVALID_REQUEST, error.to_string()))?;
    }
    Ok((request, memory))
}

/// What to answer a request that did not decode under `limits`.
pub(crate) fn refusal_of(error: &DecodeError, limits: Limits, settings: Limits) -> Status {
    if error.kind() == DecodeErrorKind::TooLarge && limits.max_memory < settings.max_memory {
        let room = limits.max_memory;
        return Status::new(Code::BUSY, format!("{error}: this client may hold {room} more bytes"));
    }
    Status::new(Code::INVALID_REQUEST, error.to_string())
}

pub(super) fn decode_answer<End: Remote, M: Body>(
    body: &[u8],
    limits: Limits,
) -> Result<M, Status> {
    let decoded = M::decode_body(body, limits, End::ROLE.is_validated());
    decoded.map_err(|fault| Status::new(Code::INVALID_RESPONSE, fault))
}

/// The body of a successful answer, or the failure.
pub(super) fn success<End: Remote, E: Body>(
    answer: Answer<Bytes>,
    limits: Limits,
) -> Result<Bytes, Failure<E>> {
    match answer {
        Answer::Done(body) => Ok(body),
        Answer::Failed(body) => {
            Err(decode_answer::<End, E>(&body, limits)
                .map_or_else(Failure::Status, Failure::Declared))
        }
        Answer::Status(status) => Err(Failure::Status(status)),
    }
}
