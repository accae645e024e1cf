//! Lua.

pub mod bridge;
