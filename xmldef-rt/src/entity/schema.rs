//! The static tables that the generator writes.

use std::fmt;

use super::definition::Values;

/// What a world and its clients know of the entities. The generated `entities::SCHEMA` is one.
pub struct Schema {
    client_hash: &'static str,
    /// Whether an entity comes into view with the properties of all its detail levels.
    pub(crate) enters_whole: bool,
    /// In name order.
    pub(crate) kinds: &'static [Kind],
}

impl Schema {
    /// The hash that this schema's clients present in their hello.
    pub fn client_hash(&self) -> &'static str {
        self.client_hash
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.kinds.iter().map(|kind| kind.name)).finish()
    }
}

/// For the generated static.
pub const fn schema(
    client_hash: &'static str,
    enters_whole: bool,
    kinds: &'static [Kind],
) -> Schema {
    Schema { client_hash, enters_whole, kinds }
}

/// An entity or a component.
pub struct Kind {
    /// Its name.
    pub name: &'static str,
    /// Whether it lives only in slots.
    pub is_component: bool,
    /// Whether it has a base part, and a cell part.
    pub parts: [bool; 2],
    /// Makes a client's copy, if it has a client part.
    pub replica: Option<fn() -> Box<dyn Values>>,
    /// How far others see its position, yaw, pitch and roll change.
    pub volatile: [Option<f32>; 4],
    /// All of them.
    pub properties: &'static [Property],
    /// Those of each side.
    pub methods: [&'static [Method]; 3],
    /// Each one's name, and the position of its component's kind.
    pub slots: &'static [(&'static str, usize)],
}

/// For [`Kind::replica`].
pub fn replica<V: Values + Default>() -> Box<dyn Values> {
    Box::<V>::default()
}

/// Who sees a property.
pub struct Property {
    /// Its name.
    pub name: &'static str,
    /// The entity's own client.
    pub own: bool,
    /// Other clients.
    pub others: bool,
    /// The radius and the hysteresis of its detail level.
    pub level: Option<(f32, f32)>,
}

/// Who may call a method, or gets its calls.
pub struct Method {
    /// Its name.
    pub name: &'static str,
    /// Who may call it.
    pub callers: Callers,
    /// How near other clients must be.
    pub distance: Option<f32>,
}

/// The clients that may call a method.
#[derive(Clone, Copy, PartialEq)]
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
