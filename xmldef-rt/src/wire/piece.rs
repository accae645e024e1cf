//! Encoded values, held in a register until they are stored.

/// Up to eight encoded bytes, the first in the lowest bits.
///
/// Invariant: `len <= 8`. [`Output::put`](super::Output::put) relies on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    word: u64,
    len: usize,
}

impl Piece {
    pub(crate) const EMPTY: Self = Self { word: 0, len: 0 };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(word: u64, len: usize) -> Self {
        Self { word, len: len.min(8) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn word(self) -> u64 {
        self.word
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// Both in one, which saves a store. It is cut off after eight bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn then(self, next: Self) -> Self {
        Self::new(self.word | next.word.unbounded_shl(8 * self.len as u32), self.len + next.len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn byte(value: u8) -> Self {
        Self { word: value.into(), len: 1 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fixed32(value: u32) -> Self {
        Self { word: value.into(), len: 4 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fixed64(value: u64) -> Self {
        Self { word: value, len: 8 }
    }
}
