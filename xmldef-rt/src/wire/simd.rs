//! The two vector operations that the compiler will not find by itself, and a way to wider ones.
//!
//! SSE2 is part of every x86-64, so it needs no detection. Other machines use
//! the portable forms, which the tests compare with it.

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) use portable::{small_varints, top_bits};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(super) use sse2::{small_varints, top_bits};

/// Runs `work` compiled for AVX2, BMI and LZCNT if the processor has them, and else as it is.
///
/// Only what is inlined into `work` gains, so it must be `#[inline(always)]` all the way down.
#[inline(always)]
pub(crate) fn with_best_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") {
            // SAFETY: the processor has each of the features.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

pub(super) const HAS_VECTORS: bool = cfg!(all(target_arch = "x86_64", target_feature = "sse2"));

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable {
    use crate::wire::varint::CONTINUATION_BITS;

    /// The top bit of each byte, the first byte's lowest.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
        // The product has a copy of each top bit in its highest byte, side by side.
        let half = |word: u64| {
            ((word & CONTINUATION_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u16
        };
        let both = u128::from_le_bytes(*bytes);
        half(both as u64) | half((both >> 64) as u64) << 8
    }

    /// For each byte, the value of a varint of one or two bytes that starts there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn small_varints(bytes: &[u8; 17]) -> [u16; 16] {
        std::array::from_fn(|at| {
            let second = bytes[at + 1] & (bytes[at].cast_signed() >> 7).cast_unsigned();
            u16::from(bytes[at] & 0x7f) | u16::from(second) << 7
        })
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2 {
    use std::arch::x86_64::*;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
        // SAFETY: SSE2 is enabled, and the load reads exactly `bytes`.
        unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn small_varints(bytes: &[u8; 17]) -> [u16; 16] {
        // SAFETY: SSE2 is enabled, both loads lie within `bytes`, and any 32
        // bytes are sixteen valid `u16`s.
        unsafe {
            let first = _mm_loadu_si128(bytes.as_ptr().cast());
            let is_continued = _mm_cmplt_epi8(first, _mm_setzero_si128());
            let second = _mm_and_si128(_mm_loadu_si128(bytes[1..].as_ptr().cast()), is_continued);
            // Doubling drops the top bit, and puts the other seven next to the second byte.
            let doubled = _mm_add_epi8(first, first);
            let halves = [_mm_unpacklo_epi8(doubled, second), _mm_unpackhi_epi8(doubled, second)];
            std::mem::transmute([_mm_srli_epi16::<1>(halves[0]), _mm_srli_epi16::<1>(halves[1])])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_agree_on_every_pattern_of_top_bits() {
        for pattern in 0..=u16::MAX {
            let byte = |at| {
                ((u32::from(pattern) >> at) << 7) as u8
                    | (pattern as u8).wrapping_mul(at as u8) >> 1
            };
            let (bytes, longer) = (std::array::from_fn(byte), std::array::from_fn(byte));
            assert_eq!((top_bits(&bytes), portable::top_bits(&bytes)), (pattern, pattern));
            assert_eq!(small_varints(&longer), portable::small_varints(&longer));
        }
    }
}
