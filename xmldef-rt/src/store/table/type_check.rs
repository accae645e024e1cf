//! Checks that a generated struct has the properties of the store's descriptor.
//!
//! Columns are tied to properties by position, so with a stale descriptor two of one type could swap.

use std::any::TypeId;
use std::sync::OnceLock;

use crate::descriptor::Entities;
use crate::entity::Entity;
use crate::entity::definition::{Node, Values};
use crate::error::Located;
use crate::store::error::{Result, StoreError};

pub(in crate::store) struct TypeCheck {
    /// Of the entity, and then of each component.
    properties: Vec<(Node, String)>,
    /// The type that has passed.
    checked: OnceLock<TypeId>,
}

impl TypeCheck {
    pub fn new(all: &Entities, entity: &str) -> Self {
        let entity = all.find(entity);
        let slots = entity.into_iter().flat_map(|entity| &entity.slots);
        let nodes = entity.into_iter().chain(slots.filter_map(|slot| all.find(&slot.component)));
        let properties = nodes.enumerate().flat_map(|(node, definition)| {
            definition.properties.iter().map(move |it| (node, it.field.name.clone()))
        });
        Self { properties: properties.collect(), checked: OnceLock::new() }
    }

    pub fn check<E: Entity>(&self) -> Result {
        if self.checked.get() == Some(&TypeId::of::<E>()) {
            return Ok(());
        }
        let (ours, theirs) = (&self.properties, &properties_of(&E::default()));
        let count = ours.len().max(theirs.len());
        let Some(at) = (0..count).find(|at| ours.get(*at) != theirs.get(*at)) else {
            self.checked.get_or_init(TypeId::of::<E>);
            return Ok(());
        };
        let [ours, theirs] = [ours, theirs]
            .map(|list| list.get(at).map_or("nothing".into(), |(_, name)| format!("`{name}`")));
        let reason = format!(
            "the store's descriptor has {ours} where the generated code has {theirs}; \
             open it with the `DESCRIPTOR` of the same `include_xmldef!`"
        );
        Err(StoreError::schema(reason).within(E::NAME))
    }
}

fn properties_of(entity: &dyn Values) -> Vec<(Node, String)> {
    let nodes = (0..).map_while(|node| Some((node, entity.node(node)?.members())));
    let named = nodes.flat_map(|(node, members)| members.iter().map(move |it| (node, it.0.into())));
    named.collect()
}
