//! Spaces, and who sees whom in them.

use mlua::{Error, ExternalResult, Result};

use super::entities::{live, of_family, with_cell};
use super::{Natives, Switch};
use crate::entity::{EntityId, SpaceId, Visibility};
use crate::lua::entities::runtime::absent;

pub(super) fn add(natives: &Natives<'_>) -> Result<()> {
    add_lifecycle(natives)?;
    add_data(natives)?;
    add_members(natives)?;
    add_visibility(natives)
}

fn add_lifecycle(natives: &Natives<'_>) -> Result<()> {
    natives.for_scripts("create_space", |_, runtime, name: String| {
        runtime.with_world(|world| Ok(world.create_space(&name).into_lua_err()?.0))
    })?;
    natives.for_scripts("create_instance", |_, runtime, name: String| {
        runtime.with_world(|world| Ok(world.create_instance(&name).into_lua_err()?.0))
    })?;
    natives.for_scripts("find_space", |_, runtime, name: String| {
        runtime.with_world(|world| Ok(world.find_space(&name).map(|space| space.0)))
    })?;
    natives.for_scripts("destroy_space", |lua, runtime, space: u32| {
        runtime.reach(lua, |world| {
            world.destroy_space(SpaceId(space));
            Ok(())
        })
    })?;
    natives.for_scripts("spaces", |_, runtime, ()| {
        runtime.with_world(|world| Ok(Vec::from_iter(world.spaces().iter().map(|space| space.0))))
    })?;
    natives.for_scripts("space_name", |_, runtime, space: u32| {
        runtime.with_world(|world| Ok(world.space_name(SpaceId(space)).map(str::to_owned)))
    })?;
    natives.for_scripts("is_instance", |_, runtime, space: u32| {
        runtime.with_world(|world| Ok(world.is_instance(SpaceId(space))))
    })
}

fn add_data(natives: &Natives<'_>) -> Result<()> {
    natives.for_scripts("space_data", |_, runtime, (space, key): (u32, String)| {
        runtime.with_world(|world| Ok(world.space_data(SpaceId(space), &key).map(str::to_owned)))
    })?;
    natives.for_scripts(
        "set_space_data",
        |_, runtime, (space, key, text): (u32, String, Option<String>)| {
            runtime.with_world(|world| {
                let Some(text) = text else {
                    world.remove_space_data(SpaceId(space), &key);
                    return Ok(());
                };
                world.set_space_data(SpaceId(space), &key, &text).into_lua_err()
            })
        },
    )
}

fn add_members(natives: &Natives<'_>) -> Result<()> {
    natives.for_entities("space", |_, runtime, id: u32| {
        runtime.with_entity(id, |entity| Ok(entity.space().map(|space| space.0)))
    })?;
    natives.for_entities("enter_space", |lua, runtime, (id, space): (u32, u32)| {
        runtime.reach(lua, |world| {
            let Some(mut entity) = world.untyped(EntityId(id)) else {
                return Err(absent(world, id));
            };
            entity.enter_space(SpaceId(space)).into_lua_err()
        })
    })?;
    natives.for_entities("leave_space", |lua, runtime, id: u32| {
        runtime.reach(lua, |world| {
            world.leave_space(live(world, id)?);
            Ok(())
        })
    })?;
    natives.for_glue("members", |_, runtime, (space, family): (u32, Option<String>)| {
        runtime.with_world(|world| of_family(runtime, world, world.members(SpaceId(space)), family))
    })?;
    natives.for_glue(
        "near",
        |_,
         runtime,
         (space, x, y, z, radius, family): (u32, f32, f32, f32, f32, Option<String>)| {
            runtime.with_world(|world| {
                of_family(runtime, world, world.near(SpaceId(space), [x, y, z], radius), family)
            })
        },
    )?;
    natives.for_glue(
        "near_entity",
        |_, runtime, (id, radius, family): (u32, f32, Option<String>)| {
            let mut others = with_cell(runtime, id, |entity| match entity.space() {
                Some(space) => entity.world().near(space, entity.pose().position, radius),
                None => Vec::new(),
            })?;
            others.retain(|other| other.0 != id);
            runtime.with_world(|world| of_family(runtime, world, others, family))
        },
    )
}

fn add_visibility(natives: &Natives<'_>) -> Result<()> {
    natives.for_entities("set_visibility", |_, runtime, (id, name): (u32, String)| {
        runtime.with_world(|world| {
            world.set_visibility(live(world, id)?, visibility(&name)?);
            Ok(())
        })
    })?;
    natives.for_glue(
        "set_visibility_for",
        |_, runtime, (id, viewer, name): (u32, u32, Option<String>)| {
            let visibility = name.as_deref().map(visibility).transpose()?;
            runtime.with_world(|world| {
                world.set_visibility_for(live(world, id)?, live(world, viewer)?, visibility);
                Ok(())
            })
        },
    )?;
    natives.for_entities("set_view_radius", |_, runtime, (id, radius): (u32, Option<f32>)| {
        runtime.with_world(|world| {
            world.set_view_radius(live(world, id)?, radius);
            Ok(())
        })
    })?;
    natives.for_scripts("set_all_in_view", |_, runtime, (space, is_on): (u32, Switch)| {
        runtime.with_world(|world| world.set_all_in_view(SpaceId(space), is_on.0).into_lua_err())
    })
}

fn visibility(name: &str) -> Result<Visibility> {
    match name {
        "Hidden" => Ok(Visibility::Hidden),
        "Nearby" => Ok(Visibility::Nearby),
        "WholeSpace" => Ok(Visibility::WholeSpace),
        "Everywhere" => Ok(Visibility::Everywhere),
        _ => Err(Error::runtime(format!(
            "a visibility is \"Hidden\", \"Nearby\", \"WholeSpace\" or \"Everywhere\", not {name:?}"
        ))),
    }
}
