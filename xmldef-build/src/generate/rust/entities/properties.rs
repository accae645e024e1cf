//! The lists of an entity's properties: the enum `Property`, and the struct of each side.

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::Side;

use super::{FieldCode, Subject, doc, names, numbered, positional, upper, users_doc};
use crate::generate::rust::{initial, validate};

impl Subject<'_> {
    pub(super) fn property_enum(&self) -> TokenStream {
        let mut variants = TokenStream::new();
        let mut functions = TokenStream::new();
        for (position, (property, value)) in
            numbered(self.entity.properties.iter().zip(&self.values))
        {
            let name = value.field.name;
            let layout = &value.layout;
            let held = self.scope.field_type(value.field);
            variants.extend(quote!(#[property(#position, #name, #layout)]));
            if !self.entity.is_native {
                let layout = positional::layout(self.scope, value.field);
                let ids = property.engine_ids.map(|_| names::constant(name)).into_iter();
                variants.extend(quote!(#[engine(#layout #(, #ids)*)]));
            }
            let checks = validate::checks(self.scope, value, &quote!(*value));
            if !checks.is_empty() {
                let function = names::accessor("check", name);
                variants.extend(quote!(#[rules(#function)]));
                functions.extend(quote! {
                    fn #function(value: &#held) -> rt::Validated { #checks Ok(()) }
                });
            }
            let case = names::upper_camel(name);
            variants.extend(quote!(#case(#held),));
        }
        let owner = &self.entity.name;
        let engine = self.engine_attribute();
        quote! {
            rt::property_enum! { #[owner(#owner)] #engine pub enum Property { #variants } }
            #functions
        }
    }

    pub(super) fn properties_struct(&self, side: Side) -> Option<TokenStream> {
        if !self.holds(side) {
            return None;
        }
        let mut fields = TokenStream::new();
        for (position, value) in self.values_of(side) {
            let case = names::upper_camel(value.field.name);
            let accessors = accessors(side, value);
            let field = self.field(value);
            fields.extend(quote!(#[property(#position, #case #(, #accessors)*)] #field));
        }
        let part = upper(side, "");
        let live = match side {
            _ if !self.entity.has(side) => None,
            Side::Base | Side::Cell => Some(quote!(#[part(#part)])),
            Side::Client => Some(quote!(#[replica(Changed)])),
        };
        let entity = &self.entity.name;
        let (components, doc) = if side == Side::Client {
            (self.client_components(), doc(format_args!("What clients see of a `{entity}`.")))
        } else {
            (None, doc(format_args!("What the {} part of a `{entity}` holds.", side.as_str())))
        };
        let name = upper(side, "Properties");
        Some(quote!(rt::properties! { #live #components #doc pub struct #name { #fields } }))
    }

    fn field(&self, value: &FieldCode<'_>) -> TokenStream {
        let field = value.field;
        let initial = initial::when_new(self.scope, field).map(|first| quote!(#[initial(#first)]));
        let doc = users_doc(field.doc);
        let deprecation = field.is_deprecated.then(|| quote!(#[deprecated = "the schema says so"]));
        let slot = &value.slot;
        let held = self.scope.field_type(field);
        quote!(#initial #doc #deprecation pub #slot: #held,)
    }

    fn client_components(&self) -> Option<TokenStream> {
        let mut components = Vec::new();
        for (_, slot) in self.client_slots() {
            let name = names::field(&slot.name);
            let component = names::entity_module(&slot.component);
            components.push(quote!(#name: super::#component::ClientProperties));
        }
        if components.is_empty() { None } else { Some(quote!(#[components(#(#components),*)])) }
    }
}

/// A part can set each property, and edit in place each that is no number.
fn accessors(side: Side, value: &FieldCode<'_>) -> Vec<syn::Ident> {
    let verbs: &[_] = match side {
        Side::Client => &[],
        Side::Base | Side::Cell if value.field.value_type.is_number() => &["set"],
        Side::Base | Side::Cell => &["set", "edit"],
    };
    verbs.iter().map(|verb| names::accessor(verb, value.field.name)).collect()
}
