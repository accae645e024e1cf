//! One test program, because linking many is slow.

mod codec;
mod compile_fail;
mod compiler;
mod generated;
mod outside;
mod support;
