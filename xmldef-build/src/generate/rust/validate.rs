//! A struct's `<validate>` rules.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use serde_json::Number;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Rule, ScalarKind};

use super::scope::Scope;
use super::structure::Member;

/// Nothing if there is nothing to check, as the trait's own method then serves.
pub(super) fn method<'a>(scope: Scope<'a>, members: &[Member<'a>]) -> Option<TokenStream> {
    let checks: TokenStream = members
        .iter()
        .map(|member @ Member { slot, .. }| checks(scope, member, &quote!(self.#slot)))
        .collect();
    (!checks.is_empty())
        .then(|| quote! { fn validate_fields(&self) -> rt::Validated { #checks Ok(()) } })
}

/// The checks of `member`, whose value is at `place`.
pub(super) fn checks<'a>(
    scope: Scope<'a>,
    member: &Member<'a>,
    place: &TokenStream,
) -> TokenStream {
    let Member { field, codec, layout, .. } = member;
    let name = &field.name;
    let mut on_value: TokenStream =
        field.validation_rules.iter().filter_map(|rule| check(scope, member, rule)).collect();
    if scope.schema.holds_validated(field) {
        let holder = if field.optional { codec } else { layout };
        on_value.extend(quote!(rt::validate::nested::<#holder>(#name, value)?;));
    }

    let is_required = field.optional && field.validation_rules.contains(&Rule::Required);
    let presence = is_required.then(|| quote!(rt::validate::required(#name, #place.is_some())?;));
    match &member.variant {
        _ if on_value.is_empty() => quote!(#presence),
        Some(variant) => quote!(if let Some(#variant(value)) = &#place { #on_value }),
        None if field.optional => quote!(#presence if let Some(value) = &#place { #on_value }),
        None => quote!(let value = &#place; #on_value),
    }
}

/// One rule, applied to the reference `value`.
fn check<'a>(scope: Scope<'a>, member: &Member<'a>, rule: &Rule) -> Option<TokenStream> {
    let number = |bound: &Number| {
        let bound = Constant::from_json(&bound.clone().into(), member.shape)?;
        let bound = scope.constant(&bound, member.shape);
        Some(quote!(value, #bound))
    };
    let size = |bound: &u32| {
        let bound = Literal::u32_unsuffixed(*bound);
        match member.shape {
            Shape::Scalar(ScalarKind::String) => quote!(value.chars().count(), #bound),
            _ => quote!(value.len(), #bound),
        }
    };
    let (function, arguments) = match rule {
        Rule::Required if member.field.optional => return None,
        Rule::Required => (quote!(required), is_set(member.shape)?),
        Rule::Min(bound) => (quote!(min), number(bound)?),
        Rule::Max(bound) => (quote!(max), number(bound)?),
        Rule::MinLength(bound) => (quote!(min_length), size(bound)),
        Rule::MaxLength(bound) => (quote!(max_length), size(bound)),
        Rule::MinItems(bound) => (quote!(min_items), size(bound)),
        Rule::MaxItems(bound) => (quote!(max_items), size(bound)),
        _ => unreachable!("xmldef-rt is pinned to this crate's version"),
    };
    let name = &member.field.name;
    Some(quote!(rt::validate::#function(#name, #arguments)?;))
}

/// Whether `value` is not empty or zero. A plain struct always counts as set.
fn is_set(shape: Shape<'_>) -> Option<TokenStream> {
    Some(match shape {
        Shape::Struct(..) => return None,
        Shape::Enum(..) => quote!(rt::Enum::number(*value) != 0),
        Shape::Scalar(ScalarKind::Bool) => quote!(*value),
        Shape::Scalar(kind) if kind.is_float() => quote!(*value != 0.0),
        Shape::Scalar(_) if !shape.is_byte_string() => quote!(*value != 0),
        _ => quote!(!value.is_empty()),
    })
}
