//! What varints and fixed-width numbers have in common.

use super::{Allowance, Budget, Codec, Decoded, Scalar, WireForm};
use crate::wire::{Input, Output, Peek, Piece, Tag};

/// A value that is whole once it is off the wire, and of which many can share one tag.
pub trait Number: for<'a> WireForm<Raw<'a> = Self::Number> {
    /// The number's Rust type.
    type Number: Copy + Default;

    /// Whether all the bits of `value` on the wire are zero.
    fn is_zero(value: Self::Number) -> bool;

    /// Writes `value` after `tag`, unless it is zero and not to be kept.
    fn put(tag: Piece, value: Self::Number, keep_zero: bool, output: &mut Output<'_>);

    /// The value of field `id` if that comes next, and else `otherwise`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_or(id: u32, input: &mut Input<'_>, otherwise: Self::Number) -> Self::Number {
        Self::find(id, input).unwrap_or(otherwise)
    }

    /// Takes field `id` of a wide struct, if it comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_sparse(id: u32, input: &mut Input<'_>) -> Option<Self::Number> {
        Self::find(id, input)
    }

    /// Replaces `value` if field `id` is the `next`, which is taken to be rare.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_sparse(id: u32, next: &mut Peek, input: &mut Input<'_>, value: &mut Self::Number) {
        if next.may_be(Tag::new(id, Self::WIRE_TYPE)) {
            std::hint::cold_path();
            if let Some(found) = Self::find_sparse(id, input) {
                *value = found;
                *next = input.peek();
            }
        }
    }

    /// Writes `tag`, a length, and the values back to back.
    fn write_run(tag: Tag, values: &[Self::Number], output: &mut Output<'_>);

    /// Appends every value that `run` holds.
    fn read_run(run: Input<'_>, values: &mut Vec<Self::Number>, budget: &Budget) -> Decoded;
}

impl<N: Number> Codec for N {
    type Value = N::Number;
    type Form = N;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> N::Number {
        N::Number::default()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &N::Number, output: &mut Output<'_>) {
        N::put(Tag::new(id, N::WIRE_TYPE).piece(), *value, true, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(raw: N::Number, value: &mut N::Number, _: Allowance<'_>) -> Decoded {
        *value = raw;
        Ok(())
    }
}

impl<N: Number> Scalar for N {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_nonzero(id: u32, value: &N::Number, output: &mut Output<'_>) {
        N::put(Tag::new(id, N::WIRE_TYPE).piece(), *value, false, output);
    }
}
