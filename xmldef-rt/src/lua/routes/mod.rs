//! A script's functions as the handlers of routes.

mod api;
mod bindings;
mod caller;
mod coroutine;
mod executor;
mod handlers;
mod host;
mod request;

#[cfg(feature = "entity")]
pub(super) use api::Detach;
#[cfg(feature = "node")]
pub(crate) use api::{encode_push, failure as failure_of, target_of};
#[cfg(feature = "node")]
pub(crate) use caller::Caller;
pub use handlers::LuaHandlers;
#[cfg(feature = "entity")]
pub(super) use handlers::{Rebinder, Rebinding};
pub use host::LuaHost;
