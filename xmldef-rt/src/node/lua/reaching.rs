//! Reaching every player, and the server of a route's `target`.

use mlua::{IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use super::link::{AsyncNatives, Call};
use crate::lua::{encode_push, failure_of, target_of};

pub(super) fn add(natives: &AsyncNatives<'_>) -> Result<()> {
    let link = natives.link.clone();
    let broadcast_to_all = move |lua: &Lua, (route, message): (Value, Value)| {
        let (route_id, body) = encode_push(lua, &route, &message)?;
        let node = link.running_node()?;
        node.broadcast_bytes(route_id, body);
        Ok(())
    };
    let xmldef: Table = natives.lua.globals().get("xmldef")?;
    xmldef.set("broadcast_to_all", natives.lua.create_function(broadcast_to_all)?)?;
    natives.add("link_for", link_for)
}

async fn link_for(call: Call, route: Value) -> Result<MultiValue> {
    let target = target_of(&call.lua, &route)?;
    match call.node.link_to(target.as_deref()).await {
        Ok(link) => link.into_lua_multi(&call.lua),
        Err(status) => failure_of(&call.lua, &status),
    }
}
