//! Bytes to and from Lua tables.
