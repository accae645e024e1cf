//! The compiled schema as data. Use it as `xmldef_rt::descriptor` or `xmldef_build::descriptor`.
//!
//! The compiler makes a [`Descriptor`], and generators and the run time see nothing else. Its types
//! mirror `descriptor.debug.json` key for key. Back ends read it through the [`resolved`] model.
//!
//! ```
//! use xmldef_descriptor::Descriptor;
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
//! # Ok::<(), xmldef_descriptor::LoadError>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | None | [`Kind`], [`Direction`] and [`EngineIds`], with no dependency |
//! | `model` | The [`Descriptor`], its files and the [`resolved`] model |
//! | `sql` | What the store and the SQL generator need of the table plans |
//!
//! # Compatibility
//!
//! The types of this page and of [`resolved`] keep working in later releases. The hidden modules are
//! the parts from which the compiler and the store are built, and may change with them.

#[doc(hidden)]
pub mod float_name;
mod plain;

pub use plain::{Direction, EngineIds, Kind};

#[cfg(feature = "model")]
mod file;
#[cfg(feature = "model")]
mod model;
#[cfg(feature = "model")]
mod packed;
#[cfg(feature = "model")]
pub mod resolved;
#[cfg(feature = "model")]
mod verify;

// What only the compiler and the run time use.
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod by_name;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod graph;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod hash;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod index;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod limits;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod order;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod suggest;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod tables;

#[cfg(feature = "model")]
pub use file::LoadError;
#[cfg(feature = "model")]
pub use model::*;
