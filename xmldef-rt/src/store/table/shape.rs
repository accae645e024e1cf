//! The shape of stored JSON: its depth, its keys and its oneofs.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::Limits;
use crate::descriptor::tables::{Key, StoredStruct, StoredType};

/// Each message on the wire is at most a list and an object.
const MAX_DEPTH: usize = 2 * (Limits::DEFAULT.max_depth as usize + 1);

/// Reads stored JSON, which can be deeper than serde_json allows by itself.
pub(super) fn parse(text: &str) -> Option<Value> {
    let mut depth: usize = 0;
    let mut is_in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string && depth == MAX_DEPTH => return None,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    let json = Value::deserialize(&mut deserializer).ok()?;
    deserializer.end().ok().map(|()| json)
}

/// Leaves each oneof only the last of its members that are set, as a decoder does.
pub(super) fn oust_rivals(values: &mut Map<String, Value>, keys: &[Key]) {
    let mut set_oneofs = HashSet::new();
    for key in keys.iter().rev().filter(|key| !key.label.is_retired) {
        if let Some(oneof) = &key.oneof
            && values.get(&key.name).is_some_and(|value| !value.is_null())
            && !set_oneofs.insert(oneof)
        {
            values.remove(&key.name);
        }
    }
}

/// Whether another member of the oneof of `key` is set.
pub(super) fn has_rival(values: &Map<String, Value>, key: &Key, keys: &[Key]) -> bool {
    let is_rival = |other: &Key| other.oneof == key.oneof && values.contains_key(&other.name);
    key.oneof.is_some() && keys.iter().any(is_rival)
}

/// Whether it is a struct whose live values hold their unknown fields.
pub(super) fn keeps_unknown(ty: &StoredType, structs: &[StoredStruct]) -> bool {
    matches!(ty.when_set(), StoredType::Struct(at) if structs[*at].keeps_unknown)
}

/// `json` with a value for every key that is in use. With none, it is the zero of `ty`, in which
/// the fields of a struct have their defaults.
pub(in crate::store) fn complete(
    json: Option<&Value>,
    ty: &StoredType,
    structs: &[StoredStruct],
) -> Value {
    match (ty.when_set(), json) {
        (_, None) if ty.is_nullable() => Value::Null,
        (StoredType::List(item_type, _), Some(Value::Array(items))) => {
            items.iter().map(|item| complete(Some(item), item_type, structs)).collect()
        }
        (StoredType::List(item_type, Some(size)), None) => {
            vec![complete(None, item_type, structs); *size as usize].into()
        }
        (_, None | Some(Value::Object(_))) if let Some(keys) = ty.keys(structs) => {
            let mut values = Map::new();
            for key in keys.iter().filter(|key| !key.label.is_retired) {
                let default = key.initial.as_ref().filter(|_| key.label.id.is_some());
                let value = json.and_then(|dict| dict.get(&key.name)).or(default);
                if value.is_some() || !key.ty.is_optional() {
                    values.insert(key.name.clone(), complete(value, &key.ty, structs));
                }
            }
            values.into()
        }
        (_, Some(json)) => json.clone(),
        (_, None) => ty.blank(),
    }
}

/// The value for which a key of a JSON object stands, in a map whose keys are of `ty`.
pub(in crate::store) fn map_key(key: &str, ty: &StoredType) -> Value {
    match ty {
        StoredType::Text(_) | StoredType::Enum(_) => key.into(),
        _ => serde_json::from_str(key).unwrap_or(Value::Null),
    }
}
