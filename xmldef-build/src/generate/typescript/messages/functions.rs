//! A struct's public functions. They are a module and not an object, because bundlers keep all of
//! an object whose methods are called.

use xmldef_descriptor::resolved::Struct;

use super::codecs::struct_members;
use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;

pub(super) fn structure(file: &File<'_>, body: &Struct<'_>) -> Code {
    file.import_runtime();
    let ty = body.ty;
    let label = &ty.full_name;
    let write = file.codec_item("write", ty);
    let json = file.codec_item("json", ty);
    let check =
        if body.has_rules { format!(", {}", file.codec_item("check", ty)) } else { String::new() };
    let mut members = struct_members(file, body);
    members.extend([
        ("validate", format!("(value) => rt.validate(\"{label}\", {write}, value{check})")),
        ("toJson", format!("(value) => rt.toJson(\"{label}\", {write}, {json}, value)")),
        ("fromJson", format!("(text) => rt.fromJson(\"{label}\", {json}, text)")),
    ]);

    let mut code = Code::default();
    code.line(format!("type Type = rt.MessageType<{}>;", file.type_of(ty)));
    code.gap();
    for (name, value) in members {
        code.lines(&format!("export const {name}: Type[\"{name}\"] = {value};"));
    }
    code
}
