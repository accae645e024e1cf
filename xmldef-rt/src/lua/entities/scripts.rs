//! A game's scripts: where they are, their start in a world, and their replacement.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mlua::{ExternalResult, Function, Lua, Table};
use parking_lot::Mutex;

use super::assembly::assemble;
use super::files::Files;
use super::loading::{self, Load, Part};
use super::runtime::Runtime;
use super::tasks::Engine;
use crate::dynamic::DescriptorRegistry;
use crate::entity::side::{BASE, CELL};
use crate::entity::{EntityId, SpaceId, World};
use crate::lua::routes::{LuaHandlers, LuaHost, Rebinder, Rebinding};
use crate::lua::vm::{LuaError, LuaLimits, Script};
use crate::tokio::Router;

/// Half of a node's default tick.
const MAX_TURN_TIME: Duration = Duration::from_millis(25);

type SetUp = Box<dyn FnOnce(&Lua) -> mlua::Result<()> + Send>;

/// The Lua files that say what entities do (features `lua` and `entity`). `docs/scripts.md` describes them.
///
/// Give them to a node with `NodeBuilder::scripts`, or [install](Self::install) them in a world.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// use game::entities::{SCHEMA, avatar::{Avatar, cell}};
/// use xmldef_rt::entity::{SpaceId, World};
/// use xmldef_rt::lua::Scripts;
///
/// let source = "return { say = function(self, said) self.hp = #said.arg0 end }";
/// let mut world = World::new(&SCHEMA);
/// Scripts::texts([("cell/Avatar.lua", source)]).install(&mut world, game::DESCRIPTOR)?;
///
/// let ann = world.create(Avatar::default());
/// world.enter_space(ann, SpaceId(1));
/// world.cell_of(ann).call(cell::Say { arg0: "hello".into() });
/// world.tick();
/// assert_eq!(world.get(ann).unwrap().cell.hp, 5);
/// # Ok::<(), xmldef_rt::lua::LuaError>(())
/// ```
#[must_use]
pub struct Scripts {
    source: Source,
    limits: LuaLimits,
    set_ups: Vec<SetUp>,
    is_watched: bool,
}

#[derive(Debug)]
enum Source {
    Folder(PathBuf),
    Texts(Files),
}

/// [`Scripts`] that a world runs. It is cheap to clone, and the world does not need it to be kept.
#[derive(Clone)]
pub struct LoadedScripts(Arc<Loaded>);

struct Loaded {
    engine: Arc<Engine>,
    source: Source,
    parts: Vec<Part>,
    /// Locked only inside a turn of Lua.
    current: Mutex<Current>,
}

#[derive(Default)]
struct Current {
    handlers: Option<Table>,
    singletons: Vec<usize>,
    spaces: Vec<String>,
    /// One for each server that has the script's handlers.
    rebinders: Vec<Rebinder>,
}

