//! Keeping the stored values of keys that live values do not have.

use std::collections::{HashMap, VecDeque};

use serde_json::{Map, Value};

use super::json::restore;
use super::shape::{complete, has_rival, keeps_unknown};
use crate::descriptor::tables::{Key, StoredStruct, StoredType};
use crate::dynamic::UNKNOWN_FIELDS;

/// Copies the values of retired keys from `old`, which was stored before, into `new`.
pub(super) fn carry(old: &Value, new: &mut Value, ty: &StoredType, structs: &[StoredStruct]) {
    match (ty.when_set(), old, new) {
        (StoredType::List(item_type, _), Value::Array(old), Value::Array(new)) => {
            carry_items(old, new, item_type, structs);
        }
        (StoredType::Map(_, value_type), Value::Object(old), Value::Object(new)) => {
            for (key, value) in new {
                if let Some(old_value) = old.get(key) {
                    carry(old_value, value, value_type, structs);
                }
            }
        }
        (_, Value::Object(old), Value::Object(new)) if let Some(keys) = ty.keys(structs) => {
            carry_keys(old, new, keys, structs);
            if let Some(unknown) = old.get(UNKNOWN_FIELDS).filter(|_| !keeps_unknown(ty, structs)) {
                new.insert(UNKNOWN_FIELDS.into(), unknown.clone());
            }
        }
        _ => {}
    }
}

fn carry_keys(
    old: &Map<String, Value>,
    new: &mut Map<String, Value>,
    keys: &[Key],
    structs: &[StoredStruct],
) {
    for key in keys.iter().filter(|key| !key.is_later) {
        let Some(old_value) = old.get(&key.name) else { continue };
        if let Some(new_value) = new.get_mut(&key.name) {
            carry(old_value, new_value, &key.ty, structs);
        } else if key.label.is_retired && !has_rival(new, key, keys) {
            new.insert(key.name.clone(), old_value.clone());
        }
    }
}

/// An item continues the old one that is equal to it or, failing that, one with the
/// same first key. Its place says nothing: the list may have been sorted.
fn carry_items(old: &[Value], new: &mut [Value], ty: &StoredType, structs: &[StoredStruct]) {
    let in_use = |item: &Value| {
        let mut json = complete(Some(item), ty, structs);
        restore(&mut json, ty, structs);
        json
    };
    let first_key = ty.keys(structs).and_then(|keys| keys.iter().find(|key| !key.label.is_retired));
    let old_in_use = Vec::from_iter(old.iter().map(in_use));
    let mut is_free = vec![true; old.len()];
    let mut unmatched = Vec::from_iter(new.iter_mut().map(|item| (in_use(item), item)));
    for likeness in [Likeness::Whole, Likeness::FirstKey(first_key)] {
        let mut alike: HashMap<&Value, VecDeque<usize>> = HashMap::new();
        for (at, item) in old_in_use.iter().enumerate().filter(|(at, _)| is_free[*at]) {
            alike.entry(likeness.of(item)).or_default().push_back(at);
        }
        unmatched.retain_mut(|(in_use, item)| {
            let found = alike.get_mut(likeness.of(in_use)).and_then(VecDeque::pop_front);
            let Some(at) = found else { return true };
            is_free[at] = false;
            carry(&old[at], item, ty, structs);
            false
        });
    }
}

/// What two items must have in common.
enum Likeness<'a> {
    Whole,
    FirstKey(Option<&'a Key>),
}

impl Likeness<'_> {
    fn of<'a>(&self, item: &'a Value) -> &'a Value {
        match self {
            Self::Whole => item,
            Self::FirstKey(Some(key)) => &item[&key.name],
            Self::FirstKey(None) => &Value::Null,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::descriptor::tables::Label;

    #[test]
    fn an_equal_item_goes_before_one_with_the_same_first_key() {
        let keys = ["id", "count", "luck"].map(|name| {
            let label = Label { is_retired: name == "luck", ..Label::new(name, None, &[]) };
            Key::new(label, StoredType::Integer(0, 255))
        });
        let ty = StoredType::List(StoredType::Dict(keys.into(), false).into(), None);
        let old = json!([{ "id": 1, "luck": 5 }, { "id": 1, "count": 2, "luck": 6 }]);
        let mut new =
            json!([{ "id": 2, "count": 0 }, { "id": 1, "count": 9 }, { "id": 1, "count": 0 }]);
        carry(&old, &mut new, &ty, &[]);
        assert_eq!(json!([new[0]["luck"], new[1]["luck"], new[2]["luck"]]), json!([null, 6, 5]));
    }
}
