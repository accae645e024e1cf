//! The tables from which a schema is built. Generated code has them as constants.

use super::codec::{CallReader, ReadCall, TypeCodec, read_typed_call};
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::side;
use crate::entity::values::Values;
use crate::message::Member;

/// An entity or a component.
pub struct Kind<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether it lives only in slots.
    pub is_component: bool,
    /// The names of what it extends.
    pub ancestors: &'a [&'a str],
    /// Whether it comes into view with the properties of all its detail levels.
    pub enters_whole: bool,
    /// Whether it has a base part, a cell part and a client part.
    pub parts: [bool; 3],
    /// How far others see its position, yaw, pitch and roll change.
    pub volatile: [Option<f32>; 4],
    /// The properties of all its parts.
    pub properties: &'a [Property<'a>],
    /// The methods of each part.
    pub methods: [&'a [Method<'a>]; 3],
    /// Each slot's name, and the position of its component among the kinds.
    pub slots: &'a [(&'a str, usize)],
}

/// Who sees a property.
pub struct Property<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether the entity's own client does.
    pub own: bool,
    /// Whether other clients do.
    pub others: bool,
    /// The radius and the hysteresis of its detail level.
    pub level: Option<(f32, f32)>,
    /// Whether a change must pass `<validate>` rules.
    pub has_rules: bool,
}

/// A property with no detail level and no rules.
pub const fn property(name: &str, own: bool, others: bool) -> Property<'_> {
    Property { name, own, others, level: None, has_rules: false }
}

/// Who may call a method, or gets its calls.
pub struct Method<'a> {
    /// Its name.
    pub name: &'a str,
    /// Who may call it.
    pub callers: Callers,
    /// How near other clients must be.
    pub distance: Option<f32>,
    /// Whether it has a `response`.
    pub answers: bool,
    /// Whether a call of it takes effect exactly once.
    pub is_durable: bool,
    /// How often one client may call it.
    pub per_second: Option<u32>,
    /// The ancestor that declares it, whose heirs share its rate. It may be left out if there is no rate.
    pub inherited_from: Option<&'a str>,
}

/// A method with no distance, no response and no rate.
pub const fn method(name: &str, callers: Callers) -> Method<'_> {
    Method {
        name,
        callers,
        distance: None,
        answers: false,
        is_durable: false,
        per_second: None,
        inherited_from: None,
    }
}

/// The clients that may call a method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callers {
    /// No client.
    Servers,
    /// No client, though the method has a number: the engine takes it for an exposed one.
    Closed,
    /// The entity's own client.
    Owner,
    /// The entity's own client if the entity has a base part or an owner, and else each viewer.
    OwnerOrViewers,
    /// Each client that has it in view.
    Viewers,
}

/// The generated Rust types of a [`Kind`].
#[derive(Clone, Copy)]
pub struct RustTypes {
    /// The server's struct's [`Definition::TYPE_FINGERPRINT`](crate::entity::Definition).
    pub fingerprint: u64,
    /// Makes the server's struct.
    pub values: fn() -> Box<dyn Values>,
    /// Makes a client's copy, if there is a client part.
    pub replica: Option<fn() -> Box<dyn Values>>,
    /// Decodes the calls of each part.
    pub calls: [Option<CallReader>; 3],
}

/// For [`RustTypes::values`] and [`RustTypes::replica`].
pub fn values<V: Values + Default>() -> Box<dyn Values> {
    Box::<V>::default()
}

/// For [`RustTypes::calls`].
pub const fn calls<Call: Member>() -> Option<CallReader> {
    Some(read_typed_call::<Call>)
}

impl TypeCodec for RustTypes {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn new_values(&self) -> Box<dyn Values> {
        (self.values)()
    }

    fn new_replica(&self) -> Option<Box<dyn Values>> {
        self.replica.map(|make| make())
    }

    fn read_call(
        &self,
        side: usize,
        position: usize,
        bytes: &[u8],
        limits: Limits,
    ) -> Result<ReadCall, EntityError> {
        match self.calls[side] {
            Some(read) => read(position, bytes, limits),
            None => Err(EntityError::Unknown(format!("{} part", side::NAMES[side]))),
        }
    }
}
