//! Keeping one handler from taking all the time or memory.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use mlua::{HookTriggers, Lua, VmState};
use parking_lot::ReentrantMutex;

const INSTRUCTIONS_BETWEEN_CHECKS: u32 = 2000;

/// How many times its processor time a turn may take by the clock.
const CLOCK_FACTOR: u32 = 10;

/// What scripts may use. A *turn* is a stretch of a handler in which it does not wait.
///
/// ```
/// let mut limits = xmldef_rt::lua::LuaLimits::default();
/// limits.max_turn_time = std::time::Duration::from_millis(200);
/// assert_eq!(limits.max_memory, 1 << 30);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LuaLimits {
    /// How much processor time one turn may take: 50 ms. All other Lua waits for it. By the clock it
    /// may take ten times as long, so that a busy machine fails no handler.
    pub max_turn_time: Duration,
    /// How much one turn may add to the heap: 128 MiB.
    pub max_turn_memory: usize,
    /// How long a send's or call's handler may take with its waits, and a script to load: 60 s.
    pub max_handler_time: Duration,
    /// How much processor time a reload of entities' scripts may take: 2 s. The game waits for it.
    pub max_reload_time: Duration,
    /// The whole heap: 1 GiB.
    pub max_memory: usize,
}

impl Default for LuaLimits {
    fn default() -> Self {
        Self {
            max_turn_time: Duration::from_millis(50),
            max_turn_memory: 128 << 20,
            max_handler_time: Duration::from_secs(60),
            max_reload_time: Duration::from_secs(2),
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
    /// Reading it takes a system call, so it is first read at the first check. Most turns end before that.
    processor_start: Option<Duration>,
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
        let current = self.0.try_lock()?;
        let mut turn = current.get()?;
        let processor_start =
            *turn.processor_start.get_or_insert_with(|| ThreadTime::now().as_duration());
        current.set(Some(turn));
        let elapsed = turn.start.elapsed();
        // The processor's time takes a system call to read, so the clock is asked first.
        let is_overdue = elapsed > turn.max_time
            && (ThreadTime::now().as_duration() - processor_start > turn.max_time
                || elapsed > turn.max_time.saturating_mul(CLOCK_FACTOR));
        is_overdue
            .then(|| format!("the script ran for more than {:?} without waiting", turn.max_time))
    }

    pub fn take<T>(&self, lua: &Lua, limits: LuaLimits, work: impl FnOnce() -> T) -> T {
        let current = self.0.lock();
        let memory_limit = lua.used_memory().saturating_add(limits.max_turn_memory);
        // To mlua, 0 means no limit.
        let memory_limit = memory_limit.min(limits.max_memory).clamp(1, isize::MAX as usize);
        let turn = Turn {
            start: Instant::now(),
            processor_start: None,
            max_time: limits.max_turn_time,
            memory_limit,
        };
        let _ending = Ending { lua, current: &current, outer: current.replace(Some(turn)) };
        let _ = lua.set_memory_limit(memory_limit);
        work()
    }
}
