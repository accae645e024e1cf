//! Values to JSON.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::UNKNOWN_FIELDS;
use crate::codec::{Bytes, Double};
use crate::descriptor::ScalarKind;
use crate::dynamic::number::Number;
use crate::dynamic::plan::{Layout, Plans, Single, StructPlan};
use crate::dynamic::value::{Key, Value, mismatch};
use crate::serde::Json;

pub fn message<S: Serializer>(
    plans: &Plans,
    plan: &StructPlan,
    slots: &[Value],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if plan.is_wrapper
        && let Some((field, value)) = plan.values(slots).next()
    {
        return Field(plans, &field.layout, value).serialize(serializer);
    }
    let mut map = serializer.serialize_map(None)?;
    entries(plans, plan, slots, &mut map)?;
    map.end()
}

pub fn entries<M: SerializeMap>(
    plans: &Plans,
    plan: &StructPlan,
    slots: &[Value],
    map: &mut M,
) -> Result<(), M::Error> {
    for (field, value) in plan.values(slots) {
        if !matches!(value, Value::Absent) {
            map.serialize_entry(&field.name, &Field(plans, &field.layout, value))?;
        }
    }
    if plans.has_unknown_in_json
        && let Some(unknown @ Value::Bytes(_)) = slots.get(plan.fields.len())
    {
        map.serialize_entry(UNKNOWN_FIELDS, &One(plans, &Single::Bytes(None), unknown))?;
    }
    Ok(())
}

pub struct Field<'a>(pub &'a Plans, pub &'a Layout, pub &'a Value);

pub struct One<'a>(pub &'a Plans, pub &'a Single, pub &'a Value);

pub struct Bits<'a>(pub &'a Number, pub u64);

pub struct MapKey<'a>(pub &'a Single, pub &'a Key);

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(plans, layout, value) = *self;
        match (layout, value) {
            (Layout::One { single, .. }, _) => One(plans, single, value).serialize(serializer),
            (Layout::Numbers { number, .. }, Value::Numbers(all)) => {
                serializer.collect_seq(all.iter().map(|bits| Bits(number, *bits)))
            }
            (Layout::List(single), Value::List(items)) => {
                serializer.collect_seq(items.iter().map(|item| One(plans, single, item)))
            }
            (Layout::Map(keys, values), Value::Map(map)) => serializer.collect_map(
                map.iter().map(|(key, value)| (MapKey(keys, key), One(plans, values, value))),
            ),
            _ => mismatch(),
        }
    }
}

impl Serialize for One<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(plans, single, value) = *self;
        match (single, value) {
            (_, Value::Absent) => serializer.serialize_none(),
            (Single::Number(number), Value::Number(bits)) => {
                Bits(number, *bits).serialize(serializer)
            }
            (Single::Text, Value::Text(text)) => serializer.serialize_str(text),
            (Single::Bytes(None), Value::Bytes(bytes)) => Bytes::serialize(bytes, serializer),
            (Single::Bytes(Some(rule)), Value::Bytes(bytes)) => rule.write(bytes, serializer),
            (Single::Struct(position), Value::Struct(slots)) => {
                message(plans, &plans.structs[*position], slots, serializer)
            }
            (Single::Wrapped(layout), _) => Field(plans, layout, value).serialize(serializer),
            _ => mismatch(),
        }
    }
}

impl Serialize for Bits<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(number, bits) = *self;
        if let Some(name) = number.items.as_ref().and_then(|items| items.name(bits)) {
            return serializer.serialize_str(name);
        }
        match number.kind {
            ScalarKind::Bool => serializer.serialize_bool(bits != 0),
            ScalarKind::Float => {
                Double::serialize(&shortest(f32::from_bits(bits as u32)), serializer)
            }
            ScalarKind::Double => Double::serialize(&f64::from_bits(bits), serializer),
            ScalarKind::UInt64 | ScalarKind::Fixed64 => serializer.serialize_u64(bits),
            _ => serializer.serialize_i64(number.integer(bits) as i64),
        }
    }
}

/// The double that people mean by a float: 0.1, and not 0.10000000149011612.
fn shortest(float: f32) -> f64 {
    let short = serde_json::to_string(&float).ok().and_then(|text| text.parse().ok());
    short.filter(|short| *short as f32 == float).unwrap_or(float.into())
}

impl Serialize for MapKey<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self(Single::Number(number), Key::Integer(key)) => {
                Bits(number, number.integer_bits(*key)).serialize(serializer)
            }
            Self(_, Key::Text(key)) => serializer.serialize_str(key),
            _ => mismatch(),
        }
    }
}
