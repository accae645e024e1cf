//! Decoding what the other end sent.

use bytes::Bytes;

use super::remote::Remote;
use crate::Limits;
use crate::connection::{Answer, Code, Failure, Status};
use crate::route::Body;

pub(super) fn decode<End: Remote, M: Body>(body: &[u8], limits: Limits) -> Result<M, String> {
    M::decode_body(body, limits, End::ROLE.is_validated())
}

pub(super) fn decode_answer<End: Remote, M: Body>(
    body: &[u8],
    limits: Limits,
) -> Result<M, Status> {
    decode::<End, M>(body, limits).map_err(|fault| Status::new(Code::INVALID_RESPONSE, fault))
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
