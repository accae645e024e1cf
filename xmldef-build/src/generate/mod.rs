//! Generators: from a descriptor to files. Each target has a folder, and uses only `common`.

mod common;
#[cfg(feature = "unity-csharp")]
mod csharp;
#[cfg(feature = "lua-stub")]
mod lua;
mod package;
mod proto;
pub(crate) mod rust;
#[cfg(feature = "sql")]
mod sql;
#[cfg(feature = "typescript")]
mod typescript;

pub(crate) use common::write_if_changed;
pub use common::{Generated, GeneratedFile, Generator};
#[cfg(feature = "unity-csharp")]
pub use csharp::UnityGenerator;
#[cfg(feature = "lua-stub")]
pub use lua::LuaStubGenerator;
pub use package::{PackageGenerator, Profile};
pub use proto::ProtoGenerator;
pub use rust::RustGenerator;
#[cfg(feature = "sql")]
pub use sql::SqlGenerator;
#[cfg(feature = "typescript")]
pub use typescript::TypeScriptGenerator;
