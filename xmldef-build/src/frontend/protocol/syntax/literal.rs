//! Reading a `default`, `min` or `max` as a value of its field's type.

use xmldef_descriptor::index::{Shape, TypeIndex};
use xmldef_descriptor::resolved::Constant;
use xmldef_descriptor::{Enum, ScalarKind, Type};

use crate::source::diagnostic::{Report, suggest};
use crate::source::xml::{Attribute, parse_integer};

pub(crate) fn constant<'a>(
    attribute: &Attribute,
    shape: Shape<'a>,
    index: &TypeIndex<'a>,
    report: &mut Report,
) -> Option<Constant<'a>> {
    match shape {
        Shape::Scalar(kind) => scalar(attribute, kind, report),
        Shape::Enum(ty, definition) => item(attribute, ty, definition, index, report),
        Shape::Reference(reference) => {
            let fault = format!("`{reference}` cannot have a default");
            report.error(attribute.span, fault).help("it starts as a reference to nothing");
            None
        }
        Shape::Struct(..) | Shape::List(_) | Shape::Map(..) => {
            report.error(attribute.span, "only a scalar or enum field can have a default").help(
                "a list or map starts empty, and a struct with the defaults of its own fields",
            );
            None
        }
    }
}

pub(crate) fn scalar(
    attribute: &Attribute,
    kind: ScalarKind,
    report: &mut Report,
) -> Option<Constant<'static>> {
    match kind {
        ScalarKind::Bool => attribute.boolean(report).map(Constant::Bool),
        ScalarKind::String | ScalarKind::ByteString => {
            Some(Constant::Text(attribute.value.clone()))
        }
        ScalarKind::Bytes => bytes(attribute, report).map(Constant::Bytes),
        _ => match kind.integer_range() {
            Some(range) => attribute.integer(range, report).map(Constant::Integer),
            None => float(attribute, kind, report).map(Constant::Float),
        },
    }
}

fn bytes(attribute: &Attribute, report: &mut Report) -> Option<Vec<u8>> {
    let text = attribute.text();
    let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) else {
        return Some(attribute.value.clone().into_bytes());
    };
    let bytes = hex::decode(digits).ok();
    if bytes.is_none() {
        report.error(attribute.span, "after `0x`, bytes are pairs of hex digits");
    }
    bytes
}

fn float(attribute: &Attribute, kind: ScalarKind, report: &mut Report) -> Option<f64> {
    let text = attribute.text();
    let Some(value) = text.parse().ok().or(parse_integer(text).map(|whole| whole as f64)) else {
        report
            .error(attribute.span, format!("`{}` must be a number, not `{text}`", attribute.name))
            .help("write it as in `1.5`, `-2e3`, `inf` or `nan`");
        return None;
    };
    // The shortest decimal of the `f32`, so that all spellings of one value hash alike.
    let rounded = match kind {
        ScalarKind::Float => (value as f32).to_string().parse().unwrap_or(value),
        _ => value,
    };
    if rounded.is_infinite() && text.contains(|c: char| c.is_ascii_digit()) {
        report.error(attribute.span, format!("{text} is too large for a `{}`", kind.as_str()));
        return None;
    }
    Some(rounded)
}

fn item<'a>(
    attribute: &Attribute,
    ty: &'a Type,
    definition: &'a Enum,
    index: &TypeIndex<'a>,
    report: &mut Report,
) -> Option<Constant<'a>> {
    let text = attribute.text();
    let by_number = parse_integer(text).and_then(|number| definition.item(number.try_into().ok()?));
    let item = by_number.or_else(|| index.item(ty, text));
    if item.is_none() {
        let names = definition.values.iter().map(|item| &*item.name);
        let meant = if report.wants_hint() { suggest::closest(text, names) } else { None };
        let draft =
            report.error(attribute.span, format!("`{}` has no item `{text}`", ty.full_name));
        if let Some(meant) = meant {
            draft.did_you_mean(meant);
        }
    }
    item.map(Constant::Item)
}
