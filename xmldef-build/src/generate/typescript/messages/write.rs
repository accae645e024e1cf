//! The functions that encode. `field` and `at` say where they are, for the path of an error.

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::{Packing, Struct, ValueType, WireType};

use super::slot::{Slot, Written, restricted, step};
use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;
use crate::generate::typescript::values;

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
        fields.line("position = rt.writeRaw(position, value.$unknown);");
        fields.line("}");
    }

    let held = file.type_of(body.ty);
    code.gap();
    code.line(format!(
        "export function write{stem}(position: number, value: {held}, depth: number): number {{"
    ));
    code.line("rt.checkStruct(value, depth);");
    if !fields.is_empty() {
        if !slots.is_empty() {
            code.line("const writer = rt.writer;");
        }
        code.line("let field = \"\";");
        located(&slots, fields, "field", code);
    }
    code.line("return position;");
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
        "function write{stem}(position: number, value: {held}, {depth}: number): number {{"
    ));
    code.line("const writer = rt.writer;");
    if has_items(slot) {
        located(std::slice::from_ref(slot), body, "undefined", code);
    } else {
        code.append(body);
    }
    code.line("return position;");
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

/// Runs `body`, and adds `path` to that of its error.
fn located(slots: &[Slot<'_>], body: Code, path: &str, code: &mut Code) {
    let has_items = slots.iter().any(has_items);
    if has_items {
        code.line("let at: unknown;");
    }
    code.line("try {");
    code.append(body);
    code.line("} catch (error) {");
    code.line(format!("throw rt.within(error, {path}{});", if has_items { ", at" } else { "" }));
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
        ValueType::Scalar(ScalarKind::Float) => format!("writer.hasFloat({held})"),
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
    let width = item.wire_type().fixed_width();
    code.line(format!("if ({count} > 0) {{"));
    match width {
        Some(width) => {
            let tag = tag(slot.id, WireType::Delimited);
            code.line(format!("position = writer.varint({tag}, {width} * {count});"));
        }
        None => {
            open("start", slot.id, code);
            code.line("position = start;");
        }
    }
    code.line(format!("for (let index = 0; index < {count}; index++) {{"));
    code.line("at = index;");
    code.line(format!(
        "position = {}(position, {});",
        step("write", item),
        restricted(file, item, &next)
    ));
    code.line("}");
    code.line("at = undefined;");
    if width.is_none() {
        code.line("position = writer.close(start, position);");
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
    open("entry", slot.id, code);
    code.line("position = entry;");
    tagged(file, stem, 1, key, "key", code);
    tagged(file, stem, 2, value, &format!("{held}.get(key) as {}", file.spell(value)), code);
    code.line("position = writer.close(entry, position);");
    code.line("}");
    code.line("at = undefined;");
}

/// The expression that writes a tag, and gives the position after it.
fn tag(id: u32, wire_type: WireType) -> String {
    let tag = id << 3 | wire_type as u32;
    format!("writer.{}(position, {tag})", if tag < 0x80 { "byte" } else { "varint" })
}

/// Writes a tag, leaves a byte for a length, and calls the position after that `start`.
fn open(start: &str, id: u32, code: &mut Code) {
    code.line(format!("const {start} = {} + 1;", tag(id, WireType::Delimited)));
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
    if value_type.is_number() || value_type.is_byte_string() {
        let tag = tag(id, value_type.wire_type());
        let value = restricted(file, value_type, held);
        code.line(format!("position = {}({tag}, {value});", step("write", value_type)));
        return;
    }
    let function = match value_type {
        ValueType::Struct(ty) => file.codec_item("write", ty),
        _ => format!("write{stem}"),
    };
    let start = format!("start{id}");
    open(&start, id, code);
    code.line(format!("position = writer.close({start}, {function}({start}, {held}, depth - 1));"));
}
