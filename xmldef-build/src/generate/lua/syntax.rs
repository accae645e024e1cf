//! A schema's names, types and text, as Lua and its language server read them.

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::limits::is_identifier;
use xmldef_descriptor::resolved::{Field, Model, Spelling};

use crate::generate::common::doc_lines;
use crate::generate::common::naming::Keywords;

#[rustfmt::skip]
const KEYWORDS: Keywords = Keywords(&[
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
    "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
]);

/// A class or an alias in `types.lua`.
pub(super) struct Declaration {
    pub doc: Vec<String>,
    /// Each follows `---@`.
    pub lines: Vec<String>,
}

/// Whether `name` can follow a `.`, or name a variable.
pub(super) fn is_plain_name(name: &str) -> bool {
    is_identifier(name) && !KEYWORDS.contains(name)
}

/// The line of a class for a struct's field or an entity's property.
pub(super) fn field(field: &Field<'_>) -> String {
    let unset = if field.can_be_unset() { "?" } else { "" };
    member(&format!("{}{unset}", field.name), &annotation(&field.spelling), field.doc)
}

/// The line of a class for the member `name`, whose type is `annotation`.
pub(super) fn member(name: &str, annotation: &str, doc: Option<&str>) -> String {
    let mut line = format!("field public {name} {annotation}");
    let doc = comment(doc);
    if !doc.is_empty() {
        line += &format!(" # {}", doc.join(" "));
    }
    line
}

pub(super) fn type_name<'a>(model: &Model<'a>, type_id: u32) -> &'a str {
    &model.declaration(type_id).ty().full_name
}

/// What follows `---@return` for a function with this response and this declared error.
pub(super) fn returned(
    model: &Model<'_>,
    response: Option<u32>,
    error: Option<u32>,
) -> Option<String> {
    let response = response.map(|type_id| type_name(model, type_id));
    let error = error.map(|type_id| type_name(model, type_id));
    match (response, error) {
        (Some(reply), Some(error)) => Some(format!("{reply}? reply, {error}? error")),
        (None, Some(error)) => Some(format!("nil, {error}? error")),
        (reply, None) => reply.map(String::from),
    }
}

pub(super) fn annotation(spelling: &Spelling<'_>) -> String {
    match spelling {
        Spelling::Scalar(kind) => scalar(*kind).into(),
        Spelling::Reference(reference) => scalar(reference.scalar_kind()).into(),
        Spelling::Named(ty) => ty.full_name.clone(),
        Spelling::List(item) => annotation(item) + "[]",
        Spelling::Map(key, value) => format!("table<{}, {}>", annotation(key), annotation(value)),
    }
}

fn scalar(kind: ScalarKind) -> &'static str {
    use ScalarKind as Kind;
    match kind {
        Kind::Bool => "boolean",
        Kind::Float | Kind::Double => "number",
        Kind::Int8 | Kind::Int16 | Kind::Int32 | Kind::Int64 | Kind::SInt32 | Kind::SInt64 => {
            "integer"
        }
        Kind::UInt8 | Kind::UInt16 | Kind::UInt32 | Kind::UInt64 => "integer",
        Kind::Fixed32 | Kind::Fixed64 | Kind::SFixed32 | Kind::SFixed64 => "integer",
        Kind::String | Kind::Bytes | Kind::ByteString => "string",
    }
}

/// A line that starts with `@` or `|` would be an annotation.
pub(super) fn comment(doc: Option<&str>) -> Vec<String> {
    let plain =
        |line: String| if line.starts_with(['@', '|']) { format!("\\{line}") } else { line };
    doc_lines(doc).map(plain).collect()
}

pub(super) fn literal(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            ' '..='~' => quoted.push(character),
            _ => quoted.extend(character.escape_unicode()),
        }
    }
    quoted + "\""
}
