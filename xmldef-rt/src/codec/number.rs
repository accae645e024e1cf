//! What varints and fixed-width numbers have in common.

use super::{Allowance, Budget, Codec, Decoded, Scalar, WireForm};
use crate::wire::{Input, Output, Piece, Tag};

/// A value that is whole once it is off the wire, and of which many can share one tag.
pub trait Number: for<'a> WireForm<Raw<'a> = Self::Number> {
    /// The number's Rust type.
    type Number: Copy + Default;

    /// Whether all the bits of `value` on the wire are zero.
    fn is_zero(value: Self::Number) -> bool;

    /// Writes `value` after `tag`, unless it is zero and not to be kept.
    fn put(tag: Piece, value: Self::Number, keep_zero: bool, output: &mut Output<'_>);

    /// Writes `value` after `tag`, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_if_set(tag: Piece, value: Option<Self::Number>, output: &mut Output<'_>) {
        Self::put(tag, value.unwrap_or_default(), value.is_some(), output);
    }

    /// The value of field `id` if that comes next, and else `otherwise`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_or(id: u32, input: &mut Input<'_>, otherwise: Self::Number) -> Self::Number {
        Self::find(id, input).unwrap_or(otherwise)
    }

    /// Takes field `id` if it comes next, in a message that is likely to end soon after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_short(id: u32, input: &mut Input<'_>) -> Option<Self::Number> {
        Self::find(id, input)
    }

    /// Writes `tag`, a length, and the values back to back.
    fn write_run(tag: Piece, values: &[Self::Number], output: &mut Output<'_>);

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

    /// With no branch, since whether it is set is hard to guess.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_if_set(id: u32, value: &Option<N::Number>, output: &mut Output<'_>) {
        N::put_if_set(Tag::new(id, N::WIRE_TYPE).piece(), *value, output);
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
