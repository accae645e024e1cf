//! The statements that ready a struct to be decoded into.
//!
//! The classes that it held are reset only when they are taken again, so this
//! follows no cycle that a user has made.

use xmldef_rt::__private::descriptor::Shape;
use xmldef_rt::descriptor::ScalarKind;

use super::code::Code;
use super::dto::{Member, UNKNOWN};
use super::schema::Schema;

pub(super) fn body<'a>(schema: &Schema<'a>, members: &[Member<'a>], keep_unknown: bool) -> String {
    Code::body(|code| {
        members.iter().for_each(|member| reset(schema, member, code));
        if keep_unknown {
            code.line(format!("{UNKNOWN}.Clear();"));
        }
    })
}

fn reset<'a>(schema: &Schema<'a>, Member { field, shape, name }: &Member<'a>, code: &mut Code) {
    let default = match (*shape, schema.default(field)) {
        _ if field.can_be_unset() => "null".into(),
        (Shape::List(_) | Shape::Map(..), _) => return empty(schema, *shape, name, code),
        _ if schema.is_object(*shape) => return code.line(format!("{name}.XmldefReset(spares);")),
        // The compiler keeps such bytes in static data, and makes no array for them.
        (Shape::Scalar(ScalarKind::Bytes), Some(bytes)) => format!("spares.Copy({bytes})"),
        (_, default) => default.unwrap_or_else(|| schema.zero(*shape)),
    };
    if shape.is_container() {
        code.block(format!("if ({name} != null)"), |code| give_up(schema, *shape, name, code));
    } else if !field.can_be_unset() || schema.is_reference(*shape) {
        give_up(schema, *shape, name, code);
    }
    code.line(format!("{name} = {default};"));
}

fn has_spares<'a>(schema: &Schema<'a>, shape: Shape<'a>) -> bool {
    match shape {
        Shape::Struct(ty, _) if schema.is_value(ty) => ty
            .fields()
            .iter()
            .any(|field| matches!(schema.shape(&field.type_ref), Shape::Scalar(ScalarKind::Bytes))),
        _ => schema.is_object(shape) || matches!(shape, Shape::Scalar(ScalarKind::Bytes)),
    }
}

/// Hands `value`, or what it holds, to the spares.
fn give_up<'a>(schema: &Schema<'a>, shape: Shape<'a>, value: &str, code: &mut Code) {
    match shape {
        _ if !has_spares(schema, shape) => {}
        Shape::Scalar(_) => code.line(format!("spares.PutBytes({value});")),
        Shape::Struct(ty, _) if schema.is_value(ty) => {
            code.line(format!("{value}.XmldefReset(spares);"))
        }
        _ => {
            if shape.is_container() {
                empty(schema, shape, value, code);
            }
            code.line(format!("spares.Put({value});"));
        }
    }
}

fn empty<'a>(schema: &Schema<'a>, shape: Shape<'a>, all: &str, code: &mut Code) {
    let (Shape::List(held) | Shape::Map(_, held)) = shape else { return };
    match (shape, schema.shape(held)) {
        (_, held) if !has_spares(schema, held) => {}
        (Shape::List(_), held @ Shape::Struct(..)) if schema.is_object(held) => {
            code.line(format!("spares.PutAll({all});"))
        }
        (_, held) => {
            let item = code.local("item");
            let value =
                if let Shape::Map(..) = shape { format!("{item}.Value") } else { item.clone() };
            code.block(format!("foreach (var {item} in {all})"), |code| {
                give_up(schema, held, &value, code)
            });
        }
    }
    code.line(format!("{all}.Clear();"));
}
