//! What a descriptor asks of a database, and how a database gets from one such schema to the next.
//!
//! Only `sql` knows SQL. The store runs a [`Plan`], and `xmldef diff` reports its [`Risk`]s.
//! What only the store needs is behind the feature `sql`, so that no build script compiles it.
//!
//! Each module imports only from those before it: `names`, `fingerprint`, `label`, `stored_enum`,
//! `stored_type`, `column`, `declared_type`, `schema`, `history`, `catalog`, `upgrade`, `plan`,
//! `rollback`, `sql`.

mod catalog;
mod column;
mod declared_type;
mod fingerprint;
mod history;
mod label;
mod names;
mod plan;
#[cfg(feature = "sql")]
mod rollback;
mod schema;
#[cfg(feature = "sql")]
pub mod sql;
mod stored_enum;
mod stored_type;
#[cfg(feature = "sql")]
mod upgrade;

pub use catalog::{Catalog, Table};
pub use column::{Column, ColumnIndex, ColumnType};
pub use fingerprint::type_fingerprint;
pub use history::History;
pub use label::Label;
pub use names::{CATALOG_TABLE, FENCE_TABLE, ID, PACKED, VERSION, WRITER};
pub use plan::pairing::{Pair, PairKind, pair};
pub use plan::risk::{Narrowing, PathStep, Risk, RiskKind, StoredValues};
pub use plan::step::Step;
pub use plan::{Plan, TableLimits, link_keys};
#[cfg(feature = "sql")]
pub use rollback::Reopening;
pub use schema::{ColumnSchema, DatabaseSchema, Origin, TableSchema};
pub use stored_enum::{Reserved, StoredEnum};
pub use stored_type::{Key, StoredStruct, StoredType};
