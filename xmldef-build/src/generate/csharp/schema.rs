//! The schema's types, as C# spells and stores them.

use std::collections::HashMap;

use xmldef_descriptor::resolved::{Constant, Field, Model, Struct, ValueType};
use xmldef_descriptor::{Descriptor, Reference, ScalarKind, Type};

use super::code::literal;
use super::names;
use super::options::Options;
use crate::generate::common::header;

/// Roughly what an object takes besides its fields, and what an empty list or dictionary does.
pub(super) const OBJECT_BYTES: usize = 24;
pub(super) const CONTAINER_BYTES: usize = 64;

/// No estimate of a size is larger, so that it fits C#'s `int`.
const MAX_SIZE: usize = 1 << 28;

pub(super) struct Schema<'a> {
    pub descriptor: &'a Descriptor,
    pub model: &'a Model<'a>,
    pub options: &'a Options,
    /// As the user wrote it.
    pub namespace: String,
    /// The structs that are C# structs, and whether each has a field of bytes.
    values: HashMap<u32, bool>,
    /// The [`fields_size`](Self::fields_size) of each struct.
    sizes: HashMap<u32, usize>,
}

/// How a scalar is held, written and read.
pub(super) struct Scalar {
    pub name: &'static str,
    pub writer: &'static str,
    pub reader: &'static str,
}

fn scalar(kind: ScalarKind) -> Scalar {
    let (name, writer, reader) = match kind {
        ScalarKind::Bool => ("bool", "Bool", "Bool"),
        ScalarKind::Int8 => ("sbyte", "SInt64", "Int8"),
        ScalarKind::Int16 => ("short", "SInt64", "Int16"),
        ScalarKind::Int32 => ("int", "Int64", "Int32"),
        ScalarKind::Int64 => ("long", "Int64", "Int64"),
        ScalarKind::UInt8 => ("byte", "UInt64", "UInt8"),
        ScalarKind::UInt16 => ("ushort", "UInt64", "UInt16"),
        ScalarKind::UInt32 => ("uint", "UInt64", "UInt32"),
        ScalarKind::UInt64 => ("ulong", "UInt64", "UInt64"),
        ScalarKind::SInt32 => ("int", "SInt64", "SInt32"),
        ScalarKind::SInt64 => ("long", "SInt64", "SInt64"),
        ScalarKind::Fixed32 => ("uint", "Fixed32", "Fixed32"),
        ScalarKind::Fixed64 => ("ulong", "Fixed64", "Fixed64"),
        ScalarKind::SFixed32 => ("int", "SFixed32", "SFixed32"),
        ScalarKind::SFixed64 => ("long", "SFixed64", "SFixed64"),
        ScalarKind::Float => ("float", "Float", "Float"),
        ScalarKind::Double => ("double", "Double", "Double"),
        ScalarKind::String => ("string", "String", "String"),
        ScalarKind::Bytes | ScalarKind::ByteString => ("byte[]", "Bytes", "Bytes"),
    };
    Scalar { name, writer, reader }
}

/// How a scalar or a reference is held. An `entity[T]` is an `int`, as a replica's `Id` is.
pub(super) fn scalar_of(value_type: &ValueType<'_>) -> Option<Scalar> {
    if let ValueType::Reference(Reference::Entity(_)) = value_type {
        return Some(Scalar { name: "int", writer: "EntityId", reader: "Int32" });
    }
    value_type.as_scalar().map(scalar)
}

/// Whether C# holds it in a `byte[]`.
pub(super) fn is_bytes(value_type: &ValueType<'_>) -> bool {
    matches!(value_type, ValueType::Scalar(ScalarKind::Bytes | ScalarKind::ByteString))
}

