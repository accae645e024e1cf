//! What a Lua handler can ask of the node. `docs/lua.md` describes it.

// Each of these imports only those before it.
mod members;

mod turn;

mod entity;

mod api;
