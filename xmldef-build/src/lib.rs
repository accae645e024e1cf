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
//! Each folder of the source uses only those before it:
//!
//! ```text
//! source -> package -> frontend -> diff -> import -> generate -> driver
//! ```

mod diff;
mod driver;
mod frontend;
mod generate;
#[cfg(feature = "import")]
mod import;
mod package;
mod source;

pub use diff::{Finding, Hurt, diff};
pub use driver::{Config, compile};
pub use frontend::{Compiled, load};
#[cfg(feature = "lua-stub")]
pub use generate::LuaStubGenerator;
#[cfg(feature = "sql")]
pub use generate::SqlGenerator;
#[cfg(feature = "typescript")]
pub use generate::TypeScriptGenerator;
#[cfg(feature = "unity-csharp")]
pub use generate::UnityGenerator;
pub use generate::{
    Generated, GeneratedFile, Generator, PackageGenerator, Profile, ProtoGenerator, RustGenerator,
};
#[cfg(feature = "import")]
pub use import::import_proto;
pub use package::client_profile;
pub use source::{Diagnostic, Error, Location, Result, Severity};
pub use xmldef_descriptor as descriptor;

/// What xmldef-macros calls. It is outside the compatibility promise.
#[doc(hidden)]
pub mod __private {
    pub use crate::driver::{Expansion, include_xmldef};
    #[cfg(feature = "__fuzzing")]
    pub use crate::source::memory::with_files;
}
