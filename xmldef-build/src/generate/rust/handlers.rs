//! The `handlers` module: the contract of a connection, and a trait for each side of each module.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::resolved::{Reply, Route};
use xmldef_descriptor::{Descriptor, Direction};

use super::scope::Scope;
use super::{docs, names, routes};

/// A side that handles requests.
struct Side {
    /// The name of its traits, and in lower case of its functions.
    name: &'static str,
    /// The run time's name for whoever sends to it.
    remote: &'static str,
    who: &'static str,
    receives: &'static [Direction],
}

const SIDES: [Side; 3] = [
    Side {
        name: "Server",
        remote: "Client",
        who: "a server gets from its clients",
        receives: &[Direction::ClientToServer, Direction::Bidirectional],
    },
    Side {
        name: "Client",
        remote: "Server",
        who: "a client gets from its server",
        receives: &[Direction::ServerToClient, Direction::Bidirectional],
    },
    Side {
        name: "Link",
        remote: "Link",
        who: "a server gets from other servers",
        receives: &[Direction::ServerToServer],
    },
];

pub(super) fn items(scope: Scope<'_>, client: &Descriptor) -> TokenStream {
    let descriptor = scope.schema.model.descriptor();
    let routes = scope.schema.model.routes();
    // By module id, the positions of its routes.
    let mut by_module: HashMap<u32, Vec<usize>> = HashMap::new();
    for (position, route) in routes.iter().enumerate() {
        by_module.entry(route.method.module_id).or_default().push(position);
    }
    let mut modules = TokenStream::new();
    // For each side, the modules that have a trait for it.
    let mut served = [const { Vec::new() }; SIDES.len()];
    for module in &descriptor.modules {
        let Some(positions) = by_module.get(&module.module_id) else { continue };
        let name = names::inner_module(&module.name);
        let mut traits = TokenStream::new();
        for (side, served) in SIDES.iter().zip(&mut served) {
            let mut inbound = Vec::new();
            for &position in positions {
                let route = &routes[position];
                if side.receives.contains(&route.method.direction) {
                    inbound.push(route);
                }
            }
            if !inbound.is_empty() {
                traits.extend(side.module_items(scope.nested(), &inbound));
                served.push(name.clone());
            }
        }
        let doc = docs::attributes(None, &format!("The handlers of the module `{}`.", module.name));
        modules.extend(quote! { #doc pub mod #name { use super::rt; #traits } });
    }
    let mut routers = TokenStream::new();
    for (side, served) in SIDES.iter().zip(&served) {
        if !served.is_empty() {
            routers.extend(side.router(served));
        }
    }
    let contract = contract(descriptor, client, &scope.schema.options.released);
    quote! {
        rt::if_connection! { #contract }
        rt::if_tokio! { #routers #modules }
    }
}

fn contract(full: &Descriptor, client: &Descriptor, released: &[String]) -> TokenStream {
    let client_hashes = hashes(client);
    let full_hashes = hashes(full);
    let id = &full.package.id;
    let version = &full.package.version;
    let markers = full.methods.iter().map(|method| names::route_marker(&method.full_name));
    let client_descriptor = Literal::byte_string(&client.to_binary());
    quote! {
        #[doc = " The version, hashes and routes that a connection needs."]
        pub fn contract() -> rt::connection::Contract {
            let terms = rt::connection::Terms {
                package_id: #id.into(),
                version: #version.into(),
                client: #client_hashes,
                full: #full_hashes,
                released: &[#(#released),*],
                routes: [#(rt::connection::RouteTerms::of::<super::routes::#markers>()),*].into(),
                client_descriptor: #client_descriptor.into(),
            };
            terms.seal()
        }
    }
}

fn hashes(descriptor: &Descriptor) -> TokenStream {
    let root = &descriptor.package.schema_root_hash;
    let names = descriptor.modules.iter().map(|module| &module.name);
    let hashes = descriptor.modules.iter().map(|module| &module.hash);
    quote!(rt::connection::Hashes::new(#root, [#((#names, #hashes)),*]))
}

impl Side {
    /// The trait's name, the function's, and the type of the sender.
    fn names(&self) -> (syn::Ident, syn::Ident, TokenStream) {
        let remote = names::ident(self.remote);
        (
            names::ident(self.name),
            names::ident(&self.name.to_lowercase()),
            quote!(rt::tokio::remote::#remote),
        )
    }

    /// The router of the whole schema, which needs the trait of every module.
    fn router(&self, modules: &[syn::Ident]) -> TokenStream {
        let (name, function, remote) = self.names();
        let doc = docs::attributes(None, &format!("Routes all that {} to `handler`.", self.who));
        quote! {
            #doc
            pub fn #function(handler: rt::Arc<impl #(#modules::#name)+*>) -> rt::tokio::Router<#remote> {
                rt::tokio::Router::new() #(.merge(#modules::#function(rt::Arc::clone(&handler))))*
            }
        }
    }

    fn module_items(&self, scope: Scope<'_>, routes: &[&Route<'_>]) -> TokenStream {
        let (name, function, remote) = self.names();
        let signatures = routes.iter().map(|route| signature(scope, route, &remote));
        let registrations = routes.iter().map(|route| {
            let marker = names::route_marker(&route.method.full_name);
            let handle = names::handler(&route.method.full_name);
            let (register, items) = match route.reply {
                Reply::Nothing => (quote!(on_send), None),
                Reply::Response(_) => (quote!(on_call), None),
                Reply::Items(_) => (quote!(on_stream), Some(quote!(, items))),
            };
            quote! {
                .#register(super::super::routes::#marker, {
                    let handler = rt::Arc::clone(&handler);
                    move |peer, request #items| {
                        let handler = rt::Arc::clone(&handler);
                        async move { #name::#handle(&*handler, peer, request #items).await }
                    }
                })
            }
        });
        let trait_doc = docs::attributes(
            None,
            &format!("What {} in this module. Write each method as an `async fn`.", self.who),
        );
        let function_doc = docs::attributes(
            None,
            &format!("Routes what {} in this module to `handler`.", self.who),
        );
        quote! {
            #trait_doc
            pub trait #name: Send + Sync + 'static { #(#signatures)* }
            #function_doc
            pub fn #function(handler: rt::Arc<impl #name>) -> rt::tokio::Router<#remote> {
                rt::tokio::Router::new() #(#registrations)*
            }
        }
    }
}

fn signature(scope: Scope<'_>, route: &Route<'_>, remote: &TokenStream) -> TokenStream {
    let method = route.method;
    let doc = docs::attributes(method.doc.as_deref(), &format!("Handles `{}`.", method.full_name));
    let name = names::handler(&method.full_name);
    let request = scope.path(route.request);
    let error = routes::error(scope, route);
    let mut items = None;
    let output = match route.reply {
        Reply::Nothing => quote!(()),
        Reply::Response(response) => {
            let response = scope.path(response);
            quote!(Result<#response, rt::connection::Failure<#error>>)
        }
        Reply::Items(item) => {
            let item = scope.path(item);
            items = Some(quote!(, items: rt::tokio::ItemSender<#item>));
            quote!(Result<(), rt::connection::Failure<#error>>)
        }
    };
    quote! {
        #doc
        fn #name(&self, peer: rt::tokio::Peer<#remote>, request: #request #items) -> impl rt::Future<Output = #output> + Send;
    }
}
