//! The state of decoding one message, and the steps that generated code takes.

use super::{Budget, Codec, Decoded, Field, Fields, Scalar};
use crate::error::Located;
use crate::wire::{Input, Tag, WireType};
use crate::{DecodeErrorKind as Kind, UnknownFields};

/// The unread bytes of one message, and the limits left to it.
///
/// A nested message gets a copy of its own. Its parent steps over it at once,
/// so the processor can start on the next field before this one is decoded.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub(super) input: Input<'a>,
    pub(super) budget: &'a Budget,
    depth: u32,
}

impl<'a> Reader<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(bytes: &'a [u8], depth: u32, budget: &'a Budget) -> Self {
        Self { input: Input::new(bytes), budget, depth }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn over(input: Input<'a>, depth: u32, budget: &'a Budget) -> Self {
        Self { input, budget, depth }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn remaining(&self) -> usize {
        self.input.len()
    }

    /// Splits off a length-prefixed run of scalars.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run(&mut self) -> Result<Self, Kind> {
        Ok(Self { input: self.input.delimited()?, ..*self })
    }

    /// Splits off a nested message.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn nested(&mut self) -> Result<Self, Kind> {
        let (input, depth) = self.input.nested(self.depth)?;
        Ok(Self { input, depth, ..*self })
    }

    /// Replaces `message` with all that is left, in both passes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fill<M: Fields>(mut self, message: &mut M) -> Decoded {
        message.read_fields(&mut self)?;
        self.finish(|tag, reader| message.merge_field(tag, reader))
    }

    /// Hands each field that is left, if any, to `merge`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self, merge: impl FnMut(Tag, &mut Self) -> Decoded) -> Decoded {
        if self.input.is_empty() {
            return Ok(());
        }
        std::hint::cold_path();
        // A copy, so that `self` needs no address and stays in registers.
        Self { ..self }.merge_each(merge)
    }

    /// Steps over the tag of field `id` if it comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat<C: Codec>(&mut self, id: u32) -> bool {
        self.input.eat(Tag::new(id, C::WIRE_TYPE))
    }

    /// The first pass over one field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<F: Field>(&mut self, id: u32, name: &str, value: &mut F::Value) -> Decoded {
        F::read(id, value, self).map_err(|error| error.within(name))
    }

    /// The first pass over a field whose default is not zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_or<C: Scalar>(
        &mut self,
        id: u32,
        name: &str,
        value: &mut C::Value,
        default: impl Into<C::Value>,
    ) -> Decoded {
        if self.eat::<C>(id) {
            return C::read(value, self).map_err(|error| error.within(name));
        }
        *value = default.into();
        self.budget.retain(C::capacity(value));
        Ok(())
    }

    /// The first pass over a value whose tag was [eaten](Self::eat).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<C: Codec>(&mut self, name: &str, old: Option<C::Value>) -> Decoded<C::Value> {
        let mut value = old.unwrap_or_else(C::empty);
        C::read(&mut value, self).map_err(|error| error.within(name))?;
        Ok(value)
    }

    /// The first pass over the fields that a `keepUnknown` struct kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reset_unknown(&self, fields: &mut UnknownFields) {
        self.budget.retain_vec(&fields.0);
        fields.clear();
    }

    #[inline(never)]
    fn merge_each(mut self, mut merge: impl FnMut(Tag, &mut Self) -> Decoded) -> Decoded {
        while !self.input.is_empty() {
            merge(self.input.tag()?, &mut self)?;
        }
        Ok(())
    }

    /// Merges one field. Not inlined, so all fields of a type share this code.
    #[inline(never)]
    pub fn merge<F: Field>(&mut self, tag: Tag, name: &str, value: &mut F::Value) -> Decoded {
        F::merge(tag.wire_type, value, self).map_err(|error| error.within(name))
    }

    /// Merges a member of a oneof. `old` is its value, if it is the one that is set.
    #[inline(never)]
    pub fn merge_member<C: Codec>(
        &mut self,
        tag: Tag,
        name: &str,
        old: Option<C::Value>,
    ) -> Decoded<C::Value> {
        self.merged::<C>(tag.wire_type, old).map_err(|error| error.within(name))
    }

    /// The next value, merged into `old` if there is one.
    pub(super) fn merged<C: Codec>(
        &mut self,
        wire_type: WireType,
        old: Option<C::Value>,
    ) -> Decoded<C::Value> {
        expect_wire_type(C::WIRE_TYPE, wire_type)?;
        let step = if old.is_some() { C::merge } else { C::read };
        let mut value = old.unwrap_or_else(C::empty);
        step(&mut value, self).map(|()| value)
    }

    /// Skips a field that the struct does not declare.
    pub fn skip(&mut self, tag: Tag) -> Decoded {
        Ok(self.input.skip(tag, self.depth)?)
    }

    /// Keeps a field that the struct does not declare.
    pub fn keep(&mut self, tag: Tag, fields: &mut UnknownFields) -> Decoded {
        keep_field(tag, &mut self.input, self.depth, self.budget, &mut fields.0)
    }
}

/// Appends `tag` and the value that follows it to `kept`.
pub(crate) fn keep_field(
    tag: Tag,
    input: &mut Input<'_>,
    depth: u32,
    budget: &Budget,
    kept: &mut Vec<u8>,
) -> Decoded {
    let before = input.rest();
    input.skip(tag, depth)?;
    let value = &before[..before.len() - input.len()];
    let tag = tag.piece();
    budget.reserve(kept, tag.len() + value.len())?;
    kept.extend_from_slice(&tag.word().to_le_bytes()[..tag.len()]);
    kept.extend_from_slice(value);
    Ok(())
}

/// Other decoders skip a field that has the wrong wire type. That would lose
/// its data in silence, so we refuse it.
#[inline]
pub(crate) fn expect_wire_type(expected: WireType, found: WireType) -> Result<(), Kind> {
    if expected == found { Ok(()) } else { Err(Kind::WrongWireType) }
}
