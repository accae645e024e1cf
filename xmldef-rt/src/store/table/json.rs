//! Between the JSON of a live property and the JSON that is stored.

use serde_json::{Map, Value};

use super::shape::{keeps_unknown, oust_rivals};
use super::unknown;
use crate::base::error::Located;
use crate::descriptor::tables::{Column, Key, StoredEnum, StoredStruct, StoredType};
use crate::dynamic::UNKNOWN_FIELDS;
use crate::store::error::{Result, StoreError};

/// Drops the keys that are not stored, names what a later release has added, and checks each `size`.
pub(super) fn prepare(json: &mut Value, ty: &StoredType, structs: &[StoredStruct]) -> Result {
    match (ty.when_set(), json) {
        (StoredType::List(item_type, size), Value::Array(items)) => {
            if let Some(size) = size.filter(|size| *size as usize != items.len()) {
                let reason = format!("it needs {size} items, not {}", items.len());
                return Err(StoreError::refused(reason));
            }
            for (at, item) in items.iter_mut().enumerate() {
                prepare(item, item_type, structs).map_err(|error| error.at(&at))?;
            }
        }
        (StoredType::Map(key_type, value_type), Value::Object(entries)) => {
            for (key, value) in entries.iter_mut() {
                prepare(value, value_type, structs).map_err(|error| error.at(key))?;
            }
            for (number, name) in later_items(key_type) {
                rename(entries, &number.to_string(), name);
            }
        }
        (StoredType::Enum(items), json) => name_later_item(json, items),
        (_, Value::Object(values)) if let Some(keys) = ty.keys(structs) => {
            for key in keys {
                if key.label.is_retired {
                    values.remove(&key.name);
                } else if let Some(value) = values.get_mut(&key.name) {
                    prepare(value, &key.ty, structs).map_err(|error| error.within(&key.name))?;
                }
            }
            unknown::take_out_later_fields(values, keys, structs);
        }
        _ => {}
    }
    Ok(())
}

/// Whether [`prepare`] leaves each value of `column` as it is, unless that has unknown fields.
pub(super) fn needs_no_preparing(column: &Column) -> bool {
    is_plain(&column.ty) && column.structs.iter().all(|body| are_plain(&body.keys))
}

/// It does not enter a struct.
fn is_plain(ty: &StoredType) -> bool {
    match ty.when_set() {
        StoredType::List(item_type, size) => size.is_none() && is_plain(item_type),
        StoredType::Map(key_type, value_type) => is_plain(key_type) && is_plain(value_type),
        StoredType::Dict(keys, _) => are_plain(keys),
        other => later_items(other).is_empty(),
    }
}

fn are_plain(keys: &[Key]) -> bool {
    keys.iter().all(|key| !key.label.is_retired && is_plain(&key.ty))
}

/// Drops the values of retired keys, and gives each key that has no value its initial one.
///
/// Says whether it dropped any.
pub(super) fn restore(json: &mut Value, ty: &StoredType, structs: &[StoredStruct]) -> bool {
    let mut has_dropped = false;
    match (ty.when_set(), json) {
        (StoredType::List(item_type, _), Value::Array(items)) => {
            for item in items {
                has_dropped |= restore(item, item_type, structs);
            }
        }
        (StoredType::Map(key_type, value_type), Value::Object(entries)) => {
            for value in entries.values_mut() {
                has_dropped |= restore(value, value_type, structs);
            }
            for (number, name) in later_items(key_type) {
                rename(entries, name, &number.to_string());
            }
        }
        (StoredType::Enum(items), json) => {
            if let Some((number, _)) = items.later_items.iter().find(|(_, name)| *json == **name) {
                *json = (*number).into();
            }
        }
        (_, Value::Object(values)) if let Some(keys) = ty.keys(structs) => {
            if keeps_unknown(ty, structs) {
                unknown::put_in_later_fields(values, keys);
            } else {
                has_dropped |= values.remove(UNKNOWN_FIELDS).is_some();
            }
            for key in keys {
                has_dropped |= restore_key(values, key, structs);
            }
            oust_rivals(values, keys);
        }
        _ => {}
    }
    has_dropped
}

fn restore_key(values: &mut Map<String, Value>, key: &Key, structs: &[StoredStruct]) -> bool {
    // Entities are numbered anew after a restart, so a stored address could name a stranger.
    if key.is_address {
        values.insert(key.name.clone(), 0.into());
        return false;
    }
    if !key.label.is_retired
        && let Some(value) = values.get_mut(&key.name)
    {
        return restore(value, &key.ty, structs);
    }
    let has_dropped = values.remove(&key.name).is_some();
    let is_declared = !key.label.is_retired || key.is_transient;
    if is_declared && let Some(initial) = &key.initial {
        // It may be older than some of its own keys.
        let mut initial = initial.clone();
        if !key.is_transient {
            restore(&mut initial, &key.ty, structs);
        }
        values.insert(key.name.clone(), initial);
    }
    has_dropped
}

fn later_items(ty: &StoredType) -> &[(i32, String)] {
    if let StoredType::Enum(items) = ty { &items.later_items } else { &[] }
}

fn name_later_item(json: &mut Value, items: &StoredEnum) {
    if let Some((_, name)) = items.later_items.iter().find(|(number, _)| *json == *number) {
        *json = name.as_str().into();
    }
}

fn rename(entries: &mut Map<String, Value>, from: &str, to: &str) {
    if let Some(value) = entries.remove(from) {
        entries.insert(to.into(), value);
    }
}
