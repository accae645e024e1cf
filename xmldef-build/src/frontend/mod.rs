//! From XML to a descriptor: a folder for each language, and the entity model that they share.

mod bigworld;
mod durable;
mod engines;
mod entities;
mod kbengine;
mod load;
mod outline;
mod protocol;

pub(crate) use load::load_from;
pub use load::{Compiled, load};
pub(crate) use outline::Outline;
