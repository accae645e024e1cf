//! The structs `BaseProperties`, `CellProperties` and `ClientProperties`.

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::Side;

use super::{Subject, choose, doc, names, upper};
use crate::generate::rust::initial;

impl Subject<'_> {
    pub(super) fn properties_struct(&self, side: Side) -> Option<TokenStream> {
        if !self.holds(side) {
            return None;
        }
        let mut fields = TokenStream::new();
        let mut initial = TokenStream::new();
        let mut sets = TokenStream::new();
        let mut gets = TokenStream::new();
        for (_, value) in self.values_of(side) {
            let field = value.field;
            let slot = &value.slot;
            let held = self.scope.field_type(field);
            let case = names::upper_camel(field.name);
            let first = initial::when_new(self.scope, field).unwrap_or_else(initial::default);
            let doc = doc(format_args!("The property `{}`.", field.name));
            fields.extend(quote!(#doc pub #slot: #held,));
            initial.extend(quote!(#slot: #first,));
            sets.extend(quote!(Property::#case(value) => self.#slot = value,));
            gets.extend(quote!(Property::#case(rt::Clone::clone(&self.#slot)),));
        }
        for (_, slot) in self.client_slots().filter(|_| side == Side::Client) {
            let name = names::field(&slot.name);
            let component = names::entity_module(&slot.component);
            let doc = doc(format_args!("The component in `{}`.", slot.name));
            fields.extend(quote!(#doc pub #name: super::#component::ClientProperties,));
            initial.extend(quote!(#name: rt::Default::default(),));
        }
        let set = if sets.is_empty() {
            choose(&quote!(property), &sets, &quote!(false))
        } else {
            quote!(match property { #sets _ => return false } true)
        };
        let name = upper(side, "Properties");
        let doc = match side {
            Side::Client => doc(format_args!("What clients see of it.")),
            _ => doc(format_args!("What its {} part holds.", side.as_str())),
        };
        Some(quote! {
            #doc
            #[derive(Clone, Debug, PartialEq)]
            pub struct #name { #fields }
            impl rt::Default for #name {
                fn default() -> Self { Self { #initial } }
            }
            impl #name {
                #[doc = " Stores `property` if it is one of these, and says whether it is."]
                pub fn set(&mut self, property: Property) -> bool { #set }
                #[doc = " Each of these, in the engine's order."]
                pub fn to_vec(&self) -> rt::Vec<Property> { rt::Vec::from([#gets]) }
            }
        })
    }
}
