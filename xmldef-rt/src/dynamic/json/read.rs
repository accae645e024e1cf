//! JSON to values.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{METHOD, ROUTE_ID, SCHEMA_NAME, UNKNOWN_FIELDS};
use crate::base::error::Located;
use crate::base::{DecodeErrorKind, Limits};
use crate::codec::{Bool, Budget, Bytes, Double, Float, Text};
use crate::descriptor::ScalarKind;
use crate::dynamic::number::Number;
use crate::dynamic::plan::{FieldPlan, Layout, Plans, Single, StructPlan};
use crate::dynamic::value::{Value, mismatch};
use crate::dynamic::{ValueError, decode};
use crate::serde::{Json, Token};

pub fn message<'de>(
    plans: &Plans,
    plan: &StructPlan,
    json: impl Deserializer<'de>,
) -> Result<Box<[Value]>, ValueError> {
    if let Some(wrapped) = plan.wrapped() {
        return Ok([field(plans, plan, wrapped, json)?].into());
    }
    match Context::new(plans).read(plan, Expected::Struct(plan), json)? {
        Value::Struct(slots) => Ok(slots),
        _ => mismatch(),
    }
}

pub fn field<'de>(
    plans: &Plans,
    plan: &StructPlan,
    field: &FieldPlan,
    json: impl Deserializer<'de>,
) -> Result<Value, ValueError> {
    Context::new(plans).read(plan, Expected::Field(field), json)
}

struct Context<'a> {
    plans: &'a Plans,
    budget: Budget,
    /// Learns the path while an error, whose type is not ours, is on its way out.
    place: Cell<Option<ValueError>>,
}

