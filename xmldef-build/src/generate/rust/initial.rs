//! The initial values of properties and dict keys, as expressions.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use serde_json::Value;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::Field;

use super::names;
use super::scope::Scope;

pub(super) fn default() -> TokenStream {
    quote!(rt::Default::default())
}

/// The zero of `shape`, unless that is its type's `Default`.
pub(super) fn blank<'a>(scope: Scope<'a>, shape: Shape<'a>) -> Option<TokenStream> {
    let Shape::Struct(held, _) = shape else { return None };
    let codec = scope.codec(shape);
    (scope.mapped(held).is_some() || scope.schema.initialised.contains(&held.type_id))
        .then(|| quote!(<#codec as rt::Codec>::empty()))
}

/// What is left out of the JSON is zero.
pub(super) fn field<'a>(scope: Scope<'a>, field: &'a Field, json: Option<&Value>) -> TokenStream {
    let shape = scope.shape(&field.type_ref);
    match (json.filter(|json| !json.is_null()), field.optional) {
        (Some(json), true) => {
            let held = value(scope, shape, json);
            quote!(Some(#held))
        }
        (Some(json), false) => value(scope, shape, json),
        (None, true) => quote!(None),
        (None, false) => blank(scope, shape).unwrap_or_else(default),
    }
}

fn value<'a>(scope: Scope<'a>, shape: Shape<'a>, json: &Value) -> TokenStream {
    if let Some(wrapped) = shape.wrapped() {
        return field(scope, wrapped, Some(json));
    }
    match shape {
        Shape::Struct(ty, body) => {
            let names = body.fields.iter().map(|key| names::field(&key.name));
            let values = body.fields.iter().map(|key| field(scope, key, json.get(&key.name)));
            let path = scope.path(ty);
            let dict = quote!(#path { #(#names: #values),* });
            if scope.mapped(ty).is_some() { quote!(rt::From::from(#dict)) } else { dict }
        }
        Shape::List(item) => {
            let item = |json| value(scope, scope.shape(item), json);
            match json.as_array().map_or(&[][..], Vec::as_slice) {
                all @ [first, _, ..] if all.iter().all(|other| other == first) => {
                    let (item, count) = (item(first), Literal::usize_unsuffixed(all.len()));
                    quote!(rt::vec![#item; #count])
                }
                all => {
                    let items = all.iter().map(item);
                    quote!(rt::vec![#(#items),*])
                }
            }
        }
        _ => match Constant::from_json(json, shape).map(|it| scope.constant(&it, shape)) {
            Some(bytes) if shape.is_byte_string() => quote!(rt::From::from(#bytes)),
            number => number.unwrap_or_else(default),
        },
    }
}
