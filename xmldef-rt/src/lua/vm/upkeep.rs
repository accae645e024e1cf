//! The host's own Lua code, whose work must not be cut short, and counts against no script's limits.
#![cfg_attr(not(feature = "entity"), allow(dead_code))]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mlua::{Function, Lua};

use super::limits::{LuaLimits, Turns};

const NO_LIMITS: LuaLimits = LuaLimits {
    max_turn_time: Duration::MAX,
    max_turn_memory: usize::MAX,
    max_handler_time: Duration::MAX,
    max_reload_time: Duration::MAX,
    max_memory: usize::MAX,
};

/// It does not keep its Lua state alive, so that state's functions can hold it.
#[derive(Clone)]
pub(in crate::lua) struct Upkeep {
    turns: Turns,
    tidying: Arc<Tidying>,
}

/// What must run after code that had a world, before any that has none.
#[derive(Default)]
struct Tidying {
    function: OnceLock<Function>,
    is_due: AtomicBool,
}

impl Upkeep {
    pub(super) fn new(turns: &Turns) -> Self {
        Self { turns: turns.clone(), tidying: Arc::default() }
    }

    /// Runs `work` with no limits.
    pub fn run<T>(&self, lua: &Lua, work: impl FnOnce() -> T) -> T {
        self.turns.take(lua, NO_LIMITS, work)
    }

    /// Whether the time of the turn that is running is up.
    pub fn is_overdue(&self) -> bool {
        self.turns.overdue().is_some()
    }

    /// Sets the function that [`ask_for_tidying`](Self::ask_for_tidying) asks for. A state has one.
    pub fn set_tidying(&self, function: Function) {
        let _ = self.tidying.function.set(function);
    }

    /// Has the state tidied before the next turn that has no world. Call it inside a turn.
    pub fn ask_for_tidying(&self) {
        self.tidying.is_due.store(true, Ordering::Relaxed);
    }

    pub(super) fn tidy_if_due(&self, lua: &Lua) {
        if self.tidying.is_due.swap(false, Ordering::Relaxed)
            && let Some(function) = self.tidying.function.get()
            && let Err(error) = self.run(lua, || function.call::<()>(()))
        {
            tracing::error!("the Lua state could not be tidied: {error}");
        }
    }
}
