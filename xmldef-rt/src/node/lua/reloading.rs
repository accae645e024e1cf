//! Replacing a node's scripts: on request, or when a file is saved.

use std::time::Duration;

use mlua::{IntoLuaMulti, MultiValue, Value};
use tokio::task::spawn_blocking;

use super::link::{AsyncNatives, Call, Link};
use crate::lua::entities::Files;
use crate::lua::{LoadedScripts, LuaError};
use crate::node::error;
use crate::node::handle::Node;

/// How often the files are read, to see whether one has been saved.
const WATCH_PERIOD: Duration = Duration::from_millis(400);

impl Node {
    /// Loads all of the node's [scripts](crate::node::NodeBuilder::scripts) anew, between two ticks. If
    /// any has a fault, nothing changes, and the error lists them all. It needs the feature `lua`.
    ///
    /// Properties, timers, connections and the scripts' own state live on, and a method or a handler
    /// that is waiting ends with its old code.
    pub async fn reload_scripts(&self) -> Result<(), LuaError> {
        let Some(scripts) = &self.shared.scripts else {
            return Err(LuaError::new("the scripts", "this node has none"));
        };
        let files = read_files(scripts).await?;
        self.reload_from(scripts, files).await
    }

    async fn reload_from(&self, scripts: &LoadedScripts, files: Files) -> Result<(), LuaError> {
        let reloading = scripts.clone();
        let asked = self.ask(move |_, reply| {
            let _ = reply.send(Ok(Box::new(error::Result::Ok(reloading.reload_from(files)))));
        });
        let outcome: error::Result<Result<(), LuaError>> = asked.await;
        outcome.map_err(|error| scripts.error(error))?
    }
}

async fn read_files(scripts: &LoadedScripts) -> Result<Files, LuaError> {
    let reading = scripts.clone();
    spawn_blocking(move || reading.read_files()).await.map_err(|error| scripts.error(error))
}

pub(super) fn add(natives: &AsyncNatives<'_>) -> mlua::Result<()> {
    natives.add("reload", reload)
}

async fn reload(call: Call, (): ()) -> mlua::Result<MultiValue> {
    match call.node.reload_scripts().await {
        Ok(()) => true.into_lua_multi(&call.lua),
        Err(error) => (Value::Nil, error.faults().to_vec()).into_lua_multi(&call.lua),
    }
}

/// Reloads whenever the files differ from those that were `tried` last, until the node is gone.
pub(super) async fn watch(link: Link, mut tried: Files) {
    let mut seen = tried.clone();
    loop {
        tokio::time::sleep(WATCH_PERIOD).await;
        let Some(node) = link.node().filter(|node| node.shared.ended.borrow().is_none()) else {
            return;
        };
        let Some(scripts) = &node.shared.scripts else { return };
        let Ok(files) = read_files(scripts).await else { return };
        // A file that differs from a moment ago may be half written.
        let is_settled = files.is_same_as(&seen);
        seen = files;
        if is_settled && !seen.is_same_as(&tried) {
            tried = seen.clone();
            match node.reload_from(scripts, seen.clone()).await {
                Ok(()) => tracing::info!("the scripts were reloaded"),
                Err(error) => tracing::error!("the old scripts go on: {error}"),
            }
        }
    }
}
