//! What Lua can ask of a node, beyond what it can of a world. `docs/scripts.md` describes it.

// Each of these imports only those before it.
pub(super) mod json;
mod link;

mod requests;

mod logins;
mod queries;
mod reaching;
mod reloading;
mod shared_data;
mod stored;

mod hosting;

pub(super) use hosting::NodeScripts;
pub(super) use shared_data::hooks as data_hooks;
