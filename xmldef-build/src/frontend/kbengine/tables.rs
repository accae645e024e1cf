//! The engine's own tables of types and modules, as `xmldef ids --json` shows them.

use serde_json::{Map, Value, json};
use xmldef_descriptor::Side;

use super::digest::Digest;
use super::rows::{Members, MethodRow, alias};
use super::types::{Row, RowKind, TypeTable};
use super::{Module, import};
use crate::frontend::entities::model::Form;
use crate::source::Order;

pub(super) fn all(modules: &[Module], types: &TypeTable, digest: Digest) -> Value {
    let mut type_rows = Vec::new();
    for (id, row) in types.rows() {
        type_rows.push(type_row(id, row));
    }
    let mut names = Map::new();
    for name in types.names() {
        if let Some(ty) = &types.by_name[name] {
            names.insert(name.into(), ty.id.into());
        }
    }
    let mut module_rows = Vec::new();
    for module in modules {
        module_rows.push(module_row(module));
    }
    json!({
        "md5": digest.finish(),
        "types": type_rows,
        "typeNames": names,
        "modules": module_rows,
        "importStream": hex::encode(import::stream(modules, types)),
    })
}

fn type_row(id: usize, row: &Row) -> Value {
    let mut json = json!({ "id": id, "name": row.kind_name(), "alias": row.alias.0 });
    match (&row.kind, row.ty().map(|ty| &ty.form)) {
        (RowKind::Slot(component), _) => json["component"] = json!(component),
        (_, Some(Form::Array { item, .. })) => json["of"] = json!(item.id),
        (_, Some(Form::Dict(dict))) => {
            let mut keys = Vec::new();
            for (_, key) in &dict.keys {
                let length = key.facts.database_length.unwrap_or(0);
                keys.push(json!([key.name.text, key.ty.id, !key.facts.transient, length]));
            }
            json["keys"] = Value::Array(keys);
            if let Some(name) = &dict.implemented_by {
                json["implementedBy"] = json!(name);
            }
        }
        _ => {}
    }
    json
}

fn distance(number: f32) -> Value {
    match number {
        f32::MAX => "max".into(),
        _ if number == (number as i32) as f32 => (number as i32).into(),
        _ => number.to_string().parse::<f64>().ok().into(),
    }
}

fn module_row(module: &Module) -> Value {
    let definition = &module.definition;
    let members = &module.members;
    let mut json = json!({
        "name": definition.name.text,
        "utype": definition.facts.engine_id,
        "component": definition.facts.is_component,
        "hasBase": definition.facts.has(Side::Base),
        "hasCell": definition.facts.has(Side::Cell),
        "hasClient": definition.facts.has(Side::Client),
        "propertyAlias": members.has_property_aliases,
        "methodAlias": members.has_method_aliases,
        "properties": property_rows(members),
        "methods": method_rows(members),
    });
    if let Some((parts, is_optimized)) = module.volatile
        && (parts != [f32::MAX; 4] || !is_optimized)
    {
        let mut volatile = Vec::new();
        for part in parts {
            volatile.push(distance(part));
        }
        volatile.push(is_optimized.into());
        json["volatile"] = Value::Array(volatile);
    }
    if let Some(levels) = &module.levels {
        let mut rows = Vec::new();
        for level in levels {
            rows.push(json!([distance(level.radius), distance(level.hysteresis)]));
        }
        json["detailLevels"] = Value::Array(rows);
    }
    json
}

fn property_rows(members: &Members) -> Vec<Value> {
    let mut rows = Vec::new();
    for row in members.properties_by_utype() {
        let default = row.default.as_ref().map_or("", |default| &default.text);
        rows.push(json!([
            row.name.text,
            row.ids.id,
            alias(row.ids),
            row.flags,
            row.type_id,
            row.is_persistent,
            row.level,
            default,
            row.database_length,
            row.index,
            row.is_identifier
        ]));
    }
    rows
}

fn method_rows(members: &Members) -> Vec<Value> {
    let mut methods = Vec::new();
    for row in &members.methods {
        methods.push(row);
    }
    methods.order_by_key(|row| row.ids.id);
    let mut rows = Vec::new();
    for row in methods {
        let MethodRow { side, name, ids, is_exposed, type_ids } = row;
        rows.push(json!([side.as_str(), name.text, ids.id, alias(*ids), is_exposed, type_ids]));
    }
    rows
}
