//! The modules `base`, `cell` and `client`, which hold a struct for each method's arguments.
//!
//! An inherited method has its structs in one module, its *home*. Each heir's module uses them.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::{Entities, Entity, EntityMethod, Side};

use super::{Scope, doc, docs, lower, methods_of, names};
use crate::generate::rust::structure;
use crate::source::Order;

pub(super) struct Arguments<'a> {
    /// In one of the three modules.
    scope: Scope<'a>,
    /// The methods that are at home in each entity, each with an entity that has it.
    by_home: HashMap<&'a str, Vec<(&'a Entity, &'a EntityMethod)>>,
}

impl<'a> Arguments<'a> {
    pub fn new(scope: Scope<'a>, all: &'a Entities) -> Self {
        let mut by_home: HashMap<_, Vec<_>> = HashMap::new();
        let mut seen = HashSet::new();
        for entity in &all.definitions {
            for method in &entity.methods {
                let home = scope.schema.home(entity, method);
                if seen.insert((home, method.side, &method.name)) {
                    by_home.entry(home).or_default().push((entity, method));
                }
            }
        }
        Self { scope: scope.nested(), by_home }
    }

    pub fn homes(&self) -> impl Iterator<Item = &'a str> {
        self.by_home.keys().copied()
    }

    /// The modules of the entity called `name`, which has no `definition` if it is abstract.
    pub fn modules(&self, name: &str, definition: Option<&'a Entity>) -> TokenStream {
        let mut modules = TokenStream::new();
        for side in Side::ALL {
            let (mut arguments, mut returns) = self.declared(name, side);
            if let Some(entity) = definition {
                let inherited = self.inherited(entity, side);
                arguments.extend(inherited.0);
                returns.extend(inherited.1);
            }
            if !returns.is_empty() {
                arguments.extend(quote! {
                    #[doc = " What the two-way methods return."]
                    pub mod returns { use super::{rt, types}; #returns }
                });
            }
            if !arguments.is_empty() {
                let doc = doc(format_args!(
                    "The arguments of the {} methods of `{name}`.",
                    side.as_str()
                ));
                let module = lower(side);
                modules.extend(quote!(#doc pub mod #module { use super::{rt, types}; #arguments }));
            }
        }
        modules
    }

    /// The structs that are at home here: of arguments, and of an engine's return values.
    fn declared(&self, home: &str, side: Side) -> (TokenStream, TokenStream) {
        let model = &self.scope.schema.model;
        let mut arguments = TokenStream::new();
        let mut returns = TokenStream::new();
        let mut traits = TokenStream::new();
        let methods = self.by_home.get(home).into_iter().flatten();
        for (entity, method) in methods.filter(|(_, method)| method.side == side) {
            if method.takes_request {
                arguments.extend(self.request(home, method));
            } else {
                let body = model.structure(method.arguments_type_id);
                arguments.extend(structure::items(self.scope, body));
            }
            if let Some(type_id) = method.returns_type_id.filter(|_| !entity.is_native) {
                returns.extend(structure::items(self.scope.nested(), model.structure(type_id)));
            }
            traits.extend(self.traits(entity, method));
        }
        if !traits.is_empty() {
            arguments.extend(quote!(rt::if_entity! { #traits }));
        }
        (arguments, returns)
    }

    /// The `use` of those that are at home elsewhere.
    fn inherited(&self, entity: &'a Entity, side: Side) -> (TokenStream, TokenStream) {
        let mut inherited = Vec::new();
        for method in methods_of(entity, side) {
            let home = self.scope.schema.home(entity, method);
            if home != entity.name {
                inherited.push((home, method));
            }
        }
        inherited.order_by_key(|(home, _)| *home);

        let side = lower(side);
        let mut arguments = TokenStream::new();
        let mut returns = TokenStream::new();
        for methods in inherited.chunk_by(|a, b| a.0 == b.0) {
            let home = names::entity_module(methods[0].0);
            let mut all = Vec::new();
            let mut two_way = Vec::new();
            for (_, method) in methods {
                let name = names::upper_camel(&method.name);
                if method.returns_type_id.is_some() && !entity.is_native {
                    two_way.push(name.clone());
                }
                all.push(name);
            }
            arguments.extend(quote!(pub use super::super::#home::#side::{#(#all),*};));
            if !two_way.is_empty() {
                returns.extend(
                    quote!(pub use super::super::super::#home::#side::returns::{#(#two_way),*};),
                );
            }
        }
        (arguments, returns)
    }

    fn request(&self, home: &str, method: &EntityMethod) -> TokenStream {
        let name = names::upper_camel(&method.name);
        let request = self.scope.path_of(method.arguments_type_id);
        let summary = format!("A call of `{home}.{}`, with its request.", method.name);
        let doc = docs::attributes(method.doc.as_deref(), &summary);
        quote!(rt::request! { #doc pub struct #name(pub #request); })
    }

    /// What holds of a method whichever heir it is called on.
    fn traits(&self, entity: &Entity, method: &EntityMethod) -> TokenStream {
        let name = names::upper_camel(&method.name);
        let mut traits = TokenStream::new();
        if method.exposure.is_some() {
            traits.extend(quote!(impl rt::entity::Exposed for #name {}));
        }
        if let Some(type_id) = method.returns_type_id {
            let returns = self.scope.path_of(type_id);
            let error =
                method.error_type_id.map_or(quote!(rt::Infallible), |id| self.scope.path_of(id));
            traits.extend(quote! {
                impl rt::entity::TwoWay for #name { type Returns = #returns; type Error = #error; }
            });
        }
        if entity.answers(method) {
            traits.extend(quote!(impl rt::entity::Answers for #name {}));
        }
        traits
    }
}
