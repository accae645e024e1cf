//! Type ids, exposed indices, stream sizes and message ids.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::{Value, json};
use xmldef_descriptor::{EngineIds, ScalarKind, Side};

use super::Entity;
use super::members::size_order;
use crate::frontend::entities::model::{BuiltIn, Form, Type};
use crate::source::Order;
use crate::source::diagnostic::Report;

/// The message ids of version 14.4.1.
const METHOD_LISTS: [(&str, Side, RangeInclusive<u8>); 3] = [
    ("client_methods", Side::Client, 59..=157),
    ("base_methods", Side::Base, 134..=254),
    ("cell_methods", Side::Cell, 12..=133),
];
const PROPERTY_IDS: RangeInclusive<u8> = 158..=254;
/// A property past [`PROPERTY_IDS`] goes as a nested change with an empty path.
const NESTED_CHANGE_ID: u8 = 56;
const MAX_CLIENT_PROPERTIES: usize = 256;
const MAX_MEMBERS: usize = 10_000;

/// How many bytes a value takes, if that is always the same.
pub(super) fn stream_size(ty: &Type) -> Option<i64> {
    match &ty.form {
        Form::Scalar(ScalarKind::Float) => Some(4),
        Form::Scalar(ScalarKind::Double) => Some(8),
        Form::Scalar(kind) => kind
            .integer_range()
            .map(|range| i64::from((range.end() - range.start() + 1).ilog2() / 8)),
        Form::BuiltIn(BuiltIn::Vector(axes)) => Some(4 * *axes as i64),
        Form::BuiltIn(BuiltIn::Mailbox) => Some(12),
        Form::BuiltIn(_) => Some(16),
        Form::Array { item, size } => Some(i64::from((*size)?) * stream_size(item)?),
        Form::Dict(dict) if dict.allows_none || ty.engine_name == "CLASS" => None,
        Form::Dict(dict) => {
            let mut total = 0;
            for (_, key) in &dict.keys {
                total += stream_size(&key.ty)?;
            }
            Some(total)
        }
    }
}

/// Numbers every entity and member, and returns the tables.
pub(super) fn assign(entities: &mut [Entity], first_type_id: u16, report: &mut Report) -> Value {
    check(entities, report);
    let mut longest = [0; 3];
    for entity in &*entities {
        for (at, (_, side, _)) in METHOD_LISTS.iter().enumerate() {
            longest[at] = longest[at].max(exposed(entity, *side).len());
        }
    }
    let mut rows = Vec::new();
    let mut services = Vec::new();
    for (entity, type_id) in entities.iter_mut().zip(first_type_id..=u16::MAX) {
        entity.definition.facts.engine_id = Some(type_id);
        let mut row = json!({ "name": entity.definition.name.text, "index": type_id, "client": entity.definition.facts.has(Side::Client) });
        if let Some(name) = &entity.client_name {
            row["client_name"] = json!(name.text);
        }
        number_properties(entity, &mut row);
        for (list, longest) in METHOD_LISTS.into_iter().zip(longest) {
            number_methods(entity, list, longest, &mut row);
        }
        if entity.is_service {
            services.push(row);
        } else {
            rows.push(row);
        }
    }
    let mut tables = json!({ "entities": rows });
    if !services.is_empty() {
        tables["services"] = services.into();
    }
    tables
}

fn check(entities: &[Entity], report: &mut Report) {
    let mut by_name = HashMap::new();
    for (position, entity) in entities.iter().enumerate() {
        let definition = &entity.definition;
        let name = &entity.definition.name;
        if let Some(first) = by_name.insert(name.text.as_str(), position) {
            report
                .error(name.span, format!("`{}` is listed twice", name.text))
                .also(entities[first].definition.name.span, "and here");
        }
        if entity.members.client_properties.len() > MAX_CLIENT_PROPERTIES {
            report.error(
                name.span,
                format!(
                    "BigWorld allows an entity at most {MAX_CLIENT_PROPERTIES} client properties"
                ),
            );
        }
        if definition.properties.len().max(definition.methods.len()).max(position) > MAX_MEMBERS {
            report.error(
                name.span,
                format!("this is past the limit of {MAX_MEMBERS} entities, properties or methods"),
            );
        }
    }
    let counts = |entity: &Entity| {
        (entity.members.client_properties.len(), exposed(entity, Side::Client).len())
    };
    for entity in entities {
        let Some(name) = &entity.client_name else { continue };
        if by_name
            .get(name.text.as_str())
            .is_none_or(|other| counts(&entities[*other]) != counts(entity))
        {
            let fault = format!(
                "`{}` must be an entity with as many client properties and methods as `{}`",
                name.text, entity.definition.name.text
            );
            report.error(name.span, fault);
        }
    }
}

/// The positions of a side's exposed methods, in the order of their exposed indices.
fn exposed(entity: &Entity, side: Side) -> Vec<usize> {
    let mut positions = Vec::new();
    for (at, method) in entity.definition.methods.iter().enumerate() {
        if method.facts.side == side && method.facts.is_client_visible() {
            positions.push(at);
        }
    }
    positions.order_by_key(|at| size_order(entity.members.method_sizes[*at]));
    positions
}

fn declared(ids: &mut Option<EngineIds>, position: usize) {
    ids.get_or_insert_default().id = position as u16;
}

fn expose(ids: &mut Option<EngineIds>, index: usize, message_id: (u8, Option<u8>)) -> Value {
    let ids = ids.get_or_insert_default();
    ids.client_id = Some(index as u16);
    ids.message_id = Some(message_id);
    json!(message_id)
}

fn number_properties(entity: &mut Entity, row: &mut Value) {
    let properties = &mut entity.definition.properties;
    for (at, property) in properties.iter_mut().enumerate() {
        declared(&mut property.facts.engine_ids, at);
    }
    let mut members = Vec::new();
    let mut message_ids = Vec::new();
    for (index, &(at, size)) in entity.members.client_properties.iter().enumerate() {
        let message_id = PROPERTY_IDS.clone().nth(index).unwrap_or(NESTED_CHANGE_ID);
        members.push(json!([properties[at].value.name.text, size]));
        message_ids.push(expose(&mut properties[at].facts.engine_ids, index, (message_id, None)));
    }
    row["client_properties"] = members.into();
    row["message_ids"]["client_properties"] = message_ids.into();
}

/// The last ids of the range each stand for 256 methods, if the `longest` list needs that.
fn number_methods(
    entity: &mut Entity,
    (list, side, range): (&str, Side, RangeInclusive<u8>),
    longest: usize,
    row: &mut Value,
) {
    let shared = longest.checked_sub(range.len() + 1).map_or(0, |excess| (excess + 1) / 255 + 1);
    let direct = range.len().saturating_sub(shared);
    let positions = exposed(entity, side);
    let methods = &mut entity.definition.methods;
    let of_side = methods.iter_mut().filter(|method| method.facts.side == side);
    for (at, method) in of_side.enumerate() {
        declared(&mut method.facts.engine_ids, at);
    }
    let mut members = Vec::new();
    let mut message_ids = Vec::new();
    for (index, at) in positions.into_iter().enumerate() {
        let (offset, sub_id) = match index.checked_sub(direct) {
            Some(past) => (direct + past / 256, Some(past as u8)),
            None => (index, None),
        };
        let message_id = (range.start().wrapping_add(offset as u8), sub_id);
        members.push(json!([methods[at].name.text, entity.members.method_sizes[at]]));
        message_ids.push(expose(&mut methods[at].facts.engine_ids, index, message_id));
    }
    row[list] = members.into();
    row["message_ids"][list] = message_ids.into();
}
