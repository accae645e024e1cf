//! How a Lua state's functions reach their node.

use std::sync::{Arc, OnceLock, Weak};

use mlua::{Error, FromLuaMulti, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use crate::lua::Caller;
use crate::lua::entities::Runtime;
use crate::node::error::{self, NodeError, NodeErrorKind};
use crate::node::handle::{Node, Shared};

/// Scripts are loaded before their node exists, and must not keep it alive afterwards.
#[derive(Clone, Default)]
pub(super) struct Link(Arc<OnceLock<Weak<Shared>>>);

/// What an async function works with.
pub(super) struct Call {
    pub lua: Lua,
    pub node: Node,
    pub runtime: Arc<Runtime>,
    name: &'static str,
}

/// Adds async functions to a table.
pub(super) struct AsyncNatives<'a> {
    pub lua: &'a Lua,
    pub link: &'a Link,
    pub runtime: &'a Arc<Runtime>,
    pub table: &'a Table,
}

impl Link {
    pub fn connect(&self, node: &Node) {
        let _ = self.0.set(Arc::downgrade(&node.shared));
    }

    pub fn node(&self) -> Option<Node> {
        Some(Node { shared: self.0.get()?.upgrade()? })
    }

    /// The node, or the error that a script gets if there is none.
    pub fn running_node(&self) -> Result<Node> {
        self.node().ok_or_else(|| Error::runtime("the node is not running"))
    }
}

impl AsyncNatives<'_> {
    pub fn add<Arguments, Waiting>(
        &self,
        name: &'static str,
        function: fn(Call, Arguments) -> Waiting,
    ) -> Result<()>
    where
        Arguments: FromLuaMulti + Send + 'static,
        Waiting: Future<Output = Result<MultiValue>> + Send + 'static,
    {
        let link = self.link.clone();
        let runtime = self.runtime.clone();
        let start = move |lua: Lua, arguments: Arguments| {
            let node = link.running_node();
            let runtime = runtime.clone();
            async move {
                let node = node?;
                function(Call { lua, node, runtime, name }, arguments).await
            }
        };
        self.table.set(name, self.lua.create_async_function(start)?)
    }
}

impl Call {
    /// The handler that has made the call.
    pub fn caller(&self) -> Result<Caller> {
        // Lua refuses such a wait too, but only after the node has been asked.
        Caller::current().ok_or_else(|| {
            Error::runtime(format!(
                "`xmldef.{}` waits, which only a handler can do here, and not inside a turn",
                self.name
            ))
        })
    }
}

/// What a call returns to the script. What a player can cause in fair play is `nil` and a name, and
/// the rest is raised.
pub(super) fn answer(lua: &Lua, outcome: error::Result<impl IntoLuaMulti>) -> Result<MultiValue> {
    match outcome {
        Ok(value) => value.into_lua_multi(lua),
        Err(error) => failure(lua, error),
    }
}

pub(super) fn failure(lua: &Lua, error: NodeError) -> Result<MultiValue> {
    let name = match error.kind() {
        NodeErrorKind::NotFound => "NotFound",
        NodeErrorKind::Taken => "Taken",
        NodeErrorKind::WrongPassword => "WrongPassword",
        _ => return Err(Error::external(error)),
    };
    (Value::Nil, name).into_lua_multi(lua)
}
