//! What a new entity's properties start as.

use serde_json::Value;

use super::{Constant, Field, Model, ValueType};

/// A property's `default` or `<Default>`, checked against its type. It is never a default on the wire.
#[derive(Clone, Debug, PartialEq)]
pub enum InitialValue<'a> {
    /// No value, for a dict that may be none.
    Unset,
    /// A number, text, bytes or an enum's item.
    Constant(Constant<'a>),
    /// The items of a list.
    List(Vec<InitialValue<'a>>),
    /// A value for each of a dict's fields, in their order. `None` is zero, empty or unset.
    Struct(Vec<Option<InitialValue<'a>>>),
}

impl<'a> Model<'a> {
    /// The first value of a property or a dict's key, unless that is zero, empty or unset.
    pub fn initial_value(&self, field: &Field<'a>) -> Option<InitialValue<'a>> {
        Some(self.read_initial(&field.value_type, field.entity?.initial.as_ref()?))
    }

    fn read_initial(&self, value_type: &ValueType<'a>, json: &Value) -> InitialValue<'a> {
        if json.is_null() {
            return InitialValue::Unset;
        }
        match value_type {
            ValueType::Scalar(kind) => {
                Constant::of_scalar(json, *kind).map_or(InitialValue::Unset, InitialValue::Constant)
            }
            ValueType::Struct(ty) | ValueType::Nullable { held: ty, .. } => {
                let mut values = Vec::new();
                for key in &self.structure(ty.type_id).fields {
                    values.push(
                        json.get(key.name).map(|json| self.read_initial(&key.value_type, json)),
                    );
                }
                InitialValue::Struct(values)
            }
            ValueType::List { item, .. } => {
                let items = json.as_array().into_iter().flatten();
                InitialValue::List(items.map(|json| self.read_initial(item, json)).collect())
            }
            ValueType::Wrapped(container) => self.read_initial(container, json),
            ValueType::Enum(ty, _) => {
                let item = json.as_str().and_then(|name| self.index.item(ty, name));
                item.map_or(InitialValue::Unset, |item| {
                    InitialValue::Constant(Constant::Item(item))
                })
            }
            ValueType::Reference(_) | ValueType::Map { .. } => {
                unreachable!("a checked descriptor gives no reference and no map an initial value")
            }
        }
    }
}
