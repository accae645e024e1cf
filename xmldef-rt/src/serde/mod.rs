//! The JSON form of generated types, for the macro's `serde` option.
//!
//! The marker types of the codec describe a field here too. A format that is
//! not meant for people gets the message's own bytes, which are compact and,
//! unlike a list of fields, survive a change of schema.

mod byte_string;
mod container;
mod message;
mod scalar;
mod token;

use std::marker::PhantomData;

#[cfg(feature = "dynamic")]
pub(crate) use self::{byte_string::TextRule, token::Token};
pub use message::{Object, deserialize, serialize};
pub use scalar::{deserialize_enum, serialize_enum};
pub use serde::de::{DeserializeSeed, MapAccess};
pub use serde::ser::SerializeMap;
pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use std::result::Result;

/// A field or codec type that has a JSON form.
pub trait Json {
    /// The Rust type that is written and read.
    type Held;

    /// Writes the JSON form.
    fn serialize<S: Serializer>(value: &Self::Held, serializer: S) -> Result<S::Ok, S::Error>;

    /// Reads the JSON form.
    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error>;
}

/// A value, to be serialized as `J`.
struct As<'a, J: Json>(&'a J::Held);

impl<J: Json> Serialize for As<'_, J> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        J::serialize(self.0, serializer)
    }
}

/// Deserializes a value as `J`.
struct Seed<J>(PhantomData<J>);

impl<'de, J: Json> DeserializeSeed<'de> for Seed<J> {
    type Value = J::Held;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<J::Held, D::Error> {
        J::deserialize(deserializer)
    }
}

/// Writes one key of an object.
pub fn put<J: Json, M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: &J::Held,
) -> Result<(), M::Error> {
    map.serialize_entry(key, &As::<J>(value))
}

/// Reads the value of the key that was just read.
pub fn take<'de, J: Json, A: MapAccess<'de>>(map: &mut A) -> Result<J::Held, A::Error> {
    map.next_value_seed(Seed::<J>(PhantomData))
}

/// Stores a member of a oneof, of which an object may name only one.
pub fn choose<T, E: serde::de::Error>(
    oneof: &mut Option<T>,
    name: &str,
    member: Option<T>,
) -> Result<(), E> {
    if member.is_none() {
        return Ok(());
    }
    if oneof.is_some() {
        return Err(E::custom(format_args!("more than one member of the oneof `{name}` is given")));
    }
    *oneof = member;
    Ok(())
}
