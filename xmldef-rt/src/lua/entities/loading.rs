//! One load of all scripts: runs them, binds them to parts, and lists every fault.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::{Error, Function, Lua, MultiValue, Result, Table, Value};
use parking_lot::Mutex;

use super::classes::{HOOKS, function_name, short_name};
use super::faults::{functions_of, meant_hook, place_of};
use super::files::{File, Files};
use super::tasks::Engine;
use crate::descriptor::Definition;
use crate::descriptor::suggest::closest;
use crate::dynamic::suggestion;
use crate::entity::EntityType;
use crate::entity::side::{self, BASE, CELL};

const MAIN_HOOKS: [&str; 8] = [
    "started",
    "place",
    "global_data_set",
    "global_data_deleted",
    "base_app_data_set",
    "base_app_data_deleted",
    "cell_app_data_set",
    "cell_app_data_deleted",
];

/// What a module that `implementedBy` names must have.
const CONVERSIONS: [&str; 3] = ["createObjFromDict", "getDictFromObj", "isSameType"];

/// A side of an entity or a component.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub kind: usize,
    pub side: usize,
    pub is_rust: bool,
}

/// Scripts that have been run. They may be used only if they have no faults.
pub(super) struct Load {
    /// What `glue/tasks.lua` calls `Scripts`.
    pub scripts: Table,
    pub implementations: Table,
    /// What `handlers.lua` has returned, if there is one.
    pub handlers: Option<Table>,
    pub singletons: Vec<usize>,
    pub spaces: Vec<String>,
    pub faults: Vec<String>,
}

struct Loader<'a> {
    engine: &'a Engine,
    lua: &'a Lua,
    files: &'a Files,
    require: Function,
    /// The names of the files that have been run.
    required: Arc<Mutex<BTreeSet<String>>>,
    /// What each file that the host has asked for has returned, by its name. A faulty one has `None`.
    tables: BTreeMap<String, Option<Table>>,
    faults: Vec<String>,
}

/// Call it inside a turn.
pub(super) fn load(engine: &Engine, files: &Arc<Files>, parts: &[Part]) -> Result<Load> {
    let mut loader = Loader::new(engine, files)?;
    loader.check_syntax();

    let scripts = loader.lua.create_table()?;
    scripts.set("parts", loader.load_parts(parts)?)?;
    let (main, singletons) = loader.load_main()?;
    let spaces = loader.load_spaces(&main);
    scripts.set("main", main)?;
    let implementations = loader.load_implementations()?;
    let handlers = files.at("handlers").and_then(|file| loader.table_of(file));
    loader.find_strays(parts);
    Ok(Load { scripts, implementations, handlers, singletons, spaces, faults: loader.faults })
}

impl<'a> Loader<'a> {
    fn new(engine: &'a Engine, files: &'a Arc<Files>) -> Result<Self> {
        let lua = engine.host.lua();
        let required = Arc::new(Mutex::new(BTreeSet::new()));
        let read_module = {
            let files = files.clone();
            let required = required.clone();
            move |_: &Lua, module: String| {
                // The loader asks for a file by its own name, which may have a dot that is no slash.
                let file = module.strip_prefix('@').and_then(|key| files.at(key));
                let Some(file) = file.or_else(|| files.module(&module)) else {
                    return Ok((None, None));
                };
                required.lock().insert(file.name.clone());
                match &file.source {
                    Some(source) => Ok((Some(file.name.clone()), Some(source.clone()))),
                    None => Err(Error::runtime(format!("{}: it cannot be read", file.name))),
                }
            }
        };
        let require = engine.host.vm.new_require(lua.create_function(read_module)?)?;
        let faults = files.faults.clone();
        Ok(Self { engine, lua, files, require, required, tables: BTreeMap::new(), faults })
    }

