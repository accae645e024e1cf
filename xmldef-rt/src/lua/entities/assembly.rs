//! Gives a Lua state all that it needs to reach entities.

use std::sync::Arc;

use mlua::{Lua, Result, Table, Value};

use super::classes;
use super::natives::{self, Natives};
use super::runtime::Runtime;
use crate::entity::schema::Model;
use crate::lua::bridge::proxy;
use crate::lua::routes::{Detach, LuaHost};

/// Each module uses only those before it.
const GLUE: [(&str, &str); 9] = [
    ("tasks", include_str!("glue/tasks.lua")),
    ("values", include_str!("glue/values.lua")),
    ("trees", include_str!("glue/trees.lua")),
    ("objects", include_str!("glue/objects.lua")),
    ("containers", include_str!("glue/containers.lua")),
    ("handles", include_str!("glue/handles.lua")),
    ("calls", include_str!("glue/calls.lua")),
    ("api", include_str!("glue/api.lua")),
    ("jobs", include_str!("glue/jobs.lua")),
];

/// Adds handles, and the world's functions in `xmldef`, to the state of `host`.
pub(crate) fn assemble(host: &LuaHost, model: &Arc<Model>) -> Result<Arc<Runtime>> {
    let lua = host.lua();
    let (types, kinds) = classes::describe(lua, model, host.codec.registry().descriptor())?;
    let runtime = Arc::new(Runtime::new(types, host.vm.upkeep.clone()));

    let natives = Natives::new(lua, &runtime)?;
    natives::add_all(&natives)?;
    proxy::install(lua, &natives.table)?;
    natives.table.set("kinds", kinds)?;
    natives.table.set("DONE", Value::NULL)?;

    let modules = lua.create_table()?;
    for (name, source) in GLUE {
        modules.set(name, run_module(lua, name, source, &natives, &modules)?)?;
    }
    lua.set_app_data(Detach(modules.get::<Table>("values")?.get("detach")?));
    let jobs: Table = modules.get("jobs")?;
    jobs.set("modules", modules)?;
    runtime.set_glue(jobs)?;
    Ok(runtime)
}

/// Runs one more module of glue, which has `natives` of its own.
pub(crate) fn load_glue(
    lua: &Lua,
    runtime: &Runtime,
    name: &str,
    source: &str,
    natives: &Natives<'_>,
) -> Result<()> {
    proxy::install(lua, &natives.table)?;
    run_module(lua, name, source, natives, &runtime.glue().table.get("modules")?).map(drop)
}

fn run_module(
    lua: &Lua,
    name: &str,
    source: &str,
    natives: &Natives<'_>,
    modules: &Table,
) -> Result<Value> {
    lua.load(source).set_name(format!("=xmldef.{name}")).call((&natives.table, modules))
}
