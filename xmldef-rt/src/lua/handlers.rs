//! A script that is serving, and its replacement.

use std::sync::Arc;

use parking_lot::RwLock;

use super::bindings::{self, Bindings};
use super::{LuaError, LuaHost, Script, request};
use crate::tokio::Router;
use crate::tokio::remote::{self, Remote};

/// A script whose bindings have been checked. [`LuaHost::start`] makes one, and it is cheap to clone.
pub struct LuaHandlers<End: Remote = remote::Client>(Arc<Serving<End>>);

struct Serving<End: Remote> {
    host: Arc<LuaHost>,
    rust: Router<End>,
    bindings: RwLock<Arc<Bindings>>,
}

impl<End: Remote> LuaHandlers<End> {
    pub(super) fn start(
        host: LuaHost,
        script: &Script,
        rust: Router<End>,
    ) -> Result<Self, LuaError> {
        let handlers =
            Self(Arc::new(Serving { host: Arc::new(host), rust, bindings: RwLock::default() }));
        handlers.reload(script).map(|()| handlers)
    }

    /// The Rust handlers that it was started with, and the script's for every other inbound route.
    pub fn router(&self) -> Router<End> {
        let Serving { host, rust, .. } = &*self.0;
        let codec = &host.codec;
        let methods = codec.registry().descriptor().methods.iter();
        let ours = methods.filter(|method| {
            End::ROLE.may_send(method.direction) && !rust.handles(method.route_id)
        });
        ours.filter_map(|method| codec.route(method.route_id).ok()).fold(
            rust.clone(),
            |router, route| {
                let (serving, route) = (self.0.clone(), route.clone());
                router.raw(route.method.route_id, move |request| {
                    let bindings = serving.bindings.read().clone();
                    let handler = bindings.get(&route.method.route_id).cloned();
                    Box::pin(request::serve(serving.host.clone(), route.clone(), handler, request))
                })
            },
        )
    }

    /// Runs `script`, and if it passes the checks of start-up, gives it all later requests.
    ///
    /// Handlers that are waiting finish as they began. The script gets fresh
    /// globals and modules; the table `xmldef.state` lives on.
    pub fn reload(&self, script: &Script) -> Result<(), LuaError> {
        let Serving { host, rust, bindings } = &*self.0;
        let compiled = host.load(script, |module| bindings::compile(module, &host.codec, rust))?;
        let compiled = compiled.map_err(|faults| LuaError { script: script.name(), faults })?;
        // Dropping functions takes Lua's lock, so it waits until ours is free again.
        let replaced = std::mem::replace(&mut *bindings.write(), Arc::new(compiled));
        drop(replaced);
        Ok(())
    }
}

impl<End: Remote> Clone for LuaHandlers<End> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<End: Remote> std::fmt::Debug for LuaHandlers<End> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.bindings.read().keys()).finish()
    }
}