impl<'a> Schema<'a> {
    pub fn new(model: &'a Model<'a>, options: &'a Options, warnings: &mut Vec<String>) -> Self {
        let descriptor = model.descriptor();
        let namespace =
            options.namespace_override.as_ref().unwrap_or(&descriptor.package.code_namespace);
        let mut schema = Self {
            descriptor,
            model,
            options,
            namespace: namespace.clone(),
            values: HashMap::new(),
            sizes: HashMap::new(),
        };
        // What a struct holds is decided before it. In a cycle nothing is, so all stay classes.
        for body in model.structs_innermost_first() {
            if options.prefers_structs {
                schema.choose_style(body, warnings);
            }
            schema.measure(body);
        }
        schema
    }

    fn choose_style(&mut self, body: &Struct<'_>, warnings: &mut Vec<String>) {
        if let Some(reason) = self.reason_for_class(body) {
            warnings.push(format!("`{}` stays a class, because {reason}", body.ty.full_name));
        } else {
            let has_bytes = body.fields.iter().any(|field| is_bytes(&field.value_type));
            self.values.insert(body.ty.type_id, has_bytes);
        }
    }

    /// C# 9 starts every struct as all zeros, and runs no code for that.
    fn reason_for_class(&self, body: &Struct<'_>) -> Option<String> {
        if body.definition.keep_unknown {
            return Some("it keeps unknown fields".into());
        }
        for field in &body.fields {
            let reason = if field.value_type.is_container() {
                "is a list or map"
            } else if self.is_object(&field.value_type) {
                "holds a class, or leads back to it"
            } else if field.default().is_some() {
                "has a default that is not zero"
            } else {
                continue;
            };
            return Some(format!("its field `{}` {reason}", field.name));
        }
        None
    }

    /// Records the size of `body`. In a cycle, a struct that it always holds may not have one yet.
    fn measure(&mut self, body: &Struct<'_>) {
        if self.sizes.contains_key(&body.ty.type_id) {
            return;
        }
        for field in body.fields.iter().filter(|field| !field.can_be_unset()) {
            if let Some(held) = field.value_type.as_struct() {
                self.measure(self.model.structure(held.type_id));
            }
        }
        self.sizes.insert(body.ty.type_id, self.fields_size(&body.fields));
    }

    /// The top of every generated file.
    pub fn preamble(&self) -> String {
        let runtime = names::namespace(&self.options.runtime_namespace);
        let aliases = [
            ("Generic", "System.Collections.Generic"),
            ("Rt", &runtime),
            ("Sys", "System"),
            ("Tasks", "System.Threading.Tasks"),
        ];
        let aliases: String = aliases
            .iter()
            .map(|(alias, target)| format!("using {alias} = global::{target};\n"))
            .collect();
        format!(
            "{}#nullable enable\n#pragma warning disable 612 // Obsolete members are still encoded.\n{aliases}",
            self.header()
        )
    }

    pub fn header(&self) -> String {
        header(self.descriptor) + "// <auto-generated/>\n"
    }

    pub fn is_value(&self, ty: &Type) -> bool {
        self.values.contains_key(&ty.type_id)
    }

    /// Whether it is a class or a container: what is changed in place, and can be reused.
    pub fn is_object(&self, value_type: &ValueType<'_>) -> bool {
        value_type.is_container() || value_type.as_struct().is_some_and(|ty| !self.is_value(ty))
    }

    /// Whether it is, or holds, something that a later decode can use again.
    pub fn has_spares(&self, value_type: &ValueType<'_>) -> bool {
        let holds_bytes = |ty: &Type| self.values.get(&ty.type_id) == Some(&true);
        self.is_object(value_type)
            || is_bytes(value_type)
            || value_type.as_struct().is_some_and(holds_bytes)
    }

    pub fn namespace_of(&self, ty: &Type) -> String {
        format!("{}.{}", names::namespace(&self.namespace), names::module_of(ty))
    }

    /// From the root, as any shorter name could be taken by one of the schema's.
    pub fn path(&self, ty: &Type) -> String {
        format!("global::{}.{}", self.namespace_of(ty), names::type_name(ty))
    }

    /// An internal class that stands beside `ty`.
    pub fn helper(&self, ty: &Type, role: &str) -> String {
        format!("global::{}.{}", self.namespace_of(ty), helper_name(ty, role))
    }

