//! Numbers, strings, bytes and enums in JSON.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xmldef_descriptor::float_name;

use super::Json;
use super::token::Token;
use crate::base::{DecodeErrorKind, EntityRef, Enum, RowRef};
use crate::codec::*;

/// Implements [`Json`] from a function that writes and one that judges a token.
macro_rules! scalars {
    ($([$($codec:ident)+] $expected:expr, $write:expr, $convert:expr;)*) => {$($(
        impl Json for $codec {
            type Held = <$codec as Codec>::Value;

            fn serialize<S: Serializer>(value: &Self::Held, serializer: S) -> Result<S::Ok, S::Error> {
                $write(value, serializer)
            }

            fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error> {
                Token::convert(deserializer, $expected, $convert)
            }
        }
    )+)*};
}

scalars! {
    [Int8] "an integer from -128 to 127", Serialize::serialize, Token::integer;
    [Int16] "an integer from -32768 to 32767", Serialize::serialize, Token::integer;
    [Int32 SInt32 SFixed32] "a signed 32-bit integer", Serialize::serialize, Token::integer;
    [Int64 SInt64 SFixed64] "a signed 64-bit integer", Serialize::serialize, Token::integer;
    [UInt8] "an integer from 0 to 255", Serialize::serialize, Token::integer;
    [UInt16] "an integer from 0 to 65535", Serialize::serialize, Token::integer;
    [UInt32 Fixed32] "an unsigned 32-bit integer", Serialize::serialize, Token::integer;
    [UInt64 Fixed64] "an unsigned 64-bit integer", Serialize::serialize, Token::integer;
    [Double] "a number", write_float, Token::double;
    [Float] "a number that fits a float", write_float, Token::float;
    [Bool] "true or false", Serialize::serialize, Token::boolean;
    [Bytes] "a base64 string", write_bytes, Token::base64;
}

fn write_float<F: Copy + Into<f64> + Serialize, S: Serializer>(
    value: &F,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match float_name::of((*value).into()) {
        Some(name) => serializer.serialize_str(name),
        None => value.serialize(serializer),
    }
}

fn write_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

impl Json for Text {
    type Held = String;

    fn serialize<S: Serializer>(value: &String, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(value)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        String::deserialize(deserializer)
    }
}

macro_rules! references {
    ($($name:ident $number:ident;)*) => {$(
        impl<T> Json for Reference<$name<T>> {
            type Held = $name<T>;

            fn serialize<S: Serializer>(value: &$name<T>, serializer: S) -> Result<S::Ok, S::Error> {
                <$number as Json>::serialize(&value.number(), serializer)
            }

            fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<$name<T>, D::Error> {
                <$number as Json>::deserialize(deserializer).map($name::from_number)
            }
        }
    )*};
}

references! {
    EntityRef UInt32;
    RowRef Int64;
}

impl<E: Enum> Json for Enumerated<E> {
    type Held = E;

    fn serialize<S: Serializer>(value: &E, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_enum(value, serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<E, D::Error> {
        deserialize_enum(deserializer)
    }
}

/// The body of an enum's `Serialize`: its name, or its number if it has none.
pub fn serialize_enum<E: Enum, S: Serializer>(value: &E, serializer: S) -> Result<S::Ok, S::Error> {
    match value.name() {
        Some(name) if serializer.is_human_readable() => serializer.serialize_str(name),
        _ => serializer.serialize_i32(value.number()),
    }
}

/// The body of an enum's `Deserialize`.
pub fn deserialize_enum<'de, E: Enum, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<E, D::Error> {
    if !deserializer.is_human_readable() {
        let number = i32::deserialize(deserializer)?;
        let unknown = || de::Error::custom(DecodeErrorKind::UnknownEnumValue(number));
        return E::from_number(number).ok_or_else(unknown);
    }
    Token::convert(deserializer, "the name or number of an item of the enum", |token| {
        if let Token::Text(name) = token
            && let Some(item) = E::from_name(name)
        {
            return Some(item);
        }
        E::from_number(token.integer()?)
    })
}
