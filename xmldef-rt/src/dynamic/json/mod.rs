//! The JSON form of dynamic messages, which is that of the macro's `serde` option.

pub(super) mod read;
#[cfg(any(feature = "sqlite", feature = "postgres", feature = "mysql"))]
mod sorted;
pub(super) mod write;

/// The key that has a struct's unknown fields in base64, where they are wanted. No field has that name.
pub(crate) const UNKNOWN_FIELDS: &str = "$unknown";

/// The keys with which a decoded body names its route.
pub(super) const METHOD: &str = "__xmldef_method";
pub(super) const ROUTE_ID: &str = "__xmldef_route_id";
pub(super) const SCHEMA_NAME: &str = "__xmldef_schema_name";
