//! `client.ts`: the routes' ids and types, and the `Client` that knows them.

use std::collections::BTreeMap;

use xmldef_descriptor::resolved::{Reply, Route, RouteError};
use xmldef_descriptor::{Direction, Kind, Type};

use super::code::{Code, literal};
use super::file::File;
use super::names::{self, Scope};
use super::schema::Schema;
use crate::generate::common::Generated;

/// The members of the run time's `RouteTypes`: each with its routes' kind, and who starts them.
const GROUPS: [(&str, Kind, Direction); 6] = [
    ("sends", Kind::Send, Direction::ClientToServer),
    ("calls", Kind::Call, Direction::ClientToServer),
    ("streams", Kind::Stream, Direction::ClientToServer),
    ("pushes", Kind::Send, Direction::ServerToClient),
    ("serverCalls", Kind::Call, Direction::ServerToClient),
    ("serverStreams", Kind::Stream, Direction::ServerToClient),
];

const CLIENT: &str = r#"
/** A connection to the game's server, over WebSocket. */
export class Client extends BaseClient<Routes> {
/** `address` is such as `ws://127.0.0.1:7777`, or a list of them. Nothing is dialled until `connect`. */
constructor(address: string | readonly string[], options: ClientOptions = {}) {
super(protocol, address, options);
}
}

/** Whether `error` is a route's or a method's declared error of the struct or enum `type`. */
export function isDeclared<Type extends keyof Errors>(error: unknown, type: Type): error is DeclaredError<Errors[Type]> {
return error instanceof DeclaredError && error.type === type;
}"#;

pub(super) fn add_file(schema: &Schema<'_>, generated: &mut Generated) {
    let file = File::new(schema, "client.ts");
    file.import("{ BaseClient }", "runtime/connection/client.ts");
    file.import("{ DeclaredError }", "runtime/connection/status.ts");
    file.import("type { ClientOptions }", "runtime/connection/options.ts");
    file.import("type { Protocol }", "runtime/connection/protocol.ts");
    let routes = schema.model.routes_by_id();

    let mut code = Code::default();
    route_ids(&routes, &mut code);
    route_types(&file, &routes, &mut code);
    error_types(&file, &mut code);
    protocol(&file, &routes, &mut code);
    code.lines(CLIENT);
    file.finish(code, generated);
}

fn route_ids(routes: &[&Route<'_>], code: &mut Code) {
    let mut scope = Scope::default();
    code.line("/** The id of each route, by which a `Client` is told which one is meant. */");
    code.line("export const routes = {");
    for Route { method, .. } in routes {
        let key = scope.claim(names::camel(&method.full_name));
        code.doc(method.doc.as_deref(), method.deprecated);
        code.line(format!("{key}: {:#06x},", method.route_id));
    }
    code.line("} as const;");
}

fn route_types(file: &File<'_>, routes: &[&Route<'_>], code: &mut Code) {
    let spell = |ty: Option<&Type>| ty.map_or("never".into(), |ty| file.type_of(ty));
    code.gap();
    code.line("export interface Routes {");
    for (group, kind, direction) in GROUPS {
        code.line(format!("{group}: {{"));
        for route in routes {
            let method = route.method;
            let has_direction = [direction, Direction::Bidirectional].contains(&method.direction);
            if method.kind != kind || !has_direction {
                continue;
            }
            code.line(format!(
                "{:#06x}: {{ request: {}; reply: {}; error: {} }};",
                method.route_id,
                file.type_of(route.request),
                spell(route.reply.ty()),
                spell(route.error.as_ref().map(RouteError::ty)),
            ));
        }
        code.line("};");
    }
    code.line("}");
}

/// Each declared error's type, by its full name.
fn error_types(file: &File<'_>, code: &mut Code) {
    code.gap();
    code.line("export interface Errors {");
    for ty in file.schema.model.declared_errors() {
        code.line(format!("{}: {};", literal(&ty.full_name), file.type_of(ty)));
    }
    code.line("}");
}

fn protocol(file: &File<'_>, routes: &[&Route<'_>], code: &mut Code) {
    let descriptor = file.schema.descriptor;
    code.gap();
    code.line("const protocol: Protocol = {");
    code.line(format!("packageId: {},", literal(&descriptor.package.id)));
    code.line(format!("version: {},", literal(&descriptor.package.version)));
    code.line(format!("hash: {},", literal(&descriptor.package.schema_root_hash)));
    code.line("moduleHashes: [");
    let hashes: BTreeMap<_, _> =
        descriptor.modules.iter().map(|module| (&module.name, &module.hash)).collect();
    for (name, hash) in hashes {
        code.line(format!("[{}, {}],", literal(name), literal(hash)));
    }
    code.line("],");
    code.line("routes: [");
    for route in routes {
        describe_route(file, route, code);
    }
    code.line("],");
    code.line("};");
}

fn describe_route(file: &File<'_>, route: &Route<'_>, code: &mut Code) {
    let method = route.method;
    let kind = match route.reply {
        Reply::Nothing => "send",
        Reply::Response(_) => "call",
        Reply::Items(_) => "stream",
    };
    let from = match method.direction {
        Direction::ClientToServer => "client",
        Direction::ServerToClient => "server",
        Direction::Bidirectional => "both",
        _ => unreachable!("the client profile has no route between servers"),
    };
    code.line("{");
    code.line(format!("id: {:#06x},", method.route_id));
    code.line(format!("name: {},", literal(&method.full_name)));
    code.line(format!("kind: \"{kind}\","));
    code.line(format!("from: \"{from}\","));
    describe_bodies(file, route.request, route.reply.ty(), route.error.as_ref(), code);
    if let Some(timeout) = method.timeout_ms {
        code.line(format!("timeoutMs: {timeout},"));
    }
    code.line("},");
}

/// The members that give the run time the codecs of a route, or of an entity's method.
pub(super) fn describe_bodies(
    file: &File<'_>,
    request: &Type,
    reply: Option<&Type>,
    error: Option<&RouteError<'_>>,
    code: &mut Code,
) {
    let codec = |ty| file.codec_item("", ty);
    code.line(format!("request: {},", codec(request)));
    if let Some(reply) = reply {
        code.line(format!("reply: {},", codec(reply)));
    }
    match error {
        None => {}
        Some(RouteError::Struct(ty)) => code.line(format!("error: {{ codec: {} }},", codec(ty))),
        Some(RouteError::Enum(error)) => {
            let mut items = Vec::new();
            for item in &error.definition.values {
                items.push(format!("\"{}\": {}", item.value, literal(&item.name)));
            }
            let items = items.join(", ");
            code.line(format!("error: {{ codec: {}, items: {{ {items} }} }},", codec(error.ty)));
        }
    }
}
