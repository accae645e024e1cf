//! What every generated struct can do.

use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind, Limits, ValidationError};
use crate::codec::{Budget, Fields, Reader};
use crate::wire::Output;

/// A value with a Protocol Buffers encoding. Only generated code implements it.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use protocol::chat::{Channel, Say};
/// use xmldef_rt::Message;
///
/// let sent = Say { text: "hi".into(), channel: Channel::Guild };
/// let mut buffer = Vec::new();
/// sent.encode(&mut buffer);
/// assert_eq!(buffer, b"\x0a\x02hi\x10\x01");
///
/// let mut received = Say::decode(&buffer)?;
/// assert_eq!(received, sent);
///
/// received.decode_into(b"\x0a\x03bye")?;
/// assert_eq!(received, Say { text: "bye".into(), channel: Channel::World });
/// # Ok::<(), xmldef_rt::DecodeError>(())
/// ```
pub trait Message: Fields + Send + Sync + 'static {
    /// The type's name in the schema, such as `avatar.MoveRequest`.
    const FULL_NAME: &'static str;

    /// Appends the encoded message to `buffer`.
    ///
    /// Equal values give equal bytes. Nothing is allocated if the buffer has
    /// room for the message and 32 bytes more.
    #[inline]
    fn encode(&self, buffer: &mut Vec<u8>) {
        let mut output = Output::new(buffer);
        output.message(self);
        output.finish();
    }

    /// Encodes the message into a new buffer.
    fn encode_to_vec(&self) -> Vec<u8> {
        let mut buffer = new_buffer();
        self.encode(&mut buffer);
        buffer
    }

    /// Decodes all of `bytes` under [`Limits::DEFAULT`]. It does not [`validate`](Self::validate).
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::decode_with(bytes, Limits::DEFAULT)
    }

    /// Decodes all of `bytes` under `limits`. It does not check the `<validate>` rules.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn decode_with(bytes: &[u8], limits: Limits) -> Result<Self, DecodeError> {
        let mut message = Self::default();
        read(&mut message, bytes, limits)?;
        Ok(message)
    }

    /// Replaces `self` with what [`decode`](Self::decode) would return, and
    /// reuses its strings and lists. After an error `self` is the default value.
    #[inline]
    fn decode_into(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        self.decode_into_with(bytes, Limits::DEFAULT)
    }

    /// Decodes `bytes` into `self` under `limits`, and reuses its memory as [`decode_into`](Self::decode_into) does.
    #[inline]
    fn decode_into_with(&mut self, bytes: &[u8], limits: Limits) -> Result<(), DecodeError> {
        read(self, bytes, limits).or_else(|error| start_over(self, bytes, limits, error))
    }

    /// Checks the schema's `<validate>` rules, here and in every nested struct.
    fn validate(&self) -> Result<(), ValidationError> {
        self.validate_fields().map_err(|error| error.within(Self::FULL_NAME))
    }
}

/// A buffer that holds most messages. Not inlined, so that all messages share the code.
#[inline(never)]
fn new_buffer() -> Vec<u8> {
    Vec::with_capacity(128)
}

/// Decodes a message, and says how many bytes of heap it takes.
#[cfg(feature = "tokio")]
pub(crate) fn decode_counting<M: Message>(
    bytes: &[u8],
    limits: Limits,
) -> Result<(M, usize), DecodeError> {
    let mut message = M::default();
    let budget = Budget::with_stack(limits);
    let outcome = Reader::new(bytes, limits.max_depth, &budget).fill(&mut message);
    budget.settle(outcome, M::FULL_NAME)?;
    Ok((message, budget.spent(limits.max_memory)))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read<M: Message>(message: &mut M, bytes: &[u8], limits: Limits) -> Result<(), DecodeError> {
    let budget = Budget::with_stack(limits);
    let outcome = Reader::new(bytes, limits.max_depth, &budget).fill(message);
    budget.settle(outcome, M::FULL_NAME)
}

/// Capacity kept from earlier messages counts against the memory limit, or a
/// peer could grow a reused value without end. That must not fail a message
/// that fits by itself, so it gets a second try in a fresh value.
#[cold]
fn start_over<M: Message>(
    message: &mut M,
    bytes: &[u8],
    limits: Limits,
    error: DecodeError,
) -> Result<(), DecodeError> {
    *message = M::default();
    if error.kind() != DecodeErrorKind::TooLarge {
        return Err(error);
    }
    *message = M::decode_with(bytes, limits)?;
    Ok(())
}
