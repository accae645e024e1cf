//! Rules for fields, which are paired by id. A dict's keys and a method's arguments have their positions as ids.

use std::collections::HashMap;

use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, ScalarKind, Struct};

use super::{Diff, Hurt, is_in};

impl<'a> Diff<'a> {
    pub(super) fn structs(&mut self, name: &str, old: &'a Struct, new: &'a Struct, hurts: Hurt) {
        let by_id = |body: &'a Struct, id| {
            body.fields.binary_search_by_key(&id, |it| it.field_id).ok().map(|at| &body.fields[at])
        };
        let by_name: HashMap<_, _> = new.fields.iter().map(|field| (&field.name, field)).collect();
        for field in &old.fields {
            let (place, id) = (&format!("{name}.{}", field.name), field.field_id);
            match (by_id(new, id), by_name.get(&field.name).filter(|moved| moved.field_id != id)) {
                (None, _) if is_reserved(new, id) => {
                    self.report("FIELD_RETIRED", place, "it is retired", Hurt::SourceCode)
                }
                (_, Some(moved)) => {
                    let what = if field.entity.is_some() { "position" } else { "id" };
                    self.report(
                        "FIELD_ID_CHANGED",
                        place,
                        format_args!("its {what} was {id}, and is now {}", moved.field_id),
                        hurts,
                    )
                }
                (None, None) if field.entity.is_some() => {
                    self.report("FIELD_REMOVED", place, "it is gone", hurts)
                }
                (None, None) => self.report(
                    "FIELD_REMOVED",
                    place,
                    format_args!("it is gone; retire it with <reserved id=\"{id}\"/>"),
                    hurts,
                ),
                (Some(successor), None) => {
                    self.field("FIELD_TYPE_CHANGED", place, field, successor, hurts);
                    if field.name != successor.name {
                        self.report(
                            "FIELD_RENAMED",
                            place,
                            format_args!("it is now called `{}`", successor.name),
                            Hurt::SourceCode,
                        );
                    }
                    let rivals = |body: &'a Struct, other: &'a Struct, field: &'a Field| {
                        let members = body
                            .fields
                            .iter()
                            .filter(|it| it.oneof == field.oneof)
                            .map(|it| it.field_id);
                        field.oneof.as_ref().map(|_| {
                            Vec::from_iter(members.filter(|id| by_id(other, *id).is_some()))
                        })
                    };
                    if rivals(old, new, field) != rivals(new, old, successor) {
                        self.report(
                            "FIELD_ONEOF_CHANGED",
                            place,
                            "it no longer excludes the same fields",
                            hurts,
                        );
                    }
                }
            }
        }
        for field in new.fields.iter().filter(|field| by_id(old, field.field_id).is_none()) {
            let place = &format!("{name}.{}", field.name);
            if is_reserved(old, field.field_id) {
                self.report(
                    "RESERVED_REUSED",
                    place,
                    format_args!("it has the id {}, which was reserved", field.field_id),
                    hurts,
                );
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

    /// Compares a field or a property.
    pub(super) fn field(
        &mut self,
        type_rule: &'static str,
        place: &str,
        old: &'a Field,
        new: &'a Field,
        hurts: Hurt,
    ) {
        if !self.compare_types(type_rule, place, &old.type_ref, &new.type_ref, hurts) {
            return;
        }
        if old.optional != new.optional {
            let message =
                if new.optional { "it is now optional" } else { "it is no longer optional" };
            self.report("FIELD_PRESENCE_CHANGED", place, message, hurts);
        }
        let (before, after) = (
            default(old, self.old.shape(&old.type_ref)),
            default(new, self.new.shape(&new.type_ref)),
        );
        if before != after {
            self.report(
                "DEFAULT_CHANGED",
                place,
                format_args!("its default was {before}, and is now {after}"),
                hurts,
            );
        }
        if old.initial() != new.initial() {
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

fn is_reserved(body: &Struct, id: u32) -> bool {
    body.reserved_field_ids.contains(&id) || is_in(&body.reserved_field_ranges, id as i32)
}

/// An enum's by number, so that a renamed item is no change.
fn default(field: &Field, shape: Shape<'_>) -> String {
    match Constant::nonzero_default(field, shape).filter(|_| !field.can_be_unset()) {
        Some(Constant::Item(item)) => item.value.to_string(),
        Some(constant) => constant.to_json().to_string(),
        None if matches!(shape, Shape::Scalar(ScalarKind::Bool)) => "false".into(),
        None if shape.is_packable() => "0".into(),
        None => "empty".into(),
    }
}
