//! The xmldef compiler, as a helper for build scripts.
//!
//! ```no_run
//! // build.rs
//! fn main() -> xmldef_build::Result<()> {
//!     xmldef_build::compile("protocol/manifest.xml")?;
//!     Ok(())
//! }
//! ```
//!
//! [`Config`] adds generators. [`load`] compiles a schema for a tool of your
//! own. The feature `cli` builds the `xmldef` program.
//!
//! Data flows one way, and the source is laid out along it:
//!
//! ```text
//! bytes -> protocol | entities -> package -> Descriptor -> generate
//! ```

mod compile;
mod diagnostic;
mod diff;
mod entities;
mod error;
mod generate;
mod graph;
mod helper;
mod inputs;
mod limits;
mod package;
mod protocol;
mod source;
mod xml;

pub use compile::{Compiled, load};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use diff::{Finding, Hurt, diff};
pub use error::{Error, Result};
#[cfg(feature = "lua-stub")]
pub use generate::LuaStubGenerator;
#[cfg(feature = "sql")]
pub use generate::SqlGenerator;
#[cfg(feature = "unity-csharp")]
pub use generate::UnityGenerator;
pub use generate::{Generated, GeneratedFile, Generator, ProtoGenerator, RustGenerator};
pub use helper::{Config, compile};
pub use package::{PackageGenerator, Profile, client_profile};
pub use xmldef_rt::descriptor;

/// What xmldef-macros calls. It is outside the compatibility promise.
#[doc(hidden)]
pub mod __private {
    pub use crate::helper::include_xmldef;
}
