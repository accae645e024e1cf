//! The functions that encode. `field` and `at` say where they are, for the path of an error.

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::{Packing, Struct, ValueType, WireType};

use super::slot::{Slot, Written, fixed_width, method, restricted};
use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;
use crate::generate::typescript::values;

const MAX_VARINT_BYTES: usize = 10;

pub(super) fn structure<'a>(file: &File<'a>, body: &Struct<'a>, code: &mut Code) {
    let stem = file.schema.name(body.ty);
    let slots = Slot::all_of(file, body);
    let mut fields = Code::default();
    for (position, slot) in slots.iter().enumerate() {
        if let Some(oneof) = body.oneof_of(&body.fields[position])
            && oneof.members[0] == position
        {
            let members = body.fields_of(oneof);
            let cases: Vec<_> =
                members.iter().map(|member| file.schema.key(body.ty, member)).collect();
            fields.line(format!("field = \"{}\";", oneof.name));
            fields.line(format!("const {} = {};", local(slot), slot.getter()));
            fields.line(format!("rt.checkCase({}, {cases:?});", local(slot)));
        }
        fields.line(format!("field = \"{}\";", body.fields[position].name));
        field(file, &slot.stem(stem), slot, &mut fields);
    }
    if body.definition.keep_unknown {
        fields.line("field = \"$unknown\";");
        fields.line("if (value.$unknown !== undefined) {");
        fields.line("writer.raw(value.$unknown);");
        fields.line("}");
    }

    let writer = if fields.is_empty() { "_writer" } else { "writer" };
    let held = file.type_of(body.ty);
    code.gap();
    code.line(format!(
        "export function write{stem}({writer}: rt.Writer, value: {held}, depth: number): void {{"
    ));
    code.line("rt.checkStruct(value, depth);");
    if !fields.is_empty() {
        code.line("let field = \"\";");
        located(&slots, fields, "field", code);
    }
    code.line("}");
    for slot in &slots {
        helpers(file, &slot.stem(stem), &slot.value_type, code);
    }
}

/// The function for a message whose one field stands for it, and holds the type `held`.
pub(super) fn lone<'a>(file: &File<'a>, stem: &str, held: &str, slot: &Slot<'a>, code: &mut Code) {
    let mut body = Code::default();
    field(file, &slot.stem(stem), slot, &mut body);
    let depth = if body.contains("depth - 1") { "depth" } else { "_depth" };
    code.gap();
    code.line(format!(
        "function write{stem}(writer: rt.Writer, value: {held}, {depth}: number): void {{"
    ));
    if has_items(slot) {
        located(std::slice::from_ref(slot), body, "undefined", code);
    } else {
        code.append(body);
    }
    code.line("}");
    helpers(file, &slot.stem(stem), &slot.value_type, code);
}

/// The functions for the wrappers of a field.
fn helpers<'a>(file: &File<'a>, stem: &str, value_type: &ValueType<'a>, code: &mut Code) {
    if let Some(slot) = Slot::inside(value_type) {
        lone(file, stem, &file.spell(value_type), &slot, code);
    } else if let ValueType::List { item: inner, .. } | ValueType::Map { value: inner, .. } =
        value_type
    {
        helpers(file, stem, inner, code);
    }
}

fn has_items(slot: &Slot<'_>) -> bool {
    matches!(slot.value_type, ValueType::List { .. } | ValueType::Map { .. })
}

