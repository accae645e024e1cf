//! What every later stage needs: files and their limits, places in them, XML, and diagnostics.

mod checksum;
pub(crate) mod diagnostic;
pub(crate) mod disk;
mod error;
pub(crate) mod inputs;
pub(crate) mod limits;
pub(crate) mod listing;
#[cfg(feature = "__fuzzing")]
pub(crate) mod memory;

mod span;
pub(crate) mod xml;

pub(crate) use checksum::sha256;
pub use diagnostic::{Diagnostic, Location, Severity};
pub(crate) use error::cause;
pub use error::{Error, Result};
pub(crate) use span::{SourceFile, Sources, Span};
pub(crate) use xmldef_descriptor::order::Order;
