//! Keeping one handler from taking all the time or memory.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mlua::{HookTriggers, Lua, VmState};
use parking_lot::ReentrantMutex;

const INSTRUCTIONS_BETWEEN_CHECKS: u32 = 2000;

/// What scripts may use. A *turn* is a stretch of a handler in which it does not wait.
///
/// ```
/// let mut limits = xmldef_rt::lua::LuaLimits::default();
/// limits.max_turn_time = std::time::Duration::from_millis(50);
/// assert_eq!(limits.max_memory, 1 << 30);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LuaLimits {
    /// How long one turn may take: 500 ms. All other Lua waits for it.
    pub max_turn_time: Duration,
    /// How much one turn may add to the heap: 128 MiB.
    pub max_turn_memory: usize,
    /// How long a send's or call's handler may take with its waits, and a script to load: 60 s.
    pub max_handler_time: Duration,
    /// The whole heap: 1 GiB.
    pub max_memory: usize,
}

impl Default for LuaLimits {
    fn default() -> Self {
        Self {
            max_turn_time: Duration::from_millis(500),
            max_turn_memory: 128 << 20,
            max_handler_time: Duration::from_secs(60),
            max_memory: 1 << 30,
        }
    }
}

/// Gives out turns, one at a time. A host's function may ask for one inside another.
#[derive(Clone, Default)]
pub(super) struct Turns(Arc<ReentrantMutex<Cell<Option<Turn>>>>);

#[derive(Clone, Copy)]
struct Turn {
    start: Instant,
    max_time: Duration,
    memory_limit: usize,
}

/// Ends a turn when it is dropped, as it is by a panic too.
struct Ending<'a> {
    lua: &'a Lua,
    current: &'a Cell<Option<Turn>>,
    outer: Option<Turn>,
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.current.set(self.outer);
        let _ = self.lua.set_memory_limit(self.outer.map_or(0, |turn| turn.memory_limit));
    }
}

impl Turns {
    /// Has `lua` raise an error in any code that outlasts its turn.
    pub fn enforce(&self, lua: &Lua) -> mlua::Result<()> {
        let turns = self.clone();
        let triggers = HookTriggers::new().every_nth_instruction(INSTRUCTIONS_BETWEEN_CHECKS);
        lua.set_global_hook(triggers, move |_, _| match turns.overdue() {
            Some(reason) => Err(mlua::Error::runtime(reason)),
            None => Ok(VmState::Continue),
        })
    }

    /// What to say, if this turn's time is up.
    pub fn overdue(&self) -> Option<String> {
        // The hook runs inside Lua's own lock, so it must not wait for this one.
        let turn = self.0.try_lock()?.get().filter(|turn| turn.start.elapsed() > turn.max_time)?;
        Some(format!("the script ran for more than {:?} without waiting", turn.max_time))
    }

    pub fn take<T>(&self, lua: &Lua, limits: LuaLimits, work: impl FnOnce() -> T) -> T {
        let current = self.0.lock();
        let memory_limit = lua.used_memory().saturating_add(limits.max_turn_memory);
        // To mlua, 0 means no limit.
        let memory_limit = memory_limit.min(limits.max_memory).clamp(1, isize::MAX as usize);
        let turn = Turn { start: Instant::now(), max_time: limits.max_turn_time, memory_limit };
        let _ending = Ending { lua, current: &current, outer: current.replace(Some(turn)) };
        let _ = lua.set_memory_limit(memory_limit);
        work()
    }
}
