//! One varint in one instruction: PEXT gathers its groups of seven bits, and PDEP spreads them.
//!
//! An intrinsic cannot be inlined into code that must also run without it, so these are assembly.
//! Their plain forms are in `portable`.

use std::arch::asm;

use super::{FAST_BMI2, holds, is_known};
use crate::wire::Piece;
use crate::wire::cpu::CONTINUATION_BITS;

/// The length and the continuation bits of a varint, by the leading zeros of its value.
static SHAPES: ([u8; 65], [u64; 65]) = {
    let mut lens = [1; 65];
    let mut marks = [0; 65];
    let mut zeros = 0;
    while zeros < 64 {
        let bits = if zeros < 15 { 49 } else { 64 - zeros };
        let len = usize::div_ceil(bits, 7);
        lens[zeros] = len as u8;
        marks[zeros] = CONTINUATION_BITS >> 8 >> (64 - 8 * len);
        zeros += 1;
    }
    (lens, marks)
};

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
    pub(in crate::wire) fn varint(self, value: u64) -> Piece {
        // SAFETY: a `VarintKernel` is made only once LZCNT has been detected. It counts to 64
        // at most, and `SHAPES` caps a value at 49 bits, so no length in it is over 7.
        let zeros = unsafe {
            let zeros = instruction!("lzcnt {}, {}", value) as usize;
            std::hint::assert_unchecked(zeros <= 64 && SHAPES.0[zeros] <= 7);
            zeros
        };
        Piece::new(self.spread(value) | SHAPES.1[zeros], SHAPES.0[zeros].into())
    }
}
