//! One varint in one instruction: PEXT gathers its groups of seven bits, and PDEP spreads them.
//!
//! An intrinsic cannot be inlined into code that must also run without it, so these are assembly.

use std::arch::asm;

use super::{QUICK_BMI, holds, is_known};
use crate::wire::Piece;
use crate::wire::cpu::CONTINUATION_BITS;

/// The length and the continuation bits of a varint, by the leading zeros of its value.
static SHAPES: ([u8; 65], [u64; 65]) = {
    let (mut lens, mut marks) = ([1; 65], [0; 65]);
    let mut zeros = 0;
    while zeros < 64 {
        let bits = if zeros < 15 { 49 } else { 64 - zeros };
        let len = usize::div_ceil(bits, 7);
        (lens[zeros], marks[zeros]) = (len as u8, CONTINUATION_BITS >> 8 >> (64 - 8 * len));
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

/// Proof that the processor has BMI2 and LZCNT, and that they are quick.
#[derive(Clone, Copy)]
pub(in crate::wire) struct Quick(());

impl Quick {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn at_hand() -> Option<Self> {
        is_known(QUICK_BMI).then_some(Self(()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn look_for() {
        holds(QUICK_BMI);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn gather(self, word: u64) -> u64 {
        // SAFETY: `self` is the proof.
        unsafe { instruction!("pext {}, {}, {}", word, !CONTINUATION_BITS) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn spread(self, value: u64) -> u64 {
        // SAFETY: `self` is the proof.
        unsafe { instruction!("pdep {}, {}, {}", value, !CONTINUATION_BITS) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::wire) fn varint(self, value: u64) -> Piece {
        // SAFETY: `self` is the proof. LZCNT counts to 64 at most, and no length is over 7.
        let zeros = unsafe {
            let zeros = instruction!("lzcnt {}, {}", value) as usize;
            std::hint::assert_unchecked(zeros <= 64 && SHAPES.0[zeros] <= 7);
            zeros
        };
        Piece::new(self.spread(value) | SHAPES.1[zeros], SHAPES.0[zeros].into())
    }
}
