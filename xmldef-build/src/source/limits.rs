//! How much the compiler will read. `docs/schema.md` lists these for users.

/// The largest XML file.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

/// The deepest nesting of elements. The schema language itself needs five.
pub(crate) const MAX_ELEMENT_DEPTH: usize = 32;

/// The most attributes on one element.
pub(crate) const MAX_ATTRIBUTES: usize = 64;

/// The largest module id, whose type ids must still fit 32 bits.
pub(crate) const MAX_MODULE_ID: u32 = 1_000_000;

/// The most errors, and the most warnings, that one run shows.
pub(crate) const MAX_DIAGNOSTICS: usize = 500;

/// The most errors for which a near name is sought among all that a schema declares. With no
/// limit, that would take time in proportion to the errors times the names.
pub(crate) const MAX_HINTS: usize = 30;

/// The deepest nesting of an engine's arrays and dicts, the innermost type included.
pub(crate) const MAX_ENGINE_TYPE_DEPTH: usize = 15;

/// The most numbers, strings and lists that a value of an engine's type starts with.
pub(crate) const MAX_VALUES_IN_A_TYPE: usize = 100_000;

/// The most parents, interfaces and components that are read for one entity.
pub(crate) const MAX_INCLUSIONS: usize = 1000;

/// The longest chain of those, and of `extends`.
pub(crate) const MAX_INCLUSION_DEPTH: usize = 32;

/// The most detail levels of a native entity, with those of its ancestors and components.
pub(crate) const MAX_DETAIL_LEVELS: usize = 24;
