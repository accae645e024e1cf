//! A struct as a protobuf `message`.

use heck::ToUpperCamelCase;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, NumberRange, ScalarKind, Struct, Type, TypeRef};

use super::File;
use crate::generate::common::naming::UniqueNames;

/// The messages that wrap one struct's nested containers.
#[derive(Default)]
struct Wrappers {
    names: UniqueNames,
    /// The name of each, and the type of its one field.
    declared: Vec<(String, String)>,
}

impl<'a> File<'a> {
    pub(super) fn message(&mut self, ty: &Type, definition: &'a Struct) {
        let mut wrappers = Wrappers::default();
        let oneof_names = definition.oneofs.iter().map(|oneof| &oneof.name);
        for name in definition.fields.iter().map(|field| &field.name).chain(oneof_names) {
            wrappers.names.claim(name);
        }

        self.line("");
        self.comment(ty.doc.as_deref());
        self.block(&format!("message {}", ty.name()), |file| {
            let members =
                |oneof| definition.fields.iter().filter(move |field| field.oneof.as_ref() == oneof);
            members(None).for_each(|field| file.field(field, &mut wrappers));
            for oneof in &definition.oneofs {
                file.comment(oneof.doc.as_deref());
                file.block(&format!("oneof {}", oneof.name), |file| {
                    members(Some(&oneof.name)).for_each(|field| file.field(field, &mut wrappers));
                });
            }
            let ids = definition.reserved_field_ids.iter().map(|id| id.cast_signed());
            let ranges = ids
                .map(|id| NumberRange { start: id, end: id })
                .chain(definition.reserved_field_ranges.clone());
            file.reserve(ranges, &definition.reserved_field_names);
            for (name, held) in &wrappers.declared {
                file.block(&format!("message {name}"), |file| {
                    file.line(&format!("{held} value = 1;"))
                });
            }
        });
    }

    fn field(&mut self, field: &'a Field, wrappers: &mut Wrappers) {
        let shape = self.index.shape(&field.type_ref);
        let default = Constant::nonzero_default(field, shape);
        let ty = match field.oneof {
            Some(_) => self.single(&field.type_ref, field, wrappers),
            None if field.optional || default.is_some() => {
                format!("optional {}", self.single(&field.type_ref, field, wrappers))
            }
            None => self.bare(&field.type_ref, field, wrappers),
        };
        let is_bare = !field.can_be_unset();
        let options = [(field.unpacked, "packed = false"), (field.deprecated, "deprecated = true")];
        let options: Vec<_> =
            options.iter().filter(|(is_set, _)| *is_set).map(|(_, option)| *option).collect();
        let options =
            if options.is_empty() { String::new() } else { format!(" [{}]", options.join(", ")) };

        self.comment(field.doc.as_deref());
        if let Some(default) = default.filter(|_| is_bare) {
            self.comment(Some(&format!("Absent means {}.", default.to_json())));
        }
        self.line(&format!("{ty} {} = {}{options};", field.name, field.field_id));
    }

    /// The type as a field states it, with `repeated` or `map` if it is a container.
    fn bare(&mut self, type_ref: &'a TypeRef, field: &Field, wrappers: &mut Wrappers) -> String {
        match self.index.shape(type_ref) {
            Shape::Scalar(ScalarKind::Int8 | ScalarKind::Int16) => "sint32".into(),
            Shape::Scalar(ScalarKind::UInt8 | ScalarKind::UInt16) => "uint32".into(),
            Shape::Scalar(ScalarKind::ByteString) => "bytes".into(),
            Shape::Scalar(kind) => kind.as_str().into(),
            Shape::Enum(ty, _) | Shape::Struct(ty, _) => self.reference(ty),
            Shape::List(item) => format!("repeated {}", self.single(item, field, wrappers)),
            Shape::Map(key, value) => {
                // Protobuf allows no enum as a key, but its bytes are those of an int32.
                let key = match self.index.shape(key) {
                    Shape::Enum(..) => "int32".into(),
                    _ => self.bare(key, field, wrappers),
                };
                format!("map<{key}, {}>", self.single(value, field, wrappers))
            }
        }
    }

    /// The type as one value: a container gets a wrapper.
    fn single(&mut self, type_ref: &'a TypeRef, field: &Field, wrappers: &mut Wrappers) -> String {
        let held = self.bare(type_ref, field, wrappers);
        if !self.index.shape(type_ref).is_container() {
            return held;
        }
        let name = wrappers.names.claim(&format!("{}Value", field.name.to_upper_camel_case()));
        wrappers.declared.push((name.clone(), held));
        name
    }
}
