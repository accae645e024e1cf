//! An enum as a protobuf `enum`.

use xmldef_descriptor::{Enum, NumberRange, Type};

use super::File;
use super::names::ValueNames;
use crate::source::Order;

impl File<'_> {
    pub(super) fn enumeration(&mut self, ty: &Type, definition: &Enum) {
        self.line("");
        self.comment(ty.doc.as_deref());
        let mut names = ValueNames::new(ty.name(), &mut self.names);
        let mut items = Vec::new();
        for item in &definition.values {
            items.push((names.claim(&item.name), item));
        }
        let mut reserved_names = Vec::new();
        for name in &definition.reserved_value_names {
            reserved_names.push(names.claim(name));
        }
        // Proto3 wants a zero, and wants it first.
        let placeholder = definition.item(0).is_none().then(|| names.claim("Unspecified"));
        items.order_by_key(|(_, item)| item.value != 0);

        self.block(&format!("enum {}", ty.name()), |file| {
            if let Some(name) = placeholder {
                file.line("// Not in the schema: proto3 needs a zero.");
                file.line(&format!("{name} = 0;"));
            }
            for (name, item) in items {
                file.comment(item.doc.as_deref());
                let options = if item.deprecated { " [deprecated = true]" } else { "" };
                file.line(&format!("{name} = {}{options};", item.value));
            }
            file.reserve(&without_zero(&definition.reserved_value_ranges), &reserved_names);
        });
    }
}

fn without_zero(ranges: &[NumberRange]) -> Vec<NumberRange> {
    let mut halves = Vec::new();
    for range in ranges {
        if range.start < 0 {
            halves.push(NumberRange { end: range.end.min(-1), ..*range });
        }
        if range.end > 0 {
            halves.push(NumberRange { start: range.start.max(1), ..*range });
        }
    }
    halves.retain(|half| half.start <= half.end);
    halves
}
