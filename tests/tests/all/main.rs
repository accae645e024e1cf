//! One test program, because linking many is slow.

mod codec;
mod compile_fail;
mod compiler;
mod connection;
mod dynamic;
mod generated;
mod lua;
mod outside;
mod support;
