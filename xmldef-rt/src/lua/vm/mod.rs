//! A Lua state with limits, into which scripts are loaded and reloaded. It knows no schema and no I/O.

mod error;
mod limits;
mod loaded;
mod script;
mod upkeep;

use std::time::Duration;

use mlua::{Function, Lua, Table, Thread, Value};

pub use error::LuaError;
pub use limits::LuaLimits;
use limits::Turns;
pub(super) use loaded::Loaded;
pub use script::Script;
pub(super) use upkeep::Upkeep;

pub(super) struct Vm {
    lua: Lua,
    pub limits: LuaLimits,
    pub upkeep: Upkeep,
    turns: Turns,
    prelude: Table,
}

impl Vm {
    /// A state with Lua's standard library, and the table `xmldef` with its `state`.
    pub fn new() -> mlua::Result<Self> {
        let lua = Lua::new();
        let xmldef = lua.create_table()?;
        xmldef.set("state", lua.create_table()?)?;
        lua.globals().set("xmldef", xmldef)?;

        let turns = Turns::default();
        turns.enforce(&lua)?;
        let watched = turns.clone();
        let overdue = lua.create_function(move |_, ()| Ok(watched.overdue()))?;
        let prelude = lua.load(include_str!("prelude.lua")).set_name("=xmldef").call(overdue)?;
        Ok(Self { lua, limits: LuaLimits::default(), upkeep: Upkeep::new(&turns), turns, prelude })
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// Runs `work` under the limits, with no other Lua running.
    pub fn turn<T>(&self, work: impl FnOnce() -> T) -> T {
        self.turn_under(self.limits, work)
    }

    /// Runs `work` as a turn for which the state need not be [tidied](Upkeep::ask_for_tidying).
    #[cfg(feature = "entity")]
    pub fn turn_in_world<T>(&self, work: impl FnOnce() -> T) -> T {
        self.turns.take(&self.lua, self.limits, work)
    }

    /// Runs `work` as a turn under the limits of loading, which may build large tables.
    pub fn long_turn<T>(&self, work: impl FnOnce() -> T) -> T {
        self.loading_turn(self.limits.max_handler_time, work)
    }

    /// Runs `work` as a turn that may take `max_turn_time`, and the whole heap.
    pub fn loading_turn<T>(&self, max_turn_time: Duration, work: impl FnOnce() -> T) -> T {
        let limits =
            LuaLimits { max_turn_time, max_turn_memory: self.limits.max_memory, ..self.limits };
        self.turn_under(limits, work)
    }

    fn turn_under<T>(&self, limits: LuaLimits, work: impl FnOnce() -> T) -> T {
        self.turns.take(&self.lua, limits, || {
            self.upkeep.tidy_if_due(&self.lua);
            work()
        })
    }

    /// The `require` of new globals and modules. `read_module` gives a module's file name and source.
    #[cfg(feature = "entity")]
    pub fn new_require(&self, read_module: Function) -> mlua::Result<Function> {
        self.prelude.raw_get::<Function>("new_environment")?.call(read_module)
    }

    /// Runs `work` as a turn with no limit on memory, for what must succeed after memory has run out.
    pub fn unmetered_turn<T>(&self, work: impl FnOnce() -> T) -> T {
        let limits =
            LuaLimits { max_memory: usize::MAX, max_turn_memory: usize::MAX, ..self.limits };
        self.turns.take(&self.lua, limits, work)
    }

    /// A function that calls its first argument with the rest, and notes the coroutine in which it runs.
    pub fn entry(&self) -> mlua::Result<Function> {
        self.prelude.raw_get("enter")
    }

    /// The coroutine in which [`entry`](Self::entry) has last run.
    pub fn take_entered(&self) -> Option<Thread> {
        let thread = self.prelude.raw_get("entered").ok();
        let _ = self.prelude.raw_set("entered", false);
        thread
    }

    /// Runs `script` with globals and modules of its own, and gives what it returns to `inspect`.
    ///
    /// `inspect` answers with what the host needs of the script, or with all its faults.
    fn load<T>(
        &self,
        script: &Script,
        inspect: impl FnOnce(Value) -> mlua::Result<Result<T, Vec<String>>>,
    ) -> Result<T, LuaError> {
        let name = script.name();
        let source = script.read().map_err(|fault| LuaError::new(&name, fault))?;
        let main = script.clone();
        let read_module = move |_: &Lua, module: String| {
            let Some(module) = main.module(&module) else { return Ok((None, None)) };
            match module.read() {
                Ok(source) => Ok((Some(module.name()), Some(source))),
                Err(fault) => Err(mlua::Error::runtime(format!("{}: {fault}", module.name()))),
            }
        };
        let loaded = self.long_turn(|| {
            let run_script: Function = self.prelude.raw_get("run_script")?;
            inspect(run_script.call((&*name, source, self.lua.create_function(read_module)?))?)
        });
        let inspected = loaded.map_err(|error| LuaError::new(&name, error))?;
        inspected.map_err(|faults| LuaError::with_faults(&name, faults))
    }
}
