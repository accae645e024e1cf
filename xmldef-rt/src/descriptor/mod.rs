//! The compiled schema as data (feature `descriptor`).
//!
//! The compiler makes a [`Descriptor`], and generators see nothing else. Its
//! types mirror `descriptor.debug.json` key for key. Back ends read it through
//! the [`resolved`] model.
//!
//! ```
//! use xmldef_rt::descriptor::Descriptor;
//!
//! let json = r#"{
//!     "format": "shield.xmldef.descriptor.debug.v1",
//!     "package": { "id": "game", "name": "game", "version": "1.0.0", "code_namespace": "Game",
//!                  "compiler_version": "0.1.0", "schema_root_hash": "" },
//!     "modules": [], "types": [], "methods": [], "routes": []
//! }"#;
//! let descriptor = Descriptor::from_bytes(json.as_bytes())?;
//! assert_eq!(descriptor.package.version, "1.0.0");
//! assert_eq!(Descriptor::from_bytes(&descriptor.to_binary())?, descriptor);
//! # Ok::<(), xmldef_rt::descriptor::LoadError>(())
//! ```

pub(crate) mod constant;
mod entities;
mod file;
pub(crate) mod graph;
pub(crate) mod index;
pub(crate) mod limits;
pub(crate) mod nearest;
pub(crate) mod order;
mod package;
pub mod resolved;
mod scalar;
pub(crate) mod storage;
mod types;
mod verify;

pub use entities::{
    Callers, DetailLevel, Dialect, EngineType, Entities, Entity, EntityField, EntityMethod,
    Exposure, Property, Side, Slot, Storage,
};
pub use file::LoadError;
pub use package::{Descriptor, Method, Module, Package, RouteEntry};
pub use scalar::ScalarKind;
pub use types::{
    Alias, Cardinality, Definition, Enum, EnumValue, Field, NumberRange, Oneof, Rule, Struct, Type,
    TypeKind, TypeRef, Visibility,
};

/// A key for a feature appears only where the feature is used.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
