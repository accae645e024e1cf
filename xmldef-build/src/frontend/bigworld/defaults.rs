//! A `<Default>` as BigWorld reads it: text for a number or string, and children for a container.

use serde_json::Value;
use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::Constant;

use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{BuiltIn, Form, Item, Type, byte_string, float};
use crate::frontend::entities::numbers::{leading_float, leading_integer};
use crate::source::diagnostic::Report;

pub(super) fn apply(default: &Node, item: &mut Item, report: &mut Report) {
    if item.ty.engine_name == "PYTHON" {
        item.facts.python_default =
            default.text().filter(|word| !word.text.ends_with('=')).map(|word| word.text.clone());
    }
    item.initial = value(default, &item.ty, report);
}

fn value(node: &Node, ty: &Type, report: &mut Report) -> Value {
    let value =
        match &ty.form {
            Form::Array { item, size } => {
                // `[]` says what the engine makes of it anyway.
                if let Some(word) = node.text().filter(|word| word.text != "[]") {
                    report.warning(
                        word.span,
                        "BigWorld ignores this text: an array's default is one child for each item",
                    );
                }
                let mut items = Vec::new();
                for entry in node.entries() {
                    items.push(value(entry, item, report));
                }
                size.is_none_or(|size| size as usize == items.len()).then(|| items.into())
            }
            Form::Dict(dict) if dict.allows_none && node.peek().is_empty() => Some(Value::Null),
            Form::Dict(dict) => dict.value(|name, key| {
                let given = node.peek().iter().find(|child| child.name.text == name);
                Some(given.map_or_else(
                    || key.initial.clone(),
                    |child| value(child.read(), &key.ty, report),
                ))
            }),
            _ => match node.text() {
                Some(word) => scalar(word, ty, report),
                None if ty.engine_name == "PYTHON" => Some(ty.initial.clone()),
                None => Some(ty.form.zero()),
            },
        };
    value.unwrap_or_else(|| {
        report.warning(
            node.span(),
            format!("this default is no `{}`, so the type's own applies", ty.engine_name),
        );
        ty.initial.clone()
    })
}

fn scalar(word: &Word, ty: &Type, report: &mut Report) -> Option<Value> {
    let text = &*word.text;
    let (value, is_whole) = match &ty.form {
        Form::Scalar(ScalarKind::String) => (text.into(), true),
        Form::Scalar(ScalarKind::ByteString) => (byte_string(&word.bytes), true),
        Form::Scalar(ScalarKind::Bytes) if ty.engine_name == "BLOB" || text.ends_with('=') => {
            (Constant::of_scalar(&text.into(), ScalarKind::Bytes)?.to_json(), true)
        }
        Form::Scalar(ScalarKind::Bytes) => {
            report
                .warning(word.span, "this default needs Python, which xmldef does not run")
                .help("the value starts as if it had no default");
            (ty.initial.clone(), true)
        }
        Form::Scalar(kind) if kind.is_float() => {
            leading_float(text).map(|(number, is_whole)| (float(number, *kind), is_whole))?
        }
        Form::Scalar(kind) => {
            let takes_flag =
                !matches!(kind, ScalarKind::UInt32 | ScalarKind::UInt64 | ScalarKind::SInt64);
            let flag = text.to_ascii_lowercase().parse::<bool>().ok().filter(|_| takes_flag);
            let (number, is_whole) =
                flag.map(|flag| (flag.into(), true)).or(leading_integer(text))?;
            kind.integer_range()?
                .contains(&number)
                .then(|| (Constant::Integer(number).to_json(), is_whole))?
        }
        Form::BuiltIn(BuiltIn::Vector(axes)) => {
            let mut numbers = Vec::new();
            for part in text.split_whitespace() {
                numbers.push(part.parse().ok()?);
            }
            (numbers.len() == *axes).then(|| (BuiltIn::vector(&numbers), true))?
        }
        _ => return None,
    };
    if !is_whole {
        report.warning(word.span, format!("BigWorld reads the default `{text}` as {value}"));
    }
    Some(value)
}
