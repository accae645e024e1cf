//! The static engine codec, composed from types as [ours](crate::codec) is.

use std::marker::PhantomData;

use super::Positional;
use super::stream::{Reader, Writer, Written};
use crate::base::ByteString;
use crate::base::error::Located;
use crate::codec::Decoded;

/// How one value is encoded for an engine.
pub trait EngineCodec {
    /// The value's Rust type.
    type Value;

    /// Writes `value`.
    fn write(value: &Self::Value, writer: &mut Writer) -> Written;

    /// Reads one value.
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value>;
}

impl Writer {
    /// Writes the field called `name`.
    #[inline]
    pub fn field<C: EngineCodec>(&mut self, name: &str, value: &C::Value) -> Written {
        C::write(value, self).map_err(|error| error.within(name))
    }
}

impl Reader<'_> {
    /// Reads the field called `name`.
    #[inline]
    pub fn field<C: EngineCodec>(&mut self, name: &str) -> Decoded<C::Value> {
        C::read(self).map_err(|error| error.within(name))
    }
}

/// A number in network order. Alone, a number's type is its little-endian codec.
pub struct BigEndian<T>(PhantomData<T>);
/// `BLOB`, `PYTHON` and other opaque bytes.
pub enum Blob {}
/// `ARRAY` or `TUPLE`. A `SIZE` of 0 is any.
pub struct Array<C, const SIZE: usize = 0>(PhantomData<C>);
/// A dict with `AllowNone`.
pub struct Nullable<C>(PhantomData<C>);
/// A generated struct.
pub struct Dict<M>(PhantomData<M>);
/// The struct `M`, held as the user's type `U`.
pub struct Mapped<M, U>(PhantomData<(M, U)>);

macro_rules! codecs {
    ($([$($generics:tt)*] $codec:ty => $value:ty:
        |$held:ident, $writer:ident| $write:expr, |$reader:ident| $read:expr;)*) => {$(
        impl<$($generics)*> EngineCodec for $codec {
            type Value = $value;

            #[inline]
            fn write($held: &$value, $writer: &mut Writer) -> Written {
                $write
            }

            #[inline]
            fn read($reader: &mut Reader<'_>) -> Decoded<$value> {
                $read
            }
        }
    )*};
}

macro_rules! numbers {
    ($($number:ty)*) => {
        codecs! {$(
            [] $number => $number: |value, writer| writer.raw(&value.to_le_bytes()),
                |reader| Ok(<$number>::from_le_bytes(reader.chunk()?));
            [] BigEndian<$number> => $number: |value, writer| writer.raw(&value.to_be_bytes()),
                |reader| Ok(<$number>::from_be_bytes(reader.chunk()?));
        )*}
    };
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

codecs! {
    [] Blob => Vec<u8>: |bytes, writer| writer.blob(bytes), |reader| Ok(reader.blob()?);
    [] String => String: |text, writer| writer.blob(text.as_bytes()), |reader| Ok(reader.text()?);
    [] ByteString => ByteString: |bytes, writer| writer.string(bytes),
        |reader| Ok(reader.string()?.into());
    [C: EngineCodec, const SIZE: usize] Array<C, SIZE> => Vec<C::Value>:
        |items, writer| writer.array(items, (SIZE > 0).then_some(SIZE), C::write),
        |reader| reader.array((SIZE > 0).then_some(SIZE), C::read);
    [C: EngineCodec] Nullable<C> => Option<C::Value>:
        |held, writer| {
            writer.raw(&[held.is_some().into()])?;
            match held {
                Some(value) => C::write(value, writer),
                None => Ok(()),
            }
        },
        |reader| if reader.is_present()? { C::read(reader).map(Some) } else { Ok(None) };
    [M: Positional] Dict<M> => M: |dict, writer| dict.write_engine(writer),
        |reader| M::read_engine(reader);
    [M: Positional + From<U>, U: Copy + From<M>] Mapped<M, U> => U:
        |held, writer| M::from(*held).write_engine(writer),
        |reader| M::read_engine(reader).map(U::from);
}
