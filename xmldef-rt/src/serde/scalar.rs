//! Numbers, strings, bytes and enums in JSON.

use std::fmt::{self, Display};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xmldef_descriptor::float_name;

use super::Json;
use crate::base::{ByteString, EntityRef, Enum, RowRef};
use crate::codec::*;

/// A JSON scalar, before the field's type has judged it. Map keys arrive as text.
pub(crate) enum Token {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Token {
    /// Reads a token and converts it, or says that it is not the `expected` thing.
    pub(crate) fn convert<'de, T, D: Deserializer<'de>>(
        deserializer: D,
        expected: &str,
        convert: impl FnOnce(&Self) -> Option<T>,
    ) -> Result<T, D::Error> {
        let token = deserializer.deserialize_any(TokenVisitor(expected))?;
        convert(&token).ok_or_else(|| {
            let found: &dyn Display = match &token {
                Self::Bool(value) => value,
                Self::Integer(value) => value,
                Self::Float(value) => &format!("{value:?}"),
                Self::Text(text) => &format!("{text:?}"),
            };
            de::Error::invalid_value(Unexpected::Other(&found.to_string()), &expected)
        })
    }

    pub(crate) fn integer<T: TryFrom<i128>>(&self) -> Option<T> {
        /// Past this, a float no longer tells neighbouring integers apart.
        const EXACT: f64 = (1_u64 << 53) as f64;
        let value = match self {
            Self::Integer(value) => *value,
            Self::Float(value) if value.fract() == 0.0 && value.abs() < EXACT => *value as i128,
            Self::Text(text) => text.parse().ok()?,
            _ => return None,
        };
        value.try_into().ok()
    }

    fn float(&self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(*value as f64),
            Self::Float(value) => Some(*value),
            Self::Text(text) => float_name::parse(text)
                .or(text.parse().ok().filter(|value: &f64| value.is_finite())),
            Self::Bool(_) => None,
        }
    }
}

struct TokenVisitor<'a>(&'a str);

impl Visitor<'_> for TokenVisitor<'_> {
    type Value = Token;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Token, E> {
        Ok(Token::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Token, E> {
        Ok(Token::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Token, E> {
        Ok(Token::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Token, E> {
        Ok(Token::Float(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Token, E> {
        Ok(Token::Text(text.into()))
    }
}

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
    [Double] "a number", write_float, Token::float;
    [Float] "a number that fits a float", write_float, |token| {
        token.float().filter(|wide| (*wide as f32).is_finite() == wide.is_finite()).map(|wide| wide as f32)
    };
    [Bool] "true or false", Serialize::serialize, |token| match token {
        Token::Bool(value) => Some(*value),
        Token::Text(text) => text.parse().ok(),
        _ => None,
    };
    [Bytes] "a base64 string", write_bytes, |token| match token {
        Token::Text(text) => BASE64_STANDARD.decode(text).ok(),
        _ => None,
    };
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

impl Json for RawText {
    type Held = ByteString;

    fn serialize<S: Serializer>(value: &ByteString, serializer: S) -> Result<S::Ok, S::Error> {
        TextRule::Utf8.write(value, serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ByteString, D::Error> {
        deserializer.deserialize_any(TextRule::Utf8).map(ByteString)
    }
}

/// Which byte strings are a string in JSON. The others are `{"base64": "…"}`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TextRule {
    Utf8,
    #[cfg_attr(not(feature = "dynamic"), allow(dead_code))]
    Ascii,
}

impl TextRule {
    fn admits(self, text: &str) -> bool {
        matches!(self, Self::Utf8) || text.is_ascii()
    }

    pub(crate) fn write<S: Serializer>(self, bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(bytes).ok().filter(|text| self.admits(text)) {
            Some(text) => to.serialize_str(text),
            None => to.collect_map([("base64", BASE64_STANDARD.encode(bytes))]),
        }
    }
}

impl<'de> Visitor<'de> for TextRule {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if matches!(self, Self::Utf8) { "a string" } else { "ASCII text" };
        write!(f, r#"{text} or {{"base64": "…"}}"#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<u8>, E> {
        let refusal = || E::invalid_value(Unexpected::Str(text), &self);
        if self.admits(text) { Ok(text.into()) } else { Err(refusal()) }
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Vec<u8>, A::Error> {
        match map.next_key::<String>()?.as_deref() {
            Some("base64") => super::take::<Bytes, A>(&mut map),
            _ => Err(de::Error::invalid_value(Unexpected::Map, &self)),
        }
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
    match value.name().filter(|_| serializer.is_human_readable()) {
        Some(name) => serializer.serialize_str(name),
        None => serializer.serialize_i32(value.number()),
    }
}

/// The body of an enum's `Deserialize`.
pub fn deserialize_enum<'de, E: Enum, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<E, D::Error> {
    if !deserializer.is_human_readable() {
        let number = i32::deserialize(deserializer)?;
        let unknown = || de::Error::custom(crate::base::DecodeErrorKind::UnknownEnumValue(number));
        return E::from_number(number).ok_or_else(unknown);
    }
    Token::convert(deserializer, "the name or number of an item of the enum", |token| {
        let named = if let Token::Text(name) = token { E::from_name(name) } else { None };
        named.or_else(|| E::from_number(token.integer()?))
    })
}