    fn add_fault(&mut self, fault: String) {
        // A faulty module fails each script that requires it.
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    /// A module that is first required inside a method must not fail then.
    fn check_syntax(&mut self) {
        for file in self.files.by_key.values() {
            let Some(source) = &file.source else { continue };
            let chunk = self.lua.load(source).set_name(format!("@{}", file.name));
            if let Err(error) = chunk.set_mode(mlua::chunk::ChunkMode::Text).into_function() {
                self.add_fault(fault_of(&error, file));
            }
        }
    }

    /// The table that a file returns, unless it has a fault.
    fn table_of(&mut self, file: &File) -> Option<Table> {
        if let Some(table) = self.tables.get(&file.name) {
            return table.clone();
        }
        file.source.as_ref()?;
        let path = &file.name[..file.name.len() - ".lua".len()];
        let table = match self.require.call(format!("@{path}")) {
            Ok(Value::Table(table)) => Some(table),
            Ok(_) => {
                self.add_fault(format!("{}: it must end by returning its table", file.end()));
                None
            }
            Err(error) => {
                self.add_fault(fault_of(&error, file));
                None
            }
        };
        self.tables.insert(file.name.clone(), table.clone());
        table
    }

    fn entity_type(&self, kind: usize) -> &'a EntityType {
        &self.engine.runtime.types.model.types[kind]
    }

    /// The paths at which a part's script and those of its ancestors would be, its own first.
    fn lineage(&self, part: Part) -> Vec<String> {
        let entity_type = self.entity_type(part.kind);
        let side = side::NAMES[part.side];
        let folder = if entity_type.is_component { "/components" } else { "" };
        let ancestors = entity_type.ancestors.iter().map(String::as_str);
        let names = [entity_type.name()].into_iter().chain(ancestors);
        names.map(|name| format!("{side}{folder}/{name}")).collect()
    }

    /// The scripts by kind and side.
    fn load_parts(&mut self, parts: &[Part]) -> Result<Table> {
        let by_kind = self.lua.create_table()?;
        for part in parts {
            let Some(script) = self.load_part(*part)? else { continue };
            if !by_kind.contains_key(part.kind)? {
                by_kind.set(part.kind, self.lua.create_table()?)?;
            }
            by_kind.get::<Table>(part.kind)?.set(side::NAMES[part.side], script)?;
        }
        Ok(by_kind)
    }

    fn load_part(&mut self, part: Part) -> Result<Option<Table>> {
        let paths = self.lineage(part);
        if part.is_rust {
            if let Some(file) = self.files.at(&paths[0]) {
                let name = self.part_name(part);
                self.add_fault(format!("{}:1: `{name}` has a Rust behaviour too", file.name));
            }
            return Ok(None);
        }
        let files = Vec::from_iter(paths.iter().filter_map(|path| self.files.at(path)));
        let Some(nearest) = files.first() else {
            self.need_no_script(part, &paths[0]);
            return Ok(None);
        };

        let mut scripts = Vec::<Table>::new();
        for file in files.iter().rev() {
            let Some(script) = self.table_of(file) else { continue };
            self.check_hooks(&script, file, &HOOKS);
            // So that `Unit.created(self)` also finds what `Unit` has inherited.
            if let Some(parent) = scripts.first()
                && script.metatable().is_none()
                && !scripts.contains(&script)
            {
                script.set_metatable(Some(self.lua.create_table_from([("__index", parent)])?))?;
            }
            scripts.insert(0, script);
        }
        if scripts.len() < files.len() {
            return Ok(None);
        }
        let script = match &scripts[..] {
            [only] => only.clone(),
            _ => {
                let extend: Function = self.engine.runtime.glue().table.get("extend")?;
                extend.call(MultiValue::from_iter(scripts.iter().cloned().map(Value::Table)))?
            }
        };
        self.check_methods(part, &script, &scripts[0], nearest)?;
        Ok(Some(script))
    }

    fn part_name(&self, part: Part) -> String {
        format!("{}.{}", self.entity_type(part.kind).name(), side::NAMES[part.side])
    }

