//! Lists and maps that are read as they are visited.

use std::fmt;
use std::marker::PhantomData;

use super::Items;
use super::cursor::{Cursor, Field, Item, Place};
use crate::base::{DecodeError, DecodeErrorKind as Kind};
use crate::codec::{Decoded, WireForm, expect_wire_type};
use crate::wire::{Input, Tag, WireType};

/// A list, or the pairs of a map as they were sent. Of two pairs with one key, the last counts.
///
/// `I` says how an item is encoded, and is not for naming. A function of yours can take
/// `impl IntoIterator<Item = Result<T, DecodeError>>`.
pub struct List<'a, I> {
    /// From its first value to the end of the whole buffer, so that words can be loaded anywhere.
    bytes: &'a [u8],
    /// Up to the end of its last value. Other fields may lie between.
    len: usize,
    /// How much of the buffer follows its message, which tells that message from any other.
    after_message: usize,
    first: Tag,
    depth: u32,
    place: Place,
    of: PhantomData<fn() -> I>,
}

impl<'a, I: Item<'a>> List<'a, I> {
    /// Reads the items, each time anew.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn iter(&self) -> Items<'a, I> {
        let values = Cursor { input: Input::within(self.bytes, self.len), left: self.depth };
        Items::new(self.first, values, self.place)
    }

    /// Whether the list has no items.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Takes in all from `start`, just after a tag, to where the cursor is now.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn since(start: Input<'a>, first: Tag, name: &'static str, cursor: &Cursor<'a>) -> Self {
        let bytes = start.lookahead();
        let len = start.len() - cursor.input.len();
        let after_message = bytes.len() - start.len();
        Self {
            bytes,
            len,
            after_message,
            first,
            depth: cursor.depth(),
            place: Place::field(name),
            of: PhantomData,
        }
    }
}

impl<'a, I: Item<'a>> Field<'a> for List<'a, I> {
    type Value = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, name: &'static str, list: &mut Self, cursor: &mut Cursor<'a>) -> Decoded {
        // Numbers that are not packed are left to the general loop.
        let tag = Tag::new(id, WireType::Delimited);
        let before = cursor.input;
        if cursor.input.find_delimited(id).is_some() {
            // Steps over the other items, which are read when they are visited.
            while I::Form::WIRE_TYPE == tag.wire_type && cursor.input.find_delimited(id).is_some() {
            }
            *list = Self::since(before.after(tag.piece().len()), tag, name, cursor);
        }
        Ok(())
    }

    fn merge(tag: Tag, name: &'static str, list: &mut Self, cursor: &mut Cursor<'a>) -> Decoded {
        if tag.wire_type != WireType::Delimited {
            expect_wire_type(I::Form::WIRE_TYPE, tag.wire_type)?;
        }
        let start = cursor.input;
        cursor.skip(tag)?;
        let latest = Self::since(start, tag, name, cursor);
        if list.len == 0 {
            *list = latest;
        } else if list.after_message == latest.after_message {
            list.len = list.bytes.len() - latest.bytes.len() + latest.len;
        } else {
            return Err(Kind::Scattered.into());
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn absent() -> Self {
        let first = Tag::new(1, WireType::Delimited);
        Self {
            bytes: &[],
            len: 0,
            after_message: 0,
            first,
            depth: 0,
            place: Place::field(""),
            of: PhantomData,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn placed(list: Self, place: Place) -> Self {
        Self { place, ..list }
    }
}

impl<'a, I: Item<'a>> IntoIterator for List<'a, I> {
    type Item = Result<I::Value, DecodeError>;
    type IntoIter = Items<'a, I>;

    #[inline]
    fn into_iter(self) -> Items<'a, I> {
        self.iter()
    }
}

impl<'a, I: Item<'a>> IntoIterator for &List<'a, I> {
    type Item = Result<I::Value, DecodeError>;
    type IntoIter = Items<'a, I>;

    #[inline]
    fn into_iter(self) -> Items<'a, I> {
        self.iter()
    }
}

impl<I> Clone for List<'_, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for List<'_, I> {}

impl<'a, I: Item<'a, Value: fmt::Debug>> fmt::Debug for List<'a, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(self.iter().collect::<Decoded<Vec<_>>>(), f)
    }
}

pub(super) fn show(value: Decoded<impl fmt::Debug>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match value {
        Ok(value) => value.fmt(f),
        Err(error) => write!(f, "<{error}>"),
    }
}
