//! x86-64. SSE2 is part of it, and the rest is looked for once.

mod avx2;
mod bmi;

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::{__cpuid, _mm_loadu_si128, _mm_movemask_epi8};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(in crate::wire) use avx2::{long_run, short_run, with_wide_vectors};
pub(in crate::wire) use bmi::VarintKernel;

pub(in crate::wire) const HAS_VECTORS: bool = true;

/// The flags below, or zero before anyone has asked.
static FOUND: AtomicU8 = AtomicU8::new(0);

const ASKED: u8 = 1;
/// AVX2, BMI1, BMI2, LZCNT and POPCNT.
const AVX2: u8 = 2;
/// All of [`AVX2`], with a PEXT and PDEP that are fast.
const FAST_BMI2: u8 = 4;

/// Whether `flag` is known to hold, which takes one load and no call.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_known(flag: u8) -> bool {
    FOUND.load(Relaxed) & flag != 0
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn holds(flag: u8) -> bool {
    is_known(flag) || (!is_known(ASKED) && ask() & flag != 0)
}

#[cold]
#[inline(never)]
fn ask() -> u8 {
    let avx2 = has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
    // AMD's PEXT and PDEP were slow microcode until Zen 3, which also brought VAES.
    let is_intel = __cpuid(0).ebx == u32::from_le_bytes(*b"Genu");
    let fast_bmi2 = avx2 && (is_intel || has!("vaes"));
    let found = ASKED | (u8::from(avx2) * AVX2) | (u8::from(fast_bmi2) * FAST_BMI2);
    FOUND.store(found, Relaxed);
    found
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
    // SAFETY: every x86-64 has SSE2, and the load reads the 16 of `bytes` at any alignment.
    unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
}
