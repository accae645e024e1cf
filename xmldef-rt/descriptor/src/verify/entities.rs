//! The checks of the entity table, and of the types that belong to it.

use serde_json::Value;

use super::{Verdict, field, find, reference, unique, unique_names, visible, within};
use crate::index::{Shape, TypeIndex};
use crate::model::{Definition, Descriptor, EngineType, Entities, Entity, Field};
use crate::model::{ScalarKind, Side, Type, TypeRef};

pub(super) fn all(descriptor: &Descriptor, index: &TypeIndex<'_>) -> Verdict {
    let has_module = descriptor.modules.iter().any(|module| module.name == Entities::MODULE);
    ensure!(
        has_module == descriptor.entities.is_some(),
        "the module `entities` and the table `entities` come together or not at all"
    );
    for ty in &descriptor.types {
        within("type", &ty.full_name, own_type(ty, index))?;
    }
    let Some(entities) = &descriptor.entities else { return Ok(()) };
    let definitions = entities.definitions.iter();
    unique_names("entity", definitions.clone().map(|entity| &*entity.name))?;
    let methods = definitions.clone().flat_map(|entity| &entity.methods);
    let bodies =
        methods.flat_map(|method| [Some(method.arguments_type_id), method.returns_type_id]);
    unique("type id of arguments", bodies.flatten())?;
    for checked in definitions {
        within("entity", &checked.name, entity(checked, entities, index))?;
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

fn entity(entity: &Entity, entities: &Entities, index: &TypeIndex<'_>) -> Verdict {
    let slots = entity.slots.iter().map(|slot| &*slot.name);
    let properties = entity.properties.iter().map(|property| &*property.field.name);
    unique_names("property", properties.chain(slots))?;
    for slot in &entity.slots {
        let is_component = entities.find(&slot.component).is_some_and(|held| held.is_component);
        ensure!(is_component && !entity.is_component, "it cannot hold `{}`", slot.component);
    }
    let has_client = entity.has(Side::Client);
    for property in &entity.properties {
        let held = &property.field;
        let is_seen = has_client && property.is_client_visible();
        let verdict = reference(&held.type_ref, 0, index)
            .and_then(|()| visible(is_seen, held.type_ref.type_ids(), index))
            .and_then(|()| field(held, index))
            .and_then(|()| value(held, index));
        within("property", &held.name, verdict)?;
    }
    for side in Side::ALL {
        let methods = entity.methods.iter().filter(|method| method.side == side);
        unique_names("method", methods.map(|method| &*method.name))?;
    }
    for method in &entity.methods {
        ensure!(
            method.callers.is_none() || method.exposure.is_some(),
            "`{}` has `callers`, but no `exposure`",
            method.name
        );
        for type_id in [method.arguments_type_id].into_iter().chain(method.returns_type_id) {
            let ty = find(type_id, index)?;
            let is_struct = matches!(&ty.definition, Definition::Struct(body) if !body.wrapper);
            ensure!(is_struct && is_entity_type(ty), "`{}` cannot be arguments", ty.full_name);
        }
        visible(has_client && method.is_client_visible(), [method.arguments_type_id], index)?;
    }
    Ok(())
}

/// A property, a dict's key or an argument.
fn value(field: &Field, index: &TypeIndex<'_>) -> Verdict {
    let Some(more) = &field.entity else { return Err("it has no `entity` key".into()) };
    let is_struct = matches!(index.shape(&field.type_ref), Shape::Struct(_, body) if !body.wrapper);
    let is_plain = field.oneof.is_none() && field.default_value.is_none() && !field.unpacked;
    ensure!(
        is_plain
            && (is_struct || !field.optional)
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
