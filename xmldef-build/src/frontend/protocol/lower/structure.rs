//! `<struct>`, `<oneof>` and the arguments of a `<method>`: what must hold between their fields.

use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::limits::{FIELD_IDS, PROTOBUF_FIELD_IDS};
use xmldef_descriptor::{Oneof, Struct};

use super::field;
use super::reserved::Reserved;
use super::resolve::Resolver;
use super::scope::{Names, Numbers};
use crate::frontend::protocol::check::User;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

struct Members<'a> {
    names: Names<'a>,
    ids: Numbers,
    reserved: Reserved<'a>,
}

pub(super) fn lower(position: usize, index: &TypeIndex<'_>, resolver: &mut Resolver<'_>) -> Struct {
    let element = resolver.symbols.types[position].element;
    let module = resolver.symbols.types[position].module;
    let owner = User::Type(position);
    let legal = 1..=FIELD_IDS.end().cast_signed();
    let reserved = Reserved::of(element, "id", &legal, resolver.report);
    let mut members =
        Members { names: Names::new("field"), ids: Numbers::new("field id"), reserved };
    let mut definition = Struct::default();

    for child in element.children.iter().filter(|child| child.name != "reserved") {
        let (oneof, fields) = match &*child.name {
            "oneof" => (Some(members.name(child, resolver.report)), &child.children[..]),
            _ => (None, std::slice::from_ref(child)),
        };
        for element in fields {
            let mut field =
                field::lower(element, owner, module, oneof.as_deref(), index, resolver).field;
            field.name = members.name(element, resolver.report);
            field.field_id = members.id(element, resolver.report).unwrap_or_default();
            definition.fields.push(field);
        }
        if let Some(name) = oneof {
            if fields.is_empty() && !child.lost_children {
                resolver.report.error(child.span, "a oneof needs at least one field");
            }
            let mut oneof = Oneof::default();
            oneof.name = name;
            oneof.doc = child.optional_text("doc");
            definition.oneofs.push(oneof);
        }
    }

    definition.keep_unknown = element.flag("keepUnknown", resolver.report);
    definition.reserved_field_names = members.reserved.names();
    for range in members.reserved.ranges {
        if range.start == range.end {
            definition.reserved_field_ids.push(range.start.cast_unsigned());
        } else {
            definition.reserved_field_ranges.push(range);
        }
    }
    definition
}

impl<'a> Members<'a> {
    fn name(&mut self, element: &'a Element, report: &mut Report) -> String {
        let Some(name) = element.attribute("name") else { return String::new() };
        if name.identifier(report).is_some() {
            self.names.claim(name, report);
            self.reserved.check_name("field name", name, report);
        }
        name.text().into()
    }

    fn id(&mut self, element: &Element, report: &mut Report) -> Option<u32> {
        let attribute = element.attribute("id")?;
        let id = attribute.integer(FIELD_IDS, report)?;
        if PROTOBUF_FIELD_IDS.contains(&id) {
            let (first, last) = PROTOBUF_FIELD_IDS.into_inner();
            report
                .error(attribute.span, format!("protobuf forbids the field id {id}"))
                .help(format!("it keeps {first} to {last} for itself"));
        }
        self.reserved.check_number("field id", id.cast_signed(), attribute, report);
        self.ids.claim(id.into(), attribute, report);
        Some(id)
    }
}
