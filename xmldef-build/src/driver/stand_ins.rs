//! What the macro expands to after an error.
//!
//! rustc is silent about names missing from a module that holds a `compile_error!`, and shows
//! identical errors once. So each module repeats the first error, and imports its names from
//! nowhere for glob imports to find.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;
use xmldef_descriptor::limits::{is_dotted_name, is_identifier};

use crate::frontend::Outline;
use crate::generate::rust::names;
use crate::source::Order;

/// The errors, and stand-ins that keep the rest of the program from adding more.
pub(super) fn failure(errors: syn::Error, outline: &Outline) -> TokenStream {
    let first_error =
        errors.clone().into_iter().next().map(syn::Error::into_compile_error).unwrap_or_default();
    let mut items = errors.into_compile_error();

    let mut seen = HashSet::new();
    for (name, types) in &outline.modules {
        if !is_identifier(name) || !seen.insert(names::module(name).to_string()) {
            continue;
        }
        let mut members = Vec::new();
        for name in types {
            if is_identifier(name) {
                members.push(names::upper_camel(name));
                members.push(names::oneof_module(name));
            }
        }
        items.extend(module(&names::module(name), members, &first_error));
    }

    let mut routes = Vec::new();
    for name in &outline.methods {
        if is_dotted_name(name) {
            routes.push(names::route_constant(name));
            routes.push(names::route_marker(name));
        }
    }
    items.extend(module(&names::ident(names::ROUTES), routes, &first_error));
    for name in [names::HANDLERS, names::ENTITIES, names::VIEWS] {
        items.extend(module(&names::ident(name), Vec::new(), &first_error));
    }
    items
}

fn module(name: &Ident, mut members: Vec<Ident>, error: &TokenStream) -> TokenStream {
    members.order();
    members.dedup();
    quote! {
        #[allow(missing_docs, unused_imports)]
        pub mod #name { #error #(pub use self::__failed::#members;)* }
    }
}
