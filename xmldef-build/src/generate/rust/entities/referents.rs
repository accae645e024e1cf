//! The types that stand for `T` in `entity[T]` and `row[T]`.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::Entity;

use super::{Scope, doc, names};

pub(super) struct Referents<'a> {
    scope: Scope<'a>,
    /// Each `T`.
    pub names: HashSet<&'a str>,
}

impl<'a> Referents<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let mut names = HashSet::new();
        for reference in scope.schema.model.descriptor().references() {
            names.insert(reference.target());
        }
        Self { scope, names }
    }

    /// The entity's struct is the type. Without live entities there is none, so an enum stands in.
    pub fn for_definition(&self, entity: &Entity) -> TokenStream {
        let name = names::entity(&entity.name);
        let mut items = TokenStream::new();
        if self.names.contains(&*entity.name) {
            let stand_in = stand_in(&entity.name);
            let referent = referent(&entity.name);
            items.extend(quote!(rt::unless_entity! { #stand_in } #referent));
        }
        for target in entity.ancestors.iter().chain([&entity.name]) {
            if self.names.contains(&**target) && !entity.is_component {
                let target = self.scope.entity_path(target);
                items.extend(quote!(rt::if_entity! { impl rt::entity::IsA<#target> for #name {} }));
            }
        }
        items
    }

    /// For an entity that is abstract, or that clients do not see.
    pub fn for_name(&self, entity: &str) -> Option<TokenStream> {
        self.names.get(entity)?;
        let stand_in = stand_in(entity);
        let referent = referent(entity);
        Some(quote!(#stand_in #referent))
    }
}

fn stand_in(entity: &str) -> TokenStream {
    let name = names::entity(entity);
    let doc = doc(format_args!("Stands for `{entity}` in an `EntityRef` or a `RowRef`."));
    quote!(#doc #[derive(Debug)] pub enum #name {})
}

fn referent(entity: &str) -> TokenStream {
    let name = names::entity(entity);
    quote!(impl rt::Referent for #name { const ENTITY_NAME: &'static str = #entity; })
}
