//! Clocks, timers, triggers, ticks and sleep.

use std::time::{Duration, SystemTime};

use mlua::{Error, ExternalResult, Lua, Result, Value};

use super::{Natives, Switch};
use crate::entity::{EntityId, Schedule, TimerId, TriggerId};
use crate::lua::entities::runtime::Runtime;
use crate::lua::entities::tasks::Wait;

/// Over 30,000 years. Any date that is this far away can still be stored.
const MAX_SECONDS: f64 = 1e12;

pub(super) fn add(natives: &Natives<'_>) -> Result<()> {
    natives.for_scripts("time", |_, runtime, ()| {
        runtime.with_world(|world| Ok(world.time().as_secs_f64()))
    })?;
    natives.for_scripts("time_of_day", |_, runtime, ()| {
        let now = runtime.with_world(|world| Ok(world.time_of_day()))?;
        Ok(now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64())
    })?;
    natives.for_glue("sleep", |_, _, seconds: f64| {
        let delay = duration(seconds)?;
        Ok(Wait::new(move |world, task| {
            world.wake_after(delay, Box::new(|world| task.resume(world, |_, _| Ok(()))));
        }))
    })?;
    natives.for_glue(
        "set_ticking",
        |_, runtime, (id, part, is_ticking): (u32, String, Switch)| {
            runtime.with_entity(id, |entity| entity.set_ticking(&part, is_ticking.0).into_lua_err())
        },
    )?;
    add_timers(natives)?;
    add_triggers(natives)
}

fn add_timers(natives: &Natives<'_>) -> Result<()> {
    natives.for_glue("start_timer", start_timer)?;
    natives.for_glue("timers", |_, runtime, (id, position): (u32, usize)| {
        let timers = runtime.with_entity(id, |entity| entity.timers(position).into_lua_err())?;
        Ok(Vec::from_iter(timers.into_iter().map(TimerId::number)))
    })?;
    natives.for_entities("cancel_timer", |_, runtime, (id, number): (u32, Option<u64>)| {
        let timer = TimerId::new(EntityId(id), number.unwrap_or(0));
        runtime.with_entity(id, |entity| Ok(entity.world().cancel_timer(timer)))
    })?;
    natives.for_entities("time_left", |_, runtime, (id, number): (u32, Option<u64>)| {
        let timer = TimerId::new(EntityId(id), number.unwrap_or(0));
        let left = runtime.with_entity(id, |entity| Ok(entity.world().time_left(timer)))?;
        Ok(left.map(|left| left.as_secs_f64()))
    })
}

fn add_triggers(natives: &Natives<'_>) -> Result<()> {
    natives.for_glue(
        "add_trigger",
        |_, runtime, (id, part, radius, family): (u32, String, f32, Option<String>)| {
            if let Some(family) = &family {
                runtime.types.check_family(family)?;
            }
            runtime.with_entity(id, |entity| {
                Ok(entity.add_trigger(&part, radius, family.as_deref()).into_lua_err()?.number())
            })
        },
    )?;
    natives.for_entities("remove_trigger", |_, runtime, (id, number): (u32, Option<u64>)| {
        let trigger = TriggerId::new(EntityId(id), number.unwrap_or(0));
        runtime.with_entity(id, |entity| Ok(entity.world_mut().remove_trigger(trigger)))
    })
}

/// `function` is the name of the handle's function, which says what `seconds` and `period` mean.
fn start_timer(
    _: &Lua,
    runtime: &Runtime,
    arguments: (u32, usize, usize, Value, String, f64, Option<f64>),
) -> Result<u64> {
    let (id, kind, position, table, function, seconds, period) = arguments;
    let bytes = runtime.types.encode_arguments(kind, position, &table)?;
    let time = duration(seconds)?;
    let period = duration(period.unwrap_or(0.0))?;
    runtime.with_entity(id, |entity| {
        let schedule = match &*function {
            "call_after" => Schedule::After(time),
            "call_every" => Schedule::Every(time),
            "call_after_stored" => Schedule::At(entity.world().time_of_day() + time),
            "call_at" => Schedule::At(SystemTime::UNIX_EPOCH + time),
            _ => Schedule::AtEvery { first: SystemTime::UNIX_EPOCH + time, period },
        };
        Ok(entity.start_timer(position, &bytes, schedule).into_lua_err()?.number())
    })
}

/// A time that has passed already is no time.
fn duration(seconds: f64) -> Result<Duration> {
    if seconds.is_nan() || seconds > MAX_SECONDS {
        let fault = format!("a time is at most {MAX_SECONDS:e} seconds, not {seconds}");
        return Err(Error::runtime(fault));
    }
    Ok(Duration::from_secs_f64(seconds.max(0.0)))
}
