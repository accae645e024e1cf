//! Rules for the items of enums, which are paired by number.

use xmldef_descriptor::Enum;
use xmldef_descriptor::by_name::ByName;

use super::reserved::Reserved;
use super::{Diff, Hurt};

impl Diff<'_> {
    pub(super) fn enums(&mut self, name: &str, old: &Enum, new: &Enum, hurts: Hurt) {
        let by_name = ByName::new(&new.values, |item| &item.name);
        let now_reserved = Reserved::new(new.reserved_value_ranges.clone());
        for item in &old.values {
            let value = item.value;
            let place = &format!("{name}.{}", item.name);
            let successor = new.item(value);
            let new_value = by_name
                .get(&item.name)
                .map(|namesake| namesake.value)
                .filter(|new_value| *new_value != value);
            if successor.is_none() && now_reserved.contains(value) && !new.closed {
                self.report("ENUM_ITEM_RETIRED", place, "it is retired", Hurt::SourceCode);
            } else if let Some(new_value) = new_value {
                let message = format!("its value was {value}, and is now {new_value}");
                self.report("ENUM_VALUE_CHANGED", place, message, hurts);
            } else if let Some(successor) = successor {
                if successor.name != item.name {
                    let message = format!("it is now called `{}`", successor.name);
                    self.report("ENUM_ITEM_RENAMED", place, message, Hurt::SourceCode);
                }
            } else if new.closed {
                self.report(
                    "ENUM_ITEM_REMOVED",
                    place,
                    "it is gone, and the closed enum refuses it",
                    hurts,
                );
            } else {
                let message = format!("it is gone; retire it with <reserved value=\"{value}\"/>");
                self.report("ENUM_ITEM_REMOVED", place, message, hurts);
            }
        }
        let once_reserved = Reserved::new(old.reserved_value_ranges.clone());
        for item in new.values.iter().filter(|item| old.item(item.value).is_none()) {
            let place = &format!("{name}.{}", item.name);
            if once_reserved.contains(item.value) {
                let message = format!("it has the value {}, which was reserved", item.value);
                self.report("RESERVED_REUSED", place, message, hurts);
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
