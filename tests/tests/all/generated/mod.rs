//! What generated Rust looks like to the program that uses it.

mod csharp;
mod inherited;
mod names;
mod options;
mod routes;
