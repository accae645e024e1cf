//! The schemas that a database has held, by which it tells a rollback from a removal.

use super::fingerprint::hash;
use super::label::Label;
use super::schema::DatabaseSchema;
use super::stored_type::{Key, StoredStruct, StoredType};

/// Each schema that has opened a database.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct History {
    /// The number of the last migration. The one that made the first tables is 0.
    pub(super) migration: u32,
    /// Each schema once. The last is the one that opened the database last.
    schemas: Vec<HeldSchema>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
struct HeldSchema {
    /// A hash of all that it says about storage.
    tables_hash: String,
    /// Release 0.1 did not record it.
    root_hash: Option<String>,
    /// The last migration after which the tables were those of this schema.
    migration: u32,
}

impl History {
    /// The history of a database whose only known schema has tables with this `outline`.
    #[cfg(feature = "sql")]
    pub(super) fn starting_with(outline: &Outline) -> Self {
        let first = HeldSchema { tables_hash: outline.hash(), root_hash: None, migration: 0 };
        Self { migration: 0, schemas: vec![first] }
    }

    /// The migration after which the tables were those of `schema`, if they ever were.
    ///
    /// A schema that merely stores the same as an old one is not that one: it may have lost a
    /// property by mistake. But one that stores the same as the last changes nothing.
    pub(super) fn find(&self, schema: &DatabaseSchema) -> Option<u32> {
        let tables_hash = Outline::of(schema).hash();
        for (age, held) in self.schemas.iter().rev().enumerate() {
            let is_same_release =
                held.root_hash.as_ref().is_none_or(|root_hash| *root_hash == schema.root_hash);
            if held.tables_hash == tables_hash && (is_same_release || age == 0) {
                return Some(held.migration);
            }
        }
        None
    }

    /// Notes that `schema`, whose tables are those after `migration`, has opened the database.
    pub(super) fn record(&mut self, schema: &DatabaseSchema, migration: u32) {
        let tables_hash = Outline::of(schema).hash();
        let root_hash = Some(schema.root_hash.clone());
        self.schemas.retain(|held| held.tables_hash != tables_hash || held.root_hash != root_hash);
        self.schemas.push(HeldSchema { tables_hash, root_hash, migration });
        self.migration = self.migration.max(migration);
    }
}

/// The names, types and indexes of tables as a text, to be compared.
///
/// Databases keep hashes of it, so its form must not change.
#[derive(Default)]
pub(super) struct Outline {
    pub members: String,
    tags: String,
}

impl Outline {
    fn of(schema: &DatabaseSchema) -> Self {
        let mut outline = Self::default();
        for table in &schema.tables {
            outline.add_label(&table.label);
            // Every schema has the note, though release 0.1 made no column for it.
            for column in table.columns.iter().filter(|column| !column.is_note()) {
                outline.add_column(&column.label, &column.ty, column.is_indexed, column.is_unique);
                outline.add_native_parts(&column.structs, column.ignores_case);
            }
        }
        for place in &schema.retired {
            outline.tags += &format!(" retired {place}");
        }
        outline
    }

    pub fn add_label(&mut self, label: &Label) {
        self.members += &format!(" {}", label.spelling);
        self.tags += &format!("({})", label.renamed_from.join(" "));
    }

    pub fn add_column(
        &mut self,
        label: &Label,
        ty: &StoredType,
        is_indexed: bool,
        is_unique: bool,
    ) {
        self.add_label(label);
        self.add_type(ty);
        self.members += &format!(" {is_indexed} {is_unique};");
    }

    /// Adds what only a module's property has to the last column.
    pub fn add_native_parts(&mut self, structs: &[StoredStruct], ignores_case: bool) {
        for structure in structs {
            self.members += " struct";
            self.add_keys(&structure.keys);
        }
        if ignores_case {
            self.members += " caseless";
        }
    }

    fn add_type(&mut self, ty: &StoredType) {
        self.members += &format!(":{ty}(");
        match ty {
            StoredType::List(inner, _) | StoredType::Optional(inner) => self.add_type(inner),
            StoredType::Dict(keys, _) => self.add_keys(keys),
            StoredType::Map(key, value) => {
                self.add_type(key);
                self.add_type(value);
            }
            StoredType::Enum(stored) => {
                for (number, name) in &stored.items {
                    self.members += &format!(" {name}={number}");
                }
            }
            StoredType::Struct(at) => self.members += &at.to_string(),
            _ => {}
        }
        self.members.push(')');
    }

    fn add_keys(&mut self, keys: &[Key]) {
        for key in keys.iter().filter(|key| !key.label.is_retired) {
            self.add_label(&key.label);
            if let Some(id) = key.label.id {
                self.members += &format!("={id} in {}", key.oneof.as_deref().unwrap_or_default());
            }
            self.add_type(&key.ty);
        }
    }

    fn hash(&self) -> String {
        format!("{:016x}", hash(&format!("{}\n{}", self.members, self.tags)))
    }
}
