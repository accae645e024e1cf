//! The world, lent to a Lua function for one turn.
//!
//! A container is read as a plain table. So that an edit of it is never lost, the turn keeps each such
//! table, and writes it back before any method runs and at its own end.

use std::mem;
use std::sync::Arc;

use mlua::{AnyUserData, Error, ExternalResult, IntoLuaMulti, Lua, MultiValue, Result, Value};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::members::{Members, Method, Property};
use crate::base::Limits;
use crate::dynamic::MessageType;
use crate::entity::{Audience, EntityError, EntityId, LocalAskError, UntypedEntity, World};
use crate::lua::decode_table;

/// The world's own bytes have passed its limits already.
const NO_LIMITS: Limits = Limits::DEFAULT.with_max_depth(u32::MAX).with_max_memory(usize::MAX);

pub(super) struct Turn {
    pub members: Arc<Members>,
    /// Scoped, so that a handle that outlives the turn finds no world.
    world: AnyUserData,
    containers: Mutex<Vec<Container>>,
}

/// The table that a script has got for a property.
struct Container {
    entity: EntityId,
    property: Property,
    table: Value,
    /// The table's bytes and the property's, when the two last agreed.
    table_bytes: Vec<u8>,
    property_bytes: Vec<u8>,
    /// Whether the property has changed by another way since.
    is_outdated: bool,
}

impl Turn {
    /// Gives `work` the world, in which a turn must be open.
    pub fn run<T>(
        lua: &Lua,
        members: Arc<Members>,
        world: &mut World,
        work: impl FnOnce(&Arc<Self>) -> Result<T>,
    ) -> Result<T> {
        lua.scope(|scope| {
            let world = scope.create_any_userdata_ref_mut(world)?;
            let turn = Arc::new(Self { members, world, containers: Mutex::default() });
            lua.set_app_data(turn.clone());
            let outcome = work(&turn);
            lua.remove_app_data::<Arc<Self>>();
            // A table may hold a handle, which would keep them both for ever.
            turn.take_containers();
            outcome
        })
    }

    pub fn current(lua: &Lua) -> Option<Arc<Self>> {
        Some(lua.app_data_ref::<Arc<Self>>()?.clone())
    }

    pub fn with_world<T>(&self, work: impl FnOnce(&mut World) -> T) -> Result<T> {
        let outcome = self.world.borrow_mut_scoped(work);
        outcome.map_err(|_| Error::runtime("an entity can be used only in the turn that gave it"))
    }

