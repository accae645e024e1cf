//! What clients see of each entity and component, under the names that it has in TypeScript.

use std::collections::BTreeMap;

use xmldef_descriptor::resolved::Field;
use xmldef_descriptor::{Entities, Entity, EntityMethod, Side, Slot};

use crate::generate::common::naming::{Keywords, underscored};
use crate::generate::typescript::names::{self, Scope};
use crate::generate::typescript::schema::Schema;

/// The members of the run time's `BaseReplica`.
#[rustfmt::skip]
const REPLICA_MEMBERS: Keywords = Keywords(&[
    "direction", "hasLeft", "id", "interpolatedPose", "is", "isElsewhere", "isOwn", "onChanged",
    "onLeft", "onMoved", "position", "type",
]);

/// The entities and components that clients see, by their names.
pub(super) struct Holders<'a>(BTreeMap<&'a str, Holder<'a>>);

/// An entity or a component. Each member comes with its key.
pub(super) struct Holder<'a> {
    pub entity: &'a Entity,
    /// The name of its interface.
    pub name: String,
    pub properties: Vec<(String, Field<'a>)>,
    pub slots: Vec<(String, &'a Slot)>,
    pub methods: Vec<(String, &'a EntityMethod)>,
}

impl<'a> Holders<'a> {
    pub fn new(schema: &Schema<'a>, all: &'a Entities) -> Self {
        let mut scope = Scope::default();
        let mut holders = BTreeMap::new();
        for entity in &all.definitions {
            let role = if entity.is_component { "Component" } else { "Replica" };
            let name = scope.claim(names::pascal(&entity.name) + role);
            holders.insert(&*entity.name, Holder::new(schema, entity, name));
        }
        Self(holders)
    }

    pub fn components(&self) -> impl Iterator<Item = &Holder<'a>> {
        self.0.values().filter(|holder| holder.entity.is_component)
    }

    pub fn entities(&self) -> impl Iterator<Item = &Holder<'a>> {
        self.0.values().filter(|holder| !holder.entity.is_component)
    }

    pub fn in_slot(&self, slot: &Slot) -> &Holder<'a> {
        &self.0[&*slot.component]
    }
}

impl<'a> Holder<'a> {
    fn new(schema: &Schema<'a>, entity: &'a Entity, name: String) -> Self {
        let mut scope = Scope::default();
        let mut properties = Vec::new();
        for property in &entity.properties {
            let field = schema.model.property(property);
            properties.push((scope.claim(member_key(entity, field.name)), field));
        }
        let mut slots = Vec::new();
        for slot in &entity.slots {
            slots.push((scope.claim(member_key(entity, &slot.name)), slot));
        }
        let mut methods = Vec::new();
        for side in Side::ALL {
            let mut scope = Scope::default();
            for method in &entity.methods {
                if method.side == side {
                    methods.push((scope.claim(method_key(&method.name)), method));
                }
            }
        }
        Self { entity, name, properties, slots, methods }
    }
}

/// The key of a property or a slot of `holder`.
fn member_key(holder: &Entity, name: &str) -> String {
    underscored(names::camel(name), |key| {
        let is_side = Side::ALL.iter().any(|side| side.as_str() == key);
        let is_built_in = !holder.is_component && REPLICA_MEMBERS.contains(key);
        is_side || is_built_in || names::is_inherited(key)
    })
}

/// JavaScript calls a function named `then` or `toString` by itself, which would call the server.
fn method_key(name: &str) -> String {
    underscored(names::camel(name), |key| key == "then" || names::is_inherited(key))
}
