//! Methods and hooks as the world runs them: from their start, through their waits, to their answers.

use std::sync::Arc;

use mlua::{Error, Function, IntoLuaMulti, Lua, MultiValue, Result, Thread, UserData, Value};
use parking_lot::Mutex;

use super::runtime::{Runtime, Stop, is_refusal};
use super::types::Method;
use crate::entity::world::{
    Interpreter, PartId, Promise, Returned, ScriptCall, Sender, WaitingMethod,
};
use crate::entity::{Hook, SpaceId, World};
use crate::lua::routes::LuaHost;

/// A Lua state that runs entities.
pub(super) struct Engine {
    pub host: Arc<LuaHost>,
    pub runtime: Arc<Runtime>,
}

/// What a task was started for.
#[derive(Clone, Copy)]
enum Purpose {
    Method(PartId, usize),
    Hook(PartId, &'static str),
    /// A function of `main.lua`.
    Main(&'static str),
}

/// A method or a hook that waits. Dropping it ends it, and tells its asker that it has failed.
pub(crate) struct Task {
    engine: Arc<Engine>,
    purpose: Purpose,
    thread: Thread,
    promise: Option<Promise>,
    waiting: Option<WaitingMethod>,
    /// Who hears if a durable call that it makes fails.
    sender: Option<Sender>,
}

type Begin = Box<dyn FnOnce(&mut World, Task) + Send>;

/// What a coroutine yields to wait. It is given the task in the turn that then ends.
pub(crate) struct Wait(Mutex<Begin>);

enum Progress {
    Done(Returned),
    Waiting(Thread, Wait),
    Failed,
}

impl Wait {
    pub fn new(begin: impl FnOnce(&mut World, Task) + Send + 'static) -> Self {
        Self(Mutex::new(Box::new(begin)))
    }
}

impl UserData for Wait {}

impl Interpreter for Engine {
    fn call(self: Arc<Self>, world: &mut World, call: ScriptCall<'_>) -> Returned {
        let ScriptCall { part, position, arguments, caller } = call;
        self.start(world, Purpose::Method(part, position), |lua, runtime, world| {
            let place = runtime.types.members[part.kind].methods[position].arguments.place;
            let arguments = runtime.types.places[place].decode(lua, arguments)?;
            let caller = caller.map(|client| client.0);
            let PartId { entity, holder, side, .. } = part;
            let function = &runtime.glue().run_method;
            let job = (function, entity.0, holder, side, position, arguments, caller);
            runtime.start(lua, world, job)
        })
    }

    fn hook(self: Arc<Self>, world: &mut World, part: PartId, hook: Hook) {
        self.start(world, Purpose::Hook(part, hook.name()), |lua, runtime, world| {
            let (detail, other) = match hook {
                Hook::SessionChanged(event) => {
                    (Value::String(lua.create_string(format!("{event:?}"))?), None)
                }
                Hook::EachTick { elapsed } => (Value::Number(elapsed.as_secs_f64()), None),
                Hook::EnteredTrigger { trigger, other } | Hook::LeftTrigger { trigger, other } => {
                    (Value::Integer(trigger.number().cast_signed()), Some(other.0))
                }
                Hook::CallFailed => return start_call_failed(lua, runtime, world, part),
                Hook::Created
                | Hook::Destroying
                | Hook::LinkLost
                | Hook::Leaving
                | Hook::Arrived => (Value::Nil, None),
            };
            let PartId { entity, holder, side, .. } = part;
            let function = &runtime.glue().run_hook;
            let job = (function, entity.0, holder, side, hook.name(), detail, other);
            runtime.start(lua, world, job)
        });
    }
}

/// Starts a part's `call_failed` hook with the table of the call that has failed.
fn start_call_failed(
    lua: &Lua,
    runtime: &Runtime,
    world: &mut World,
    part: PartId,
) -> Result<Stop> {
    let failed = world.failed_call().ok_or_else(|| Error::runtime("no call has failed"))?;
    let table = lua.create_table()?;
    table.set("type", failed.receiver_type())?;
    table.set("row", failed.row)?;
    table.set("method", failed.method())?;
    table.set("reason", failed.reason())?;
    let found = failed.find_method();
    if let Some((kind, position)) = found {
        let method = &runtime.types.members[kind].methods[position];
        let places = &runtime.types.places;
        table.set("arguments", places[method.arguments.place].decode(lua, &failed.arguments)?)?;
        if let Some((place, error)) = method.error.zip(failed.encoded_error()) {
            table.set("error", places[place].decode(lua, error)?)?;
        }
    }
    let (kind, position) = found.unzip();
    let function: Function = runtime.glue().table.get("run_call_failed")?;
    runtime.start(lua, world, (function, part.entity.0, part.holder, table, kind, position))
}

impl Engine {
    /// Has the glue's `job` run a function of `main.lua` in the open turn, if there is one of that name.
    pub fn run_main(
        self: &Arc<Self>,
        world: &mut World,
        job: &str,
        name: &'static str,
        arguments: impl IntoLuaMulti,
    ) {
        self.start(world, Purpose::Main(name), |lua, runtime, world| {
            let function: Function = runtime.glue().table.get(job)?;
            runtime.start(lua, world, (function, name, arguments))
        });
    }

    /// Runs the function that `main.spaces` has for the space `name`, in the open turn.
    pub fn fill_space(self: &Arc<Self>, world: &mut World, name: &str, space: SpaceId) {
        self.start(world, Purpose::Main("spaces"), |lua, runtime, world| {
            let function: Function = runtime.glue().table.get("fill_space")?;
            runtime.start(lua, world, (function, name, space.0))
        });
    }

    fn start(
        self: &Arc<Self>,
        world: &mut World,
        purpose: Purpose,
        run: impl FnOnce(&Lua, &Runtime, &mut World) -> Result<Stop>,
    ) -> Returned {
        match self.advance(world, purpose, run) {
            Progress::Done(returned) => returned,
            Progress::Failed => Returned::Nothing,
            Progress::Waiting(thread, wait) => {
                let answers = self.method(purpose).is_some_and(|method| method.response.is_some());
                let promise = answers.then(|| world.promise());
                let waiting = match purpose {
                    Purpose::Method(part, _) | Purpose::Hook(part, _) => {
                        world.note_waiting_method(part.entity)
                    }
                    Purpose::Main(_) => None,
                };
                let returned = promise.as_ref().map_or(Returned::Nothing, Promise::returned);
                let sender = world.sender();
                let task = Task { engine: self.clone(), purpose, thread, promise, waiting, sender };
                wait.0.into_inner()(world, task);
                returned
            }
        }
    }

    /// Lets `run` take a task to its next stop. A failure is logged, and undoes the open turn.
    fn advance(
        &self,
        world: &mut World,
        purpose: Purpose,
        run: impl FnOnce(&Lua, &Runtime, &mut World) -> Result<Stop>,
    ) -> Progress {
        let vm = &self.host.vm;
        let work = || match run(vm.lua(), &self.runtime, world)? {
            Stop::Done(returned) => self.answer(purpose, returned).map(Progress::Done),
            Stop::Waiting(thread, awaited) => {
                let wait = awaited.as_userdata().ok_or(Error::UserDataTypeMismatch)?.take()?;
                Ok(Progress::Waiting(thread, wait))
            }
        };
        // What runs inside another method shares its limits.
        let progress = match purpose {
            _ if self.runtime.is_running() => work(),
            Purpose::Main("started" | "spaces") => vm.long_turn(work),
            _ => vm.turn_in_world(work),
        };
        progress.unwrap_or_else(|error: Error| {
            self.log_failure(purpose, &error);
            world.abort_turn();
            Progress::Failed
        })
    }

    fn answer(&self, purpose: Purpose, mut returned: MultiValue) -> Result<Returned> {
        let Some(method) = self.method(purpose) else { return Ok(Returned::Nothing) };
        let encode = |place: usize, value: Option<Value>, what: &str| {
            let bytes =
                self.runtime.types.places[place].encode(&value.unwrap_or_default(), what)?;
            Result::Ok(Box::new(bytes))
        };
        if !is_refusal(&returned) {
            return match method.response {
                Some(place) => {
                    Ok(Returned::Response(encode(place, returned.pop_front(), "the response")?))
                }
                None => Ok(Returned::Nothing),
            };
        }
        match method.error {
            Some(place) => Ok(Returned::Error(encode(place, returned.remove(1), "the error")?)),
            None => Err(Error::runtime(format!(
                "it returned the error {:?}, but the method declares no `error`",
                returned[1].to_string()?
            ))),
        }
    }

    fn method(&self, purpose: Purpose) -> Option<&Method> {
        let Purpose::Method(part, position) = purpose else { return None };
        Some(&self.runtime.types.members[part.kind].methods[position])
    }

    fn log_failure(&self, purpose: Purpose, error: &Error) {
        let types = &self.runtime.types;
        let (name, entity) = match purpose {
            Purpose::Method(part, position) => {
                (types.members[part.kind].methods[position].arguments.path.clone(), Some(part))
            }
            Purpose::Hook(part, hook) => {
                let entity_type = &types.model.types[part.kind];
                let holder = entity_type.part_name(part.holder, part.side);
                (format!("{}.{holder}.{hook}", entity_type.name()), Some(part))
            }
            Purpose::Main(function) => (format!("main.{function}"), None),
        };
        let entity = entity.map(|part| part.entity.0);
        let error = error.to_string();
        let error = error.strip_prefix("runtime error: ").unwrap_or(&error);
        tracing::error!(entity, "the script of {name} failed, and its turn is undone: {error}");
    }
}

impl Task {
    /// The state in which it runs.
    pub fn host(&self) -> &Arc<LuaHost> {
        &self.engine.host
    }

    /// Goes on in the open turn, or once its entity is back if that is lent to another node. The call
    /// that has waited returns what `outcome` gives, or raises that.
    pub fn resume<Values: IntoLuaMulti>(
        self,
        world: &mut World,
        outcome: impl FnOnce(&Lua, &Runtime) -> Result<Values> + Send + 'static,
    ) {
        let entity = self.waiting.as_ref().map(WaitingMethod::entity);
        match entity.and_then(|entity| world.note_waiting_method(entity)) {
            Some(waiting) => waiting.finish(world, |world| self.go_on(world, outcome)),
            None => self.go_on(world, outcome),
        }
    }

    fn go_on<Values: IntoLuaMulti>(
        self,
        world: &mut World,
        outcome: impl FnOnce(&Lua, &Runtime) -> Result<Values>,
    ) {
        let Self { engine, purpose, thread, promise, waiting, sender } = self;
        let run = |lua: &Lua, runtime: &Runtime, world: &mut World| match outcome(lua, runtime) {
            Ok(values) => runtime.resume(lua, world, thread, (true, values)),
            Err(error) => runtime.resume(lua, world, thread, (false, error.to_string())),
        };
        match world.on_behalf_of(sender, |world| engine.advance(world, purpose, run)) {
            Progress::Done(returned) => {
                if let Some(promise) = promise {
                    world.keep_promise(promise, returned);
                }
            }
            Progress::Waiting(thread, wait) => {
                let task = Self { engine, purpose, thread, promise, waiting, sender };
                wait.0.into_inner()(world, task);
            }
            Progress::Failed => {}
        }
    }
}
