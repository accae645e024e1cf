//! Hashes of meaning alone.
//!
//! A declaration is hashed as its JSON, less the keys that carry no meaning and
//! with type ids replaced by names. A key for a feature is absent unless the
//! feature is used, so a later xmldef gives an old schema the same hashes.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Value, json};
use xmldef_descriptor::{Definition, Descriptor, Entities, Field, Type};

use crate::source::Order;
use crate::source::sha256;

/// `callers` is the server's own policy, which no peer and no stored byte depends on.
const WITHOUT_MEANING: &[&str] = &["callers", "doc", "hash", "method_id", "module_id", "type_id"];

/// The key under which the keys are the user's own, and mean nothing to us.
const USER_DATA: &str = "initial";

pub(super) fn fill(descriptor: &mut Descriptor) {
    let names: HashMap<_, _> =
        descriptor.types.iter().map(|ty| (u64::from(ty.type_id), ty.full_name.clone())).collect();
    let schema_names: HashMap<_, _> =
        descriptor.routes.iter().map(|route| (route.route_id, &route.schema_name)).collect();
    let mut members: HashMap<u32, Vec<String>> = HashMap::new();

    for ty in &mut descriptor.types {
        ty.hash = digest(&json!({ "type": with_numbered_arguments(ty) }), &names);
        members.entry(ty.module_id).or_default().push(ty.hash.clone());
    }
    for method in &mut descriptor.methods {
        method.hash =
            digest(&json!({ "method": method, "schema": schema_names[&method.route_id] }), &names);
        members.entry(method.module_id).or_default().push(method.hash.clone());
    }
    for module in &mut descriptor.modules {
        let mut members = members.remove(&module.module_id).unwrap_or_default();
        if let Some(entities) =
            descriptor.entities.as_ref().filter(|_| module.name == Entities::MODULE)
        {
            // The engine's tables follow from the rest.
            let meaning = json!([entities.dialect, entities.wide_counts, entities.definitions]);
            members.push(digest(&meaning, &names));
            if !entities.retired.is_empty() {
                members.push(digest(&json!({ "retired": entities.retired }), &names));
            }
        }
        members.order();
        let meaning = json!({ "module": module.name, "members": members, "reserved": module.reserved_route_ids });
        module.hash = digest(&meaning, &names);
    }
    let mut modules: Vec<_> = descriptor.modules.iter().map(|module| &module.hash).collect();
    modules.order();
    let meaning = json!({ "package": descriptor.package.id, "modules": modules });
    descriptor.package.schema_root_hash = digest(&meaning, &names);
}

/// `ty` as it would be if no `<Arg>` had a name.
fn with_numbered_arguments(ty: &Type) -> Cow<'_, Type> {
    let is_named =
        |field: &Field| field.entity.as_ref().is_some_and(|more| more.hashed_as.is_some());
    if !matches!(&ty.definition, Definition::Struct(body) if body.fields.iter().any(is_named)) {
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

fn digest(meaning: &Value, type_names: &HashMap<u64, String>) -> String {
    let mut text = String::new();
    write_canonical(meaning, Some(type_names), &mut text);
    sha256(text.as_bytes())
}

/// Not JSON text, whose key order and float digits vary with serde_json's version and features.
/// There are no `type_names` inside the user's data.
fn write_canonical(value: &Value, type_names: Option<&HashMap<u64, String>>, out: &mut String) {
    match value {
        Value::Null => out.push('~'),
        Value::Bool(value) => out.push(if *value { 'T' } else { 'F' }),
        Value::Number(number) => match number.as_i128() {
            Some(integer) => *out += &format!("i{integer};"),
            None => *out += &format!("f{:x};", number.as_f64().unwrap_or_default().to_bits()),
        },
        Value::String(text) => write_text(text, out),
        Value::Array(items) => {
            out.push('[');
            for item in items {
                write_canonical(item, type_names, out);
            }
            out.push(']');
        }
        Value::Object(object) => {
            out.push('{');
            let mut entries: Vec<_> = object
                .iter()
                .filter(|(key, _)| type_names.is_none() || !WITHOUT_MEANING.contains(&&***key))
                .collect();
            entries.order_by_key(|(key, _)| *key);
            for (key, value) in entries {
                write_text(key, out);
                match type_names.zip(value.as_u64()).filter(|_| key.ends_with("_type_id")) {
                    Some((names, type_id)) => write_text(&names[&type_id], out),
                    None => write_canonical(value, type_names.filter(|_| key != USER_DATA), out),
                }
            }
            out.push('}');
        }
    }
}

fn write_text(text: &str, out: &mut String) {
    *out += &format!("s{}:{text}", text.len());
}
