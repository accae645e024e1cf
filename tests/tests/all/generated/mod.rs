//! What generated Rust looks like to the program that uses it.

mod names;
mod options;
mod routes;