    /// The names of the functions that a part's methods need.
    fn function_names(&self, part: Part) -> Vec<String> {
        let methods = self.entity_type(part.kind).methods.iter();
        let own = methods.filter(|each| each.address.holder == 0 && each.address.side == part.side);
        own.map(|method| function_name(short_name(&method.name))).collect()
    }

    fn need_no_script(&mut self, part: Part, path: &str) {
        let names = self.function_names(part);
        if !names.is_empty() {
            self.add_fault(format!(
                "{path}.lua: there is no such file, and `{}` has no Rust behaviour, but it declares `{}`",
                self.part_name(part),
                names.join("`, `")
            ));
        }
    }

    /// `script` has all that the part inherits, and `own` is the table of the nearest `file`.
    fn check_methods(
        &mut self,
        part: Part,
        script: &Table,
        own: &Table,
        file: &File,
    ) -> Result<()> {
        let names = self.function_names(part);
        let mut others = functions_of(own);
        others.retain(|(name, _)| !names.contains(name));
        for name in &names {
            if script.get::<Value>(&**name)?.is_function() {
                continue;
            }
            let missing =
                format!("`{}.{name}` is declared, but has no function", self.part_name(part));
            let nearest = closest(name, others.iter().map(|(other, _)| &**other));
            match others.iter().find(|(other, _)| Some(&**other) == nearest) {
                Some((other, function)) => self.add_fault(format!(
                    "{}: {missing}; is `{other}` meant to be it?",
                    place_of(function, file)
                )),
                None => self.add_fault(format!("{}: {missing}", file.end())),
            }
        }
        Ok(())
    }

