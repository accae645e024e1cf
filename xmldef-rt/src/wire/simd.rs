//! Questions about sixteen bytes at once, answered with one bit for each byte.
//!
//! SSE2 is part of every x86-64, so it needs no detection. Other machines use
//! the portable forms, which the tests compare with it.

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) use portable::{at_least, top_bits};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(super) use sse2::{at_least, top_bits};

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8, _mm_subs_epu8};

    /// Which bytes are 0x80 or more.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
        at_least::<0x80>(bytes)
    }

    /// Which bytes are `MIN` or more, for a `MIN` from 0x80 up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn at_least<const MIN: u8>(bytes: &[u8; 16]) -> u16 {
        // SAFETY: SSE2 is enabled, and the load reads exactly `bytes`.
        unsafe {
            let vector = _mm_loadu_si128(bytes.as_ptr().cast());
            let lowered = _mm_subs_epu8(vector, _mm_set1_epi8((MIN - 0x80) as i8));
            _mm_movemask_epi8(lowered) as u16
        }
    }
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable {
    use crate::wire::varint::CONTINUATION_BITS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn top_bits(bytes: &[u8; 16]) -> u16 {
        at_least::<0x80>(bytes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn at_least<const MIN: u8>(bytes: &[u8; 16]) -> u16 {
        let half = |word: u64| {
            // The low seven bits carry into the top one if they reach those of `MIN`.
            let step = u64::from_le_bytes([MIN.wrapping_neg(); 8]);
            let found = word & ((word & !CONTINUATION_BITS) + step) & CONTINUATION_BITS;
            (found.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u16
        };
        let both = u128::from_le_bytes(*bytes);
        half(both as u64) | half((both >> 64) as u64) << 8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_flag_exactly_the_bytes_asked_for() {
        for first in 0..=255_u8 {
            let bytes = std::array::from_fn(|index| first.wrapping_add((index * 37) as u8));
            let expected = |min| (0..16).fold(0, |bits, i| bits | u16::from(bytes[i] >= min) << i);
            assert_eq!(top_bits(&bytes), expected(0x80));
            assert_eq!(portable::top_bits(&bytes), expected(0x80));
            assert_eq!(at_least::<0xc2>(&bytes), expected(0xc2));
            assert_eq!(portable::at_least::<0xc2>(&bytes), expected(0xc2));
        }
    }
}
