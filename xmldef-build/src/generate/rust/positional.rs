//! The engine's encoding of a dict or an argument list: one call into the run time for each field.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_rt::__private::descriptor::Shape;
use xmldef_rt::descriptor::{Dialect, EngineType, Field, ScalarKind, TypeRef};

use super::scope::Scope;
use super::structure::Member;

pub(super) fn structure<'a>(scope: Scope<'a>, name: &Ident, members: &[Member<'a>]) -> TokenStream {
    let format = format(scope);
    let names: Vec<_> = members.iter().map(|member| &member.field.name).collect();
    let slots: Vec<_> = members.iter().map(|member| &member.slot).collect();
    let layouts: Vec<_> = members.iter().map(|member| layout(scope, member.field)).collect();
    let (writer, reader) =
        if members.is_empty() { (quote!(_), quote!(_)) } else { (quote!(writer), quote!(reader)) };
    quote! {
        rt::if_engine! {
            impl rt::engine::Positional for #name {
                #format
                fn write_engine(&self, #writer: &mut rt::engine::Writer) -> rt::engine::Written {
                    #(writer.field::<#layouts>(#names, &self.#slots)?;)*
                    Ok(())
                }
                fn read_engine(#reader: &mut rt::engine::Reader<'_>) -> rt::Decoded<Self> {
                    Ok(Self { #(#slots: reader.field::<#layouts>(#names)?,)* })
                }
            }
        }
    }
}

/// The associated constant `FORMAT`.
pub(super) fn format(scope: Scope<'_>) -> TokenStream {
    let variant = match scope.schema.entities.map(|all| (all.dialect, all.wide_counts)) {
        Some((Dialect::BigWorld, false)) => quote!(BigWorld),
        Some((Dialect::BigWorld, true)) => quote!(BigWorldWideCounts),
        _ => quote!(KbEngine),
    };
    quote!(const FORMAT: rt::engine::Format = rt::engine::Format::#variant;)
}

/// The run time's `Layout` for a property, a key or an argument.
pub(super) fn layout<'a>(scope: Scope<'a>, field: &'a Field) -> TokenStream {
    let engine = field.entity.as_ref().map(|more| &more.engine_type);
    let held = value_layout(scope, &field.type_ref, engine);
    if field.optional { quote!(rt::engine::Nullable<#held>) } else { held }
}

fn value_layout<'a>(
    scope: Scope<'a>,
    type_ref: &'a TypeRef,
    engine: Option<&EngineType>,
) -> TokenStream {
    let shape = scope.shape(type_ref);
    if let Some(field) = shape.wrapped() {
        return layout(scope, field);
    }
    match shape {
        Shape::Scalar(ScalarKind::Bytes) => quote!(rt::engine::Blob),
        Shape::Scalar(scalar_kind) => {
            let held = scope.rust_type(&TypeRef::Scalar { scalar_kind });
            let is_big = engine.is_some_and(|engine| engine.big_endian);
            if is_big { quote!(rt::engine::BigEndian<#held>) } else { held }
        }
        Shape::List(item) => {
            let item = value_layout(scope, item, engine.and_then(|array| array.item.as_deref()));
            let size = engine.and_then(|array| array.size).map(Literal::u32_unsuffixed).into_iter();
            quote!(rt::engine::Array<#item #(, #size)*>)
        }
        Shape::Struct(ty, _) => match (scope.path(ty), scope.mapped(ty)) {
            (path, Some(user)) => quote!(rt::engine::Mapped<#path, #user>),
            (path, None) => quote!(rt::engine::Dict<#path>),
        },
        Shape::Enum(..) | Shape::Map(..) => unreachable!("the engines have no enums and no maps"),
    }
}
