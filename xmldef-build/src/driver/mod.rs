//! The two drivers that run inside a cargo build: the build script's helper, and the macro.

mod config;
mod expand;
mod folders;
mod handover;
mod released;

pub use config::{Config, compile};
pub use expand::include_xmldef;
