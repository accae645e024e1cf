//! Entities whose behaviour is Lua. `docs/scripts.md` describes what scripts see.
//!
//! Handles and containers are written in Lua, in `glue/`, so that reading a property that has not
//! changed is a look-up in a table. They reach the world through the [`natives`], while the
//! [`runtime`] lends it to them.

// Each of these imports only those before it.
mod types;

mod classes;

mod runtime;

mod tasks;

mod natives;

mod assembly;

mod files;

mod faults;

mod loading;

mod scripts;

#[cfg(feature = "node")]
pub(crate) use self::{
    assembly::{assemble, load_glue},
    files::Files,
    natives::{Natives, Switch, resume_with_answer},
    runtime::{Runtime, is_refusal},
    tasks::Wait,
};
pub use scripts::{LoadedScripts, Scripts};
