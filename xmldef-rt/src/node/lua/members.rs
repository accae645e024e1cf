//! From the names that a script uses to the positions and types of an entity's members.

use std::sync::Arc;

use mlua::{Error, ExternalResult, Result, Table, Value};

use crate::dynamic::{MessageType, ValueError, XmldefBodyCodec, suggestion};
use crate::entity::schema::Model;
use crate::entity::{EntityType, EntityValues};
use crate::lua::encode_table;
use crate::node::job::Assignment;

/// A schema's entities. Each is known by its `kind`, which is its place in the model.
pub(super) struct Members {
    model: Arc<Model>,
    codec: XmldefBodyCodec,
}

#[derive(Clone)]
pub(super) struct Property {
    /// Such as `Avatar.combat.hp`.
    pub name: String,
    pub position: usize,
    pub value: MessageType,
}

pub(super) struct Method {
    /// Such as `Avatar.base.buy`.
    pub name: String,
    pub position: usize,
    pub arguments: MessageType,
    pub response: Option<MessageType>,
    pub error: Option<MessageType>,
}

impl Members {
    pub fn new(model: Arc<Model>, codec: XmldefBodyCodec) -> Self {
        Self { model, codec }
    }

    pub fn entity_type(&self, kind: usize) -> &EntityType {
        &self.model.types[kind]
    }

    pub fn kind(&self, name: &str) -> Result<usize> {
        let kind = self.model.position_of(name);
        kind.filter(|kind| !self.entity_type(*kind).is_component).ok_or_else(|| {
            let hint = suggestion(name, self.model.types.iter().map(EntityType::name));
            Error::runtime(format!("the schema has no entity `{name}`{hint}"))
        })
    }

    /// `name` is such as `hp` or `combat.hp`.
    pub fn property(&self, kind: usize, name: &str) -> Result<Property> {
        let entity_type = self.entity_type(kind);
        let unknown = || {
            let hint = suggestion(name, entity_type.property_names());
            Error::runtime(format!("`{}` has no property `{name}`{hint}", entity_type.name()))
        };
        let position = entity_type.property(name).ok_or_else(unknown)?;
        let declared =
            self.declared_name(kind, entity_type.properties[position].address.holder, name);
        Ok(Property {
            name: format!("{}.{name}", entity_type.name()),
            position,
            value: self.codec.member_type(&declared).ok_or_else(unknown)?,
        })
    }

    /// `name` is such as `cell.say` or `combat.client.onHit`.
    pub fn method(&self, kind: usize, name: &str) -> Result<Method> {
        let entity_type = self.entity_type(kind);
        let unknown = || {
            let hint = suggestion(name, entity_type.method_names());
            Error::runtime(format!("`{}` has no method `{name}`{hint}", entity_type.name()))
        };
        let position = entity_type.method(name).ok_or_else(unknown)?;
        let declared = self.declared_name(kind, entity_type.methods[position].address.holder, name);
        Ok(Method {
            name: format!("{}.{name}", entity_type.name()),
            position,
            arguments: self.codec.member_type(&declared).ok_or_else(unknown)?,
            response: self.codec.member_reply_type(&declared),
            error: self.codec.member_error_type(&declared),
        })
    }

    pub fn has_slot(&self, kind: usize, name: &str) -> bool {
        self.model.part_named(kind, &format!("{name}.base")).is_ok()
            || self.model.part_named(kind, &format!("{name}.cell")).is_ok()
    }

    /// Reads a key, such as `{ name = "Ann" }`.
    pub fn key(&self, kind: usize, table: &Table) -> Result<Assignment> {
        let Ok([key]) = <[Assignment; 1]>::try_from(self.assignments(kind, table)?) else {
            let fault = "a key is a table with one unique property, such as `{ name = \"Ann\" }`";
            return Err(Error::runtime(fault));
        };
        Ok(key)
    }

    /// The values of a new entity: its `key`, what `table` has, and else the defaults.
    pub fn new_values(&self, kind: usize, key: &Assignment, table: &Table) -> Result<EntityValues> {
        let mut values =
            EntityValues { model: self.model.clone(), kind, values: self.model.new_values(kind) };
        for assignment in self.assignments(kind, table)?.iter().chain([key]) {
            values.set(assignment.position, &assignment.bytes).into_lua_err()?;
        }
        Ok(values)
    }

    fn assignments(&self, kind: usize, table: &Table) -> Result<Vec<Assignment>> {
        let mut assignments = Vec::new();
        for pair in table.pairs::<String, Value>() {
            let (name, value) = pair?;
            let property = self.property(kind, &name)?;
            let bytes = property.encode(&value)?;
            assignments.push(Assignment { position: property.position, bytes });
        }
        Ok(assignments)
    }

    /// The codec knows a component's member by the component's name, and not by its slot's.
    fn declared_name(&self, kind: usize, holder: usize, name: &str) -> String {
        let declarer = self.entity_type(self.entity_type(kind).holders[holder].kind).name();
        match name.split_once('.') {
            Some((_slot, member)) if holder > 0 => format!("{declarer}.{member}"),
            _ => format!("{declarer}.{name}"),
        }
    }
}

impl Property {
    pub fn encode(&self, value: &Value) -> Result<Vec<u8>> {
        encode_table(&self.value, value).map_err(|error| misfit(&self.name, &error))
    }
}

impl Method {
    pub fn encode(&self, arguments: &Value) -> Result<Vec<u8>> {
        encode_table(&self.arguments, arguments).map_err(|error| misfit(&self.name, &error))
    }
}

fn misfit(member: &str, error: &ValueError) -> Error {
    Error::runtime(format!("a value does not fit `{member}`: {error}"))
}
