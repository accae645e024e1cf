//! The wire core: Protocol Buffers bytes, with no knowledge of any schema.
//!
//! This module may use `unsafe`, and all that it exports is safe to call with
//! any argument. `docs/performance.md` says what each use is for.
#![allow(unsafe_code)]

mod cpu;
mod find;
mod input;
mod output;
pub(crate) mod packed;
mod piece;
mod skip;
mod stack;
mod tag;
pub(crate) mod text;
mod varint;

#[cfg(feature = "entity")]
pub(crate) use cpu::prefetch::{prefetch, prefetch_at};
pub use find::Peek;
pub use input::Input;
pub(crate) use input::word_at;
pub(crate) use output::Block;
pub use output::Output;
pub use piece::Piece;
pub(crate) use stack::stack_pointer;
pub use tag::{Tag, WireType};
pub use varint::VarintKind;
