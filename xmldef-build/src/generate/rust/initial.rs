//! What a field starts as, as an expression.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::resolved::{Constant, Field, InitialValue, Presence, ValueType};

use super::names;
use super::scope::Scope;

pub(super) fn default() -> TokenStream {
    quote!(rt::Default::default())
}

/// What `field` is in a new value, unless that is its Rust type's `Default`.
pub(super) fn when_new(scope: Scope<'_>, field: &Field<'_>) -> Option<TokenStream> {
    if let Some(initial) = scope.schema.model.initial_value(field) {
        return Some(key(scope, field, Some(&initial)));
    }
    // A message starts with its dicts' defaults, as with those of its other structs.
    if let ValueType::Struct(held) = field.value_type
        && field.entity.is_none()
        && scope.mapped(held).is_none()
    {
        return None;
    }
    when_absent(scope, field)
}

/// What the absence of `field` decodes to, unless that is its Rust type's `Default`.
pub(super) fn when_absent(scope: Scope<'_>, field: &Field<'_>) -> Option<TokenStream> {
    match (&field.presence, &field.value_type) {
        (Presence::Default(Constant::Item(item)), ValueType::Enum(_, items))
            if item.value == items.default_number() =>
        {
            None
        }
        (Presence::Default(default), value_type) => Some(owned(scope, default, value_type)),
        (Presence::Always, ValueType::Struct(held)) => {
            let has_initial_values = scope.schema.model.structure(held.type_id).has_initial_values;
            if !has_initial_values && scope.mapped(held).is_none() {
                return None;
            }
            let codec = scope.codec(&field.value_type);
            Some(quote!(<#codec as rt::Codec>::empty()))
        }
        (Presence::Always | Presence::Implicit | Presence::Optional | Presence::Oneof(_), _) => {
            None
        }
    }
}

fn owned(scope: Scope<'_>, constant: &Constant<'_>, value_type: &ValueType<'_>) -> TokenStream {
    let literal = scope.constant(constant, value_type);
    if value_type.is_byte_string() { quote!(rt::From::from(#literal)) } else { literal }
}

/// A property or a dict's key, which is zero if it has no `initial` value.
fn key(scope: Scope<'_>, field: &Field<'_>, initial: Option<&InitialValue<'_>>) -> TokenStream {
    match initial {
        Some(initial) if field.is_optional() => optional(scope, &field.value_type, initial),
        Some(initial) => value(scope, &field.value_type, initial),
        None if field.is_optional() => quote!(None),
        None => when_absent(scope, field).unwrap_or_else(default),
    }
}

fn optional(scope: Scope<'_>, held: &ValueType<'_>, initial: &InitialValue<'_>) -> TokenStream {
    if *initial == InitialValue::Unset {
        return quote!(None);
    }
    let held = value(scope, held, initial);
    quote!(Some(#held))
}

fn value(scope: Scope<'_>, value_type: &ValueType<'_>, initial: &InitialValue<'_>) -> TokenStream {
    match (value_type.unwrapped(), initial) {
        (ValueType::Nullable { held, .. }, _) => optional(scope, &ValueType::Struct(held), initial),
        (_, InitialValue::Constant(constant)) => owned(scope, constant, value_type),
        (ValueType::Struct(ty), InitialValue::Struct(values)) => {
            let mut keys = Vec::new();
            for (field, initial) in
                scope.schema.model.structure(ty.type_id).fields.iter().zip(values)
            {
                let name = names::field(field.name);
                let value = key(scope, field, initial.as_ref());
                keys.push(quote!(#name: #value));
            }
            let path = scope.path(ty);
            let dict = quote!(#path { #(#keys),* });
            if scope.mapped(ty).is_some() { quote!(rt::From::from(#dict)) } else { dict }
        }
        (ValueType::List { item, .. }, InitialValue::List(items)) => {
            if items.len() > 1 && items.iter().all(|other| *other == items[0]) {
                let first = value(scope, item, &items[0]);
                let count = Literal::usize_unsuffixed(items.len());
                return quote!(rt::vec![#first; #count]);
            }
            let items = items.iter().map(|initial| value(scope, item, initial));
            quote!(rt::vec![#(#items),*])
        }
        (_, InitialValue::Unset | InitialValue::Struct(_) | InitialValue::List(_)) => {
            unreachable!("an initial value is read against its type")
        }
    }
}
