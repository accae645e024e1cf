//! The table of one entity, joined to the entity's properties.

pub(super) mod json;
mod type_check;
pub(super) mod value;

use std::collections::HashMap;

use serde_json::Value;

use self::type_check::TypeCheck;
use super::driver::value::SqlValue;
use super::error::{Result, StoreError, StoreErrorKind};
use super::row_id::RowId;
use crate::descriptor::Entities;
use crate::descriptor::storage::{Column, Form, Origin, Table, Wanted, WantedColumn};
use crate::dynamic::{MessageType, XmldefBodyCodec};
use crate::entity::definition::Values;
use crate::error::Located;
use crate::sql::Database;

/// A row's columns, each in our encoding.
pub(in crate::store) type Encoded = Vec<Vec<u8>>;

/// By column, the stored JSON that holds values of retired keys.
pub(in crate::store) type RetiredKeys = HashMap<usize, Value>;

pub(in crate::store) struct StoredTable {
    pub entity: String,
    pub name: String,
    pub columns: Vec<StoredColumn>,
    pub type_check: TypeCheck,
}

pub(in crate::store) struct StoredColumn {
    pub column: Column,
    wanted: WantedColumn,
    /// A number of the pose has none, and is encoded as its four bytes.
    ty: Option<MessageType>,
}

impl StoredTable {
    pub fn new(wanted: Wanted, table: Table, entities: &Entities, codec: &XmldefBodyCodec) -> Self {
        let columns = wanted.columns.into_iter().zip(table.columns).map(|(wanted, column)| {
            let ty = match &wanted.origin {
                Origin::Property { member, .. } => codec.member_type(member),
                Origin::Pose(_) => None,
            };
            StoredColumn { column, wanted, ty }
        });
        let columns = columns.collect();
        let type_check = TypeCheck::new(entities, &wanted.name);
        Self { entity: wanted.name, name: table.name, columns, type_check }
    }

    pub fn column_of(&self, property: &str) -> Result<usize> {
        let found =
            self.columns.iter().position(|it| it.wanted.name == property && it.ty.is_some());
        found.filter(|at| !self.columns[*at].column.form.is_container()).ok_or_else(|| {
            let error =
                StoreError::schema("only a persistent number, text or blob can be searched for");
            error.within(property).within(&self.entity)
        })
    }

    pub fn decode(&self, encoded: &[Vec<u8>], values: &mut dyn Values) -> Result {
        for (bound, bytes) in self.columns.iter().zip(encoded) {
            match bound.wanted.origin {
                Origin::Property { node, position, .. } => {
                    let outcome = values.node_mut(node).map(|values| values.read(position, bytes));
                    outcome
                        .transpose()
                        .map_err(|it| StoreError::schema(it).within(&self.entity))?;
                }
                Origin::Pose(at) if let Some(pose) = values.pose_mut() => {
                    [&mut pose.position, &mut pose.direction][at / 3][at % 3] = pose_number(bytes);
                }
                Origin::Pose(_) => {}
            }
        }
        Ok(())
    }

    /// What to store for the column `at`. It brings `retired_keys` up to date.
    pub fn sql_value(
        &self,
        at: usize,
        bytes: &[u8],
        retired_keys: &mut RetiredKeys,
        database: Database,
    ) -> Result<SqlValue> {
        let StoredColumn { column, wanted, ty } = &self.columns[at];
        let mut make = || {
            let mut json = match ty {
                Some(ty) => ty.decode(bytes).map_err(StoreError::refused)?.to_json(),
                None => value::float_json(pose_number(bytes).into()),
            };
            json::prepare(&mut json, &column.form)?;
            if let Some(old) = retired_keys.get_mut(&at) {
                json::carry(old, &mut json, &column.form);
                old.clone_from(&json);
            }
            SqlValue::new(&json, column, database)
        };
        make().map_err(|error| error.within(&wanted.name).within(&self.entity))
    }

    /// A stored row in our encoding.
    pub fn read(&self, id: RowId, cells: Vec<SqlValue>) -> Result<(Encoded, RetiredKeys)> {
        let (mut encoded, mut retired_keys) = (Vec::new(), RetiredKeys::new());
        for (at, (StoredColumn { column, wanted, ty }, cell)) in
            self.columns.iter().zip(cells).enumerate()
        {
            let json = match cell.into_json(&column.form) {
                Some(stored) => {
                    let mut json = stored.clone();
                    if json::restore(&mut json, &column.form) {
                        retired_keys.insert(at, stored);
                    }
                    json
                }
                None => {
                    wanted.initial.clone().unwrap_or_else(|| json::complete(None, &column.form))
                }
            };
            let bytes = match ty {
                Some(ty) => {
                    ty.read_json(&json).map(|it| it.encode_to_vec()).map_err(|it| it.to_string())
                }
                None => value::float(&json, &Form::Float)
                    .map(|number| (number as f32).to_le_bytes().into())
                    .ok_or("it is no number".into()),
            };
            encoded.push(bytes.map_err(|reason| {
                let reason =
                    format!("row {id} has a bad value in {}.{}: {reason}", self.name, column.name);
                StoreError::new(StoreErrorKind::Damaged, reason)
                    .within(&wanted.name)
                    .within(&self.entity)
            })?);
        }
        Ok((encoded, retired_keys))
    }
}

impl StoredColumn {
    /// Its name in code, such as `hp` or `combat.power`.
    pub fn property(&self) -> &str {
        &self.wanted.name
    }

    pub fn is_unique(&self) -> bool {
        self.column.index.as_ref().is_some_and(|index| index.is_unique)
    }

    /// Replaces `bytes` with the column's value in `values`.
    pub fn encode(&self, values: &dyn Values, bytes: &mut Vec<u8>) {
        match self.wanted.origin {
            Origin::Property { node, position, .. } => values.encode(node, position, bytes),
            Origin::Pose(at) => {
                let pose = values.pose().copied().unwrap_or_default();
                bytes.clear();
                bytes.extend([pose.position, pose.direction][at / 3][at % 3].to_le_bytes());
            }
        }
    }
}

fn pose_number(bytes: &[u8]) -> f32 {
    bytes.try_into().map_or(0.0, f32::from_le_bytes)
}
