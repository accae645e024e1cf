//! `entities::SCHEMA`: the static tables from which a world and its clients work.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::{Callers, Dialect, Entities, Entity, EntityMethod, Property, Side};

use super::{names, option, upper};

pub(super) fn schema(all: &Entities, client_hash: &str) -> TokenStream {
    let kinds = all.definitions.iter().map(|entity| kind(all, entity));
    let rust_types = all.definitions.iter().map(rust_types);
    let enters_whole = all.dialect == Dialect::KbEngine;
    quote! {
        #[doc = " What a `World` or a client's `Replicas` is made from."]
        pub static SCHEMA: rt::entity::Schema = {
            use rt::entity::tables::*;
            const KINDS: &[Kind<'static>] = &[#(#kinds),*];
            const TYPES: &[RustTypes] = &[#(#rust_types),*];
            schema(#client_hash, #enters_whole, KINDS, TYPES)
        };
    }
}

fn kind(all: &Entities, entity: &Entity) -> TokenStream {
    let name = &entity.name;
    let is_component = entity.is_component;
    let parts = Side::ALL.map(|side| entity.has(side));
    let volatile = entity.volatile.map(|distance| option(distance.map(float)));
    let properties = entity.properties.iter().map(property);
    let methods = Side::ALL.map(|side| {
        let methods = entity.methods.iter().filter(|method| method.side == side).map(method);
        quote!(&[#(#methods),*])
    });
    let slots = entity.slots.iter().map(|slot| {
        let held = all.definitions.partition_point(|other| other.name < slot.component);
        let name = &slot.name;
        let held = Literal::usize_unsuffixed(held);
        quote!((#name, #held))
    });
    quote! {
        Kind {
            name: #name,
            is_component: #is_component,
            parts: [#(#parts),*],
            volatile: [#(#volatile),*],
            properties: &[#(#properties),*],
            methods: [#(#methods),*],
            slots: &[#(#slots),*],
        }
    }
}

fn rust_types(entity: &Entity) -> TokenStream {
    let module = names::entity_module(&entity.name);
    let name = names::entity(&entity.name);
    let replica =
        option(entity.has(Side::Client).then(|| quote!(values::<self::#module::ClientProperties>)));
    let calls = Side::ALL.map(|side| {
        let call = upper(side, "Call");
        if entity.has(side) { quote!(calls::<self::#module::#call>()) } else { quote!(None) }
    });
    let fingerprint = quote!(<self::#module::#name as rt::entity::Definition>::TYPE_FINGERPRINT);
    quote!(RustTypes { fingerprint: #fingerprint, values: values::<self::#module::#name>, replica: #replica, calls: [#(#calls),*] })
}

fn property(property: &Property) -> TokenStream {
    let name = &property.field.name;
    let others = property.other_clients;
    let own = property.own_client || property.side == Side::Client;
    let level = option(property.detail_level.map(|level| {
        let radius = float(level.radius);
        let hysteresis = float(level.hysteresis);
        quote!((#radius, #hysteresis))
    }));
    quote!(Property { name: #name, own: #own, others: #others, level: #level })
}

fn method(method: &EntityMethod) -> TokenStream {
    let name = &method.name;
    let distance = option(method.detail_distance.map(float));
    let callers = match method.allowed_callers() {
        Callers::Server if method.exposure.is_some() => quote!(Closed),
        Callers::Server => quote!(Servers),
        Callers::Owner => quote!(Owner),
        Callers::OwnerOrViewers => quote!(OwnerOrViewers),
        Callers::Viewers => quote!(Viewers),
    };
    quote!(Method { name: #name, callers: Callers::#callers, distance: #distance })
}

fn float(value: f32) -> TokenStream {
    if value < f32::MAX {
        format!("{:?}", value.max(0.0)).parse().expect("a number is a token")
    } else {
        quote!(f32::MAX)
    }
}
