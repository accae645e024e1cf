//! The package, its modules and its routes.

use serde::{Deserialize, Serialize};

use super::{Definition, Entities, Entity, Reference, Type, is_default};
use crate::order::Order;
use crate::plain::{Direction, Kind};

/// A whole compiled schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Descriptor {
    /// Always [`Descriptor::FORMAT`].
    pub format: String,
    /// What the manifest says of the whole.
    pub package: Package,
    /// Its modules, in the order of their ids.
    pub modules: Vec<Module>,
    /// Its structs, enums and aliases, in the order of their ids.
    pub types: Vec<Type>,
    /// Its `<message>`s, in the order of their method ids.
    pub methods: Vec<Method>,
    /// The route table: a row for each method, in the order of their route ids.
    pub routes: Vec<RouteEntry>,
    /// The entity definitions, if the schema has any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entities: Option<Entities>,
}

impl Descriptor {
    /// The name and version of the JSON format.
    pub const FORMAT: &'static str = "shield.xmldef.descriptor.debug.v1";

    /// Its entities and components, in name order.
    pub fn definitions(&self) -> &[Entity] {
        match &self.entities {
            Some(entities) => &entities.definitions,
            None => &[],
        }
    }

    /// Each `entity[T]` and `row[T]` of its types and properties, as often as it is written.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        let mut references = Vec::new();
        for ty in &self.types {
            for type_ref in ty.type_refs() {
                references.append(&mut type_ref.references());
            }
        }
        for entity in self.definitions() {
            for property in &entity.properties {
                references.append(&mut property.field.type_ref.references());
            }
        }
        references.into_iter()
    }

    /// Puts every table in its documented order.
    pub fn sort(&mut self) {
        self.modules.order_by_key(|module| module.module_id);
        self.types.order_by_key(|ty| ty.type_id);
        self.methods.order_by_key(|method| method.method_id);
        self.routes.order_by_key(|route| route.route_id);
        if let Some(entities) = &mut self.entities {
            entities.definitions.order_by(|a, b| a.name.cmp(&b.name));
        }
        for ty in &mut self.types {
            match &mut ty.definition {
                Definition::Struct(definition) => {
                    definition.fields.order_by_key(|field| field.field_id);
                    definition.oneofs.order_by(|a, b| a.name.cmp(&b.name));
                }
                Definition::Enum(definition) => definition.values.order_by_key(|item| item.value),
                Definition::Alias(_) => {}
            }
        }
    }
}

/// The attributes of `<protocol-manifest>`, and the hash of everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Package {
    /// The manifest's `packageId`.
    pub id: String,
    /// The manifest's `name`.
    pub name: String,
    /// The manifest's `version`.
    pub version: String,
    /// The manifest's `codeNamespace`.
    pub code_namespace: String,
    /// The version of xmldef that compiled it.
    pub compiler_version: String,
    /// SHA-256, in hex, over the package id and the modules' hashes.
    pub schema_root_hash: String,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

/// A `<module>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Module {
    /// Unique in this descriptor, and never on the wire.
    pub module_id: u32,
    /// The first part of its types' full names.
    pub name: String,
    /// Its folder or file, relative to the manifest.
    pub path: String,
    /// The ids of the modules whose types it names. If it has methods, also those of the
    /// earlier modules that hold only types and depend on nothing.
    pub dependencies: Vec<u32>,
    /// SHA-256, in hex, over its name, types and methods.
    pub hash: String,
    /// Route ids that are retired, in the whole package.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved_route_ids: Vec<u32>,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

/// A `<message>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Method {
    /// Unique in this descriptor, and never on the wire.
    pub method_id: u32,
    /// The id that goes on the wire.
    pub route_id: u32,
    /// The module that declares it.
    pub module_id: u32,
    /// Such as `Avatar.move`.
    pub full_name: String,
    /// The last part of the full name.
    pub short_name: String,
    /// What the sender gets back.
    pub kind: Kind,
    /// Who may send it.
    pub direction: Direction,
    /// The struct that is sent.
    pub request_type_id: u32,
    /// The struct with which a call is answered.
    #[serde(deserialize_with = "Option::deserialize")]
    pub response_type_id: Option<u32>,
    /// The struct of each item of a stream.
    #[serde(deserialize_with = "Option::deserialize")]
    pub item_type_id: Option<u32>,
    /// The service that should handle it.
    #[serde(deserialize_with = "Option::deserialize")]
    pub target_hint: Option<String>,
    /// The name of its script handler. The client profile has none.
    #[serde(deserialize_with = "Option::deserialize")]
    pub binding_hint: Option<String>,
    /// SHA-256, in hex, over its meaning.
    pub hash: String,
    /// The struct or enum with which a call or stream can fail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error_type_id: Option<u32>,
    /// How long a caller waits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_ms: Option<u32>,
    /// Whether the sender must have logged in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires_auth: bool,
    /// Whether new code should avoid it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

impl Method {
    /// The ids of the types that it names.
    pub fn type_ids(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.request_type_id), self.response_type_id, self.item_type_id, self.error_type_id]
            .into_iter()
            .flatten()
    }
}

/// A row of the route table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RouteEntry {
    /// The id that goes on the wire.
    pub route_id: u32,
    /// The method that it stands for.
    pub method_id: u32,
    /// The full name of its method.
    pub full_name: String,
    /// The direction of its method.
    pub direction: Direction,
    /// The name under which a host's codec knows the body.
    pub schema_name: String,
}
