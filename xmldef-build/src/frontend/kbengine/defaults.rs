//! A `<Default>` as KBEngine reads it, which is never an error.

use serde_json::Value;
use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::Constant;

use super::python::{self, Literal};
use crate::frontend::entities::markup::Word;
use crate::frontend::entities::model::{BuiltIn, Form, Item, Type, byte_string, float};
use crate::frontend::entities::numbers::{leading_float, leading_integer};
use crate::source::diagnostic::Report;

/// Makes `default` the first value of `item`, with a warning if that is not what it seems to say.
pub(super) fn apply(default: &Word, item: &mut Item, report: &mut Report) {
    let text = &*default.text;
    let ty = &*item.ty;
    let (value, is_as_written) = match &ty.form {
        Form::Scalar(ScalarKind::String) => (text.into(), true),
        Form::Scalar(ScalarKind::ByteString) => (byte_string(&default.bytes), true),
        Form::Scalar(_) if ty.engine_name == "BLOB" => {
            (Constant::Bytes(default.bytes.clone()).to_json(), true)
        }
        Form::Scalar(kind) if kind.is_float() => {
            let (number, is_whole) = leading_float(text).unwrap_or_default();
            (float(number, *kind), is_whole)
        }
        Form::Scalar(ScalarKind::Bytes) => return keep_as_text(default, item, report),
        Form::Scalar(kind) => integer(text, *kind),
        Form::BuiltIn(BuiltIn::Vector(axes)) => {
            vector(text, *axes).unwrap_or((ty.initial.clone(), false))
        }
        Form::BuiltIn(_) => (ty.initial.clone(), text == "None"),
        Form::Array { .. } | Form::Dict(_) => match python::parse(text)
            .map(|literal| convert(&literal, ty))
        {
            Some(Ok(value)) => (value, true),
            Some(Err(Misfit::WrongType)) => (ty.initial.clone(), false),
            Some(Err(Misfit::NeedsPickle)) | None => return keep_as_text(default, item, report),
        },
    };
    if !is_as_written {
        let meaning = if value.is_array() || value.is_object() && ty.is_zero(&value) {
            "its type's zero or empty value".into()
        } else {
            value.to_string()
        };
        let draft = report
            .warning(default.span, format!("KBEngine reads the default `{text}` as {meaning}"));
        if let Form::BuiltIn(BuiltIn::Vector(axes)) = ty.form {
            draft.help(format!("write {axes} numbers with commas between them"));
        }
    } else if value.is_string()
        && text.len() > 1
        && text.starts_with(['"', '\''])
        && text.ends_with(['"', '\''])
    {
        report.warning(default.span, "KBEngine keeps these quotes as part of the default");
    }
    item.initial = value;
}

fn keep_as_text(default: &Word, item: &mut Item, report: &mut Report) {
    item.facts.python_default = Some(default.text.clone());
    report
        .warning(default.span, "this default needs Python, which xmldef does not run")
        .help("the descriptor keeps its text, and the value starts as if it had no default");
}

/// A C++ stream saturates what it reads. The narrow types are read as `int`, and then wrap.
fn integer(text: &str, kind: ScalarKind) -> (Value, bool) {
    let (written, is_whole) = leading_integer(text).unwrap_or_default();
    let (min, max) = kind.integer_range().unwrap_or(0..=0).into_inner();
    let read = match kind {
        ScalarKind::SInt32 | ScalarKind::SInt64 => written.clamp(min, max),
        ScalarKind::UInt32 | ScalarKind::UInt64 => {
            if written.abs() > max {
                max
            } else {
                written
            }
        }
        _ => written.clamp(i32::MIN.into(), i32::MAX.into()),
    };
    let value = (read - min).rem_euclid(max - min + 1) + min;
    (Constant::Integer(value).to_json(), is_whole && value == written)
}

fn vector(text: &str, axes: usize) -> Option<(Value, bool)> {
    let text = text.replace([' ', '(', ')'], "");
    let mut numbers = Vec::new();
    let mut are_whole = true;
    for part in text.split(',') {
        let (number, is_whole) = leading_float(part)?;
        numbers.push(number);
        are_whole &= is_whole;
    }
    (numbers.len() == axes).then(|| (BuiltIn::vector(&numbers), are_whole))
}

enum Misfit {
    WrongType,
    NeedsPickle,
}

/// The engine's type check, which converts nothing: an integer is no `FLOAT`.
fn convert(literal: &Literal, ty: &Type) -> Result<Value, Misfit> {
    let value = match (&ty.form, literal) {
        (Form::Scalar(ScalarKind::Bytes), _) if ty.engine_name != "BLOB" => {
            return Err(Misfit::NeedsPickle);
        }
        (Form::Scalar(ScalarKind::Bytes), Literal::Bytes(bytes)) => {
            Some(Constant::Bytes(bytes.clone()).to_json())
        }
        (Form::Scalar(ScalarKind::String), Literal::Text(text)) => Some(text.as_str().into()),
        (Form::Scalar(ScalarKind::ByteString), Literal::Text(text)) => {
            text.is_ascii().then(|| text.as_str().into())
        }
        (Form::Scalar(kind), Literal::Float(number)) => {
            kind.is_float().then(|| float(*number, *kind))
        }
        (Form::Scalar(kind), Literal::Integer(number)) => kind
            .integer_range()
            .filter(|range| range.contains(number))
            .map(|_| Constant::Integer(*number).to_json()),
        (Form::BuiltIn(BuiltIn::Vector(axes)), Literal::Sequence(items))
            if items.len() == *axes =>
        {
            let mut numbers = Vec::new();
            for item in items {
                numbers.push(item.number().ok_or(Misfit::WrongType)?);
            }
            Some(BuiltIn::vector(&numbers))
        }
        (Form::BuiltIn(BuiltIn::EntityCall), Literal::None) => Some(ty.initial.clone()),
        (Form::Array { item, .. }, Literal::Sequence(items)) => {
            let mut values = Vec::new();
            for literal in items {
                values.push(convert(literal, item)?);
            }
            Some(Value::Array(values))
        }
        (Form::Dict(dict), Literal::Dict(entries)) if entries.len() == dict.keys.len() => {
            let mut misfit = Misfit::WrongType;
            let value = dict.value(|name, key| {
                convert(entries.get(name)?, &key.ty).map_err(|why| misfit = why).ok()
            });
            return value.ok_or(misfit);
        }
        _ => None,
    };
    value.ok_or(Misfit::WrongType)
}
