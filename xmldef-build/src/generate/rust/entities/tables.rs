//! `entities::SCHEMA`: the static tables from which a world and its clients work.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::resolved::Model;
use xmldef_descriptor::{Callers, Entities, Entity, EntityMethod, Property, Side};

use super::{methods_of, names, option, upper};

pub(super) fn schema<'a>(model: &Model<'a>, all: &'a Entities, client_hash: &str) -> TokenStream {
    let kinds = all.definitions.iter().map(|entity| kind(model, all, entity));
    let rust_types = all.definitions.iter().map(rust_types);
    quote! {
        #[doc = " What a `World` or a client's `Replicas` is made from."]
        pub static SCHEMA: rt::entity::Schema = {
            use rt::entity::tables::*;
            const KINDS: &[Kind<'static>] = &[#(#kinds),*];
            const TYPES: &[RustTypes] = &[#(#rust_types),*];
            schema(#client_hash, KINDS, TYPES)
        };
    }
}

fn kind<'a>(model: &Model<'a>, all: &Entities, entity: &'a Entity) -> TokenStream {
    let Entity { name, is_component, .. } = entity;
    let ancestors = entity.lineage();
    let enters_whole = all.enters_whole(entity);
    let parts = Side::ALL.iter().map(|side| entity.has(*side));
    let volatile = entity.volatile.iter().map(|distance| option(distance.map(float)));
    let properties =
        entity.properties.iter().map(|each| property(each, model.is_checked(entity, each)));
    let methods = Side::ALL.iter().map(|&side| {
        let methods = methods_of(entity, side).map(|each| method(each, entity.answers(each)));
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
            ancestors: &[#(#ancestors),*],
            enters_whole: #enters_whole,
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
    let calls = Side::ALL.iter().map(|&side| {
        let call = upper(side, "Call");
        if entity.has(side) { quote!(calls::<self::#module::#call>()) } else { quote!(None) }
    });
    let fingerprint = quote!(<self::#module::#name as rt::entity::Definition>::TYPE_FINGERPRINT);
    quote!(RustTypes { fingerprint: #fingerprint, values: values::<self::#module::#name>, replica: #replica, calls: [#(#calls),*] })
}

fn property(property: &Property, has_rules: bool) -> TokenStream {
    let name = &property.field.name;
    let others = property.other_clients;
    let own = property.own_client || property.side == Side::Client;
    let mut more = TokenStream::new();
    if let Some(level) = property.detail_level {
        let radius = float(level.radius);
        let hysteresis = float(level.hysteresis);
        more.extend(quote!(level: Some((#radius, #hysteresis)),));
    }
    if has_rules {
        more.extend(quote!(has_rules: true,));
    }
    let plain = quote!(property(#name, #own, #others));
    if more.is_empty() { plain } else { quote!(Property { #more ..#plain }) }
}

fn method(method: &EntityMethod, answers: bool) -> TokenStream {
    let name = &method.name;
    let callers = match method.allowed_callers() {
        Callers::Server if method.exposure.is_some() => quote!(Closed),
        Callers::Server => quote!(Servers),
        Callers::Owner => quote!(Owner),
        Callers::OwnerOrViewers => quote!(OwnerOrViewers),
        Callers::Viewers => quote!(Viewers),
    };
    let mut more = TokenStream::new();
    if let Some(distance) = method.detail_distance.map(float) {
        more.extend(quote!(distance: Some(#distance),));
    }
    if answers {
        more.extend(quote!(answers: true,));
    }
    if method.is_durable {
        more.extend(quote!(is_durable: true,));
    }
    if let Some(rate) = method.per_second.map(Literal::u32_unsuffixed) {
        more.extend(quote!(per_second: Some(#rate),));
        if let Some(ancestor) = &method.declared_in {
            more.extend(quote!(inherited_from: Some(#ancestor),));
        }
    }
    let plain = quote!(method(#name, Callers::#callers));
    if more.is_empty() { plain } else { quote!(Method { #more ..#plain }) }
}

fn float(value: f32) -> TokenStream {
    if value < f32::MAX {
        format!("{:?}", value.max(0.0)).parse().expect("a number is a token")
    } else {
        quote!(f32::MAX)
    }
}
