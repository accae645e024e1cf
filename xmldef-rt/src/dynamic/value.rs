//! The contents of a dynamic message. Only its plan says what they mean.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    /// A field that was not given: unset if it is optional, and else its default.
    #[default]
    Absent,
    /// A bool, integer, float or enum, as the bits that go on the wire.
    Number(u64),
    Text(String),
    Bytes(Vec<u8>),
    /// One slot for each field and then one for kept unknown fields, or none if all are absent.
    Struct(Box<[Value]>),
    Numbers(Vec<u64>),
    List(Vec<Value>),
    Map(BTreeMap<Key, Value>),
}

/// Ordered as entries are on the wire.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Integer(i128),
    Text(String),
}

/// As a step of a field path.
impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(key) => key.fmt(f),
            Self::Text(key) => key.fmt(f),
        }
    }
}

impl Value {
    pub fn absent(count: usize) -> Box<[Self]> {
        std::iter::repeat_with(|| Self::Absent).take(count).collect()
    }
}

/// The plan and the value disagree, which no input can bring about.
pub(crate) fn mismatch() -> ! {
    unreachable!("a value is only ever made from its plan")
}
