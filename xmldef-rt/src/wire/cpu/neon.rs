//! 64-bit ARM. NEON is part of it, so nothing is looked for at run time.
//!
//! The top bits of a run say where each varint starts, and a table turns those bits into positions.
//! One lookup then fetches the first bytes of sixteen varints, the next their second bytes, and so on.
//! The plain form is a loop over [`Input::varint`].

use std::arch::aarch64::*;

use super::run_bits::{POSITIONS, first_positions, in_a_row, tenth_bytes};
use super::{BLOCK, CONTINUATION_BITS, SHORT_RUN, SHORT_RUN_BYTES};
use crate::wire::Input;

pub(in crate::wire) const HAS_VECTORS: bool = true;

/// The bytes of a vector, and so the varints that are decoded together.
const LANES: usize = 16;

/// One in each byte.
const ONES: u64 = 0x0101_0101_0101_0101;

/// In each of eight bytes, the bit of its position.
const OWN_BITS: u64 = 0x8040_2010_0804_0201;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
    // SAFETY: this module is compiled only for targets that have NEON.
    unsafe { bits(has_top_bit(load(bytes))) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn short_run(
    bytes: &[u8; SHORT_RUN_BYTES],
    len: usize,
    must_fit: bool,
    values: &mut [u32; SHORT_RUN],
) -> Option<usize> {
    // SAFETY: this module is compiled only for targets that have NEON.
    unsafe { read_short(bytes, len, must_fit, values) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn long_run(run: &mut Input<'_>, room: &mut [u32]) -> usize {
    // SAFETY: this module is compiled only for targets that have NEON.
    unsafe { read_long(run, room) }
}

#[target_feature(enable = "neon")]
fn read_short(
    bytes: &[u8; SHORT_RUN_BYTES],
    len: usize,
    must_fit: bool,
    values: &mut [u32; SHORT_RUN],
) -> Option<usize> {
    let bytes = load(bytes);
    let in_run = (1 << len.min(SHORT_RUN_BYTES)) - 1;
    let continued = u64::from(bits(has_top_bit(bytes))) & in_run;
    let starts = in_run & !(continued << 1);
    let count = starts.count_ones();
    let unfinished = continued << 1 & !in_run;
    if count as usize > SHORT_RUN || unfinished != 0 {
        return None;
    }
    if in_a_row::<4>(continued) != 0
        && (must_fit || tenth_bytes(continued) & u64::from(bits(is_over_one(bytes))) != 0)
    {
        return None;
    }
    // A position from 0x80 on is outside the bytes, and so fetches zeros.
    let positions = first_positions(starts as u16) | CONTINUATION_BITS.unbounded_shl(8 * count);
    let positions = vreinterpretq_u8_u64(vdupq_n_u64(positions));
    let decoded = decode(positions, |positions| vqtbl1q_u8(bytes, positions));
    values.copy_from_slice(&decoded[..SHORT_RUN]);
    Some(count as usize)
}

#[target_feature(enable = "neon")]
fn read_long(run: &mut Input<'_>, room: &mut [u32]) -> usize {
    let mut rest = *run;
    let mut count = 0;
    let mut positions = [0; BLOCK + 8];
    while !rest.is_empty()
        && let Some(slots) = room[count..].first_chunk_mut::<BLOCK>()
    {
        let block = load_block(rest);
        let in_run = u64::MAX >> (BLOCK - rest.len().min(BLOCK));
        let continued = block_bits(block, |bytes| has_top_bit(bytes)) & in_run;
        // Only whole varints are taken, so the next block starts with one too.
        let len = u64::BITS - (in_run & !continued).leading_zeros();
        let tenth = tenth_bytes(continued);
        if len == 0 || (tenth != 0 && tenth & block_bits(block, |bytes| is_over_one(bytes)) != 0) {
            break;
        }
        let starts = !(continued << 1) & u64::MAX >> (u64::BITS - len);
        let found = list_positions(starts, &mut positions);
        let groups = slots.as_chunks_mut::<LANES>().0.iter_mut().zip(positions.as_chunks().0);
        for (values, positions) in groups.take(found.div_ceil(LANES)) {
            *values = decode(load(positions), |positions| vqtbl4q_u8(block, positions));
        }
        count += found;
        rest = rest.after(len as usize);
    }
    *run = rest;
    count
}

/// Writes the position of each bit that is set in `starts`, and counts them.
#[inline]
#[target_feature(enable = "neon")]
fn list_positions(starts: u64, positions: &mut [u8; BLOCK + 8]) -> usize {
    // Each byte of the product has the count of that byte's bits and of all before it.
    let counts = vget_lane_u64::<0>(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(starts))));
    let totals = counts.wrapping_mul(ONES);
    for eighth in 0..8 {
        let shift = 8 * eighth;
        let own = POSITIONS[usize::from((starts >> shift) as u8)] | (shift * ONES);
        let before = (totals << 8 >> shift) as usize % BLOCK;
        positions[before..][..8].copy_from_slice(&own.to_le_bytes());
    }
    (totals >> 56) as usize
}

/// The low 32 bits of the varint at each of `positions`, whose bytes `fetch` looks up.
#[inline]
#[target_feature(enable = "neon")]
fn decode(positions: uint8x16_t, fetch: impl Fn(uint8x16_t) -> uint8x16_t) -> [u32; LANES] {
    // A byte past the end of its varint becomes zero, and so ends the next one too.
    let following = |previous, offset| {
        vandq_u8(fetch(vaddq_u8(positions, vdupq_n_u8(offset))), has_top_bit(previous))
    };
    let first = fetch(positions);
    let second = following(first, 1);
    let third = following(second, 2);
    let fourth = following(third, 3);
    let fifth = following(fourth, 4);

    // Each byte of a value is what is left of one group of seven bits, under the start of the next.
    let byte_0 = vsliq_n_u8::<7>(first, second);
    let byte_1 = vsliq_n_u8::<6>(vshrq_n_u8::<1>(second), third);
    let byte_2 = vsliq_n_u8::<5>(vshrq_n_u8::<2>(third), fourth);
    let byte_3 = vsliq_n_u8::<4>(vshrq_n_u8::<3>(fourth), fifth);

    let low = vzipq_u8(byte_0, byte_1);
    let high = vzipq_u8(byte_2, byte_3);
    let earlier = vzipq_u16(vreinterpretq_u16_u8(low.0), vreinterpretq_u16_u8(high.0));
    let later = vzipq_u16(vreinterpretq_u16_u8(low.1), vreinterpretq_u16_u8(high.1));
    // SAFETY: both types are 64 initialised bytes, and every bit pattern is a valid `u32`.
    unsafe { std::mem::transmute([earlier.0, earlier.1, later.0, later.1]) }
}

#[inline]
#[target_feature(enable = "neon")]
fn has_top_bit(bytes: uint8x16_t) -> uint8x16_t {
    vcltzq_s8(vreinterpretq_s8_u8(bytes))
}

#[inline]
#[target_feature(enable = "neon")]
fn is_over_one(bytes: uint8x16_t) -> uint8x16_t {
    vcgtq_u8(bytes, vdupq_n_u8(1))
}

/// One bit for each byte of a comparison's outcome. NEON has no instruction for this.
#[inline]
#[target_feature(enable = "neon")]
fn bits(passed: uint8x16_t) -> u16 {
    // With the halves interleaved, one sum of 16-bit lanes adds up each half in a byte of its own.
    const INTERLEAVED: [u8; 16] = [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15];
    vaddvq_u16(vreinterpretq_u16_u8(vqtbl1q_u8(own_bits(passed), load(&INTERLEAVED))))
}

/// One bit for each byte of `block` that passes `test`.
#[inline]
#[target_feature(enable = "neon")]
fn block_bits(block: uint8x16x4_t, test: impl Fn(uint8x16_t) -> uint8x16_t) -> u64 {
    // Adding neighbours three times over sums each eight bytes.
    let low = vpaddq_u8(own_bits(test(block.0)), own_bits(test(block.1)));
    let high = vpaddq_u8(own_bits(test(block.2)), own_bits(test(block.3)));
    let fours = vpaddq_u8(low, high);
    vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
}

#[inline]
#[target_feature(enable = "neon")]
fn own_bits(passed: uint8x16_t) -> uint8x16_t {
    vandq_u8(passed, vreinterpretq_u8_u64(vdupq_n_u64(OWN_BITS)))
}

#[inline]
#[target_feature(enable = "neon")]
fn load(bytes: &[u8; LANES]) -> uint8x16_t {
    // SAFETY: the load reads the 16 of `bytes`, at any alignment.
    unsafe { vld1q_u8(bytes.as_ptr()) }
}

/// The next block of the buffer, with zeros after the run if the buffer ends sooner.
#[inline]
#[target_feature(enable = "neon")]
fn load_block(run: Input<'_>) -> uint8x16x4_t {
    let mut padded;
    let block = match run.lookahead().first_chunk::<BLOCK>() {
        Some(block) => block,
        None => {
            padded = [0; BLOCK];
            padded[..run.len()].copy_from_slice(run.rest());
            &padded
        }
    };
    // SAFETY: the load reads the 64 bytes of `block`, at any alignment.
    unsafe { vld1q_u8_x4(block.as_ptr()) }
}
