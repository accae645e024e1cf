//! Lists, maps, options and nested structs in JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::marker::PhantomData;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};

use super::{As, Json, Object, Seed};
use crate::codec::*;

/// Markers that only matter on the wire have the JSON form of another one.
macro_rules! same_as {
    ($($marker:ident<$inner:ident> => $form:ty;)*) => {$(
        impl<$inner: Json> Json for $marker<$inner> {
            type Held = <$form as Json>::Held;

            fn serialize<S: Serializer>(value: &Self::Held, serializer: S) -> Result<S::Ok, S::Error> {
                <$form>::serialize(value, serializer)
            }

            fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error> {
                <$form>::deserialize(deserializer)
            }
        }
    )*};
}

same_as! {
    Plain<J> => J;
    Always<J> => J;
    Wrapped<J> => J;
    Packed<J> => Repeated<J>;
    Unpacked<J> => Repeated<J>;
}

impl<M: Object> Json for Struct<M> {
    type Held = M;

    fn serialize<S: Serializer>(value: &M, serializer: S) -> Result<S::Ok, S::Error> {
        super::serialize(value, serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<M, D::Error> {
        super::deserialize(deserializer)
    }
}

impl<M: Object + From<U>, U: Copy + From<M>> Json for Mapped<M, U> {
    type Held = U;

    fn serialize<S: Serializer>(value: &U, serializer: S) -> Result<S::Ok, S::Error> {
        super::serialize(&M::from(*value), serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<U, D::Error> {
        super::deserialize::<M, D>(deserializer).map(U::from)
    }
}

impl<J: Json> Json for Boxed<J> {
    type Held = Box<J::Held>;

    fn serialize<S: Serializer>(value: &Self::Held, serializer: S) -> Result<S::Ok, S::Error> {
        J::serialize(value, serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error> {
        J::deserialize(deserializer).map(Box::new)
    }
}

impl<J: Json> Json for Optional<J> {
    type Held = Option<J::Held>;

    fn serialize<S: Serializer>(value: &Self::Held, serializer: S) -> Result<S::Ok, S::Error> {
        value.as_ref().map(As::<J>).serialize(serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error> {
        deserializer.deserialize_option(Seed::<Self>(PhantomData))
    }
}

impl<'de, J: Json> Visitor<'de> for Seed<Optional<J>> {
    type Value = Option<J::Held>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or null")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        J::deserialize(deserializer).map(Some)
    }
}

impl<J: Json> Json for Repeated<J> {
    type Held = Vec<J::Held>;

    fn serialize<S: Serializer>(values: &Self::Held, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().map(As::<J>))
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error> {
        deserializer.deserialize_seq(Seed::<Self>(PhantomData))
    }
}

impl<'de, J: Json> Visitor<'de> for Seed<Repeated<J>> {
    type Value = Vec<J::Held>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut values = Vec::new();
        loop {
            match items.next_element_seed(Seed::<J>(PhantomData)) {
                Ok(Some(value)) => values.push(value),
                Ok(None) => return Ok(values),
                Err(error) => return Err(at(&values.len(), error)),
            }
        }
    }
}

impl<K: Json<Held: Ord + Debug>, V: Json> Json for Map<K, V> {
    type Held = BTreeMap<K::Held, V::Held>;

    fn serialize<S: Serializer>(map: &Self::Held, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(map.iter().map(|(key, value)| (As::<K>(key), As::<V>(value))))
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Held, D::Error> {
        deserializer.deserialize_map(Seed::<Self>(PhantomData))
    }
}

impl<'de, K: Json<Held: Ord + Debug>, V: Json> Visitor<'de> for Seed<Map<K, V>> {
    type Value = BTreeMap<K::Held, V::Held>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut map = BTreeMap::new();
        while let Some(key) = entries.next_key_seed(Seed::<K>(PhantomData))? {
            if map.contains_key(&key) {
                return Err(de::Error::custom(format_args!("duplicate key {key:?}")));
            }
            let value = super::take::<V, A>(&mut entries).map_err(|error| at(&key, error))?;
            map.insert(key, value);
        }
        Ok(map)
    }
}

fn at<E: de::Error>(key: &dyn Debug, error: E) -> E {
    E::custom(format_args!("[{key:?}]: {error}"))
}
