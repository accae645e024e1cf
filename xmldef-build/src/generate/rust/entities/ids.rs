//! An entity's `ids` module: the engine's numbers as constants.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::{EngineIds, Entity, Side};

use super::{doc, methods_of, names, option};

/// The client profile has no ids, and so no module.
pub(super) fn module(entity: &Entity) -> Option<TokenStream> {
    let mut properties = TokenStream::new();
    for property in &entity.properties {
        properties.extend(constant(&property.field.name, property.engine_ids));
    }
    let mut items = group("property", properties);
    let mut slots = TokenStream::new();
    for slot in &entity.slots {
        slots.extend(constant(&slot.name, slot.engine_ids));
    }
    items.extend(group("slot", slots));
    for side in Side::ALL {
        let mut methods = TokenStream::new();
        for method in methods_of(entity, side) {
            methods.extend(constant(&method.name, method.engine_ids));
        }
        items.extend(group(side.as_str(), methods));
    }
    if let Some(id) = entity.engine_id.map(Literal::u16_unsuffixed) {
        items.extend(quote! { #[doc = " KBEngine's utype, or BigWorld's type id."] pub const ENTITY: u16 = #id; });
    }
    if items.is_empty() {
        return None;
    }
    Some(quote! { #[doc = " The engine's numbers."] pub mod ids { use super::rt; #items } })
}

fn group(kind: &str, constants: TokenStream) -> TokenStream {
    let name = names::ident(kind);
    let doc = doc(format_args!("The engine's numbers for each {kind} member, under its name."));
    if constants.is_empty() {
        constants
    } else {
        quote! { #doc #[allow(missing_docs)] pub mod #name { use super::rt::{EngineIds, engine_ids}; #constants } }
    }
}

fn constant(name: &str, ids: Option<EngineIds>) -> Option<TokenStream> {
    let ids = ids?;
    let name = names::constant(name);
    let id = Literal::u16_unsuffixed(ids.id);
    let client_id = option(ids.client_id.map(Literal::u16_unsuffixed));
    let message_id = option(ids.message_id.map(message_id).map(|pair| quote!((#pair))));
    Some(quote! { pub const #name: EngineIds = engine_ids(#id, #client_id, #message_id); })
}

fn message_id((id, sub_id): (u8, Option<u8>)) -> TokenStream {
    let id = Literal::u8_unsuffixed(id);
    let sub_id = option(sub_id.map(Literal::u8_unsuffixed));
    quote!(#id, #sub_id)
}
