//! An enum, and its conversions to and from numbers.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_descriptor::{Enum, resolved};

use super::scope::Scope;
use super::{docs, names, serde};

const DERIVED: &[&str] = &["Clone", "Copy", "Debug", "Default"];
const COMPARED_BY_NUMBER: &[&str] = &["PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

pub(super) fn items(scope: Scope<'_>, declared: &resolved::Enum<'_>) -> TokenStream {
    let resolved::Enum { ty, definition, .. } = declared;
    let name = names::upper_camel(ty.name());
    let doc = docs::attributes(ty.doc.as_deref(), &format!("The enum `{}`.", ty.full_name));
    let attributes = scope.schema.options.attributes_for(ty, DERIVED, COMPARED_BY_NUMBER);
    let default_number = definition.default_number();
    let variants = definition.values.iter().map(|item| {
        let doc = docs::attributes(item.doc.as_deref(), &format!("Number {}.", item.value));
        let deprecation = docs::deprecation(item.deprecated);
        let name = names::item(&item.name);
        let default = (item.value == default_number).then(|| quote!(#[default]));
        quote!(#doc #deprecation #default #name)
    });
    let unrecognized = (!definition.closed).then(|| names::ident(names::UNRECOGNIZED));
    let conversions = conversions(&name, definition, unrecognized.as_ref());
    let unrecognized = unrecognized.as_slice();
    let message =
        scope.schema.error_enums.contains(&ty.type_id).then(|| as_message(&name, declared));
    let serde = scope.schema.options.serde.then(|| serde::enumeration(&name));
    quote! {
        #doc
        #attributes
        pub enum #name {
            #(#variants,)*
            #(#[doc = " A number that this schema does not declare."] #unrecognized(i32),)*
        }
        #conversions
        rt::compare_by_number!(#name);
        #message
        #serde
    }
}

fn conversions(name: &Ident, definition: &Enum, unrecognized: Option<&Ident>) -> TokenStream {
    let spellings = definition.values.iter().map(|item| &item.name);
    let variants: Vec<_> = definition.values.iter().map(|item| names::item(&item.name)).collect();
    let numbers: Vec<_> =
        definition.values.iter().map(|item| Literal::i32_unsuffixed(item.value)).collect();
    let declared = quote!(#(Self::#variants => #numbers,)*);
    // A number that continues the items' own lets the compiler turn the `match` into arithmetic.
    let next = definition.values.last().map_or(0, |last| last.value.wrapping_add(1));
    let next = Literal::i32_unsuffixed(next);
    let (number, from_number, from_i32) = match unrecognized {
        Some(unrecognized) => (
            quote! {
                let declared = match self { #declared Self::#unrecognized(_) => #next };
                rt::number_or(declared, if let Self::#unrecognized(number) = self { Some(number) } else { None })
            },
            quote!(Some(rt::From::from(number))),
            quote! {
                impl rt::From<i32> for #name {
                    #[inline]
                    fn from(number: i32) -> Self {
                        match number { #(#numbers => Self::#variants,)* _ => Self::#unrecognized(number) }
                    }
                }
            },
        ),
        None => (
            quote!(match self { #declared }),
            quote!(match number { #(#numbers => Some(Self::#variants),)* _ => None }),
            quote!(),
        ),
    };
    quote! {
        impl rt::Enum for #name {
            const ITEMS: &'static [(&'static str, Self)] = &[#((#spellings, Self::#variants)),*];
            #[inline]
            fn number(self) -> i32 {
                #number
            }
            #[inline]
            fn from_number(number: i32) -> rt::Option<Self> {
                #from_number
            }
        }
        impl rt::From<#name> for i32 {
            #[inline]
            fn from(value: #name) -> Self {
                rt::Enum::number(value)
            }
        }
        #from_i32
    }
}

/// A route's error is a body of its own, so the enum travels as field 1 of a message.
fn as_message(name: &Ident, declared: &resolved::Enum<'_>) -> TokenStream {
    let full_name = &declared.ty.full_name;
    let field = declared.as_field();
    let id = Literal::u32_unsuffixed(field.id);
    let key = field.name;
    let layout = quote!(rt::Always<rt::Enumerated<Self>>);
    quote! {
        impl rt::Message for #name {
            const FULL_NAME: &'static str = #full_name;
        }
        impl rt::Fields for #name {
            fn write_fields(&self, output: &mut rt::Output<'_>) {
                output.field::<#layout>(#id, self);
            }
            fn read_fields(&mut self, reader: &mut rt::Reader<'_>) -> rt::Decoded {
                reader.field::<#layout>(#id, #key, self)
            }
            fn merge_field(&mut self, tag: rt::Tag, reader: &mut rt::Reader<'_>) -> rt::Decoded {
                if tag.id == #id { reader.merge::<#layout>(tag, #key, self) } else { reader.skip(tag) }
            }
        }
    }
}
