//! The list of a side's methods, from which come its enum of calls, its part and its trait.

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::{EntityMethod, Side};

use super::{Subject, lower, methods_of, names, numbered, upper, users_doc};

impl Subject<'_> {
    pub(super) fn method_list(&self, side: Side) -> Option<TokenStream> {
        let mut methods = TokenStream::new();
        for (position, method) in numbered(methods_of(self.entity, side)) {
            let name = &method.name;
            let case = names::upper_camel(name);
            let ids = method.engine_ids.map(|_| names::constant(name)).into_iter();
            let doc = users_doc(method.doc.as_deref());
            let signature = self.signature(method);
            methods.extend(quote!(#[call(#position, #name, #case #(, #ids)*)] #doc #signature));
        }
        if methods.is_empty() && !self.entity.has(side) {
            return None;
        }

        let calls = upper(side, "Call");
        let part = upper(side, "");
        let properties = upper(side, "Properties");
        let behaviour = upper(side, "Behaviour");
        let module = lower(side);
        let entity = names::entity(&self.entity.name);
        let owner = format!("{}.{module}", self.entity.name);
        let engine = self.engine_attribute();
        let live = match side {
            _ if !self.entity.has(side) => None,
            Side::Base | Side::Cell => Some(quote!(#[part(#properties)])),
            Side::Client => Some(quote!(#[replica(#properties)])),
        };
        Some(quote! {
            rt::methods! {
                #[calls(#calls, #module, #part, #entity, #owner)]
                #engine
                #live
                pub trait #behaviour { #methods }
            }
        })
    }

    /// The behaviour's method, less `self` and `this`.
    fn signature(&self, method: &EntityMethod) -> TokenStream {
        let function = names::behaviour_method(&method.name);
        let module = lower(method.side);
        let name = names::upper_camel(&method.name);
        let arguments = if method.takes_request {
            self.scope.path_of(method.arguments_type_id)
        } else {
            quote!(#module::#name)
        };
        if let Some(type_id) = method.error_type_id.filter(|_| method.is_durable) {
            let error = self.scope.path_of(type_id);
            return quote!(fn #function(_: #arguments) -> rt::Result<(), #error>;);
        }
        let Some(type_id) = method.returns_type_id.filter(|_| method.side != Side::Client) else {
            return quote!(fn #function(_: #arguments););
        };
        let mut returns = if self.entity.is_native {
            self.scope.path_of(type_id)
        } else {
            quote!(#module::returns::#name)
        };
        if let Some(type_id) = method.error_type_id {
            let error = self.scope.path_of(type_id);
            returns = quote!(rt::Result<#returns, #error>);
        }
        quote!(fn #function(_: #arguments) -> #returns;)
    }
}
