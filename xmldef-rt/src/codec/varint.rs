//! Integers, `bool` and enums: the types that are varints on the wire.

use std::marker::PhantomData;

use super::list::at_item;
use super::{Budget, Decoded, Number, WireForm};
use crate::base::{DecodeErrorKind as Kind, EntityRef, Enum, RowRef};
use crate::wire::VarintKind::{Signed32, Signed64, Unsigned};
use crate::wire::packed::{self, Batches, Bits, Run, Short};
use crate::wire::{Input, Output, Piece, VarintKind, WireType};

/// Converts a type to and from the number on the wire.
pub trait Varint {
    type Number: Copy + Default;
    /// How much of that number [`from_wire`](Self::from_wire) looks at.
    type Bits: Bits;
    /// What the numbers on the wire are like.
    const KIND: VarintKind;

    fn to_wire(value: Self::Number) -> u64;
    fn from_wire(raw: u64) -> Result<Self::Number, Kind>;

    /// Writes `tag`, a length, and the values back to back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_packed(tag: Piece, values: &[Self::Number], output: &mut Output<'_>) {
        output.here_or_apart(
            tag,
            values,
            #[inline(always)]
            |output, tag, values| write_varints::<Self>(output, tag, values),
        );
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_varints<V: Varint + ?Sized>(output: &mut Output<'_>, tag: Piece, values: &[V::Number]) {
    output.delimited_after(
        tag,
        #[inline(always)]
        |output| {
            for value in values {
                output.forget_room();
                output.put_varint(Piece::EMPTY, V::to_wire(*value), V::KIND, true);
            }
        },
    );
}

macro_rules! varints {
    ($($(#[$doc:meta])* $name:ident($number:ty, $bits:ty, $kind:expr):
        |$value:ident| $to_wire:expr, |$raw:ident| $from_wire:expr;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Varint for $name {
            type Number = $number;
            type Bits = $bits;
            const KIND: VarintKind = $kind;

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
    /// `int32`, sign-extended to 64 bits.
    Int32(i32, u32, Signed32): |value| value as u64, |raw| Ok(raw as i32);
    /// `int64`.
    Int64(i64, u64, Signed64): |value| value as u64, |raw| Ok(raw as i64);
    /// `uint32`.
    UInt32(u32, u32, Unsigned { bits: 32 }):
        |value| value.into(), |raw| Ok(raw as u32);
    /// `uint64`.
    UInt64(u64, u64, Unsigned { bits: 64 }):
        |value| value, |raw| Ok(raw);
    /// `sint32`, zigzagged so that small negative numbers are short.
    SInt32(i32, u32, Unsigned { bits: 32 }):
        |value| ((value << 1 ^ value >> 31) as u32).into(),
        |raw| Ok((raw as u32 >> 1) as i32 ^ -(raw as i32 & 1));
    /// `sint64`.
    SInt64(i64, u64, Unsigned { bits: 64 }):
        |value| (value << 1 ^ value >> 63) as u64,
        |raw| Ok((raw >> 1) as i64 ^ -(raw as i64 & 1));
    /// `int8`, a range-checked `sint32`.
    Int8(i8, u32, Unsigned { bits: 8 }):
        |value| SInt32::to_wire(value.into()), |raw| narrow(SInt32::from_wire(raw)?);
    /// `int16`, a range-checked `sint32`.
    Int16(i16, u32, Unsigned { bits: 16 }):
        |value| SInt32::to_wire(value.into()), |raw| narrow(SInt32::from_wire(raw)?);
    /// `uint8`, a range-checked `uint32`.
    UInt8(u8, u32, Unsigned { bits: 8 }):
        |value| value.into(), |raw| narrow(raw as u32);
    /// `uint16`, a range-checked `uint32`.
    UInt16(u16, u32, Unsigned { bits: 16 }):
        |value| value.into(), |raw| narrow(raw as u32);
}

/// `bool`.
pub enum Bool {}

impl Varint for Bool {
    type Number = bool;
    type Bits = u64;
    const KIND: VarintKind = VarintKind::Flag;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_wire(value: bool) -> u64 {
        value.into()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_wire(raw: u64) -> Result<bool, Kind> {
        Ok(raw != 0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_packed(tag: Piece, values: &[bool], output: &mut Output<'_>) {
        output.byte_string(tag, packed::bool_bytes(values), true);
    }
}

/// A schema enum, encoded as an `int32`.
pub struct Enumerated<E>(PhantomData<E>);

impl<E: Enum> Varint for Enumerated<E> {
    type Number = E;
    type Bits = u32;
    const KIND: VarintKind = VarintKind::Small;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_wire(value: E) -> u64 {
        value.number() as u64
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_wire(raw: u64) -> Result<E, Kind> {
        E::from_number(raw as i32).ok_or(Kind::UnknownEnumValue(raw as i32))
    }
}

/// An [`EntityRef`] as a `uint32`, or a [`RowRef`] as an `int64`.
pub struct Reference<R>(PhantomData<R>);

impl<T> Varint for Reference<EntityRef<T>> {
    type Number = EntityRef<T>;
    type Bits = u32;
    const KIND: VarintKind = UInt32::KIND;

    #[inline]
    fn to_wire(value: EntityRef<T>) -> u64 {
        UInt32::to_wire(value.number())
    }

    #[inline]
    fn from_wire(raw: u64) -> Result<EntityRef<T>, Kind> {
        UInt32::from_wire(raw).map(EntityRef::from_number)
    }
}

impl<T> Varint for Reference<RowRef<T>> {
    type Number = RowRef<T>;
    type Bits = u64;
    const KIND: VarintKind = VarintKind::ANY;

    #[inline]
    fn to_wire(value: RowRef<T>) -> u64 {
        Int64::to_wire(value.number())
    }

    #[inline]
    fn from_wire(raw: u64) -> Result<RowRef<T>, Kind> {
        Int64::from_wire(raw).map(RowRef::from_number)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn narrow<Wide: Copy + Into<i64>, Narrow: TryFrom<Wide>>(value: Wide) -> Result<Narrow, Kind> {
    Narrow::try_from(value).map_err(|_| Kind::OutOfRange(value.into()))
}

impl<V: Varint> WireForm for V {
    type Raw<'a> = V::Number;
    const WIRE_TYPE: WireType = WireType::Varint;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<'a>(id: u32, input: &mut Input<'a>) -> Option<Self::Raw<'a>> {
        convert::<V>(
            input,
            #[inline(always)]
            |input| input.find_varint(id, V::KIND),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<'a>(input: &mut Input<'a>) -> Result<Self::Raw<'a>, Kind> {
        let raw = if V::KIND.is_small() { input.small_varint() } else { input.varint() };
        V::from_wire(raw?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_packed<'a>(run: &mut Run<'a>) -> Result<Self::Raw<'a>, Kind> {
        V::from_wire(run.varint()?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold_packed<'a, B>(
        run: Input<'a>,
        mut folded: B,
        mut f: impl FnMut(B, Self::Raw<'a>) -> B,
    ) -> (B, Result<(), Kind>) {
        if let Some((values, count)) = short_run::<V>(run) {
            return (values[..count].iter().copied().fold(folded, f), Ok(()));
        }
        let mut batches = Batches::<V::Bits>::new(run);
        loop {
            let batch = match batches.next() {
                Ok(Some(batch)) => batch,
                ended => return (folded, ended.map(drop)),
            };
            for raw in batch {
                match V::from_wire((*raw).into()) {
                    Ok(value) => folded = f(folded, value),
                    Err(kind) => return (folded, Err(kind)),
                }
            }
        }
    }
}

impl<V: Varint> Number for V {
    type Number = V::Number;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_zero(value: V::Number) -> bool {
        V::to_wire(value) == 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(tag: Piece, value: V::Number, keep_zero: bool, output: &mut Output<'_>) {
        output.put_varint(tag, V::to_wire(value), V::KIND, keep_zero);
    }

    /// An enum's default need not be zero, so the number on the wire stands in for none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_if_set(tag: Piece, value: Option<V::Number>, output: &mut Output<'_>) {
        output.put_varint(tag, value.map_or(0, V::to_wire), V::KIND, value.is_some());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_or(id: u32, input: &mut Input<'_>, otherwise: V::Number) -> V::Number {
        let found = if const { V::KIND.is_small() } {
            convert::<V>(
                input,
                #[inline(always)]
                |input| Some(input.find_small_varint_or(id, V::KIND, V::to_wire(otherwise))),
            )
        } else {
            Self::find(id, input)
        };
        found.unwrap_or(otherwise)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_short(id: u32, input: &mut Input<'_>) -> Option<V::Number> {
        convert::<V>(
            input,
            #[inline(always)]
            |input| input.find_short_varint(id),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_run(tag: Piece, values: &[V::Number], output: &mut Output<'_>) {
        V::write_packed(tag, values, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_run(run: Input<'_>, values: &mut Vec<V::Number>, budget: &Budget) -> Decoded {
        if const { matches!(V::KIND, VarintKind::Flag) } {
            let Some(block) = packed::single_bytes(run) else {
                return read_long_run::<V>(run.rest(), values, budget);
            };
            let flags = block.map(|byte| V::from_wire(byte.into()).unwrap_or_default());
            return append_some(&flags, run.len(), values, budget);
        }
        let Some((short, count)) = short_run::<V>(run) else {
            return read_long_run::<V>(run.rest(), values, budget);
        };
        append_some(&short, count, values, budget)
    }
}

/// Appends the first `count` of `block`.
///
/// Plainly `extend_from_slice(&block[..count])`, but a copy of fixed size needs no
/// branch, and leaves room for the next message.
#[cfg_attr(not(debug_assertions), inline(always))]
fn append_some<T: Copy, const N: usize>(
    block: &[T; N],
    count: usize,
    values: &mut Vec<T>,
    budget: &Budget,
) -> Decoded {
    budget.reserve(values, N)?;
    let len = values.len();
    values.extend_from_slice(block);
    values.truncate(len + count);
    Ok(())
}

/// What `find` finds. If the type refuses it, it stays in `input` for the general loop to report.
#[cfg_attr(not(debug_assertions), inline(always))]
fn convert<'a, V: Varint>(
    input: &mut Input<'a>,
    find: impl FnOnce(&mut Input<'a>) -> Option<u64>,
) -> Option<V::Number> {
    let mut after = *input;
    let value = V::from_wire(find(&mut after)?).ok()?;
    *input = after;
    Some(value)
}

/// The values of a short run, with padding, and how many they are.
#[cfg_attr(not(debug_assertions), inline(always))]
fn short_run<V: Varint>(run: Input<'_>) -> Option<([V::Number; Short::MOST], usize)> {
    let short = Short::read::<V::Bits>(run)?;
    let mut values = [V::Number::default(); Short::MOST];
    for (value, raw) in values.iter_mut().zip(short.values) {
        *value = V::from_wire(raw.into()).ok()?;
    }
    Some((values, short.count))
}

#[inline(never)]
fn read_long_run<V: Varint>(run: &[u8], values: &mut Vec<V::Number>, budget: &Budget) -> Decoded {
    // No varint is shorter than a byte, so a list that has this much room needs no count.
    if values.capacity() - values.len() < run.len() {
        budget.reserve(values, packed::count(run))?;
    }
    packed::read(Input::new(run), values, |raw: V::Bits| V::from_wire(raw.into()))
        .map_err(|kind| at_item(kind.into(), values.len()))
}
