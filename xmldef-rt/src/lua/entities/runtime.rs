//! Lends the world to Lua, runs Lua in coroutines, and keeps its copies of properties true.
//!
//! Two rules keep the world and Lua in step. Before any other rule can run, Lua writes the containers
//! that it has edited back. Before Lua runs again, it hears what others have written.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use mlua::{Error, Function, IntoLuaMulti, Lua, MultiValue, Result, Table, Thread, Value};
use parking_lot::Mutex;

use super::types::Types;
use crate::entity::world::{News, Watcher};
use crate::entity::{EntityId, UntypedEntity, World};
use crate::lua::bridge::{self, loan};
use crate::lua::vm::Upkeep;

/// How many methods and hooks may run inside one another. Each takes room on the thread's stack.
const MAX_DEPTH: usize = 32;

/// What `glue/handles.lua` gets in place of a property's position.
const ENDED: i64 = -1;
const GONE: i64 = -2;

/// It does not keep its Lua state alive, so that state's functions can hold it.
pub(crate) struct Runtime {
    pub types: Types,
    pub(super) watcher: Watcher,
    upkeep: Upkeep,
    glue: OnceLock<Glue>,
    /// Coroutines that have finished a job, and can take another.
    idle: Mutex<Vec<Thread>>,
    depth: AtomicUsize,
}

/// What `glue/jobs.lua` returns.
pub(super) struct Glue {
    pub table: Table,
    worker: Function,
    catch_up: Function,
    write_back: Function,
    pub run_method: Function,
    pub run_hook: Function,
    pub run_work: Function,
}

/// Where a coroutine has stopped.
pub(super) enum Stop {
    /// Its job has returned these.
    Done(MultiValue),
    /// It has yielded this, which is what it waits for.
    Waiting(Thread, Value),
}

impl Runtime {
    pub(super) fn new(types: Types, upkeep: Upkeep) -> Self {
        Self {
            types,
            watcher: Watcher::default(),
            upkeep,
            glue: OnceLock::new(),
            idle: Mutex::default(),
            depth: AtomicUsize::new(0),
        }
    }

    pub(super) fn set_glue(&self, table: Table) -> Result<()> {
        self.upkeep.set_tidying(table.get("close_handles")?);
        let _ = self.glue.set(Glue {
            worker: table.get("worker")?,
            catch_up: table.get("catch_up")?,
            write_back: table.get("write_back")?,
            run_method: table.get("run_method")?,
            run_hook: table.get("run_hook")?,
            run_work: table.get("run_work")?,
            table,
        });
        Ok(())
    }

    pub(super) fn glue(&self) -> &Glue {
        self.glue.get().expect("no script runs before the glue is loaded")
    }

    /// Whether a method, a hook or a handler's `work` is running.
    pub(super) fn is_running(&self) -> bool {
        self.depth.load(Ordering::Relaxed) > 0
    }

    /// Gives `work` the world that is lent. It must run none of the game's rules, and no Lua.
    #[inline]
    pub fn with_world<T>(&self, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        loan::borrow(self.address(), work).unwrap_or_else(|| {
            Err(Error::runtime(
                "the world can be reached only inside a turn: a method, a hook or `xmldef.turn`",
            ))
        })
    }

