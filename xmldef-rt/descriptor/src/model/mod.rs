//! The descriptor's own types, which mirror its JSON.

pub(crate) mod constant;
mod entities;

mod package;
mod scalar;
mod type_ref;
mod types;

pub use entities::{
    Callers, DetailLevel, Dialect, EngineType, Entities, Entity, EntityField, EntityMethod,
    Exposure, Property, Side, Slot, Storage,
};
pub use package::{Descriptor, Method, Module, Package, RouteEntry};
pub use scalar::ScalarKind;
pub use type_ref::{Reference, TypeRef};
pub use types::{
    Alias, Cardinality, Definition, Enum, EnumValue, Field, NumberRange, Oneof, Rule, Struct, Type,
    TypeKind, Visibility,
};

/// A key for a feature appears only where the feature is used.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
