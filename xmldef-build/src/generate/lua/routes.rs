//! `handlers.lua` and `routes.lua`.

use std::collections::HashSet;

use askama::Template;
use heck::ToShoutySnakeCase;
use xmldef_descriptor::resolved::Model;
use xmldef_descriptor::{Direction, Method};

use super::syntax::{comment, is_plain_name, literal, returned, type_name};
use crate::generate::common::render;

#[derive(Template)]
#[template(path = "lua/handlers.lua", escape = "none")]
struct HandlersFile<'a> {
    package: &'a str,
    routes: &'a [Route<'a>],
    handlers: Vec<Handler<'a>>,
}

#[derive(Template)]
#[template(path = "lua/routes.lua", escape = "none")]
struct RoutesFile<'a> {
    header: &'a str,
    routes: &'a [Route<'a>],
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

/// A stub for all that clients may send.
pub(super) fn handlers_file(model: &Model<'_>) -> String {
    let descriptor = model.descriptor();
    let inbound = descriptor.methods.iter().filter(|method| is_inbound(method));
    let routes: Vec<_> = inbound.map(route).collect();
    // Methods may share a function.
    let mut defined = HashSet::new();
    let mut handlers = Vec::new();
    for route in &routes {
        if defined.insert(&route.binding) {
            handlers.push(handler(route.method, model));
        }
    }
    render(&HandlersFile { package: &descriptor.package.id, routes: &routes, handlers })
}

pub(super) fn routes_file(model: &Model<'_>, header: &str) -> String {
    let routes: Vec<_> = model.descriptor().methods.iter().map(route).collect();
    render(&RoutesFile { header, routes: &routes })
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
    let name = binding(method);
    let definition = if is_plain_name(&name) {
        format!("function M.{name}")
    } else {
        format!("M[{}] = function", literal(&name))
    };
    Handler {
        method,
        doc: comment(method.doc.as_deref()),
        definition,
        request: type_name(model, method.request_type_id),
        item: method.item_type_id.map(|type_id| type_name(model, type_id)),
        returned: returned(model, method.response_type_id, method.error_type_id),
    }
}
