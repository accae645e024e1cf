//! The types of all that scripts read and write, and the conversions of their values.

use std::sync::Arc;

use mlua::{Error, ExternalResult, Lua, Result, Table, Value};

use crate::base::Limits;
use crate::base::error::Located;
use crate::descriptor::ScalarKind;
use crate::dynamic::lone_number::LoneNumber;
use crate::dynamic::rules::{self, Measure};
use crate::dynamic::{MessageType, suggestion};
use crate::entity::schema::Model;
use crate::entity::{EntityType, EntityValues};
use crate::lua::bridge::{decode_table, encode_table};
use crate::serde::Token;

/// The world's own bytes have passed its limits already.
const NO_LIMITS: Limits = Limits::DEFAULT.with_max_depth(u32::MAX).with_max_memory(usize::MAX);

/// An entity is known by its `kind`, which is its position in the model.
pub(crate) struct Types {
    pub model: Arc<Model>,
    /// Lua knows a place by its position here.
    pub(super) places: Vec<Place>,
    /// By kind.
    pub(super) members: Vec<Members>,
}

/// The type of a property, a field, an item, a key or a method's message, with its rules.
pub(crate) struct Place(pub(super) MessageType);

/// By position in the entity's type.
#[derive(Default)]
pub(super) struct Members {
    pub properties: Vec<Member>,
    pub methods: Vec<Method>,
}

pub(super) struct Member {
    /// Such as `Avatar.combat.hp`, or `Avatar.base.buy`.
    pub path: String,
    pub place: usize,
}

pub(super) struct Method {
    pub arguments: Member,
    pub response: Option<usize>,
    pub error: Option<usize>,
}

impl Types {
    /// The kind of the entity called `name`.
    pub fn kind(&self, name: &str) -> Result<usize> {
        let kind = self.model.position_of(name);
        kind.filter(|kind| !self.model.types[*kind].is_component)
            .ok_or_else(|| self.no_entity(name))
    }

    /// Checks that some entity is, or extends, the one called `name`.
    pub fn check_family(&self, name: &str) -> Result<()> {
        let is_known = self.model.types.iter().any(|entity_type| entity_type.is_a(name));
        if is_known { Ok(()) } else { Err(self.no_entity(name)) }
    }

    fn no_entity(&self, name: &str) -> Error {
        let hint = suggestion(name, self.model.types.iter().map(EntityType::name));
        Error::runtime(format!("the schema has no entity `{name}`{hint}"))
    }

    /// The position of the property called `name`, such as `hp` or `combat.hp`.
    pub fn position(&self, kind: usize, name: &str) -> Result<usize> {
        let entity_type = &self.model.types[kind];
        entity_type.property(name).ok_or_else(|| {
            let hint = suggestion(name, entity_type.property_names());
            Error::runtime(format!("`{}` has no property `{name}`{hint}", entity_type.name()))
        })
    }

    #[inline]
    pub fn property(&self, kind: usize, position: usize) -> &Place {
        &self.places[self.members[kind].properties[position].place]
    }

    /// The bytes of a value of a property, whatever its rules say.
    pub fn encode_property(&self, kind: usize, position: usize, value: &Value) -> Result<Vec<u8>> {
        let property = &self.members[kind].properties[position];
        self.places[property.place].encode(value, &property.path)
    }

    /// The bytes of a value of a property, which must keep its rules.
    pub fn check_property(&self, kind: usize, position: usize, value: &Value) -> Result<Vec<u8>> {
        let property = &self.members[kind].properties[position];
        self.places[property.place].check(value, &property.path)
    }

    pub fn encode_arguments(&self, kind: usize, position: usize, table: &Value) -> Result<Vec<u8>> {
        let arguments = &self.members[kind].methods[position].arguments;
        self.places[arguments.place].encode(table, &arguments.path)
    }

    /// The values of a new entity: those that `assignments` has by position, and else the defaults.
    pub fn new_values(&self, kind: usize, assignments: &Table) -> Result<EntityValues> {
        let mut values =
            EntityValues { model: self.model.clone(), kind, values: self.model.new_values(kind) };
        for pair in assignments.pairs::<usize, Value>() {
            let (position, value) = pair?;
            values.set(position, &self.check_property(kind, position, &value)?).into_lua_err()?;
        }
        Ok(values)
    }
}

impl Place {
    pub fn decode(&self, lua: &Lua, bytes: &[u8]) -> Result<Value> {
        decode_table(lua, &self.0, bytes, NO_LIMITS)
    }

    /// Encodes a value. An error names the place by `path`.
    pub(super) fn encode(&self, value: &Value, path: &str) -> Result<Vec<u8>> {
        encode_table(&self.0, value).map_err(|error| self.fault(error, path))
    }

    /// Encodes a value that must keep the rules of the place, and of all inside it.
    pub(super) fn check(&self, value: &Value, path: &str) -> Result<Vec<u8>> {
        let bytes = self.encode(value, path)?;
        let message = self.0.decode(&bytes).map_err(|error| self.fault(error, path))?;
        message.validate().map_err(|error| self.fault(error, path))?;
        Ok(bytes)
    }

    /// Checks that a list or a map may have so many items.
    pub(super) fn check_size(&self, size: usize, path: &str) -> Result<()> {
        let Some(field) = self.0.plan().wrapped() else { return Ok(()) };
        rules::check(field, Measure::Size(size)).map_err(|error| self.fault(error, path))
    }

    /// The bits of a boolean or a number that is right for this place, and the value as it will read.
    ///
    /// It allocates nothing, where [`check`](Self::check) would build a message. That decides on all else.
    #[inline]
    pub(super) fn accept_number(&self, value: &Value) -> Option<(LoneNumber<'_>, Value)> {
        let mut lone = self.0.zero_number().filter(|lone| lone.number.items.is_none())?;
        let number = lone.number;
        let accepted = if number.kind == ScalarKind::Bool {
            lone.bits = value.as_boolean()?.into();
            value.clone()
        } else if number.kind.is_float() {
            let float = value.as_number().or_else(|| Some(value.as_integer()? as f64))?;
            lone.bits = number.float_bits(float)?;
            Value::Number(number.float(lone.bits))
        } else {
            let whole = || Token::Float(value.as_number()?).integer();
            let integer = value.as_integer().or_else(whole)?;
            lone.bits = number.checked_bits(integer.into()).ok()?;
            Value::Integer(integer)
        };
        lone.validate().ok()?;
        Some((lone, accepted))
    }

    /// Puts `path` where the error has the name of the type.
    fn fault(&self, mut error: impl Located + std::fmt::Display, path: &str) -> Error {
        let full_path = error.path_mut();
        let inside = full_path.strip_prefix(self.0.full_name()).unwrap_or(full_path);
        *full_path = inside.trim_start_matches('.').to_owned();
        Error::runtime(error.within(path))
    }
}
