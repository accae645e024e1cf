//! Queries on stored entities by their indexed properties.

mod page;
mod typed;
mod untyped;

pub use page::{Cursor, Page};
pub use typed::{Found, Query, QueryProperty};
pub use untyped::{UntypedFound, UntypedQuery};
