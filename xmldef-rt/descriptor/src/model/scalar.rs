//! The built-in types.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

macro_rules! scalar_kinds {
    ($($kind:ident $name:literal $(: $integer:ty)?,)*) => {
        /// The fifteen scalars of Protocol Buffers, four narrower integers, and the engines' `STRING`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum ScalarKind {$(
            #[doc = concat!("`", $name, "`.")]
            #[serde(rename = $name)]
            $kind,
        )*}

        impl ScalarKind {
            /// Every kind.
            pub const ALL: &'static [Self] = &[$(Self::$kind),*];

            /// Its name in a schema.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }

            /// The values of an integer type.
            pub fn integer_range(self) -> Option<RangeInclusive<i128>> {
                match self {
                    $($(Self::$kind => Some(<$integer>::MIN.into()..=<$integer>::MAX.into()),)?)*
                    _ => None,
                }
            }
        }
    };
}

scalar_kinds! {
    Bool "bool",
    Int8 "int8": i8,
    Int16 "int16": i16,
    Int32 "int32": i32,
    Int64 "int64": i64,
    UInt8 "uint8": u8,
    UInt16 "uint16": u16,
    UInt32 "uint32": u32,
    UInt64 "uint64": u64,
    SInt32 "sint32": i32,
    SInt64 "sint64": i64,
    Fixed32 "fixed32": u32,
    Fixed64 "fixed64": u64,
    SFixed32 "sfixed32": i32,
    SFixed64 "sfixed64": i64,
    Float "float",
    Double "double",
    String "string",
    Bytes "bytes",
    ByteString "byte_string",
}

impl ScalarKind {
    /// Whether it is `float` or `double`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}
