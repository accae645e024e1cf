//! Floats and fixed-width integers: little-endian on the wire.

use super::{Codec, Decoded, Packable, Reader, Scalar};
use crate::DecodeErrorKind as Kind;
use crate::wire::{Output, Piece, Tag, WireType};

macro_rules! fixed {
    ($($(#[$doc:meta])* $name:ident($number:ty): $wire_type:ident, $piece:ident($bits:ty);)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn put(id: u32, value: $number, keep_zero: bool, output: &mut Output<'_>) {
                // By bits, not by value: -0.0 must be written.
                let bits = <$bits>::from_le_bytes(value.to_le_bytes());
                let tag = Tag::new(id, Self::WIRE_TYPE).piece();
                output.put([tag, Piece::$piece(bits)], keep_zero | (bits != 0));
            }
        }

        impl Codec for $name {
            type Value = $number;
            const WIRE_TYPE: WireType = WireType::$wire_type;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn empty() -> $number {
                <$number>::default()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(id: u32, value: &$number, output: &mut Output<'_>) {
                Self::put(id, *value, true, output);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read(value: &mut $number, reader: &mut Reader<'_>) -> Decoded {
                *value = <$number>::from_le_bytes(reader.input.array()?);
                Ok(())
            }
        }

        impl Scalar for $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_nonzero(id: u32, value: &$number, output: &mut Output<'_>) {
                Self::put(id, *value, false, output);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn is_zero_number(value: &$number) -> bool {
                <$bits>::from_le_bytes(value.to_le_bytes()) == 0
            }
        }

        impl Packable for $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_run(values: &[$number], output: &mut Output<'_>) {
                output.arrays(values, <$number>::to_le_bytes);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_run(values: &mut Vec<$number>, run: Reader<'_>) -> Decoded {
                let (whole, []) = run.input.rest().as_chunks() else {
                    return Err(Kind::Truncated.into());
                };
                run.budget.reserve(values, whole.len())?;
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
