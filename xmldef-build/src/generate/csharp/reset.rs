//! The statements that ready a struct to be decoded into.
//!
//! The classes that it held are reset only when they are taken again, so this
//! follows no cycle that a user has made.

use xmldef_descriptor::resolved::{Presence, ValueType};

use super::code::Code;
use super::dto::{Property, UNKNOWN};
use super::schema::{Schema, is_bytes};

pub(super) fn body(schema: &Schema<'_>, properties: &[Property<'_>], keep_unknown: bool) -> String {
    Code::body(|code| {
        for property in properties {
            reset(schema, property, code);
        }
        if keep_unknown {
            code.line(format!("{UNKNOWN}.Clear();"));
        }
    })
}

fn reset(schema: &Schema<'_>, Property { field, name }: &Property<'_>, code: &mut Code) {
    let value_type = &field.value_type;
    match &field.presence {
        Presence::Optional | Presence::Oneof(_) => {
            if value_type.is_container() {
                code.block(format!("if ({name} != null)"), |code| {
                    give_up(schema, value_type, name, code)
                });
            } else if schema.is_object(value_type) || is_bytes(value_type) {
                give_up(schema, value_type, name, code);
            }
            code.line(format!("{name} = null;"));
        }
        Presence::Default(default) => {
            let mut default = schema.constant(default, value_type);
            if is_bytes(value_type) {
                // The compiler keeps such bytes in static data, and makes no array for them.
                default = format!("spares.Copy({default})");
            }
            give_up(schema, value_type, name, code);
            code.line(format!("{name} = {default};"));
        }
        Presence::Implicit | Presence::Always => {
            if value_type.is_container() {
                clear(schema, value_type, name, code);
            } else if schema.is_object(value_type) {
                code.line(format!("{name}.XmldefReset(spares);"));
            } else {
                give_up(schema, value_type, name, code);
                code.line(format!("{name} = {};", schema.zero(value_type)));
            }
        }
    }
}

/// Hands `value`, or what it holds, to the spares.
fn give_up(schema: &Schema<'_>, value_type: &ValueType<'_>, value: &str, code: &mut Code) {
    if is_bytes(value_type) {
        code.line(format!("spares.PutBytes({value});"));
    } else if schema.is_object(value_type) {
        clear(schema, value_type, value, code);
        code.line(format!("spares.Put({value});"));
    } else if schema.has_spares(value_type) {
        code.line(format!("{value}.XmldefReset(spares);"));
    }
}

/// Empties `container` into the spares, if it is a list or a map.
fn clear(schema: &Schema<'_>, value_type: &ValueType<'_>, container: &str, code: &mut Code) {
    let (held, part) = match value_type.unwrapped() {
        ValueType::List { item, .. } => (item, ""),
        ValueType::Map { value, .. } => (value, ".Value"),
        _ => return,
    };
    let is_list = part.is_empty();
    if is_list && held.as_struct().is_some() && schema.is_object(held) {
        code.line(format!("spares.PutAll({container});"));
    } else if schema.has_spares(held) {
        let item = code.local("item");
        code.block(format!("foreach (var {item} in {container})"), |code| {
            give_up(schema, held, &format!("{item}{part}"), code)
        });
    }
    code.line(format!("{container}.Clear();"));
}
