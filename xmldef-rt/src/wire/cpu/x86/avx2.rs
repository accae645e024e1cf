//! Eight varints at once.
//!
//! The top bits of a run say where each varint starts. A table turns eight of those bits
//! into positions, and one shuffle then moves each varint to a lane of its own.
//! The plain form is a loop over [`Input::varint`].

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{AVX2, holds};
use crate::wire::Input;
use crate::wire::cpu::run_bits::{POSITIONS, first_positions, in_a_row, tenth_bytes};
use crate::wire::cpu::{BLOCK, SHORT_RUN, SHORT_RUN_BYTES};

/// A block, and the bytes after it that the last shuffle loads.
const WINDOW: usize = BLOCK + 8;

/// Only what is inlined into `work` gains, so it must be `#[inline(always)]` all the way down.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    // SAFETY: `AVX2` holds only if the processor has all five features that the callee enables.
    if holds(AVX2) { unsafe { with_avx2(work) } } else { work() }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn short_run(
    bytes: &[u8; SHORT_RUN_BYTES],
    len: usize,
    must_fit: bool,
    values: &mut [u32; SHORT_RUN],
) -> Option<usize> {
    // SAFETY: `AVX2` holds only if the processor has all five features that the callee enables.
    if holds(AVX2) { unsafe { read_short(bytes, len, must_fit, values) } } else { None }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn long_run(run: &mut Input<'_>, room: &mut [u32]) -> usize {
    // SAFETY: `AVX2` holds only if the processor has all five features that the callee enables.
    if holds(AVX2) { unsafe { read_long(run, room) } } else { 0 }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_short(
    bytes: &[u8; SHORT_RUN_BYTES],
    len: usize,
    must_fit: bool,
    values: &mut [u32; SHORT_RUN],
) -> Option<usize> {
    let bytes = twice(bytes);
    let in_run = _bzhi_u64(0xffff, len as u32);
    let continued = top_bits(bytes) & in_run;
    let starts = in_run & !(continued << 1);
    let count = starts.count_ones() as usize;
    let too_long = if must_fit { in_a_row::<4>(continued) } else { 0 };
    let unfinished = continued << 1 & !in_run;
    let overflows = tenth_bytes(continued) & over_one(bytes);
    if count > SHORT_RUN || too_long | unfinished | overflows != 0 {
        return None;
    }
    let positions = first_positions(starts as u16);
    let lane_numbers = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    let is_used = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), lane_numbers);
    *values = numbers(_mm256_and_si256(decode(bytes, positions), is_used));
    Some(count)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_long(run: &mut Input<'_>, room: &mut [u32]) -> usize {
    let mut rest = *run;
    let mut count = 0;
    while let Some(slots) = room[count..].first_chunk_mut::<WINDOW>().filter(|_| !rest.is_empty()) {
        let mut padded;
        let window = match rest.lookahead().first_chunk::<WINDOW>() {
            Some(window) => window,
            None => {
                padded = [0; WINDOW];
                padded[..rest.len()].copy_from_slice(rest.rest());
                &padded
            }
        };
        let low = load(&window[..32]);
        let high = load(&window[32..BLOCK]);
        let in_run = _bzhi_u64(u64::MAX, rest.len().min(BLOCK) as u32);
        let continued = (top_bits(low) | top_bits(high) << 32) & in_run;
        // Only whole varints are taken, so the next block starts with one too.
        let len = u64::BITS - (in_run & !continued).leading_zeros();
        if len == 0 || tenth_bytes(continued) & (over_one(low) | over_one(high) << 32) != 0 {
            break;
        }
        let mut filled = 0;
        for (at, starts) in _bzhi_u64(!(continued << 1), len).to_le_bytes().into_iter().enumerate()
        {
            let values = numbers(decode(twice(&window[8 * at..]), POSITIONS[usize::from(starts)]));
            slots[filled % BLOCK..][..8].copy_from_slice(&values);
            filled += starts.count_ones() as usize;
        }
        count += filled;
        rest = rest.after(len as usize);
    }
    *run = rest;
    count
}

/// The low 32 bits of the varint at each of eight `positions` in sixteen `bytes`.
#[inline]
#[target_feature(enable = "avx2")]
fn decode(bytes: __m256i, positions: u64) -> __m256i {
    let all = |lane: u32| _mm256_set1_epi32(lane as i32);
    let own_position =
        _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), all(0x0101_0101));
    let starts = _mm256_shuffle_epi8(_mm256_set1_epi64x(positions as i64), own_position);
    // An offset of 0x80 picks a zero.
    let pick = |offsets| _mm256_shuffle_epi8(bytes, _mm256_add_epi8(starts, all(offsets)));
    let four = pick(0x0302_0100);
    let fifth = pick(0x0480_8080);

    let stops = _mm256_andnot_si256(four, all(0x8080_8080));
    let through_first_stop = _mm256_xor_si256(stops, _mm256_sub_epi32(stops, all(1)));
    let groups = _mm256_and_si256(_mm256_and_si256(four, all(0x7f7f_7f7f)), through_first_stop);
    // Multiplying and adding neighbours joins seven bits to seven, and then fourteen to fourteen.
    let low = _mm256_madd_epi16(_mm256_maddubs_epi16(all(0x8001_8001), groups), all(0x4000_0001));
    let has_fifth = _mm256_cmpeq_epi32(stops, all(0));
    _mm256_or_si256(low, _mm256_and_si256(_mm256_slli_epi32::<4>(fifth), has_fifth))
}

#[inline]
#[target_feature(enable = "avx2")]
fn over_one(bytes: __m256i) -> u64 {
    top_bits(_mm256_adds_epu8(bytes, _mm256_set1_epi8(0x7e)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn top_bits(bytes: __m256i) -> u64 {
    u64::from(_mm256_movemask_epi8(bytes) as u32)
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(bytes: &[u8]) -> __m256i {
    // SAFETY: the load reads 32 bytes at any alignment, and `bytes[..32]` holds that many.
    unsafe { _mm256_loadu_si256(bytes[..32].as_ptr().cast()) }
}

/// The first sixteen bytes in both halves, since a shuffle stays within its half.
#[inline]
#[target_feature(enable = "avx2")]
fn twice(bytes: &[u8]) -> __m256i {
    // SAFETY: the load reads 16 bytes at any alignment, and `bytes[..16]` holds that many.
    _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(bytes[..16].as_ptr().cast()) })
}

#[inline]
fn numbers(lanes: __m256i) -> [u32; 8] {
    // SAFETY: both types are 32 initialised bytes, and every bit pattern is a valid `u32`.
    unsafe { transmute(lanes) }
}
