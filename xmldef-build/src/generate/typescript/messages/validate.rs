//! A struct's `<validate>` rules.

use xmldef_descriptor::resolved::{Constant, Field, Struct, ValueType};
use xmldef_descriptor::{Rule, ScalarKind};

use super::slot::{Slot, Written};
use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;
use crate::generate::typescript::values;

/// The function that checks `body`, which has rules inside it.
pub(super) fn structure<'a>(file: &File<'a>, body: &Struct<'a>, code: &mut Code) {
    let mut all = Code::default();
    for (field, slot) in body.fields.iter().zip(Slot::all_of(file, body)) {
        checks(file, field, &slot, &mut all);
    }
    let name = file.schema.name(body.ty);
    let value = if all.is_empty() { "_value" } else { "value" };
    code.gap();
    code.line(format!("export function check{name}({value}: {}): void {{", file.type_of(body.ty)));
    code.append(all);
    code.line("}");
}

fn checks(file: &File<'_>, field: &Field<'_>, slot: &Slot<'_>, code: &mut Code) {
    let name = field.name;
    let local = format!("field{}", field.id);
    let (held, condition) = match slot.written {
        Written::IfCase(case) => {
            (format!("{local}.value"), Some(format!("{local}?.case === \"{case}\"")))
        }
        Written::IfSet => (local.clone(), Some(format!("{local} !== undefined"))),
        Written::Always | Written::UnlessZero => (slot.place.clone(), None),
    };
    let mut on_value = Code::default();
    for rule in field.rules {
        if let Some(line) = check(field, rule, &held) {
            on_value.line(line);
        }
    }
    if file.schema.model.holds_rules(field) {
        let check = nested(file, &field.value_type);
        on_value.line(format!("rt.inside(\"{name}\", undefined, {held}, {check});"));
    }

    if field.is_optional() && field.rules.contains(&Rule::Required) {
        code.line(format!("rt.required(\"{name}\", {} !== undefined);", slot.getter()));
    }
    match condition {
        Some(condition) if !on_value.is_empty() => {
            code.line(format!("const {local} = {};", slot.getter()));
            code.line(format!("if ({condition}) {{"));
            code.append(on_value);
            code.line("}");
        }
        _ => code.append(on_value),
    }
}

/// The function that checks each struct inside a value.
fn nested(file: &File<'_>, value_type: &ValueType<'_>) -> String {
    match value_type {
        ValueType::Struct(ty) => file.codec_item("check", ty),
        ValueType::Nullable { held, .. } => format!("rt.ifSet({})", file.codec_item("check", held)),
        ValueType::List { item, .. } => format!("rt.eachItem({})", nested(file, item)),
        ValueType::Map { value, .. } => format!("rt.eachValue({})", nested(file, value)),
        ValueType::Wrapped(container) => nested(file, container),
        ValueType::Scalar(_) | ValueType::Reference(_) | ValueType::Enum(..) => {
            unreachable!("the innermost type is a struct")
        }
    }
}

/// One rule, applied to `held`.
fn check(field: &Field<'_>, rule: &Rule, held: &str) -> Option<String> {
    let value_type = &field.value_type;
    let number = |bound: &serde_json::Number| {
        let bound = field.bound(bound)?;
        if let Constant::Float(bound) = bound
            && *value_type == ValueType::Scalar(ScalarKind::Float)
        {
            return Some(format!("{held}, {bound:?}, Math.fround"));
        }
        Some(format!("{held}, {}", values::constant(&bound, value_type)))
    };
    let size = |bound: &u32| format!("{}, {bound}", size(value_type, held));
    let (rule, arguments) = match rule {
        Rule::Required if field.is_optional() => return None,
        Rule::Required => {
            return Some(format!(
                "rt.required(\"{}\", {});",
                field.name,
                is_set(value_type, held)?
            ));
        }
        Rule::Min(bound) => ("min", number(bound)?),
        Rule::Max(bound) => ("max", number(bound)?),
        Rule::MinLength(bound) => ("minLength", size(bound)),
        Rule::MaxLength(bound) => ("maxLength", size(bound)),
        Rule::MinItems(bound) => ("minItems", size(bound)),
        Rule::MaxItems(bound) => ("maxItems", size(bound)),
    };
    Some(format!("rt.bound(\"{}\", \"{rule}\", {arguments});", field.name))
}

fn size(value_type: &ValueType<'_>, held: &str) -> String {
    match value_type.unwrapped() {
        ValueType::Scalar(ScalarKind::String) => format!("rt.scalarCount({held})"),
        ValueType::Map { .. } => format!("{held}.size"),
        _ => format!("{held}.length"),
    }
}

/// Whether `held` is not empty or zero. A plain struct always counts as set.
fn is_set(value_type: &ValueType<'_>, held: &str) -> Option<String> {
    Some(match value_type {
        ValueType::Struct(_) | ValueType::Nullable { .. } => return None,
        ValueType::Scalar(ScalarKind::Float) => format!("Math.fround({held}) !== 0"),
        _ if value_type.is_number() => format!("Number({held}) !== 0"),
        _ => format!("{} > 0", size(value_type, held)),
    })
}
