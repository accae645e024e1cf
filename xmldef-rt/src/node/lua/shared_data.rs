//! The natives behind `xmldef.global_data` and its two siblings, and their hooks in `main.lua`.

use std::sync::Arc;

use mlua::{Error, ExternalResult, IntoLuaMulti, Lua, MultiValue, Result, Value};

use super::json;
use super::link::{AsyncNatives, Call};
use crate::entity::World;
use crate::lua::LoadedScripts;
use crate::lua::entities::{Natives, Runtime, Wait};
use crate::node::error::{self, NodeErrorKind};
use crate::node::mirror::{DataChange, DataMap};
use crate::node::shared_data::DataHook;

/// A map's place among the three, a key, the value that it must have, and its new one.
type Swap = (usize, String, Value, Value);

pub(super) fn add(natives: &Natives<'_>, async_natives: &AsyncNatives<'_>) -> Result<()> {
    natives.table.set("data_maps", DataMap::ALL.map(DataMap::name))?;
    natives.for_glue("decode_data", |lua, _, text: String| json::decode(lua, &text))?;
    natives.for_glue("get_data", |lua, runtime, (map, key): (usize, String)| {
        let text = runtime.with_world(|world| Ok(world.shared_data(map_at(map)).get_json(&key)))?;
        text.map_or(Ok(Value::Nil), |text| json::decode(lua, &text))
    })?;
    natives.for_glue("data_keys", |_, runtime, map: usize| {
        runtime.with_world(|world| Ok(world.shared_data(map_at(map)).keys()))
    })?;
    natives.for_glue("set_data", |_, runtime, (map, key, value): (usize, String, Value)| {
        let value = json::encode(&value)?;
        runtime.with_world(|world| world.shared_data(map_at(map)).write(&key, value).into_lua_err())
    })?;
    natives.for_glue("swap_in_method", swap_in_method)?;
    async_natives.add("swap_in_handler", swap_in_handler)
}

/// The hooks that call those of `main.lua`, such as `global_data_set`.
pub(in crate::node) fn hooks(scripts: &LoadedScripts) -> Vec<DataHook> {
    let mut hooks: Vec<DataHook> = Vec::new();
    for map in DataMap::ALL {
        let scripts = scripts.clone();
        let hook = move |world: &mut World, change: &DataChange| {
            let arguments = (change.key.as_str(), change.value.as_deref());
            scripts.run_main_job(world, "run_data_hook", hook_name(change), arguments);
        };
        hooks.push((map, Arc::new(hook)));
    }
    hooks
}

fn hook_name(change: &DataChange) -> &'static str {
    match (change.map, &change.value) {
        (DataMap::Global, Some(_)) => "global_data_set",
        (DataMap::Global, None) => "global_data_deleted",
        (DataMap::BaseApp, Some(_)) => "base_app_data_set",
        (DataMap::BaseApp, None) => "base_app_data_deleted",
        (DataMap::CellApp, Some(_)) => "cell_app_data_set",
        (DataMap::CellApp, None) => "cell_app_data_deleted",
    }
}

/// The glue counts from 1.
fn map_at(place: usize) -> DataMap {
    DataMap::ALL[place - 1]
}

fn swap_in_method(_: &Lua, runtime: &Runtime, (map, key, expected, new): Swap) -> Result<Wait> {
    let map = map_at(map);
    let expected = json::encode(&expected)?;
    let new = json::encode(&new)?;
    // Now, while the script can still be told.
    runtime.with_world(|world| world.shared_data(map).check(&key, new.clone()).into_lua_err())?;
    Ok(Wait::new(move |world, task| {
        let go_on =
            |world: &mut World, outcome| task.resume(world, |lua, _| returned(lua, outcome));
        if let Err(error) = world.shared_data(map).write_if(&key, expected, new, go_on) {
            tracing::error!("a script's compare-and-set is refused, and its turn undone: {error}");
            world.abort_turn();
        }
    }))
}

async fn swap_in_handler(call: Call, (map, key, expected, new): Swap) -> Result<MultiValue> {
    call.caller()?;
    let expected = json::encode(&expected)?;
    let new = json::encode(&new)?;
    let (reply, answer) = tokio::sync::oneshot::channel();
    let tell = |_: &mut World, outcome| _ = reply.send(outcome);
    let swap =
        move |world: &mut World| world.shared_data(map_at(map)).write_if(&key, expected, new, tell);
    call.node.turn(swap).await.into_lua_err()?;
    returned(&call.lua, answer.await.map_err(|_| Error::runtime("the node has stopped"))?)
}

fn returned(lua: &Lua, outcome: error::Result<bool>) -> Result<MultiValue> {
    match outcome {
        Err(error) if error.kind() == NodeErrorKind::Unavailable => {
            (Value::Nil, "Unknown").into_lua_multi(lua)
        }
        outcome => outcome.into_lua_err()?.into_lua_multi(lua),
    }
}
