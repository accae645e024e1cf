//! Defaults and bounds, between their JSON form and a typed one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Number, Value};

use super::{EnumValue, ScalarKind};
use crate::float_name;

/// A value of a scalar or enum type.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant<'a> {
    /// A `bool`.
    Bool(bool),
    /// Any integer.
    Integer(i128),
    /// A `float` or `double`.
    Float(f64),
    /// A `string`.
    Text(String),
    /// `bytes`.
    Bytes(Vec<u8>),
    /// An item of an enum.
    Item(&'a EnumValue),
}

impl<'a> Constant<'a> {
    /// Reads `value` as the JSON form of a `kind`, if it is that.
    pub fn of_scalar(value: &Value, kind: ScalarKind) -> Option<Self> {
        match (kind, value) {
            (ScalarKind::Bool, Value::Bool(value)) => Some(Self::Bool(*value)),
            (ScalarKind::String, Value::String(text)) => Some(Self::Text(text.clone())),
            (ScalarKind::Bytes, Value::String(text)) => {
                BASE64_STANDARD.decode(text).ok().map(Self::Bytes)
            }
            (ScalarKind::ByteString, Value::String(text)) => Some(Self::Bytes(text.clone().into())),
            (ScalarKind::ByteString, Value::Object(object)) if object.len() == 1 => {
                Self::of_scalar(object.get("base64")?, ScalarKind::Bytes)
            }
            (_, Value::String(name)) if kind.is_float() => float_name::parse(name).map(Self::Float),
            (_, Value::Number(number)) if kind.is_float() => {
                let value = number.as_f64()?;
                (kind == ScalarKind::Double || (value as f32).is_finite())
                    .then_some(Self::Float(value))
            }
            (_, Value::Number(number)) => {
                let value = number.as_i128()?;
                kind.integer_range()?.contains(&value).then_some(Self::Integer(value))
            }
            _ => None,
        }
    }

    /// The JSON form.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Bool(value) => (*value).into(),
            Self::Integer(value) => Number::from_i128(*value).into(),
            Self::Float(value) => float_name::of(*value).map_or((*value).into(), Value::from),
            Self::Text(text) => text.as_str().into(),
            Self::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
            Self::Item(item) => item.name.as_str().into(),
        }
    }

    /// Whether all its bits are zero, or it is empty.
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Bool(value) => !value,
            Self::Integer(value) => *value == 0,
            Self::Float(value) => value.to_bits() == 0,
            Self::Text(text) => text.is_empty(),
            Self::Bytes(bytes) => bytes.is_empty(),
            Self::Item(item) => item.value == 0,
        }
    }
}
