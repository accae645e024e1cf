//! Structs, enums and aliases.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{EngineType, EntityField, TypeRef, is_default};

/// A named type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TypeKeys")]
#[non_exhaustive]
pub struct Type {
    /// Unique in this descriptor, and never on the wire.
    pub type_id: u32,
    /// The module that declares it.
    pub module_id: u32,
    /// Such as `avatar.MoveRequest`.
    pub full_name: String,
    /// Which [`Definition`] it has.
    pub kind: TypeKind,
    /// Whether clients know of it.
    pub client_visibility: Visibility,
    /// SHA-256, in hex, over its own declaration. Other types enter by name.
    pub hash: String,
    /// Its fields, its items, or the type for which it stands.
    #[serde(flatten)]
    pub definition: Definition,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

impl Type {
    /// Its name without the module's.
    pub fn name(&self) -> &str {
        self.full_name.rsplit_once('.').map_or(&self.full_name, |(_, name)| name)
    }

    /// The name of the module that declares it.
    pub fn module_name(&self) -> &str {
        self.full_name.split('.').next().unwrap_or_default()
    }

    /// Its fields, which only a struct has.
    pub fn fields(&self) -> &[Field] {
        match &self.definition {
            Definition::Struct(definition) => &definition.fields,
            _ => &[],
        }
    }

    /// The types of its fields, or the one for which it is an alias.
    pub fn type_refs(&self) -> impl Iterator<Item = &TypeRef> {
        let target = match &self.definition {
            Definition::Alias(alias) => Some(&alias.type_ref),
            _ => None,
        };
        self.fields().iter().map(|field| &field.type_ref).chain(target)
    }
}

/// The element that declares a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TypeKind {
    /// `<struct>`.
    #[default]
    Struct,
    /// `<enum>`.
    Enum,
    /// `<alias>`.
    Alias,
}

/// Who knows of a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Visibility {
    /// Clients and servers.
    Client,
    /// Servers alone.
    #[default]
    Server,
}

/// The body of a [`Type`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Definition {
    /// A message of numbered fields.
    Struct(Struct),
    /// Named numbers.
    Enum(Enum),
    /// Another name for a type.
    Alias(Alias),
}

impl Definition {
    /// The kind that goes with it.
    pub fn kind(&self) -> TypeKind {
        match self {
            Self::Struct(_) => TypeKind::Struct,
            Self::Enum(_) => TypeKind::Enum,
            Self::Alias(_) => TypeKind::Alias,
        }
    }
}

impl Default for Definition {
    fn default() -> Self {
        Self::Struct(Struct::default())
    }
}

/// A `<struct>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Struct {
    /// Its fields in id order, the members of oneofs among them.
    pub fields: Vec<Field>,
    /// Retired ids that stand alone.
    pub reserved_field_ids: Vec<u32>,
    /// Retired ids that adjoin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved_field_ranges: Vec<NumberRange>,
    /// Retired names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved_field_names: Vec<String>,
    /// Its oneofs, in name order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub oneofs: Vec<Oneof>,
    /// Whether undeclared fields are kept and written back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_unknown: bool,
    /// Whether it stands for its one optional field: an `AllowNone` dict as the item of a list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wrapper: bool,
    /// A `FIXED_DICT`'s `implementedBy`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub implemented_by: Option<String>,
    /// The keys of a dict whose stored values are given up with `<Retired>`: sorted, as the XML
    /// spells them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired: Vec<String>,
}

impl Struct {
    /// All its retired ids: first those that stand alone, and then those that adjoin.
    pub fn reserved_ids(&self) -> Vec<NumberRange> {
        let mut ranges = Vec::new();
        for id in &self.reserved_field_ids {
            ranges.push(NumberRange { start: id.cast_signed(), end: id.cast_signed() });
        }
        ranges.extend_from_slice(&self.reserved_field_ranges);
        ranges
    }
}

/// A `<field>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Field {
    /// The id that goes on the wire.
    pub field_id: u32,
    /// Its name, as the schema spells it.
    pub name: String,
    /// What it holds.
    pub type_ref: TypeRef,
    /// Whether the bytes may leave it out.
    pub cardinality: Cardinality,
    /// Its `default` in JSON, if it differs from the type's own default.
    #[serde(deserialize_with = "Option::deserialize")]
    pub default_value: Option<Value>,
    /// Whether new code should avoid it.
    pub deprecated: bool,
    /// What `<validate>` says.
    pub validation_rules: Vec<Rule>,
    /// `optional="true"`: unset is a value of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// `packed="false"`: each number of the list has its own tag.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unpacked: bool,
    /// The name of the oneof of which it is a member.
    #[serde(default, skip_serializing_if = "is_default")]
    pub oneof: Option<String>,
    /// What it has as a property, a dict's key or an argument.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entity: Option<Box<EntityField>>,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

