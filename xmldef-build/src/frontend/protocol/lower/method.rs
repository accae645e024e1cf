//! `<message>`, and the routes that `<reserved>` retires.

use std::collections::HashMap;

use xmldef_descriptor::index::{Shape, TypeIndex};
use xmldef_descriptor::{Direction, Kind, Method, Module, RouteEntry, TypeRef};

use super::reserved::report_reuse;
use super::resolve::Resolver;
use super::scope::{Names, Numbers};
use crate::frontend::protocol::Project;
use crate::frontend::protocol::check::User;
use crate::source::Order;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::xml::{Attribute, Element};

const DIRECTIONS: &[(&str, Direction)] = &[
    ("client_to_server", Direction::ClientToServer),
    ("server_to_client", Direction::ServerToClient),
    ("bidirectional", Direction::Bidirectional),
    ("server_to_server", Direction::ServerToServer),
    ("c2s", Direction::ClientToServer),
    ("s2c", Direction::ServerToClient),
    ("bidi", Direction::Bidirectional),
    ("s2s", Direction::ServerToServer),
];

const KINDS: &[(&str, Kind)] =
    &[("send", Kind::Send), ("call", Kind::Call), ("stream", Kind::Stream)];

/// What all the routes of a package share.
struct Routes<'a> {
    names: Names<'a>,
    ids: Numbers,
    reserved: HashMap<i64, Span>,
    requires_auth: bool,
}

pub(super) fn lower_all(
    project: &Project,
    modules: &mut [Module],
    index: &TypeIndex<'_>,
    resolver: &mut Resolver<'_>,
) -> (Vec<Method>, Vec<RouteEntry>) {
    let mut routes = Routes {
        names: Names::new("method"),
        ids: Numbers::new("route id"),
        reserved: reserved_routes(project, modules, resolver.report),
        requires_auth: project.manifest.flag("requiresAuth", resolver.report),
    };
    let mut methods = Vec::new();
    let mut entries = Vec::new();
    for (module, files) in project.modules.iter().enumerate() {
        for element in files.declarations_named("message") {
            let mut method = routes.method(element, module, index, resolver);
            method.method_id = methods.len() as u32 + 1;
            method.module_id = modules[module].module_id;

            let mut entry = RouteEntry::default();
            entry.route_id = method.route_id;
            entry.method_id = method.method_id;
            entry.direction = method.direction;
            entry.full_name.clone_from(&method.full_name);
            entry.schema_name = element.optional_text("schema").unwrap_or(method.full_name.clone());
            methods.push(method);
            entries.push(entry);
        }
    }
    (methods, entries)
}

fn reserved_routes(
    project: &Project,
    modules: &mut [Module],
    report: &mut Report,
) -> HashMap<i64, Span> {
    let mut reserved = HashMap::new();
    for (files, module) in project.modules.iter().zip(modules) {
        for element in files.declarations_named("reserved") {
            if element.attribute("route").is_none() && element.attribute("name").is_none() {
                report.error(element.span, "`<reserved>` needs the attribute `route` or `name`");
            }
            if let Some(attribute) = element.attribute("route")
                && let Some(id) = attribute.integer(1..=u32::MAX, report)
            {
                reserved.insert(id.into(), attribute.span);
                module.reserved_route_ids.push(id);
            }
        }
        module.reserved_route_ids.order();
        module.reserved_route_ids.dedup();
    }
    reserved
}

