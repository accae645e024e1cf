//! The checks of the entity table, and of the types that belong to it.

use std::collections::HashSet;

use serde_json::Value;

use super::{Verdict, claim, field, find, reference, unique_names, visible, within};
use crate::index::{Shape, TypeIndex};
use crate::limits::is_identifier;
use crate::model::{Definition, Descriptor, Dialect, EngineType, Entities, Entity, EntityMethod};
use crate::model::{Field, Property, ScalarKind, Side, Type, TypeRef};

pub(super) fn all(descriptor: &Descriptor, index: &TypeIndex<'_>) -> Verdict {
    let has_module = descriptor.modules.iter().any(|module| module.name == Entities::MODULE);
    ensure!(
        has_module == descriptor.entities.is_some(),
        "the module `entities` and the table `entities` come together or not at all"
    );
    for ty in &descriptor.types {
        within("type", &ty.full_name, own_type(ty, index))?;
    }
    let Some(entities) = &descriptor.entities else {
        ensure!(descriptor.references().next().is_none(), "it refers to entities, but has none");
        return Ok(());
    };
    unique_names("entity", entities.definitions.iter().map(|entity| &*entity.name))?;
    let mut argument_ids = HashSet::new();
    for entity in entities.definitions.iter().filter(|entity| !entity.is_native) {
        for method in &entity.methods {
            for type_id in method.type_ids() {
                claim("type id of arguments", type_id, &mut argument_ids)?;
            }
        }
    }
    // Clients know a component only through an entity that holds it.
    let mut shown_components = HashSet::new();
    for entity in entities.definitions.iter().filter(|entity| entity.has(Side::Client)) {
        for slot in &entity.slots {
            shown_components.insert(&*slot.component);
        }
    }
    for checked in &entities.definitions {
        let is_shown = !checked.is_component || shown_components.contains(&*checked.name);
        let has_client = is_shown && checked.has(Side::Client);
        within("entity", &checked.name, entity(checked, has_client, entities, index))?;
    }
    Ok(())
}

fn is_entity_type(ty: &Type) -> bool {
    ty.module_name() == Entities::MODULE
}

fn own_type(ty: &Type, index: &TypeIndex<'_>) -> Verdict {
    let Definition::Struct(body) = &ty.definition else { return Ok(()) };
    if !is_entity_type(ty) {
        let is_plain = !body.wrapper && body.fields.iter().all(|field| field.entity.is_none());
        ensure!(is_plain, "only the entities' types can be wrappers or have `entity` keys");
        return Ok(());
    }
    ensure!(!body.keep_unknown, "the engines cannot keep unknown fields");
    ensure!(
        !body.wrapper || matches!(&body.fields[..], [only] if only.optional && only.field_id == 1),
        "a wrapper has only the optional field 1"
    );
    for field in &body.fields {
        within("field", &field.name, value(field, index))?;
    }
    Ok(())
}

fn entity(
    entity: &Entity,
    has_client: bool,
    entities: &Entities,
    index: &TypeIndex<'_>,
) -> Verdict {
    let slots = entity.slots.iter().map(|slot| &*slot.name);
    let properties = entity.properties.iter().map(|property| &*property.field.name);
    unique_names("property", properties.chain(slots))?;
    for slot in &entity.slots {
        let is_component = entities.find(&slot.component).is_some_and(|held| held.is_component);
        ensure!(is_component && !entity.is_component, "it cannot hold `{}`", slot.component);
    }
    unique_names("ancestor", entity.ancestors.iter().map(String::as_str))?;
    for parent in &entity.parent_files {
        ensure!(is_identifier(parent), "{parent:?} is not a valid parent name");
    }
    ensure!(
        entity.is_native || entities.dialect != Dialect::Native,
        "it is not native, and there is no engine"
    );
    for property in &entity.properties {
        let held = &property.field;
        let is_seen = has_client && property.is_client_visible();
        within("property", &held.name, self::property(property, entity, is_seen, index))?;
    }
    for side in Side::ALL {
        let methods = entity.methods.iter().filter(|method| method.side == side);
        unique_names("method", methods.map(|method| &*method.name))?;
    }
    for method in &entity.methods {
        let is_seen = has_client && method.is_client_visible();
        let verdict = if entity.is_native {
            native_method(method, is_seen, index)
        } else {
            engine_method(method, is_seen, index)
        };
        within("method", &method.name, verdict)?;
        let may_be_durable = method.side == Side::Base
            && method.exposure.is_none()
            && method.returns_type_id.is_none();
        ensure!(
            may_be_durable || !method.is_durable,
            "`{}` is durable, so it must be a base method that is not exposed and has no response",
            method.name
        );
        ensure!(
            method.callers.is_none() || method.exposure.is_some(),
            "`{}` has `callers`, but no `exposure`",
            method.name
        );
        ensure!(
            method.declared_in.as_deref().is_none_or(is_identifier),
            "`{}` is `declared_in` what is no name",
            method.name
        );
    }
    Ok(())
}

fn property(property: &Property, entity: &Entity, is_seen: bool, index: &TypeIndex<'_>) -> Verdict {
    let held = &property.field;
    reference(&held.type_ref, 0, index)?;
    visible(is_seen, held.type_ref.type_ids(), index)?;
    field(held, index)?;
    if entity.is_native { native_property(property, index) } else { value(held, index) }
}

