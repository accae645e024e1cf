//! Rules for fields, which are paired by id. A dict's keys and a method's arguments have their positions as ids.

use std::collections::HashMap;

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::resolved::{
    Constant, Field, InitialValue, Model, Presence, Struct, ValueType,
};

use super::reserved::Reserved;
use super::types::spell;
use super::{Diff, Hurt};

impl Diff<'_> {
    pub(super) fn structs(&mut self, name: &str, old: &Struct<'_>, new: &Struct<'_>, hurts: Hurt) {
        let by_name = ByName::new(&new.fields, |field| field.name);
        let now_reserved = Reserved::new(new.definition.reserved_ids());
        let mut groups = HashMap::new();
        let old_groups = exclusion_groups(old, new, &mut groups);
        let new_groups = exclusion_groups(new, old, &mut groups);
        for field in &old.fields {
            let id = field.id;
            let place = &format!("{name}.{}", field.name);
            let successor = new.field(id);
            let new_id =
                by_name.get(field.name).map(|namesake| namesake.id).filter(|new_id| *new_id != id);
            if successor.is_none() && now_reserved.contains(id.cast_signed()) {
                self.report("FIELD_RETIRED", place, "it is retired", Hurt::SourceCode);
            } else if let Some(new_id) = new_id {
                let what = if field.entity.is_some() { "position" } else { "id" };
                let message = format!("its {what} was {id}, and is now {new_id}");
                self.report("FIELD_ID_CHANGED", place, message, hurts);
            } else if let Some(successor) = successor {
                self.field("FIELD_TYPE_CHANGED", place, field, successor, hurts);
                if field.name != successor.name {
                    let message = format!("it is now called `{}`", successor.name);
                    self.report("FIELD_RENAMED", place, message, Hurt::SourceCode);
                }
                if group_of(field, &old_groups) != group_of(successor, &new_groups) {
                    self.report(
                        "FIELD_ONEOF_CHANGED",
                        place,
                        "it no longer excludes the same fields",
                        hurts,
                    );
                }
            } else if field.entity.is_some() {
                self.report("FIELD_REMOVED", place, "it is gone", hurts);
            } else {
                let message = format!("it is gone; retire it with <reserved id=\"{id}\"/>");
                self.report("FIELD_REMOVED", place, message, hurts);
            }
        }
        self.added_fields(name, old, new, hurts);
    }

    fn added_fields(&mut self, name: &str, old: &Struct<'_>, new: &Struct<'_>, hurts: Hurt) {
        let once_reserved = Reserved::new(old.definition.reserved_ids());
        for field in new.fields.iter().filter(|field| old.field(field.id).is_none()) {
            let place = &format!("{name}.{}", field.name);
            if once_reserved.contains(field.id.cast_signed()) {
                let message = format!("it has the id {}, which was reserved", field.id);
                self.report("RESERVED_REUSED", place, message, hurts);
            } else if !self.admits_absence(field) {
                self.report(
                    "REQUIRED_FIELD_ADDED",
                    place,
                    "old messages lack it, and so break its rules",
                    hurts,
                );
            }
        }
    }

    /// Compares a field or a property. `type_rule` is the rule for one that holds something else.
    pub(super) fn field(
        &mut self,
        type_rule: &'static str,
        place: &str,
        old: &Field<'_>,
        new: &Field<'_>,
        hurts: Hurt,
    ) {
        if !self.pair(&old.value_type, &new.value_type, hurts) {
            let message = format!(
                "its type was {}, and is now {}",
                spell(&old.value_type),
                spell(&new.value_type)
            );
            self.report(type_rule, place, message, hurts);
            return;
        }
        self.references(place, &old.value_type, &new.value_type, hurts);
        if old.is_optional() != new.is_optional() {
            let message =
                if new.is_optional() { "it is now optional" } else { "it is no longer optional" };
            self.report("FIELD_PRESENCE_CHANGED", place, message, hurts);
        }
        let before = default(old);
        let after = default(new);
        if before != after {
            let message = format!("its default was {before}, and is now {after}");
            self.report("DEFAULT_CHANGED", place, message, hurts);
        }
        // A `.def` and a module may write one value in two ways.
        if written_initial(old) != written_initial(new)
            && initial_value(self.old, old) != initial_value(self.new, new)
        {
            self.report(
                "INITIAL_VALUE_CHANGED",
                place,
                "new entities start with another value",
                Hurt::SourceCode,
            );
        }
        self.validation_rules(place, old, new, hurts);
    }
}

fn written_initial<'a>(field: &Field<'a>) -> Option<&'a serde_json::Value> {
    field.entity?.initial.as_ref()
}

/// A zero that is written out is the same as none.
fn initial_value<'a>(model: &Model<'a>, field: &Field<'a>) -> Option<InitialValue<'a>> {
    match model.initial_value(field)? {
        InitialValue::Constant(constant)
            if constant.is_zero() && field.presence == Presence::Implicit =>
        {
            None
        }
        value => Some(value),
    }
}

/// A number for each oneof of `body`, which is the same for oneofs that hold the same ids.
///
/// Only the fields that `other` has too count. `groups` has the numbers given out so far.
fn exclusion_groups(
    body: &Struct<'_>,
    other: &Struct<'_>,
    groups: &mut HashMap<Vec<u32>, usize>,
) -> Vec<usize> {
    let mut numbers = Vec::new();
    for oneof in &body.oneofs {
        let mut ids = Vec::new();
        for field in body.fields_of(oneof) {
            if other.field(field.id).is_some() {
                ids.push(field.id);
            }
        }
        let fresh = groups.len();
        numbers.push(*groups.entry(ids).or_insert(fresh));
    }
    numbers
}

fn group_of(field: &Field<'_>, groups: &[usize]) -> Option<usize> {
    if let Presence::Oneof(position) = field.presence { Some(groups[position]) } else { None }
}

/// An enum's by number, so that a renamed item is no change.
fn default(field: &Field<'_>) -> String {
    match field.default() {
        Some(Constant::Item(item)) => item.value.to_string(),
        Some(constant) => constant.to_json().to_string(),
        None if field.value_type == ValueType::Scalar(ScalarKind::Bool) => "false".into(),
        None if field.value_type.is_number() => "0".into(),
        None => "empty".into(),
    }
}
