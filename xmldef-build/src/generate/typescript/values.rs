//! Defaults and initial values, as expressions.

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::{Constant, Field, InitialValue, ValueType};

use super::code::literal;
use super::file::File;
use super::schema::is_bigint;

pub(super) fn constant(constant: &Constant<'_>, value_type: &ValueType<'_>) -> String {
    match *constant {
        Constant::Bool(value) => value.to_string(),
        Constant::Integer(value) if is_bigint(value_type) => format!("{value}n"),
        Constant::Integer(value) => value.to_string(),
        Constant::Text(ref text) => literal(text),
        Constant::Bytes(ref bytes) => format!("new Uint8Array({bytes:?})"),
        Constant::Item(item) => item.value.to_string(),
        Constant::Float(f64::INFINITY) => "Infinity".into(),
        Constant::Float(f64::NEG_INFINITY) => "-Infinity".into(),
        // As it would be after a trip over the wire.
        Constant::Float(value) if *value_type == ValueType::Scalar(ScalarKind::Float) => {
            format!("{:?}", f64::from(value as f32))
        }
        Constant::Float(value) => format!("{value:?}"),
    }
}

/// What no bytes decode to, as an item, a map's key or value, or a member of a oneof.
pub(super) fn empty(file: &File<'_>, value_type: &ValueType<'_>) -> String {
    match value_type {
        ValueType::Scalar(ScalarKind::Bool) => "false".into(),
        ValueType::Scalar(ScalarKind::String) => "\"\"".into(),
        ValueType::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => "new Uint8Array(0)".into(),
        ValueType::Scalar(_) | ValueType::Reference(_) => {
            constant(&Constant::Integer(0), value_type)
        }
        ValueType::Enum(_, items) => items.default_number().to_string(),
        ValueType::Struct(ty) => format!("{}()", file.codec_item("blank", ty)),
        ValueType::Nullable { .. } => "undefined".into(),
        ValueType::List { .. } => "[]".into(),
        ValueType::Map { .. } => "new Map()".into(),
        ValueType::Wrapped(container) => empty(file, container),
    }
}

/// What the absence of `field` decodes to.
pub(super) fn when_absent(file: &File<'_>, field: &Field<'_>) -> String {
    if field.can_be_unset() {
        return "undefined".into();
    }
    match field.default() {
        Some(default) => constant(default, &field.value_type),
        None => empty(file, &field.value_type),
    }
}

/// What `field` is in a new value or a new entity, where initial values apply.
pub(super) fn when_new(file: &File<'_>, field: &Field<'_>) -> String {
    let model = file.schema.model;
    if let Some(given) = model.initial_value(field) {
        return initial(file, &field.value_type, &given);
    }
    // A message starts with its dicts' defaults, as with those of its other structs.
    if let ValueType::Struct(held) = field.value_type
        && field.entity.is_none()
        && !field.can_be_unset()
        && model.structure(held.type_id).has_initial_values
    {
        return format!("{}()", file.codec_item("new", held));
    }
    when_absent(file, field)
}

fn initial(file: &File<'_>, value_type: &ValueType<'_>, given: &InitialValue<'_>) -> String {
    match (value_type.unwrapped(), given) {
        (_, InitialValue::Unset) => "undefined".into(),
        (_, InitialValue::Constant(given)) => constant(given, value_type),
        (ValueType::List { item, .. }, InitialValue::List(items)) => {
            let items: Vec<_> = items.iter().map(|given| initial(file, item, given)).collect();
            format!("[{}]", items.join(", "))
        }
        (
            ValueType::Struct(ty) | ValueType::Nullable { held: ty, .. },
            InitialValue::Struct(values),
        ) => {
            let mut keys = Vec::new();
            for (field, given) in file.schema.model.structure(ty.type_id).fields.iter().zip(values)
            {
                let value = match given {
                    Some(given) => initial(file, &field.value_type, given),
                    None => when_absent(file, field),
                };
                keys.push(format!("{}: {value}", file.schema.key(ty, field)));
            }
            format!("{{ {} }}", keys.join(", "))
        }
        (_, InitialValue::List(_) | InitialValue::Struct(_)) => {
            unreachable!("an initial value is read against its type")
        }
    }
}
