//! Taking the field that is expected next.
//!
//! None of these fails. A field that is malformed is left where it is, like one that
//! is out of order, so the code for each field needs no way to make an error.
//!
//! The forms for a varint are separate functions because each is inlined into every field that
//! uses it, and puts its branches where that kind of field can be predicted.
//! [`Input::find_varint`] is the plain one.

use super::{Input, Tag, WireType};

/// The start of the next tag, so that passing over an absent field takes one comparison.
#[derive(Clone, Copy)]
pub struct Peek(u16);

impl Peek {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn may_be(self, tag: Tag) -> bool {
        match tag.piece() {
            tag if tag.len() == 1 => self.0 as u8 == tag.word() as u8,
            tag => self.0 == tag.word() as u16,
        }
    }
}

impl<'a> Input<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_array<const N: usize>(&mut self, tag: Tag) -> Option<[u8; N]> {
        let value = self.behind(tag, N)?;
        let bytes = *value.rest().first_chunk()?;
        *self = value.after(N);
        Some(bytes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_varint(&mut self, id: u32) -> Option<u64> {
        let mut value = self.behind(Tag::new(id, WireType::Varint), 1)?;
        let number = value.varint().ok()?;
        *self = value;
        Some(number)
    }

    /// [`find_varint`](Self::find_varint) for one that is most often one byte.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_small_varint(&mut self, id: u32) -> Option<u64> {
        let mut value = self.behind(Tag::new(id, WireType::Varint), 1)?;
        let number = value.small_varint().ok()?;
        *self = value;
        Some(number)
    }

    /// `find_small_varint(id).unwrap_or(otherwise)`, with no branch on whether the field
    /// is there, which for a flag or an enum is hard to guess.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_small_varint_or(&mut self, id: u32, otherwise: u64) -> u64 {
        let tag = Tag::new(id, WireType::Varint).piece();
        let pair = self.pair_or_zero();
        let marked = u64::from(pair & 0x80ff);
        if tag.len() > 1 || marked == tag.word() | 0x8000 {
            std::hint::cold_path();
            return self.find_small_varint(id).unwrap_or(otherwise);
        }
        let is_there = (marked == tag.word()) & (tag.word() != 0);
        // SAFETY: this advances by two only if `pair` matched a tag that is not zero, and
        // `pair_or_zero` gives zero unless two bytes are left.
        unsafe { self.advance_unchecked(2 * usize::from(is_there)) };
        std::hint::select_unpredictable(is_there, u64::from(pair >> 8), otherwise)
    }

    /// [`find_varint`](Self::find_varint) for one of a byte or two, which is as quick at the end of the buffer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_short_varint(&mut self, id: u32) -> Option<u64> {
        let value = self.behind(Tag::new(id, WireType::Varint), 1)?;
        let first = u64::from(*value.rest().first()?);
        let is_continued = first >> 7;
        let Some(&last @ ..0x80) = value.rest().get(is_continued as usize) else {
            std::hint::cold_path();
            return self.find_small_varint(id);
        };
        *self = value.after(1 + is_continued as usize);
        Some(first & 0x7f | u64::from(last) << 7 & is_continued.wrapping_neg())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn peek(&self) -> Peek {
        Peek(self.pair_or_zero())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_delimited(&mut self, id: u32) -> Option<Self> {
        let mut value = self.behind(Tag::new(id, WireType::Delimited), 1)?;
        let contents = value.delimited().ok()?;
        *self = value;
        Some(contents)
    }

    /// What follows `tag`, if that comes next in its shortest form, with at least `len` bytes behind it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn behind(&self, tag: Tag, len: usize) -> Option<Self> {
        let tag = tag.piece();
        if self.len() < tag.len() + len || !self.starts_with(tag) {
            return None;
        }
        let rest = self.after(tag.len());
        // SAFETY: `self` was checked to hold `tag.len() + len` bytes, and `rest` is `tag.len()`
        // shorter. The compiler cannot follow that through pointers.
        unsafe { std::hint::assert_unchecked(rest.len() >= len) };
        Some(rest)
    }
}