impl Scripts {
    /// The files in and below a folder, which are read at the start and at each reload.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self::from_source(Source::Folder(path.into()))
    }

    /// Files that are in memory, each with a name such as `base/Avatar.lua`.
    pub fn texts<Name: Into<String>, Text: Into<String>>(
        texts: impl IntoIterator<Item = (Name, Text)>,
    ) -> Self {
        let mut files = Files::default();
        for (name, text) in texts {
            files.add(name.into().replace('\\', "/"), &Script::text("", text));
        }
        Self::from_source(Source::Texts(files))
    }

    fn from_source(source: Source) -> Self {
        let limits = LuaLimits { max_turn_time: MAX_TURN_TIME, ..LuaLimits::default() };
        Self { source, limits, set_ups: Vec::new(), is_watched: false }
    }

    /// Has a node reload the scripts within a second of a file's being saved, and log the outcome.
    pub fn watch(self, is_watched: bool) -> Self {
        Self { is_watched, ..self }
    }

    /// Sets what scripts may use. By default that is as for handlers, but a turn may take 25 ms.
    pub fn limits(self, limits: LuaLimits) -> Self {
        Self { limits, ..self }
    }

    /// Gives `set_up` the Lua state before any script runs, to add globals.
    pub fn set_up(
        mut self,
        set_up: impl FnOnce(&Lua) -> mlua::Result<()> + Send + 'static,
    ) -> Self {
        self.set_ups.push(Box::new(set_up));
        self
    }

    /// Loads the scripts, and gives them each part of `world` that has no behaviour yet. `descriptor`
    /// is that of the world's schema.
    ///
    /// It is for a world that no node runs, so the hooks of `main.lua` and the handlers are not called.
    pub fn install(self, world: &mut World, descriptor: &[u8]) -> Result<LoadedScripts, LuaError> {
        self.install_with(world, descriptor, |_, _| Ok(()))
    }

    /// The files as they are now, if they are to be watched.
    pub(crate) fn watched_files(&self) -> Option<Files> {
        self.is_watched.then(|| self.source.read())
    }

    /// Installs them once `extend` has added a host's own functions.
    pub(crate) fn install_with(
        self,
        world: &mut World,
        descriptor: &[u8],
        extend: impl FnOnce(&Lua, &Arc<Runtime>) -> mlua::Result<()>,
    ) -> Result<LoadedScripts, LuaError> {
        let Self { source, limits, set_ups, .. } = self;
        let new_engine = || {
            let registry = DescriptorRegistry::from_bytes(descriptor).into_lua_err()?;
            let host = LuaHost::new(&registry)?.limits(limits);
            let runtime = assemble(&host, world.model())?;
            extend(host.lua(), &runtime)?;
            for set_up in set_ups {
                set_up(host.lua())?;
            }
            mlua::Result::Ok(Arc::new(Engine { host: Arc::new(host), runtime }))
        };
        let engine = new_engine().map_err(|error| LuaError::new(&source.name(), error))?;

        let mut parts = Vec::new();
        for (kind, entity_type) in world.model().types.iter().enumerate() {
            for side in [BASE, CELL].into_iter().filter(|side| entity_type.parts[*side]) {
                parts.push(Part { kind, side, is_rust: world.has_behaviour(kind, side) });
            }
        }
        let loaded =
            LoadedScripts(Arc::new(Loaded { engine, source, parts, current: Mutex::default() }));
        loaded.load_within(loaded.read_files(), loaded.0.engine.host.vm.limits.max_handler_time)?;
        // A part with no script gets one too, as a reload may bring its hooks.
        for part in loaded.0.parts.iter().filter(|part| !part.is_rust) {
            world.script_behaviour(part.kind, part.side, loaded.0.engine.clone());
        }
        Ok(loaded)
    }
}

impl Source {
    fn read(&self) -> Files {
        match self {
            Self::Folder(path) => Files::read_folder(path),
            Self::Texts(files) => files.clone(),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Folder(path) => path.display().to_string(),
            Self::Texts(_) => "the scripts".into(),
        }
    }
}

impl LoadedScripts {
    /// Loads all files anew. If any has a fault, nothing changes. Call it between two ticks.
    ///
    /// Properties, timers and the scripts' own state live on, and a method that is waiting ends with
    /// its old code.
    pub fn reload(&self) -> Result<(), LuaError> {
        self.reload_from(self.read_files())
    }

    /// The state in which the scripts run.
    pub fn lua(&self) -> &Lua {
        self.0.engine.host.lua()
    }

    pub(crate) fn read_files(&self) -> Files {
        self.0.source.read()
    }

    pub(crate) fn reload_from(&self, files: Files) -> Result<(), LuaError> {
        self.load_within(files, self.0.engine.host.vm.limits.max_reload_time)
    }

    fn load_within(&self, files: Files, max_time: Duration) -> Result<(), LuaError> {
        let faults =
            self.0.engine.host.vm.loading_turn(max_time, || self.replace(&Arc::new(files)));
        self.verdict(faults)
    }

    /// Returns the faults. With any, it has changed nothing.
    fn replace(&self, files: &Arc<Files>) -> mlua::Result<Vec<String>> {
        let glue = &self.0.engine.runtime.glue().table;
        let state: Table = self.lua().globals().get::<Table>("xmldef")?.get("state")?;
        let restore_state: Function = glue.get::<Function>("snapshot")?.call(state)?;

        let checked = self.load_and_check(files);
        let (load, rebindings) = match checked {
            Ok((load, rebindings)) if load.faults.is_empty() => (load, rebindings),
            faulty => {
                self.0.engine.host.vm.upkeep.run(self.lua(), || restore_state.call::<()>(()))?;
                return Ok(faulty?.0.faults);
            }
        };
        glue.get::<Function>("adopt")?.call::<()>((load.scripts, load.implementations))?;
        for rebind in rebindings {
            rebind();
        }
        let mut current = self.0.current.lock();
        current.handlers = load.handlers;
        current.singletons = load.singletons;
        current.spaces = load.spaces;
        Ok(Vec::new())
    }

