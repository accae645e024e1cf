//! Entities and components: their properties, their methods and their engine's ids.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Field, is_default};
use crate::plain::EngineIds;

/// The entities that modules declare, and those of a project's `entities.xml` and `.def` files.
///
/// The types of `.def` files are in [`Entities::MODULE`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Entities {
    /// The engine whose definitions are among them.
    pub dialect: Dialect,
    /// Entities and components, in name order.
    pub definitions: Vec<Entity>,
    /// `arrayCounts="int32"`: the engine writes an array's count in four bytes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wide_counts: bool,
    /// The engine's own tables, as `xmldef ids --json` prints them. With no engine they are an empty
    /// object. The client profile has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub engine_tables: Option<Value>,
    /// The entities whose stored rows are given up with `<Retired>` or `<reserved>`: sorted, as the
    /// XML spells them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired: Vec<String>,
}

impl Entities {
    /// The name of the module that holds the entities' types.
    pub const MODULE: &'static str = "entities";

    /// The entity or component called `name`.
    pub fn find(&self, name: &str) -> Option<&Entity> {
        let found = self.definitions.binary_search_by(|entity| (*entity.name).cmp(name));
        found.ok().map(|at| &self.definitions[at])
    }

    /// Whether `entity` comes into a client's view with the properties of all its detail levels.
    pub fn enters_whole(&self, entity: &Entity) -> bool {
        !entity.is_native && self.dialect == Dialect::KbEngine
    }

    /// Whether the entities are cut down to what clients may know.
    pub fn is_client_profile(&self) -> bool {
        self.engine_tables.is_none()
    }
}

/// An engine whose definitions xmldef reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// KBEngine 2.5.
    #[default]
    KbEngine,
    /// BigWorld 14.4.
    BigWorld,
    /// No engine: every entity is [native](Entity::is_native).
    Native,
}

/// An entity or a component, with all that it inherits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Entity {
    /// An identifier.
    pub name: String,
    /// Its name in the XML, if that could not be its name in code.
    #[serde(skip_serializing_if = "is_default")]
    pub spelling: Option<String>,
    /// Whether it lives only in the slots of entities.
    #[serde(skip_serializing_if = "is_default")]
    pub is_component: bool,
    /// Whether a module declares it, and no `.def` file. It then has no engine's ids or encoding.
    #[serde(skip_serializing_if = "is_default")]
    pub is_native: bool,
    /// What a native one `extends`, the nearest first. An abstract one has no entry of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub ancestors: Vec<String>,
    /// The `.def` file that is its `<Parent>`, then the parent of that one, and so on. No hash covers it.
    #[serde(skip_serializing_if = "is_default")]
    pub parent_files: Vec<String>,
    /// Where it has a part.
    pub sides: Vec<Side>,
    /// In the engine's order or, in the client profile, in name order.
    pub properties: Vec<Property>,
    /// Its methods of all sides, in the engine's order or, in the client profile, by side and name.
    pub methods: Vec<EntityMethod>,
    /// Its components, in the engine's order or, in the client profile, in name order.
    #[serde(skip_serializing_if = "is_default")]
    pub slots: Vec<Slot>,
    /// How far other clients see its position, yaw, pitch and roll change. `None` is not at all.
    #[serde(skip_serializing_if = "is_default")]
    pub volatile: [Option<f32>; 4],
    /// KBEngine's utype, or BigWorld's type id.
    #[serde(skip_serializing_if = "is_default")]
    pub engine_id: Option<u16>,
    /// Each `<RenamedFrom>`.
    #[serde(skip_serializing_if = "is_default")]
    pub renamed_from: Vec<String>,
    /// The properties and slots whose stored values are given up with `<Retired>` or `<reserved>`,
    /// here or in a parent or an interface: sorted, as the XML spells them.
    #[serde(skip_serializing_if = "is_default")]
    pub retired: Vec<String>,
    /// The schema's `doc` text.
    #[serde(skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

impl Entity {
    /// Whether it has a part on `side`.
    pub fn has(&self, side: Side) -> bool {
        self.sides.contains(&side)
    }

