//! The `handlers` module: the contract of a connection, and a trait for each side of each module.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_rt::descriptor::{Descriptor, Method};
use xmldef_rt::route::{Direction, Kind};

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

pub(super) fn items(scope: Scope<'_>, descriptor: &Descriptor, client: &Descriptor) -> TokenStream {
    let mut methods: HashMap<u32, Vec<&Method>> = HashMap::new();
    for method in &descriptor.methods {
        methods.entry(method.module_id).or_default().push(method);
    }
    let mut modules = TokenStream::new();
    let mut served = SIDES.each_ref().map(|_| Vec::new());
    for (module, methods) in descriptor
        .modules
        .iter()
        .filter_map(|module| Some((module, methods.get(&module.module_id)?)))
    {
        let name = names::inner_module(&module.name);
        let mut traits = TokenStream::new();
        for (side, served) in SIDES.iter().zip(&mut served) {
            let inbound: Vec<_> = methods
                .iter()
                .copied()
                .filter(|method| side.receives.contains(&method.direction))
                .collect();
            if !inbound.is_empty() {
                traits.extend(side.module_items(scope.nested(), &inbound));
                served.push(name.clone());
            }
        }
        let doc = docs::attributes(None, &format!("The handlers of the module `{}`.", module.name));
        modules.extend(quote! { #doc pub mod #name { use super::rt; #traits } });
    }
    let wholes = SIDES
        .iter()
        .zip(&served)
        .filter(|(_, served)| !served.is_empty())
        .map(|(side, served)| side.whole(served));
    let contract = contract(descriptor, client, &scope.schema.options.released);
    quote! {
        rt::if_connection! { #contract }
        rt::if_tokio! { #(#wholes)* #modules }
    }
}

fn contract(full: &Descriptor, client: &Descriptor, released: &[String]) -> TokenStream {
    let [client_hashes, full_hashes] = [client, full].map(|descriptor| {
        let root = &descriptor.package.schema_root_hash;
        let modules = descriptor
            .modules
            .iter()
            .map(|module| [&module.name, &module.hash])
            .map(|[name, hash]| quote!((#name, #hash)));
        quote!(rt::connection::Hashes::new(#root, [#(#modules),*]))
    });
    let (id, version) = (&full.package.id, &full.package.version);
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
    fn whole(&self, modules: &[syn::Ident]) -> TokenStream {
        let (name, function, remote) = self.names();
        let doc = docs::attributes(None, &format!("Routes all that {} to `handler`.", self.who));
        quote! {
            #doc
            pub fn #function(handler: rt::Arc<impl #(#modules::#name)+*>) -> rt::tokio::Router<#remote> {
                rt::tokio::Router::new() #(.merge(#modules::#function(rt::Arc::clone(&handler))))*
            }
        }
    }

    fn module_items(&self, scope: Scope<'_>, methods: &[&Method]) -> TokenStream {
        let (name, function, remote) = self.names();
        let signatures = methods.iter().map(|method| signature(scope, method, &remote));
        let registrations = methods.iter().map(|method| {
            let (marker, handle) =
                (names::route_marker(&method.full_name), names::handler(&method.full_name));
            let (register, items) = match method.kind {
                Kind::Call => (quote!(on_call), None),
                Kind::Stream => (quote!(on_stream), Some(quote!(, items))),
                _ => (quote!(on_send), None),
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

fn signature(scope: Scope<'_>, method: &Method, remote: &TokenStream) -> TokenStream {
    let doc = docs::attributes(method.doc.as_deref(), &format!("Handles `{}`.", method.full_name));
    let (name, request) =
        (names::handler(&method.full_name), routes::body(scope, method.request_type_id));
    let error = routes::error(scope, method);
    let answer = |type_id: Option<u32>| type_id.map(|type_id| routes::body(scope, type_id));
    let (items, output) = match (answer(method.response_type_id), answer(method.item_type_id)) {
        (Some(response), _) => (None, quote!(Result<#response, rt::connection::Failure<#error>>)),
        (_, Some(item)) => (
            Some(quote!(, items: rt::tokio::ItemSender<#item>)),
            quote!(Result<(), rt::connection::Failure<#error>>),
        ),
        _ => (None, quote!(())),
    };
    quote! {
        #doc
        fn #name(&self, peer: rt::tokio::Peer<#remote>, request: #request #items) -> impl rt::Future<Output = #output> + Send;
    }
}
