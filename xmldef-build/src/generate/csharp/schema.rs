//! The schema's types, as C# spells and stores them.

use std::collections::HashSet;

use xmldef_rt::__private::descriptor::{Constant, Index, Shape};
use xmldef_rt::descriptor::{Definition, Descriptor, Field, ScalarKind, Type, TypeRef};

use super::code::literal;
use super::names;
use super::options::Options;
use crate::generate::common::header;
use crate::package::graph::type_groups;

pub(super) const DELIMITED: u32 = 2;

pub(super) struct Schema<'a> {
    pub descriptor: &'a Descriptor,
    pub options: &'a Options,
    pub index: Index<'a>,
    /// As the user wrote it.
    pub namespace: String,
    /// The structs that are C# structs.
    values: HashSet<u32>,
}

/// How a scalar is held, written and read.
pub(super) struct Scalar {
    pub name: &'static str,
    pub writer: &'static str,
    pub reader: &'static str,
    pub wire_type: u32,
}

pub(super) fn scalar(kind: ScalarKind) -> Scalar {
    let (name, writer, reader, wire_type) = match kind {
        ScalarKind::Bool => ("bool", "Bool", "Bool", 0),
        ScalarKind::Int8 => ("sbyte", "SInt64", "Int8", 0),
        ScalarKind::Int16 => ("short", "SInt64", "Int16", 0),
        ScalarKind::Int32 => ("int", "Int64", "Int32", 0),
        ScalarKind::Int64 => ("long", "Int64", "Int64", 0),
        ScalarKind::UInt8 => ("byte", "UInt64", "UInt8", 0),
        ScalarKind::UInt16 => ("ushort", "UInt64", "UInt16", 0),
        ScalarKind::UInt32 => ("uint", "UInt64", "UInt32", 0),
        ScalarKind::UInt64 => ("ulong", "UInt64", "UInt64", 0),
        ScalarKind::SInt32 => ("int", "SInt64", "SInt32", 0),
        ScalarKind::SInt64 => ("long", "SInt64", "SInt64", 0),
        ScalarKind::Fixed32 => ("uint", "Fixed32", "Fixed32", 5),
        ScalarKind::Fixed64 => ("ulong", "Fixed64", "Fixed64", 1),
        ScalarKind::SFixed32 => ("int", "SFixed32", "SFixed32", 5),
        ScalarKind::SFixed64 => ("long", "SFixed64", "SFixed64", 1),
        ScalarKind::Float => ("float", "Float", "Float", 5),
        ScalarKind::Double => ("double", "Double", "Double", 1),
        ScalarKind::String => ("string", "String", "String", DELIMITED),
        ScalarKind::Bytes => ("byte[]", "Bytes", "Bytes", DELIMITED),
        _ => unreachable!("xmldef-rt is pinned to this crate's version"),
    };
    Scalar { name, writer, reader, wire_type }
}

pub(super) fn wire_type(shape: Shape<'_>) -> u32 {
    match shape {
        Shape::Scalar(kind) => scalar(kind).wire_type,
        Shape::Enum(..) => 0,
        _ => DELIMITED,
    }
}

impl<'a> Schema<'a> {
    pub fn new(
        descriptor: &'a Descriptor,
        options: &'a Options,
        warnings: &mut Vec<String>,
    ) -> Self {
        let namespace =
            options.namespace_override.as_ref().unwrap_or(&descriptor.package.code_namespace);
        let index = Index::new(&descriptor.types);
        let mut schema = Self {
            descriptor,
            options,
            index,
            namespace: namespace.clone(),
            values: HashSet::new(),
        };
        if options.prefers_structs {
            // What a struct holds is decided before it. In a cycle nothing is, so all stay classes.
            let groups = type_groups(&descriptor.types, |field| schema.shape(&field.type_ref));
            for ty in groups
                .into_iter()
                .flatten()
                .filter(|ty| matches!(ty.definition, Definition::Struct(_)))
            {
                match schema.reason_for_class(ty) {
                    Some(reason) => {
                        warnings.push(format!("`{}` stays a class, because {reason}", ty.full_name))
                    }
                    None => drop(schema.values.insert(ty.type_id)),
                }
            }
        }
        schema
    }

