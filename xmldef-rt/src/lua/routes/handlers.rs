//! A script that is serving, and its replacement.

use std::sync::Arc;

use super::bindings::{self, Bindings};
use super::executor::Executor;
use super::host::LuaHost;
use super::request;
use crate::connection::Status;
use crate::dynamic::body::RoutePlan;
use crate::lua::vm::{Loaded, LuaError, Script};
use crate::tokio::claims::UnstartedRoute;
use crate::tokio::remote::{self, Remote};
use crate::tokio::{Peer, Request, Router, Started};

/// A script whose bindings have been checked. [`LuaHost::start`] makes one, and it is cheap to clone.
pub struct LuaHandlers<End: Remote = remote::Client>(Arc<Serving<End>>);

struct Serving<End: Remote> {
    host: Arc<LuaHost>,
    executor: Executor,
    rust: Router<End>,
    bindings: Loaded<Bindings>,
}

impl LuaHost {
    /// Runs `script`, and checks that its bindings serve each inbound route that `rust` does not.
    pub fn start<End: Remote>(
        self,
        script: &Script,
        rust: Router<End>,
    ) -> Result<LuaHandlers<End>, LuaError> {
        let handlers = LuaHandlers::unbound(Arc::new(self), rust);
        handlers.reload(script)?;
        Ok(handlers)
    }
}

impl<End: Remote> LuaHandlers<End> {
    pub(in crate::lua) fn unbound(host: Arc<LuaHost>, rust: Router<End>) -> Self {
        let bindings = Loaded::default();
        Self(Arc::new(Serving { host, executor: Executor::default(), rust, bindings }))
    }

    /// The Rust handlers that it was started with, and the script's for every other inbound route.
    pub fn router(&self) -> Router<End> {
        let Serving { host, rust, .. } = &*self.0;
        let mut router = rust.clone();
        for method in &host.codec.registry().descriptor().methods {
            if End::ROLE.may_send(method.direction)
                && !rust.handles(method.route_id)
                && let Ok(route) = host.codec.route(method.route_id)
            {
                let serving = self.0.clone();
                let route = route.clone();
                router = router.raw(method.route_id, move |request| serving.start(&route, request));
            }
        }
        let serving = self.0.clone();
        router.on_disconnect(move |peer, reason| Box::pin(serving.clone().disconnect(peer, reason)))
    }

    /// Runs `script`, and if it passes the checks of start-up, gives it all later requests.
    ///
    /// Handlers that are waiting finish as they began. The script gets fresh
    /// globals and modules; the table `xmldef.state` lives on.
    pub fn reload(&self, script: &Script) -> Result<(), LuaError> {
        let Serving { host, rust, bindings, .. } = &*self.0;
        bindings.reload(&host.vm, script, |module| bindings::compile(module, &host.codec, rust))
    }
}

/// Handlers whose script is loaded by someone else, who does not keep them alive.
#[cfg(feature = "entity")]
pub(in crate::lua) struct Rebinder(std::sync::Weak<Serving<remote::Client>>);

/// Bindings that have passed their checks, and take effect when this is called.
#[cfg(feature = "entity")]
pub(in crate::lua) type Rebinding = Box<dyn FnOnce()>;

#[cfg(feature = "entity")]
impl Rebinder {
    pub fn new(handlers: &LuaHandlers) -> Self {
        Self(Arc::downgrade(&handlers.0))
    }

    /// Checks the bindings of `module`, and gives all its faults if it has any.
    pub fn check(&self, module: mlua::Value) -> mlua::Result<Result<Rebinding, Vec<String>>> {
        let Some(serving) = self.0.upgrade() else { return Ok(Ok(Box::new(|| {}))) };
        let compiled = bindings::compile(module, &serving.host.codec, &serving.rust)?;
        Ok(compiled.map(|bindings| Box::new(move || serving.bindings.set(bindings)) as Rebinding))
    }
}

impl<End: Remote> Serving<End> {
    fn start(&self, route: &Arc<RoutePlan>, request: Request<End>) -> Started {
        let bindings = self.bindings.get();
        let host = self.host.clone();
        let route = route.clone();
        let unstarted = UnstartedRoute::new(&request.peer.endpoint);
        let task = self.executor.spawn(async move {
            // Touching a function may wait for Lua's lock, so it is not done on the connection's task.
            let handler = bindings.routes.get(&route.method.route_id).cloned();
            drop(bindings);
            request::serve(host, route, handler, request, unstarted).await
        });
        Started { running: Box::pin(task), memory: 0 }
    }

    async fn disconnect(self: Arc<Self>, peer: Peer<End>, reason: Status) {
        let bindings = self.bindings.get();
        let host = self.host.clone();
        let telling = async move {
            if let Some(hook) = bindings.on_disconnect.clone() {
                request::tell_disconnect(host, hook, peer, reason).await;
            }
        };
        self.executor.spawn(telling).await;
    }
}

impl<End: Remote> Clone for LuaHandlers<End> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<End: Remote> std::fmt::Debug for LuaHandlers<End> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.bindings.get().routes.keys()).finish()
    }
}
