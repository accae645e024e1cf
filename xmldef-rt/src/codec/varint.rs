//! Integers, `bool` and enums: the types that are varints on the wire.

use std::marker::PhantomData;

use super::list::at_item;
use super::{Budget, Codec, Decoded, Packable, Reader, Scalar};
use crate::wire::packed::{self, SMALL_COUNT, Small};
use crate::wire::{Input, LANES, Output, Piece, Tag, WireType, with_best_instructions};
use crate::{DecodeErrorKind as Kind, Enum};

/// How large a type's varints mostly are, which picks the quickest way to handle them.
pub enum Width {
    Byte,
    Bits32,
    Bits64,
}

/// Converts a type to and from the number on the wire.
pub trait Varint {
    type Number: Copy + Default;
    const WIDTH: Width;

    fn to_wire(value: Self::Number) -> u64;
    fn from_wire(raw: u64) -> Result<Self::Number, Kind>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[allow(private_interfaces)]
    fn take(input: &mut Input<'_>) -> Result<Self::Number, Kind> {
        Self::from_wire(match Self::WIDTH {
            Width::Byte => input.small_varint()?,
            Width::Bits32 => input.varint32()?,
            Width::Bits64 => input.varint()?,
        })
    }
}

macro_rules! varints {
    ($($(#[$doc:meta])* $name:ident($number:ty, $width:ident):
        |$value:ident| $to_wire:expr, |$raw:ident| $from_wire:expr;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Varint for $name {
            type Number = $number;
            const WIDTH: Width = Width::$width;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn to_wire($value: $number) -> u64 {
                $to_wire
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn from_wire($raw: u64) -> Result<$number, Kind> {
                $from_wire
            }
        }
    )*};
}

// As in Protocol Buffers, a 32-bit type drops the higher bits of what it reads.
varints! {
    /// `bool`.
    Bool(bool, Byte): |value| value.into(), |raw| Ok(raw != 0);
    /// `int32`, sign-extended to 64 bits.
    Int32(i32, Bits32): |value| value as u64, |raw| Ok(raw as i32);
    /// `int64`.
    Int64(i64, Bits64): |value| value as u64, |raw| Ok(raw as i64);
    /// `uint32`.
    UInt32(u32, Bits32): |value| value.into(), |raw| Ok(raw as u32);
    /// `uint64`.
    UInt64(u64, Bits64): |value| value, |raw| Ok(raw);
    /// `sint32`, zigzagged so that small negative numbers are short.
    SInt32(i32, Bits32): |value| ((value << 1 ^ value >> 31) as u32).into(),
        |raw| Ok((raw as u32 >> 1) as i32 ^ -(raw as i32 & 1));
    /// `sint64`.
    SInt64(i64, Bits64): |value| (value << 1 ^ value >> 63) as u64,
        |raw| Ok((raw >> 1) as i64 ^ -(raw as i64 & 1));
    /// `int8`, a range-checked `sint32`.
    Int8(i8, Bits32): |value| SInt32::to_wire(value.into()), |raw| narrow(SInt32::from_wire(raw)?);
    /// `int16`, a range-checked `sint32`.
    Int16(i16, Bits32): |value| SInt32::to_wire(value.into()), |raw| narrow(SInt32::from_wire(raw)?);
    /// `uint8`, a range-checked `uint32`.
    UInt8(u8, Bits32): |value| value.into(), |raw| narrow(raw as u32);
    /// `uint16`, a range-checked `uint32`.
    UInt16(u16, Bits32): |value| value.into(), |raw| narrow(raw as u32);
}

/// A schema enum, encoded as an `int32`.
pub struct Enumerated<E>(PhantomData<E>);

impl<E: Enum> Varint for Enumerated<E> {
    type Number = E;
    const WIDTH: Width = Width::Byte;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_wire(value: E) -> u64 {
        value.number() as u64
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_wire(raw: u64) -> Result<E, Kind> {
        E::from_number(raw as i32).ok_or(Kind::UnknownEnumValue(raw as i32))
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn narrow<Wide: Copy + Into<i64>, Narrow: TryFrom<Wide>>(value: Wide) -> Result<Narrow, Kind> {
    Narrow::try_from(value).map_err(|_| Kind::OutOfRange(value.into()))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn put<V: Varint>(tag: Option<Piece>, value: V::Number, keep_zero: bool, output: &mut Output<'_>) {
    let raw = V::to_wire(value);
    match V::WIDTH {
        Width::Byte => output.small_varint(tag, raw, keep_zero),
        Width::Bits32 => output.varint32(tag, raw, keep_zero),
        Width::Bits64 => output.varint(tag, raw, keep_zero),
    }
}

impl<V: Varint> Codec for V {
    type Value = V::Number;
    const WIRE_TYPE: WireType = WireType::Varint;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> V::Number {
        V::Number::default()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &V::Number, output: &mut Output<'_>) {
        put::<V>(Some(Tag::new(id, WireType::Varint).piece()), *value, true, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(value: &mut V::Number, reader: &mut Reader<'_>) -> Decoded {
        *value = V::take(&mut reader.input)?;
        Ok(())
    }
}

impl<V: Varint> Scalar for V {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_nonzero(id: u32, value: &V::Number, output: &mut Output<'_>) {
        put::<V>(Some(Tag::new(id, WireType::Varint).piece()), *value, false, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_zero_number(value: &V::Number) -> bool {
        V::to_wire(*value) == 0
    }
}

impl<V: Varint> Packable for V {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_run(values: &[V::Number], output: &mut Output<'_>) {
        if values.len() >= LANES {
            return output.apart(|output| write_long_run::<V>(values, output));
        }
        for value in values {
            put::<V>(None, *value, true, output);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_run(values: &mut Vec<V::Number>, run: Reader<'_>) -> Decoded {
        if let Some(small) = Small::read(run.input)
            && let Some(numbers) = convert_all::<V>(small.values)
        {
            // A copy of fixed size needs no branch, and leaves room for the next message.
            run.budget.reserve(values, SMALL_COUNT)?;
            values.extend_from_slice(&numbers);
            values.truncate(values.len() - SMALL_COUNT + small.count);
            return Ok(());
        }
        read_any_run::<V>(values, run.input.rest(), run.budget)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn convert_all<V: Varint>(raw: [u16; SMALL_COUNT]) -> Option<[V::Number; SMALL_COUNT]> {
    let mut numbers = [V::Number::default(); SMALL_COUNT];
    for (number, raw) in numbers.iter_mut().zip(raw) {
        *number = V::from_wire(raw.into()).ok()?;
    }
    Some(numbers)
}

#[inline(never)]
fn read_any_run<V: Varint>(values: &mut Vec<V::Number>, run: &[u8], budget: &Budget) -> Decoded {
    with_best_instructions(
        #[inline(always)]
        || {
            budget.reserve(values, packed::count(run))?;
            packed::read(Input::new(run), values, V::from_wire)
                .map_err(|kind| at_item(kind.into(), values.len()))
        },
    )
}

#[inline(never)]
fn write_long_run<V: Varint>(values: &[V::Number], buffer: &mut Vec<u8>) {
    with_best_instructions(
        #[inline(always)]
        || {
            let mut output = Output::new(buffer);
            for chunk in values.chunks(LANES) {
                match chunk.first_chunk::<LANES>().map(|whole| whole.map(V::to_wire)) {
                    Some(raw) if raw.iter().fold(0, |all, raw| all | raw) >> 32 == 0 => {
                        output.varints32(raw.map(|raw| raw as u32))
                    }
                    _ => {
                        for value in chunk {
                            put::<V>(None, *value, true, &mut output)
                        }
                    }
                }
            }
            output.finish();
        },
    );
}
