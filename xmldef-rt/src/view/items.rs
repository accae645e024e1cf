//! Visiting the items of a list.

use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::cursor::{Cursor, Item, Place};
use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind as Kind};
use crate::codec::{Decoded, WireForm};
use crate::wire::packed::Run;
use crate::wire::{Input, Tag, WireType};

/// The items of a [`List`](super::List). It ends after an error.
///
/// For numbers, `fold` and what builds on it, such as `for_each`, decode many at a time.
pub struct Items<'a, I> {
    /// What is left of a packed run.
    run: Run<'a>,
    /// The values to come. It is empty, or stands just after a tag of the list.
    rest: Cursor<'a>,
    /// The tag that `rest` stands after.
    tag: Tag,
    index: usize,
    place: Place,
    of: PhantomData<fn() -> I>,
}

impl<'a, I: Item<'a>> Items<'a, I> {
    const CAN_BE_PACKED: bool = !matches!(I::Form::WIRE_TYPE, WireType::Delimited);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(tag: Tag, rest: Cursor<'a>, place: Place) -> Self {
        Self { run: Run::new(Input::new(&[])), rest, tag, index: 0, place, of: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_at_run(&self) -> bool {
        Self::CAN_BE_PACKED && self.tag.wire_type == WireType::Delimited
    }

    /// Takes what follows the tag, and moves on to the next of the list's tags.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split<T>(
        &mut self,
        take: impl FnOnce(&mut Input<'a>) -> Result<T, Kind>,
    ) -> Result<T, Kind> {
        let taken = take(&mut self.rest.input)?;
        let input = self.rest.input;
        match input.rest() {
            [] => {}
            [next, ..] if u32::from(*next) == self.tag.number() && *next < 0x80 => {
                self.rest.input = input.after(1)
            }
            _ => {
                let (wire_type, skipped) = seek(self.tag.id, input.rest(), self.rest.depth())?;
                self.tag.wire_type = wire_type;
                self.rest.input = input.after(skipped);
            }
        }
        Ok(taken)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self) -> Decoded<Option<I::Value>> {
        let raw = loop {
            if Self::CAN_BE_PACKED && !self.run.input.is_empty() {
                break I::Form::take_packed(&mut self.run)?;
            } else if self.rest.input.is_empty() {
                return Ok(None);
            } else if self.is_at_run() {
                self.run = Run::new(self.split(Input::delimited)?);
            } else {
                break self.split(I::Form::take)?;
            }
        };
        let value = I::read(raw, self.rest.depth())?;
        Ok(Some(I::placed(value, Place { is_inner: true, ..self.place })))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fail(&mut self, error: DecodeError) -> DecodeError {
        self.run = Run::new(Input::new(&[]));
        self.rest.input = Input::new(&[]);
        locate(error, self.place.name, self.place.is_inner, self.index)
    }
}

/// Finds the next tag of field `id`. Returns its wire type, and how many bytes lie before its value.
#[cold]
#[inline(never)]
fn seek(id: u32, bytes: &[u8], depth: u32) -> Result<(WireType, usize), Kind> {
    let mut input = Input::new(bytes);
    loop {
        match input.tag()? {
            tag if tag.id == id => return Ok((tag.wire_type, bytes.len() - input.len())),
            other => input.skip(other, depth)?,
        }
    }
}

#[cold]
#[inline(never)]
fn locate(error: DecodeError, name: &str, is_inner: bool, index: usize) -> DecodeError {
    let mut error = error.at(&index);
    if is_inner {
        // An inner list does not know its own position.
        error = error.at(&(..));
    }
    error.within(name)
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
            Err(error) => Some(Err(self.fail(error))),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut f: F) -> B {
        if self.is_at_run() && self.run.input.is_empty() && !self.rest.input.is_empty() {
            let depth = self.rest.depth();
            let outcome;
            (folded, outcome) = match self.split(Input::delimited) {
                Ok(run) => I::Form::fold_packed(run, folded, |folded, raw| {
                    self.index += 1;
                    f(folded, I::read(raw, depth))
                }),
                Err(kind) => (folded, Err(kind)),
            };
            if let Err(kind) = outcome {
                return f(folded, Err(self.fail(kind.into())));
            }
        }
        for item in self {
            folded = f(folded, item);
        }
        folded
    }
}

impl<'a, I: Item<'a>> FusedIterator for Items<'a, I> {}