    /// What it `extends`, or its parents' `.def` files, the nearest first.
    pub fn lineage(&self) -> impl Iterator<Item = &str> {
        self.ancestors.iter().chain(&self.parent_files).map(String::as_str)
    }

    /// Whether `method`, one of its own, has a `response`. An engine's `ReturnValues` reach no client.
    pub fn answers(&self, method: &EntityMethod) -> bool {
        self.is_native && method.returns_type_id.is_some()
    }
}

/// Where a part of an entity lives.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// On the server, outside any space.
    #[default]
    Base,
    /// On the server, in a space.
    Cell,
    /// On clients.
    Client,
}

impl Side {
    /// The base, the cell and the client, in that order.
    pub const ALL: [Self; 3] = [Self::Base, Self::Cell, Self::Client];

    /// `base`, `cell` or `client`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Cell => "cell",
            Self::Client => "client",
        }
    }
}

/// A `<property>`, or a child of `<Properties>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Property {
    /// Its name, type and initial value. It is encoded as field 1 of a message.
    pub field: Field,
    /// The part that holds it. The client profile says [`Side::Client`].
    pub side: Side,
    /// Whether the entity's own client sees it.
    #[serde(skip_serializing_if = "is_default")]
    pub own_client: bool,
    /// Whether other clients see it.
    #[serde(skip_serializing_if = "is_default")]
    pub other_clients: bool,
    /// How near other clients must be to see it change.
    #[serde(skip_serializing_if = "is_default")]
    pub detail_level: Option<DetailLevel>,
    /// How it is stored, if it is `Persistent`.
    #[serde(skip_serializing_if = "is_default")]
    pub storage: Option<Storage>,
    /// `ignoreCase="true"`: its index takes texts that differ only in letter case for one.
    #[serde(skip_serializing_if = "is_default")]
    pub ignore_case: bool,
    /// The engine's numbers for it.
    #[serde(skip_serializing_if = "is_default")]
    pub engine_ids: Option<EngineIds>,
}

impl Property {
    /// Whether any client sees it.
    pub fn is_client_visible(&self) -> bool {
        self.own_client || self.other_clients || self.side == Side::Client
    }
}

/// A viewer enters a level at `radius`, and leaves it at `radius + hysteresis`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DetailLevel {
    /// The distance from the entity at which a viewer enters the level.
    pub radius: f32,
    /// How far beyond the radius a viewer stays in the level.
    pub hysteresis: f32,
}

/// What a persistent property's column is used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Storage {
    /// It only holds the value.
    #[default]
    Plain,
    /// It has an index for searches.
    Indexed,
    /// It has an index, and no two rows have one value.
    Unique,
    /// Unique, and the entity's `Identifier`.
    Identifier,
}

/// A `<slot>`, or a child of `<Components>` in KBEngine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Slot {
    /// An identifier that no property of the entity has.
    pub name: String,
    /// Its name in the XML, if that could not be its name in code.
    #[serde(skip_serializing_if = "is_default")]
    pub spelling: Option<String>,
    /// The name of the component in it.
    pub component: String,
    /// Whether the component's persistent properties are stored.
    #[serde(skip_serializing_if = "is_default")]
    pub persistent: bool,
    /// The engine's numbers for it.
    #[serde(skip_serializing_if = "is_default")]
    pub engine_ids: Option<EngineIds>,
    /// Each `<RenamedFrom>`.
    #[serde(skip_serializing_if = "is_default")]
    pub renamed_from: Vec<String>,
    /// The schema's `doc` text.
    #[serde(skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

