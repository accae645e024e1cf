//! The `entities` module: `types`, and a module for each entity and component.
//!
//! An entity's members are written as lists, which the run time's `expansions` turn into items.

mod arguments;
mod ids;
mod methods;
mod properties;
mod referents;
mod state;
mod tables;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_descriptor::{Dialect, Entities, Entity, EntityMethod, Side, Slot};

use super::analysis::Schema;
use super::field::FieldCode;
use super::scope::Scope;
use super::{docs, names, positional};
use crate::source::Order;
use arguments::Arguments;
use referents::Referents;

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
    let arguments = Arguments::new(scope, all);
    let referents = Referents::new(scope);
    let mut modules = TokenStream::new();
    for (position, entity) in all.definitions.iter().enumerate() {
        let mut fields = Vec::new();
        for property in &entity.properties {
            fields.push(schema.model.property(property));
        }
        let mut values = Vec::new();
        for field in &fields {
            values.push(FieldCode::new(scope, None, field));
        }
        let own = Subject { scope, all, entity, values }.items(position);
        let sides = arguments.modules(&entity.name, Some(entity));
        let referent = referents.for_definition(entity);
        let what = if entity.is_component { "component" } else { "entity" };
        let doc =
            docs::attributes(entity.doc.as_deref(), &format!("The {what} `{}`.", entity.name));
        modules.extend(module(&doc, &entity.name, &quote!(#own #sides #referent)));
    }

    // What is abstract, or what clients do not see, has only its name and its methods' structs.
    let mut others = Vec::new();
    for name in referents.names.iter().copied().chain(arguments.homes()) {
        if all.find(name).is_none() {
            others.push(name);
        }
    }
    others.order();
    others.dedup();
    for name in others {
        let sides = arguments.modules(name, None);
        let referent = referents.for_name(name);
        let doc = doc(format_args!("What other entities use of `{name}`."));
        modules.extend(module(&doc, name, &quote!(#sides #referent)));
    }

    let addresses = addresses(schema, all);
    let tables = tables::schema(&schema.model, all, client_hash);
    quote! {
        #[doc = " The dicts and aliases of `.def` files, and the engine's own structs."]
        pub mod types { use super::rt; #types }
        #modules
        rt::if_entity! { #tables #addresses }
    }
}

fn module(doc: &TokenStream, entity: &str, items: &TokenStream) -> TokenStream {
    let name = names::entity_module(entity);
    quote! {
        #doc
        // The same shapes serve an entity with no member, with one and with many.
        #[allow(
            unreachable_code, unreachable_patterns, unused_variables, clippy::borrow_deref_ref,
            clippy::deref_addrof, clippy::derivable_impls, clippy::manual_range_patterns,
            clippy::match_single_binding, clippy::ptr_arg, clippy::single_match,
            clippy::useless_conversion
        )]
        pub mod #name {
            use super::{rt, types};
            #items
        }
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
    fn items(&self, position: usize) -> TokenStream {
        let mut structs = TokenStream::new();
        let mut methods = TokenStream::new();
        for side in Side::ALL {
            structs.extend(self.properties_struct(side));
            methods.extend(self.method_list(side));
        }
        let property = self.property_enum();
        let ids = ids::module(self.entity);
        let state = self.state(position);
        quote! { #structs #property #methods #ids rt::if_entity! { #state } }
    }

    /// What tells a list that its members have an engine's encoding.
    fn engine_attribute(&self) -> Option<TokenStream> {
        if self.entity.is_native {
            return None;
        }
        let format = positional::format(self.scope);
        Some(quote!(#[engine(#format)]))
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

fn methods_of(entity: &Entity, side: Side) -> impl Iterator<Item = &EntityMethod> + Clone {
    entity.methods.iter().filter(move |method| method.side == side)
}

fn doc(text: std::fmt::Arguments<'_>) -> TokenStream {
    docs::attributes(None, &text.to_string())
}

/// The schema's `doc` text, for a member to which the run time adds a line of its own.
fn users_doc(text: Option<&str>) -> Option<TokenStream> {
    text.map(|text| docs::attributes(Some(text), ""))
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
