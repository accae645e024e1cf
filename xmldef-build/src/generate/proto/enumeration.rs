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
        let mut claim = |name: &str| names.claim(name);
        let mut items: Vec<_> =
            definition.values.iter().map(|item| (claim(&item.name), item)).collect();
        let reserved_names: Vec<_> =
            definition.reserved_value_names.iter().map(|name| claim(name)).collect();
        // Proto3 wants a zero, and wants it first.
        let placeholder = definition.item(0).is_none().then(|| claim("Unspecified"));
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
            file.reserve(
                definition.reserved_value_ranges.iter().flat_map(without_zero),
                &reserved_names,
            );
        });
    }
}

fn without_zero(range: &NumberRange) -> impl Iterator<Item = NumberRange> + use<> {
    let halves = [
        NumberRange { end: range.end.min(-1), ..*range },
        NumberRange { start: range.start.max(1), ..*range },
    ];
    halves.into_iter().filter(|half| half.start <= half.end)
}
