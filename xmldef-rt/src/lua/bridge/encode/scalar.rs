//! Whether a Lua value is of a number's or a string's type, and what to say if it is not.

use std::fmt::Display;

use super::reader::{Source, StackFull, Value};
use crate::base::error::Located;
use crate::descriptor::ScalarKind;
use crate::dynamic::ValueError;
use crate::dynamic::number::Number;
use crate::dynamic::plan::Single;
use crate::serde::Token;
use crate::wire::{Input, text};

/// The error is boxed so that a result comes back in registers.
pub(super) type Checked<T = ()> = Result<T, Box<ValueError>>;

/// A longer string is not quoted in an error.
const MAX_QUOTED_BYTES: usize = 40;

#[cold]
pub(super) fn fault(reason: impl Display) -> Box<ValueError> {
    Box::new(ValueError::new(reason))
}

#[cold]
pub(super) fn wrong<'a>(expected: impl Display, found: impl Source<'a>) -> Box<ValueError> {
    let found = match found.value() {
        Value::Nil => "nil".into(),
        Value::Boolean(_) => "a boolean".into(),
        Value::Integer(integer) => format!("the integer {integer}"),
        Value::Float(float) => format!("the float {float:?}"),
        Value::String(bytes) if bytes.len() > MAX_QUOTED_BYTES => "a string".into(),
        Value::String(bytes) => match str::from_utf8(bytes) {
            Ok(text) => format!("the string {text:?}"),
            Err(_) => format!("the string b\"{}\"", bytes.escape_ascii()),
        },
        Value::Table(_) => "a table".into(),
        Value::Other(type_name) => format!("a {type_name}"),
    };
    fault(format_args!("expected {expected}, found {found}"))
}

impl Located for Box<ValueError> {
    fn path_mut(&mut self) -> &mut String {
        ValueError::path_mut(self)
    }
}

impl From<StackFull> for Box<ValueError> {
    fn from(_: StackFull) -> Self {
        fault("Lua has no memory left for its stack")
    }
}

/// The bytes of a `string` or of `bytes`.
#[inline(always)]
pub(super) fn string<'a>(single: &Single, value: impl Source<'a>) -> Checked<&'a [u8]> {
    let Some(bytes) = value.string() else { return Err(wrong("a string", value)) };
    if matches!(single, Single::Text) && !bytes.is_ascii() {
        text::check(Input::new(bytes)).map_err(fault)?;
    }
    Ok(bytes)
}

/// The bits that go on the wire for a bool, an integer, a float or an enum.
#[inline(always)]
pub(super) fn bits<'a>(number: &Number, value: impl Source<'a>) -> Checked<u64> {
    match usual_bits(number, value) {
        Some(bits) => Ok(bits),
        None => any_bits(number, value),
    }
}

/// What [`any_bits`] gives for a value of the expected Lua type that is in range.
#[inline(always)]
fn usual_bits<'a>(number: &Number, value: impl Source<'a>) -> Option<u64> {
    use ScalarKind::*;
    let zigzag = |integer: i64| (integer << 1 ^ integer >> 63) as u64;
    let bits = match number.kind {
        UInt8 => u8::try_from(value.integer()?).ok()?.into(),
        UInt16 => u16::try_from(value.integer()?).ok()?.into(),
        UInt32 | Fixed32 => u32::try_from(value.integer()?).ok()?.into(),
        Int8 => zigzag(i8::try_from(value.integer()?).ok()?.into()),
        Int16 => zigzag(i16::try_from(value.integer()?).ok()?.into()),
        SInt32 => zigzag(i32::try_from(value.integer()?).ok()?.into()),
        Int32 => match &number.items {
            Some(items) => items.find(value.string()?)?,
            None => i32::try_from(value.integer()?).ok()? as u64,
        },
        SFixed32 => (i32::try_from(value.integer()?).ok()? as u32).into(),
        Int64 | UInt64 | Fixed64 | SFixed64 => value.integer()? as u64,
        SInt64 => zigzag(value.integer()?),
        Float => Some(value.number()? as f32).filter(|float| float.is_finite())?.to_bits().into(),
        Double => value.number()?.to_bits(),
        Bool | String | Bytes | ByteString => return None,
    };
    Some(bits)
}

/// The whole rule, of which [`bits`] takes the usual cases ahead.
#[inline(never)]
fn any_bits<'a>(number: &Number, value: impl Source<'a>) -> Checked<u64> {
    let value = value.value();
    let narrowed = |float: f64| {
        number.float_bits(float).ok_or_else(|| format!("{float:e} is out of range for float"))
    };
    let checked = match (number.kind, &number.items, value) {
        (ScalarKind::Bool, _, Value::Boolean(boolean)) => Ok(boolean.into()),
        (ScalarKind::Bool, ..) => return Err(wrong("a boolean", value)),
        (kind, _, Value::Integer(integer)) if kind.is_float() => narrowed(integer as f64),
        (kind, _, Value::Float(float)) if kind.is_float() => narrowed(float),
        (kind, ..) if kind.is_float() => return Err(wrong("a number", value)),
        // Lua has no unsigned integers, so these keep their bit pattern.
        (ScalarKind::UInt64 | ScalarKind::Fixed64, _, Value::Integer(integer)) => {
            Ok(integer as u64)
        }
        (.., Value::Integer(integer)) => number.checked_bits(integer.into()),
        (.., Value::Float(float)) => match Token::Float(float).integer() {
            Some(whole) => number.checked_bits(whole),
            None => return Err(wrong("an exact integer", value)),
        },
        (_, Some(items), Value::String(name)) => items.named(&String::from_utf8_lossy(name)),
        (_, Some(items), _) => {
            return Err(wrong(format_args!("the name of an item of {}", items.full_name), value));
        }
        _ => return Err(wrong("an integer", value)),
    };
    checked.map_err(fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_cases_agree_with_the_whole_rule() {
        let mut values = vec![Value::Boolean(true), Value::Boolean(false), Value::String(b"1")];
        for power in 0..64 {
            for step in [-1, 0, 1] {
                let integer = (1_i64 << power).wrapping_add(step);
                values.push(Value::Integer(integer));
                values.push(Value::Integer(integer.wrapping_neg()));
                values.push(Value::Float(integer as f64));
            }
        }
        for float in [-0.0, 0.1, 1e-50, f32::MAX.into(), 3.5e38, f64::INFINITY, f64::NAN] {
            values.push(Value::Float(float));
        }
        for kind in ScalarKind::ALL {
            if matches!(kind, ScalarKind::String | ScalarKind::Bytes | ScalarKind::ByteString) {
                continue;
            }
            let number = Number::scalar(*kind);
            for value in &values {
                assert_eq!(bits(&number, *value), any_bits(&number, *value), "{kind:?}");
            }
        }
    }
}
