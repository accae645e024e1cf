//! Rules for `<validate>`: whether what old peers send still passes.

use std::cmp::Ordering;
use std::mem::discriminant;

use serde_json::Number;
use xmldef_descriptor::Rule;
use xmldef_descriptor::resolved::{Constant, Field, Presence};

use super::{Diff, Hurt};

/// A rule that limits a number, a length or a count.
struct Bound {
    attribute: &'static str,
    number: Number,
    /// How a value that breaks it compares with `number`.
    forbidden: Ordering,
}

impl Diff<'_> {
    pub(super) fn validation_rules(
        &mut self,
        place: &str,
        old: &Field<'_>,
        new: &Field<'_>,
        hurts: Hurt,
    ) {
        for rule in new.rules.iter().filter(|rule| !is_implied(rule, old.rules)) {
            self.report("RULE_TIGHTENED", place, format_args!("it now has {}", spell(rule)), hurts);
        }
    }

    /// Whether a message with no such field passes the field's rules, and those of the structs that it holds.
    pub(super) fn admits_absence(&mut self, field: &Field<'_>) -> bool {
        match field.presence {
            Presence::Oneof(_) => true,
            Presence::Optional => !field.rules.contains(&Rule::Required),
            Presence::Implicit | Presence::Default(_) => {
                field.rules.iter().all(|rule| holds_for(rule, field.default()))
            }
            Presence::Always => field
                .value_type
                .as_struct()
                .is_none_or(|held| self.struct_admits_absence(held.type_id)),
        }
    }

    /// Structs that are always there nest only so deep, which bounds the recursion.
    fn struct_admits_absence(&mut self, type_id: u32) -> bool {
        if let Some(known) = self.admits_absence.get(&type_id) {
            return *known;
        }
        let fields = &self.new.structure(type_id).fields;
        let is_admitted = fields.iter().all(|field| self.admits_absence(field));
        self.admits_absence.insert(type_id, is_admitted);
        is_admitted
    }
}

/// `None` is zero or empty.
fn holds_for(rule: &Rule, value: Option<&Constant<'_>>) -> bool {
    let Some(bound) = Bound::of(rule) else { return value.is_some() };
    let measure = match value {
        Some(Constant::Integer(number)) => *number as f64,
        Some(Constant::Float(number)) => *number,
        Some(Constant::Text(text)) => text.chars().count() as f64,
        Some(Constant::Bytes(bytes)) => bytes.len() as f64,
        Some(Constant::Bool(_) | Constant::Item(_)) | None => 0.0,
    };
    Some(measure).partial_cmp(&bound.number.as_f64()).is_some_and(|order| order != bound.forbidden)
}

impl Bound {
    fn of(rule: &Rule) -> Option<Self> {
        let (attribute, number, forbidden) = match rule {
            Rule::Required => return None,
            Rule::Min(number) => ("min", number.clone(), Ordering::Less),
            Rule::Max(number) => ("max", number.clone(), Ordering::Greater),
            Rule::MinLength(number) => ("minLength", (*number).into(), Ordering::Less),
            Rule::MaxLength(number) => ("maxLength", (*number).into(), Ordering::Greater),
            Rule::MinItems(number) => ("minItems", (*number).into(), Ordering::Less),
            Rule::MaxItems(number) => ("maxItems", (*number).into(), Ordering::Greater),
        };
        Some(Self { attribute, number, forbidden })
    }
}

/// Whether all that passes the `old_rules` passes `rule`.
fn is_implied(rule: &Rule, old_rules: &[Rule]) -> bool {
    let Some(earlier) = old_rules.iter().find(|old| discriminant(*old) == discriminant(rule))
    else {
        return matches!(rule, Rule::MinLength(0) | Rule::MinItems(0));
    };
    let (Some(old), Some(new)) = (Bound::of(earlier), Bound::of(rule)) else { return true };
    let order = match (old.number.as_i128(), new.number.as_i128()) {
        (Some(old), Some(new)) => Some(old.cmp(&new)),
        _ => old.number.as_f64().partial_cmp(&new.number.as_f64()),
    };
    order.is_some_and(|order| order != new.forbidden)
}

fn spell(rule: &Rule) -> String {
    match Bound::of(rule) {
        Some(bound) => format!("{}=\"{}\"", bound.attribute, bound.number),
        None => "required=\"true\"".into(),
    }
}
