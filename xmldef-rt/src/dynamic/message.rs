//! A message whose type is known only at run time.

use std::fmt;
use std::sync::Arc;

use serde::{Deserializer, Serialize, Serializer};

use super::json::{read, write};
use super::plan::{Plans, StructPlan};
use super::value::Value;
use super::{ValueError, decode, encode, rules};
use crate::base::error::Located;
use crate::base::{DecodeError, Limits, ValidationError};
use crate::wire::Output;

/// A struct of the schema, ready to decode. [`XmldefBodyCodec`](super::XmldefBodyCodec) hands them out.
///
/// An entity's property is one too, and an enum as a route's `error`. Their JSON is the bare value.
#[derive(Clone)]
pub struct MessageType {
    pub(crate) plans: Arc<Plans>,
    pub(crate) position: usize,
}

/// A value of a [`MessageType`]. It always fits its type, and shows as JSON.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// # use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
/// # let codec = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(protocol::DESCRIPTOR)?);
/// let mut say = codec.message_type("chat.Say").unwrap().decode(b"\x0a\x02hi")?;
/// say.set("channel", &"Guild".into())?;
/// assert_eq!(say.to_string(), r#"{"text":"hi","channel":"Guild"}"#);
/// assert_eq!(say.encode_to_vec(), b"\x0a\x02hi\x10\x01");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct DynamicMessage {
    pub(crate) ty: MessageType,
    pub(crate) slots: Box<[Value]>,
}

impl MessageType {
    pub(crate) fn plan(&self) -> &StructPlan {
        &self.plans.structs[self.position]
    }

    pub(crate) fn with(&self, slots: Box<[Value]>) -> DynamicMessage {
        DynamicMessage { ty: self.clone(), slots }
    }

    /// The type's name in the schema, such as `avatar.MoveRequest`.
    pub fn full_name(&self) -> &str {
        &self.plan().full_name
    }

    /// The message in which every field has its default.
    pub fn default_message(&self) -> DynamicMessage {
        self.with(Box::default())
    }

    /// Decodes all of `bytes` under [`Limits::DEFAULT`]. It does not [`validate`](DynamicMessage::validate).
    pub fn decode(&self, bytes: &[u8]) -> Result<DynamicMessage, DecodeError> {
        self.decode_with(bytes, Limits::DEFAULT)
    }

    /// Decodes all of `bytes` under `limits`. It does not check the `<validate>` rules.
    pub fn decode_with(&self, bytes: &[u8], limits: Limits) -> Result<DynamicMessage, DecodeError> {
        decode::message(&self.plans, self.plan(), bytes, limits).map(|slots| self.with(slots))
    }

    /// Reads a message of this type from JSON. A key that is left out gets its default.
    pub fn read_json(&self, json: &serde_json::Value) -> Result<DynamicMessage, ValueError> {
        self.deserialize(json)
    }

    /// Reads a message of this type from JSON text. A key that is left out gets its default.
    pub fn parse_json(&self, text: &str) -> Result<DynamicMessage, ValueError> {
        let mut json = serde_json::Deserializer::from_str(text);
        // Ours applies instead, and lets through all that can be decoded.
        json.disable_recursion_limit();
        let message = self.deserialize(&mut json)?;
        json.end().map_err(|error| ValueError::new(error).within(self.full_name()))?;
        Ok(message)
    }

    fn deserialize<'de>(&self, json: impl Deserializer<'de>) -> Result<DynamicMessage, ValueError> {
        read::message(&self.plans, self.plan(), json).map(|slots| self.with(slots))
    }
}

impl DynamicMessage {
    /// The type of the message.
    pub fn message_type(&self) -> &MessageType {
        &self.ty
    }

    /// The JSON of one field, unless it is unset or there is no such field.
    pub fn get(&self, field: &str) -> Option<serde_json::Value> {
        let plan = self.ty.plan();
        let (field, value) = plan.values(&self.slots).nth(plan.position(field).ok()?)?;
        let json = to_json(write::Field(&self.ty.plans, &field.layout, value));
        if json.is_null() { None } else { Some(json) }
    }

    /// Replaces one field. `null` unsets an optional one, and a member of a oneof ousts the others.
    pub fn set(&mut self, field: &str, json: &serde_json::Value) -> Result<(), ValueError> {
        let plan = self.ty.plan();
        let at =
            plan.position(field).map_err(|fault| ValueError::new(fault).within(&plan.full_name))?;
        let value = read::field(&self.ty.plans, plan, &plan.fields[at], json)?;
        if self.slots.is_empty() {
            self.slots = Value::absent(plan.slot_count());
        }
        if !json.is_null()
            && let Some(oneof) = &plan.fields[at].oneof
        {
            for member in &oneof.members {
                self.slots[*member] = Value::Absent;
            }
        }
        self.slots[at] = value;
        Ok(())
    }

    /// The message as JSON.
    pub fn to_json(&self) -> serde_json::Value {
        to_json(self)
    }

    /// Appends the encoded message to `buffer`.
    pub fn encode(&self, buffer: &mut Vec<u8>) {
        let mut output = Output::new(buffer);
        encode::fields(&self.ty.plans, self.ty.plan(), &self.slots, &mut output);
        output.finish();
    }

    /// Encodes the message into a new buffer.
    pub fn encode_to_vec(&self) -> Vec<u8> {
        let mut buffer = Vec::new();
        self.encode(&mut buffer);
        buffer
    }

    /// Checks the schema's `<validate>` rules, here and in every nested struct.
    pub fn validate(&self) -> Result<(), ValidationError> {
        let plan = self.ty.plan();
        rules::fields(&self.ty.plans, plan, &self.slots)
            .map_err(|error| error.within(&plan.full_name))
    }

    pub(super) fn write_entries<M: serde::ser::SerializeMap>(
        &self,
        map: &mut M,
    ) -> Result<(), M::Error> {
        write::entries(&self.ty.plans, self.ty.plan(), &self.slots, map)
    }
}

pub(super) fn to_json(value: impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).expect("every key has a text form")
}

pub(super) fn display(value: &impl Serialize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let text = if f.alternate() {
        serde_json::to_string_pretty(value)
    } else {
        serde_json::to_string(value)
    };
    f.write_str(&text.map_err(|_| fmt::Error)?)
}

impl Serialize for DynamicMessage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::message(&self.ty.plans, self.ty.plan(), &self.slots, serializer)
    }
}

/// JSON with the fields in id order; `{:#}` indents it.
impl fmt::Display for DynamicMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(self, f)
    }
}

impl fmt::Debug for DynamicMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.ty.full_name())
    }
}

impl fmt::Debug for MessageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MessageType").field(&self.full_name()).finish()
    }
}
