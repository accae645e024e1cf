//! A `message` as a `<struct>`.

use std::collections::HashMap;
use std::ops::Range;

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, OneofDescriptor};
use xmldef_descriptor::limits::{FIELD_IDS, MAX_TYPE_DEPTH};

use super::features::Presence;
use super::file::{FileLowering, reserved};
use crate::import::exported;
use crate::import::names::Scope;
use crate::import::xml::{Element, Node};

/// The number of `extension_range` in a `DescriptorProto`.
const EXTENSION_RANGES: i32 = 5;

impl FileLowering<'_> {
    /// Fills in `element`, which has its name.
    pub fn structure(&mut self, message: &MessageDescriptor, element: &mut Element) {
        // Protobuf's libraries keep unknown fields too. Groups and extensions pass through as such.
        element.set("keepUnknown", true);
        element.children = self.other_options(message.path(), &[]);

        let declared = &message.descriptor_proto().field;
        let fields: Vec<_> = declared
            .iter()
            .filter_map(|field| message.get_field(field.number().cast_unsigned()))
            .collect();
        let oneofs: Vec<_> = message.oneofs().filter(|oneof| !oneof.is_synthetic()).collect();
        let mut wanted: Vec<_> = fields.iter().map(FieldDescriptor::name).collect();
        wanted.extend(oneofs.iter().map(OneofDescriptor::name));
        let names = Scope::default().claim_all(&wanted);
        let name_of: HashMap<_, _> = wanted.into_iter().zip(&names).collect();

        let body = self.range(message.path());
        let mut groups = Vec::new();
        for run in fields.chunk_by(|a, b| oneof_of(a).is_some() && oneof_of(a) == oneof_of(b)) {
            let oneof = oneof_of(&run[0]);
            let mut holder = Element::new("oneof");
            if let Some(oneof) = &oneof {
                let name = name_of[oneof.name()];
                holder.set("name", name);
                holder.doc = self.block_doc(oneof.path());
                let start = self.range(oneof.path()).start;
                element.children.extend(self.loose_comments(body.start..start));
                element.children.extend(self.renamed(oneof.path(), oneof.name(), name));
                element.children.extend(self.other_options(oneof.path(), &[]));
            }
            for field in run {
                if self.is_group(field) {
                    groups.push(i64::from(field.number()));
                }
                holder.children.extend(self.field(field, name_of[field.name()], &body));
            }
            if oneof.is_some() && holder.children.iter().any(Node::is_element) {
                element.children.push(holder.into());
            } else {
                element.children.extend(holder.doc.map(Node::Comment));
                element.children.extend(holder.children);
            }
        }

        element.children.extend(self.loose_comments(body));
        element.children.extend(groups.into_iter().map(|id| reserved("id", id..=id)));
        element.children.extend(self.reserved_ids(message));
        let reserved_names = &message.descriptor_proto().reserved_name;
        element.children.extend(self.reserved_names(message.path(), reserved_names, &names));
    }

    /// The ids that a message reserves, and those that it leaves to extensions.
    fn reserved_ids(&mut self, message: &MessageDescriptor) -> Vec<Node> {
        // A message set counts further than other messages can.
        let legal = |ids: Range<u32>| {
            let last = ids.end.saturating_sub(1).min(*FIELD_IDS.end());
            let ids = i64::from(ids.start)..=i64::from(last);
            (!ids.is_empty()).then(|| reserved("id", ids))
        };
        let mut nodes: Vec<_> = message.reserved_ranges().filter_map(legal).collect();
        for (position, ids) in (0..).zip(message.extension_ranges()) {
            nodes.push(self.missing(
                &[message.path(), &[EXTENSION_RANGES, position]].concat(),
                format!("the extensions of `{}` are not carried", message.name()),
                "their ids are reserved, and their bytes are kept as unknown fields",
            ));
            nodes.extend(legal(ids));
        }
        nodes
    }

    /// A field with the comments before it. `body` is where its message stands.
    fn field(&mut self, field: &FieldDescriptor, name: &str, body: &Range<usize>) -> Vec<Node> {
        let path = field.path();
        let doc = self.doc(path);
        let mut nodes = self.loose_comments(body.start..self.range(path).end);
        if self.is_group(field) {
            let what = if field.is_group() { "group" } else { "delimited (group) field" };
            nodes.extend(doc.map(Node::Comment));
            nodes.push(self.missing(
                path,
                format!("the {what} `{}` is not carried", field.name()),
                "its id is reserved, and its bytes are kept as an unknown field",
            ));
            return nodes;
        }
        nodes.extend(self.renamed(path, field.name(), name));
        nodes.extend(self.other_options(path, &["deprecated", "packed"]));

        let mut element = Element::new("field")
            .with("id", field.number())
            .with("name", name)
            .with("type", self.spell_field(field, 0));
        element.doc = doc;
        if field.is_list() {
            let is_number = !matches!(field.kind(), Kind::String | Kind::Bytes | Kind::Message(_));
            if is_number && !self.is_packed(field) {
                element.set("packed", false);
            }
        } else if !field.is_map() && oneof_of(field).is_none() {
            self.set_presence(field, &mut element);
        }
        nodes.extend(self.stated_default(field, &mut element));
        if self.file.options.is_on(path, "deprecated") {
            element.set("deprecated", true);
        }
        nodes.push(element.into());
        nodes
    }

    fn set_presence(&mut self, field: &FieldDescriptor, element: &mut Element) {
        let presence = self.presence(field);
        if presence == Presence::Implicit {
            if let Kind::Enum(enumeration) = field.kind()
                && enumeration.get_value(0).is_none()
            {
                let message =
                    format!("`{}` has no zero for this field to hold", enumeration.name());
                self.error(field.path(), message);
            }
            return;
        }
        if self.is_export
            && let Some(doc) = &element.doc
            && let Some((default, rest)) = exported::default(doc, &field.kind())
        {
            element.doc = (!rest.is_empty()).then(|| rest.into());
            element.set("default", default);
            return;
        }
        element.set("optional", true);
        if presence == Presence::Required {
            element.children.push(Element::new("validate").with("required", true).into());
        }
    }

    /// A field cannot be both optional and have a default here, and only being optional keeps its bytes.
    fn stated_default(&mut self, field: &FieldDescriptor, element: &mut Element) -> Option<Node> {
        let text = field.field_descriptor_proto().default_value.as_ref()?;
        let default = match field.kind() {
            Kind::String => format!("{text:?}"),
            Kind::Bytes => format!("\"{text}\""),
            _ => text.clone(),
        };
        element.add_to_doc(&format!("If it is unset, take {default}."));
        let is_zero = match field.kind() {
            Kind::Enum(enumeration) => enumeration.get_value_by_name(text)?.number() == 0,
            _ => matches!(default.as_str(), "0" | "false" | "\"\""),
        };
        if is_zero {
            return None;
        }
        Some(self.changed(
            field.path(),
            format!("the default of `{}`, {default}, is carried only in its doc", field.name()),
            "the field is optional, so that its bytes stay the same; apply the default where it is unset",
        ))
    }

    /// `depth` counts the wrappers around the field.
    fn spell_field(&self, field: &FieldDescriptor, depth: usize) -> String {
        match field.kind() {
            Kind::Message(entry) if field.is_map() => {
                let key = self.spell(entry.map_entry_key_field().kind(), depth);
                let value = self.spell(entry.map_entry_value_field().kind(), depth);
                format!("map[{key},{value}]")
            }
            kind if field.is_list() => format!("list[{}]", self.spell(kind, depth)),
            kind => self.spell(kind, depth),
        }
    }

    fn spell(&self, kind: Kind, depth: usize) -> String {
        let named = |full_name: &str| self.reference(full_name).unwrap_or(full_name.into());
        let scalar = match kind {
            Kind::Message(message) => {
                return match exported::wrapped(self.protos, &message) {
                    Some(container) if depth <= MAX_TYPE_DEPTH => {
                        self.spell_field(&container, depth + 1)
                    }
                    _ => named(message.full_name()),
                };
            }
            Kind::Enum(enumeration) => return named(enumeration.full_name()),
            Kind::Double => "double",
            Kind::Float => "float",
            Kind::Int32 => "int32",
            Kind::Int64 => "int64",
            Kind::Uint32 => "uint32",
            Kind::Uint64 => "uint64",
            Kind::Sint32 => "sint32",
            Kind::Sint64 => "sint64",
            Kind::Fixed32 => "fixed32",
            Kind::Fixed64 => "fixed64",
            Kind::Sfixed32 => "sfixed32",
            Kind::Sfixed64 => "sfixed64",
            Kind::Bool => "bool",
            Kind::String => "string",
            Kind::Bytes => "bytes",
        };
        scalar.into()
    }
}

/// The oneof that a field is written in. proto3's `optional` makes one up, which does not count.
fn oneof_of(field: &FieldDescriptor) -> Option<OneofDescriptor> {
    field.containing_oneof().filter(|_| !field.field_descriptor_proto().proto3_optional())
}