/// Runs `body`, and adds `step` to the path of its error.
fn located(slots: &[Slot<'_>], body: Code, step: &str, code: &mut Code) {
    let has_items = slots.iter().any(has_items);
    if has_items {
        code.line("let at: unknown;");
    }
    code.line("try {");
    code.append(body);
    code.line("} catch (error) {");
    code.line(format!("throw rt.within(error, {step}{});", if has_items { ", at" } else { "" }));
    code.line("}");
}

/// The variable into which a field or its oneof is read once.
fn local(slot: &Slot<'_>) -> String {
    slot.key.map_or(slot.place.clone(), |key| format!("${key}"))
}

fn field(file: &File<'_>, stem: &str, slot: &Slot<'_>, code: &mut Code) {
    let value_type = &slot.value_type;
    let mut held = slot.place.clone();
    if slot.key.is_some() && (has_items(slot) || slot.written == Written::IfSet) {
        held = local(slot);
        code.line(format!("const {held} = {};", slot.getter()));
    }
    let condition = match (value_type, slot.written) {
        (ValueType::List { item, packing }, _) => {
            return list(file, stem, slot, &held, item, *packing, code);
        }
        (ValueType::Map { key, value }, _) => {
            return map(file, stem, slot, &held, key, value, code);
        }
        (_, Written::Always) => return tagged(file, stem, slot.id, value_type, &held, code),
        (_, Written::UnlessZero) => is_not_zero(file, value_type, &held),
        (_, Written::IfSet) => format!("{held} !== undefined"),
        (_, Written::IfCase(case)) => {
            held = format!("{}.value", local(slot));
            format!("{}?.case === \"{case}\"", local(slot))
        }
    };
    code.line(format!("if ({condition}) {{"));
    tagged(file, stem, slot.id, value_type, &held, code);
    code.line("}");
}

/// A value of the wrong type counts as not zero, so that the writer gets to refuse it.
fn is_not_zero(file: &File<'_>, value_type: &ValueType<'_>, held: &str) -> String {
    match value_type {
        ValueType::Scalar(ScalarKind::Float) => format!("rt.hasFloat({held})"),
        ValueType::Scalar(ScalarKind::Double) => format!("!Object.is({held}, 0)"),
        ValueType::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => {
            format!("rt.hasBytes({held})")
        }
        ValueType::Enum(..) => format!("{held} !== 0"),
        _ => format!("{held} !== {}", values::empty(file, value_type)),
    }
}

fn list(
    file: &File<'_>,
    stem: &str,
    slot: &Slot<'_>,
    held: &str,
    item: &ValueType<'_>,
    packing: Packing,
    code: &mut Code,
) {
    let next = format!("{held}[index] as {}", file.spell(item));
    let count = format!("count{}", slot.id);
    code.line(format!("const {count} = rt.lengthOf({held});"));
    if packing != Packing::Packed {
        code.line(format!("for (let index = 0; index < {count}; index++) {{"));
        code.line("at = index;");
        tagged(file, stem, slot.id, item, &next, code);
        code.line("}");
        code.line("at = undefined;");
        return;
    }
    let width = fixed_width(item);
    code.line(format!("if ({count} > 0) {{"));
    tag(slot.id, WireType::Delimited, code);
    match width {
        Some(width) => code.line(format!("writer.uint32({width} * {count});")),
        None => code.line("const start = writer.open();"),
    }
    code.line(format!("writer.reserve({} * {count});", width.unwrap_or(MAX_VARINT_BYTES)));
    code.line(format!("for (let index = 0; index < {count}; index++) {{"));
    code.line("at = index;");
    code.line(format!("writer.{}({});", method(item), restricted(file, item, &next)));
    code.line("}");
    code.line("at = undefined;");
    if width.is_none() {
        code.line("writer.close(start);");
    }
    code.line("}");
}

fn map(
    file: &File<'_>,
    stem: &str,
    slot: &Slot<'_>,
    held: &str,
    key: &ValueType<'_>,
    value: &ValueType<'_>,
    code: &mut Code,
) {
    code.line(format!("for (const key of rt.sortedKeys({held})) {{"));
    code.line("at = key;");
    tag(slot.id, WireType::Delimited, code);
    code.line("const entry = writer.open();");
    tagged(file, stem, 1, key, "key", code);
    tagged(file, stem, 2, value, &format!("{held}.get(key) as {}", file.spell(value)), code);
    code.line("writer.close(entry);");
    code.line("}");
    code.line("at = undefined;");
}

fn tag(id: u32, wire_type: WireType, code: &mut Code) {
    let tag = id << 3 | wire_type as u32;
    code.line(format!("writer.{}({tag});", if tag < 0x80 { "tag" } else { "longTag" }));
}

/// Writes a tag, and the one value `held`.
fn tagged(
    file: &File<'_>,
    stem: &str,
    id: u32,
    value_type: &ValueType<'_>,
    held: &str,
    code: &mut Code,
) {
    tag(id, value_type.wire_type(), code);
    if value_type.is_number() || value_type.is_byte_string() {
        code.line(format!(
            "writer.{}({});",
            method(value_type),
            restricted(file, value_type, held)
        ));
        return;
    }
    let function = match value_type {
        ValueType::Struct(ty) => file.codec_item("write", ty),
        _ => format!("write{stem}"),
    };
    code.line(format!("const start{id} = writer.open();"));
    code.line(format!("{function}(writer, {held}, depth - 1);"));
    code.line(format!("writer.close(start{id});"));
}
