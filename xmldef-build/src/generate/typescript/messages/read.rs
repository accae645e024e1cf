//! The functions that decode. Each merges the fields from `reader.next` to `end` into the value that it is given.

use xmldef_descriptor::resolved::{Struct, ValueType, WireType};

use super::slot::{Slot, Written, restricted, step};
use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;
use crate::generate::typescript::schema::{OBJECT_BYTES, SLOT_BYTES};
use crate::generate::typescript::values;

const PARAMETERS: &str = "end: number, depth: number";

/// What a `Map` takes for an entry, besides its key's and its value's own.
const ENTRY_BYTES: usize = 48;

pub(super) fn structure<'a>(file: &File<'a>, body: &Struct<'a>, code: &mut Code) {
    let stem = file.schema.name(body.ty);
    let held = file.type_of(body.ty);
    let slots = Slot::all_of(file, body);
    let names: Vec<_> =
        body.fields.iter().map(|field| format!(" {}: \"{}\"", field.id, field.name)).collect();
    code.gap();
    code.line(format!("const fields{stem}: rt.FieldNames = {{{} }};", names.join(",")));
    code.gap();
    code.line(format!("export function read{stem}({PARAMETERS}, value: {held}): {held} {{"));
    let mut unknown = Code::default();
    if body.definition.keep_unknown {
        unknown.line("value.$unknown = rt.keep(value.$unknown, tag, position);");
    }
    field_loop(file, stem, &slots, &format!("fields{stem}"), unknown, code);
    code.line("return value;");
    code.line("}");
    for slot in &slots {
        helpers(file, &slot.stem(stem), &slot.value_type, code);
    }
}

/// The function for a message whose one field stands for it, and holds the type `held`.
pub(super) fn lone<'a>(file: &File<'a>, stem: &str, held: &str, slot: &Slot<'a>, code: &mut Code) {
    code.gap();
    code.line(format!("function read{stem}({PARAMETERS}, value: {held}): {held} {{"));
    field_loop(file, stem, std::slice::from_ref(slot), r#"{ 1: "" }"#, Code::default(), code);
    code.line("return value;");
    code.line("}");
    helpers(file, &slot.stem(stem), &slot.value_type, code);
}

/// The functions for the wrappers and entries of a field.
fn helpers<'a>(file: &File<'a>, stem: &str, value_type: &ValueType<'a>, code: &mut Code) {
    if let Some(slot) = Slot::inside(value_type) {
        lone(file, stem, &file.spell(value_type), &slot, code);
    } else if let ValueType::List { item, .. } = value_type {
        helpers(file, stem, item, code);
    } else if let ValueType::Map { key, value } = value_type {
        let slots = [
            Slot::variable(1, "key", key, Written::Always),
            Slot::variable(2, "value", value, Written::Always),
        ];
        code.gap();
        code.line(format!(
            "function read{stem}({PARAMETERS}, map: {}): void {{",
            file.spell(value_type)
        ));
        for slot in &slots {
            let empty = values::empty(file, &slot.value_type);
            let held = file.spell(&slot.value_type);
            let keyword =
                if matches!(slot.value_type, ValueType::Struct(_)) { "const" } else { "let" };
            code.line(format!("{keyword} {}: {held} = {empty};", slot.place));
        }
        field_loop(file, stem, &slots, r#"{ 1: "", 2: "" }"#, Code::default(), code);
        code.line("map.set(key, value);");
        code.line("}");
        helpers(file, &slots[1].stem(stem), value, code);
    }
}

