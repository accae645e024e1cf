//! Turning a stored value of one type into one of another.

use std::collections::HashMap;
use std::mem::discriminant;

use serde_json::{Map, Number, Value};

use super::scalar::{bytes, bytes_json, float, float_json};
use super::shape::{complete, map_key, oust_rivals};
use crate::descriptor::tables::{Key, StoredStruct, StoredType};
use crate::dynamic::UNKNOWN_FIELDS;

/// Converts between the types of two columns.
#[derive(Clone, Copy)]
pub(in crate::store) struct Converter<'a> {
    old_structs: &'a [StoredStruct],
    new_structs: &'a [StoredStruct],
    /// Whether each key gets the value of its namesake, and not that of its `source`.
    is_within_column: bool,
}

impl<'a> Converter<'a> {
    /// The new keys must be tied to the old ones, as a plan does.
    pub fn new(old_structs: &'a [StoredStruct], new_structs: &'a [StoredStruct]) -> Self {
        Self { old_structs, new_structs, is_within_column: false }
    }

    /// A converter from the types of one column to themselves, which drops what does not fit them.
    pub fn within(structs: &'a [StoredStruct]) -> Self {
        Self { old_structs: structs, new_structs: structs, is_within_column: true }
    }

    /// A value of the type `old` as one of the type `new`, or none if it has no place there.
    ///
    /// What fits of a container stays. A key that does not is left out, and so reads as its default.
    /// An item that does not becomes zero, so that the others keep their places.
    pub fn convert(self, json: &Value, old: &StoredType, new: &StoredType) -> Option<Value> {
        if json.is_null() {
            return new.is_nullable().then_some(Value::Null);
        }
        if let (Some(old_keys), Some(keys)) =
            (old.keys(self.old_structs), new.keys(self.new_structs))
        {
            return Some(self.convert_keys(json.as_object()?, old_keys, keys).into());
        }
        match (old.when_set(), new.when_set()) {
            (StoredType::List(old_item, _), StoredType::List(new_item, size)) => {
                let mut items = Vec::new();
                for item in json.as_array()? {
                    items.push(self.convert_or_zero(item, old_item, new_item));
                }
                if let Some(size) = size {
                    items.resize(*size as usize, complete(None, new_item, self.new_structs));
                }
                Some(items.into())
            }
            (StoredType::Map(old_key, old_value), StoredType::Map(new_key, new_value)) => {
                let mut entries = Map::new();
                for (key, value) in json.as_object()? {
                    let key = match convert_scalar(&map_key(key, old_key), old_key, new_key) {
                        Some(Value::String(text)) => text,
                        Some(other) => other.to_string(),
                        None => continue,
                    };
                    entries.entry(key).or_insert(self.convert_or_zero(value, old_value, new_value));
                }
                Some(entries.into())
            }
            (old, new) => convert_scalar(json, old, new),
        }
    }

    /// Whether [`convert`](Self::convert) keeps all of `json`, leaving its items and keys aside.
    pub fn fits(self, json: &Value, old: &StoredType, new: &StoredType) -> bool {
        if json.is_null() {
            return new.is_nullable();
        }
        if let (Some(_), Some(keys)) = (old.keys(self.old_structs), new.keys(self.new_structs)) {
            return !has_two_of_a_oneof(json, keys);
        }
        match (old.when_set(), new.when_set()) {
            (StoredType::List(..), StoredType::List(_, size)) => {
                let length = json.as_array().map(Vec::len);
                size.is_none_or(|size| length == Some(size as usize))
            }
            (StoredType::Map(..), StoredType::Map(..)) => true,
            (old, new) => {
                let Some(converted) = convert_scalar(json, old, new) else { return false };
                convert_scalar(&converted, new, old) == convert_scalar(json, old, old)
            }
        }
    }

    fn convert_or_zero(self, json: &Value, old: &StoredType, new: &StoredType) -> Value {
        self.convert(json, old, new).unwrap_or_else(|| complete(None, new, self.new_structs))
    }