    fn load_and_check(&self, files: &Arc<Files>) -> mlua::Result<(Load, Vec<Rebinding>)> {
        let mut load = loading::load(&self.0.engine, files, &self.0.parts)?;
        let mut rebindings = Vec::new();
        // If the file itself is faulty, its bindings would all be missed.
        if load.handlers.is_some() || files.at("handlers").is_none() {
            for rebinder in &self.0.current.lock().rebinders {
                match self.check_handlers(rebinder, load.handlers.clone())? {
                    Ok(rebinding) => rebindings.push(rebinding),
                    Err(faults) => load.faults.extend(faults),
                }
            }
        }
        Ok((load, rebindings))
    }

    fn check_handlers(
        &self,
        rebinder: &Rebinder,
        module: Option<Table>,
    ) -> mlua::Result<Result<Rebinding, Vec<String>>> {
        let module = match module {
            Some(module) => mlua::Value::Table(module),
            None => self.lua().load("{ xmldef = { bindings = {} } }").eval()?,
        };
        let located = |faults: Vec<String>| {
            faults.iter().map(|fault| format!("handlers.lua: {fault}")).collect()
        };
        Ok(rebinder.check(module)?.map_err(located))
    }

    /// `rust`, and the handlers of `handlers.lua` for every other route. They follow each reload.
    pub(crate) fn router(&self, rust: Router) -> Result<Router, LuaError> {
        let host = &self.0.engine.host;
        let handlers = LuaHandlers::unbound(host.clone(), rust);
        let bind = || {
            let rebinder = Rebinder::new(&handlers);
            let mut current = self.0.current.lock();
            match self.check_handlers(&rebinder, current.handlers.clone())? {
                Ok(rebind) => rebind(),
                Err(faults) => return Ok(faults),
            }
            current.rebinders.push(rebinder);
            Ok(Vec::new())
        };
        self.verdict(host.vm.long_turn(bind))?;
        Ok(handlers.router())
    }

    /// The names of the spaces that `main.lua` declares.
    pub(crate) fn spaces(&self) -> Vec<String> {
        self.0.engine.host.vm.long_turn(|| self.0.current.lock().spaces.clone())
    }

    pub(crate) fn fill_space(&self, world: &mut World, name: &str, space: SpaceId) {
        self.0.engine.fill_space(world, name, space);
    }

    /// The kinds of the entities that `main.lua` lists.
    pub(crate) fn singletons(&self) -> Vec<usize> {
        self.0.engine.host.vm.long_turn(|| self.0.current.lock().singletons.clone())
    }

    /// Runs a function of `main.lua` in the open turn, if there is one of that name.
    pub(crate) fn run_main(&self, world: &mut World, name: &'static str, id: Option<EntityId>) {
        self.run_main_job(world, "run_main", name, id.map(|id| id.0));
    }

    /// Has the glue's `job` run a function of `main.lua` in the open turn, if there is one of that name.
    pub(crate) fn run_main_job(
        &self,
        world: &mut World,
        job: &str,
        name: &'static str,
        arguments: impl mlua::IntoLuaMulti,
    ) {
        self.0.engine.run_main(world, job, name, arguments);
    }

    /// An error of these scripts that has one fault.
    pub(crate) fn error(&self, fault: impl fmt::Display) -> LuaError {
        LuaError::new(&self.0.source.name(), fault)
    }

    fn verdict(&self, faults: mlua::Result<Vec<String>>) -> Result<(), LuaError> {
        let faults = faults.map_err(|error| self.error(error))?;
        if faults.is_empty() {
            Ok(())
        } else {
            Err(LuaError::with_faults(&self.0.source.name(), faults))
        }
    }
}

impl fmt::Debug for Scripts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scripts").field(&self.source.name()).finish()
    }
}

impl fmt::Debug for LoadedScripts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedScripts").field(&self.0.source.name()).finish()
    }
}
