//! An entity's `ids` module: the engine's numbers as constants.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::{EngineIds, Entity, Side};

use super::{doc, names, option};

/// The client profile has no ids, and so no module.
pub(super) fn module(entity: &Entity) -> Option<TokenStream> {
    let properties = entity.properties.iter().map(|each| (&each.field.name, each.engine_ids));
    let mut items = group("property", properties);
    items.extend(group("slot", entity.slots.iter().map(|slot| (&slot.name, slot.engine_ids))));
    for side in Side::ALL {
        let methods = entity.methods.iter().filter(|method| method.side == side);
        items.extend(group(side.as_str(), methods.map(|each| (&each.name, each.engine_ids))));
    }
    items.extend(entity.engine_id.map(Literal::u16_unsuffixed).map(|id| {
        quote! { #[doc = " KBEngine's utype, or BigWorld's type id."] pub const ENTITY: u16 = #id; }
    }));
    (!items.is_empty())
        .then(|| quote! { #[doc = " The engine's numbers."] pub mod ids { use super::rt; #items } })
}

fn group<'a>(
    kind: &str,
    members: impl Iterator<Item = (&'a String, Option<EngineIds>)>,
) -> TokenStream {
    let constants = members.filter_map(|(name, ids)| Some(constant(name, ids?)));
    let constants = TokenStream::from_iter(constants);
    let name = names::ident(kind);
    let doc = doc(format_args!("The engine's numbers for each {kind} member, under its name."));
    if constants.is_empty() {
        constants
    } else {
        quote! { #doc #[allow(missing_docs)] pub mod #name { use super::rt::{EngineIds, engine_ids}; #constants } }
    }
}

fn constant(name: &str, ids: EngineIds) -> TokenStream {
    let name = names::constant(name);
    let id = Literal::u16_unsuffixed(ids.id);
    let client_id = option(ids.client_id.map(Literal::u16_unsuffixed));
    let message_id = option(ids.message_id.map(message_id).map(|pair| quote!((#pair))));
    quote! { pub const #name: EngineIds = engine_ids(#id, #client_id, #message_id); }
}

fn message_id((id, sub_id): (u8, Option<u8>)) -> TokenStream {
    let id = Literal::u8_unsuffixed(id);
    let sub_id = option(sub_id.map(Literal::u8_unsuffixed));
    quote!(#id, #sub_id)
}
