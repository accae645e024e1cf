//! Annotated stubs for Lua handlers.

use std::collections::HashSet;

use askama::Template;
use heck::ToShoutySnakeCase;
use xmldef_rt::__private::descriptor::{Index, is_identifier};
use xmldef_rt::descriptor::{Definition, Descriptor, Method, ScalarKind, Type, TypeRef};
use xmldef_rt::route::Direction;

use super::common::naming::Keywords;
use super::common::{Generated, Generator, doc_lines, notice, render};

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
        let index = Index::new(&descriptor.types);
        let routes: Vec<_> = descriptor.methods.iter().map(route).collect();
        let inbound: Vec<_> = routes.iter().filter(|route| is_inbound(route.method)).collect();
        // Methods may share a function.
        let mut defined = HashSet::new();
        let firsts = inbound.iter().filter(|route| defined.insert(&route.binding));
        let handlers = firsts.map(|route| handler(route.method, &index)).collect();
        let declarations = descriptor.types.iter().map(|ty| declaration(ty, &index)).collect();
        let (package, header) = (&*descriptor.package.id, &*format!("-- {}", notice(descriptor)));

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

fn handler<'a>(method: &'a Method, index: &Index<'a>) -> Handler<'a> {
    let name_of = |type_id| &*index.get(type_id).full_name;
    let name = binding(method);
    let definition = match is_identifier(&name) && !KEYWORDS.contains(&name) {
        true => format!("function M.{name}"),
        false => format!("M[{}] = function", literal(&name)),
    };
    let returned = match (method.response_type_id.map(name_of), method.error_type_id.map(name_of)) {
        (Some(reply), Some(error)) => Some(format!("{reply}? reply, {error}? error")),
        (None, Some(error)) => Some(format!("nil, {error}? error")),
        (reply, None) => reply.map(String::from),
    };
    let (request, item) = (name_of(method.request_type_id), method.item_type_id.map(name_of));
    Handler { method, doc: comment(method.doc.as_deref()), definition, request, item, returned }
}

fn declaration(ty: &Type, index: &Index<'_>) -> Declaration {
    let name = &ty.full_name;
    let lines = match &ty.definition {
        Definition::Enum(definition) => {
            let items = definition.values.iter().map(|item| literal(&item.name));
            let choices: Vec<_> =
                items.chain((!definition.closed).then(|| "integer".into())).collect();
            vec![format!("alias {name} {}", choices.join("|"))]
        }
        Definition::Alias(alias) => {
            vec![format!("alias {name} {}", annotation(&alias.type_ref, index))]
        }
        _ => {
            let fields = ty.fields().iter().map(|field| {
                let unset = if field.can_be_unset() { "?" } else { "" };
                let doc: String =
                    comment(field.doc.as_deref()).iter().map(|line| format!(" {line}")).collect();
                let remark = if doc.is_empty() { "" } else { " #" };
                format!(
                    "field public {}{unset} {}{remark}{doc}",
                    field.name,
                    annotation(&field.type_ref, index)
                )
            });
            [format!("class {name}")].into_iter().chain(fields).collect()
        }
    };
    Declaration { doc: comment(ty.doc.as_deref()), lines }
}

fn annotation(type_ref: &TypeRef, index: &Index<'_>) -> String {
    match type_ref {
        TypeRef::Scalar { scalar_kind: ScalarKind::Bool } => "boolean".into(),
        TypeRef::Scalar { scalar_kind } if scalar_kind.is_float() => "number".into(),
        TypeRef::Scalar { scalar_kind } if scalar_kind.integer_range().is_some() => {
            "integer".into()
        }
        TypeRef::Scalar { .. } => "string".into(),
        TypeRef::List { item } => annotation(item, index) + "[]",
        TypeRef::Map { key, value } => {
            format!("table<{}, {}>", annotation(key, index), annotation(value, index))
        }
        _ => index.spell(type_ref),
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
