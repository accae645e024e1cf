//! What a method can ask of the node about rows, sessions and durability.

use mlua::{Function, Lua, MultiValue, Result, Value};

use super::link::{AsyncNatives, Call, answer};
use crate::entity::{EntityId, World};
use crate::lua::entities::{Natives, Runtime, Switch, Wait, resume_with_answer};
use crate::node::job::RowKey;
use crate::node::registry::Registry;
use crate::store::RowId;

pub(super) fn add(natives: &Natives<'_>, async_natives: &AsyncNatives<'_>) -> Result<()> {
    add_rows(natives)?;
    add_lifecycle(natives)?;
    natives.for_glue("when_durable", |_, _, ()| {
        Ok(Wait::new(|world, task| world.when_durable(|world| task.resume(world, |_, _| Ok(())))))
    })?;
    async_natives.add("durable", durable)?;
    natives.for_glue("wait_for", |_, _, function: Function| Ok(wait_for(function)))
}

fn add_rows(natives: &Natives<'_>) -> Result<()> {
    natives.for_entities("row", |_, runtime, id: u32| {
        runtime.with_entity(id, |entity| {
            Ok(Registry::of(entity.world()).row_of(EntityId(id)).map(|row| row.id.0))
        })
    })?;
    natives.for_glue("live", |_, runtime, (kind, row): (usize, i64)| {
        let row = RowKey { kind, id: RowId(row) };
        runtime.with_world(|world| Ok(Registry::of(world).live(row).map(|id| id.0)))
    })?;
    natives.for_glue("singleton_row", |_, runtime, kind: usize| {
        runtime.with_world(|world| Ok(Registry::of(world).singleton(kind).map(|row| row.0)))
    })?;
    natives.for_glue("singleton_entity", |_, runtime, kind: usize| {
        runtime.with_world(|world| {
            Ok(Registry::of(world).singleton_entities.get(&kind).map(|id| id.0))
        })
    })?;
    natives.for_glue("callee", |_, runtime, (kind, row): (usize, i64)| {
        let row = RowKey { kind, id: RowId(row) };
        runtime.with_world(|world| Ok(world.callee_of(row).map(|id| id.0)))
    })?;
    natives.for_glue("call_row", call_row)?;
    natives.for_glue("send_to_row", send_to_row)?;
    natives.for_scripts("unique_id", |_, runtime, ()| {
        runtime.with_world(|world| Ok(world.unique_id()))
    })
}

fn add_lifecycle(natives: &Natives<'_>) -> Result<()> {
    natives.for_entities("delete", |lua, runtime, id: u32| {
        runtime.with_entity(id, |_| Ok(()))?;
        runtime.reach(lua, |world| {
            world.delete(EntityId(id));
            Ok(())
        })
    })?;
    natives.for_entities("return_to_space", |lua, runtime, id: u32| {
        runtime.with_entity(id, |_| Ok(()))?;
        runtime.reach(lua, |world| {
            world.return_to_space(EntityId(id));
            Ok(())
        })
    })?;
    natives.for_entities("keep_live", |_, runtime, (id, is_kept): (u32, Switch)| {
        runtime.with_entity(id, |entity| {
            entity.world().keep_live(EntityId(id), is_kept.0);
            Ok(())
        })
    })?;
    natives.for_entities("end_session", |_, runtime, (id, reason): (u32, Option<String>)| {
        runtime.with_entity(id, |entity| {
            entity.world().end_session(EntityId(id), &reason.unwrap_or_default());
            Ok(())
        })
    })
}

/// Calls an entity that is not live. If the caller `waits` for the answer, it returns what to wait for.
fn call_row(
    lua: &Lua,
    runtime: &Runtime,
    (kind, row, position, table, waits): (usize, i64, usize, Value, bool),
) -> Result<Option<Wait>> {
    let key = RowKey { kind, id: RowId(row) };
    if !waits && runtime.with_world(|world| Ok(world.is_row_abroad(key)))? {
        return send_to_row(lua, runtime, (kind, row, position, table)).map(|()| None);
    }
    let call = runtime.ready_call(kind, position, &table)?;
    let request = move |world: &World, callback| {
        // A call to no entity is undelivered, like one to an entity that has ended.
        let post = |world: &World, found: Option<EntityId>| {
            world.post_call(found.unwrap_or_default(), call, callback);
        };
        world.call_when_loaded(key, Box::new(post));
    };
    if !waits {
        return runtime.with_world(|world| {
            request(world, None);
            Ok(None)
        });
    }
    Ok(Some(Wait::new(move |world, task| {
        request(world, Some(resume_with_answer(task, kind, position)));
    })))
}

fn send_to_row(
    _: &Lua,
    runtime: &Runtime,
    (kind, row, position, table): (usize, i64, usize, Value),
) -> Result<()> {
    let arguments = runtime.types.encode_arguments(kind, position, &table)?;
    runtime.with_world(|world| {
        world.send_to_row(RowKey { kind, id: RowId(row) }, position, arguments);
        Ok(())
    })
}

async fn durable(call: Call, (): ()) -> Result<MultiValue> {
    let outcome = call.node.durable().await;
    answer(&call.lua, outcome)
}

fn wait_for(function: Function) -> Wait {
    Wait::new(|world, task| {
        let host = task.host().clone();
        let running = async move { host.run_detached(function).await };
        world.wait_for(running, |world, returned| task.resume(world, |_, _| returned));
    })
}