impl<'a> Routes<'a> {
    fn method(
        &mut self,
        element: &'a Element,
        module: usize,
        index: &TypeIndex<'_>,
        resolver: &mut Resolver<'_>,
    ) -> Method {
        let report = &mut *resolver.report;
        let mut method = Method::default();
        method.route_id = self.id(element, report).unwrap_or_default();
        if let Some(name) = element.attribute("name") {
            method.full_name = name.text().into();
            if name.dotted_name(report).is_some() {
                self.names.claim(name, report);
            }
        }
        method.short_name = method.full_name.rsplit('.').next().unwrap_or_default().into();
        // An unknown direction shows clients nothing, so it causes no error of visibility.
        let direction =
            element.attribute("direction").and_then(|word| word.keyword(DIRECTIONS, report));
        method.direction = direction.unwrap_or(Direction::ServerToServer);
        method.kind = kind(element, report);
        method.target_hint = element.optional_text("target");
        let binding = element.optional_text("binding");
        method.binding_hint = binding.or(Some(crate::package::default_binding(&method.full_name)));
        method.timeout_ms =
            element.attribute("timeoutMs").and_then(|ms| ms.integer(1..=u32::MAX, report));
        let requires_auth = element.attribute("requiresAuth").and_then(|flag| flag.boolean(report));
        method.requires_auth = requires_auth.unwrap_or(self.requires_auth);
        method.deprecated = element.flag("deprecated", report);
        method.doc = element.optional_text("doc");

        if let Some(request) =
            element.attribute("request").filter(|request| request.text().is_empty())
        {
            report
                .error(request.span, "a message needs a request type")
                .help("if there is nothing to send, declare a struct with no fields");
        }
        let user = User::Method(resolver.graph.add_method(module));
        let mut body =
            |role| body_type(element.nonempty(role)?, "message", user, module, index, resolver);
        method.request_type_id = body("request").unwrap_or_default();
        method.response_type_id = body("response");
        method.item_type_id = body("item");
        method.error_type_id = body("error");
        method
    }

    fn id(&mut self, element: &Element, report: &mut Report) -> Option<u32> {
        let attribute = element.attribute("id")?;
        let id = attribute.integer(1..=u32::MAX, report)?;
        if let Some(reserved) = self.reserved.get(&id.into()) {
            report_reuse("route id", attribute, *reserved, report);
        }
        self.ids.claim(id.into(), attribute, report);
        Some(id)
    }
}

/// The stated kind, or the one that the types imply.
fn kind(element: &Element, report: &mut Report) -> Kind {
    let response = element.nonempty("response");
    let item = element.nonempty("item");
    let (implied, answer) = match (response, item) {
        (Some(response), Some(item)) => {
            report
                .error(item.name_span, "a message cannot have both a `response` and an `item`")
                .label("this makes it a stream")
                .also(response.name_span, "and this a call");
            return Kind::Call;
        }
        (Some(response), None) => (Kind::Call, Some(response)),
        (None, Some(item)) => (Kind::Stream, Some(item)),
        (None, None) => (Kind::Send, None),
    };

    if let Some(word) = element.attribute("kind") {
        let Some(stated) = word.keyword(KINDS, report) else { return implied };
        let name = stated.as_str();
        match answer {
            _ if stated == implied => {}
            Some(answer) => {
                report
                    .error(
                        word.span,
                        format!("a `{name}` cannot have the attribute `{}`", answer.name),
                    )
                    .also(answer.name_span, format!("this makes it a `{}`", implied.as_str()));
            }
            None => {
                let role = if stated == Kind::Call { "response" } else { "item" };
                report.error(word.span, format!("a `{name}` needs the type of its `{role}`"));
                return stated;
            }
        }
    }
    for name in ["error", "timeoutMs"] {
        if implied == Kind::Send
            && let Some(attribute) = element.nonempty(name)
        {
            report
                .error(
                    attribute.name_span,
                    format!("a `send` is not answered, so it cannot have `{}`", attribute.name),
                )
                .help("add a `response` to make it a call");
        }
    }
    implied
}

/// The type that the `request`, `response`, `item` or `error` of a message or a method names.
pub(super) fn body_type(
    attribute: &Attribute,
    owner: &str,
    user: User,
    module: usize,
    index: &TypeIndex<'_>,
    resolver: &mut Resolver<'_>,
) -> Option<u32> {
    let resolved = resolver.resolve_checked(attribute, module, index)?;
    let is_error = attribute.name == "error";
    let fits = match index.shape(&resolved.type_ref) {
        Shape::Struct(..) => true,
        Shape::Enum(..) => is_error,
        _ => false,
    };
    let (true, TypeRef::Named { named_type_id }, &[(to, span)]) =
        (fits, &resolved.type_ref, &resolved.named[..])
    else {
        let allowed = if is_error { "a struct or an enum" } else { "a struct" };
        resolver
            .report
            .error(
                attribute.span,
                format!("the `{}` of a {owner} must be {allowed}", attribute.name),
            )
            .help(format!(
                "put `{}` in a field of a struct, which can then grow",
                attribute.text()
            ));
        return None;
    };
    resolver.graph.add_use(user, to, span);
    Some(*named_type_id)
}
