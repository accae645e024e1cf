//! The files that are about routes: their ids, the codec, the client and its handler.

use askama::Template;
use xmldef_descriptor::resolved::{self, RouteError};
use xmldef_descriptor::{Descriptor, Direction, Kind, Method};

use super::code::{attributes, literal};
use super::dto::ERROR;
use super::names;
use super::schema::Schema;
use crate::generate::common::{Generated, render};

struct Api<'a> {
    descriptor: &'a Descriptor,
    preamble: String,
    namespace: String,
    has_handler: bool,
    has_entities: bool,
    routes: Vec<Route<'a>>,
}

struct Route<'a> {
    method: &'a Method,
    doc: String,
    id: String,
    /// What follows `Send`, `Call`, `Stream` or `On`.
    name: String,
    constant: String,
    request: String,
    /// A call's response or a stream's item. A send has none.
    reply: String,
    error: Option<DeclaredError>,
    is_inbound: bool,
    is_outbound: bool,
}

struct DeclaredError {
    name: String,
    /// Its value, from the frame `error`.
    read: String,
    /// Its message, from the exception `failure`.
    write: String,
}

macro_rules! files {
    ($($file:ident $path:literal,)*) => {$(
        #[derive(Template)]
        #[template(path = $path, escape = "none")]
        struct $file<'a> {
            api: &'a Api<'a>,
        }
    )*};
}

files! {
    RouteIds "csharp/RouteIds.cs",
    SchemaInfo "csharp/XmldefSchemaInfo.cs",
    Codec "csharp/XmldefCodec.cs",
    Client "csharp/GatewayClient.cs",
    Handler "csharp/IXmldefHandler.cs",
    HandlerStub "csharp/XmldefHandlerStub.cs",
}

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    let options = schema.options;
    let mut routes = Vec::new();
    for route in schema.model.routes_by_id() {
        routes.push(Route::new(schema, route));
    }
    let api = &Api {
        descriptor: schema.descriptor,
        preamble: schema.preamble(),
        namespace: names::namespace(&schema.namespace),
        has_handler: options.emit_handler_interface,
        has_entities: schema.descriptor.entities.is_some(),
        routes,
    };
    generated.add_file("XmldefSchemaInfo.cs", render(&SchemaInfo { api }));
    generated.add_file("XmldefCodec.cs", render(&Codec { api }));
    generated.add_file("GatewayClient.cs", render(&Client { api }));
    if options.emit_route_constants {
        generated.add_file("RouteIds.cs", render(&RouteIds { api }));
    }
    if options.emit_handler_interface {
        generated.add_file("IXmldefHandler.cs", render(&Handler { api }));
    }
    if options.emit_handler_interface && options.emit_partial_stubs {
        generated.add_file("Handlers/XmldefHandlerStub.cs", render(&HandlerStub { api }));
    }
}

impl SchemaInfo<'_> {
    fn literal(&self, text: &str) -> String {
        literal(text)
    }
}

impl DeclaredError {
    fn new(schema: &Schema<'_>, error: &RouteError<'_>) -> Self {
        let name = schema.path(error.ty());
        match error {
            RouteError::Struct(_) => Self {
                read: format!("Read(error, new {name}())"),
                write: "failure.Error".into(),
                name,
            },
            RouteError::Enum(items) => {
                let wrapper = schema.helper(items.ty, ERROR);
                Self {
                    read: format!("Read(error, new {wrapper}()).Value"),
                    write: format!("new {wrapper} {{ Value = failure.Error }}"),
                    name,
                }
            }
        }
    }
}

impl<'a> Route<'a> {
    fn new(schema: &Schema<'_>, route: &resolved::Route<'a>) -> Self {
        let method = route.method;
        Self {
            method,
            doc: attributes(
                method.doc.as_deref(),
                &format!("The {} <c>{}</c>.", method.kind.as_str(), method.full_name),
                false,
            ),
            id: format!("{:#06x}", method.route_id),
            name: names::pascal(&method.full_name),
            constant: names::member("RouteIds", &method.full_name),
            request: schema.path(route.request),
            reply: route.reply.ty().map(|reply| schema.path(reply)).unwrap_or_default(),
            error: route.error.as_ref().map(|error| DeclaredError::new(schema, error)),
            is_inbound: method.direction != Direction::ClientToServer,
            is_outbound: method.direction != Direction::ServerToClient,
        }
    }

    fn is_send(&self) -> bool {
        self.method.kind == Kind::Send
    }

    fn is_call(&self) -> bool {
        self.method.kind == Kind::Call
    }

    fn handler_signature(&self) -> String {
        let Self { name, request, reply, .. } = self;
        let returned = match self.method.kind {
            Kind::Send => return format!("void On{name}({request} message)"),
            Kind::Call => "Tasks::Task",
            _ => "Generic::IAsyncEnumerable",
        };
        format!(
            "{returned}<{reply}> On{name}({request} request, Sys::Threading.CancellationToken cancellation)"
        )
    }

    /// The statement that has `handler` answer the server's `request`.
    fn serving(&self) -> String {
        let answer = format!(
            "handler.On{}(request.Read(new {}()), request.Cancellation)",
            self.name, self.request
        );
        if self.is_call() {
            format!("request.Reply(await {answer});")
        } else {
            format!("await request.ReplyAll({answer});")
        }
    }
}
