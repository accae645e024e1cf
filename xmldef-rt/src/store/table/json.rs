//! Between the JSON of a live property and the JSON that is stored.

use std::collections::{HashMap, VecDeque};

use serde_json::{Map, Value};

use crate::base::error::Located;
use crate::descriptor::tables::{Key, StoredType};
use crate::store::error::{Result, StoreError};

/// Drops the keys that are not stored, and checks each `size`.
pub(in crate::store) fn prepare(json: &mut Value, ty: &StoredType) -> Result {
    match (ty, json) {
        (StoredType::List(item_type, size), Value::Array(items)) => {
            if let Some(size) = size.filter(|size| *size as usize != items.len()) {
                let reason = format!("it needs {size} items, not {}", items.len());
                return Err(StoreError::refused(reason));
            }
            for (at, item) in items.iter_mut().enumerate() {
                prepare(item, item_type).map_err(|error| error.at(&at))?;
            }
        }
        (StoredType::Dict(keys, _), Value::Object(values)) => {
            for key in keys {
                if key.label.is_retired {
                    values.remove(&key.name);
                } else if let Some(value) = values.get_mut(&key.name) {
                    prepare(value, &key.ty).map_err(|error| error.within(&key.name))?;
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// Drops the values of retired keys, and gives each key that has no value its initial one.
///
/// Says whether it dropped any.
pub(super) fn restore(json: &mut Value, ty: &StoredType) -> bool {
    let mut has_dropped = false;
    match (ty, json) {
        (StoredType::List(item_type, _), Value::Array(items)) => {
            for item in items {
                has_dropped |= restore(item, item_type);
            }
        }
        (StoredType::Dict(keys, _), Value::Object(values)) => {
            for key in keys {
                has_dropped |= restore_key(values, key);
            }
        }
        _ => {}
    }
    has_dropped
}

fn restore_key(values: &mut Map<String, Value>, key: &Key) -> bool {
    // Entities are numbered anew after a restart, so a stored address could name a stranger.
    if key.is_address {
        values.insert(key.name.clone(), 0.into());
        return false;
    }
    if !key.label.is_retired
        && let Some(value) = values.get_mut(&key.name)
    {
        return restore(value, &key.ty);
    }
    let has_dropped = values.remove(&key.name).is_some();
    let is_declared = !key.label.is_retired || key.is_transient;
    if is_declared && let Some(initial) = &key.initial {
        // It may be older than some of its own keys.
        let mut initial = initial.clone();
        if !key.is_transient {
            restore(&mut initial, &key.ty);
        }
        values.insert(key.name.clone(), initial);
    }
    has_dropped
}

/// Copies the values of retired keys from `old`, which was stored before, into `new`.
pub(super) fn carry(old: &Value, new: &mut Value, ty: &StoredType) {
    match (ty, old, new) {
        (StoredType::Dict(keys, _), Value::Object(old), Value::Object(new)) => {
            for key in keys {
                let Some(old_value) = old.get(&key.name) else { continue };
                if let Some(new_value) = new.get_mut(&key.name) {
                    carry(old_value, new_value, &key.ty);
                } else if key.label.is_retired {
                    new.insert(key.name.clone(), old_value.clone());
                }
            }
        }
        (StoredType::List(item_type, _), Value::Array(old), Value::Array(new)) => {
            carry_items(old, new, item_type);
        }
        _ => {}
    }
}

/// An item continues the old one that is equal to it or, failing that, one with the
/// same first key. Its place says nothing: the list may have been sorted.
fn carry_items(old: &[Value], new: &mut [Value], ty: &StoredType) {
    let old_in_use = Vec::from_iter(old.iter().map(|item| in_use(item, ty)));
    let mut is_free = vec![true; old.len()];
    let mut unmatched = Vec::from_iter(new.iter_mut().map(|item| (in_use(item, ty), item)));
    for likeness in [whole, first_key] {
        let mut alike: HashMap<&Value, VecDeque<usize>> = HashMap::new();
        for (at, in_use) in old_in_use.iter().enumerate().filter(|(at, _)| is_free[*at]) {
            alike.entry(likeness(in_use, ty)).or_default().push_back(at);
        }
        unmatched.retain_mut(|(in_use, item)| {
            let found = alike.get_mut(likeness(in_use, ty)).and_then(VecDeque::pop_front);
            let Some(at) = found else { return true };
            is_free[at] = false;
            carry(&old[at], item, ty);
            false
        });
    }
}

fn in_use(json: &Value, ty: &StoredType) -> Value {
    let mut json = complete(Some(json), ty);
    restore(&mut json, ty);
    json
}

fn whole<'a>(json: &'a Value, _: &StoredType) -> &'a Value {
    json
}

fn first_key<'a>(json: &'a Value, ty: &StoredType) -> &'a Value {
    let StoredType::Dict(keys, _) = ty else { return &Value::Null };
    keys.iter().find(|key| !key.label.is_retired).map_or(&Value::Null, |key| &json[&key.name])
}

/// `json` with a value for every key that is in use. With none, it is the zero of `ty`.
pub(in crate::store) fn complete(json: Option<&Value>, ty: &StoredType) -> Value {
    match (ty, json) {
        (StoredType::List(item_type, _), Some(Value::Array(items))) => {
            items.iter().map(|item| complete(Some(item), item_type)).collect()
        }
        (StoredType::Dict(_, true), None) => Value::Null,
        (StoredType::Dict(keys, _), None | Some(Value::Object(_))) => {
            let mut values = Map::new();
            for key in keys.iter().filter(|key| !key.label.is_retired) {
                let value = json.and_then(|dict| dict.get(&key.name));
                values.insert(key.name.clone(), complete(value, &key.ty));
            }
            values.into()
        }
        (_, Some(json)) => json.clone(),
        (StoredType::Integer(..), None) => 0.into(),
        (StoredType::Float | StoredType::Double, None) => 0.0.into(),
        (StoredType::List(item_type, size), None) => {
            vec![complete(None, item_type); size.unwrap_or(0) as usize].into()
        }
        (StoredType::Text(_) | StoredType::ByteString(_) | StoredType::Bytes(_), None) => "".into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::descriptor::tables::Label;

    #[test]
    fn an_equal_item_goes_before_one_with_the_same_first_key() {
        let keys = ["id", "count", "luck"].map(|name| Key {
            name: name.into(),
            label: Label { is_retired: name == "luck", ..Label::new(name, None, &[]) },
            ty: StoredType::Integer(0, 255),
            is_transient: false,
            initial: None,
            is_address: false,
            source: None,
        });
        let ty = StoredType::List(StoredType::Dict(keys.into(), false).into(), None);
        let old = json!([{ "id": 1, "luck": 5 }, { "id": 1, "count": 2, "luck": 6 }]);
        let mut new =
            json!([{ "id": 2, "count": 0 }, { "id": 1, "count": 9 }, { "id": 1, "count": 0 }]);
        carry(&old, &mut new, &ty);
        assert_eq!(json!([new[0]["luck"], new[1]["luck"], new[2]["luck"]]), json!([null, 6, 5]));
    }
}
