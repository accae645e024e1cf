//! The JSON form of each type, composed from those of the run time.

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::{Enum, Struct, ValueType};

use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;

pub(super) fn structure(file: &File<'_>, body: &Struct<'_>, code: &mut Code) {
    let name = file.schema.name(body.ty);
    let held = file.type_of(body.ty);
    code.gap();
    code.line(format!(
        "export const json{name}: rt.JsonForm<{held}> = /* @__PURE__ */ rt.jsonStruct(blank{name}, () => ["
    ));
    for field in &body.fields {
        let mut form = form(file, &field.value_type);
        if field.can_be_unset() {
            form = format!("rt.jsonOptional({form})");
        }
        if body.oneof_of(field).is_some() {
            form += &format!(", \"{}\"", file.schema.key(body.ty, field));
        }
        code.line(format!(
            "[\"{}\", \"{}\", {form}],",
            field.name,
            file.schema.holder_key(body, field)
        ));
    }
    code.line("]);");
}

pub(super) fn enumeration(file: &File<'_>, items: &Enum<'_>, code: &mut Code) {
    let name = file.schema.name(items.ty);
    code.gap();
    code.line(format!(
        "export const json{name}: rt.JsonForm<number> = /* @__PURE__ */ rt.jsonEnum(["
    ));
    for item in &items.definition.values {
        code.line(format!("[{}, \"{}\"],", item.value, item.name));
    }
    code.line(format!("], {});", items.definition.closed));
}

fn form(file: &File<'_>, value_type: &ValueType<'_>) -> String {
    match value_type {
        ValueType::Scalar(kind) => scalar(*kind),
        ValueType::Reference(reference) => scalar(reference.scalar_kind()),
        ValueType::Enum(ty, _) | ValueType::Struct(ty) => file.codec_item("json", ty),
        ValueType::Nullable { held, .. } => {
            format!("rt.jsonOptional({})", file.codec_item("json", held))
        }
        ValueType::List { item, .. } => format!("rt.jsonList({})", form(file, item)),
        ValueType::Map { key, value } => {
            format!("rt.jsonMap({}, {})", form(file, key), form(file, value))
        }
        ValueType::Wrapped(container) => form(file, container),
    }
}

fn scalar(kind: ScalarKind) -> String {
    if let Some(range) = kind.integer_range() {
        let bits = (range.end() - range.start()).count_ones();
        return format!("rt.jsonInteger({bits}, {})", *range.start() < 0);
    }
    match kind {
        ScalarKind::Bool => "rt.jsonBool",
        ScalarKind::Float => "rt.jsonFloat",
        ScalarKind::Double => "rt.jsonDouble",
        ScalarKind::String => "rt.jsonString",
        ScalarKind::Bytes => "rt.jsonBytes",
        ScalarKind::ByteString => "rt.jsonByteString",
        _ => unreachable!("the others are integers"),
    }
    .into()
}