impl Field {
    /// Whether it can have no value, being optional or in a oneof.
    pub fn can_be_unset(&self) -> bool {
        self.optional || self.oneof.is_some()
    }

    /// Its first value as a property or a dict's key, unless that is zero or empty.
    pub fn initial(&self) -> Option<&Value> {
        self.entity.as_ref()?.initial.as_ref()
    }
}

/// Whether the bytes may leave a field out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cardinality {
    /// The bytes may leave the field out, as they may every field of proto3.
    #[default]
    Optional,
}

/// A `<oneof>`. Its members name it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Oneof {
    /// Its name, as the schema spells it.
    pub name: String,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

/// One attribute of `<validate>`. Bounds are inclusive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case", try_from = "RuleKeys")]
pub enum Rule {
    /// Set, or not empty or zero.
    Required,
    /// The least number.
    Min(Number),
    /// The greatest number.
    Max(Number),
    /// The fewest Unicode scalars of a string, or bytes.
    MinLength(u32),
    /// The most Unicode scalars of a string, or bytes.
    MaxLength(u32),
    /// The fewest items of a list or map.
    MinItems(u32),
    /// The most items of a list or map.
    MaxItems(u32),
}

/// The numbers from `start` to `end`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NumberRange {
    /// The lowest number of the range.
    pub start: i32,
    /// The highest number of the range.
    pub end: i32,
}

/// An `<enum>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Enum {
    /// Its items, in the order of their numbers. There is at least one.
    pub values: Vec<EnumValue>,
    /// Whether an unknown number is a decode error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: bool,
    /// Retired numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved_value_ranges: Vec<NumberRange>,
    /// Retired names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved_value_names: Vec<String>,
}

impl Enum {
    /// The item with this number.
    pub fn item(&self, number: i32) -> Option<&EnumValue> {
        let index = self.values.binary_search_by_key(&number, |item| item.value).ok()?;
        Some(&self.values[index])
    }

    /// The number of the default: 0 if an item has it, else the lowest.
    pub fn default_number(&self) -> i32 {
        self.item(0).or(self.values.first()).map_or(0, |item| item.value)
    }
}

/// An `<item>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EnumValue {
    /// Its name, as the schema spells it.
    pub name: String,
    /// The number that goes on the wire.
    pub value: i32,
    /// Whether new code should avoid it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// The schema's `doc` text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: Option<String>,
}

/// An `<alias>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Alias {
    /// The type for which it stands.
    pub type_ref: TypeRef,
    /// The engine's name for that type, if entity definitions declare the alias.
    #[serde(default, skip_serializing_if = "is_default")]
    pub engine_type: Option<EngineType>,
}

/// The keys of a [`Type`] in JSON.
///
/// serde's own reader of a flattened field buffers each value, and compiles the readers of all that
/// a type holds a second time.
#[derive(Deserialize)]
struct TypeKeys {
    type_id: u32,
    module_id: u32,
    full_name: String,
    kind: TypeKind,
    client_visibility: Visibility,
    hash: String,
    r#struct: Option<Struct>,
    r#enum: Option<Enum>,
    alias: Option<Alias>,
    doc: Option<String>,
}

impl TryFrom<TypeKeys> for Type {
    type Error = String;

    fn try_from(keys: TypeKeys) -> Result<Self, String> {
        let TypeKeys { type_id, module_id, full_name, kind, client_visibility, hash, doc, .. } =
            keys;
        let definition = match (keys.r#struct, keys.r#enum, keys.alias) {
            (Some(body), None, None) => Definition::Struct(body),
            (None, Some(body), None) => Definition::Enum(body),
            (None, None, Some(body)) => Definition::Alias(body),
            _ => return Err(format!("`{full_name}` needs one of `struct`, `enum` and `alias`")),
        };
        Ok(Self { type_id, module_id, full_name, kind, client_visibility, hash, definition, doc })
    }
}

/// The keys of a [`Rule`] in JSON. serde's own reader of tagged enums would buffer them.
#[derive(Deserialize)]
struct RuleKeys {
    kind: String,
    value: Option<Number>,
}

impl TryFrom<RuleKeys> for Rule {
    type Error = String;

    fn try_from(RuleKeys { kind, value }: RuleKeys) -> Result<Self, String> {
        let count = value.as_ref().and_then(|number| u32::try_from(number.as_u64()?).ok());
        Ok(match (kind.as_str(), value, count) {
            ("required", None, _) => Self::Required,
            ("min", Some(bound), _) => Self::Min(bound),
            ("max", Some(bound), _) => Self::Max(bound),
            ("min_length", _, Some(count)) => Self::MinLength(count),
            ("max_length", _, Some(count)) => Self::MaxLength(count),
            ("min_items", _, Some(count)) => Self::MinItems(count),
            ("max_items", _, Some(count)) => Self::MaxItems(count),
            _ => return Err(format!("no rule has the kind {kind:?} and this `value`")),
        })
    }
}
