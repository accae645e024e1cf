//! The functions in Rust through which the glue reaches the world.

mod calls;
mod entities;
mod properties;
mod registrar;
mod spaces;
mod time;

#[cfg(feature = "node")]
pub(crate) use calls::resume_with_answer;
pub(crate) use registrar::{Natives, Switch};

/// Adds all that a world with no node can do.
pub(super) fn add_all(natives: &Natives<'_>) -> mlua::Result<()> {
    properties::add(natives)?;
    calls::add(natives)?;
    entities::add(natives)?;
    spaces::add(natives)?;
    time::add(natives)
}
