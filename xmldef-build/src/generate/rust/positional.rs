//! The engine's encoding of a dict or an argument list: one call into the run time for each field.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_descriptor::resolved::{Field, ValueType};
use xmldef_descriptor::{Dialect, EngineType, ScalarKind};

use super::codec::parameter;
use super::field::FieldCode;
use super::scope::{Scope, scalar_type};

pub(super) fn structure(scope: Scope<'_>, name: &Ident, fields: &[FieldCode<'_>]) -> TokenStream {
    let format = format(scope);
    let mut writes = TokenStream::new();
    let mut reads = TokenStream::new();
    for code in fields {
        let name = code.field.name;
        let slot = &code.slot;
        let layout = layout(scope, code.field);
        writes.extend(quote!(writer.field::<#layout>(#name, &self.#slot)?;));
        reads.extend(quote!(#slot: reader.field::<#layout>(#name)?,));
    }
    let writer = parameter("writer", !fields.is_empty());
    let reader = parameter("reader", !fields.is_empty());
    quote! {
        rt::if_engine! {
            impl rt::engine::Positional for #name {
                const FORMAT: rt::engine::Format = rt::engine::Format::#format;
                fn write_engine(&self, #writer: &mut rt::engine::Writer) -> rt::engine::Written {
                    #writes
                    Ok(())
                }
                fn read_engine(#reader: &mut rt::engine::Reader<'_>) -> rt::Decoded<Self> {
                    Ok(Self { #reads })
                }
            }
        }
    }
}

/// The variant of the run time's `Format`.
pub(super) fn format(scope: Scope<'_>) -> TokenStream {
    match scope.schema.entities.map(|all| (all.dialect, all.wide_counts)) {
        Some((Dialect::BigWorld, false)) => quote!(BigWorld),
        Some((Dialect::BigWorld, true)) => quote!(BigWorldWideCounts),
        _ => quote!(KbEngine),
    }
}

/// The run time's `EngineCodec` for a property, a key or an argument.
pub(super) fn layout(scope: Scope<'_>, field: &Field<'_>) -> TokenStream {
    let engine = field.entity.map(|more| &more.engine_type);
    let held = value_layout(scope, &field.value_type, engine);
    if field.is_optional() { quote!(rt::engine::Nullable<#held>) } else { held }
}

fn value_layout(
    scope: Scope<'_>,
    value_type: &ValueType<'_>,
    engine: Option<&EngineType>,
) -> TokenStream {
    match value_type {
        ValueType::Scalar(ScalarKind::Bytes) => quote!(rt::engine::Blob),
        ValueType::Scalar(kind) => {
            let held = scalar_type(*kind);
            let is_big = engine.is_some_and(|engine| engine.big_endian);
            if is_big { quote!(rt::engine::BigEndian<#held>) } else { held }
        }
        ValueType::List { item, .. } => {
            let item = value_layout(scope, item, engine.and_then(|array| array.item.as_deref()));
            match engine.and_then(|array| array.size).map(Literal::u32_unsuffixed) {
                Some(size) => quote!(rt::engine::Array<#item, #size>),
                None => quote!(rt::engine::Array<#item>),
            }
        }
        ValueType::Struct(ty) => {
            let path = scope.path(ty);
            match scope.mapped(ty) {
                Some(user) => quote!(rt::engine::Mapped<#path, #user>),
                None => quote!(rt::engine::Dict<#path>),
            }
        }
        ValueType::Nullable { held, .. } => {
            let held = value_layout(scope, &ValueType::Struct(held), None);
            quote!(rt::engine::Nullable<#held>)
        }
        ValueType::Wrapped(container) => value_layout(scope, container, engine),
        ValueType::Reference(_) | ValueType::Enum(..) | ValueType::Map { .. } => {
            unreachable!("the engines have no references, no enums and no maps")
        }
    }
}
