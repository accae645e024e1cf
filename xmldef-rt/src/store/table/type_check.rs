//! Checks that a generated struct has the types of the store's descriptor.
//!
//! Values are tied to properties and keys by position, so a stale descriptor could swap two.
//! It would also drop each value that it does not call persistent.

use crate::base::error::Located;
use crate::descriptor::resolved::Model;
use crate::descriptor::tables::type_fingerprint;
use crate::descriptor::{self, Entities};
use crate::entity::values::{Holder, Values};
use crate::entity::{Entity, EntityType};
use crate::store::error::{Result, StoreError};

const OTHER_DEFINITIONS: &str = "other types, keys, slots or `Persistent` tags";

pub(in crate::store) struct TypeCheck {
    fingerprint: u64,
    /// The properties of the entity, and then of each component, to say what differs.
    properties: Vec<(Holder, String)>,
}

impl TypeCheck {
    pub fn new(model: &Model<'_>, all: &Entities, entity: &descriptor::Entity) -> Self {
        let components = entity.slots.iter().filter_map(|slot| all.find(&slot.component));
        let mut properties = Vec::new();
        for (holder, definition) in std::iter::once(entity).chain(components).enumerate() {
            for property in &definition.properties {
                properties.push((holder, property.field.name.clone()));
            }
        }
        Self { fingerprint: type_fingerprint(model, all, entity), properties }
    }

    pub fn check_type(&self, entity_type: &EntityType) -> Result {
        if entity_type.fingerprint == self.fingerprint {
            return Ok(());
        }
        let reason = format!("the store's descriptor has {OTHER_DEFINITIONS} than this schema");
        Err(StoreError::schema(reason).within(entity_type.name()))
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
            None => format!("{OTHER_DEFINITIONS} than the generated code"),
        };
        let reason = format!(
            "the store's descriptor has {difference}; \
             open it with the `DESCRIPTOR` of the same `include_xmldef!`"
        );
        Err(StoreError::schema(reason).within(E::NAME))
    }
}

fn describe(property: Option<&(Holder, String)>) -> String {
    property.map_or("nothing".into(), |(_, name)| format!("`{name}`"))
}

fn properties_of(entity: &dyn Values) -> Vec<(Holder, String)> {
    let mut properties = Vec::new();
    for (holder, values) in (0..).map_while(|holder| Some((holder, entity.holder(holder)?))) {
        for (name, _) in values.members() {
            properties.push((holder, name.to_string()));
        }
    }
    properties
}
