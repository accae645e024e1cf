//! Between the JSON of a live property and the JSON that is stored.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::value::bytes;
use crate::descriptor::storage::Form;
use crate::error::Located;
use crate::store::error::{Result, StoreError};

/// Drops the keys that are not stored, and checks each `DatabaseLength` and `size`.
pub(in crate::store) fn prepare(json: &mut Value, form: &Form) -> Result {
    let (limit, length, unit) = match (form, &mut *json) {
        (Form::Text(Some(limit)), Value::String(text)) => {
            (limit, text.chars().count(), "characters")
        }
        (Form::ByteString(Some(limit)) | Form::Bytes(Some(limit)), json) => {
            (limit, bytes(json, form).map_or(0, |bytes| bytes.len()), "bytes")
        }
        (Form::List(item, size), Value::Array(items)) => {
            if let Some(size) = size.filter(|size| *size as usize != items.len()) {
                return Err(StoreError::refused(format_args!(
                    "it needs {size} items, not {}",
                    items.len()
                )));
            }
            let mut items = items.iter_mut().enumerate();
            return items
                .try_for_each(|(at, json)| prepare(json, item).map_err(|error| error.at(&at)));
        }
        (Form::Dict(keys, _), Value::Object(values)) => {
            for key in keys {
                if key.label.is_retired {
                    values.remove(&key.name);
                } else if let Some(json) = values.get_mut(&key.name) {
                    prepare(json, &key.form).map_err(|error| error.within(&key.name))?;
                }
            }
            return Ok(());
        }
        _ => return Ok(()),
    };
    match length > *limit as usize {
        true => Err(StoreError::refused(format_args!(
            "its DatabaseLength is {limit}, and it has {length} {unit}"
        ))),
        false => Ok(()),
    }
}

/// Drops the values of retired keys, and gives each key that has no value its initial one.
///
/// Says whether it dropped any.
pub(in crate::store) fn restore(json: &mut Value, form: &Form) -> bool {
    match (form, json) {
        (Form::List(item, _), Value::Array(items)) => {
            items.iter_mut().fold(false, |any, json| restore(json, item) | any)
        }
        (Form::Dict(keys, _), Value::Object(values)) => keys.iter().fold(false, |any, key| {
            let has_dropped = match values.get_mut(&key.name) {
                Some(_) if key.label.is_retired => values.remove(&key.name).is_some(),
                Some(json) => return restore(json, &key.form) | any,
                None => false,
            };
            if let Some(initial) =
                key.initial.as_ref().filter(|_| !key.label.is_retired || key.is_transient)
            {
                values.insert(key.name.clone(), initial.clone());
            }
            has_dropped | any
        }),
        _ => false,
    }
}

/// Copies the values of retired keys from `old`, which was stored before, into `new`.
pub(in crate::store) fn carry(old: &Value, new: &mut Value, form: &Form) {
    match (form, old, new) {
        (Form::Dict(keys, _), Value::Object(old), Value::Object(new)) => {
            for (key, old) in keys.iter().filter_map(|key| Some((key, old.get(&key.name)?))) {
                match new.get_mut(&key.name) {
                    Some(new) => carry(old, new, &key.form),
                    None if key.label.is_retired => drop(new.insert(key.name.clone(), old.clone())),
                    None => {}
                }
            }
        }
        (Form::List(item, _), Value::Array(old), Value::Array(new)) => carry_items(old, new, item),
        _ => {}
    }
}

/// An item continues the old one that is equal to it or, failing that, one with the
/// same first key. Its place says nothing: the list may have been sorted.
fn carry_items(old: &[Value], new: &mut [Value], form: &Form) {
    let old_in_use = Vec::from_iter(old.iter().map(|json| in_use(json, form)));
    let mut is_free = vec![true; old.len()];
    let mut unmatched = Vec::from_iter(new.iter_mut().map(|json| (in_use(json, form), json)));
    for likeness in [whole, first_key] {
        let mut alike: HashMap<&Value, VecDeque<usize>> = HashMap::new();
        for (at, in_use) in old_in_use.iter().enumerate().filter(|(at, _)| is_free[*at]) {
            alike.entry(likeness(in_use, form)).or_default().push_back(at);
        }
        unmatched.retain_mut(|(in_use, json)| {
            let found = alike.get_mut(likeness(in_use, form)).and_then(VecDeque::pop_front);
            let Some(at) = found else { return true };
            is_free[at] = false;
            carry(&old[at], json, form);
            false
        });
    }
}

fn in_use(json: &Value, form: &Form) -> Value {
    let mut json = complete(Some(json), form);
    restore(&mut json, form);
    json
}

fn whole<'a>(json: &'a Value, _: &Form) -> &'a Value {
    json
}

fn first_key<'a>(json: &'a Value, form: &Form) -> &'a Value {
    let Form::Dict(keys, _) = form else { return &Value::Null };
    keys.iter().find(|key| !key.label.is_retired).map_or(&Value::Null, |key| &json[&key.name])
}

/// `json` with a value for every key that is in use. With none, it is the zero of `form`.
pub(in crate::store) fn complete(json: Option<&Value>, form: &Form) -> Value {
    match (form, json) {
        (Form::List(item, _), Some(Value::Array(items))) => {
            items.iter().map(|it| complete(Some(it), item)).collect()
        }
        (Form::Dict(_, true), None) => Value::Null,
        (Form::Dict(keys, _), None | Some(Value::Object(_))) => {
            let keys = keys.iter().filter(|key| !key.label.is_retired);
            keys.map(|key| (&key.name, complete(json.and_then(|it| it.get(&key.name)), &key.form)))
                .collect()
        }
        (_, Some(json)) => json.clone(),
        (Form::Integer(..), None) => 0.into(),
        (Form::Float | Form::Double, None) => 0.0.into(),
        (Form::List(..), None) => Value::Array(Vec::new()),
        (Form::Text(_) | Form::ByteString(_) | Form::Bytes(_), None) => "".into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::descriptor::storage::{Key, Label};

    #[test]
    fn an_equal_item_goes_before_one_with_the_same_first_key() {
        let keys = ["id", "count", "luck"].map(|name| Key {
            name: name.into(),
            label: Label { is_retired: name == "luck", ..Label::new(name, None, &[]) },
            form: Form::Integer(0, 255),
            is_transient: false,
            initial: None,
        });
        let form = Form::List(Form::Dict(keys.into(), false).into(), None);
        let old = json!([{ "id": 1, "luck": 5 }, { "id": 1, "count": 2, "luck": 6 }]);
        let mut new =
            json!([{ "id": 2, "count": 0 }, { "id": 1, "count": 9 }, { "id": 1, "count": 0 }]);
        carry(&old, &mut new, &form);
        assert_eq!(json!([new[0]["luck"], new[1]["luck"], new[2]["luck"]]), json!([null, 6, 5]));
    }
}
