//! `<slot>`.

use xmldef_descriptor::Slot;

use super::former_names;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

pub(super) fn lower(element: &Element, component: &str, report: &mut Report) -> Slot {
    let persistent = element.attribute("persistent").and_then(|flag| flag.boolean(report));
    let mut slot = Slot::default();
    slot.name = element.optional_text("name").unwrap_or_default();
    slot.component = component.into();
    slot.persistent = persistent.unwrap_or(true);
    slot.renamed_from = former_names(element, report);
    slot.doc = element.optional_text("doc");
    slot
}
