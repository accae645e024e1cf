//! Byte strings in JSON: text where they can be, and else base64.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserializer, Serializer};

use super::Json;
use crate::base::ByteString;
use crate::codec::{Bytes, RawText};

impl Json for RawText {
    type Held = ByteString;

    fn serialize<S: Serializer>(value: &ByteString, serializer: S) -> Result<S::Ok, S::Error> {
        TextRule::Utf8.write(value, serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ByteString, D::Error> {
        deserializer.deserialize_any(TextRule::Utf8).map(ByteString)
    }
}

/// Which byte strings are a string in JSON. The others are `{"base64": "…"}`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TextRule {
    Utf8,
    #[cfg_attr(not(feature = "dynamic"), allow(dead_code))]
    Ascii,
}

impl TextRule {
    fn admits(self, text: &str) -> bool {
        matches!(self, Self::Utf8) || text.is_ascii()
    }

    pub(crate) fn write<S: Serializer>(self, bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(bytes).ok().filter(|text| self.admits(text)) {
            Some(text) => to.serialize_str(text),
            None => to.collect_map([("base64", BASE64_STANDARD.encode(bytes))]),
        }
    }
}

impl<'de> Visitor<'de> for TextRule {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if matches!(self, Self::Utf8) { "a string" } else { "ASCII text" };
        write!(f, r#"{text} or {{"base64": "…"}}"#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<u8>, E> {
        if !self.admits(text) {
            return Err(E::invalid_value(Unexpected::Str(text), &self));
        }
        Ok(text.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Vec<u8>, A::Error> {
        match map.next_key::<String>()?.as_deref() {
            Some("base64") => super::take::<Bytes, A>(&mut map),
            _ => Err(de::Error::invalid_value(Unexpected::Map, &self)),
        }
    }
}
