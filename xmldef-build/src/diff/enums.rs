//! Rules for the items of enums, which are paired by number.

use std::collections::HashMap;

use xmldef_rt::descriptor::Enum;

use super::{Diff, Hurt, is_in};

impl Diff<'_> {
    pub(super) fn enums(&mut self, name: &str, old: &Enum, new: &Enum, hurts: Hurt) {
        let by_name: HashMap<_, _> =
            new.values.iter().map(|item| (&item.name, item.value)).collect();
        for item in &old.values {
            let (place, value) = (&format!("{name}.{}", item.name), item.value);
            match (new.item(value), by_name.get(&item.name).filter(|moved| **moved != value)) {
                (None, _) if is_in(&new.reserved_value_ranges, value) && !new.closed => {
                    self.report("ENUM_ITEM_RETIRED", place, "it is retired", Hurt::SourceCode)
                }
                (_, Some(moved)) => self.report(
                    "ENUM_VALUE_CHANGED",
                    place,
                    format_args!("its value was {value}, and is now {moved}"),
                    hurts,
                ),
                (None, None) if new.closed => self.report(
                    "ENUM_ITEM_REMOVED",
                    place,
                    "it is gone, and the closed enum refuses it",
                    hurts,
                ),
                (None, None) => self.report(
                    "ENUM_ITEM_REMOVED",
                    place,
                    format_args!("it is gone; retire it with <reserved value=\"{value}\"/>"),
                    hurts,
                ),
                (Some(new), None) if new.name != item.name => self.report(
                    "ENUM_ITEM_RENAMED",
                    place,
                    format_args!("it is now called `{}`", new.name),
                    Hurt::SourceCode,
                ),
                (Some(_), None) => {}
            }
        }
        for item in new.values.iter().filter(|item| old.item(item.value).is_none()) {
            let place = &format!("{name}.{}", item.name);
            if is_in(&old.reserved_value_ranges, item.value) {
                self.report(
                    "RESERVED_REUSED",
                    place,
                    format_args!("it has the value {}, which was reserved", item.value),
                    hurts,
                );
            } else if old.closed {
                self.report(
                    "CLOSED_ENUM_ITEM_ADDED",
                    place,
                    "it is new, and the old enum is closed",
                    hurts,
                );
            }
        }
        if new.closed && !old.closed {
            self.report("ENUM_CLOSED", name, "it now refuses numbers that it does not name", hurts);
        }
    }
}
