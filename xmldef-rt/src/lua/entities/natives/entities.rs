//! Creating, finding and ending entities, their poses, and their clients.

use mlua::{Error, ExternalResult, Lua, Result, Table, Value};

use super::Natives;
use crate::entity::side::CELL;
use crate::entity::{ClientId, EntityId, Pose, UntypedEntity, World};
use crate::lua::entities::runtime::{Runtime, absent};
use crate::tokio::Peer;

type Three = (f32, f32, f32);
type Angles = (Option<f32>, Option<f32>, Option<f32>);

pub(super) fn add(natives: &Natives<'_>) -> Result<()> {
    natives.for_glue("kind", |_, runtime, name: String| runtime.types.kind(&name))?;
    natives.for_glue("create", create)?;
    natives.for_glue("all", |_, runtime, family: Option<String>| {
        runtime.with_world(|world| of_family(runtime, world, world.ids(), family))
    })?;
    natives.for_entities("destroy", |lua, runtime, id: u32| {
        runtime.reach(lua, |world| {
            world.destroy(live(world, id)?);
            Ok(())
        })
    })?;
    natives.for_glue("is_staying", |_, runtime, id: u32| {
        runtime.with_world(|world| Ok(world.is_staying(EntityId(id))))
    })?;
    natives.for_entities("is_here", |_, runtime, id: u32| {
        runtime.with_world(|world| Ok(world.is_here(EntityId(id))))
    })?;
    natives.for_glue("is_abroad", |_, runtime, id: u32| {
        runtime.with_world(|world| Ok(world.is_abroad(EntityId(id))))
    })?;
    natives.for_entities("is_a", |_, runtime, (id, family): (u32, String)| {
        runtime.types.check_family(&family)?;
        runtime.with_entity(id, |entity| Ok(entity.entity_type().is_a(&family)))
    })?;
    add_poses(natives)?;
    add_clients(natives)
}

fn add_poses(natives: &Natives<'_>) -> Result<()> {
    natives.for_entities("position", |_, runtime, id: u32| {
        with_cell(runtime, id, |entity| Three::from(entity.pose().position))
    })?;
    natives.for_entities("direction", |_, runtime, id: u32| {
        with_cell(runtime, id, |entity| Three::from(entity.pose().direction))
    })?;
    natives.for_glue("distance", |_, runtime, (id, other): (u32, u32)| {
        let other = with_cell(runtime, other, |entity| entity.pose())?;
        with_cell(runtime, id, |entity| entity.pose().distance_to(&other))
    })?;
    natives.for_entities("move_to", |_, runtime, (id, x, y, z): (u32, f32, f32, f32)| {
        with_cell(runtime, id, |entity| entity.move_to([x, y, z]))
    })?;
    natives.for_entities("turn_to", |_, runtime, (id, angles): (u32, Angles)| {
        with_cell(runtime, id, |entity| entity.turn_to(direction(entity.pose(), angles)))
    })?;
    natives.for_entities(
        "teleport",
        |_, runtime, (id, x, y, z, angles): (u32, f32, f32, f32, Angles)| {
            with_cell(runtime, id, |entity| {
                let direction = direction(entity.pose(), angles);
                entity.teleport(Pose { position: [x, y, z], direction });
            })
        },
    )
}

fn add_clients(natives: &Natives<'_>) -> Result<()> {
    natives.for_entities("owner", |_, runtime, id: u32| {
        runtime.with_entity(id, |entity| Ok(entity.owner().map(|client| client.0)))
    })?;
    natives.for_entities("give", |lua, runtime, (id, client): (u32, Value)| {
        let client = client_id(lua, client)?;
        runtime.reach(lua, |world| match world.untyped(EntityId(id)) {
            Some(mut entity) => Ok(entity.give(client)),
            None => Err(absent(world, id)),
        })
    })?;
    natives.for_entities("take_back", |_, runtime, id: u32| {
        runtime.with_world(|world| {
            world.take_back(live(world, id)?);
            Ok(())
        })
    })?;
    natives.for_glue("owned_by", |lua, runtime, client: Value| {
        let client = client_id(lua, client)?;
        runtime.with_world(|world| Ok(world.owned_by(client).map(|id| id.0)))
    })?;
    natives.for_scripts("identity", |lua, runtime, client: Value| {
        let client = client_id(lua, client)?;
        runtime.with_world(|world| Ok(world.identity(client).map(str::to_owned)))
    })
}

/// `assignments` has values by the positions of their properties.
fn create(
    lua: &Lua,
    runtime: &Runtime,
    (kind, assignments, position, direction): (usize, Table, Option<[f32; 3]>, Option<[f32; 3]>),
) -> Result<u32> {
    let mut values = runtime.types.new_values(kind, &assignments)?;
    if position.is_some() || direction.is_some() {
        let pose =
            values.pose_mut().ok_or_else(|| no_cell(runtime.types.model.types[kind].name()))?;
        pose.position = position.unwrap_or_default();
        pose.direction = direction.unwrap_or_default();
    }
    runtime.reach(lua, |world| Ok(world.spawn(values).into_lua_err()?.0))
}

/// The id, if its entity lives.
pub(super) fn live(world: &World, id: u32) -> Result<EntityId> {
    world.kind_of(EntityId(id)).map(|_| EntityId(id)).ok_or_else(|| absent(world, id))
}

/// Those of `ids` that are of an entity or its heirs, in order.
pub(super) fn of_family(
    runtime: &Runtime,
    world: &World,
    mut ids: Vec<EntityId>,
    family: Option<String>,
) -> Result<Vec<u32>> {
    if let Some(family) = family {
        runtime.types.check_family(&family)?;
        ids.retain(|id| world.type_of(*id).is_some_and(|entity_type| entity_type.is_a(&family)));
    }
    ids.sort_unstable();
    Ok(ids.into_iter().map(|id| id.0).collect())
}

pub(super) fn with_cell<T>(
    runtime: &Runtime,
    id: u32,
    work: impl FnOnce(&mut UntypedEntity<'_>) -> T,
) -> Result<T> {
    runtime.with_entity(id, |entity| {
        let entity_type = entity.entity_type();
        if !entity_type.parts[CELL] {
            return Err(no_cell(entity_type.name()));
        }
        Ok(work(entity))
    })
}

fn no_cell(entity: &str) -> Error {
    Error::runtime(format!("`{entity}` has no cell part, and so no pose"))
}

fn direction(pose: Pose, (yaw, pitch, roll): Angles) -> [f32; 3] {
    let [old_yaw, old_pitch, old_roll] = pose.direction;
    [yaw.unwrap_or(old_yaw), pitch.unwrap_or(old_pitch), roll.unwrap_or(old_roll)]
}

/// A client is given as its number, or as its peer.
fn client_id(lua: &Lua, client: Value) -> Result<ClientId> {
    if client.is_userdata() {
        return Ok(ClientId(lua.unpack::<Peer>(client)?.id()));
    }
    Ok(ClientId(lua.unpack(client)?))
}
