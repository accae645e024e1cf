//! One varint in one instruction: PEXT gathers its groups of seven bits, and PDEP spreads them.
//!
//! An intrinsic cannot be inlined into code that must also run without it, so these are assembly.
//! Their plain forms are in `portable`.

use std::arch::asm;

use super::{FAST_BMI2, holds, is_known};
use crate::wire::cpu::CONTINUATION_BITS;

/// Runs an instruction that only works on registers. Not `pure`, or it could be moved ahead of its check.
macro_rules! instruction {
    ($text:literal, $($input:expr),*) => {{
        let output: u64;
        asm!($text, lateout(reg) output, $(in(reg) $input,)* options(nomem, nostack));
        output
    }};
}

/// Proof that the processor has BMI2 and LZCNT, and that they are fast.
#[derive(Clone, Copy)]
pub(in crate::wire) struct VarintKernel(());

impl VarintKernel {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn detected() -> Option<Self> {
        is_known(FAST_BMI2).then_some(Self(()))
    }

    /// # Safety
    /// [`detected`](Self::detected) must have given a kernel.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) unsafe fn assume() -> Self {
        Self(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn detect() {
        holds(FAST_BMI2);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn gather(self, word: u64) -> u64 {
        // SAFETY: a `VarintKernel` is made only once BMI2 has been detected, and the
        // instruction touches only registers.
        unsafe { instruction!("pext {}, {}, {}", word, !CONTINUATION_BITS) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn spread(self, value: u64) -> u64 {
        // SAFETY: a `VarintKernel` is made only once BMI2 has been detected, and the
        // instruction touches only registers.
        unsafe { instruction!("pdep {}, {}, {}", value, !CONTINUATION_BITS) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn trailing_zeros(self, value: u64) -> usize {
        // SAFETY: a `VarintKernel` is made only once BMI1 has been detected, and its TZCNT counts
        // to 64 at most.
        unsafe {
            let zeros = instruction!("tzcnt {}, {}", value) as usize;
            std::hint::assert_unchecked(zeros <= 64);
            zeros
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn leading_zeros(self, value: u64) -> usize {
        // SAFETY: a `VarintKernel` is made only once LZCNT has been detected, and that counts
        // to 64 at most.
        unsafe {
            let zeros = instruction!("lzcnt {}, {}", value) as usize;
            std::hint::assert_unchecked(zeros <= 64);
            zeros
        }
    }
}
