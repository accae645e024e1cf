//! A Lua state that knows a schema.

use mlua::{Function, Lua, Table, Value};

use super::limits::Turns;
use super::{LuaError, LuaHandlers, LuaLimits, Script, api};
use crate::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use crate::tokio::Router;
use crate::tokio::remote::Remote;

/// The Lua state in which handlers will run. See [the module](super) for an example.
pub struct LuaHost {
    lua: Lua,
    pub(super) codec: XmldefBodyCodec,
    pub(super) limits: LuaLimits,
    turns: Turns,
    pub(super) prelude: Table,
}

impl LuaHost {
    /// A state with Lua's standard library and the table `xmldef`.
    pub fn new(registry: &DescriptorRegistry) -> mlua::Result<Self> {
        let (lua, turns) = (Lua::new(), Turns::default());
        let codec = XmldefBodyCodec::new(registry);
        api::install(&lua, &codec)?;
        turns.enforce(&lua)?;
        let watched = turns.clone();
        let overdue = lua.create_function(move |_, ()| Ok(watched.overdue()))?;
        let prelude = lua.load(include_str!("prelude.lua")).set_name("=xmldef").call(overdue)?;
        Ok(Self { lua, codec, limits: LuaLimits::default(), turns, prelude })
    }

    /// Sets what scripts may use.
    #[must_use]
    pub fn limits(self, limits: LuaLimits) -> Self {
        Self { limits, ..self }
    }

    /// The state, for adding globals. A [`Peer`](crate::tokio::Peer) can be passed to and from it.
    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// Runs `script`, and checks that its bindings serve each inbound route that `rust` does not.
    pub fn start<End: Remote>(
        self,
        script: &Script,
        rust: Router<End>,
    ) -> Result<LuaHandlers<End>, LuaError> {
        LuaHandlers::start(self, script, rust)
    }

    /// Runs `work` under the limits, with no other Lua running.
    pub(super) fn turn<T>(&self, work: impl FnOnce() -> T) -> T {
        self.turns.take(&self.lua, self.limits, work)
    }

    /// The same with no limits, for our own work.
    pub(super) fn unmetered<T>(&self, work: impl FnOnce() -> T) -> T {
        let limits =
            LuaLimits { max_memory: usize::MAX, max_turn_memory: usize::MAX, ..self.limits };
        self.turns.take(&self.lua, limits, work)
    }

    /// Runs `script`, and gives what it returns to `inspect`.
    pub(super) fn load<T>(
        &self,
        script: &Script,
        inspect: impl FnOnce(Value) -> mlua::Result<T>,
    ) -> Result<T, LuaError> {
        let name = script.name();
        let source = script.read().map_err(|fault| LuaError::new(&name, fault))?;
        let main = script.clone();
        let read_module = move |_: &Lua, module: String| {
            let Some(module) = main.module(&module) else { return Ok((None, None)) };
            let source = module
                .read()
                .map_err(|fault| mlua::Error::runtime(format!("{}: {fault}", module.name())))?;
            Ok((Some(module.name()), Some(source)))
        };
        // Loading may build large tables.
        let LuaLimits { max_handler_time, max_memory, .. } = self.limits;
        let limits = LuaLimits {
            max_turn_time: max_handler_time,
            max_turn_memory: max_memory,
            ..self.limits
        };
        let loaded = self.turns.take(&self.lua, limits, || {
            let run_script: Function = self.prelude.raw_get("run_script")?;
            inspect(run_script.call((&*name, source, self.lua.create_function(read_module)?))?)
        });
        loaded.map_err(|error| LuaError::new(&name, error))
    }
}

impl std::fmt::Debug for LuaHost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LuaHost").field("limits", &self.limits).finish_non_exhaustive()
    }
}
