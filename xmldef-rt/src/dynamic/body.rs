//! Bodies by route.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::json::{METHOD, ROUTE_ID, SCHEMA_NAME};
use super::message::{display, to_json};
use super::plan::Plans;
use super::{CodecError, DescriptorRegistry, DynamicMessage, MessageType};
use crate::base::Limits;
use crate::descriptor::Method;

/// Encodes and decodes the body of any route. It is cheap to clone. See [the module](super) for an example.
///
/// It takes modelled messages only, so no raw bytes get past the schema. A
/// *reply* is a call's response or a stream's item.
#[derive(Clone, Debug)]
pub struct XmldefBodyCodec {
    registry: DescriptorRegistry,
    plans: Arc<Plans>,
    routes: Arc<HashMap<u32, Arc<RoutePlan>>>,
    limits: Limits,
}

#[derive(Debug)]
pub(crate) struct RoutePlan {
    pub method: Method,
    schema_name: String,
    pub request: MessageType,
    pub reply: Option<MessageType>,
    pub error: Option<MessageType>,
}

/// A message, and the method whose body it was. Its JSON is the message's, after
/// the keys `__xmldef_method`, `__xmldef_route_id` and `__xmldef_schema_name`.
#[derive(Clone, Debug)]
pub struct DecodedBody {
    /// The decoded request or reply.
    pub message: DynamicMessage,
    route: Arc<RoutePlan>,
}

impl XmldefBodyCodec {
    /// Makes the codec for a schema. It plans every type and route now, so keep it.
    pub fn new(registry: &DescriptorRegistry) -> Self {
        Self::with_plans(registry, Plans::new(registry.descriptor(), false))
    }

    /// A codec whose JSON is judged as the engine judges a value: no key may be left
    /// out, and KBEngine's `STRING` is text only if it is ASCII. A struct may be a list.
    #[cfg(feature = "engine")]
    pub fn for_engine(registry: &DescriptorRegistry) -> Self {
        Self::with_plans(registry, Plans::new(registry.descriptor(), true))
    }

    /// A codec whose JSON loses nothing of a `keepUnknown` struct.
    #[cfg(any(feature = "sqlite", feature = "postgres", feature = "mysql"))]
    pub(crate) fn with_unknown_fields(registry: &DescriptorRegistry) -> Self {
        let plans = Plans { has_unknown_in_json: true, ..Plans::new(registry.descriptor(), false) };
        Self::with_plans(registry, plans)
    }

    fn with_plans(registry: &DescriptorRegistry, plans: Plans) -> Self {
        let descriptor = registry.descriptor();
        let plans = Arc::new(plans);
        let ty =
            |type_id: u32| MessageType { plans: plans.clone(), position: plans.by_type[&type_id] };
        let mut routes = HashMap::new();
        for route in &descriptor.routes {
            let Some(method) = registry.find_method_by_route(route.route_id) else { continue };
            let plan = RoutePlan {
                method: method.clone(),
                schema_name: route.schema_name.clone(),
                request: ty(method.request_type_id),
                reply: method.response_type_id.or(method.item_type_id).map(ty),
                error: method.error_type_id.map(ty),
            };
            routes.insert(route.route_id, Arc::new(plan));
        }
        let routes = Arc::new(routes);
        Self { registry: registry.clone(), plans, routes, limits: Limits::DEFAULT }
    }

    /// This codec, decoding under other limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The registry that the codec was made from.
    pub fn registry(&self) -> &DescriptorRegistry {
        &self.registry
    }

    /// The struct or enum with this full name.
    pub fn message_type(&self, full_name: &str) -> Option<MessageType> {
        let type_id = self.registry.find_type_by_name(full_name)?.type_id;
        Some(self.type_at(*self.plans.by_type.get(&type_id)?))
    }

    /// The value of `Entity.property`, or the arguments of `Entity.base.method` (or `cell`, `client`).
    pub fn member_type(&self, name: &str) -> Option<MessageType> {
        Some(self.type_at(*self.plans.by_member.get(name)?))
    }

    /// The `response` of `Entity.base.method` (or `cell`), or an engine's `ReturnValues`.
    pub fn member_reply_type(&self, name: &str) -> Option<MessageType> {
        Some(self.type_at(*self.plans.replies_by_member.get(name)?))
    }

