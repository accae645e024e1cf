//! The package, its modules and its routes.

use serde::{Deserialize, Serialize};

use super::{Entities, Reference, Type, TypeRef, is_default};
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
    /// In the order of their ids.
    pub modules: Vec<Module>,
    /// In the order of their ids.
    pub types: Vec<Type>,
    /// In the order of their method ids.
    pub methods: Vec<Method>,
    /// One for each method, in the order of their route ids.
    pub routes: Vec<RouteEntry>,
    /// The entity definitions, if the schema has any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entities: Option<Entities>,
}

impl Descriptor {
    /// The name and version of the JSON format.
    pub const FORMAT: &'static str = "shield.xmldef.descriptor.debug.v1";

    /// Each `entity[T]` and `row[T]` of its types and properties, as often as it is written.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        let definitions = self.entities.iter().flat_map(|all| &all.definitions);
        let properties = definitions.flat_map(|entity| &entity.properties);
        let of_properties = properties.map(|property| &property.field.type_ref);
        let of_types = self.types.iter().flat_map(Type::type_refs);
        of_types.chain(of_properties).flat_map(TypeRef::references)
    }
}

/// The attributes of `<protocol-manifest>`, and the hash of everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Package {
    /// `packageId`.
    pub id: String,
    /// `name`.
    pub name: String,
    /// `version`.
    pub version: String,
    /// `codeNamespace`.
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
    /// A struct.
    pub request_type_id: u32,
    /// A struct, for a call.
    #[serde(deserialize_with = "Option::deserialize")]
    pub response_type_id: Option<u32>,
    /// A struct, for a stream.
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
    /// That method's full name.
    pub full_name: String,
    /// That method's direction.
    pub direction: Direction,
    /// The name under which a host's codec knows the body.
    pub schema_name: String,
}
