//! The two drivers that run inside a cargo build: the build script's helper, and the macro.

mod config;
mod expand;
mod folders;
mod handover;
mod released;
mod stand_ins;

pub use config::{Config, compile};
pub use expand::{Expansion, include_xmldef};
