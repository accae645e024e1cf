//! What every later stage needs: files and their limits, places in them, XML, and diagnostics.

pub(crate) mod diagnostic;
mod error;
pub(crate) mod inputs;
pub(crate) mod limits;
mod order;
mod span;
pub(crate) mod xml;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use error::{Error, Result};
pub(crate) use inputs::sha256;
pub(crate) use order::Order;
pub(crate) use span::{SourceFile, Sources, Span};
