//! A script's functions as the handlers of routes.

mod api;
mod bindings;
mod caller;
mod coroutine;
mod executor;
mod handlers;
mod host;
mod request;

#[cfg(feature = "node")]
pub(crate) use caller::Caller;
pub use handlers::LuaHandlers;
pub use host::LuaHost;
