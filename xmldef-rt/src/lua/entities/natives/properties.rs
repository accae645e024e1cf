//! Reading, checking and writing properties.

use std::cell::Cell;

use mlua::{ExternalResult, Lua, Result, Value};

use super::Natives;
use crate::dynamic::suggestion;
use crate::entity::{EntityId, World};
use crate::lua::entities::runtime::{Runtime, absent};

thread_local! {
    /// Room for the bytes of a number, so that reading or writing one needs no allocation.
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub(super) fn add(natives: &Natives<'_>) -> Result<()> {
    natives.for_glue("watch", watch)?;
    natives.for_glue("get", get)?;
    natives.for_glue("set", set)?;
    natives.for_glue("replace", replace)?;
    natives.for_glue("write_back", write_back)?;
    natives.for_glue("fit", fit)?;
    natives.for_glue("fit_size", fit_size)?;
    natives.for_glue("suggest", |_, _, (name, known): (String, Vec<String>)| {
        Ok(suggestion(&name, known.iter().map(String::as_str)))
    })
}

/// Returns the kind of a live entity, and asks for news of it.
fn watch(_: &Lua, runtime: &Runtime, id: u32) -> Result<Option<usize>> {
    runtime.with_world(|world| {
        let kind = world.kind_of(EntityId(id));
        if kind.is_some() {
            world.watch(&runtime.watcher, EntityId(id));
        }
        Ok(kind)
    })
}

fn get(lua: &Lua, runtime: &Runtime, (id, kind, position): (u32, usize, usize)) -> Result<Value> {
    let mut bytes = SCRATCH.take();
    runtime.with_world(|world| {
        let address = runtime.types.model.types[kind].properties[position].address;
        let Some(values) = world.values_of(EntityId(id)) else { return Err(absent(world, id)) };
        values.encode(address.holder, address.position, &mut bytes);
        Ok(())
    })?;
    let place = runtime.types.property(kind, position);
    let value = place.decode(lua, &bytes)?;
    if !value.is_table() && !value.is_string() {
        SCRATCH.set(bytes);
    }
    Ok(value)
}

/// Writes a property that is no container, and returns its value as it will read.
fn set(
    lua: &Lua,
    runtime: &Runtime,
    (id, kind, position, value): (u32, usize, usize, Value),
) -> Result<Value> {
    let place = runtime.types.property(kind, position);
    if let Some((number, accepted)) = place.accept_number(&value) {
        let mut bytes = SCRATCH.take();
        number.encode(&mut bytes);
        runtime.with_world(|world| write(runtime, world, id, position, &bytes))?;
        SCRATCH.set(bytes);
        return Ok(accepted);
    }
    let bytes = runtime.types.check_property(kind, position, &value)?;
    let accepted = place.decode(lua, &bytes)?;
    runtime.with_world(|world| write(runtime, world, id, position, &bytes))?;
    Ok(accepted)
}

/// Gives a container a whole new value.
fn replace(
    _: &Lua,
    runtime: &Runtime,
    (id, kind, position, value): (u32, usize, usize, Value),
) -> Result<()> {
    let bytes = runtime.types.check_property(kind, position, &value)?;
    runtime.with_world(|world| write(runtime, world, id, position, &bytes))
}

/// Writes a container whose edits have each been checked, unless they have left it as it was.
fn write_back(
    _: &Lua,
    runtime: &Runtime,
    (id, kind, position, value): (u32, usize, usize, Value),
) -> Result<()> {
    let bytes = runtime.types.encode_property(kind, position, &value)?;
    if runtime.with_entity(id, |entity| entity.get(position).into_lua_err())? == bytes {
        return Ok(());
    }
    runtime.with_world(|world| write(runtime, world, id, position, &bytes))
}

#[inline]
fn write(
    runtime: &Runtime,
    world: &mut World,
    id: u32,
    position: usize,
    bytes: &[u8],
) -> Result<()> {
    world.unseen_by(&runtime.watcher, |world| match world.untyped(EntityId(id)) {
        Some(mut entity) => entity.set(position, bytes).into_lua_err(),
        None => Err(absent(world, id)),
    })
}

/// Returns `true` and a copy of a value that fits a place. Finding a path takes time, so for a value
/// that does not fit it returns `false`, and raises only when it is asked again with the path.
fn fit(
    lua: &Lua,
    runtime: &Runtime,
    (place, value, path): (usize, Value, Option<String>),
) -> Result<(bool, Value)> {
    let place = &runtime.types.places[place];
    if let Some((_, accepted)) = place.accept_number(&value) {
        return Ok((true, accepted));
    }
    match place.check(&value, path.as_deref().unwrap_or_default()) {
        Ok(bytes) => Ok((true, place.decode(lua, &bytes)?)),
        Err(_) if path.is_none() => Ok((false, Value::Nil)),
        Err(error) => Err(error),
    }
}

/// Says whether a container may have so many items, or raises, as [`fit`] does.
fn fit_size(
    _: &Lua,
    runtime: &Runtime,
    (place, size, path): (usize, usize, Option<String>),
) -> Result<bool> {
    match runtime.types.places[place].check_size(size, path.as_deref().unwrap_or_default()) {
        Ok(()) => Ok(true),
        Err(_) if path.is_none() => Ok(false),
        Err(error) => Err(error),
    }
}
