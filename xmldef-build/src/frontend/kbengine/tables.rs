//! The engine's own tables of types and modules, as `xmldef ids --json` shows them.

use serde_json::{Map, Value, json};
use xmldef_descriptor::Side;

use super::digest::Digest;
use super::rows::alias;
use super::types::{Row, RowKind, TypeTable};
use super::{Module, import};
use crate::frontend::entities::model::Form;
use crate::source::Order;

pub(super) fn all(modules: &[Module], types: &TypeTable, digest: Digest) -> Value {
    let names =
        types.by_name.iter().filter_map(|(name, ty)| Some((name.clone(), ty.as_ref()?.id.into())));
    json!({
        "md5": digest.finish(),
        "types": Vec::from_iter(types.by_id.iter().map(|(id, row)| type_row(*id, row))),
        "typeNames": Map::from_iter(names),
        "modules": Vec::from_iter(modules.iter().map(module_row)),
        "importStream": hex::encode(import::stream(modules, types)),
    })
}

fn type_row(id: usize, row: &Row) -> Value {
    let mut json = json!({ "id": id, "name": row.kind_name(), "alias": row.alias.0 });
    match (&row.kind, row.ty().map(|ty| &ty.form)) {
        (RowKind::Slot(component), _) => json["component"] = json!(component),
        (_, Some(Form::Array { item, .. })) => json["of"] = json!(item.id),
        (_, Some(Form::Dict(dict))) => {
            let keys = dict.keys.iter().map(|(_, key)| {
                json!([
                    key.name.text,
                    key.ty.id,
                    !key.facts.transient,
                    key.facts.database_length.unwrap_or(0)
                ])
            });
            json["keys"] = keys.collect();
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
    let mut properties = Vec::from_iter(members.properties.iter().filter(|row| row.is_anywhere()));
    properties.order_by_key(|row| row.ids.id);
    let properties = properties.into_iter().map(|row| {
        let default = row.default.as_ref().map_or("", |default| &default.text);
        json!([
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
        ])
    });
    let mut methods = Vec::from_iter(&members.methods);
    methods.order_by_key(|row| row.ids.id);
    let methods = methods.into_iter().map(|row| {
        json!([row.side, row.name.text, row.ids.id, alias(row.ids), row.is_exposed, row.type_ids])
    });
    let [base, cell, client] = Side::ALL.map(|side| definition.facts.has(side));
    let mut json = json!({
        "name": definition.name.text, "utype": definition.facts.engine_id, "component": definition.facts.is_component,
        "hasBase": base, "hasCell": cell, "hasClient": client,
        "propertyAlias": members.has_property_aliases, "methodAlias": members.has_method_aliases,
        "properties": Vec::from_iter(properties), "methods": Vec::from_iter(methods),
    });
    if let Some((parts, is_optimized)) =
        module.volatile.filter(|volatile| *volatile != ([f32::MAX; 4], true))
    {
        json["volatile"] = parts.map(distance).into_iter().chain([is_optimized.into()]).collect();
    }
    if let Some(levels) = module.levels {
        json["detailLevels"] =
            json!(levels.map(|level| [level.radius, level.hysteresis].map(distance)));
    }
    json
}
