//! A Lua state that knows a schema.

use mlua::Lua;

use super::api;
use crate::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use crate::lua::vm::{LuaLimits, Vm};

/// The Lua state in which handlers will run. See [the module](crate::lua) for an example.
pub struct LuaHost {
    pub(in crate::lua) vm: Vm,
    pub(in crate::lua) codec: XmldefBodyCodec,
}

impl LuaHost {
    /// A state with Lua's standard library and the table `xmldef`.
    pub fn new(registry: &DescriptorRegistry) -> mlua::Result<Self> {
        let vm = Vm::new()?;
        let codec = XmldefBodyCodec::new(registry);
        api::install(vm.lua(), &codec)?;
        Ok(Self { vm, codec })
    }

    /// Sets what scripts may use.
    #[must_use]
    pub fn limits(mut self, limits: LuaLimits) -> Self {
        self.vm.limits = limits;
        self
    }

    /// The state, for adding globals. A [`Peer`](crate::tokio::Peer) can be passed to and from it.
    pub fn lua(&self) -> &Lua {
        self.vm.lua()
    }
}

#[cfg(feature = "node")]
impl LuaHost {
    /// Runs `function` as a coroutine that no peer pays for, under the limits of a handler.
    pub(crate) async fn run_detached(
        &self,
        function: mlua::Function,
    ) -> mlua::Result<mlua::MultiValue> {
        let limit = self.vm.limits.max_handler_time;
        let mut running = std::pin::pin!(self.vm.turn(|| function.call_async(())));
        let turns = std::future::poll_fn(|context| self.vm.turn(|| running.as_mut().poll(context)));
        let overdue = |_| Err(mlua::Error::runtime(format!("it took more than {limit:?}")));
        tokio::time::timeout(limit, turns).await.unwrap_or_else(overdue)
    }
}

impl std::fmt::Debug for LuaHost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LuaHost").field("limits", &self.vm.limits).finish_non_exhaustive()
    }
}
