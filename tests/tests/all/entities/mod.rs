//! Entity definitions, and the Rust and the bytes that come of them.

mod argument_names;
mod definitions;
mod durable;
mod encodings;
mod inheritance;
mod native;
mod retired;
mod shipped_projects;
mod warnings;
