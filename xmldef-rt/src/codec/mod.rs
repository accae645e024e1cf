//! The static codec, composed from types.
//!
//! Generated code describes each field with a type such as
//! `Packed<Int32>` or `Optional<Boxed<Struct<Node>>>`. The outer part is a
//! [`Field`], which knows how often the tag appears. The inner part is a
//! [`Codec`], which knows one value. The compiler flattens them into straight
//! code, with the ids as constants. The layers are forced inline only in
//! optimised builds; a debug build calls them, and so compiles quickly.
//!
//! Decoding has two passes. Nearly every encoder writes fields in id order, so
//! the first pass expects them so: it replaces each field that it finds, and
//! resets each that it does not. Whatever bytes are left then go through a
//! general loop, which merges as Protocol Buffers demands, or says what is wrong with them.
//!
//! Program size goes where the time does. Inside a loop over a list's items, the code for strings and
//! packed lists stands inline; elsewhere it is a call. A small struct melts into whatever holds it. A
//! large one is a function, and so is the loop over a list of them.

mod budget;
mod bytes;
mod fixed;
mod list;
mod map;
mod nested;
mod number;
mod reader;
mod rigid;
mod scanner;
mod single;
mod varint;
mod wire_form;

pub use budget::Allowance;
pub(crate) use budget::Budget;
pub use bytes::{Bytes, RawText, Text};
pub use fixed::{Double, Fixed32, Fixed64, FixedWidth, Float, SFixed32, SFixed64};
pub use list::{Packed, Repeated, Unpacked};
pub use map::Map;
pub use nested::{Boxed, Mapped, Struct, Wrapped};
pub use number::Number;
pub use reader::Reader;
pub(crate) use reader::is_light;
pub use rigid::{Rigid, RigidPass};
pub(crate) use scanner::Scanner;
pub use single::{Always, Optional, Plain};
pub use varint::{
    Bool, Enumerated, Int8, Int16, Int32, Int64, Reference, SInt32, SInt64, UInt8, UInt16, UInt32,
    UInt64,
};
pub(crate) use wire_form::{Delimited, WireForm, expect_wire_type};
#[cfg(feature = "dynamic")]
pub(crate) use {map::map_entry_cost, reader::keep_field, varint::Varint};

use crate::base::{DecodeError, UnknownFields, ValidationError};
use crate::wire::{Output, Tag, WireType};

/// The outcome of one step of decoding.
pub type Decoded<T = ()> = Result<T, DecodeError>;

/// The outcome of one step of validation.
pub type Validated = Result<(), ValidationError>;

/// The fields of a struct. This is what the generator writes.
pub trait Fields: Default {
    /// Whether its codec is so small that it melts into that of whatever holds it.
    const IS_INLINED: bool = false;

    /// Its shape, if it holds only fixed-width numbers and such structs.
    const RIGID: Option<Rigid> = None;

    /// Takes `pass` through every field of a [rigid](Self::RIGID) struct, and gives the new values.
    fn pass_rigid(&self, _pass: &mut impl RigidPass) -> Self {
        Self::blank()
    }

