//! An `enum` as an `<enum>`.

use std::collections::HashMap;

use prost_reflect::EnumDescriptor;

use super::file::{FileLowering, reserved};
use crate::import::exported;
use crate::import::names::Scope;
use crate::import::xml::{Element, Node};

/// The number of `value` in an `EnumDescriptorProto`.
const VALUES: i32 = 2;

impl FileLowering<'_> {
    /// Fills in `element`, which has its name.
    pub fn enumeration(&mut self, enumeration: &EnumDescriptor, element: &mut Element) {
        let declared = enumeration.enum_descriptor_proto();
        element.children = self.other_options(enumeration.path(), &["allow_alias"]);
        if self.is_closed(enumeration) {
            // Ours would refuse the whole message, where protobuf keeps the number and goes on.
            let message = "a closed enum becomes open: an unknown number stays in its field";
            element.children.push(self.changed_often(enumeration.path(), message));
        }

        if let Some(first) = declared.value.first()
            && first.number() != our_default(enumeration)
        {
            let message = format!(
                "an unset `{}` stands for `{}`, which is not the default of an <enum>",
                enumeration.name(),
                first.name()
            );
            let help = "its default is the item that is 0, or else the lowest; no byte differs";
            element.children.push(self.changed(enumeration.path(), message, help));
        }

        let item_name = |name: &str| {
            if self.is_export { exported::item_name(enumeration, name) } else { name.into() }
        };
        let reserved_names: Vec<_> =
            declared.reserved_name.iter().map(|name| item_name(name)).collect();
        // Of several values with one number, the first is the item.
        let mut items = HashMap::new();
        let mut wanted = Vec::new();
        for (position, value) in (0..).zip(&declared.value) {
            items.entry(value.number()).or_insert_with(|| {
                wanted.push(item_name(value.name()));
                (position, wanted.len() - 1)
            });
        }
        let names = Scope::default().claim_all(&wanted);

        let body = self.range(enumeration.path());
        for (position, value) in (0..).zip(&declared.value) {
            let path = [enumeration.path(), &[VALUES, position]].concat();
            let doc = self.doc(&path);
            element.children.extend(self.loose_comments(body.start..self.range(&path).end));
            let (first, item) = items[&value.number()];
            let name = &names[item];
            if first != position {
                let message = format!("the alias `{}` is not carried", value.name());
                element.children.extend(doc.map(Node::Comment));
                element.children.push(self.changed(&path, format!("{message}: use `{name}`"), ""));
                continue;
            }
            if self.is_export && doc.as_deref() == Some(exported::PLACEHOLDER) {
                continue;
            }
            element.children.extend(self.renamed(&path, &wanted[item], name));
            element.children.extend(self.other_options(&path, &["deprecated"]));
            let mut item = Element::new("item").with("name", name).with("value", value.number());
            if self.file.options.is_on(&path, "deprecated") {
                item.set("deprecated", true);
            }
            item.doc = doc;
            element.children.push(item.into());
        }

        element.children.extend(self.loose_comments(body));
        for numbers in enumeration.reserved_ranges().filter(|numbers| !numbers.is_empty()) {
            let (first, last) = numbers.into_inner();
            element.children.push(reserved("value", first.into()..=last.into()));
        }
        element.children.extend(self.reserved_names(enumeration.path(), &reserved_names, &names));
    }
}

/// The number that is the default in the schema language. In proto2 it is the first.
fn our_default(enumeration: &EnumDescriptor) -> i32 {
    if enumeration.get_value(0).is_some() {
        return 0;
    }
    enumeration.values().map(|value| value.number()).min().unwrap_or(0)
}
