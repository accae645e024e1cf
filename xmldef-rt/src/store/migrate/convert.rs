//! Turning a stored value of one type into one of another.

use serde_json::{Map, Number, Value};

use crate::descriptor::tables::{Key, StoredType};
use crate::store::table::json::complete;
use crate::store::table::scalar::{bytes, bytes_json, float, float_json};

/// A value of the type `old` as one of the type `new`, or none if it has no place there.
///
/// What fits of a container stays. A key that does not is left out, and so reads as its default.
/// An item that does not becomes zero, so that the others keep their places.
pub(super) fn convert(json: &Value, old: &StoredType, new: &StoredType) -> Option<Value> {
    use StoredType::{ByteString, Bytes, Dict, Double, Float, Integer, List, Text};
    match (old, new) {
        (Integer(..) | Float | Double, Integer(min, max)) => {
            let number = whole_number(json, old)?;
            if number < i128::from(*min) || number > i128::from(*max) {
                return None;
            }
            Number::from_i128(number).map(Value::from)
        }
        (Integer(..) | Float | Double, Double) => float(json, old).map(float_json),
        (Integer(..) | Float | Double, Float) => {
            let number = float(json, old)?;
            let rounded = number as f32;
            (rounded.is_finite() == number.is_finite()).then(|| float_json(rounded.into()))
        }
        (_, Text(_)) => String::from_utf8(bytes(json, old)?).ok().map(Value::from),
        (_, ByteString(_) | Bytes(_)) => Some(bytes_json(bytes(json, old)?, new)),
        (List(old_item, _), List(new_item, size)) => {
            let zero = complete(None, new_item);
            let mut items = Vec::new();
            for item in json.as_array()? {
                items.push(convert(item, old_item, new_item).unwrap_or_else(|| zero.clone()));
            }
            if let Some(size) = size {
                items.resize(*size as usize, zero);
            }
            Some(items.into())
        }
        (Dict(..), Dict(_, is_nullable)) if json.is_null() => is_nullable.then_some(Value::Null),
        (Dict(old_keys, _), Dict(new_keys, _)) => {
            Some(convert_keys(json.as_object()?, old_keys, new_keys).into())
        }
        _ => None,
    }
}

/// Whether [`convert`] keeps all of `json`, leaving its items and keys aside.
pub(super) fn fits(json: &Value, old: &StoredType, new: &StoredType) -> bool {
    match (old, new) {
        (StoredType::List(..), StoredType::List(_, size)) => {
            let length = json.as_array().map(Vec::len);
            size.is_none_or(|size| length == Some(size as usize))
        }
        (StoredType::Dict(..), StoredType::Dict(_, is_nullable)) => *is_nullable || !json.is_null(),
        _ => {
            let Some(converted) = convert(json, old, new) else { return false };
            convert(&converted, new, old) == convert(json, old, old)
        }
    }
}

fn whole_number(json: &Value, ty: &StoredType) -> Option<i128> {
    if let Some(number) = json.as_number().and_then(Number::as_i128) {
        return Some(number);
    }
    float(json, ty).filter(|number| number.fract() == 0.0).map(|number| number as i128)
}

fn convert_keys(values: &Map<String, Value>, old: &[Key], new: &[Key]) -> Map<String, Value> {
    let mut converted = Map::new();
    for key in new {
        let Some(source) = old.iter().find(|old| Some(&old.name) == key.source.as_ref()) else {
            continue;
        };
        let value = match values.get(&source.name) {
            Some(value) => convert(value, &source.ty, &key.ty),
            None => convert_missing(source, key),
        };
        if let Some(value) = value {
            converted.insert(key.name.clone(), value);
        }
    }
    converted
}

/// What a missing `old` has read as, unless a missing `new` reads as that too.
fn convert_missing(old: &Key, new: &Key) -> Option<Value> {
    let reads_the_same = old.initial == new.initial && !old.ty.is_container();
    if reads_the_same || old.is_transient || new.label.is_retired {
        return None;
    }
    let initial = old.initial.clone().unwrap_or_else(|| old.ty.blank());
    convert(&initial, &old.ty, &new.ty)
}
