//! The state of viewing one message, and the steps that generated code takes.
//!
//! The two passes are those of the [owning codec](crate::codec). A view starts
//! blank, so here a field that is absent is simply left alone.

use crate::DecodeErrorKind as Kind;
use crate::codec::{Decoded, expect_wire_type};
use crate::error::Located;
use crate::wire::{Input, Tag, WireType};

/// The fields of a view. This is what the generator writes.
pub trait Fields<'a>: Copy {
    /// The struct's full name.
    const NAME: &'static str;

    /// What no bytes give.
    fn blank() -> Self;

    /// The first pass.
    fn read_fields(&mut self, cursor: &mut Cursor<'a>) -> Decoded;

    /// The general loop's step.
    fn merge_field(&mut self, tag: Tag, cursor: &mut Cursor<'a>) -> Decoded;
}

/// How a field occurs in its struct.
pub trait Field<'a> {
    /// The field's Rust type.
    type Value: Copy;

    /// Takes the field if it comes next.
    fn read(
        id: u32,
        name: &'static str,
        value: &mut Self::Value,
        cursor: &mut Cursor<'a>,
    ) -> Decoded;

    /// Takes one more occurrence, whose tag has been read.
    fn merge(
        tag: Tag,
        name: &'static str,
        value: &mut Self::Value,
        cursor: &mut Cursor<'a>,
    ) -> Decoded;

    /// The value of a field that is absent.
    fn absent() -> Self::Value;
}

/// How one value is viewed.
pub trait Item<'a> {
    /// The value's Rust type.
    type Value: Copy;

    /// The wire type in its tag.
    const WIRE_TYPE: WireType;

    /// The type's default value.
    fn empty() -> Self::Value;

    /// Reads the first occurrence into an empty `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(value: &mut Self::Value, cursor: &mut Cursor<'a>) -> Decoded {
        Self::merge(value, cursor)
    }

    /// Reads a later one.
    fn merge(value: &mut Self::Value, cursor: &mut Cursor<'a>) -> Decoded;

    /// The number that a varint of a packed run stands for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_varint(_raw: u64) -> Result<Self::Value, Kind> {
        Err(Kind::WrongWireType)
    }
}

/// The unread bytes of one message, and the depth left to it.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub(super) input: Input<'a>,
    pub(super) depth: u32,
}

impl<'a> Cursor<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(bytes: &'a [u8], depth: u32) -> Self {
        Self { input: Input::new(bytes), depth }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn nested(&mut self) -> Result<Self, Kind> {
        self.input.nested(self.depth).map(|(input, depth)| Self { input, depth })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fill<V: Fields<'a>>(mut self, view: &mut V) -> Decoded {
        view.read_fields(&mut self)?;
        if !self.input.is_empty() {
            std::hint::cold_path();
            // Through a copy, so that the view needs no address and stays in registers.
            let mut merged = *view;
            self.merge_each(|tag, cursor| merged.merge_field(tag, cursor))?;
            *view = merged;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn merge_each(
        mut self,
        mut merge: impl FnMut(Tag, &mut Self) -> Decoded,
    ) -> Decoded {
        while !self.input.is_empty() {
            merge(self.input.tag()?, &mut self)?;
        }
        Ok(())
    }

    /// Steps over the tag of field `id` if it comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat<I: Item<'a>>(&mut self, id: u32) -> bool {
        self.input.eat(Tag::new(id, I::WIRE_TYPE))
    }

    /// The first pass over one field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<F: Field<'a>>(
        &mut self,
        id: u32,
        name: &'static str,
        value: &mut F::Value,
    ) -> Decoded {
        F::read(id, name, value, self).map_err(|error| error.within(name))
    }

    /// The first pass over a value whose tag was [eaten](Self::eat).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<I: Item<'a>>(&mut self, name: &str) -> Decoded<I::Value> {
        let mut value = I::empty();
        I::read(&mut value, self).map(|()| value).map_err(|error| error.within(name))
    }

    /// Merges one field.
    #[inline(never)]
    pub fn merge<F: Field<'a>>(
        &mut self,
        tag: Tag,
        name: &'static str,
        value: &mut F::Value,
    ) -> Decoded {
        F::merge(tag, name, value, self).map_err(|error| error.within(name))
    }

    /// Merges a member of a oneof. `old` is its value, if it is the one that is set.
    pub fn merge_member<I: Item<'a>>(
        &mut self,
        tag: Tag,
        name: &str,
        old: Option<I::Value>,
    ) -> Decoded<I::Value> {
        self.merged::<I>(tag, old).map_err(|error| error.within(name))
    }

    pub(super) fn merged<I: Item<'a>>(
        &mut self,
        tag: Tag,
        old: Option<I::Value>,
    ) -> Decoded<I::Value> {
        expect_wire_type(I::WIRE_TYPE, tag.wire_type)?;
        let mut value = old.unwrap_or_else(I::empty);
        I::merge(&mut value, self).map(|()| value)
    }

    /// Skips a field that the struct does not declare.
    pub fn skip(&mut self, tag: Tag) -> Decoded {
        Ok(self.input.skip(tag, self.depth)?)
    }
}