    /// Gives `work` a live entity of the world that is lent, on the terms of [`with_world`](Self::with_world).
    #[inline]
    pub fn with_entity<T>(
        &self,
        id: u32,
        work: impl FnOnce(&mut UntypedEntity<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_world(|world| match world.untyped(EntityId(id)) {
            Some(mut entity) => work(&mut entity),
            None => Err(absent(world, id)),
        })
    }

    /// Gives `work` the world that is lent, for what may run the game's rules.
    pub fn reach<T>(&self, lua: &Lua, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        self.glue().write_back.call::<()>(())?;
        self.with_world(|world| {
            let outcome = work(world);
            self.catch_up(lua, world)?;
            outcome
        })
    }

    /// Runs a handler's `work`, which cannot wait, in the open turn of `world`.
    ///
    /// If `is_outermost`, no method is running, so each call that it makes runs at once.
    pub fn run_work(
        &self,
        lua: &Lua,
        world: &mut World,
        work: &Function,
        is_outermost: bool,
        entity: Option<EntityId>,
    ) -> Result<MultiValue> {
        let job = (&self.glue().run_work, work, is_outermost, entity.map(|id| id.0));
        match self.start(lua, world, job)? {
            Stop::Done(returned) => Ok(returned),
            Stop::Waiting(..) => Err(Error::runtime(
                "it has tried to yield, which only a handler can do, and not inside a turn",
            )),
        }
    }

    /// Starts a job, which is a function of the glue with its arguments.
    pub(super) fn start(
        &self,
        lua: &Lua,
        world: &mut World,
        job: impl IntoLuaMulti,
    ) -> Result<Stop> {
        let idle = self.idle.lock().pop();
        let thread = match idle {
            Some(thread) => thread,
            None => lua.create_thread(self.glue().worker.clone())?,
        };
        self.resume(lua, world, thread, job)
    }

    /// Runs a coroutine until it is done or waits. After an error the caller must undo the turn.
    pub(super) fn resume(
        &self,
        lua: &Lua,
        world: &mut World,
        thread: Thread,
        arguments: impl IntoLuaMulti,
    ) -> Result<Stop> {
        if self.depth.load(Ordering::Relaxed) >= MAX_DEPTH {
            let fault = format!("over {MAX_DEPTH} methods and hooks run inside one another");
            return Err(Error::runtime(fault));
        }
        self.catch_up(lua, world)?;
        self.depth.fetch_add(1, Ordering::Relaxed);
        let resume = AssertUnwindSafe(|| thread.resume::<(Value, MultiValue)>(arguments));
        let resumed = loan::lend(self.address(), world, || catch_unwind(resume));
        self.depth.fetch_sub(1, Ordering::Relaxed);
        self.upkeep.ask_for_tidying();

        match resumed.unwrap_or_else(|_| Err(Error::runtime("a function in Rust has panicked"))) {
            Ok((Value::LightUserData(done), returned)) if done.0.is_null() => {
                let mut idle = self.idle.lock();
                if idle.len() < MAX_DEPTH {
                    idle.push(thread);
                }
                Ok(Stop::Done(returned))
            }
            Ok((awaited @ Value::UserData(_), _)) if self.is_set_aside(&thread) => {
                Ok(Stop::Waiting(thread, awaited))
            }
            Ok(_) => Err(self.clean_up(
                lua,
                &thread,
                Error::runtime(
                    "it has tried to yield; to call an async function, give it to `xmldef.wait_for`",
                ),
            )),
            Err(error) => Err(self.clean_up(lua, &thread, error)),
        }
    }

    /// Whether a coroutine has yielded through the glue, and not by a script's own `coroutine.yield`.
    fn is_set_aside(&self, thread: &Thread) -> bool {
        let is_running = self.glue().table.get::<Function>("is_running");
        is_running.and_then(|function| function.call::<bool>(thread)).is_ok_and(|is| !is)
    }

    /// Drops what a coroutine that has failed has left unwritten, and gives its error a traceback.
    fn clean_up(&self, lua: &Lua, thread: &Thread, error: Error) -> Error {
        let is_out_of_memory = matches!(error, Error::MemoryError(_));
        let glue = &self.glue().table;
        let mut fault = error.to_string();
        self.upkeep.run(lua, || {
            if !fault.contains("stack traceback")
                && let Ok(traceback) = bridge::traceback(lua, thread)
            {
                fault = format!("{fault}\n{traceback}");
            }
            let _ = glue.get::<Function>("abandon").and_then(|abandon| abandon.call::<()>(thread));
        });
        // This runs the script's `<close>` variables, which the clock cannot stop once it has fired.
        if !self.upkeep.is_overdue() {
            let _ = glue.get::<Function>("close").and_then(|close| close.call::<()>(thread));
        }
        if is_out_of_memory {
            let _ = self.upkeep.run(lua, || lua.gc_collect());
        }
        Error::runtime(fault.strip_prefix("runtime error: ").unwrap_or(&fault))
    }

    /// Tells Lua what has changed in the world behind its back.
    #[inline]
    fn catch_up(&self, lua: &Lua, world: &mut World) -> Result<()> {
        let all_news = world.take_news(&self.watcher);
        if all_news.is_empty() {
            return Ok(());
        }
        let numbers = all_news.into_iter().flat_map(|(id, news)| {
            let code = match news {
                News::Written(position) => position as i64,
                News::Ended => ENDED,
                News::Gone => GONE,
            };
            [id.0.into(), code]
        });
        self.upkeep.run(lua, || self.glue().catch_up.call(lua.create_sequence_from(numbers)?))
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

/// The error for an entity that is not in this world.
pub(super) fn absent(world: &World, id: u32) -> Error {
    if world.is_abroad(EntityId(id)) {
        return Error::runtime(format!(
            "the entity {id} is not on this node, so only its methods can be called; to reach its properties, check it out"
        ));
    }
    Error::runtime(format!("the entity {id} has ended"))
}

/// Whether a function has returned `nil` and an error.
pub(crate) fn is_refusal(returned: &MultiValue) -> bool {
    returned.front().is_some_and(Value::is_nil)
        && returned.get(1).is_some_and(|error| !error.is_nil())
}
