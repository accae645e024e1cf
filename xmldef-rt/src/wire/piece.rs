//! Encoded values, held in a register until they are stored.

use super::varint::{CONTINUATION_BITS, spread28, spread56};

/// Up to eight encoded bytes, the first in the lowest bits.
///
/// Invariant: `len <= 8`. [`Output::put`](super::Output::put) relies on it.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    word: u64,
    len: usize,
}

impl Piece {
    pub(crate) const EMPTY: Self = Self { word: 0, len: 0 };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn word(self) -> u64 {
        self.word
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn len(self) -> usize {
        self.len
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint32(value: u32) -> Self {
        Self::from_groups(spread28(value & 0x0fff_ffff) | u64::from(value >> 28) << 32)
    }

    /// The varint of a value below 2^56.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint56(value: u64) -> Self {
        Self::from_groups(spread56(value))
    }

    /// The eight to ten bytes of a value of 2^49 or more.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn long_varint(value: u64) -> [Self; 2] {
        let top = value >> 56;
        let (ninth, tenth) = (u64::from(top != 0), value >> 63);
        let low = spread56(value) | CONTINUATION_BITS >> 8 | ninth << 63;
        [Self { word: low, len: 8 }, Self { word: top | tenth << 8, len: (ninth + tenth) as usize }]
    }

    /// Marks each seven-bit group but the last as continued.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_groups(groups: u64) -> Self {
        // Not `leading_zeros`: baseline x86-64 has only the slow `bsr` for it.
        let unused_bits = (groups | 1).swap_bytes().trailing_zeros() & 56;
        Self {
            word: groups | (CONTINUATION_BITS >> 8) >> unused_bits,
            len: 8 - unused_bits as usize / 8,
        }
    }
}
