//! A module's file in `codecs`: functions that a bundler keeps or drops one by one.

use xmldef_descriptor::resolved::{Declaration, Enum, Field, Member, Struct, ValueType};

use super::slot::Slot;
use super::{json, read, validate, write};
use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;
use crate::generate::typescript::schema::Module;
use crate::generate::typescript::values;

pub(super) fn module<'a>(file: &File<'a>, module: &Module<'a>) -> Code {
    let mut code = Code::default();
    for declaration in &module.declarations {
        match declaration {
            Declaration::Struct(body) => structure(file, body, &mut code),
            Declaration::Enum(items) => enumeration(file, items, &mut code),
            Declaration::Alias(_) => {}
        }
    }
    code
}

fn structure<'a>(file: &File<'a>, body: &Struct<'a>, code: &mut Code) {
    file.import_runtime();
    let name = file.schema.name(body.ty);
    let held = file.type_of(body.ty);
    object(name, &format!("rt.StructCodec<{held}>"), struct_members(file, body), code);
    constructor(file, body, "blank", values::when_absent, code);
    if body.has_initial_values {
        constructor(file, body, "new", values::when_new, code);
    }
    write::structure(file, body, code);
    read::structure(file, body, code);
    if body.has_rules {
        validate::structure(file, body, code);
    }
    json::structure(file, body, code);
}

/// Names, each with the expression for its value.
type Members = Vec<(&'static str, String)>;

fn object(name: &str, interface: &str, members: Members, code: &mut Code) {
    code.gap();
    code.line(format!("export const {name}: {interface} = {{"));
    for (key, value) in members {
        code.lines(&format!("{key}: {value},"));
    }
    code.line("};");
}

/// The members of a `StructCodec`.
pub(super) fn struct_members(file: &File<'_>, body: &Struct<'_>) -> Members {
    let ty = body.ty;
    let label = &ty.full_name;
    let write = file.codec_item("write", ty);
    let read = file.codec_item("read", ty);
    let blank = file.codec_item("blank", ty) + "()";
    let new = file.codec_item(if body.has_initial_values { "new" } else { "blank" }, ty);
    let mut members =
        codec_members(label, &write, &read, &blank, file.schema.size(&ValueType::Struct(ty)));
    members.push(("create", format!("(fields) => rt.create(\"{label}\", {new}(), fields)")));
    members
}

/// The members of a `MessageCodec`. The expression `blank` makes a value of about `size` bytes.
fn codec_members(label: &str, write: &str, read: &str, blank: &str, size: usize) -> Members {
    // Spelled out for each type, so that the engine sees which function is called.
    let decode = [
        "(bytes, limits) => {",
        "try {",
        &format!("return {read}(rt.begin(bytes, {size}, limits), rt.maxDepth(limits), {blank});"),
        "} catch (error) {",
        &format!("throw rt.failed(error, \"decode\", \"{label}\");"),
        "}",
        "}",
    ];
    vec![
        ("fullName", format!("\"{label}\"")),
        ("encode", format!("(value) => rt.encode(\"{label}\", {write}, value)")),
        ("encodeView", format!("(value) => rt.encodeView(\"{label}\", {write}, value)")),
        ("decode", decode.join("\n")),
    ]
}

/// Every value is made with all its keys, so that the engine gives them all one shape.
fn constructor(
    file: &File<'_>,
    body: &Struct<'_>,
    role: &str,
    first_value: fn(&File<'_>, &Field<'_>) -> String,
    code: &mut Code,
) {
    let ty = body.ty;
    code.gap();
    code.line(format!("export function {role}{}(): {} {{", file.schema.name(ty), file.type_of(ty)));
    code.line("return {");
    for member in body.members() {
        code.line(match member {
            Member::Field(field) => {
                format!("{}: {},", file.schema.key(ty, field), first_value(file, field))
            }
            Member::Oneof(oneof) => format!("{}: undefined,", file.schema.oneof_key(ty, oneof)),
        });
    }
    if body.definition.keep_unknown {
        code.line("$unknown: undefined,");
    }
    code.line("};");
    code.line("}");
}

fn enumeration<'a>(file: &File<'a>, items: &Enum<'a>, code: &mut Code) {
    let name = file.schema.name(items.ty);
    lone_field_codec(file, name, &items.ty.full_name, &items.as_field(), code);
    if items.definition.closed {
        let numbers: Vec<_> = items.definition.values.iter().map(|item| item.value).collect();
        code.gap();
        code.line(format!(
            "export const items{name}: readonly {}[] = {numbers:?};",
            file.type_of(items.ty)
        ));
    }
    json::enumeration(file, items, code);
}

/// Exports `name`, a `MessageCodec` of one value that travels as field 1 of a message, as an
/// entity's property does. `label` starts the path of its errors.
///
/// It also declares functions whose names are `name` after `read` and `write`.
pub(in crate::generate::typescript) fn lone_field_codec<'a>(
    file: &File<'a>,
    name: &str,
    label: &str,
    field: &Field<'a>,
    code: &mut Code,
) {
    file.import_runtime();
    let held = file.spell_field(field);
    let blank = values::when_absent(file, field);
    let size = file.schema.size(&field.value_type);
    let members =
        codec_members(label, &format!("write{name}"), &format!("read{name}"), &blank, size);
    object(name, &format!("rt.MessageCodec<{held}>"), members, code);
    let slot = Slot::lone(field);
    write::lone(file, name, &held, &slot, code);
    read::lone(file, name, &held, &slot, code);
}
