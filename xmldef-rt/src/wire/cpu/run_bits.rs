//! What the top bits of a run of varints say, for the processors that read a run with vectors.
#![cfg_attr(
    not(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))),
    allow(dead_code, reason = "the portable forms read one varint at a time")
)]

/// For each eight bits, the positions of those that are set, one to a byte.
pub(super) static POSITIONS: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits = 1;
    while bits < 256 {
        table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as u64;
        bits += 1;
    }
    table
};

/// The positions of the first eight of sixteen bits that are set, one to a byte.
#[inline]
pub(super) fn first_positions(bits: u16) -> u64 {
    let [low, high] = bits.to_le_bytes();
    let later = POSITIONS[usize::from(high)] | 0x0808_0808_0808_0808;
    POSITIONS[usize::from(low)] | later.unbounded_shl(8 * low.count_ones())
}

/// A bit wherever `N` set bits in a row begin.
#[inline]
pub(super) fn in_a_row<const N: u32>(bits: u64) -> u64 {
    let mut found = bits;
    let mut len = 1;
    while len < N {
        let step = len.min(N - len);
        found &= found >> step;
        len += step;
    }
    found
}

/// A bit for the tenth byte of each varint, which may hold only the one bit that a `u64` has left.
#[inline]
pub(super) fn tenth_bytes(continued: u64) -> u64 {
    in_a_row::<9>(continued) << 9
}