/// `names` has the name of each slot by its id, and `after_skip` runs for a field that is none of them.
fn field_loop(
    file: &File<'_>,
    stem: &str,
    slots: &[Slot<'_>],
    names: &str,
    after_skip: Code,
    code: &mut Code,
) {
    let has_list = slots.iter().any(|slot| matches!(slot.value_type, ValueType::List { .. }));
    let is_entry = slots.first().is_some_and(|slot| slot.place == "key");
    code.line("const reader = rt.reader;");
    code.line("let position = reader.next;");
    if slots.iter().all(is_coordinate) {
        for slot in slots {
            in_order(slot, code);
        }
    }
    code.line("let tag = 0;");
    if has_list {
        code.line("let index: number | undefined;");
    }
    code.line("try {");
    code.line("while (position < end) {");
    if has_list {
        code.line("index = undefined;");
    }
    code.line("tag = reader.byte(position++);");
    code.line("if (tag >= 0x80) {");
    // A malformed tag is no field's fault.
    code.line("tag = 0;");
    code.line("tag = reader.longTag(position - 1, end);");
    code.line("position = reader.next;");
    code.line("}");
    code.line("switch (tag) {");
    for slot in slots {
        cases(file, &slot.stem(stem), slot, code);
    }
    code.line("default: {");
    code.line(format!("reader.skip(position, tag, end, depth, {names});"));
    code.append(after_skip);
    code.line("position = reader.next;");
    code.line("}");
    code.line("}");
    code.line("}");
    code.line("reader.finish(position, end);");
    code.line("} catch (error) {");
    let key = if has_list {
        ", index"
    } else if is_entry {
        ", tag >>> 3 === 2 ? key : undefined"
    } else {
        ""
    };
    code.line(format!("throw reader.located(error, end, {names}, tag{key});"));
    code.line("}");
}

/// Whether it is a plain number of fixed width behind a tag of one byte, as a vector's fields are.
fn is_coordinate(slot: &Slot<'_>) -> bool {
    let is_plain = !slot.can_be_unset() && slot.value_type.is_number();
    is_plain
        && slot.value_type.wire_type().fixed_width().is_some()
        && slot.tag(WireType::Fixed32) < 0x80
}

/// Reads such a field if it comes next, which leaves the loop after it nothing to do as a rule.
fn in_order(slot: &Slot<'_>, code: &mut Code) {
    let Slot { place, value_type, .. } = slot;
    let width = value_type.wire_type().fixed_width().expect("a coordinate has a width");
    let tag = slot.tag(value_type.wire_type());
    code.line(format!("if (position + {width} < end && reader.byte(position) === {tag}) {{"));
    code.line(format!("{place} = {}(position + 1);", step("read", value_type)));
    code.line(format!("position += {};", width + 1));
    code.line("}");
}

fn cases(file: &File<'_>, stem: &str, slot: &Slot<'_>, code: &mut Code) {
    let place = &slot.place;
    if let ValueType::List { item, .. } = &slot.value_type {
        let size = SLOT_BYTES + file.schema.size(item);
        if item.is_number() {
            code.line(format!("case {}: {{", slot.tag(WireType::Delimited)));
            packed(file, place, item, size, code);
            code.line("break;");
            code.line("}");
        }
        code.line(format!("case {}: {{", slot.tag(item.wire_type())));
        code.line(format!("index = {place}.length;"));
        code.line(format!("reader.spend({size});"));
        let value = value(file, stem, item, || values::empty(file, item));
        code.line(format!("{place}.push({value});"));
        advance(item, code);
    } else {
        code.line(format!("case {}: {{", slot.tag(slot.value_type.wire_type())));
        single(file, stem, slot, code);
        advance(&slot.value_type, code);
    }
    code.line("break;");
    code.line("}");
}

/// Steps over the value that has just been read.
fn advance(value_type: &ValueType<'_>, code: &mut Code) {
    match value_type.wire_type().fixed_width() {
        Some(width) => code.line(format!("position += {width};")),
        None => code.line("position = reader.next;"),
    }
}

/// The array is made here and not in the run time, so that the engine learns what this field holds.
fn packed(file: &File<'_>, place: &str, item: &ValueType<'_>, size: usize, code: &mut Code) {
    code.line("const stop = reader.delimited(position, end);");
    code.line("position = reader.next;");
    match item.wire_type().fixed_width() {
        Some(width) => code.line(format!("const count = (stop - position) >> {};", width.ilog2())),
        None => code.line("const count = reader.countVarints(position, stop);"),
    }
    code.line(format!("reader.spend({size} * count);"));
    code.line(format!("const start = {place}.length;"));
    code.line(format!(
        "const list: {}[] = start > 0 ? {place} : new Array(count);",
        file.spell(item)
    ));
    code.line("for (index = start; index < start + count; index++) {");
    code.line(format!("list[index] = {};", number(file, item)));
    advance(item, code);
    code.line("}");
    code.line("reader.finish(position, stop);");
    code.line(format!("{place} = list;"));
}

fn single(file: &File<'_>, stem: &str, slot: &Slot<'_>, code: &mut Code) {
    let Slot { place, value_type, .. } = slot;
    if let ValueType::Map { key, value } = value_type {
        let size = ENTRY_BYTES + file.schema.size(key) + file.schema.size(value);
        code.line(format!("reader.spend({size});"));
        code.line(format!("read{stem}(reader.nested(position, end, depth), depth - 1, {place});"));
        return;
    }
    let size = file.schema.size(value_type);
    let is_message = !value_type.is_number() && !value_type.is_byte_string();
    let empty = || values::empty(file, value_type);
    match slot.written {
        Written::IfCase(case) => {
            code.line(format!("if ({place}?.case !== \"{case}\") {{"));
            code.line(format!("reader.spend({});", OBJECT_BYTES + 2 * SLOT_BYTES + size));
            code.line(format!("{place} = {{ case: \"{case}\", value: {} }};", empty()));
            code.line("}");
            let value = value(file, stem, value_type, || format!("{place}.value"));
            code.line(format!("{place}.value = {value};"));
            return;
        }
        Written::IfSet if is_message => {
            code.line(format!("if ({place} === undefined) {{"));
            code.line(format!("reader.spend({size});"));
            code.line(format!("{place} = {};", empty()));
            code.line("}");
        }
        Written::IfSet | Written::Always | Written::UnlessZero => {}
    }
    let value = value(file, stem, value_type, || place.clone());
    if matches!(value_type, ValueType::Struct(_)) {
        code.line(format!("{value};"));
    } else {
        code.line(format!("{place} = {value};"));
    }
}

/// The expression for one value. A message is merged into `old`.
fn value(
    file: &File<'_>,
    stem: &str,
    value_type: &ValueType<'_>,
    old: impl FnOnce() -> String,
) -> String {
    let function = match value_type {
        _ if value_type.is_number() => return number(file, value_type),
        _ if value_type.is_byte_string() => {
            return format!("{}(position, end)", step("read", value_type));
        }
        ValueType::Struct(ty) => file.codec_item("read", ty),
        _ => format!("read{stem}"),
    };
    format!("{function}(reader.nested(position, end, depth), depth - 1, {})", old())
}

fn number(file: &File<'_>, value_type: &ValueType<'_>) -> String {
    restricted(file, value_type, &format!("{}(position)", step("read", value_type)))
}
