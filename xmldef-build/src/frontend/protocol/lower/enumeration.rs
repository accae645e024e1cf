//! `<enum>`.

use xmldef_descriptor::{Enum, EnumValue};

use super::reserved::Reserved;
use super::scope::{Names, Numbers};
use crate::source::Order;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

/// The enum, and whether it has kept all its items.
pub(super) fn lower(element: &Element, report: &mut Report) -> (Enum, bool) {
    let legal = i32::MIN..=i32::MAX;
    let reserved = Reserved::of(element, "value", &legal, report);
    let mut names = Names::new("item");
    let mut numbers = Numbers::new("enum value");
    let mut definition = Enum::default();

    let mut declared = 0;
    for child in element.children_named("item") {
        declared += 1;
        let name = child.attribute("name").filter(|name| name.identifier(report).is_some());
        if let Some(name) = name {
            names.claim(name, report);
            reserved.check_name("item name", name, report);
        }
        let value = child.attribute("value").and_then(|attribute| {
            let value = attribute.integer(legal.clone(), report)?;
            reserved.check_number("enum value", value, attribute, report);
            numbers.claim(value.into(), attribute, report).then_some(value)
        });

        let mut item = EnumValue::default();
        item.deprecated = child.flag("deprecated", report);
        item.doc = child.optional_text("doc");
        if let (Some(name), Some(value)) = (name, value) {
            item.name = name.text().into();
            item.value = value;
            definition.values.push(item);
        }
    }

    if declared == 0 && !element.lost_children {
        report
            .error(element.span, "an enum needs at least one item")
            .help("add one: <item name=\"None\" value=\"0\"/>");
    }
    definition.values.order_by_key(|item| item.value);
    definition.closed = element.flag("closed", report);
    definition.reserved_value_names = reserved.names();
    definition.reserved_value_ranges = reserved.ranges;
    let is_whole = declared > 0 && definition.values.len() == declared && !element.lost_children;
    (definition, is_whole)
}
