//! A struct as a protobuf `message`.

use heck::ToUpperCamelCase;
use xmldef_descriptor::resolved::{Field, Packing, Presence, Struct, ValueType};
use xmldef_descriptor::{NumberRange, ScalarKind};

use super::File;
use crate::generate::common::naming::UniqueNames;

/// The messages that wrap one struct's nested containers.
#[derive(Default)]
struct Wrappers {
    names: UniqueNames,
    /// The name of each, and the type of its one field.
    declared: Vec<(String, String)>,
}

impl File<'_> {
    pub(super) fn message(&mut self, body: &Struct<'_>) {
        let mut wrappers = Wrappers::default();
        for field in &body.fields {
            wrappers.names.claim(field.name);
        }
        for oneof in &body.oneofs {
            wrappers.names.claim(oneof.name);
        }

        self.line("");
        self.comment(body.ty.doc.as_deref());
        self.block(&format!("message {}", body.ty.name()), |file| {
            for field in body.fields.iter().filter(|field| body.oneof_of(field).is_none()) {
                file.field(field, &mut wrappers);
            }
            for oneof in &body.oneofs {
                file.comment(oneof.doc);
                file.block(&format!("oneof {}", oneof.name), |file| {
                    for field in body.fields_of(oneof) {
                        file.field(field, &mut wrappers);
                    }
                });
            }
            let mut ranges = Vec::new();
            for id in &body.definition.reserved_field_ids {
                ranges.push(NumberRange { start: id.cast_signed(), end: id.cast_signed() });
            }
            ranges.extend(&body.definition.reserved_field_ranges);
            file.reserve(ranges, &body.definition.reserved_field_names);
            for (name, held) in &wrappers.declared {
                file.block(&format!("message {name}"), |file| {
                    file.line(&format!("{held} value = 1;"))
                });
            }
        });
    }

    fn field(&mut self, field: &Field<'_>, wrappers: &mut Wrappers) {
        let label = match field.presence {
            // Proto3 has no defaults, so a reader must be able to tell that the field is absent.
            Presence::Optional | Presence::Default(_) => "optional ",
            Presence::Implicit | Presence::Always | Presence::Oneof(_) => "",
        };
        let ty = self.spell(&field.value_type, field.name, wrappers);
        let mut options = Vec::new();
        if matches!(field.value_type, ValueType::List { packing: Packing::Unpacked, .. }) {
            options.push("packed = false");
        }
        if field.is_deprecated {
            options.push("deprecated = true");
        }
        let options =
            if options.is_empty() { String::new() } else { format!(" [{}]", options.join(", ")) };

        self.comment(field.doc);
        if let Some(default) = field.default() {
            self.comment(Some(&format!("Absent means {}.", default.to_json())));
        }
        self.line(&format!("{label}{ty} {} = {}{options};", field.name, field.id));
    }

    /// The type as a field states it. A wrapper is named after the field.
    fn spell(
        &mut self,
        value_type: &ValueType<'_>,
        field_name: &str,
        wrappers: &mut Wrappers,
    ) -> String {
        match value_type {
            ValueType::Scalar(kind) => scalar(*kind).into(),
            ValueType::Reference(reference) => scalar(reference.scalar_kind()).into(),
            ValueType::Enum(ty, _)
            | ValueType::Struct(ty)
            | ValueType::Nullable { wrapper: ty, .. } => self.reference(ty),
            ValueType::List { item, .. } => {
                format!("repeated {}", self.spell(item, field_name, wrappers))
            }
            ValueType::Map { key, value } => {
                // Protobuf allows no enum as a key, but its bytes are those of an int32.
                let key = key.as_scalar().map_or("int32", scalar);
                format!("map<{key}, {}>", self.spell(value, field_name, wrappers))
            }
            ValueType::Wrapped(container) => {
                let held = self.spell(container, field_name, wrappers);
                let name =
                    wrappers.names.claim(&format!("{}Value", field_name.to_upper_camel_case()));
                wrappers.declared.push((name.clone(), held));
                name
            }
        }
    }
}

/// The scalar of Protocol Buffers that has the bytes of `kind`.
fn scalar(kind: ScalarKind) -> &'static str {
    use ScalarKind as Kind;
    match kind {
        Kind::Int8 | Kind::Int16 => "sint32",
        Kind::UInt8 | Kind::UInt16 => "uint32",
        Kind::ByteString => "bytes",
        Kind::Bool | Kind::Float | Kind::Double | Kind::String | Kind::Bytes => kind.as_str(),
        Kind::Int32 | Kind::Int64 | Kind::UInt32 | Kind::UInt64 | Kind::SInt32 | Kind::SInt64 => {
            kind.as_str()
        }
        Kind::Fixed32 | Kind::Fixed64 | Kind::SFixed32 | Kind::SFixed64 => kind.as_str(),
    }
}
