//! The static engine codec, composed from types as [ours](crate::codec) is.

use std::marker::PhantomData;

use super::generated::Positional;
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

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl EngineCodec for $number {
            type Value = $number;

            #[inline]
            fn write(value: &Self::Value, writer: &mut Writer) -> Written {
                writer.raw(&value.to_le_bytes())
            }

            #[inline]
            fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
                Ok(<$number>::from_le_bytes(reader.chunk()?))
            }
        }

        impl EngineCodec for BigEndian<$number> {
            type Value = $number;

            #[inline]
            fn write(value: &Self::Value, writer: &mut Writer) -> Written {
                writer.raw(&value.to_be_bytes())
            }

            #[inline]
            fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
                Ok(<$number>::from_be_bytes(reader.chunk()?))
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

impl EngineCodec for Blob {
    type Value = Vec<u8>;

    #[inline]
    fn write(bytes: &Self::Value, writer: &mut Writer) -> Written {
        writer.blob(bytes)
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        Ok(reader.blob()?)
    }
}

impl EngineCodec for String {
    type Value = String;

    #[inline]
    fn write(text: &Self::Value, writer: &mut Writer) -> Written {
        writer.blob(text.as_bytes())
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        Ok(reader.text()?)
    }
}

impl EngineCodec for ByteString {
    type Value = ByteString;

    #[inline]
    fn write(bytes: &Self::Value, writer: &mut Writer) -> Written {
        writer.string(bytes)
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        Ok(reader.string()?.into())
    }
}

impl<C, const SIZE: usize> Array<C, SIZE> {
    const FIXED_SIZE: Option<usize> = if SIZE > 0 { Some(SIZE) } else { None };
}

impl<C: EngineCodec, const SIZE: usize> EngineCodec for Array<C, SIZE> {
    type Value = Vec<C::Value>;

    #[inline]
    fn write(items: &Self::Value, writer: &mut Writer) -> Written {
        writer.array(items, Self::FIXED_SIZE, C::write)
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        reader.array(Self::FIXED_SIZE, C::read)
    }
}

impl<C: EngineCodec> EngineCodec for Nullable<C> {
    type Value = Option<C::Value>;

    #[inline]
    fn write(held: &Self::Value, writer: &mut Writer) -> Written {
        writer.raw(&[held.is_some().into()])?;
        match held {
            Some(value) => C::write(value, writer),
            None => Ok(()),
        }
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        if reader.is_present()? { C::read(reader).map(Some) } else { Ok(None) }
    }
}

impl<M: Positional> EngineCodec for Dict<M> {
    type Value = M;

    #[inline]
    fn write(dict: &Self::Value, writer: &mut Writer) -> Written {
        dict.write_engine(writer)
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        M::read_engine(reader)
    }
}

impl<M: Positional + From<U>, U: Copy + From<M>> EngineCodec for Mapped<M, U> {
    type Value = U;

    #[inline]
    fn write(held: &Self::Value, writer: &mut Writer) -> Written {
        M::from(*held).write_engine(writer)
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self::Value> {
        M::read_engine(reader).map(U::from)
    }
}
