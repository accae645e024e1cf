//! A struct's `<validate>` rules.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use serde_json::Number;
use xmldef_descriptor::resolved::{Field, ValueType};
use xmldef_descriptor::{Rule, ScalarKind};

use super::field::FieldCode;
use super::scope::Scope;

/// Nothing if there is nothing to check, as the trait's own method then serves.
pub(super) fn method(scope: Scope<'_>, fields: &[FieldCode<'_>]) -> Option<TokenStream> {
    let mut all = TokenStream::new();
    for code in fields {
        let slot = &code.slot;
        all.extend(checks(scope, code, &quote!(self.#slot)));
    }
    (!all.is_empty()).then(|| quote! { fn validate_fields(&self) -> rt::Validated { #all Ok(()) } })
}

/// The checks of a field whose value is at `place`.
pub(super) fn checks(scope: Scope<'_>, code: &FieldCode<'_>, place: &TokenStream) -> TokenStream {
    let FieldCode { field, codec, layout, .. } = code;
    let name = field.name;
    let mut on_value = TokenStream::new();
    for rule in field.rules {
        on_value.extend(check(scope, field, rule));
    }
    if scope.schema.model.holds_rules(field) {
        let holder = if field.is_optional() { codec } else { layout };
        on_value.extend(quote!(rt::validate::nested::<#holder>(#name, value)?;));
    }

    let is_required = field.is_optional() && field.rules.contains(&Rule::Required);
    let presence =
        is_required.then(|| quote!(rt::validate::required(#name, rt::Option::is_some(&#place))?;));
    if on_value.is_empty() {
        quote!(#presence)
    } else if let Some((_, variant)) = &code.variant {
        quote!(if let Some(#variant(value)) = &#place { #on_value })
    } else if field.is_optional() {
        quote!(#presence if let Some(value) = &#place { #on_value })
    } else {
        quote!(let value = &#place; #on_value)
    }
}

/// One rule, applied to the reference `value`.
fn check(scope: Scope<'_>, field: &Field<'_>, rule: &Rule) -> Option<TokenStream> {
    let number = |bound: &Number| {
        let bound = scope.constant(&field.bound(bound)?, &field.value_type);
        Some(quote!(value, #bound))
    };
    let size = |bound: &u32| {
        let bound = Literal::u32_unsuffixed(*bound);
        if field.value_type == ValueType::Scalar(ScalarKind::String) {
            quote!(value.chars().count(), #bound)
        } else {
            quote!(value.len(), #bound)
        }
    };
    let (function, arguments) = match rule {
        Rule::Required if field.is_optional() => return None,
        Rule::Required => (quote!(required), is_set(&field.value_type)?),
        Rule::Min(bound) => (quote!(min), number(bound)?),
        Rule::Max(bound) => (quote!(max), number(bound)?),
        Rule::MinLength(bound) => (quote!(min_length), size(bound)),
        Rule::MaxLength(bound) => (quote!(max_length), size(bound)),
        Rule::MinItems(bound) => (quote!(min_items), size(bound)),
        Rule::MaxItems(bound) => (quote!(max_items), size(bound)),
    };
    let name = field.name;
    Some(quote!(rt::validate::#function(#name, #arguments)?;))
}

/// Whether `value` is not empty or zero. A plain struct always counts as set.
fn is_set(value_type: &ValueType<'_>) -> Option<TokenStream> {
    Some(match value_type {
        ValueType::Struct(_) | ValueType::Nullable { .. } => return None,
        ValueType::Reference(_) => quote!(!value.is_none()),
        ValueType::Enum(..) => quote!(rt::Enum::number(*value) != 0),
        ValueType::Scalar(ScalarKind::Bool) => quote!(*value),
        ValueType::Scalar(kind) if kind.is_float() => quote!(*value != 0.0),
        ValueType::Scalar(_) if value_type.is_number() => quote!(*value != 0),
        ValueType::Scalar(_)
        | ValueType::List { .. }
        | ValueType::Map { .. }
        | ValueType::Wrapped(_) => quote!(!value.is_empty()),
    })
}
