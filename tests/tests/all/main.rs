//! One test program, because linking many is slow.

mod codec;
mod compiler;
mod connection;
mod diff;
mod dynamic;
mod entities;
mod generated;
mod import;
mod live;
mod lua;
mod node;
mod outside;
mod safety;
mod store;
mod structure;
mod support;
mod transcripts;
