//! A `service` as routes.

use std::collections::{HashMap, HashSet};

use prost_reflect::{MethodDescriptor, ServiceDescriptor};

use super::file::FileLowering;
use crate::import::exported;
use crate::import::layout::Layout;
use crate::import::names::Scope;
use crate::import::read::Protos;
use crate::import::remarks::Weight;
use crate::import::xml::{Element, Node};

/// The name and the id of each method's route, by the method's name in protobuf.
pub(super) struct Routes(HashMap<String, Route>);

struct Route {
    wanted_name: String,
    name: String,
    id: u32,
}

impl Routes {
    pub fn of(protos: &Protos, layout: &Layout) -> Self {
        let mut services = Vec::new();
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        let mut ids = HashSet::from([0]);
        let mut scope = Scope::default();
        for module in &layout.modules {
            for file in &module.files {
                for service in file.services() {
                    *namesakes.entry(service.name().into()).or_default() += 1;
                    services.push((&module.name, service));
                }
                for route in exported::routes(protos.file(file)) {
                    ids.insert(route.id);
                    scope.claim_all(&[route.name]);
                }
            }
        }
        services.sort_by(|(_, a), (_, b)| a.full_name().cmp(b.full_name()));

        let mut methods = Vec::new();
        let mut wanted = Vec::new();
        for (module, service) in &services {
            for method in service.methods().filter(|method| !method.is_client_streaming()) {
                let name = format!("{}.{}", service.name(), method.name());
                let is_alone = namesakes[service.name()] == 1;
                wanted.push(if is_alone { name } else { format!("{module}.{name}") });
                methods.push(method);
            }
        }
        let names = scope.claim_all(&wanted);

        let mut routes = HashMap::new();
        for ((method, wanted_name), name) in methods.iter().zip(wanted).zip(names) {
            let mut id = usual_id(method);
            while !ids.insert(id) {
                id = id.wrapping_add(1);
            }
            routes.insert(method.full_name().into(), Route { wanted_name, name, id });
        }
        Self(routes)
    }
}

/// The first four bytes of the SHA-256 of the method's path in gRPC, so nothing but a new name changes it.
fn usual_id(method: &MethodDescriptor) -> u32 {
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
    let [a, b, c, d, ..] = hmac_sha256::Hash::hash(path.as_bytes());
    u32::from_be_bytes([a, b, c, d])
}

impl FileLowering<'_> {
    pub fn service(&mut self, service: &ServiceDescriptor, routes: &Routes) -> Vec<Node> {
        let mut nodes = Vec::from_iter(self.block_doc(service.path()).map(Node::Comment));
        nodes.extend(self.other_options(service.path(), &["deprecated"]));
        let body = self.range(service.path());
        for method in service.methods() {
            let path = method.path();
            let doc = self.doc(path);
            nodes.extend(self.loose_comments(body.start..self.range(path).end));
            let Some(route) = routes.0.get(method.full_name()) else {
                nodes.extend(doc.map(Node::Comment));
                nodes.push(self.missing(
                    path,
                    format!(
                        "the client stream `{}.{}` is not carried",
                        service.name(),
                        method.name()
                    ),
                    "a route has one request; send each item by a route of its own",
                ));
                continue;
            };
            nodes.extend(self.renamed(path, &route.wanted_name, &route.name));
            if route.id != usual_id(&method) {
                nodes.push(self.changed(
                    path,
                    format!("another route has the usual id of `{}`", route.name),
                    "it gets the next id that is free; if either is in use already, keep that one's id",
                ));
            }
            nodes.extend(self.other_options(path, &["deprecated"]));

            let answer = if method.is_server_streaming() { "item" } else { "response" };
            let mut element = Element::new("message")
                .with("id", format!("{:#010x}", route.id))
                .with("name", &route.name)
                .with("direction", "client_to_server");
            for (role, body) in [("request", method.input()), (answer, method.output())] {
                element.set(role, self.reference(body.full_name()).unwrap_or_default());
            }
            let options = &self.file.options;
            if options.is_on(path, "deprecated") || options.is_on(service.path(), "deprecated") {
                element.set("deprecated", true);
            }
            element.doc = doc;
            nodes.push(element.into());
        }
        nodes.extend(self.loose_comments(body));
        nodes
    }

    /// A route that `xmldef generate proto` has described in a comment.
    pub fn exported_route(&mut self, route: &exported::Route<'_>) -> Node {
        self.comments.take_all(route.range.clone());
        let mut element = Element::new("message")
            .with("id", format!("{:#x}", route.id))
            .with("name", route.name)
            .with("direction", route.direction);
        let value_of = |attribute: &str| {
            route.attributes.iter().find(|(name, _)| *name == attribute).map(|(_, value)| *value)
        };
        for role in ["request", "response", "item", "error"] {
            let Some(name) = value_of(role) else { continue };
            let full_name = exported::type_name(self.descriptor.package_name(), name);
            match self.reference(&full_name) {
                Some(reference) => element.set(role, reference),
                None => {
                    let message = format!("the route `{}` is not carried", route.name);
                    let message = format!("{message}: no file that was read has `{full_name}`");
                    let span = self.file.span(&[]).map(|span| span.with_range(route.range.clone()));
                    let help = "import all the files of an export together";
                    return self.remarks.add(Weight::Missing, self.file, span, message, help);
                }
            }
        }
        for attribute in ["timeoutMs", "requiresAuth"] {
            if let Some(value) = value_of(attribute) {
                element.set(attribute, value);
            }
        }
        element.into()
    }
}
