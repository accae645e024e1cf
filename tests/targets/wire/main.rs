//! The unit tests of xmldef-rt's `wire`. The rest of that crate's unit tests need C and threads.
#![allow(unused, unexpected_cfgs, reason = "the rest of the crate is left out")]

#[path = "../../../xmldef-rt/src/base/mod.rs"]
mod base;
#[cfg(target_family = "wasm")]
#[path = "../node/harness.rs"]
mod harness;
#[path = "../../../xmldef-rt/src/wire/mod.rs"]
mod wire;
