//! The `<validate>` rules, by plan.

use super::number::Number;
use super::plan::{FieldPlan, Layout, Plans, Single, StructPlan};
use super::value::Value;
use crate::base::error::Located;
use crate::codec::Validated;
use crate::descriptor::{Rule, ScalarKind};
use crate::message::validate;

/// All that a rule can ask of a value.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Unset,
    /// The bits of a number.
    Bits(u64),
    /// Of a string in Unicode scalars, of bytes, or of a container.
    Size(usize),
    Struct,
}

impl Measure {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Absent => Self::Unset,
            Value::Number(bits) => Self::Bits(*bits),
            Value::Text(text) => Self::Size(text.chars().count()),
            Value::Bytes(bytes) => Self::Size(bytes.len()),
            Value::Numbers(all) => Self::Size(all.len()),
            Value::List(items) => Self::Size(items.len()),
            Value::Map(map) => Self::Size(map.len()),
            Value::Struct(_) => Self::Struct,
        }
    }
}

pub(super) fn fields(plans: &Plans, plan: &StructPlan, slots: &[Value]) -> Validated {
    for (field, value) in plan.values(slots) {
        if !field.rules.is_empty() {
            check(field, Measure::of(value))?;
        }
        nested(plans, &field.layout, value).map_err(|error| error.within(&field.name))?;
    }
    Ok(())
}

fn nested(plans: &Plans, layout: &Layout, value: &Value) -> Validated {
    let one = |single: &Single, value: &Value| match (single, value) {
        (Single::Struct(position), Value::Struct(slots)) => {
            fields(plans, &plans.structs[*position], slots)
        }
        (Single::Wrapped(layout), _) => nested(plans, layout, value),
        _ => Ok(()),
    };
    match (layout, value) {
        (Layout::One { single, .. }, _) => one(single, value)?,
        (Layout::List(single), Value::List(items)) => {
            for (index, item) in items.iter().enumerate() {
                one(single, item).map_err(|error| error.at(&index))?;
            }
        }
        (Layout::Map(_, single), Value::Map(map)) => {
            for (key, value) in map {
                one(single, value).map_err(|error| error.at(key))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// The field's own rules.
pub(crate) fn check(field: &FieldPlan, measure: Measure) -> Validated {
    for rule in &field.rules {
        check_rule(field, rule, measure)?;
    }
    Ok(())
}

fn check_rule(field: &FieldPlan, rule: &Rule, measure: Measure) -> Validated {
    let name = &field.name;
    let is_optional = field.can_be_unset() && field.oneof.is_none();
    let number = match &field.layout {
        Layout::One { single: Single::Number(number), .. } => Some(number),
        _ => None,
    };
    match (rule, measure, number) {
        (Rule::Required, _, _) if is_optional => {
            validate::required(name, !matches!(measure, Measure::Unset))
        }
        (Rule::Required, Measure::Size(size), _) => validate::required(name, size > 0),
        (_, Measure::Bits(bits), Some(number)) => check_number(name, rule, number, bits),
        (Rule::MinLength(min), Measure::Size(size), _) => {
            validate::min_length(name, size, *min as usize)
        }
        (Rule::MaxLength(max), Measure::Size(size), _) => {
            validate::max_length(name, size, *max as usize)
        }
        (Rule::MinItems(min), Measure::Size(size), _) => {
            validate::min_items(name, size, *min as usize)
        }
        (Rule::MaxItems(max), Measure::Size(size), _) => {
            validate::max_items(name, size, *max as usize)
        }
        _ => Ok(()),
    }
}

fn check_number(name: &str, rule: &Rule, number: &Number, bits: u64) -> Validated {
    fn compare<T>(
        name: &str,
        rule: &Rule,
        value: T,
        bound: impl Fn(&serde_json::Number) -> Option<T>,
    ) -> Validated
    where
        T: Default + PartialOrd + std::fmt::Display,
    {
        match rule {
            Rule::Min(min) => validate::min(name, &value, bound(min).unwrap_or_default()),
            Rule::Max(max) => validate::max(name, &value, bound(max).unwrap_or_default()),
            _ => validate::required(name, value != T::default()),
        }
    }
    match number.kind {
        ScalarKind::Float => {
            compare(name, rule, f32::from_bits(bits as u32), |bound| Some(bound.as_f64()? as f32))
        }
        ScalarKind::Double => compare(name, rule, f64::from_bits(bits), serde_json::Number::as_f64),
        _ => compare(name, rule, number.integer(bits), serde_json::Number::as_i128),
    }
}
