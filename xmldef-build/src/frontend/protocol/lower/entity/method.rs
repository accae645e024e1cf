//! `<method>`: where it runs, who may call it, and what it answers.

use xmldef_descriptor::index::{Shape, TypeIndex};
use xmldef_descriptor::{Callers, EntityMethod, Exposure, Side};

use super::lineage::Declaration;
use crate::frontend::protocol::check::Member;
use crate::frontend::protocol::lower::method::body_type;
use crate::frontend::protocol::lower::resolve::Resolver;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

const SIDES: &[(&str, Side)] =
    &[("base", Side::Base), ("cell", Side::Cell), ("client", Side::Client)];

const CALLERS: &[(&str, Callers)] =
    &[("server", Callers::Server), ("owner", Callers::Owner), ("viewers", Callers::Viewers)];

/// Gives `None` if the method has no side.
pub(super) fn lower(
    element: &Element,
    declaration: &Declaration<'_>,
    index: &TypeIndex<'_>,
    resolver: &mut Resolver<'_>,
) -> Option<EntityMethod> {
    let mut method = EntityMethod::default();
    method.side = element.attribute("side")?.keyword(SIDES, resolver.report)?;
    method.name = element.optional_text("name").unwrap_or_default();
    method.doc = element.optional_text("doc");
    access(element, &mut method, resolver.report);
    durability(element, &mut method, resolver.report);
    check_bodies(element, &method, resolver.report);

    let user = resolver.graph.add_member(Member {
        name: format!("{}.{}", declaration.name, method.name),
        is_seen_by_clients: declaration.is_in_use && method.is_client_visible(),
        is_stored: method.is_durable,
        is_method: true,
    });
    let mut body = |role| {
        let attribute = element.nonempty(role)?;
        let type_id = body_type(attribute, "method", user, declaration.module, index, resolver)?;
        match index.named_shape(type_id) {
            Shape::Struct(ty, _) | Shape::Enum(ty, _) => Some(ty.type_id),
            _ => None,
        }
    };
    method.returns_type_id = body("response");
    method.error_type_id = body("error");
    method.arguments_type_id = body("request").unwrap_or_default();
    match resolver.symbols.arguments.get(&element.span) {
        Some(&position) => {
            method.arguments_type_id = resolver.symbols.types[position].type_id;
            resolver.graph.add_use(user, position, element.span);
        }
        None => method.takes_request = true,
    }
    Some(method)
}

fn access(element: &Element, method: &mut EntityMethod, report: &mut Report) {
    let word = element.attribute("callers");
    let Some(callers) = word.map_or(Some(Callers::Server), |word| word.keyword(CALLERS, report))
    else {
        return;
    };
    if let Some(word) = word
        && callers != Callers::Server
    {
        if method.side == Side::Client {
            report
                .error(word.span, "only the server calls a client method")
                .help("for one that clients call, write `side=\"base\"` or `side=\"cell\"`");
        } else if method.side == Side::Base && callers == Callers::Viewers {
            report.error(word.span, "viewers cannot call a base method").help(
                "they see only what is in a space; write `side=\"cell\"`, or `callers=\"owner\"`",
            );
        }
        // Which clients may call it is no part of what they are told.
        method.exposure = Some(Exposure::OwnClient);
        if callers == Callers::Viewers {
            method.callers = Some(callers);
        }
    }
    if let Some(rate) = element.attribute("perSecond") {
        method.per_second = rate.integer(1..=u32::MAX, report);
        if callers == Callers::Server {
            report
                .error(rate.name_span, "`perSecond` limits clients, and none can call this method")
                .help("add `callers=\"owner\"` or `callers=\"viewers\"` to a base or cell method");
        }
    }
}

fn durability(element: &Element, method: &mut EntityMethod, report: &mut Report) {
    let Some(flag) = element.attribute("durable") else { return };
    method.is_durable = flag.boolean(report) == Some(true);
    if !method.is_durable {
        return;
    }
    if method.side != Side::Base {
        report
            .error(flag.name_span, "only a base method can be durable")
            .help("its calls reach an entity that is offline, which has only its base part");
    } else if method.exposure.is_some() {
        report
            .error(flag.name_span, "clients cannot call a durable method")
            .help("remove `callers`, and let a method that clients call make the durable call");
    }
    if let Some(response) = element.nonempty("response") {
        report.error(response.name_span, "a durable method cannot have a `response`").help(
            "let it call a durable method of its sender; to refuse, it needs only an `error`",
        );
    }
}

fn check_bodies(element: &Element, method: &EntityMethod, report: &mut Report) {
    if let Some(request) = element.nonempty("request")
        && let Some(child) = element.children.first()
    {
        report
            .error(child.span, "a method cannot have both a `request` and fields of its own")
            .also(request.span, "this names its arguments already");
    }
    let response = element.nonempty("response");
    if let Some(response) = response
        && method.side == Side::Client
    {
        report
            .error(response.name_span, "a client method cannot have a `response`")
            .help("let the client call a method of the server's in return");
    }
    if let Some(error) = element.nonempty("error")
        && response.is_none()
        && !method.is_durable
    {
        report
            .error(error.name_span, "a method that does not answer cannot have an `error`")
            .help("add a `response`; a struct with no fields will do");
    }
}
