//! The wire core: Protocol Buffers bytes, with no knowledge of any schema.
//!
//! This is the one module that may use `unsafe`, and all that it exports is
//! safe to call with any argument. `docs/performance.md` gives the measured
//! gain of each use.
#![allow(unsafe_code)]

mod input;
mod output;
pub(crate) mod packed;
mod piece;
mod simd;
mod skip;
mod tag;
pub(crate) mod text;
mod varint;

pub(crate) use input::Input;
pub(crate) use output::LANES;
pub use output::Output;
pub(crate) use piece::Piece;
pub(crate) use simd::with_best_instructions;
pub use tag::{Tag, WireType};