    pub fn spell(&self, value_type: &ValueType<'_>) -> String {
        match value_type {
            ValueType::Scalar(kind) => scalar(*kind).name.into(),
            ValueType::Reference(Reference::Entity(_)) => "int".into(),
            ValueType::Reference(Reference::Row(_)) => "long".into(),
            ValueType::Enum(ty, _)
            | ValueType::Struct(ty)
            | ValueType::Nullable { wrapper: ty, .. } => self.path(ty),
            ValueType::List { item, .. } => format!("Generic::List<{}>", self.spell(item)),
            ValueType::Map { key, value } => {
                format!("Generic::Dictionary<{}, {}>", self.spell(key), self.spell(value))
            }
            ValueType::Wrapped(container) => self.spell(container),
        }
    }

    /// The type of a field that is in no oneof.
    pub fn spell_field(&self, field: &Field<'_>) -> String {
        self.spell(&field.value_type) + if field.is_optional() { "?" } else { "" }
    }

    /// Roughly how many bytes it takes in a field or a list.
    pub fn size(&self, value_type: &ValueType<'_>) -> usize {
        if let Some(ty) = value_type.as_struct().filter(|ty| self.is_value(ty)) {
            return self.sizes[&ty.type_id].max(1);
        }
        let Some(kind) = value_type.as_scalar() else { return 8 };
        match scalar(kind).name {
            "bool" | "sbyte" | "byte" => 1,
            "short" | "ushort" | "int" | "uint" | "float" => 4,
            _ => 8,
        }
    }

    /// Roughly how many bytes `fields` take, with the objects that they are made with.
    pub fn fields_size(&self, fields: &[Field<'_>]) -> usize {
        let mut total = 0;
        for field in fields {
            let size = if field.can_be_unset() {
                self.size(&field.value_type)
            } else if let Some(held) = field.value_type.as_struct() {
                self.sizes[&held.type_id] + OBJECT_BYTES
            } else if field.value_type.is_container() {
                CONTAINER_BYTES
            } else {
                self.size(&field.value_type)
            };
            total = MAX_SIZE.min(total + size);
        }
        total
    }

    pub fn constant(&self, constant: &Constant<'_>, value_type: &ValueType<'_>) -> String {
        let name = self.spell(value_type);
        match *constant {
            Constant::Bool(value) => value.to_string(),
            Constant::Integer(value) => value.to_string(),
            Constant::Text(ref text) => literal(text),
            Constant::Bytes(ref bytes) => format!(
                "new byte[] {{ {} }}",
                bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")
            ),
            Constant::Item(item) => format!("{name}.{}", names::pascal(&item.name)),
            // C#'s own NaN has other bits than Rust's.
            Constant::Float(value) if value.is_nan() && name == "float" => {
                "Sys::BitConverter.Int32BitsToSingle(0x7fc00000)".into()
            }
            Constant::Float(value) if value.is_nan() => {
                "Sys::BitConverter.Int64BitsToDouble(0x7ff8000000000000)".into()
            }
            Constant::Float(f64::INFINITY) => format!("{name}.PositiveInfinity"),
            Constant::Float(f64::NEG_INFINITY) => format!("{name}.NegativeInfinity"),
            Constant::Float(value) if name == "float" => format!("{:?}f", value as f32),
            Constant::Float(value) => format!("{value:?}"),
        }
    }

    /// The default of a type that is no object.
    pub fn zero(&self, value_type: &ValueType<'_>) -> String {
        match value_type {
            ValueType::Scalar(ScalarKind::String) => "\"\"".into(),
            _ if is_bytes(value_type) => "Sys::Array.Empty<byte>()".into(),
            ValueType::Enum(ty, items) => {
                format!("({})({})", self.path(ty), items.default_number())
            }
            _ => format!("default({})", self.spell(value_type)),
        }
    }
}

pub(super) fn helper_name(ty: &Type, role: &str) -> String {
    format!("Xmldef{role}Of{}", names::pascal(ty.name()))
}
