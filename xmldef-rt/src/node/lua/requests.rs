//! Requests for a stored entity, and the turn that follows: the rest of a method, or a handler's `work`.

use std::sync::Arc;

use mlua::{AnyUserData, Error, Function, MultiValue, Result, Table, UserData, Value};
use parking_lot::Mutex;

use super::link::{AsyncNatives, Call, answer, failure};
use crate::entity::{ClientId, EntityId, World};
use crate::lua::Caller;
use crate::lua::entities::{Natives, Runtime, Wait, is_refusal};
use crate::node::error;
use crate::node::job::{Assignment, Job, Outcome, Request, RowKey, Target};
use crate::store::RowId;

/// A request that lacks only what is to follow it.
struct OpenRequest(Mutex<Box<dyn FnOnce(Job) -> Request + Send>>);

/// A handler's function, which is to run as a turn of the world.
struct Work {
    function: Function,
    runtime: Arc<Runtime>,
    caller: Caller,
}

impl UserData for OpenRequest {}

impl OpenRequest {
    fn new(complete: impl FnOnce(Job) -> Request + Send + 'static) -> Self {
        Self(Mutex::new(Box::new(complete)))
    }

    fn complete(self, job: Job) -> Request {
        self.0.into_inner()(job)
    }
}

pub(super) fn add(natives: &Natives<'_>, async_natives: &AsyncNatives<'_>) -> Result<()> {
    natives.for_glue("by_key", |_, runtime, (kind, assignments): (usize, Table)| {
        let target = Target::Key { kind, key: key_of(runtime, kind, &assignments)? };
        Ok(OpenRequest::new(|job| Request::Checkout(target, job)))
    })?;
    natives.for_glue("by_row", |_, _, (kind, row): (usize, i64)| {
        let target = Target::Row(RowKey { kind, id: RowId(row) });
        Ok(OpenRequest::new(|job| Request::Checkout(target, job)))
    })?;
    natives.for_glue("creation", |_, runtime, (kind, assignments): (usize, Table)| {
        let values = runtime.types.new_values(kind, &assignments)?;
        Ok(OpenRequest::new(|job| Request::Create(values, job)))
    })?;
    natives.for_glue(
        "unique_value",
        |_, runtime, (id, kind, position, value): (u32, usize, usize, Value)| {
            let bytes = runtime.types.check_property(kind, position, &value)?;
            let assignment = Assignment { position, bytes };
            Ok(OpenRequest::new(move |job| Request::SetUnique(EntityId(id), assignment, job)))
        },
    )?;
    natives.for_glue("in_method", |_, _, request: AnyUserData| Ok(in_method(request.take()?)))?;
    async_natives.add("in_handler", in_handler)?;
    async_natives.add("turn", turn)
}

/// Reads a key, which is one value by the position of its property.
pub(super) fn key_of(runtime: &Runtime, kind: usize, assignments: &Table) -> Result<Assignment> {
    let pairs = assignments.pairs::<usize, Value>().collect::<Result<Vec<_>>>()?;
    let [(position, value)] = &pairs[..] else {
        let fault = "a key is a table with one unique property, such as `{ name = \"Ann\" }`";
        return Err(Error::runtime(fault));
    };
    let bytes = runtime.types.encode_property(kind, *position, value)?;
    Ok(Assignment { position: *position, bytes })
}

/// The method goes on with the entity's id.
fn in_method(request: OpenRequest) -> Wait {
    Wait::new(|world, task| {
        let go_on = |world: &mut World, found: error::Result<EntityId>| {
            task.resume(world, |lua, _| answer(lua, found.map(|id| id.0)));
        };
        world.ask_node(request.complete(Job::Rule(Box::new(go_on))));
    })
}

async fn in_handler(
    call: Call,
    (request, function): (AnyUserData, Function),
) -> Result<MultiValue> {
    let work = Work::new(&call, function)?;
    let request: OpenRequest = request.take()?;
    let asked = call.node.ask(|core, reply| {
        let job = Job::Handler(Box::new(|world, id| work.run(world, Some(id))), reply);
        core.request(request.complete(job));
    });
    asked.await.unwrap_or_else(|error| failure(&call.lua, error))
}

async fn turn(call: Call, function: Function) -> Result<MultiValue> {
    let work = Work::new(&call, function)?;
    // The peer's later entity calls take another way to the world, and must not get there first.
    let place_in_order = work.caller.place_in_order();
    let asked = call.node.ask(|core, reply| {
        core.run_handler(|world| Ok(work.run(world, None)), reply, true);
        drop(place_in_order);
    });
    asked.await.unwrap_or_else(|error| failure(&call.lua, error))
}

impl Work {
    fn new(call: &Call, function: Function) -> Result<Self> {
        Ok(Self { function, runtime: call.runtime.clone(), caller: call.caller()? })
    }

    /// Runs on the node's task, inside a turn of the world.
    fn run(self, world: &mut World, entity: Option<EntityId>) -> Outcome {
        let Self { function, runtime, caller } = self;
        let client = ClientId(caller.peer_id());
        let sender = entity.or(world.owned_by(client)).and_then(|id| world.sender_for(id));
        let run = |world: &mut World| {
            world.on_behalf_of(sender, |world| {
                caller.turn(|lua| runtime.run_work(lua, world, &function, true, entity))
            })
        };
        let returned = match world.owned_by(client) {
            Some(_) => world.at_cost_of(client, run),
            None => run(world),
        };
        let is_error = returned.as_ref().map_or(true, is_refusal);
        Outcome { value: Box::new(error::Result::<Result<MultiValue>>::Ok(returned)), is_error }
    }
}
