//! What a descriptor asks of a database, and how a database gets from one such demand to the next.
//!
//! Nothing here knows SQL. The store runs a [`Plan`], and `xmldef diff` reports its risks.
//! Only the store writes these types as JSON, so a build script does not compile that.

mod catalog;
mod fingerprint;
mod form;
mod names;
mod pairing;
mod plan;

pub use catalog::{Catalog, Column, Index, Native, Origin, Table, Wanted, WantedColumn};
pub use fingerprint::type_fingerprint;
pub use form::{Form, Key};
pub use pairing::{Label, Pair, pair};
pub use plan::{Plan, Step};

/// The column of a row's id.
pub const ID: &str = "_id";
/// The column that counts a row's writes.
pub const VERSION: &str = "_version";
/// The column that tells whose the last write was.
pub const WRITER: &str = "_writer";
/// The table in which a database keeps its [`Catalog`].
pub const CATALOG_TABLE: &str = "_xmldef";

/// The most bytes of an indexed value. PostgreSQL's and MySQL's indexes take little more.
pub const MAX_INDEXED_BYTES: usize = 2000;