fn is_struct(ty: &Type) -> bool {
    matches!(&ty.definition, Definition::Struct(body) if !body.wrapper)
}

fn engine_method(method: &EntityMethod, is_seen: bool, index: &TypeIndex<'_>) -> Verdict {
    let is_plain = method.error_type_id.is_none() && !method.takes_request;
    ensure!(is_plain, "no engine's method has an `error` or a `request`");
    for type_id in method.type_ids() {
        let ty = find(type_id, index)?;
        ensure!(is_struct(ty) && is_entity_type(ty), "`{}` cannot be arguments", ty.full_name);
    }
    visible(is_seen, [method.arguments_type_id], index)
}

fn native_method(method: &EntityMethod, is_seen: bool, index: &TypeIndex<'_>) -> Verdict {
    visible(is_seen, method.type_ids(), index)?;
    for type_id in [method.arguments_type_id].into_iter().chain(method.returns_type_id) {
        ensure!(is_struct(index.get(type_id)), "its arguments and its response must be structs");
    }
    ensure!(
        method.takes_request || !is_entity_type(index.get(method.arguments_type_id)),
        "an engine's type can only be its `request`"
    );
    if let Some(error) = method.error_type_id.map(|type_id| index.get(type_id)) {
        let is_enum = matches!(error.definition, Definition::Enum(_));
        ensure!(is_enum || is_struct(error), "its error type must be a struct or an enum");
        let is_heard = method.returns_type_id.is_some() || method.is_durable;
        ensure!(is_heard, "it has an error, but no response");
    }
    ensure!(method.side != Side::Client || method.returns_type_id.is_none(), "no client answers");
    ensure!(method.per_second != Some(0), "its `per_second` is 0");
    Ok(())
}

fn native_property(property: &Property, index: &TypeIndex<'_>) -> Verdict {
    let field = &property.field;
    ensure!(field.entity.is_some(), "it has no `entity` key");
    ensure!(
        field.field_id == 1 && field.oneof.is_none() && field.default_value.is_none(),
        "it must be field 1, outside any oneof, with no default on the wire"
    );
    if let Some(initial) = field.initial() {
        let fits = index.constant(initial, index.shape(&field.type_ref)).is_some();
        ensure!(fits && !field.optional, "its initial value does not fit its type");
    }
    Ok(())
}

/// A property, a dict's key or an argument.
fn value(field: &Field, index: &TypeIndex<'_>) -> Verdict {
    let Some(more) = &field.entity else { return Err("it has no `entity` key".into()) };
    let is_dict = matches!(index.shape(&field.type_ref), Shape::Struct(_, body) if !body.wrapper);
    let is_plain = field.oneof.is_none() && field.default_value.is_none() && !field.unpacked;
    ensure!(
        is_plain
            && (is_dict || !field.optional)
            && is_engine_type(&field.type_ref, &more.engine_type, index),
        "no engine has such a type"
    );
    let initial_fits = more.initial.as_ref().is_none_or(|initial| holds(field, initial, index));
    ensure!(initial_fits, "its initial value does not fit its type");
    Ok(())
}

fn is_engine_type(type_ref: &TypeRef, engine: &EngineType, index: &TypeIndex<'_>) -> bool {
    use ScalarKind::*;
    match (index.shape(type_ref), &engine.item) {
        (Shape::List(item), Some(engine)) => is_engine_type(item, engine, index),
        (Shape::Struct(ty, _), None) => is_entity_type(ty),
        (Shape::Scalar(kind), None) => match kind {
            Int8 | Int16 | SInt32 | SInt64 | UInt8 | UInt16 | UInt32 | UInt64 => true,
            Float | Double | String | Bytes | ByteString => true,
            Bool | Int32 | Int64 | Fixed32 | Fixed64 | SFixed32 | SFixed64 => false,
        },
        _ => false,
    }
}

fn holds(field: &Field, value: &Value, index: &TypeIndex<'_>) -> bool {
    field.optional && value.is_null() || fits(index.shape(&field.type_ref), value, index)
}

fn fits<'a>(shape: Shape<'a>, value: &Value, index: &TypeIndex<'a>) -> bool {
    match (shape.wrapped(), shape, value) {
        (Some(field), ..) => value.is_null() || fits_struct(field, value, index),
        (_, Shape::List(item), Value::Array(items)) => {
            items.iter().all(|each| fits(index.shape(item), each, index))
        }
        (_, Shape::Struct(_, body), Value::Object(object)) => {
            let mut known_keys = 0;
            for field in &body.fields {
                let Some(given) = object.get(&field.name) else { continue };
                if !holds(field, given, index) {
                    return false;
                }
                known_keys += 1;
            }
            known_keys == object.len()
        }
        _ => index.constant(value, shape).is_some(),
    }
}

/// A wrapper around a wrapper has no value, and must not send [`fits`] in a circle.
fn fits_struct(field: &Field, value: &Value, index: &TypeIndex<'_>) -> bool {
    let held = index.shape(&field.type_ref);
    held.wrapped().is_none() && fits(held, value, index)
}
