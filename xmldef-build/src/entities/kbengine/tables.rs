//! The engine's own tables: its types, its modules, and the stream that it sends to clients.

use serde_json::{Map, Value, json};
use xmldef_rt::EngineIds;
use xmldef_rt::descriptor::Side;

use super::Module;
use super::digest::Digest;
use super::members::{MethodRow, PropertyRow, TO_CLIENTS};
use super::types::{Row, RowKind, TypeTable};
use crate::entities::model::{Form, Type};

/// What every entity has: its name, utype, flags and type id.
const IMPLICIT_PROPERTIES: [(&str, usize, u32, usize); 3] =
    [("position", 40000, 4, 20), ("direction", 40001, 4, 20), ("spaceID", 40002, 2, 4)];

pub(super) fn all(modules: &[Module], types: &TypeTable, digest: Digest) -> Value {
    let names =
        types.by_name.iter().filter_map(|(name, ty)| Some((name.clone(), ty.as_ref()?.id.into())));
    json!({
        "md5": digest.finish(),
        "types": Vec::from_iter(types.by_id.iter().map(|(id, row)| type_row(*id, row))),
        "typeNames": Map::from_iter(names),
        "modules": Vec::from_iter(modules.iter().map(module_row)),
        "importStream": hex::encode(import_stream(modules, types)),
    })
}

impl Row {
    fn ty(&self) -> Option<&Type> {
        if let RowKind::Type(ty) = &self.kind { Some(ty) } else { None }
    }

    fn kind_name(&self) -> &str {
        self.ty().map_or("ENTITY_COMPONENT", |ty| ty.engine_name)
    }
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
            dict.implemented_by.iter().for_each(|name| json["implementedBy"] = json!(name));
        }
        _ => {}
    }
    json
}

fn alias(ids: EngineIds) -> i16 {
    ids.client_id.map_or(-1, u16::cast_signed)
}

fn distance(number: f32) -> Value {
    match number {
        f32::MAX => "max".into(),
        _ if number == (number as i32) as f32 => (number as i32).into(),
        _ => number.to_string().parse::<f64>().ok().into(),
    }
}

fn module_row(module: &Module) -> Value {
    let (definition, members) = (&module.definition, &module.members);
    let mut properties = Vec::from_iter(members.properties.iter().filter(|row| row.is_anywhere()));
    properties.sort_by_key(|row| row.ids.id);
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
    methods.sort_by_key(|row| row.ids.id);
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

#[derive(Default)]
struct Stream(Vec<u8>);

impl Stream {
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    fn short(&mut self, number: usize) -> &mut Self {
        self.raw(&(number as u16).to_le_bytes())
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.raw(text.as_ref()).raw(&[0])
    }
}

/// The body of `Client_onImportClientEntityDef`.
fn import_stream(modules: &[Module], types: &TypeTable) -> Vec<u8> {
    let mut stream = Stream::default();
    stream.short(types.by_id.len());
    for (id, row) in &types.by_id {
        stream.short(*id).text(row.kind_name()).text(&row.alias.1);
        match row.ty().map(|ty| &ty.form) {
            Some(Form::Array { item, .. }) => _ = stream.short(item.id),
            Some(Form::Dict(dict)) => {
                stream
                    .raw(&[dict.keys.len() as u8])
                    .text(dict.implemented_by.as_deref().unwrap_or_default());
                dict.keys
                    .iter()
                    .for_each(|(_, key)| _ = stream.text(&key.name.bytes).short(key.ty.id));
            }
            _ => {}
        }
    }
    for module in modules.iter().filter(|module| module.definition.facts.has(Side::Client)) {
        import_module(module, &mut stream);
    }
    stream.0
}

fn import_module(Module { definition, members, .. }: &Module, stream: &mut Stream) {
    let mut properties: Vec<&PropertyRow> =
        members.properties.iter().filter(|row| row.flags & TO_CLIENTS != 0).collect();
    properties.sort_by_key(|row| &row.name.bytes);
    let methods = [Side::Client, Side::Base, Side::Cell].map(|side| {
        let is_listed =
            |row: &&MethodRow| row.side == side && (row.is_exposed || side == Side::Client);
        let mut methods = Vec::from_iter(members.methods.iter().filter(is_listed));
        methods.sort_by_key(|row| &row.name.bytes);
        methods
    });

    stream.text(&definition.name.bytes).short(definition.facts.engine_id.unwrap_or(0).into());
    stream.short(IMPLICIT_PROPERTIES.len() + properties.len());
    methods.iter().for_each(|list| _ = stream.short(list.len()));
    for ((name, utype, flags, type_id), alias) in IMPLICIT_PROPERTIES.into_iter().zip(1_i16..) {
        let alias = if members.has_property_aliases { alias } else { -1 };
        stream
            .short(utype)
            .raw(&flags.to_le_bytes())
            .raw(&alias.to_le_bytes())
            .text(name)
            .text("")
            .short(type_id);
    }
    for row in properties {
        stream
            .short(row.ids.id.into())
            .raw(&row.flags.to_le_bytes())
            .raw(&alias(row.ids).to_le_bytes());
        stream
            .text(&row.name.bytes)
            .text(row.default.as_ref().map_or(&[][..], |default| &default.bytes))
            .short(row.type_id);
    }
    for row in methods.into_iter().flatten() {
        stream
            .short(row.ids.id.into())
            .raw(&alias(row.ids).to_le_bytes())
            .text(&row.name.bytes)
            .raw(&[row.type_ids.len() as u8]);
        row.type_ids.iter().for_each(|type_id| _ = stream.short(*type_id));
    }
}
