//! Checks that a generated struct has the types of the store's descriptor.
//!
//! Values are tied to properties and keys by position, so a stale descriptor could swap two.

use crate::descriptor::index::Index;
use crate::descriptor::storage::type_fingerprint;
use crate::descriptor::{self, Entities};
use crate::entity::Entity;
use crate::entity::definition::{Node, Values};
use crate::error::Located;
use crate::store::error::{Result, StoreError};

pub(in crate::store) struct TypeCheck {
    fingerprint: u64,
    /// The properties of the entity, and then of each component, to say what differs.
    properties: Vec<(Node, String)>,
}

impl TypeCheck {
    pub fn new<'a>(types: &Index<'a>, all: &'a Entities, entity: &'a descriptor::Entity) -> Self {
        let components = entity.slots.iter().filter_map(|slot| all.find(&slot.component));
        let mut properties = Vec::new();
        for (node, definition) in std::iter::once(entity).chain(components).enumerate() {
            for property in &definition.properties {
                properties.push((node, property.field.name.clone()));
            }
        }
        Self { fingerprint: type_fingerprint(types, all, entity), properties }
    }

    pub fn check<E: Entity>(&self) -> Result {
        if E::TYPE_FINGERPRINT == self.fingerprint {
            return Ok(());
        }
        let generated = properties_of(&E::default());
        let count = self.properties.len().max(generated.len());
        let difference = match (0..count).find(|at| self.properties.get(*at) != generated.get(*at))
        {
            Some(at) => {
                let ours = describe(self.properties.get(at));
                format!("{ours} where the generated code has {}", describe(generated.get(at)))
            }
            None => "other types, keys or slots than the generated code".into(),
        };
        let reason = format!(
            "the store's descriptor has {difference}; \
             open it with the `DESCRIPTOR` of the same `include_xmldef!`"
        );
        Err(StoreError::schema(reason).within(E::NAME))
    }
}

fn describe(property: Option<&(Node, String)>) -> String {
    property.map_or("nothing".into(), |(_, name)| format!("`{name}`"))
}

fn properties_of(entity: &dyn Values) -> Vec<(Node, String)> {
    let mut properties = Vec::new();
    for (node, values) in (0..).map_while(|node| Some((node, entity.node(node)?))) {
        for (name, _) in values.members() {
            properties.push((node, name.to_string()));
        }
    }
    properties
}
