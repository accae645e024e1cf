//! `Serialize` and `Deserialize`, for the option `serde`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;

use super::codec::parameter;
use super::field::FieldCode;

pub(super) fn structure(name: &Ident, fields: &[FieldCode<'_>]) -> TokenStream {
    let keys = fields.iter().map(|code| code.field.name);
    let puts = fields.iter().map(put);
    let takes = fields.iter().enumerate().map(|(index, code)| take(index, code));
    let take = if fields.is_empty() {
        quote!(Ok(()))
    } else {
        quote!(match index { #(#takes)* _ => Ok(()) })
    };
    let index = parameter("index", !fields.is_empty());
    let map = parameter("map", !fields.is_empty());
    let traits = traits(name, &quote!(serialize), &quote!(deserialize));
    quote! {
        rt::if_serde! {
            impl rt::serde::Object for #name {
                const KEYS: &'static [&'static str] = &[#(#keys),*];
                fn put_fields<__M: rt::serde::SerializeMap>(&self, #map: &mut __M) -> rt::serde::Result<(), __M::Error> {
                    #(#puts)*
                    Ok(())
                }
                fn take_field<'de, __A: rt::serde::MapAccess<'de>>(&mut self, #index: usize, #map: &mut __A) -> rt::serde::Result<(), __A::Error> {
                    #take
                }
            }
            #traits
        }
    }
}

pub(super) fn enumeration(name: &Ident) -> TokenStream {
    let traits = traits(name, &quote!(serialize_enum), &quote!(deserialize_enum));
    quote!(rt::if_serde! { #traits })
}

fn traits(name: &Ident, serialize: &TokenStream, deserialize: &TokenStream) -> TokenStream {
    quote! {
        impl rt::serde::Serialize for #name {
            fn serialize<__S: rt::serde::Serializer>(&self, serializer: __S) -> rt::serde::Result<__S::Ok, __S::Error> {
                rt::serde::#serialize(self, serializer)
            }
        }
        impl<'de> rt::serde::Deserialize<'de> for #name {
            fn deserialize<__D: rt::serde::Deserializer<'de>>(deserializer: __D) -> rt::serde::Result<Self, __D::Error> {
                rt::serde::#deserialize(deserializer)
            }
        }
    }
}

fn put(code: &FieldCode<'_>) -> TokenStream {
    let FieldCode { field, slot, codec, layout, .. } = code;
    let key = field.name;
    let set = match &code.variant {
        Some((_, variant)) => quote!(Some(#variant(value))),
        None if field.is_optional() => quote!(Some(value)),
        None => return quote!(rt::serde::put::<#layout, _>(map, #key, &self.#slot)?;),
    };
    quote!(if let #set = &self.#slot { rt::serde::put::<#codec, _>(map, #key, value)?; })
}

fn take(index: usize, code: &FieldCode<'_>) -> TokenStream {
    let FieldCode { slot, codec, layout, .. } = code;
    let index = Literal::usize_unsuffixed(index);
    match &code.variant {
        Some((oneof, variant)) => quote! {
            #index => {
                let member = rt::serde::take::<rt::Optional<#codec>, _>(map)?;
                rt::serde::choose(&mut self.#slot, #oneof, member.map(#variant))
            }
        },
        None => {
            quote!(#index => rt::serde::take::<#layout, _>(map).map(|value| self.#slot = value),)
        }
    }
}