    /// What no bytes decode to. It lacks the initial values that an entity's dict has by default.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blank() -> Self {
        Self::default()
    }

    /// Writes every field, in id order.
    fn write_fields(&self, output: &mut Output<'_>);

    /// The first pass: replaces or resets every field.
    fn read_fields(&mut self, reader: &mut Reader<'_>) -> Decoded;

    /// The general loop's step: merges the value that follows `tag`.
    fn merge_field(&mut self, tag: Tag, reader: &mut Reader<'_>) -> Decoded;

    /// Checks the rules of every field.
    fn validate_fields(&self) -> Validated {
        Ok(())
    }
}

/// How a field occurs in its struct.
pub trait Field {
    /// The field's Rust type.
    type Value;

    /// The value of a field that is absent.
    fn empty() -> Self::Value;

    /// Writes the field, tags included.
    fn write(id: u32, value: &Self::Value, output: &mut Output<'_>);

    /// Replaces `value` if the field comes next, and else resets it.
    fn read(id: u32, value: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded;

    /// Merges one more occurrence, whose tag has been read.
    fn merge(wire_type: WireType, value: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded;
}

/// What the wire holds for one value of `C`: a number, or the bytes that follow a length.
pub type Raw<'a, C> = <<C as Codec>::Form as WireForm>::Raw<'a>;

/// How one value is encoded.
pub trait Codec: Sized {
    /// The value's Rust type.
    type Value;

    /// How the value is taken off the wire.
    type Form: WireForm;

    /// Whether its code is too large to stand in each list that holds it.
    const IS_LARGE: bool = false;

    /// The type's default value.
    fn empty() -> Self::Value;

    /// Writes a tag for field `id`, and the value.
    fn write(id: u32, value: &Self::Value, output: &mut Output<'_>);

    /// Writes the value, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_if_set(id: u32, value: &Option<Self::Value>, output: &mut Output<'_>) {
        output.member::<Self>(id, value.as_ref());
    }

    /// Writes each of `values`, with a tag of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_each(id: u32, values: &[Self::Value], output: &mut Output<'_>) {
        output.items::<Self>(id, values);
    }

    /// Replaces `value`.
    fn read(raw: Raw<'_, Self>, value: &mut Self::Value, left: Allowance<'_>) -> Decoded;

    /// [`read`](Self::read) for an item of a list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_item(raw: Raw<'_, Self>, value: &mut Self::Value, left: Allowance<'_>) -> Decoded {
        Self::read(raw, value, left)
    }

    /// Handles a second occurrence: scalars are replaced, structs merged.
    #[inline]
    fn merge(raw: Raw<'_, Self>, value: &mut Self::Value, left: Allowance<'_>) -> Decoded {
        Self::read(raw, value, left)
    }

    /// Makes `value` the default, and keeps its allocations.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reset(value: &mut Self::Value, _left: Allowance<'_>) -> Decoded {
        *value = Self::empty();
        Ok(())
    }
}

/// A value that is left out when it is zero or empty.
pub trait Scalar: Codec {
    /// [`Codec::write`], unless the value is zero.
    fn write_nonzero(id: u32, value: &Self::Value, output: &mut Output<'_>);

    /// The heap that `value` holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn capacity(_value: &Self::Value) -> usize {
        0
    }
}

impl Output<'_> {
    /// Writes the field `id`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<F: Field>(&mut self, id: u32, value: &F::Value) {
        F::write(id, value, self);
    }

    /// Writes the field `id` as a whole message, in a function that knows nothing of its caller.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lone_field<F: Field>(&mut self, id: u32, value: &F::Value) {
        self.start_afresh();
        F::write(id, value, self);
    }

    /// Writes the fields of `message`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn message<M: Fields>(&mut self, message: &M) {
        if const { M::IS_INLINED } {
            message.write_fields(self);
        } else {
            self.apart(message, (), |output, message, ()| message.write_fields(output));
        }
    }

    /// Writes each of `values` with a tag of its own, in a loop that stands inline.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn items<C: Codec>(&mut self, id: u32, values: &[C::Value]) {
        self.each(
            values,
            #[inline(always)]
            |output, value| C::write(id, value, output),
        );
    }

    /// Writes a value that may be unset, such as a oneof's member.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn member<C: Codec>(&mut self, id: u32, value: Option<&C::Value>) {
        if let Some(value) = value {
            C::write(id, value, self);
        }
        self.forget_room();
    }

    /// Writes a [`Plain`] number of a wide struct, where a branch costs less than storing many zeros.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sparse<N: Number>(&mut self, id: u32, value: &N::Number) {
        if !N::is_zero(*value) {
            N::write_nonzero(id, value, self);
        }
        self.forget_room();
    }

    /// Writes back the fields that a `keepUnknown` struct kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unknown(&mut self, fields: &UnknownFields) {
        if !fields.is_empty() {
            self.bytes(fields.as_bytes());
        }
        self.forget_room();
    }
}