#[derive(Clone, Copy)]
enum Expected<'a> {
    Struct(&'a StructPlan),
    Field(&'a FieldPlan),
    Layout(&'a Layout),
    Single(&'a Single),
    Number(&'a Number),
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    context: &'a Context<'a>,
    expected: Expected<'a>,
    /// How many messages on the wire lie around it.
    depth: u32,
}

impl<'a> Context<'a> {
    fn new(plans: &'a Plans) -> Self {
        Self { plans, budget: Budget::new(Limits::DEFAULT.max_memory), place: Cell::new(None) }
    }

    fn read<'de>(
        &self,
        root: &StructPlan,
        expected: Expected<'_>,
        json: impl Deserializer<'de>,
    ) -> Result<Value, ValueError> {
        let seed = Seed { context: self, expected, depth: 0 };
        seed.deserialize(json)
            .map_err(|error| self.take_place().because(error).within(&root.full_name))
    }

    fn take_place(&self) -> ValueError {
        self.place.take().unwrap_or_else(|| ValueError::new(""))
    }

    fn locate<E>(&self, error: E, step: impl FnOnce(ValueError) -> ValueError) -> E {
        self.place.set(Some(step(self.take_place())));
        error
    }
}

impl<'a> Seed<'a> {
    fn of(self, expected: Expected<'a>) -> Self {
        Self { expected, ..self }
    }

    fn deeper<E: de::Error>(self, expected: Expected<'a>) -> Result<Self, E> {
        if self.depth < Limits::DEFAULT.max_depth {
            Ok(Self { expected, depth: self.depth + 1, ..self })
        } else {
            Err(E::custom(DecodeErrorKind::TooDeep))
        }
    }

    fn structure<'de, A: MapAccess<'de>>(
        self,
        plan: &'a StructPlan,
        mut map: A,
    ) -> Result<Value, A::Error> {
        self.context
            .budget
            .spend(plan.slot_count() * size_of::<Value>())
            .map_err(A::Error::custom)?;
        let mut slots = Value::absent(plan.slot_count());
        let mut seen = vec![false; plan.fields.len()];
        while let Some(key) = map.next_key::<String>()? {
            let at = match plan.position(&key) {
                Ok(at) => at,
                // So that the JSON of a decoded body can be encoded again.
                Err(_) if self.depth == 0 && [METHOD, ROUTE_ID, SCHEMA_NAME].contains(&&*key) => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
                Err(_) if key == UNKNOWN_FIELDS && self.context.plans.has_unknown_in_json => {
                    let bytes =
                        map.next_value_seed(self.of(Expected::Single(&Single::Bytes(None))))?;
                    if plan.keep_unknown && self.can_decode(plan, &bytes) {
                        slots[plan.fields.len()] = bytes;
                    }
                    continue;
                }
                Err(fault) => return Err(A::Error::custom(fault)),
            };
            if seen[at] {
                return Err(A::Error::custom(format_args!("the field {key:?} is given twice")));
            }
            seen[at] = true;
            let value = map.next_value_seed(self.of(Expected::Field(&plan.fields[at])))?;
            let is_set = |value: &Value| !matches!(value, Value::Absent);
            if is_set(&value)
                && let Some(oneof) = &plan.fields[at].oneof
                && let Some(rival) = oneof.members.iter().find(|member| is_set(&slots[**member]))
            {
                return Err(A::Error::custom(
                    oneof.conflict(&plan.fields[*rival], &plan.fields[at]),
                ));
            }
            slots[at] = value;
        }
        if self.context.plans.is_engine_json {
            for (field, is_given) in plan.fields.iter().zip(seen) {
                if !is_given && !field.can_be_unset() {
                    let name = &field.name;
                    return Err(A::Error::custom(format_args!("the key {name:?} is missing")));
                }
            }
        }
        Ok(Value::Struct(slots))
    }

    /// Fields that were unknown may have been declared since, with types that they do not have.
    fn can_decode(self, plan: &StructPlan, unknown: &Value) -> bool {
        let Value::Bytes(bytes) = unknown else { return false };
        let limits = Limits::DEFAULT.with_max_depth(Limits::DEFAULT.max_depth - self.depth);
        decode::message(self.context.plans, plan, bytes, limits).is_ok()
    }

    /// A struct as the list of its fields, the way that Python writes vectors and arguments.
    fn positional<'de, A: SeqAccess<'de>>(
        self,
        plan: &'a StructPlan,
        mut json: A,
    ) -> Result<Value, A::Error> {
        let miscounted = || A::Error::custom(format_args!("it needs {} values", plan.fields.len()));
        let mut slots = Vec::with_capacity(plan.fields.len());
        for field in &plan.fields {
            let value = json.next_element_seed(self.of(Expected::Field(field)))?;
            slots.push(value.ok_or_else(miscounted)?);
        }
        if json.next_element::<IgnoredAny>()?.is_some() {
            return Err(miscounted());
        }
        Ok(Value::Struct(slots.into()))
    }

    fn map<'de, A: MapAccess<'de>>(
        self,
        keys: &'a Single,
        values: &'a Single,
        mut entries: A,
    ) -> Result<Value, A::Error> {
        let mut map = BTreeMap::new();
        while let Some(key) = entries.next_key_seed(self.of(Expected::Single(keys)))? {
            let key = keys.key(key);
            if map.contains_key(&key) {
                return Err(A::Error::custom(format_args!("the key {key:?} is given twice")));
            }
            let value = self
                .deeper(Expected::Single(values))
                .and_then(|seed| entries.next_value_seed(seed));
            let value =
                value.map_err(|error| self.context.locate(error, |place| place.at(&key)))?;
            map.insert(key, value);
        }
        Ok(Value::Map(map))
    }

    fn list<'de, A: SeqAccess<'de>, T>(
        self,
        mut json: A,
        keep: impl Fn(Value) -> T,
    ) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        loop {
            match json.next_element_seed(self) {
                Ok(Some(item)) => items.push(keep(item)),
                Ok(None) => return Ok(items),
                Err(error) => {
                    return Err(self.context.locate(error, |place| place.at(&items.len())));
                }
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        match self.expected {
            Expected::Field(field) => {
                let seed = self.of(Expected::Layout(&field.layout));
                let value = if field.can_be_unset() {
                    json.deserialize_option(seed)
                } else {
                    seed.deserialize(json)
                };
                value.map_err(|error| self.context.locate(error, |place| place.within(&field.name)))
            }
            Expected::Struct(plan) if let Some(wrapped) = plan.wrapped() => {
                let value = self.of(Expected::Field(wrapped)).deserialize(json)?;
                Ok(Value::Struct([value].into()))
            }
            Expected::Struct(_) if self.context.plans.is_engine_json => json.deserialize_any(self),
            Expected::Struct(_) | Expected::Layout(Layout::Map(..)) => json.deserialize_map(self),
            Expected::Layout(Layout::Numbers { .. } | Layout::List(_)) => {
                json.deserialize_seq(self)
            }
            Expected::Layout(Layout::One { single, .. }) | Expected::Single(single) => match single
            {
                Single::Number(number) => bits(number, json).map(Value::Number),
                Single::Text => Text::deserialize(json).map(Value::Text),
                Single::Bytes(None) => Bytes::deserialize(json).map(Value::Bytes),
                Single::Bytes(Some(rule)) => json.deserialize_any(*rule).map(Value::Bytes),
                Single::Struct(position) => self
                    .deeper(Expected::Struct(&self.context.plans.structs[*position]))?
                    .deserialize(json),
                Single::Wrapped(layout) => self.deeper(Expected::Layout(layout))?.deserialize(json),
            },
            Expected::Number(number) => bits(number, json).map(Value::Number),
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.expected {
            Expected::Struct(plan) => write!(f, "an object of type {}", plan.full_name),
            Expected::Layout(Layout::Map(..)) => f.write_str("an object"),
            _ => f.write_str("a list"),
        }
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Absent)
    }

    /// To the engines, an entity call that is `None` is all zeros.
    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        match self.expected {
            Expected::Struct(plan) if plan.full_name == "entities.EntityCall" => {
                Ok(Value::Struct(Box::default()))
            }
            _ => Err(E::invalid_type(de::Unexpected::Unit, &self)),
        }
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        self.deserialize(json)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        match self.expected {
            Expected::Struct(plan) => self.structure(plan, map),
            Expected::Layout(Layout::Map(keys, values)) => self.map(keys, values, map),
            _ => Err(A::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, json: A) -> Result<Value, A::Error> {
        match self.expected {
            Expected::Layout(Layout::List(single)) => {
                self.of(Expected::Single(single)).list(json, |item| item).map(Value::List)
            }
            Expected::Layout(Layout::Numbers { number, .. }) => {
                let bits = |item| if let Value::Number(bits) = item { bits } else { mismatch() };
                self.of(Expected::Number(number)).list(json, bits).map(Value::Numbers)
            }
            Expected::Struct(plan) => self.positional(plan, json),
            _ => Err(A::Error::invalid_type(de::Unexpected::Seq, &self)),
        }
    }
}

fn bits<'de, D: Deserializer<'de>>(number: &Number, json: D) -> Result<u64, D::Error> {
    let checked = match (number.kind, &number.items) {
        (ScalarKind::Bool, _) => return Bool::deserialize(json).map(u64::from),
        (ScalarKind::Float, _) => {
            return Float::deserialize(json).map(|float| float.to_bits().into());
        }
        (ScalarKind::Double, _) => return Double::deserialize(json).map(f64::to_bits),
        (_, None) => number.checked_bits(Token::convert(json, "an integer", Token::integer)?),
        (_, Some(items)) => {
            Token::convert(json, "the name or number of an item", |token| {
                match (token.integer(), token) {
                    (Some(value), _) => Some(number.checked_bits(value)),
                    (None, Token::Text(name)) => Some(items.named(name)),
                    _ => None,
                }
            })?
        }
    };
    checked.map_err(D::Error::custom)
}
