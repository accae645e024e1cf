//! What the generated code says of one field, wherever it speaks of it.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_descriptor::resolved::{Field, Oneof, Presence, Struct};

use super::scope::Scope;
use super::{docs, names};

/// A field, with its tokens.
pub(super) struct FieldCode<'a> {
    pub field: &'a Field<'a>,
    pub id: Literal,
    /// The Rust field that holds it: its own, or its oneof's.
    pub slot: Ident,
    /// The name of its oneof, and the path of its variant there.
    pub variant: Option<(&'a str, TokenStream)>,
    /// The run time's `Codec` for one value.
    pub codec: TokenStream,
    /// The run time's `Field`.
    pub layout: TokenStream,
}

impl<'a> FieldCode<'a> {
    /// A property has no `owner`.
    pub fn new(scope: Scope<'_>, owner: Option<&'a Struct<'a>>, field: &'a Field<'a>) -> Self {
        let mut codec = scope.codec(&field.value_type);
        if field.is_recursive {
            codec = quote!(rt::Boxed<#codec>);
        }
        let layout = match field.presence {
            Presence::Optional => quote!(rt::Optional<#codec>),
            Presence::Always | Presence::Default(_) | Presence::Oneof(_) => {
                quote!(rt::Always<#codec>)
            }
            Presence::Implicit if field.value_type.is_container() => codec.clone(),
            Presence::Implicit => quote!(rt::Plain<#codec>),
        };
        let mut slot = names::field(field.name);
        let mut variant = None;
        if let Some(owner) = owner
            && let Some(oneof) = owner.oneof_of(field)
        {
            let path = oneof_path(scope.own_name(owner.ty), oneof);
            let case = names::upper_camel(field.name);
            slot = names::field(oneof.name);
            variant = Some((oneof.name, quote!(#path::#case)));
        }
        Self { field, id: Literal::u32_unsuffixed(field.id), slot, variant, codec, layout }
    }

    /// Whether it is a number, `bool` or enum that is left out when it is zero.
    pub fn is_plain_number(&self) -> bool {
        self.field.presence == Presence::Implicit && self.field.value_type.is_number()
    }
}

pub(super) fn field_attributes(field: &Field<'_>) -> TokenStream {
    let doc = docs::attributes(field.doc, &format!("Field {}.", field.id));
    let deprecation = docs::deprecation(field.is_deprecated);
    quote!(#doc #deprecation)
}

pub(super) fn oneof_doc(oneof: &Oneof<'_>) -> TokenStream {
    docs::attributes(oneof.doc, &format!("The oneof `{}`.", oneof.name))
}

/// The enum of a oneof, as seen from its struct's module.
pub(super) fn oneof_path(owner: &str, oneof: &Oneof<'_>) -> TokenStream {
    let module = names::oneof_module(owner);
    let name = names::upper_camel(oneof.name);
    quote!(#module::#name)
}

/// The module that holds the `enums` of a struct's oneofs, if it has any.
pub(super) fn oneof_module(owner: &str, enums: &[TokenStream]) -> Option<TokenStream> {
    if enums.is_empty() {
        return None;
    }
    let doc = docs::attributes(None, &format!("The oneofs of `{owner}`."));
    let name = names::oneof_module(owner);
    Some(quote! { #doc pub mod #name { use super::rt; #(#enums)* } })
}
