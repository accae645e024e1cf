//! What every generator uses: the trait, its output, and names and text that are safe anywhere.

mod generated;
mod generator;
mod ledger;
pub(super) mod naming;
mod output;
#[cfg(any(feature = "typescript", feature = "unity-csharp"))]
mod paths;
mod repeats;
mod text;

pub use generated::{Generated, GeneratedFile};
pub use generator::Generator;
pub(crate) use output::write_if_changed;
#[cfg(any(feature = "typescript", feature = "unity-csharp"))]
pub(super) use paths::Paths;
pub(super) use repeats::without_repeats;
#[cfg(any(feature = "typescript", feature = "unity-csharp"))]
pub(super) use text::ascii_literal;
#[cfg(any(feature = "lua-stub", feature = "sql"))]
pub(super) use text::notice;
#[cfg(any(feature = "lua-stub", feature = "unity-csharp"))]
pub(super) use text::render;
pub(super) use text::{doc_lines, header};
