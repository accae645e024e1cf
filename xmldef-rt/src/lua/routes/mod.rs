//! A script's functions as the handlers of routes.

mod api;
mod bindings;
mod coroutine;
mod executor;
mod handlers;
mod host;
mod request;

pub use handlers::LuaHandlers;
pub use host::LuaHost;
