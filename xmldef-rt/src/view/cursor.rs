//! The state of viewing one message, and the steps that generated code takes.
//!
//! The two passes are those of the [owning codec](crate::codec). A view starts
//! blank, so here a field that is absent is simply left alone.

use crate::base::error::Located;
use crate::codec::{Decoded, Number, Scanner, WireForm};
use crate::wire::Tag;

/// The fields of a view. This is what the generator writes.
pub trait Fields<'a>: Copy {
    /// The struct's full name.
    const NAME: &'static str;

    /// What no bytes give.
    fn blank() -> Self;

    /// The first pass: takes each field that comes in id order.
    fn read_fields(&mut self, cursor: &mut Cursor<'a>) -> Decoded;

    /// The general loop's step: merges the value that follows `tag`.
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

    /// Tells a list where it lies, for its errors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn placed(value: Self::Value, _place: Place) -> Self::Value {
        value
    }
}

/// What the wire holds for one value of `I`.
pub type Raw<'a, I> = <<I as Item<'a>>::Form as WireForm>::Raw<'a>;

/// How one value is viewed.
pub trait Item<'a> {
    /// The value's Rust type.
    type Value: Copy;

    /// How the value is taken off the wire.
    type Form: WireForm;

    /// The type's default value.
    fn empty() -> Self::Value;

    /// Reads the first occurrence. `depth` more levels may be entered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(raw: Raw<'a, Self>, depth: u32) -> Decoded<Self::Value> {
        Self::merge(raw, Self::empty(), depth)
    }

    /// Reads a later occurrence, and merges it into `old`.
    fn merge(raw: Raw<'a, Self>, old: Self::Value, depth: u32) -> Decoded<Self::Value>;

    /// Tells a wrapped container, which has no name of its own, where it lies.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn placed(value: Self::Value, _place: Place) -> Self::Value {
        value
    }
}

/// Where a list lies, for its errors.
#[derive(Clone, Copy)]
pub struct Place {
    /// The name of its field.
    pub(super) name: &'static str,
    /// Whether it is an item of that field, and not the field itself.
    pub(super) is_inner: bool,
}

impl Place {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn field(name: &'static str) -> Self {
        Self { name, is_inner: false }
    }
}

/// The unread bytes of one message, and the depth left to it.
pub type Cursor<'a> = Scanner<'a, u32>;

impl<'a> Cursor<'a> {
    /// Views all that is left, in both passes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn view<V: Fields<'a>>(mut self) -> Decoded<V> {
        let mut view = V::blank();
        view.read_fields(&mut self)?;
        self.finish(view, V::merge_field)
    }

    /// Merges each field that is left, if any, into `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish<T: Copy>(
        self,
        value: T,
        mut merge: impl FnMut(&mut T, Tag, &mut Self) -> Decoded,
    ) -> Decoded<T> {
        if self.input.is_empty() {
            return Ok(value);
        }
        std::hint::cold_path();
        // Through copies, so that neither needs an address, and both stay in registers.
        let mut merged = value;
        let buffer = self.input.lookahead();
        let len = self.input.len();
        Self::general_loop(buffer, len, self.depth(), |tag, cursor| {
            merge(&mut merged, tag, cursor)
        })?;
        Ok(merged)
    }

    #[inline(never)]
    fn general_loop(
        buffer: &'a [u8],
        len: usize,
        depth: u32,
        merge: impl FnMut(Tag, &mut Self) -> Decoded,
    ) -> Decoded {
        Self::merge_each(buffer, len, depth, merge)
    }

    /// Takes field `id` off the wire, if it comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find<I: Item<'a>>(&mut self, id: u32) -> Option<Raw<'a, I>> {
        I::Form::find(id, &mut self.input)
    }

    /// The first pass over a number. If it is absent, `value` keeps its default.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn number<N: Number>(&mut self, id: u32, value: &mut N::Number) {
        *value = N::find_or(id, &mut self.input, *value);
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

    /// The first pass over a value that was [found](Self::find).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<I: Item<'a>>(&self, raw: Raw<'a, I>, name: &'static str) -> Decoded<I::Value> {
        let value = I::read(raw, self.depth()).map_err(|error| error.within(name))?;
        Ok(I::placed(value, Place::field(name)))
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
        name: &'static str,
        old: Option<I::Value>,
    ) -> Decoded<I::Value> {
        let value = self.merged::<I>(tag, old).map_err(|error| error.within(name))?;
        Ok(I::placed(value, Place::field(name)))
    }

    pub(super) fn merged<I: Item<'a>>(
        &mut self,
        tag: Tag,
        old: Option<I::Value>,
    ) -> Decoded<I::Value> {
        let raw = I::Form::take_as(tag.wire_type, &mut self.input)?;
        I::merge(raw, old.unwrap_or_else(I::empty), self.depth())
    }
}
