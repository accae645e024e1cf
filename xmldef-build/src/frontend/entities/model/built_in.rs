//! The structs that the engines have of their own.

use serde_json::{Map, Value};
use xmldef_descriptor::{Field, ScalarKind, Struct, TypeRef};

use super::float;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum BuiltIn {
    /// With so many axes.
    Vector(usize),
    EntityCall,
    Mailbox,
    UdoRef,
}

impl BuiltIn {
    const AXES: [&str; 4] = ["x", "y", "z", "w"];

    pub fn vector(numbers: &[f64]) -> Value {
        let mut object = Map::new();
        for (axis, &number) in Self::AXES.iter().zip(numbers) {
            if number.to_bits() != 0 {
                object.insert((*axis).into(), float(number, ScalarKind::Float));
            }
        }
        object.into()
    }

    /// Its name, its doc, and its fields without their ids.
    pub fn declaration(self) -> (String, &'static str, Struct) {
        use ScalarKind::*;
        let axes = Self::AXES.map(|axis| (axis, Float, "FLOAT"));
        let (name, doc, fields): (_, _, &[_]) = match self {
            Self::Vector(count) => {
                (format!("Vector{count}"), "A point or a direction.", &axes[..count])
            }
            Self::EntityCall => (
                "EntityCall".into(),
                "Where an entity is, or all zeros for none. The kind is 0 for its cell, 1 for its base and 2 for its client.",
                &[
                    ("entity_id", SInt32, "INT32"),
                    ("server", UInt64, "UINT64"),
                    ("kind", UInt16, "UINT16"),
                    ("entity_type", UInt16, "UINT16"),
                ],
            ),
            Self::Mailbox => (
                "Mailbox".into(),
                "Where an entity is. The top three bits of the last field are its kind, and the others its type id.",
                &[
                    ("entity_id", SInt32, "INT32"),
                    ("ip", UInt32, "UINT32"),
                    ("port", UInt16, "UINT16"),
                    ("kind_and_type", UInt16, "UINT16"),
                ],
            ),
            Self::UdoRef => (
                "UdoRef".into(),
                "The id of a user data object, or all zeros for none.",
                &["a", "b", "c", "d"].map(|name| (name, UInt32, "UINT32")),
            ),
        };
        let mut body = Struct::default();
        for &(name, scalar_kind, engine_name) in fields {
            let field = body.fields.push_mut(Field::default());
            field.name = name.into();
            field.type_ref = TypeRef::Scalar { scalar_kind };
            let engine = &mut field.entity.insert(Box::default()).engine_type;
            engine.name = engine_name.into();
            engine.big_endian = matches!(name, "ip" | "port");
        }
        (name, doc, body)
    }
}
