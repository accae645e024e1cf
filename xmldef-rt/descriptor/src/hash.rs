//! Hashes of meaning alone.
//!
//! A declaration is hashed as its JSON, less the keys that carry no meaning and
//! with type ids replaced by names. A key for a feature is absent unless the
//! feature is used, so a later xmldef gives an old schema the same hashes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use hmac_sha256::Hash as Sha256;
use serde_json::{Value, json};

use crate::model::{Definition, Field, Type};
use crate::order::Order;

/// `callers` is the server's own policy, which no peer and no stored byte depends on.
const WITHOUT_MEANING: &[&str] =
    &["callers", "declared_in", "doc", "hash", "method_id", "module_id", "parent_files", "type_id"];

/// The key under which the keys are the user's own, and mean nothing to us.
const USER_DATA: &str = "initial";

/// Hashes the declarations of one descriptor.
pub struct Hasher {
    type_names: HashMap<u32, String>,
}

/// The hashes that one type would have under other names.
pub(crate) struct Renamer {
    before_name: String,
    after_name: String,
}

impl Hasher {
    /// A hasher for declarations that name only `types`.
    pub fn new(types: &[Type]) -> Self {
        let mut type_names = HashMap::new();
        for ty in types {
            type_names.insert(ty.type_id, ty.full_name.clone());
        }
        Self { type_names }
    }

    /// The SHA-256 of `meaning`, in hex.
    pub fn digest(&self, meaning: &Value) -> String {
        hex::encode(Sha256::hash(self.canonical(meaning).as_bytes()))
    }

    /// What [`Type::hash`] must be.
    pub fn type_hash(&self, ty: &Type) -> String {
        self.digest(&json!({ "type": with_numbered_arguments(ty) }))
    }

    pub(crate) fn renamer(&self, ty: &Type) -> Renamer {
        let text = self.canonical(&json!({ "type": with_numbered_arguments(ty) }));
        // Only `alias`, `client_visibility` and `enum` sort before it, and a struct has just the second.
        let (before, after) = text.split_once(&spelled(&ty.full_name)).unwrap_or_default();
        Renamer { before_name: before.into(), after_name: after.into() }
    }

    fn canonical(&self, meaning: &Value) -> String {
        let mut text = String::new();
        write_canonical(meaning, Some(&self.type_names), &mut text);
        text
    }
}

impl Renamer {
    pub fn hash(&self, full_name: &str) -> String {
        let mut hash = Sha256::new();
        hash.update(&self.before_name);
        hash.update(spelled(full_name));
        hash.update(&self.after_name);
        hex::encode(hash.finalize())
    }
}

/// `ty` as it would be if no `<Arg>` had a name.
fn with_numbered_arguments(ty: &Type) -> Cow<'_, Type> {
    let is_named =
        |field: &Field| field.entity.as_ref().is_some_and(|more| more.hashed_as.is_some());
    if !ty.fields().iter().any(is_named) {
        return Cow::Borrowed(ty);
    }
    let mut numbered = ty.clone();
    if let Definition::Struct(body) = &mut numbered.definition {
        for field in &mut body.fields {
            if let Some(name) = field.entity.as_mut().and_then(|more| more.hashed_as.take()) {
                field.name = name;
            }
        }
    }
    Cow::Owned(numbered)
}

/// Not JSON text, whose key order and float digits vary with serde_json's version and features.
/// There are no `type_names` inside the user's data.
fn write_canonical(value: &Value, type_names: Option<&HashMap<u32, String>>, out: &mut String) {
    match value {
        Value::Null => out.push('~'),
        Value::Bool(value) => out.push(if *value { 'T' } else { 'F' }),
        Value::Number(number) => {
            let written = match number.as_i128() {
                Some(integer) => write!(out, "i{integer};"),
                None => write!(out, "f{:x};", number.as_f64().unwrap_or_default().to_bits()),
            };
            written.expect("a string takes any text");
        }
        Value::String(text) => *out += &spelled(text),
        Value::Array(items) => {
            out.push('[');
            for item in items {
                write_canonical(item, type_names, out);
            }
            out.push(']');
        }
        Value::Object(object) => {
            let mut entries = Vec::with_capacity(object.len());
            for (key, value) in object {
                if type_names.is_none() || !WITHOUT_MEANING.contains(&key.as_str()) {
                    entries.push((key, value));
                }
            }
            entries.order_by_key(|(key, _)| *key);
            out.push('{');
            for (key, value) in entries {
                *out += &spelled(key);
                let type_id = value.as_u64().filter(|_| key.ends_with("_type_id"));
                match type_id.and_then(|type_id| type_names?.get(&type_id.try_into().ok()?)) {
                    Some(name) => *out += &spelled(name),
                    None => write_canonical(value, type_names.filter(|_| key != USER_DATA), out),
                }
            }
            out.push('}');
        }
    }
}

fn spelled(text: &str) -> String {
    format!("s{}:{text}", text.len())
}
