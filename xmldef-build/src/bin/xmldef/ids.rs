//! `xmldef ids`: the routes, and the numbers that xmldef and an engine give to entities.

use serde_json::{Value, json};
use xmldef_build::descriptor::{Descriptor, Dialect, Entities, Entity, Method};
use xmldef_descriptor::EngineIds;
use xmldef_descriptor::resolved::Numbering;

fn by_route_id(descriptor: &Descriptor) -> Vec<&Method> {
    let mut methods: Vec<_> = descriptor.methods.iter().collect();
    methods.sort_by_key(|method| method.route_id);
    methods
}

pub fn table(descriptor: &Descriptor) -> String {
    let mut sections = Vec::new();
    if descriptor.entities.is_none() || !descriptor.methods.is_empty() {
        sections.push(routes(descriptor));
    }
    if let Some(entities) = &descriptor.entities {
        if has_native(entities) {
            sections.extend(replication_tables(entities));
        }
        if entities.dialect != Dialect::Native {
            sections.extend(engine_tables(entities));
        }
    }
    sections.join("\n")
}

fn has_native(entities: &Entities) -> bool {
    entities.dialect == Dialect::Native
        || entities.definitions.iter().any(|entity| entity.is_native)
}

/// The numbers of `docs/replication.md`, which count an engine's entities too.
fn replication_tables(entities: &Entities) -> Vec<String> {
    let numberings = entities.numberings();
    if numberings.is_empty() {
        return vec!["clients see no entity, so none has a number\n".into()];
    }
    let mut tables = Vec::new();
    for (type_number, numbering) in numberings.iter().enumerate() {
        let mut table = format!("{} (type {type_number})\n", numbering.name);
        for (list, names) in [
            ("property", &numbering.properties),
            ("client method", &numbering.client_methods),
            ("exposed method", &numbering.exposed_methods),
        ] {
            for (number, name) in names.iter().enumerate() {
                table += &format!("  {list:<14}  {number:>3}  {name}\n");
            }
        }
        tables.push(table);
    }
    tables
}

fn engine_tables(entities: &Entities) -> Vec<String> {
    let headings = match entities.dialect {
        Dialect::BigWorld => ["index", "exposed", "message"],
        _ => ["utype", "alias", ""],
    };
    let Some(tables) = &entities.engine_tables else {
        return vec!["the client profile has none of the engine's ids\n".into()];
    };
    let mut sections = Vec::new();
    if let Some(md5) = tables["md5"].as_str() {
        sections.push(format!("digest {md5}\n"));
    }
    let mut definitions = Vec::from_iter(&entities.definitions);
    definitions.retain(|definition| !definition.is_native);
    definitions.sort_by_key(|definition| definition.engine_id);
    for definition in definitions {
        sections.push(entity(definition, headings));
    }
    sections
}

fn entity(entity: &Entity, headings: [&str; 3]) -> String {
    let mut members = Vec::new();
    for property in &entity.properties {
        members.push((format!("  {}", property.field.name), property.engine_ids));
    }
    for slot in &entity.slots {
        members.push((format!("  {}: {}", slot.name, slot.component), slot.engine_ids));
    }
    for method in &entity.methods {
        members.push((format!("  {}.{}()", method.side.as_str(), method.name), method.engine_ids));
    }
    let type_id = entity.engine_id.map(|id| format!("({id})")).unwrap_or_default();
    let title = format!("{} {type_id}", entity.name);

    let mut width = title.len();
    for (name, _) in &members {
        width = width.max(name.len());
    }
    let row = |name: &str, [id, client, message]: [&str; 3]| {
        let line = format!("{name:<width$}  {id:>5}  {client:>7}  {message}");
        format!("{}\n", line.trim_end())
    };
    let mut table = row(&title, headings);
    for (name, ids) in &members {
        let [id, client, message] = ids.map(cells).unwrap_or_default();
        table += &row(name, [&id, &client, &message]);
    }
    table
}

fn cells(ids: EngineIds) -> [String; 3] {
    let client_id = ids.client_id.map(|id| id.to_string()).unwrap_or_default();
    let message_id = match ids.message_id {
        None => String::new(),
        Some((id, None)) => id.to_string(),
        Some((id, Some(sub_id))) => format!("{id}/{sub_id}"),
    };
    [ids.id.to_string(), client_id, message_id]
}

fn routes(descriptor: &Descriptor) -> String {
    let width =
        descriptor.methods.iter().map(|method| method.full_name.len()).max().unwrap_or(0).max(4);
    let row = |[hex, decimal, name, kind, direction]: [&str; 5]| {
        format!("{hex:<10}  {decimal:>10}  {name:<width$}  {kind:<6}  {direction}\n")
    };
    let mut table = row(["route", "decimal", "name", "kind", "direction"]);
    for method in by_route_id(descriptor) {
        let hex = format!("{:#06x}", method.route_id);
        let decimal = method.route_id.to_string();
        table += &row([
            &hex,
            &decimal,
            &method.full_name,
            method.kind.as_str(),
            method.direction.as_str(),
        ]);
    }
    table
}

pub fn json(descriptor: &Descriptor) -> String {
    let routes = by_route_id(descriptor).into_iter().map(|method| {
        json!({ "route_id": method.route_id, "name": method.full_name, "kind": method.kind, "direction": method.direction })
    });
    let tables = descriptor.entities.as_ref().and_then(|entities| entities.engine_tables.clone());
    let mut all = tables.filter(|tables| tables.is_object()).unwrap_or_default();
    all["routes"] = routes.collect();
    if let Some(entities) = descriptor.entities.as_ref().filter(|entities| has_native(entities)) {
        all["replication"] = entities.numberings().iter().enumerate().map(numbering_json).collect();
    }
    format!("{all:#}\n")
}

/// A member's number is its position in its list.
fn numbering_json((type_number, numbering): (usize, &Numbering<'_>)) -> Value {
    json!({
        "type": type_number,
        "name": numbering.name,
        "properties": numbering.properties,
        "client_methods": numbering.client_methods,
        "exposed_methods": numbering.exposed_methods,
    })
}
