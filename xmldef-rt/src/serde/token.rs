//! A JSON scalar that has been read, but not yet given a type.

use std::fmt::{self, Display};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserializer;
use serde::de::{self, Unexpected, Visitor};
use xmldef_descriptor::float_name;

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

    pub(super) fn double(&self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(*value as f64),
            Self::Float(value) => Some(*value),
            Self::Text(text) => float_name::parse(text)
                .or(text.parse().ok().filter(|value: &f64| value.is_finite())),
            Self::Bool(_) => None,
        }
    }

    /// The nearest float, unless the number is too large for one.
    pub(super) fn float(&self) -> Option<f32> {
        let wide = self.double()?;
        let narrow = wide as f32;
        if wide.is_finite() && !narrow.is_finite() {
            return None;
        }
        Some(narrow)
    }

    pub(super) fn boolean(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub(super) fn base64(&self) -> Option<Vec<u8>> {
        match self {
            Self::Text(text) => BASE64_STANDARD.decode(text).ok(),
            _ => None,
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
