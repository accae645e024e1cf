//! One column of an entity's table: its value as a live one, in our encoding, and as JSON.

use std::sync::Arc;

use serde_json::Value;

use super::{json, scalar, shape, value};
use crate::descriptor::tables::{Column, ColumnSchema, ColumnType, Origin, StoredType};
use crate::dynamic::{MessageType, XmldefBodyCodec};
use crate::entity::Changes;
use crate::entity::values::Values;
use crate::store::driver::value::SqlValue;
use crate::store::error::{Result, StoreError};

/// About how many times as long a value's JSON is as its encoding.
const USUAL_JSON_GROWTH: usize = 4;

pub(in crate::store) struct StoredColumn {
    pub column: Column,
    pub(super) schema: ColumnSchema,
    /// A number of the pose has none, and is encoded as its four bytes. So is the note, as its text.
    pub(super) message_type: Option<MessageType>,
    /// Whether it is a container whose live JSON is stored as it is.
    pub(super) is_verbatim: bool,
}

impl StoredColumn {
    pub(super) fn new(schema: ColumnSchema, column: Column, codec: &XmldefBodyCodec) -> Self {
        let message_type = match &schema.origin {
            Origin::Property { member, .. } => codec.member_type(member),
            Origin::Pose(_) | Origin::Note => None,
        };
        let is_verbatim = column.ty.is_container() && json::needs_no_preparing(&column);
        Self { column, schema, message_type, is_verbatim }
    }

    /// Its name in code, such as `hp` or `combat.power`.
    pub fn property(&self) -> &str {
        &self.schema.name
    }

    #[cfg(feature = "node")]
    pub fn origin(&self) -> &Origin {
        &self.schema.origin
    }

    /// Whether it holds the node's note, which is in no entity's values.
    pub fn is_note(&self) -> bool {
        self.schema.is_note()
    }

    /// The most bytes that are sent to store `value`.
    pub fn sent_bytes(&self, value: &SqlValue) -> usize {
        // Folding its case makes a text at most three times as long.
        let copies = if self.column.ignores_case() { 4 } else { 1 };
        value.len() * copies
    }

    /// Whether it costs next to nothing to write it with the value that it has already.
    pub fn is_cheap_to_rewrite(&self) -> bool {
        use StoredType::{Bool, Double, Enum, Float, Integer, Row};
        let is_number = matches!(
            self.column.ty.when_set(),
            Bool | Integer(..) | Float | Double | Enum(_) | Row(_)
        );
        is_number && self.column.index.is_none() && self.column.column_type != ColumnType::Packed
    }

    pub fn is_unique(&self) -> bool {
        self.column.is_unique()
    }

    /// What two encoded values have in common if a unique index takes them for one.
    ///
    /// It is none if any number of rows may have the value.
    pub fn unique_key(&self, bytes: &[u8]) -> Option<Arc<[u8]>> {
        let is_unset = self.column.ty.is_optional() && bytes.is_empty();
        if is_unset || !self.is_unique() {
            return None;
        }
        if self.column.ignores_case()
            && let Ok(Value::String(text)) = self.to_json(bytes)
        {
            return Some(value::fold_case(&text).as_bytes().into());
        }
        Some(bytes.into())
    }

    /// Whether the column's value is among the `changes` of its entity.
    pub fn is_among(&self, changes: &Changes<'_>) -> bool {
        match self.schema.origin {
            Origin::Property { holder, position, .. } => {
                let position = changes.entity_type().property_position(holder, position);
                changes.properties().binary_search(&position).is_ok()
            }
            Origin::Pose(_) => changes.pose().is_some(),
            Origin::Note => false,
        }
    }

    /// Replaces `bytes` with the column's value in `values`.
    pub fn encode(&self, values: &dyn Values, bytes: &mut Vec<u8>) {
        match self.schema.origin {
            Origin::Property { holder, position, .. } => values.encode(holder, position, bytes),
            Origin::Pose(at) => {
                let pose = values.pose().copied().unwrap_or_default();
                let vector = if at < 3 { pose.position } else { pose.direction };
                bytes.clear();
                bytes.extend(vector[at % 3].to_le_bytes());
            }
            Origin::Note => bytes.clear(),
        }
    }

    /// Gives `values` the column's value that is encoded in `bytes`.
    pub(super) fn decode(&self, bytes: &[u8], values: &mut dyn Values) -> Result {
        match self.schema.origin {
            Origin::Property { holder, position, .. } => {
                if let Some(holder) = values.holder_mut(holder) {
                    holder.read(position, bytes).map_err(StoreError::schema)?;
                }
            }
            Origin::Pose(at) => {
                if let Some(pose) = values.pose_mut() {
                    let vector = if at < 3 { &mut pose.position } else { &mut pose.direction };
                    vector[at % 3] = pose_number(bytes);
                }
            }
            Origin::Note => {}
        }
        Ok(())
    }

    /// What NULL reads as.
    pub fn default_json(&self) -> Value {
        match &self.schema.initial {
            Some(initial) if !self.column.ty.is_optional() => initial.clone(),
            _ => shape::complete(None, &self.column.ty, &self.column.structs),
        }
    }

    /// The stored text of a container, if that can be written with no tree of JSON in between.
    pub(super) fn verbatim_text(&self, bytes: &[u8]) -> Option<String> {
        if !self.is_verbatim {
            return None;
        }
        let message = self.message_type.as_ref()?.decode(bytes).ok()?;
        let text = message.to_sorted_json(bytes.len() * USUAL_JSON_GROWTH)?;
        // What is unset may be stored as NULL.
        if text == "null" { None } else { Some(text) }
    }

    pub(super) fn to_json(&self, bytes: &[u8]) -> Result<Value> {
        let mut json = match &self.message_type {
            Some(ty) if let Some(number) = ty.lone_number(bytes) => number.to_json(),
            Some(ty) => ty.decode(bytes).map_err(StoreError::refused)?.to_json(),
            None if self.is_note() => String::from_utf8_lossy(bytes).into(),
            None => scalar::float_json(pose_number(bytes).into()),
        };
        json::prepare(&mut json, &self.column.ty, &self.column.structs)?;
        Ok(json)
    }

    pub(super) fn to_bytes(&self, json: &Value) -> std::result::Result<Vec<u8>, String> {
        if let Some(ty) = &self.message_type {
            let message = ty.read_json(json).map_err(|error| error.to_string())?;
            return Ok(message.encode_to_vec());
        }
        if self.is_note() {
            return Ok(json.as_str().ok_or("it is no text")?.into());
        }
        let number = scalar::float(json, &StoredType::Float).ok_or("it is no number")?;
        Ok((number as f32).to_le_bytes().into())
    }
}

fn pose_number(bytes: &[u8]) -> f32 {
    bytes.try_into().map_or(0.0, f32::from_le_bytes)
}
