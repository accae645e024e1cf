//! The unknown fields of `keepUnknown` structs.
//!
//! Those that came over the wire are stored as they are, in base64. After a rollback, the stored
//! fields of a later release travel among a live value's unknown ones, as the JSON in one field
//! whose id no schema may use. So they go wherever the game moves or copies that value.

use base64::prelude::*;
use serde_json::{Map, Value};

use super::convert::Converter;
use super::shape::{has_rival, parse};
use crate::descriptor::tables::{Key, StoredStruct};
use crate::dynamic::UNKNOWN_FIELDS;

/// The tag of the delimited field 19,000, the first that Protocol Buffers keeps for itself.
const LATER_FIELDS_TAG: [u8; 3] = [0xc2, 0xa3, 0x09];
/// A length is written in this many bytes, which any reader of varints takes.
const LENGTH_BYTES: usize = 4;

/// Moves the later release's fields of a stored struct in front of its unknown ones.
pub(super) fn put_in_later_fields(values: &mut Map<String, Value>, keys: &[Key]) {
    let mut later = Map::new();
    for key in keys.iter().filter(|key| key.is_later) {
        if let (Some(id), Some(value)) = (key.label.id, values.remove(&key.name)) {
            later.insert(id.to_string(), value);
        }
    }
    if later.is_empty() {
        return;
    }
    let text = Value::Object(later).to_string();
    let mut bytes = LATER_FIELDS_TAG.to_vec();
    for at in 0..LENGTH_BYTES {
        let continues = if at + 1 < LENGTH_BYTES { 0x80 } else { 0 };
        bytes.push((text.len() >> (7 * at)) as u8 & 0x7f | continues);
    }
    bytes.extend(text.bytes());
    bytes.extend(unknown_bytes(values).unwrap_or_default());
    values.insert(UNKNOWN_FIELDS.into(), BASE64_STANDARD.encode(bytes).into());
}

/// Undoes [`put_in_later_fields`]. A client may have sent the value, so only what fits is taken.
pub(super) fn take_out_later_fields(
    values: &mut Map<String, Value>,
    keys: &[Key],
    structs: &[StoredStruct],
) {
    let Some(bytes) = unknown_bytes(values) else { return };
    let Some((later, rest)) = split(&bytes) else { return };
    values.remove(UNKNOWN_FIELDS);
    if !rest.is_empty() {
        values.insert(UNKNOWN_FIELDS.into(), BASE64_STANDARD.encode(rest).into());
    }
    for key in keys.iter().filter(|key| key.is_later) {
        let value = key.label.id.and_then(|id| later.get(id.to_string()));
        let value =
            value.and_then(|value| Converter::within(structs).convert(value, &key.ty, &key.ty));
        if let Some(value) = value.filter(|_| !has_rival(values, key, keys)) {
            values.insert(key.name.clone(), value);
        }
    }
}

fn unknown_bytes(values: &Map<String, Value>) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(values.get(UNKNOWN_FIELDS)?.as_str()?).ok()
}

fn split(bytes: &[u8]) -> Option<(Value, &[u8])> {
    let mut rest = bytes.strip_prefix(&LATER_FIELDS_TAG)?;
    let mut length = 0;
    for at in 0..LENGTH_BYTES {
        let byte = rest.split_off_first()?;
        length |= usize::from(byte & 0x7f) << (7 * at);
        if byte & 0x80 == 0 {
            let (text, rest) = rest.split_at_checked(length)?;
            return Some((parse(str::from_utf8(text).ok()?)?, rest));
        }
    }
    None
}