    /// The `error` of `Entity.base.method` (or `cell`), if it declares one.
    pub fn member_error_type(&self, name: &str) -> Option<MessageType> {
        Some(self.type_at(*self.plans.errors_by_member.get(name)?))
    }

    /// The type of this route's request.
    pub fn request_type(&self, route_id: u32) -> Result<&MessageType, CodecError> {
        Ok(&self.route(route_id)?.request)
    }

    /// The type of this route's reply.
    pub fn reply_type(&self, route_id: u32) -> Result<&MessageType, CodecError> {
        let route = self.route(route_id)?;
        route.reply.as_ref().ok_or_else(|| CodecError::NoReply(route.method.full_name.clone()))
    }

    /// The type of this route's `error`, if it declares one.
    pub fn error_type(&self, route_id: u32) -> Option<&MessageType> {
        self.routes.get(&route_id)?.error.as_ref()
    }

    /// Decodes a request. It does not [`validate`](DynamicMessage::validate).
    pub fn decode(&self, route_id: u32, body: &[u8]) -> Result<DecodedBody, CodecError> {
        self.decode_as(self.request_type(route_id)?, route_id, body)
    }

    /// Decodes a reply.
    pub fn decode_reply(&self, route_id: u32, body: &[u8]) -> Result<DecodedBody, CodecError> {
        self.decode_as(self.reply_type(route_id)?, route_id, body)
    }

    /// Encodes a request, which must be of the route's type.
    pub fn encode(&self, route_id: u32, message: &DynamicMessage) -> Result<Vec<u8>, CodecError> {
        self.encode_as(self.request_type(route_id)?, message)
    }

    /// Encodes a reply, which must be of the route's type.
    pub fn encode_reply(
        &self,
        route_id: u32,
        message: &DynamicMessage,
    ) -> Result<Vec<u8>, CodecError> {
        self.encode_as(self.reply_type(route_id)?, message)
    }

    /// Encodes a request from its JSON form.
    pub fn encode_json(
        &self,
        route_id: u32,
        json: &serde_json::Value,
    ) -> Result<Vec<u8>, CodecError> {
        Ok(self.request_type(route_id)?.read_json(json)?.encode_to_vec())
    }

    pub(crate) fn route(&self, route_id: u32) -> Result<&Arc<RoutePlan>, CodecError> {
        self.routes.get(&route_id).ok_or(CodecError::UnknownRoute(route_id))
    }

    fn type_at(&self, position: usize) -> MessageType {
        MessageType { plans: self.plans.clone(), position }
    }

    fn decode_as(
        &self,
        ty: &MessageType,
        route_id: u32,
        body: &[u8],
    ) -> Result<DecodedBody, CodecError> {
        Ok(DecodedBody {
            message: ty.decode_with(body, self.limits)?,
            route: self.route(route_id)?.clone(),
        })
    }

    fn encode_as(
        &self,
        expected: &MessageType,
        message: &DynamicMessage,
    ) -> Result<Vec<u8>, CodecError> {
        let found = message.message_type();
        if found.plans.schema_hash == self.plans.schema_hash
            && found.full_name() == expected.full_name()
        {
            return Ok(message.encode_to_vec());
        }
        Err(CodecError::WrongType {
            expected: expected.full_name().into(),
            found: found.full_name().into(),
        })
    }
}

impl DecodedBody {
    /// The method whose route carried the body.
    pub fn method(&self) -> &Method {
        &self.route.method
    }

    /// The name under which a host's codec knows the body.
    pub fn schema_name(&self) -> &str {
        &self.route.schema_name
    }

    /// The body as JSON: the three keys that name its route, and the message's fields.
    pub fn to_json(&self) -> serde_json::Value {
        to_json(self)
    }
}

impl Serialize for DecodedBody {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(METHOD, &self.method().full_name)?;
        map.serialize_entry(ROUTE_ID, &self.method().route_id)?;
        map.serialize_entry(SCHEMA_NAME, self.schema_name())?;
        self.message.write_entries(&mut map)?;
        map.end()
    }
}

/// JSON with the fields in id order; `{:#}` indents it.
impl fmt::Display for DecodedBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(self, f)
    }
}
