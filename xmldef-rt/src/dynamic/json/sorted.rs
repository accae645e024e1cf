//! JSON text with sorted keys, written straight from values.
//!
//! `to_json().to_string()` gives the same text, but allocates a map for each struct and a string
//! for each key, which shows in the store's benchmark.

use serde::Serialize;

use super::write::{Field, MapKey, One};
use crate::dynamic::DynamicMessage;
use crate::dynamic::message::to_json;
use crate::dynamic::plan::{Layout, Plans, Single, StructPlan};
use crate::dynamic::value::Value;

impl DynamicMessage {
    /// The message as JSON with sorted keys. It is none if a struct in it has unknown fields.
    pub(crate) fn to_sorted_json(&self, capacity: usize) -> Option<String> {
        let mut writer = Writer { plans: &self.ty.plans, text: Vec::with_capacity(capacity) };
        writer.message(self.ty.plan(), &self.slots)?;
        String::from_utf8(writer.text).ok()
    }
}

/// Its methods give none when they meet unknown fields.
struct Writer<'a> {
    plans: &'a Plans,
    text: Vec<u8>,
}

impl Writer<'_> {
    fn message(&mut self, plan: &StructPlan, slots: &[Value]) -> Option<()> {
        if plan.is_wrapper
            && let Some((field, value)) = plan.values(slots).next()
        {
            return self.field(&field.layout, value);
        }
        if let Some(Value::Bytes(_)) = slots.get(plan.fields.len()) {
            return None;
        }
        self.text.push(b'{');
        for &at in &plan.alphabetical {
            let field = &plan.fields[at];
            let value = field.or_default(slots.get(at));
            if !matches!(value, Value::Absent) {
                self.key(&field.name)?;
                self.field(&field.layout, value)?;
                self.text.push(b',');
            }
        }
        self.close(b'}');
        Some(())
    }

    fn field(&mut self, layout: &Layout, value: &Value) -> Option<()> {
        match (layout, value) {
            (Layout::One { single, .. }, _) => self.one(single, value)?,
            (Layout::List(single), Value::List(items)) => {
                self.text.push(b'[');
                for item in items {
                    self.one(single, item)?;
                    self.text.push(b',');
                }
                self.close(b']');
            }
            (Layout::Map(keys, values), Value::Map(map)) => {
                let mut entries = Vec::with_capacity(map.len());
                for (key, value) in map {
                    entries.push((key_text(MapKey(keys, key)), value));
                }
                entries.sort_by(|(left, _), (right, _)| left.cmp(right));
                self.text.push(b'{');
                for (key, value) in entries {
                    self.key(&key)?;
                    self.one(values, value)?;
                    self.text.push(b',');
                }
                self.close(b'}');
            }
            _ => self.plain(&Field(self.plans, layout, value))?,
        }
        Some(())
    }

    fn one(&mut self, single: &Single, value: &Value) -> Option<()> {
        match (single, value) {
            (Single::Struct(position), Value::Struct(slots)) => {
                self.message(&self.plans.structs[*position], slots)
            }
            (Single::Wrapped(layout), _) if !matches!(value, Value::Absent) => {
                self.field(layout, value)
            }
            _ => self.plain(&One(self.plans, single, value)),
        }
    }

    fn key(&mut self, key: &str) -> Option<()> {
        self.plain(&key)?;
        self.text.push(b':');
        Some(())
    }

    /// Writes what has no keys to sort.
    fn plain(&mut self, value: &impl Serialize) -> Option<()> {
        serde_json::to_writer(&mut self.text, value).ok()
    }

    /// Ends a list or an object, each of whose members is followed by a comma.
    fn close(&mut self, bracket: u8) {
        self.text.pop_if(|last| *last == b',');
        self.text.push(bracket);
    }
}

fn key_text(key: MapKey<'_>) -> String {
    match to_json(key) {
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    }
}
