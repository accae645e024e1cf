//! The static engine codec, composed from types as [ours](crate::codec) is.

use std::marker::PhantomData;

use super::Positional;
use super::stream::{Reader, Writer, Written};
use crate::ByteString;
use crate::codec::Decoded;
use crate::error::Located;

/// How one value is encoded.
pub trait Layout {
    /// The value's Rust type.
    type Value;

    /// Writes it.
    fn write(value: &Self::Value, writer: &mut Writer) -> Written;

    /// Reads it.
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value>;
}

impl Writer {
    /// Writes the field called `name`.
    #[inline]
    pub fn field<L: Layout>(&mut self, name: &str, value: &L::Value) -> Written {
        L::write(value, self).map_err(|error| error.within(name))
    }
}

impl Reader<'_> {
    /// Reads the field called `name`.
    #[inline]
    pub fn field<L: Layout>(&mut self, name: &str) -> Decoded<L::Value> {
        L::read(self).map_err(|error| error.within(name))
    }
}

/// A number in network order. Alone, a number's type is its little-endian layout.
pub struct BigEndian<T>(PhantomData<T>);
/// `BLOB`, `PYTHON` and other opaque bytes.
pub enum Blob {}
/// `ARRAY` or `TUPLE`. A `SIZE` of 0 is any.
pub struct Array<L, const SIZE: usize = 0>(PhantomData<L>);
/// A dict with `AllowNone`.
pub struct Nullable<L>(PhantomData<L>);
/// A generated struct.
pub struct Dict<M>(PhantomData<M>);
/// The struct `M`, held as the user's type `U`.
pub struct Mapped<M, U>(PhantomData<(M, U)>);

macro_rules! layouts {
    ($([$($generics:tt)*] $layout:ty => $value:ty:
        |$held:ident, $writer:ident| $write:expr, |$reader:ident| $read:expr;)*) => {$(
        impl<$($generics)*> Layout for $layout {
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
        layouts! {$(
            [] $number => $number: |value, writer| writer.raw(&value.to_le_bytes()),
                |reader| Ok(<$number>::from_le_bytes(reader.chunk()?));
            [] BigEndian<$number> => $number: |value, writer| writer.raw(&value.to_be_bytes()),
                |reader| Ok(<$number>::from_be_bytes(reader.chunk()?));
        )*}
    };
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

layouts! {
    [] Blob => Vec<u8>: |bytes, writer| writer.blob(bytes), |reader| Ok(reader.blob()?);
    [] String => String: |text, writer| writer.blob(text.as_bytes()), |reader| Ok(reader.text()?);
    [] ByteString => ByteString: |bytes, writer| writer.string(bytes),
        |reader| Ok(reader.string()?.into());
    [L: Layout, const SIZE: usize] Array<L, SIZE> => Vec<L::Value>:
        |items, writer| writer.array(items, (SIZE > 0).then_some(SIZE), L::write),
        |reader| reader.array((SIZE > 0).then_some(SIZE), L::read);
    [L: Layout] Nullable<L> => Option<L::Value>:
        |held, writer| {
            writer.raw(&[held.is_some().into()])?;
            held.as_ref().map_or(Ok(()), |value| L::write(value, writer))
        },
        |reader| reader.is_present()?.then(|| L::read(reader)).transpose();
    [M: Positional] Dict<M> => M: |dict, writer| dict.write_engine(writer),
        |reader| M::read_engine(reader);
    [M: Positional + From<U>, U: Copy + From<M>] Mapped<M, U> => U:
        |held, writer| M::from(*held).write_engine(writer),
        |reader| M::read_engine(reader).map(U::from);
}