    fn check_hooks(&mut self, script: &Table, file: &File, hooks: &[&'static str]) {
        let types = &self.engine.runtime.types.model.types;
        for (name, function) in functions_of(script) {
            let mut methods = types.iter().flat_map(EntityType::method_names);
            if let Some(hook) = meant_hook(&name, hooks, self.files)
                && !methods.any(|method| function_name(short_name(method)) == name)
            {
                self.add_fault(format!(
                    "{}: `{name}` is no hook, and nothing calls it; did you mean `{hook}`?",
                    place_of(&function, file)
                ));
            }
        }
        for hook in hooks {
            let value: Value = script.raw_get(*hook).unwrap_or_default();
            if !value.is_nil() && !value.is_function() {
                let found = value.type_name();
                self.add_fault(format!(
                    "{}: the hook `{hook}` is no function, but of the type {found}",
                    file.end()
                ));
            }
        }
    }

    /// The table of `main.lua`, and the kinds of its singletons.
    fn load_main(&mut self) -> Result<(Table, Vec<usize>)> {
        let file = self.files.at("main");
        let Some((file, main)) = file.and_then(|file| Some((file, self.table_of(file)?))) else {
            return Ok((self.lua.create_table()?, Vec::new()));
        };
        self.check_hooks(&main, file, &MAIN_HOOKS);
        for (key, _) in main.pairs::<String, Value>().flatten() {
            if let Some(meant) = closest(&key, ["singletons", "spaces"])
                && key != meant
                && !MAIN_HOOKS.contains(&&*key)
            {
                let fault = format!("`{key}` means nothing here; did you mean `{meant}`?");
                self.add_fault(format!("{}: {fault}", file.end()));
            }
        }
        let names = main.get::<Option<Vec<String>>>("singletons").unwrap_or_else(|_| {
            self.add_fault(format!("{}: `singletons` is a list of entities' names", file.end()));
            None
        });
        let mut singletons = Vec::new();
        for name in names.unwrap_or_default() {
            match self.engine.runtime.types.kind(&name) {
                Ok(kind) => singletons.push(kind),
                Err(error) => self.add_fault(format!("{}: {}", file.end(), message_of(&error))),
            }
        }
        Ok((main, singletons))
    }

    /// The names in `main.spaces`, sorted.
    fn load_spaces(&mut self, main: &Table) -> Vec<String> {
        let Some(file) = self.files.at("main") else { return Vec::new() };
        let declared = main.get::<Option<BTreeMap<String, Function>>>("spaces");
        let declared = declared.unwrap_or_else(|_| {
            let fault =
                "`spaces` has a function for each name, such as `{ town = function(space) end }`";
            self.add_fault(format!("{}: {fault}", file.end()));
            None
        });
        declared.unwrap_or_default().into_keys().collect()
    }

    /// The tables that `implementedBy` names, by that name.
    fn load_implementations(&mut self) -> Result<Table> {
        let implementations = self.lua.create_table()?;
        for ty in &self.engine.host.codec.registry().descriptor().types {
            if let Definition::Struct(definition) = &ty.definition
                && let Some(name) = &definition.implemented_by
            {
                implementations.set(&**name, self.load_implementation(name)?)?;
            }
        }
        Ok(implementations)
    }

    fn load_implementation(&mut self, name: &str) -> Result<Option<Table>> {
        let (module, field) = match name.rsplit_once('.') {
            Some((module, field)) if self.files.module(name).is_none() => (module, Some(field)),
            _ => (name, None),
        };
        let Some(file) = self.files.module(module) else { return Ok(None) };
        let Some(mut table) = self.table_of(file) else { return Ok(None) };
        if let Some(field) = field {
            let Value::Table(inner) = table.get(field)? else {
                let fault = format!("`implementedBy` names `{name}`, but there is no `{field}`");
                self.add_fault(format!("{}: {fault}", file.end()));
                return Ok(None);
            };
            table = inner;
        }
        for conversion in CONVERSIONS {
            if !table.get::<Value>(conversion)?.is_function() {
                self.add_fault(format!("{}: `{name}` has no function `{conversion}`", file.end()));
            }
        }
        Ok(Some(table))
    }

    /// Finds the files that stand where a part's script would, and are neither one nor a module.
    fn find_strays(&mut self, parts: &[Part]) {
        let paths = BTreeSet::from_iter(parts.iter().flat_map(|part| self.lineage(*part)));
        let keys = BTreeSet::from_iter(paths.iter().map(|path| path.to_lowercase()));
        let required = self.required.lock().clone();
        for (key, file) in &self.files.by_key {
            let Some((folder, name)) = key.rsplit_once('/') else { continue };
            let side = folder.strip_suffix("/components").unwrap_or(folder);
            let is_for_parts = [side::NAMES[BASE], side::NAMES[CELL], "components"].contains(&side);
            if !is_for_parts || keys.contains(key) || required.contains(&file.name) {
                continue;
            }
            let is_namesake = |path: &&String| path.to_lowercase().ends_with(&format!("/{name}"));
            let hint = match paths.iter().find(is_namesake) {
                Some(path) => format!("; did you mean `{path}`?"),
                None => suggestion(key, paths.iter().map(String::as_str)),
            };
            self.add_fault(format!(
                "{}:1: the schema has no such part, and no script requires it as it loads{hint}",
                file.name
            ));
        }
    }
}

/// An error's own words, with no traceback.
fn message_of(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => message_of(cause),
        Error::SyntaxError { message, .. } | Error::RuntimeError(message) => {
            message.split("\nstack traceback:").next().unwrap_or(message).into()
        }
        other => other.to_string(),
    }
}

/// The fault of a file that could not be run, which starts with a file and a line.
fn fault_of(error: &Error, file: &File) -> String {
    let message = message_of(error);
    let is_script = |place: &str| place.to_lowercase().ends_with(".lua");
    if message.split_once(':').is_some_and(|(place, _)| is_script(place)) {
        return message;
    }
    let text = error.to_string();
    let traceback = text.split_once("stack traceback:").map_or("", |(_, traceback)| traceback);
    let mut frames = traceback.lines().filter_map(|frame| frame.trim().split_once(": "));
    let frame = frames.find(|(place, _)| place.split(':').next().is_some_and(is_script));
    format!("{}: {message}", frame.map_or(&*file.name, |(place, _)| place))
}