    /// C# 9 starts every struct as all zeros, and runs no code for that.
    fn reason_for_class(&self, ty: &'a Type) -> Option<String> {
        if matches!(&ty.definition, Definition::Struct(body) if body.keep_unknown) {
            return Some("it keeps unknown fields".into());
        }
        ty.fields().iter().find_map(|field| {
            let reason = match self.shape(&field.type_ref) {
                Shape::List(_) | Shape::Map(..) => "is a list or map",
                shape @ Shape::Struct(..) if self.is_object(shape) => {
                    "holds a class, or leads back to it"
                }
                _ => self.default(field).map(|_| "has a default that is not zero")?,
            };
            Some(format!("its field `{}` {reason}", field.name))
        })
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

    pub fn shape(&self, type_ref: &'a TypeRef) -> Shape<'a> {
        match self.index.shape(type_ref) {
            Shape::Scalar(ScalarKind::ByteString) => Shape::Scalar(ScalarKind::Bytes),
            shape => shape,
        }
    }

    pub fn is_value(&self, ty: &Type) -> bool {
        self.values.contains(&ty.type_id)
    }

    /// Whether it is a class or a container: what is changed in place, and can be reused.
    pub fn is_object(&self, shape: Shape<'a>) -> bool {
        shape.is_container() || matches!(shape, Shape::Struct(ty, _) if !self.is_value(ty))
    }

    pub fn is_reference(&self, shape: Shape<'a>) -> bool {
        self.is_object(shape) || shape.is_byte_string()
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

    pub fn spell(&self, shape: Shape<'a>) -> String {
        let inner = |type_ref| self.spell(self.shape(type_ref));
        match shape {
            Shape::Scalar(kind) => scalar(kind).name.into(),
            Shape::Enum(ty, _) | Shape::Struct(ty, _) => self.path(ty),
            Shape::List(item) => format!("Generic::List<{}>", inner(item)),
            Shape::Map(key, value) => {
                format!("Generic::Dictionary<{}, {}>", inner(key), inner(value))
            }
        }
    }

    /// Roughly how many bytes it takes in a field or a list.
    pub fn size(&self, shape: Shape<'a>) -> usize {
        match shape {
            Shape::Struct(ty, _) if self.is_value(ty) => self.fields_size(ty).max(1),
            Shape::Scalar(ScalarKind::Bool | ScalarKind::Int8 | ScalarKind::UInt8) => 1,
            Shape::Scalar(kind)
                if matches!(scalar(kind).name, "short" | "ushort" | "int" | "uint" | "float") =>
            {
                4
            }
            _ => 8,
        }
    }

    /// The same for its fields, and the objects that it is made with.
    pub fn fields_size(&self, ty: &'a Type) -> usize {
        let size = |field: &'a Field| match self.shape(&field.type_ref) {
            Shape::Struct(held, _) if !field.can_be_unset() => {
                self.fields_size(held).saturating_add(24)
            }
            shape if shape.is_container() && !field.can_be_unset() => 64,
            shape => self.size(shape),
        };
        ty.fields().iter().map(size).fold(0, usize::saturating_add).min(1 << 28)
    }

    /// The default of a plain field, if it is not zero.
    pub fn default(&self, field: &'a Field) -> Option<String> {
        let shape = self.shape(&field.type_ref);
        let constant = Constant::nonzero_default(field, shape).filter(|_| !field.can_be_unset())?;
        Some(self.constant(constant, shape))
    }

    pub fn constant(&self, constant: Constant<'_>, shape: Shape<'a>) -> String {
        let name = self.spell(shape);
        match constant {
            Constant::Bool(value) => value.to_string(),
            Constant::Integer(value) => value.to_string(),
            Constant::Text(text) => literal(&text),
            Constant::Bytes(bytes) => format!(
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
    pub fn zero(&self, shape: Shape<'a>) -> String {
        match shape {
            Shape::Scalar(ScalarKind::String) => "\"\"".into(),
            Shape::Scalar(ScalarKind::Bytes) => "Sys::Array.Empty<byte>()".into(),
            Shape::Enum(ty, items) => format!("({})({})", self.path(ty), items.default_number()),
            _ => format!("default({})", self.spell(shape)),
        }
    }
}

pub(super) fn helper_name(ty: &Type, role: &str) -> String {
    format!("Xmldef{role}Of{}", names::pascal(ty.name()))
}
