//! Entity definitions, and the Rust and the bytes that come of them.

mod definitions;
mod encodings;
mod retired;
mod warnings;
