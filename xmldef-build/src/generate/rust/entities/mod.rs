//! The `entities` module: `types`, and a module for each entity and component.

mod behaviour;
mod ids;
mod members;
mod properties;
mod state;
mod tables;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_descriptor::{Dialect, Entities, Entity, EntityMethod, Side, Slot};

use super::analysis::Schema;
use super::field::FieldCode;
use super::scope::Scope;
use super::{docs, names, structure};

/// An entity or a component, with what the generator has worked out for it.
struct Subject<'a> {
    scope: Scope<'a>,
    all: &'a Entities,
    entity: &'a Entity,
    /// Its properties, in the entity's order.
    values: Vec<FieldCode<'a>>,
}

pub(super) fn items<'a>(
    schema: &'a Schema<'a>,
    all: &'a Entities,
    types: &TokenStream,
    client_hash: &str,
) -> TokenStream {
    let scope = Scope::entity(schema);
    let modules = all.definitions.iter().enumerate().map(|(position, entity)| {
        let fields: Vec<_> =
            entity.properties.iter().map(|property| schema.model.property(property)).collect();
        let values = fields.iter().map(|field| FieldCode::new(scope, None, field));
        Subject { scope, all, entity, values: values.collect() }.module(position)
    });
    let addresses = addresses(schema, all);
    let tables = tables::schema(all, client_hash);
    quote! {
        #[doc = " The dicts, the aliases and the engine's own structs."]
        pub mod types { use super::rt; #types }
        #(#modules)*
        rt::if_entity! { #tables #addresses }
    }
}

/// Conversions between the engine's address of an entity and our id.
fn addresses(schema: &Schema<'_>, all: &Entities) -> Option<TokenStream> {
    let name = if all.dialect == Dialect::BigWorld { "Mailbox" } else { "EntityCall" };
    schema
        .model
        .descriptor()
        .types
        .iter()
        .find(|ty| Some(ty.module_id) == schema.entities_module && ty.name() == name)?;
    let name = names::ident(name);
    Some(quote! {
        impl rt::From<types::#name> for rt::entity::EntityId {
            fn from(address: types::#name) -> Self { Self(address.entity_id as u32) }
        }
        impl rt::From<rt::entity::EntityId> for types::#name {
            fn from(id: rt::entity::EntityId) -> Self {
                Self { entity_id: id.0 as i32, ..rt::Default::default() }
            }
        }
    })
}

impl<'a> Subject<'a> {
    fn module(&self, position: usize) -> TokenStream {
        let entity = self.entity;
        let name = names::entity_module(&self.entity.name);
        let what = if entity.is_component { "component" } else { "entity" };
        let doc = doc(format_args!("The {what} `{}`.", entity.name));
        let structs = Side::ALL.map(|side| self.properties_struct(side));
        let calls = Side::ALL.map(|side| self.call_enum(side));
        let arguments = Side::ALL.map(|side| self.arguments_module(side));
        let property = self.property_enum();
        let ids = ids::module(entity);
        let state = self.state(position);
        let behaviours = self.behaviours();
        quote! {
            #doc
            // The same shapes serve an entity with no member, with one and with many.
            #[allow(
                unreachable_patterns, unused_variables, clippy::derivable_impls,
                clippy::match_single_binding, clippy::single_match, clippy::deref_addrof,
                clippy::borrow_deref_ref, clippy::manual_range_patterns
            )]
            pub mod #name {
                use super::{rt, types};
                #(#structs)* #property #(#calls)* #(#arguments)* #ids
                rt::if_entity! { #state #behaviours }
            }
        }
    }

    fn arguments_module(&self, side: Side) -> Option<TokenStream> {
        self.methods(side).next()?;
        let scope = self.scope.nested();
        let model = &scope.schema.model;
        let mut arguments = TokenStream::new();
        let mut returns = TokenStream::new();
        for method in self.methods(side) {
            arguments.extend(structure::items(scope, model.structure(method.arguments_type_id)));
            if let Some(type_id) = method.returns_type_id {
                returns.extend(structure::items(scope.nested(), model.structure(type_id)));
            }
        }
        let returns = (!returns.is_empty()).then(|| {
            quote! {
                #[doc = " What the two-way methods return."]
                pub mod returns { use super::{rt, types}; #returns }
            }
        });
        let doc = doc(format_args!("The arguments of its {} methods.", side.as_str()));
        let name = lower(side);
        Some(quote! { #doc pub mod #name { use super::{rt, types}; #arguments #returns } })
    }

    fn methods(&self, side: Side) -> impl Iterator<Item = &'a EntityMethod> + Clone + use<'a> {
        self.entity.methods.iter().filter(move |method| method.side == side)
    }

    /// The properties that `side` holds or sees, each with its position among all.
    fn values_of(&self, side: Side) -> impl Iterator<Item = (Literal, &FieldCode<'a>)> + Clone {
        let all = self.entity.properties.iter().zip(&self.values).enumerate();
        all.filter(move |(_, (property, _))| match side {
            Side::Client => property.is_client_visible(),
            _ => property.side == side,
        })
        .map(|(position, (_, value))| (Literal::usize_unsuffixed(position), value))
    }

    /// Whether it has a struct of properties for `side`.
    fn holds(&self, side: Side) -> bool {
        self.entity.has(side) || self.values_of(side).next().is_some()
    }

    /// The slots that clients know of, each with its position among all.
    fn client_slots(&self) -> impl Iterator<Item = (Literal, &'a Slot)> + Clone {
        let is_seen = |slot: &Slot| {
            self.all.find(&slot.component).is_some_and(|component| component.has(Side::Client))
        };
        numbered(self.entity.slots.iter()).filter(move |(_, slot)| is_seen(slot))
    }
}

fn doc(text: std::fmt::Arguments<'_>) -> TokenStream {
    docs::attributes(None, &text.to_string())
}

fn numbered<T>(
    items: impl Iterator<Item = T> + Clone,
) -> impl Iterator<Item = (Literal, T)> + Clone {
    items.enumerate().map(|(position, item)| (Literal::usize_unsuffixed(position), item))
}

/// Such as `cell`.
fn lower(side: Side) -> Ident {
    names::ident(side.as_str())
}

/// Such as `CellCall`.
fn upper(side: Side, suffix: &str) -> Ident {
    names::upper_camel(&format!("{}_{suffix}", side.as_str()))
}

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

/// `match subject { arms… _ => otherwise }`, or what is left of it with no arms.
fn choose(subject: &TokenStream, arms: &TokenStream, otherwise: &TokenStream) -> TokenStream {
    if arms.is_empty() {
        quote!(let _ = #subject; #otherwise)
    } else {
        quote!(match #subject { #arms _ => #otherwise })
    }
}
