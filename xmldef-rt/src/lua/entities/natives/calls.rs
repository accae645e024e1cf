//! Calls to parts and to clients, and turns inside a turn.

use mlua::{Error, ExternalResult, Function, IntoLuaMulti, Lua, MultiValue, Result, Value};

use super::Natives;
use crate::entity::world::{Callee, ReadyCall, Returned};
use crate::entity::{Audience, EntityId, World};
use crate::lua::entities::runtime::{Runtime, absent, is_refusal};
use crate::lua::entities::tasks::{Task, Wait};

/// An entity's id and kind, a method's position, and its arguments.
type Call = (u32, usize, usize, Value);

pub(super) fn add(natives: &Natives<'_>) -> Result<()> {
    natives.for_glue("call", call)?;
    natives.for_glue("call_durable", call_durable)?;
    natives.for_glue("ask", ask)?;
    natives.for_glue("turn", turn)?;
    natives.for_glue("pass_failed_call", |_, runtime, (): ()| {
        runtime.with_world(|world| {
            world.pass_failed_call();
            Ok(())
        })
    })?;
    let audiences = [
        ("own_client", Audience::Owner),
        ("other_clients", Audience::Others),
        ("all_clients", Audience::All),
    ];
    for (name, audience) in audiences {
        natives.for_glue(name, move |_, runtime, (id, kind, position, table): Call| {
            let arguments = runtime.types.encode_arguments(kind, position, &table)?;
            runtime.with_world(|world| {
                let target = EntityId(id);
                if world.is_abroad(target) {
                    world.call_clients_abroad(target, kind, position, audience, &arguments);
                    return Ok(());
                }
                match world.untyped(target) {
                    Some(entity) => {
                        entity.call_clients(position, audience, &arguments).into_lua_err()
                    }
                    None => Err(absent(world, id)),
                }
            })
        })?;
    }
    Ok(())
}

impl Runtime {
    /// Checks the arguments of a base or cell method.
    pub fn ready_call(&self, kind: usize, position: usize, table: &Value) -> Result<ReadyCall> {
        let arguments = self.types.encode_arguments(kind, position, table)?;
        self.with_world(|world| world.read_local_call(kind, position, &arguments).into_lua_err())
    }
}

fn call(_: &Lua, runtime: &Runtime, (id, kind, position, table): Call) -> Result<()> {
    let call = runtime.ready_call(kind, position, &table)?;
    runtime.with_world(|world| {
        let target = EntityId(id);
        if !world.is_here(target) && !world.is_abroad(target) {
            return Err(absent(world, id));
        }
        world.post_call(target, call, None);
        Ok(())
    })
}

/// The entity may have ended, of which the sender then hears.
fn call_durable(_: &Lua, runtime: &Runtime, (id, kind, position, table): Call) -> Result<()> {
    let arguments = runtime.types.encode_arguments(kind, position, &table)?;
    runtime.with_world(|world| {
        world.post_durable(kind, Callee::Entity(EntityId(id)), position, arguments);
        Ok(())
    })
}

/// Runs a method now, and if `runs_calls` also the calls that it makes. Returns what [`answer_of`]
/// does, or `"later"` and what to wait for.
fn ask(
    lua: &Lua,
    runtime: &Runtime,
    (id, kind, position, table, runs_calls): (u32, usize, usize, Value, bool),
) -> Result<MultiValue> {
    let call = runtime.ready_call(kind, position, &table)?;
    if runtime.with_world(|world| Ok(world.must_wait(EntityId(id), &call)))? {
        return ask_abroad(lua, runtime, EntityId(id), kind, position, call);
    }
    let returned = runtime.reach(lua, |world| {
        let returned = world.ask_now(EntityId(id), call);
        if runs_calls {
            world.run_calls_now();
        }
        let path = &runtime.types.members[kind].methods[position].arguments.path;
        if world.has_turn_failed() {
            return Err(Error::runtime(format!("`{path}` has failed, or the turn had already")));
        }
        returned.ok_or_else(|| {
            Error::runtime(format!(
                "`{path}` was not delivered: its part does not live, has no behaviour, or is Rust that is running"
            ))
        })
    })?;
    let Returned::Later(promise) = returned else {
        return answer_of(lua, runtime, kind, position, Some(returned))?.into_lua_multi(lua);
    };
    let wait = Wait::new(move |world, task| {
        world.await_answer(promise, resume_with_answer(task, kind, position));
    });
    ("later", wait).into_lua_multi(lua)
}

/// Returns `"abroad"` and what to wait for, unless the method has no response.
fn ask_abroad(
    lua: &Lua,
    runtime: &Runtime,
    target: EntityId,
    kind: usize,
    position: usize,
    call: ReadyCall,
) -> Result<MultiValue> {
    if runtime.types.members[kind].methods[position].response.is_none() {
        return runtime.with_world(|world| {
            world.post_call(target, call, None);
            ("response", true).into_lua_multi(lua)
        });
    }
    let wait = Wait::new(move |world, task| {
        world.post_call(target, call, Some(resume_with_answer(task, kind, position)));
    });
    ("abroad", wait).into_lua_multi(lua)
}

/// The callback that resumes `task` with the answer of the method at `position` of the entity `kind`.
pub(crate) fn resume_with_answer(
    task: Task,
    kind: usize,
    position: usize,
) -> Box<impl FnOnce(&mut World, Option<Returned>) + Send> {
    Box::new(move |world: &mut World, returned| {
        task.resume(world, move |lua, runtime| answer_of(lua, runtime, kind, position, returned));
    })
}

/// `"response"` or `"error"` with its value, or `"undelivered"`, or `"unknown"`.
fn answer_of(
    lua: &Lua,
    runtime: &Runtime,
    kind: usize,
    position: usize,
    returned: Option<Returned>,
) -> Result<(&'static str, Value)> {
    let method = &runtime.types.members[kind].methods[position];
    let decode = |place: Option<usize>, bytes: Vec<u8>| match place {
        Some(place) => runtime.types.places[place].decode(lua, &bytes),
        None => Ok(Value::Boolean(true)),
    };
    match returned {
        Some(Returned::Nothing) => Ok(("response", Value::Boolean(true))),
        Some(Returned::Response(response)) => {
            Ok(("response", decode(method.response, response.encode())?))
        }
        Some(Returned::Error(error)) => Ok(("error", decode(method.error, error.encode())?)),
        Some(Returned::Unknown) => Ok(("unknown", Value::Nil)),
        Some(Returned::Later(_)) | None => Ok(("undelivered", Value::Nil)),
    }
}

/// Runs `work` as a part of the open turn that is undone by itself.
fn turn(lua: &Lua, runtime: &Runtime, work: Function) -> Result<MultiValue> {
    runtime.reach(lua, |world| {
        let mut returned = Ok(MultiValue::new());
        let outcome = world.turn(|world| {
            returned = runtime.run_work(lua, world, &work, false, None);
            if returned.as_ref().map_or(true, is_refusal) {
                world.abort_turn();
            }
        });
        let returned = returned?;
        match outcome {
            Err(undone) if !is_refusal(&returned) => Err(Error::runtime(undone)),
            _ => Ok(returned),
        }
    })
}
