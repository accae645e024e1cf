//! Taking the field that is expected next.
//!
//! None of these fails. A field that is malformed is left where it is, like one that
//! is out of order, so the code for each field needs no way to make an error.
//!
//! The forms for a varint are separate functions because each is inlined into every field that
//! uses it, and puts its branches where that kind of field can be predicted.
//! [`Input::find_varint`] is the plain one.

use super::varint::{quick_varint, varint_after_tag};
use super::{Input, Piece, Tag, VarintKind, WireType, word_at};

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

    /// Whether it may be the tag of a varint with an id from `first` to `last`.
    ///
    /// One branch for a run of flags is predicted both where most are set and where few are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn may_be_between(self, first: u32, last: u32) -> bool {
        let first = Tag::new(first, WireType::Varint).piece();
        let last = Tag::new(last, WireType::Varint).piece();
        let tags = first.word()..=last.word();
        match (first.len(), last.len()) {
            (1, 1) => tags.contains(&u64::from(self.0 as u8)),
            (2, 2) => tags.contains(&u64::from(self.0)),
            _ => true,
        }
    }
}

impl Input<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn peek(&self) -> Peek {
        Peek(u16::from_le_bytes(*self.next_or_zeros()))
    }

    /// Takes `tag` and the `N` bytes after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_array<const N: usize>(&mut self, tag: Tag) -> Option<[u8; N]> {
        let tag = tag.piece();
        let field = self.rest().get(..tag.len() + N)?;
        if word_at(&field[..tag.len()]) != tag.word() {
            return None;
        }
        // SAFETY: `field` is the start of the bytes that are left.
        unsafe { self.advance_unchecked(field.len()) };
        field.last_chunk().copied()
    }

    /// Takes field `id`, which has a length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_delimited(&mut self, id: u32) -> Option<Self> {
        let tag = Tag::new(id, WireType::Delimited);
        let mut rest = *self;
        let [first] = rest.find_array(tag)?;
        let mut len = u64::from(first);
        if first >= 0x80 {
            rest = *self;
            // A malformed length comes back as one that no message has.
            (len, _) = rest.take_varint_slowly(tag.piece());
        }
        let contents = rest.take(usize::try_from(len).ok()?).ok()?;
        *self = rest;
        Some(contents)
    }

    /// Takes field `id`, which is a varint.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_varint(&mut self, id: u32, kind: VarintKind) -> Option<u64> {
        let tag = Tag::new(id, WireType::Varint);
        if kind.is_small() {
            let mut rest = *self;
            if let [value @ ..0x80] = rest.find_array(tag)? {
                *self = rest;
                return Some(value.into());
            }
        } else if !self.starts_with(tag.piece()) {
            return None;
        } else if let Some((kernel, bytes)) = self.quick_bytes(tag.piece())
            && let Some((value, len)) = quick_varint(kernel, bytes, kind)
        {
            // SAFETY: the buffer holds the tag and the ten `bytes`, and no varint is longer.
            let is_taken = unsafe { self.advance_in_buffer(tag.piece().len() + len) };
            return is_taken.then_some(value);
        }
        let (value, is_taken) = self.take_varint_slowly(tag.piece());
        is_taken.then_some(value)
    }

    /// [`find_varint`](Self::find_varint) for one of a byte or two, which is as quick at the end of the buffer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_short_varint(&mut self, id: u32) -> Option<u64> {
        let tag = Tag::new(id, WireType::Varint);
        let mut rest = *self;
        let [first] = rest.find_array(tag)?;
        let is_continued = usize::from(first >> 7);
        if let Some(&last @ ..0x80) = self.rest().get(tag.piece().len() + is_continued) {
            *self = rest.after(is_continued);
            let high = u64::from(last) << 7 & (is_continued as u64).wrapping_neg();
            return Some(u64::from(first & 0x7f) | high);
        }
        let (value, is_taken) = self.take_varint_slowly(tag.piece());
        is_taken.then_some(value)
    }

    /// `find_varint(id, kind).unwrap_or(otherwise)` for a small `kind`, with no branch on whether
    /// the field is there, which for a flag or an enum is hard to guess.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_small_varint_or(
        &mut self,
        id: u32,
        kind: VarintKind,
        otherwise: u64,
    ) -> u64 {
        let tag = Tag::new(id, WireType::Varint).piece();
        let field = match tag.len() {
            1 => word_at(self.next_or_zeros::<2>()),
            2 => word_at(self.next_or_zeros::<3>()),
            _ => return self.find_varint(id, kind).unwrap_or(otherwise),
        };
        let tag_bits = 8 * tag.len();
        let goes_on = 0x80 << tag_bits;
        let marked = field & (goes_on | ((1 << tag_bits) - 1));
        // No encoder writes a flag of several bytes, so the general loop can have that.
        if kind != VarintKind::Flag && marked == tag.word() | goes_on {
            let (value, is_taken) = self.take_varint_slowly(tag);
            return if is_taken { value } else { otherwise };
        }
        let is_there = (marked == tag.word()) & (tag.word() != 0);
        // SAFETY: this advances only if `field` matched a tag that is not zero, and
        // `next_or_zeros` gives zeros unless the tag and a byte are left.
        unsafe { self.advance_unchecked((tag.len() + 1) * usize::from(is_there)) };
        std::hint::select_unpredictable(is_there, field >> tag_bits, otherwise)
    }

    /// Takes `tag`, which comes next, and the varint after it, and says whether that was well formed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_varint_slowly(&mut self, tag: Piece) -> (u64, bool) {
        std::hint::cold_path();
        let (value, len) = varint_after_tag(self.lookahead(), self.len(), tag.len());
        // SAFETY: `varint_after_tag` gives no length above the one that it was given.
        unsafe { self.advance_unchecked(len) };
        (value, len != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::cpu::VarintKernel;
    use crate::wire::varint::tests::{edge_values, plain_varint};

    const KINDS: [VarintKind; 4] =
        [VarintKind::Small, VarintKind::ANY, VarintKind::Signed32, VarintKind::Signed64];

    /// Each form must take what the general loop would, or else nothing.
    fn assert_found_as_by_the_general_loop(id: u32, varint: &[u8]) {
        let tag = plain_varint(Tag::new(id, WireType::Varint).number().into());
        let field = [&tag, varint].concat();
        for (padding, byte) in [(0, 0), (3, 0x81), (20, 0x01), (20, 0xff)] {
            let buffer = [field.clone(), vec![byte; padding]].concat();
            for len in [field.len() - 1, field.len()] {
                let input = Input::within(&buffer, len);
                let mut general = input;
                let value = general.tag().and_then(|_| general.varint()).ok();
                let expected = (value, if value.is_some() { general.len() } else { len });
                for kind in KINDS {
                    let mut input = input;
                    assert_eq!((input.find_varint(id, kind), input.len()), expected, "{field:x?}");
                }
                let mut short = input;
                assert_eq!((short.find_short_varint(id), short.len()), expected, "{field:x?}");
                let mut small = input;
                let found = small.find_small_varint_or(id, VarintKind::Small, 77);
                assert_eq!((found, small.len()), (value.unwrap_or(77), expected.1), "{field:x?}");
            }
        }
    }

    #[test]
    fn every_form_agrees_with_the_general_loop() {
        VarintKernel::detect();
        for id in [1, 16, 1 << 11, 1 << 25] {
            for value in edge_values() {
                assert_found_as_by_the_general_loop(id, &plain_varint(value));
            }
            for continued in 0..=10 {
                for last in [0, 1, 2, 0x7f, 0x80, 0x81] {
                    assert_found_as_by_the_general_loop(
                        id,
                        &[vec![0x85; continued], vec![last]].concat(),
                    );
                }
            }
        }
    }

    #[test]
    fn a_peek_finds_every_tag_of_its_range() {
        for (first, last) in [(1, 15), (3, 5), (14, 18), (16, 40), (2040, 2050)] {
            for id in first..=last {
                let field = [plain_varint(u64::from(id) << 3), vec![1]].concat();
                assert!(Input::new(&field).peek().may_be_between(first, last));
            }
        }
        assert!(!Input::new(b"\x30\x01").peek().may_be_between(3, 5));
        assert!(!Input::new(b"").peek().may_be_between(16, 40));
    }
}