    fn with_entity<T>(
        &self,
        id: EntityId,
        work: impl FnOnce(&mut UntypedEntity<'_>) -> std::result::Result<T, EntityError>,
    ) -> Result<T> {
        self.with_world(|world| match world.untyped(id) {
            Some(mut entity) => work(&mut entity).into_lua_err(),
            None => Err(Error::runtime(format!("the entity {} has ended", id.0))),
        })?
    }

    pub fn get(&self, lua: &Lua, entity: EntityId, property: Property) -> Result<Value> {
        if let Some(table) = self.table_of(entity, &property) {
            return Ok(table);
        }
        let property_bytes = self.with_entity(entity, |live| live.get(property.position))?;
        let value = decode_table(lua, &property.value, &property_bytes, NO_LIMITS)?;
        if value.is_table() {
            let container = Container {
                entity,
                table: value.clone(),
                table_bytes: property.encode(&value)?,
                property,
                property_bytes,
                is_outdated: false,
            };
            self.containers.lock().push(container);
        }
        Ok(value)
    }

    /// Copies `value` into the property.
    pub fn set(&self, entity: EntityId, property: &Property, value: &Value) -> Result<()> {
        let bytes = property.encode(value)?;
        if let Some(table) = self.table_of(entity, property) {
            // It is the property's own table, which will be written back.
            if table == *value {
                return Ok(());
            }
            let table_bytes = property.encode(&table)?;
            let mut containers = self.containers.lock();
            if let Some(replaced) = containers.iter_mut().find(|each| each.is_of(entity, property))
            {
                replaced.table_bytes = table_bytes;
                replaced.is_outdated = true;
            }
        }
        self.with_entity(entity, |live| live.set(property.position, &bytes))
    }

    /// Runs a base or cell method now. Returns its response, or `nil` and its declared error.
    pub fn call(
        &self,
        lua: &Lua,
        entity: EntityId,
        method: &Method,
        arguments: &Value,
    ) -> Result<MultiValue> {
        let arguments = method.encode(arguments)?;
        self.write_back()?;
        let (sender, mut answer) = oneshot::channel();
        let hear = move |_: &mut World, outcome| _ = sender.send(outcome);
        self.with_entity(entity, |live| live.ask(method.position, &arguments, hear))?;
        self.with_world(World::run_calls_now)?;
        self.note_outdated();

        let decode = |ty: &Option<MessageType>, bytes: &[u8]| match ty {
            Some(ty) => decode_table(lua, ty, bytes, NO_LIMITS),
            None => Ok(Value::Boolean(true)),
        };
        let name = &method.name;
        match answer.try_recv() {
            Ok(Ok(response)) => decode(&method.response, &response)?.into_lua_multi(lua),
            Ok(Err(LocalAskError::Declared(error))) => {
                (Value::Nil, decode(&method.error, &error)?).into_lua_multi(lua)
            }
            Ok(Err(LocalAskError::Undelivered)) => Err(Error::runtime(format!(
                "`{name}` was not delivered: its part does not live, or has no behaviour"
            ))),
            Err(_) => {
                // The call may still wait, and must not run later if the script catches this.
                self.with_world(World::abort_turn)?;
                Err(Error::runtime(format!("`{name}` has failed, or was one call too many")))
            }
        }
    }

    pub fn call_clients(
        &self,
        entity: EntityId,
        method: &Method,
        audience: Audience,
        arguments: &Value,
    ) -> Result<()> {
        let arguments = method.encode(arguments)?;
        self.with_entity(entity, |live| live.call_clients(method.position, audience, &arguments))
    }

    /// Writes each table that the script has edited into its property.
    pub fn write_back(&self) -> Result<()> {
        let mut containers = self.take_containers();
        let outcome = containers.iter_mut().try_for_each(|container| self.write(container));
        self.containers.lock().append(&mut containers);
        outcome
    }

    fn write(&self, container: &mut Container) -> Result<()> {
        let bytes = container.property.encode(&container.table)?;
        if bytes == container.table_bytes {
            return Ok(());
        }
        if container.is_outdated {
            let name = &container.property.name;
            return Err(Error::runtime(format!(
                "`{name}` has changed since the edited table was read from it: read it again"
            )));
        }
        let position = container.property.position;
        container.property_bytes = self.with_entity(container.entity, |live| {
            live.set(position, &bytes)?;
            live.get(position)
        })?;
        container.table_bytes = bytes;
        Ok(())
    }

    fn note_outdated(&self) {
        let mut containers = self.take_containers();
        for container in containers.iter_mut().filter(|container| !container.is_outdated) {
            let position = container.property.position;
            let bytes = self.with_entity(container.entity, |live| live.get(position));
            container.is_outdated = !bytes.is_ok_and(|bytes| bytes == container.property_bytes);
        }
        self.containers.lock().append(&mut containers);
    }

    fn table_of(&self, entity: EntityId, property: &Property) -> Option<Value> {
        let containers = self.containers.lock();
        let container = containers.iter().find(|container| container.is_of(entity, property))?;
        Some(container.table.clone())
    }

    /// The lock must not be held while Lua allocates, as a `__gc` method could then ask for it.
    fn take_containers(&self) -> Vec<Container> {
        mem::take(&mut self.containers.lock())
    }
}

impl Container {
    fn is_of(&self, entity: EntityId, property: &Property) -> bool {
        !self.is_outdated && self.entity == entity && self.property.position == property.position
    }
}
