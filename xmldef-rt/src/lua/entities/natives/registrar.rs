//! The three tables of natives.

use std::sync::Arc;

use mlua::{Error, FromLua, FromLuaMulti, IntoLuaMulti, Lua, Result, Table, Value};

use crate::lua::entities::runtime::Runtime;

/// What a module of the glue gets as `native`.
pub(crate) struct Natives<'a> {
    lua: &'a Lua,
    runtime: &'a Arc<Runtime>,
    pub table: Table,
    entity_functions: Table,
    xmldef: Table,
}

/// An argument that must be a boolean. `nil` could mean either "yes, by default" or "no".
pub(crate) struct Switch(pub bool);

impl FromLua for Switch {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let wrong =
            || Error::runtime(format!("expected `true` or `false`, found {}", value.type_name()));
        value.as_boolean().map(Self).ok_or_else(wrong)
    }
}

impl<'a> Natives<'a> {
    pub fn new(lua: &'a Lua, runtime: &'a Arc<Runtime>) -> Result<Self> {
        let table = lua.create_table()?;
        let entity_functions = lua.create_table()?;
        table.set("entity_functions", &entity_functions)?;
        Ok(Self { lua, runtime, table, entity_functions, xmldef: lua.globals().get("xmldef")? })
    }

    /// Adds a function that only the glue calls.
    pub fn for_glue<Arguments: FromLuaMulti, Returned: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &Runtime, Arguments) -> Result<Returned> + Send + 'static,
    ) -> Result<()> {
        self.add(&self.table, name, function)
    }

    /// Adds a function of each handle. It gets the entity's id in place of the handle.
    pub fn for_entities<Arguments: FromLuaMulti, Returned: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &Runtime, Arguments) -> Result<Returned> + Send + 'static,
    ) -> Result<()> {
        self.add(&self.entity_functions, name, function)
    }

    /// Adds a function of the table `xmldef`.
    pub fn for_scripts<Arguments: FromLuaMulti, Returned: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &Runtime, Arguments) -> Result<Returned> + Send + 'static,
    ) -> Result<()> {
        self.add(&self.xmldef, name, function)
    }

    fn add<Arguments: FromLuaMulti, Returned: IntoLuaMulti>(
        &self,
        table: &Table,
        name: &str,
        function: impl Fn(&Lua, &Runtime, Arguments) -> Result<Returned> + Send + 'static,
    ) -> Result<()> {
        let runtime = self.runtime.clone();
        let call = move |lua: &Lua, arguments| function(lua, &runtime, arguments);
        table.set(name, self.lua.create_function(call)?)
    }
}
