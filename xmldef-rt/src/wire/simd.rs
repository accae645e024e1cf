//! The one vector operation that the compiler will not find by itself.
//!
//! SSE2 is part of every x86-64, so it needs no detection. Other machines use
//! the portable form, which the tests compare with it.

/// The top bit of each byte, the first byte's lowest.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn top_bits(bytes: &[u8; 16]) -> u16 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: SSE2 is enabled, and the load reads exactly `bytes`.
    unsafe {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
        _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    portable_top_bits(bytes)
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn portable_top_bits(bytes: &[u8; 16]) -> u16 {
    // The product has a copy of each top bit in its highest byte, side by side.
    let half = |word: u64| ((word & super::varint::CONTINUATION_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u16;
    let both = u128::from_le_bytes(*bytes);
    half(both as u64) | half((both >> 64) as u64) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_find_every_pattern() {
        for pattern in 0..=u16::MAX {
            let bytes = std::array::from_fn(|at| ((pattern >> at) << 7) as u8 | (pattern as u8).wrapping_mul(at as u8) >> 1);
            assert_eq!((top_bits(&bytes), portable_top_bits(&bytes)), (pattern, pattern));
        }
    }
}
