//! A struct as a protobuf `message`.

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::{Field, Packing, Presence, Struct, ValueType};

use super::File;
use super::names::MessageNames;

/// What one message declares beside its fields.
struct Scope<'a> {
    names: MessageNames<'a>,
    /// The messages that wrap its nested containers: the name of each, and the type of its one field.
    wrappers: Vec<(String, String)>,
}

impl File<'_> {
    pub(super) fn message(&mut self, body: &Struct<'_>) {
        let mut scope = Scope { names: MessageNames::of(body), wrappers: Vec::new() };

        self.line("");
        self.comment(body.ty.doc.as_deref());
        self.block(&format!("message {}", body.ty.name()), |file| {
            for field in body.fields.iter().filter(|field| body.oneof_of(field).is_none()) {
                file.field(field, &mut scope);
            }
            for oneof in &body.oneofs {
                file.comment(oneof.doc);
                file.block(&format!("oneof {}", oneof.name), |file| {
                    for field in body.fields_of(oneof) {
                        file.field(field, &mut scope);
                    }
                });
            }
            file.reserve(&body.definition.reserved_ids(), &body.definition.reserved_field_names);
            for (name, held) in &scope.wrappers {
                file.block(&format!("message {name}"), |file| {
                    file.line(&format!("{held} value = 1;"))
                });
            }
        });
    }

    fn field(&mut self, field: &Field<'_>, scope: &mut Scope<'_>) {
        let label = match field.presence {
            // Proto3 has no defaults, so a reader must be able to tell that the field is absent.
            Presence::Optional | Presence::Default(_) => "optional ",
            Presence::Implicit | Presence::Always | Presence::Oneof(_) => "",
        };
        let ty = self.spell(&field.value_type, field.name, scope);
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
        let renamed = scope.names.renamed(field);
        if renamed.is_some() {
            self.line(&format!("// The schema calls it `{}`.", field.name));
        }
        if let Some(default) = field.default() {
            self.comment(Some(&format!("Absent means {}.", default.to_json())));
        }
        let name = renamed.unwrap_or(field.name);
        self.line(&format!("{label}{ty} {name} = {}{options};", field.id));
    }

    /// The type as a field states it. A wrapper is named after the field.
    fn spell(
        &mut self,
        value_type: &ValueType<'_>,
        field_name: &str,
        scope: &mut Scope<'_>,
    ) -> String {
        match value_type {
            ValueType::Scalar(kind) => scalar(*kind).into(),
            ValueType::Reference(reference) => scalar(reference.scalar_kind()).into(),
            ValueType::Enum(ty, _)
            | ValueType::Struct(ty)
            | ValueType::Nullable { wrapper: ty, .. } => self.reference(ty),
            ValueType::List { item, .. } => {
                format!("repeated {}", self.spell(item, field_name, scope))
            }
            ValueType::Map { key, value } => {
                // Protobuf allows no enum as a key, but its bytes are those of an int32.
                let key = key.as_scalar().map_or("int32", scalar);
                format!("map<{key}, {}>", self.spell(value, field_name, scope))
            }
            ValueType::Wrapped(container) => {
                let held = self.spell(container, field_name, scope);
                let name = scope.names.wrapper(field_name);
                scope.wrappers.push((name.clone(), held));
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
