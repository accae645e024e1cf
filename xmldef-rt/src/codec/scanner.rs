//! The steps of decoding that the owning codec and views take alike.

use super::{Allowance, Decoded, Number};
use crate::base::DecodeErrorKind as Kind;
use crate::wire::{Input, Peek, Tag};

/// What is left of the limits: an [`Allowance`] for the owning codec, and for a view,
/// which never allocates, only a depth.
pub trait LimitsLeft: Copy {
    /// How many more levels may be entered.
    fn depth(self) -> u32;

    /// Whether this code runs for each item of a list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_in_loop(self) -> bool {
        false
    }

    /// These limits with another depth.
    fn with_depth(self, depth: u32) -> Self;
}

impl LimitsLeft for Allowance<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn depth(self) -> u32 {
        self.depth
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_in_loop(self) -> bool {
        self.is_in_loop
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }
}

impl LimitsLeft for u32 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn depth(self) -> u32 {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_depth(self, depth: u32) -> Self {
        depth
    }
}

/// The unread bytes of one message, and the limits left to it.
///
/// A nested message gets a copy of its own. Its parent steps over it at once,
/// so the processor can start on the next field before this one is decoded.
#[derive(Clone, Copy)]
pub struct Scanner<'a, L> {
    pub(crate) input: Input<'a>,
    pub(crate) left: L,
}

impl<'a, L: LimitsLeft> Scanner<'a, L> {
    /// Starts on a nested message.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter(input: Input<'a>, left: L) -> Result<Self, Kind> {
        let depth = left.depth().checked_sub(1).ok_or(Kind::TooDeep)?;
        Ok(Self { input, left: left.with_depth(depth) })
    }

    /// How many more levels may be entered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn depth(&self) -> u32 {
        self.left.depth()
    }

    /// The general loop: calls `merge` for each field in the first `len` bytes of `buffer`.
    ///
    /// Its callers keep it out of line, and pass a scanner's parts: one that was passed whole
    /// would need an address, and could not stay in registers through the first pass.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn merge_each(
        buffer: &'a [u8],
        len: usize,
        left: L,
        mut merge: impl FnMut(Tag, &mut Self) -> Decoded,
    ) -> Decoded {
        let mut scanner = Self { input: Input::within(buffer, len), left };
        while !scanner.input.is_empty() {
            merge(scanner.input.tag()?, &mut scanner)?;
        }
        Ok(())
    }

    /// The first pass over a number of a wide struct, where many may be absent.
    /// If it is absent `value` is left alone, so the caller has reset it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sparse<N: Number>(&mut self, id: u32, next: &mut Peek, value: &mut N::Number) {
        if !next.may_be(Tag::new(id, N::WIRE_TYPE)) {
            return;
        }
        // Outside a list, a wide struct is most often a whole message with few of its fields set.
        let found = if self.left.is_in_loop() {
            N::find(id, &mut self.input)
        } else {
            std::hint::cold_path();
            N::find_short(id, &mut self.input)
        };
        if let Some(found) = found {
            *value = found;
            *next = self.peek();
        }
    }

    /// Looks ahead for [`sparse`](Self::sparse).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek(&self) -> Peek {
        self.input.peek()
    }

    /// Skips a field that the struct does not declare.
    pub fn skip(&mut self, tag: Tag) -> Decoded {
        let depth = self.depth();
        Ok(self.input.skip(tag, depth)?)
    }
}
