//! Which handler is running, for the host's functions that run Lua elsewhere on its behalf.
#![cfg_attr(not(feature = "node"), allow(dead_code))]

use std::sync::Arc;

use mlua::Lua;

use super::coroutine::paid_turn;
use super::host::LuaHost;
use crate::tokio::claims::UnstartedRoute;
use crate::tokio::endpoint::Endpoint;

tokio::task_local! {
    static CALLER: Caller;
}

/// A handler's host, and the peer that pays for it.
#[derive(Clone)]
pub(crate) struct Caller {
    host: Arc<LuaHost>,
    endpoint: Arc<Endpoint>,
}

impl Caller {
    /// Makes this host and peer [current](Self::current) whenever `handler` runs.
    pub(super) fn scope<F: Future>(
        host: &Arc<LuaHost>,
        endpoint: &Arc<Endpoint>,
        handler: F,
    ) -> impl Future<Output = F::Output> + use<F> {
        CALLER.scope(Self { host: host.clone(), endpoint: endpoint.clone() }, handler)
    }

    /// It is `None` while a script loads, and inside [`turn`](Self::turn) on another task.
    pub fn current() -> Option<Self> {
        CALLER.try_with(Self::clone).ok()
    }

    pub fn peer_id(&self) -> u64 {
        self.endpoint.id
    }

    /// Keeps the peer's later requests and entity calls back, until it is dropped.
    pub fn place_in_order(&self) -> UnstartedRoute {
        UnstartedRoute::new(&self.endpoint)
    }

    /// Runs `work` on this thread as one more turn of the handler: under its limits, and at its peer's cost.
    pub fn turn<T>(&self, work: impl FnOnce(&Lua) -> T) -> T {
        paid_turn(&self.host.vm, &self.endpoint, || work(self.host.lua()))
    }
}
