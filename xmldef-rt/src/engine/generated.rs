//! What generated code implements and calls for an engine's encoding.

use super::member_id::MemberId;
use super::stream::{Format, Reader, Writer, Written};
use crate::codec::Decoded;
use crate::message::EngineIds;

/// Whether `id` is one of a member's `ids`.
#[inline]
pub fn is_among(id: MemberId, ids: EngineIds) -> bool {
    match id {
        MemberId::Server(id) => id == ids.id,
        MemberId::Client(id) => Some(id) == ids.client_id,
        MemberId::Message(id, sub_id) => Some((id, sub_id)) == ids.message_id,
    }
}

/// The fields of a struct, in order. This is what the generator writes.
pub trait Positional: Sized {
    /// How the type's engine writes lengths.
    const FORMAT: Format;

    /// Writes each field.
    fn write_engine(&self, writer: &mut Writer) -> Written;

    /// Reads each field.
    fn read_engine(reader: &mut Reader<'_>) -> Decoded<Self>;
}

/// The variants of an enum of properties or calls. This is what the generator writes.
pub trait PositionalMember: Sized {
    /// How the type's engine writes lengths.
    const FORMAT: Format;

    /// Writes the property's value or the call's arguments.
    fn write_engine(&self, writer: &mut Writer) -> Written;

    /// Reads the variant that has this `id`.
    fn read_engine(id: MemberId, reader: &mut Reader<'_>) -> Decoded<Self>;
}
