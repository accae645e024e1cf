//! Lists and maps that are read as they are visited.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::cursor::{Cursor, Field, Item};
use crate::codec::{Decoded, expect_wire_type};
use crate::error::Located;
use crate::wire::packed::Run;
use crate::wire::{Input, Tag, WireType};
use crate::{DecodeError, DecodeErrorKind as Kind};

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
    name: &'static str,
    of: PhantomData<fn() -> I>,
}

/// The items of a [`List`]. It ends after an error.
pub struct Items<'a, I> {
    /// What is left of a packed run.
    run: Run<'a>,
    rest: Cursor<'a>,
    /// The tag of the value at which `rest` stands, if that has been read.
    pending: Option<WireType>,
    id: u32,
    index: usize,
    name: &'static str,
    of: PhantomData<fn() -> I>,
}

impl<'a, I: Item<'a>> List<'a, I> {
    /// Reads the items, each time anew.
    #[inline]
    pub fn iter(&self) -> Items<'a, I> {
        let input = Input::within(self.bytes, self.len);
        Items {
            run: Run::new(Input::within(self.bytes, 0)),
            rest: Cursor { input, depth: self.depth },
            pending: (self.len > 0).then_some(self.first.wire_type),
            id: self.first.id,
            index: 0,
            name: self.name,
            of: PhantomData,
        }
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Takes in all from `start`, just after a tag, to where the cursor is now.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(tag: Tag, name: &'static str, start: Input<'a>, cursor: &Cursor<'a>) -> Self {
        let (bytes, len) = (start.lookahead(), start.len() - cursor.input.len());
        Self {
            bytes,
            len,
            after_message: bytes.len() - start.len(),
            first: tag,
            depth: cursor.depth,
            name,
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
        if cursor.input.eat(tag) {
            let start = cursor.input;
            cursor.input.delimited()?;
            while I::WIRE_TYPE == WireType::Delimited && cursor.input.eat(tag) {
                cursor.input.delimited()?;
            }
            *list = Self::start(tag, name, start, cursor);
        }
        Ok(())
    }

    fn merge(tag: Tag, name: &'static str, list: &mut Self, cursor: &mut Cursor<'a>) -> Decoded {
        if tag.wire_type != WireType::Delimited {
            expect_wire_type(I::WIRE_TYPE, tag.wire_type)?;
        }
        let start = cursor.input;
        cursor.skip(tag)?;
        let latest = Self::start(tag, name, start, cursor);
        match list.len {
            0 => *list = latest,
            _ if list.after_message == latest.after_message => {
                list.len = list.bytes.len() - latest.bytes.len() + latest.len
            }
            _ => return Err(Kind::Scattered.into()),
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn absent() -> Self {
        let first = Tag::new(1, WireType::Delimited);
        Self { bytes: &[], len: 0, after_message: 0, first, depth: 0, name: "", of: PhantomData }
    }
}

impl<'a, I: Item<'a>> Items<'a, I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self) -> Decoded<Option<I::Value>> {
        let mut value = I::empty();
        loop {
            if I::WIRE_TYPE != WireType::Delimited && !self.run.input.is_empty() {
                if I::WIRE_TYPE == WireType::Varint {
                    return Ok(Some(I::from_varint(self.run.varint()?)?));
                }
                let mut cursor = Cursor { input: self.run.input, depth: 0 };
                I::read(&mut value, &mut cursor)?;
                self.run.input = cursor.input;
                return Ok(Some(value));
            }
            let wire_type = match self.pending.take() {
                Some(wire_type) => wire_type,
                None if self.rest.input.is_empty() => return Ok(None),
                None if self.rest.eat::<I>(self.id) => I::WIRE_TYPE,
                None => {
                    let wire_type;
                    (wire_type, self.rest) = seek(self.id, self.rest)?;
                    wire_type
                }
            };
            if wire_type == I::WIRE_TYPE {
                return I::read(&mut value, &mut self.rest).map(|()| Some(value));
            }
            self.run = Run::new(self.rest.input.delimited()?);
        }
    }
}

/// Steps over other fields, and over the next tag of field `id`.
#[cold]
fn seek(id: u32, mut cursor: Cursor<'_>) -> Decoded<(WireType, Cursor<'_>)> {
    loop {
        match cursor.input.tag()? {
            tag if tag.id == id => return Ok((tag.wire_type, cursor)),
            other => cursor.skip(other)?,
        }
    }
}

#[cold]
fn locate(error: DecodeError, name: &str, index: usize) -> DecodeError {
    if name.is_empty() { error.at(&index) } else { error.at(&index).within(name) }
}

impl<'a, I: Item<'a>> Iterator for Items<'a, I> {
    type Item = Result<I::Value, DecodeError>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        match self.step() {
            Ok(value) => {
                self.index += 1;
                value.map(Ok)
            }
            Err(error) => {
                (self.run, self.rest.input) = (Run::new(Input::new(&[])), Input::new(&[]));
                Some(Err(locate(error, self.name, self.index)))
            }
        }
    }
}

impl<'a, I: Item<'a>> FusedIterator for Items<'a, I> {}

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
