//! Handlers and entities in Lua 5.4 (feature `lua`). `docs/lua.md` and `docs/scripts.md` describe what
//! scripts see.
//!
//! ```
//! # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
//! use xmldef_rt::dynamic::DescriptorRegistry;
//! use xmldef_rt::lua::{LuaHost, Script};
//! use xmldef_rt::tokio::{Router, Server};
//!
//! let script = Script::text("chat.lua", r#"
//!     local M = { xmldef = { bindings = { ["Chat.say"] = "on_chat_say" } } }
//!     function M.on_chat_say(peer, say)
//!         return { listeners = count_listeners(say.channel) }
//!     end
//!     return M
//! "#);
//!
//! let host = LuaHost::new(&DescriptorRegistry::from_bytes(protocol::DESCRIPTOR)?)?;
//! let count = host.lua().create_async_function(|_, _channel: String| async { Ok(3) })?;
//! host.lua().globals().set("count_listeners", count)?;
//!
//! let handlers = host.start(&script, Router::new())?;
//! let server = Server::for_clients(protocol::handlers::contract(), handlers.router())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each of these imports only those before it.
mod vm;

mod bridge;

mod routes;

#[cfg(feature = "entity")]
#[cfg_attr(not(feature = "node"), allow(dead_code))]
pub(crate) mod entities;

pub use bridge::{decode_table, encode_table};
#[cfg(feature = "entity")]
pub use entities::{LoadedScripts, Scripts};
/// The Lua library, with which a host adds functions of its own.
pub use mlua;
#[cfg(feature = "node")]
pub(crate) use routes::{Caller, encode_push, failure_of, target_of};
pub use routes::{LuaHandlers, LuaHost};
pub use vm::{LuaError, LuaLimits, Script};
