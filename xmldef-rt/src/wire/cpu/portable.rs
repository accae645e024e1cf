//! Each operation in plain Rust, with masks and shifts in place of branches.
#![cfg_attr(
    all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)),
    allow(dead_code, reason = "these processors replace some")
)]

use super::{CONTINUATION_BITS, SHORT_RUN, SHORT_RUN_BYTES};
use crate::wire::{Input, Piece};

/// Whether [`top_bits`] works on a vector.
pub(in crate::wire) const HAS_VECTORS: bool = false;

/// Joins the low seven bits of each byte: plainly, the sum of `(byte & 0x7f) << (7 * index)`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn gather(word: u64) -> u64 {
    // Adding a lower group to itself moves it up against its neighbour.
    let groups = word & !CONTINUATION_BITS;
    let quarters = groups + (groups & 0x007f_007f_007f_007f);
    let halves = quarters + 3 * (quarters & 0x0000_ffff_0000_ffff);
    u64::from(halves as u32 >> 3) | (halves >> 35) << 28
}

/// The inverse of [`gather`], for the low 56 bits of a value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn spread(value: u64) -> u64 {
    let halves = value & 0x0fff_ffff | (value & 0x00ff_ffff_f000_0000) << 4;
    let quarters = halves & 0x0000_3fff_0000_3fff | (halves & 0x0fff_c000_0fff_c000) << 2;
    quarters + (quarters & 0x3f80_3f80_3f80_3f80)
}

/// The varint of a value below 2^49.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn varint(value: u64) -> Piece {
    let groups = spread(value);
    let unused_bits = (groups | 1).leading_zeros() & 56;
    Piece::new(groups | (CONTINUATION_BITS >> 8) >> unused_bits, 8 - unused_bits as usize / 8)
}

/// The processor's fastest code for one varint, if that is short enough to inline in every field.
#[derive(Clone, Copy)]
pub(in crate::wire) struct VarintKernel;

impl VarintKernel {
    /// The kernel, if any. It makes no call, and so may say `None` until [`detect`](Self::detect) has run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn detected() -> Option<Self> {
        Some(Self)
    }

    /// # Safety
    /// [`detected`](Self::detected) must have given a kernel.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) unsafe fn assume() -> Self {
        Self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn detect() {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn gather(self, word: u64) -> u64 {
        gather(word)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn spread(self, value: u64) -> u64 {
        spread(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn trailing_zeros(self, value: u64) -> usize {
        value.trailing_zeros() as usize
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn leading_zeros(self, value: u64) -> usize {
        value.leading_zeros() as usize
    }
}

/// The top bit of each byte, the first byte's lowest: plainly, the sum of `(byte >> 7) << index`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
    // The product has a copy of each top bit in its highest byte, side by side.
    let half =
        |word: u64| ((word & CONTINUATION_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u16;
    let both = u128::from_le_bytes(*bytes);
    half(both as u64) | half((both >> 64) as u64) << 8
}

/// Runs `work` with the widest vectors that the processor has.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// With vectors, reads the low 32 bits of each varint in the first `len` of `bytes`, and
/// counts them. The other `values` become zero. It declines if there are too many, if one
/// is malformed, or if one might not fit although it `must_fit`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn short_run(
    _bytes: &[u8; SHORT_RUN_BYTES],
    _len: usize,
    _must_fit: bool,
    _values: &mut [u32; SHORT_RUN],
) -> Option<usize> {
    None
}

/// With vectors, moves the low 32 bits of the next varints of `run` to `room`, and counts them.
/// It stops before a malformed one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn long_run(_run: &mut Input<'_>, _room: &mut [u32]) -> usize {
    0
}
