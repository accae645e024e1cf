//! A live entity as a script sees it: properties as fields, and parts with methods.

use std::sync::Arc;

use mlua::{
    AnyUserData, Error, Function, IntoLua, IntoLuaMulti, Lua, MetaMethod, Result, UserData,
    UserDataMethods, Value,
};

use super::turn::Turn;
use crate::entity::{Audience, EntityId};

/// An entity, or one of its components.
#[derive(Clone)]
pub(super) struct LuaEntity {
    turn: Arc<Turn>,
    id: EntityId,
    kind: usize,
    /// What the names of a component's members start with, such as `combat.`.
    prefix: String,
}

/// What `entity.base`, `entity.own_client` and the like give.
struct LuaPart {
    entity: LuaEntity,
    /// `base`, `cell` or `client`.
    side: &'static str,
    audience: Option<Audience>,
}

impl LuaEntity {
    pub fn find(turn: &Arc<Turn>, id: EntityId) -> Result<Option<Self>> {
        let kind = turn.with_world(|world| world.kind_of(id))?;
        Ok(kind.map(|kind| Self { turn: turn.clone(), id, kind, prefix: String::new() }))
    }

    /// The schema's names come before ours.
    fn field(&self, lua: &Lua, key: &str) -> Result<Value> {
        let members = &self.turn.members;
        let name = format!("{}{key}", self.prefix);
        if members.entity_type(self.kind).property(&name).is_none() {
            if members.has_slot(self.kind, &name) {
                return Self { prefix: format!("{name}."), ..self.clone() }.into_lua(lua);
            }
            if let Some(part) = self.part(key) {
                return part.into_lua(lua);
            }
            if key == "id" {
                return self.id.0.into_lua(lua);
            }
        }
        self.turn.get(lua, self.id, members.property(self.kind, &name)?)
    }

    fn part(&self, key: &str) -> Option<LuaPart> {
        let (side, audience) = match key {
            "base" => ("base", None),
            "cell" => ("cell", None),
            "own_client" => ("client", Some(Audience::Owner)),
            "other_clients" => ("client", Some(Audience::Others)),
            "all_clients" => ("client", Some(Audience::All)),
            _ => return None,
        };
        Some(LuaPart { entity: self.clone(), side, audience })
    }

    fn assign(&self, key: &str, value: &Value) -> Result<()> {
        let property = self.turn.members.property(self.kind, &format!("{}{key}", self.prefix))?;
        self.turn.set(self.id, &property, value)
    }
}

impl UserData for LuaEntity {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods
            .add_meta_method(MetaMethod::Index, |lua, entity, key: String| entity.field(lua, &key));
        methods
            .add_meta_method(MetaMethod::NewIndex, |_, entity, (key, value): (String, Value)| {
                entity.assign(&key, &value)
            });
        methods.add_meta_method(MetaMethod::Eq, |_, entity, other: AnyUserData| {
            let other = other.borrow::<Self>();
            Ok(other.is_ok_and(|other| other.id == entity.id && other.prefix == entity.prefix))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, entity, ()| {
            Ok(format!("{} #{}", entity.turn.members.entity_type(entity.kind).name(), entity.id.0))
        });
    }
}

impl LuaPart {
    fn method(&self, lua: &Lua, key: &str) -> Result<Function> {
        let LuaEntity { turn, id, kind, prefix } = self.entity.clone();
        let name = format!("{prefix}{}.{key}", self.side);
        let method = turn.members.method(kind, &name)?;
        let audience = self.audience;
        lua.create_function(move |lua, (part, mut arguments): (Value, Value)| {
            if !part.is_userdata() {
                return Err(Error::runtime(format!("call `{name}` with a colon")));
            }
            if arguments.is_nil() {
                arguments = Value::Table(lua.create_table()?);
            }
            match audience {
                Some(audience) => {
                    turn.call_clients(id, &method, audience, &arguments)?.into_lua_multi(lua)
                }
                None => turn.call(lua, id, &method, &arguments),
            }
        })
    }
}

impl UserData for LuaPart {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, part, key: String| part.method(lua, &key));
    }
}
