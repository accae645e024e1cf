//! How a migration could lose values, or give a property the wrong ones.

use std::sync::Arc;

use crate::tables::column::Column;
use crate::tables::stored_type::{StoredStruct, StoredType};

/// One way in which a migration could cost values.
#[derive(Clone, Debug)]
pub struct Risk {
    /// What sort of change it is.
    pub kind: RiskKind,
    /// Where the change is, such as `Avatar.bag[].count`.
    pub place: String,
    /// What would happen, as a clause that follows the place.
    pub reason: String,
    /// Where a database has the values at stake, if it can have any.
    pub values: Option<StoredValues>,
}

/// The sorts of [`Risk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RiskKind {
    /// The new type does not hold every value of the old one.
    Narrowed,
    /// An enum loses a number, or a property moves between a `.def` file and a module, and the new
    /// type does not hold every value of the old one.
    Recast,
    /// Something is no longer stored, and no `<Retired>` says so.
    Removed,
    /// A name that `<Retired>` gave up is stored again.
    Returned,
    /// Something that was not stored is, and a database may have kept values for it.
    Revived,
    /// A `<RenamedFrom>` comes after the new name was in use.
    LateRename,
    /// A `<RenamedFrom>` was applied, then dropped, and is back.
    RestoredRename,
    /// A rename is rolled back.
    ReversedRename,
    /// Two members are renamed from one name, and only one gets its values.
    ContestedRename,
    /// A field or an item keeps its name under another number, and its values go to another name.
    Renumbered,
    /// A rollback drops a unique index.
    UniqueDropped,
    /// A rollback goes to a release that lacks a key, and cannot move its values with their dicts.
    UnknownKey,
}

impl RiskKind {
    /// Whether it needs no consent where the database holds no such value.
    pub fn is_harmless_without_values(self) -> bool {
        match self {
            Self::Recast | Self::Removed | Self::Returned | Self::Revived => true,
            Self::LateRename | Self::ContestedRename | Self::Renumbered | Self::UnknownKey => true,
            Self::Narrowed | Self::RestoredRename | Self::ReversedRename => false,
            Self::UniqueDropped => false,
        }
    }
}

/// A place in a database, by the names that it has before the migration.
#[derive(Clone, Debug, Default)]
pub struct StoredValues {
    /// The name of the table.
    pub table: String,
    /// The column, or none for whole rows.
    pub column: Option<Arc<Column>>,
    /// The way into the column's JSON.
    pub path: Vec<PathStep>,
    /// If it is given, only the values that do not fit are at stake.
    pub narrowing: Option<Narrowing>,
    /// If it is given, only the enum's item with this number and name is at stake.
    pub item: Option<(i32, String)>,
}

/// One step into a JSON value.
#[derive(Clone, Debug)]
pub enum PathStep {
    /// To each value, at any depth, of the column's struct at this position. It is a first step.
    Struct(usize),
    /// To each item of an array, or each value of a map.
    Items,
    /// To each key of a map, whose type this is.
    MapKeys(StoredType),
    /// To the value of this key.
    Key(String),
}

/// A change to a type that does not hold every value of the old one.
#[derive(Clone, Debug)]
pub struct Narrowing {
    /// The old type at the end of the path.
    pub from: StoredType,
    /// The new type there.
    pub to: StoredType,
    /// The new type of the whole column.
    pub column_to: StoredType,
    /// The structs that the new types name.
    pub structs_to: Arc<[StoredStruct]>,
}

impl StoredValues {
    pub(in crate::tables) fn inside(&self, step: PathStep) -> Self {
        let mut inner = self.clone();
        if matches!(step, PathStep::Struct(_)) {
            inner.path.clear();
        }
        inner.path.push(step);
        inner
    }
}
