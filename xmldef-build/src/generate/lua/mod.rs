//! Annotated stubs for Lua handlers.

use std::collections::HashSet;

use askama::Template;
use heck::ToShoutySnakeCase;
use xmldef_descriptor::limits::is_identifier;
use xmldef_descriptor::resolved::{self, Field, Model, Spelling};
use xmldef_descriptor::{Descriptor, Direction, Method, ScalarKind};

use super::common::naming::Keywords;
use super::common::{Generated, Generator, doc_lines, notice, render, without_repeats};

#[rustfmt::skip]
const KEYWORDS: Keywords = Keywords(&[
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
    "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
]);

/// Writes `handlers.lua`, with a stub for all that clients may send, `routes.lua` and
/// `types.lua` (feature `lua-stub`). A file that has been edited is never overwritten.
///
/// ```
/// use xmldef_build::{Generator, LuaStubGenerator};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let file = &LuaStubGenerator::default().generate(&descriptor).files[0];
/// assert!(String::from_utf8_lossy(&file.contents).contains("function M.on_avatar_move("));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LuaStubGenerator {}

#[derive(Template)]
#[template(path = "lua/handlers.lua", escape = "none")]
struct HandlersFile<'a> {
    package: &'a str,
    routes: Vec<&'a Route<'a>>,
    handlers: Vec<Handler<'a>>,
}

#[derive(Template)]
#[template(path = "lua/routes.lua", escape = "none")]
struct RoutesFile<'a> {
    header: &'a str,
    routes: &'a [Route<'a>],
}

#[derive(Template)]
#[template(path = "lua/types.lua", escape = "none")]
struct TypesFile<'a> {
    header: &'a str,
    declarations: Vec<Declaration>,
}

struct Route<'a> {
    method: &'a Method,
    constant: String,
    /// As a string literal.
    binding: String,
}

struct Handler<'a> {
    method: &'a Method,
    doc: Vec<String>,
    /// All before the parameters.
    definition: String,
    request: &'a str,
    item: Option<&'a str>,
    returned: Option<String>,
}

struct Declaration {
    doc: Vec<String>,
    /// Each follows `---@`.
    lines: Vec<String>,
}

impl Generator for LuaStubGenerator {
    fn target(&self) -> &str {
        "lua-stub"
    }

    fn generate(&self, descriptor: &Descriptor) -> Generated {
        let descriptor = &*without_repeats(descriptor);
        let model = Model::new(descriptor);
        let routes: Vec<_> = descriptor.methods.iter().map(route).collect();
        let inbound: Vec<_> = routes.iter().filter(|route| is_inbound(route.method)).collect();
        // Methods may share a function.
        let mut defined = HashSet::new();
        let firsts = inbound.iter().filter(|route| defined.insert(&route.binding));
        let handlers = firsts.map(|route| handler(route.method, &model)).collect();
        let declarations = model.declarations().iter().map(declaration).collect();
        let package = &descriptor.package.id;
        let header = &format!("-- {}", notice(descriptor));

        let mut generated = Generated::default();
        generated.add_editable_file(
            "handlers.lua",
            render(&HandlersFile { package, routes: inbound, handlers }),
        );
        generated.add_editable_file("routes.lua", render(&RoutesFile { header, routes: &routes }));
        generated.add_editable_file("types.lua", render(&TypesFile { header, declarations }));
        generated
    }
}

fn is_inbound(method: &Method) -> bool {
    matches!(method.direction, Direction::ClientToServer | Direction::Bidirectional)
}

/// The client profile has no hints.
fn binding(method: &Method) -> String {
    method
        .binding_hint
        .clone()
        .unwrap_or_else(|| crate::package::default_binding(&method.full_name))
}

fn route(method: &Method) -> Route<'_> {
    Route {
        method,
        constant: method.full_name.to_shouty_snake_case(),
        binding: literal(&binding(method)),
    }
}

fn handler<'a>(method: &'a Method, model: &Model<'a>) -> Handler<'a> {
    let name_of = |type_id| &*model.declaration(type_id).ty().full_name;
    let name = binding(method);
    let definition = if is_identifier(&name) && !KEYWORDS.contains(&name) {
        format!("function M.{name}")
    } else {
        format!("M[{}] = function", literal(&name))
    };
    let returned = match (method.response_type_id.map(name_of), method.error_type_id.map(name_of)) {
        (Some(reply), Some(error)) => Some(format!("{reply}? reply, {error}? error")),
        (None, Some(error)) => Some(format!("nil, {error}? error")),
        (reply, None) => reply.map(String::from),
    };
    let request = name_of(method.request_type_id);
    let item = method.item_type_id.map(name_of);
    Handler { method, doc: comment(method.doc.as_deref()), definition, request, item, returned }
}

fn declaration(declared: &resolved::Declaration<'_>) -> Declaration {
    let name = &declared.ty().full_name;
    let mut lines = Vec::new();
    match declared {
        resolved::Declaration::Struct(body) => {
            lines.push(format!("class {name}"));
            lines.extend(body.fields.iter().map(field));
        }
        resolved::Declaration::Enum(items) => {
            let mut choices: Vec<_> =
                items.definition.values.iter().map(|item| literal(&item.name)).collect();
            if !items.definition.closed {
                choices.push("integer".into());
            }
            lines.push(format!("alias {name} {}", choices.join("|")));
        }
        resolved::Declaration::Alias(alias) => {
            lines.push(format!("alias {name} {}", annotation(&alias.target)))
        }
    }
    Declaration { doc: comment(declared.ty().doc.as_deref()), lines }
}

fn field(field: &Field<'_>) -> String {
    let unset = if field.can_be_unset() { "?" } else { "" };
    let mut line = format!("field public {}{unset} {}", field.name, annotation(&field.spelling));
    let doc = comment(field.doc);
    if !doc.is_empty() {
        line += &format!(" # {}", doc.join(" "));
    }
    line
}

fn annotation(spelling: &Spelling<'_>) -> String {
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
fn comment(doc: Option<&str>) -> Vec<String> {
    let plain =
        |line: String| if line.starts_with(['@', '|']) { format!("\\{line}") } else { line };
    doc_lines(doc).map(plain).collect()
}

fn literal(text: &str) -> String {
    let escape = |char: char| match char {
        '"' | '\\' => format!("\\{char}"),
        ' '..='~' => char.into(),
        _ => char.escape_unicode().to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