/// A base, cell or client method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EntityMethod {
    /// An identifier that no other method of that side has.
    pub name: String,
    /// Where it runs.
    pub side: Side,
    /// The struct of its arguments. The heirs of a native entity share it.
    pub arguments_type_id: u32,
    /// Whether that struct is one of a module's own, which `request` names.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_request: bool,
    /// The struct of its `response` or its `ReturnValues`, if it is two-way.
    #[serde(skip_serializing_if = "is_default")]
    pub returns_type_id: Option<u32>,
    /// The struct or enum with which it can fail.
    #[serde(skip_serializing_if = "is_default")]
    pub error_type_id: Option<u32>,
    /// The ancestor that declares a native method, or the `.def` file from which several
    /// definitions have this one. No hash includes it.
    #[serde(skip_serializing_if = "is_default")]
    pub declared_in: Option<String>,
    /// Whether a call of it takes effect exactly once, through crashes and across nodes.
    #[serde(skip_serializing_if = "is_default")]
    pub is_durable: bool,
    /// How often one client may call it in a second. The client profile does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub per_second: Option<u32>,
    /// Whom the engine lets call it. With any, it has a number in clients' calls.
    #[serde(skip_serializing_if = "is_default")]
    pub exposure: Option<Exposure>,
    /// Whom xmldef's server lets call it, where that does not follow from `exposure`: see
    /// [`allowed_callers`](Self::allowed_callers). No hash and no client profile includes it.
    #[serde(skip_serializing_if = "is_default")]
    pub callers: Option<Callers>,
    /// How near other clients must be to get a call of this client method.
    #[serde(skip_serializing_if = "is_default")]
    pub detail_distance: Option<f32>,
    /// The engine's numbers for it.
    #[serde(skip_serializing_if = "is_default")]
    pub engine_ids: Option<EngineIds>,
    /// The schema's `doc` text.
    #[serde(skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

impl EntityMethod {
    /// The ids of the types that it names.
    pub fn type_ids(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.arguments_type_id), self.returns_type_id, self.error_type_id]
            .into_iter()
            .flatten()
    }

    /// Whether clients call it or are called with it.
    pub fn is_client_visible(&self) -> bool {
        self.side == Side::Client || self.exposure.is_some()
    }

    /// The clients whose calls of this method xmldef's server runs.
    pub fn allowed_callers(&self) -> Callers {
        self.callers.unwrap_or(match self.exposure {
            None => Callers::Server,
            Some(Exposure::OwnClient) => Callers::Owner,
            Some(Exposure::AllClients) => Callers::OwnerOrViewers,
        })
    }
}

/// Whom xmldef's server lets call a method. Each variant allows all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Callers {
    /// No client.
    Server,
    /// The client that owns the entity.
    Owner,
    /// The owner if the entity has a base part or an owner, and else each client that sees it.
    OwnerOrViewers,
    /// Each client that has the entity in view.
    Viewers,
}

/// Which clients the engine lets call a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exposure {
    /// The client that owns the entity.
    OwnClient,
    /// Each client that has the entity in view.
    AllClients,
}

/// What a property, a dict's key or an argument has beyond a [`Field`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EntityField {
    /// Its type to the engine. A native property has none.
    #[serde(skip_serializing_if = "is_default")]
    pub engine_type: EngineType,
    /// Its name in the XML, if that could not be its name in code.
    #[serde(skip_serializing_if = "is_default")]
    pub spelling: Option<String>,
    /// For an argument that `<Arg name>` names, its numbered name, such as `arg0`. The hashes take
    /// that one, so naming an argument changes none of them.
    #[serde(skip_serializing_if = "is_default")]
    pub hashed_as: Option<String>,
    /// Its first value in JSON, unless that is zero or empty. So is a key that this leaves out.
    #[serde(skip_serializing_if = "is_default")]
    pub initial: Option<Value>,
    /// A `Default` that only Python could evaluate.
    #[serde(skip_serializing_if = "is_default")]
    pub python_default: Option<String>,
    /// Whether it is a key that is not stored with its dict.
    #[serde(skip_serializing_if = "is_default")]
    pub transient: bool,
    /// Its `DatabaseLength`, which is only a hint of how many characters or bytes are stored.
    #[serde(skip_serializing_if = "is_default")]
    pub database_length: Option<u32>,
    /// Each `<RenamedFrom>`.
    #[serde(skip_serializing_if = "is_default")]
    pub renamed_from: Vec<String>,
}

/// A type as the engine knows it, with aliases followed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EngineType {
    /// Such as `UINT8`, `PY_DICT` or `ARRAY`.
    pub name: String,
    /// How many items an array always has.
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<u32>,
    /// An array's item.
    #[serde(skip_serializing_if = "is_default")]
    pub item: Option<Box<EngineType>>,
    /// Whether it is a number in network order, as the address in a `MAILBOX` is.
    #[serde(skip_serializing_if = "is_default")]
    pub big_endian: bool,
}
