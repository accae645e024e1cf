//! Floats and bytes in JSON, which has neither NaN nor bytes of its own.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::descriptor::float_name;
use crate::descriptor::resolved::Constant;
use crate::descriptor::tables::StoredType;

/// The number that JSON of `ty` stands for. The text of a `FLOAT` is the shortest for 32 bits.
pub(in crate::store) fn float(json: &Value, ty: &StoredType) -> Option<f64> {
    let number = json.as_f64().or_else(|| float_name::parse(json.as_str()?))?;
    Some(if *ty == StoredType::Float { f64::from(number as f32) } else { number })
}

pub(in crate::store) fn float_json(number: f64) -> Value {
    Constant::Float(number).to_json()
}

/// The bytes that JSON of `ty` stands for.
pub(in crate::store) fn bytes(json: &Value, ty: &StoredType) -> Option<Vec<u8>> {
    match (ty, json) {
        (StoredType::Text(_) | StoredType::ByteString(_), Value::String(text)) => {
            Some(text.clone().into())
        }
        (StoredType::ByteString(_), _) => BASE64_STANDARD.decode(json["base64"].as_str()?).ok(),
        (StoredType::Bytes(_), _) => BASE64_STANDARD.decode(json.as_str()?).ok(),
        _ => None,
    }
}

pub(in crate::store) fn bytes_json(bytes: Vec<u8>, ty: &StoredType) -> Value {
    if matches!(ty, StoredType::Bytes(_)) {
        return BASE64_STANDARD.encode(bytes).into();
    }
    match String::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(error) => json!({ "base64": BASE64_STANDARD.encode(error.as_bytes()) }),
    }
}