    fn convert_keys(
        self,
        values: &Map<String, Value>,
        old: &[Key],
        new: &[Key],
    ) -> Map<String, Value> {
        let old_by_name: HashMap<_, _> = old.iter().map(|key| (&key.name, key)).collect();
        let mut converted = Map::new();
        for key in new {
            let source = if self.is_within_column { Some(&key.name) } else { key.source.as_ref() };
            let Some(source) = source.and_then(|name| old_by_name.get(name)) else { continue };
            let value = match values.get(&source.name) {
                Some(value) if key.label.is_retired => Some(value.clone()),
                Some(value) => self.convert(value, &source.ty, &key.ty),
                None => self.convert_missing(source, key),
            };
            let Some(value) = value else { continue };
            // As on the wire, a plain field that is zero sets no oneof.
            let is_left_out =
                key.oneof.is_some() && !source.ty.is_optional() && is_zero(&value, key);
            let is_unset = value.is_null() && key.ty.is_optional();
            if !is_left_out && !is_unset {
                converted.insert(key.name.clone(), value);
            }
        }
        oust_rivals(&mut converted, new);
        if let Some(unknown) = values.get(UNKNOWN_FIELDS) {
            converted.insert(UNKNOWN_FIELDS.into(), unknown.clone());
        }
        converted
    }

    /// What a missing `old` has read as, unless a missing `new` reads as that too.
    fn convert_missing(self, old: &Key, new: &Key) -> Option<Value> {
        let is_plain = !old.ty.is_container() && !matches!(old.ty, StoredType::Enum(_));
        let is_alike = discriminant(&old.ty) == discriminant(&new.ty);
        let reads_the_same = old.initial == new.initial && is_plain && is_alike;
        if reads_the_same || self.is_within_column || old.is_transient || new.label.is_retired {
            return None;
        }
        let initial = old.initial.clone().unwrap_or_else(|| old.ty.blank());
        self.convert(&initial, &old.ty, &new.ty)
    }
}

fn is_zero(json: &Value, key: &Key) -> bool {
    *json == key.ty.when_set().blank()
}

/// Whether the old `json` sets two fields that are members of one oneof of the new `keys`.
fn has_two_of_a_oneof(json: &Value, keys: &[Key]) -> bool {
    let mut members = Map::new();
    for key in keys.iter().filter(|key| key.oneof.is_some()) {
        if let Some(value) = key.source.as_ref().and_then(|source| json.get(source)) {
            members.insert(key.name.clone(), value.clone());
        }
    }
    let count = members.len();
    oust_rivals(&mut members, keys);
    members.len() < count
}

fn convert_scalar(json: &Value, old: &StoredType, new: &StoredType) -> Option<Value> {
    use StoredType::{Bool, ByteString, Bytes, Double, Enum, Float, Integer, Row, Text};
    match (old, new) {
        // An id means nothing in another entity's table.
        (Row(old_entity), Row(entity)) if old_entity != entity => (*json == 0).then(|| 0.into()),
        (Integer(..) | Row(_), Row(_)) => json.as_i64().map(Value::from),
        (_, Integer(min, max)) => {
            let number = whole_number(json, old)?;
            if number < i128::from(*min) || number > i128::from(*max) {
                return None;
            }
            Number::from_i128(number).map(Value::from)
        }
        (Integer(..) | Bool | Enum(_), Bool) => Some((whole_number(json, old)? != 0).into()),
        (Integer(..) | Bool | Enum(_), Enum(items)) => {
            items.to_json(whole_number(json, old)?.try_into().ok()?)
        }
        (Integer(..) | Float | Double, Double) => float(json, old).map(float_json),
        (Integer(..) | Float | Double, Float) => {
            let number = float(json, old)?;
            let rounded = number as f32;
            (rounded.is_finite() == number.is_finite()).then(|| float_json(rounded.into()))
        }
        (_, Text(_)) => String::from_utf8(bytes(json, old)?).ok().map(Value::from),
        (_, ByteString(_) | Bytes(_)) => Some(bytes_json(bytes(json, old)?, new)),
        _ => None,
    }
}

fn whole_number(json: &Value, ty: &StoredType) -> Option<i128> {
    use StoredType::{Bool, Double, Enum, Float, Integer, Row};
    match ty {
        Bool => json.as_bool().map(i128::from),
        Enum(items) => items.number(json).map(i128::from),
        Integer(..) | Row(_) | Float | Double => {
            if let Some(number) = json.as_number().and_then(Number::as_i128) {
                return Some(number);
            }
            float(json, ty).filter(|number| number.fract() == 0.0).map(|number| number as i128)
        }
        _ => None,
    }
}
