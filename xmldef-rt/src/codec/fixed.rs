//! Floats and fixed-width integers: little-endian on the wire.

use super::{Budget, Decoded, Number, WireForm};
use crate::base::DecodeErrorKind as Kind;
use crate::wire::{Input, Output, Piece, Tag, VarintKind, WireType};

/// A number that always takes the same number of bytes.
pub trait FixedWidth: Number {
    /// How many bytes it takes.
    const WIDTH: usize;

    /// The number's bytes.
    fn to_piece(value: Self::Number) -> Piece;

    /// The number at the start of `bytes`, which are at least [`WIDTH`](Self::WIDTH) long.
    fn from_bytes(bytes: &[u8]) -> Self::Number;
}

macro_rules! fixed {
    ($($(#[$doc:meta])* $name:ident($number:ty): $wire_type:ident, $piece:ident($bits:ty);)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl WireForm for $name {
            type Raw<'a> = $number;
            const WIRE_TYPE: WireType = WireType::$wire_type;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn find<'a>(id: u32, input: &mut Input<'a>) -> Option<Self::Raw<'a>> {
                input.find_array(Tag::new(id, Self::WIRE_TYPE)).map(<$number>::from_le_bytes)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn take<'a>(input: &mut Input<'a>) -> Result<Self::Raw<'a>, Kind> {
                input.array().map(<$number>::from_le_bytes)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn fold_packed<'a, B>(
                run: Input<'a>,
                folded: B,
                f: impl FnMut(B, Self::Raw<'a>) -> B,
            ) -> (B, Result<(), Kind>) {
                let (whole, rest) = run.rest().as_chunks();
                let values = whole.iter().map(|bytes| <$number>::from_le_bytes(*bytes));
                (values.fold(folded, f), if rest.is_empty() { Ok(()) } else { Err(Kind::Truncated) })
            }
        }

        impl FixedWidth for $name {
            const WIDTH: usize = size_of::<$number>();

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn to_piece(value: $number) -> Piece {
                Piece::$piece(<$bits>::from_le_bytes(value.to_le_bytes()))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn from_bytes(bytes: &[u8]) -> $number {
                <$number>::from_le_bytes(bytes.first_chunk().copied().unwrap_or_default())
            }
        }

        impl Number for $name {
            type Number = $number;

            /// By bits, not by value: -0.0 must be written.
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn is_zero(value: $number) -> bool {
                <$bits>::from_le_bytes(value.to_le_bytes()) == 0
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn put(tag: Piece, value: $number, keep_zero: bool, output: &mut Output<'_>) {
                let piece = Self::to_piece(value);
                let keep = keep_zero | !Self::is_zero(value);
                if tag.len() + piece.len() <= 8 {
                    output.put([tag.then(piece)], keep);
                } else {
                    output.put([tag, piece], keep);
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_run(tag: Piece, values: &[$number], output: &mut Output<'_>) {
                output.apart(tag, values, |output, tag, values| {
                    output.put_varint(tag, size_of_val(values) as u64, VarintKind::LENGTH, true);
                    output.arrays(values, <$number>::to_le_bytes);
                });
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_run(run: Input<'_>, values: &mut Vec<$number>, budget: &Budget) -> Decoded {
                let (whole, []) = run.rest().as_chunks() else {
                    return Err(Kind::Truncated.into());
                };
                budget.reserve(values, whole.len())?;
                values.extend(whole.iter().map(|bytes| <$number>::from_le_bytes(*bytes)));
                Ok(())
            }
        }
    )*};
}

fixed! {
    /// `float`.
    Float(f32): Fixed32, fixed32(u32);
    /// `double`.
    Double(f64): Fixed64, fixed64(u64);
    /// `fixed32`.
    Fixed32(u32): Fixed32, fixed32(u32);
    /// `fixed64`.
    Fixed64(u64): Fixed64, fixed64(u64);
    /// `sfixed32`.
    SFixed32(i32): Fixed32, fixed32(u32);
    /// `sfixed64`.
    SFixed64(i64): Fixed64, fixed64(u64);
}
