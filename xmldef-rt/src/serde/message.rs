//! Structs as JSON objects.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserializer, Serializer};

use crate::base::Limits;
use crate::message::Message;

/// The keys of a struct. This is what the generator writes.
pub trait Object: Message {
    /// The fields' names, in id order.
    const KEYS: &'static [&'static str];

    /// Writes every field that is set.
    fn put_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;

    /// Reads the field at `index` in [`KEYS`](Self::KEYS).
    fn take_field<'de, A: MapAccess<'de>>(
        &mut self,
        index: usize,
        map: &mut A,
    ) -> Result<(), A::Error>;
}

/// The body of a struct's `Serialize`.
pub fn serialize<M: Object, S: Serializer>(message: &M, serializer: S) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return serializer.serialize_bytes(&message.encode_to_vec());
    }
    let mut map = serializer.serialize_map(None)?;
    message.put_fields(&mut map)?;
    map.end()
}

/// The body of a struct's `Deserialize`.
pub fn deserialize<'de, M: Object, D: Deserializer<'de>>(deserializer: D) -> Result<M, D::Error> {
    let _level = Level::enter()?;
    if deserializer.is_human_readable() {
        deserializer.deserialize_map(ObjectVisitor(PhantomData))
    } else {
        deserializer.deserialize_byte_buf(ObjectVisitor(PhantomData))
    }
}

struct ObjectVisitor<M>(PhantomData<M>);

impl<'de, M: Object> Visitor<'de> for ObjectVisitor<M> {
    type Value = M;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object of type {}", M::FULL_NAME)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<M, E> {
        M::decode(bytes).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<M, A::Error> {
        let mut message = M::blank();
        let mut seen = vec![false; M::KEYS.len()];
        while let Some(key) = map.next_key::<String>()? {
            let Some(index) = M::KEYS.iter().position(|known| *known == key) else {
                return Err(de::Error::unknown_field(&key, M::KEYS));
            };
            if seen[index] {
                return Err(de::Error::duplicate_field(M::KEYS[index]));
            }
            seen[index] = true;
            let within = |error| de::Error::custom(format_args!("{key}: {error}"));
            message.take_field(index, &mut map).map_err(within)?;
        }
        Ok(message)
    }
}

/// One level of nesting. Not every format limits depth, and serde has no place to count it.
struct Level;

thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

impl Level {
    fn enter<E: de::Error>() -> Result<Self, E> {
        if DEPTH.get() > Limits::DEFAULT.max_depth {
            return Err(E::custom(crate::base::DecodeErrorKind::TooDeep));
        }
        DEPTH.set(DEPTH.get() + 1);
        Ok(Self)
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}
