//! Rules for `<validate>`: whether what old peers send still passes.

use std::collections::HashSet;
use std::mem::discriminant;

use serde_json::Number;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, Rule};

use super::{Diff, Hurt};

impl<'a> Diff<'a> {
    pub(super) fn validation_rules(&mut self, place: &str, old: &Field, new: &Field, hurts: Hurt) {
        for rule in
            new.validation_rules.iter().filter(|rule| !is_implied(rule, &old.validation_rules))
        {
            self.report("RULE_TIGHTENED", place, format_args!("it now has {}", spell(rule)), hurts);
        }
    }

    /// Whether a message with no such field passes the field's rules, and those of the structs that it holds.
    pub(super) fn admits_absence(&self, field: &'a Field) -> bool {
        let (mut pending, mut seen) = (vec![field], HashSet::new());
        while let Some(field) = pending.pop() {
            let (shape, rules) = (self.new.shape(&field.type_ref), &field.validation_rules);
            if field.can_be_unset() {
                match field.optional && rules.contains(&Rule::Required) {
                    true => return false,
                    false => continue,
                }
            }
            match shape {
                Shape::Struct(ty, body) if seen.insert(ty.type_id) => pending.extend(&body.fields),
                Shape::Struct(..) => {}
                _ if !rules
                    .iter()
                    .all(|rule| holds_for(rule, Constant::nonzero_default(field, shape))) =>
                {
                    return false;
                }
                _ => {}
            }
        }
        true
    }
}

/// `None` is zero or empty.
fn holds_for(rule: &Rule, value: Option<Constant<'_>>) -> bool {
    let size = match &value {
        Some(Constant::Integer(number)) => *number as f64,
        Some(Constant::Float(number)) => *number,
        Some(Constant::Text(text)) => text.chars().count() as f64,
        Some(Constant::Bytes(bytes)) => bytes.len() as f64,
        _ => 0.0,
    };
    match bound(rule) {
        Some((_, bound, is_least)) => {
            bound.as_f64().is_some_and(|it| if is_least { size >= it } else { size <= it })
        }
        None => value.is_some(),
    }
}

/// The attribute, its number, and whether that is a least one.
fn bound(rule: &Rule) -> Option<(&'static str, Number, bool)> {
    Some(match rule {
        Rule::Min(bound) => ("min", bound.clone(), true),
        Rule::Max(bound) => ("max", bound.clone(), false),
        Rule::MinLength(bound) => ("minLength", (*bound).into(), true),
        Rule::MaxLength(bound) => ("maxLength", (*bound).into(), false),
        Rule::MinItems(bound) => ("minItems", (*bound).into(), true),
        Rule::MaxItems(bound) => ("maxItems", (*bound).into(), false),
        _ => return None,
    })
}

fn is_implied(rule: &Rule, old: &[Rule]) -> bool {
    let earlier = old.iter().find(|old| discriminant(*old) == discriminant(rule));
    let (Some((_, old, _)), Some((_, new, is_least))) = (earlier.and_then(bound), bound(rule))
    else {
        return earlier.is_some() || matches!(rule, Rule::MinLength(0) | Rule::MinItems(0));
    };
    let order = match (new.as_i128(), old.as_i128()) {
        (Some(new), Some(old)) => Some(new.cmp(&old)),
        _ => new.as_f64().partial_cmp(&old.as_f64()),
    };
    order.is_some_and(|order| if is_least { order.is_le() } else { order.is_ge() })
}

fn spell(rule: &Rule) -> String {
    bound(rule).map_or("required=\"true\"".into(), |(name, bound, _)| format!("{name}=\"{bound}\""))
}
