//! An encoded request with its route id.

use crate::message::Message;
use crate::message::route::{ClientToServer, Route, ServerToClient, ServerToServer};

/// A route id and a body, ready for any transport.
///
/// The constructors compile only for the route's own request type and in a
/// direction that the schema allows. The receiver matches on the id.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use protocol::{chat::Say, routes};
/// use xmldef_rt::{Message, Packet};
///
/// let packet = Packet::to_server::<routes::ChatSay>(&Say { text: "hi".into(), ..Say::default() });
///
/// match packet.route_id {
///     routes::CHAT_SAY => assert_eq!(Say::decode(&packet.body)?.text, "hi"),
///     other => panic!("unknown route {other:#x}"),
/// }
/// # Ok::<(), xmldef_rt::DecodeError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packet {
    /// One of the generated `routes` constants, if the sender has the same schema.
    pub route_id: u32,
    /// The encoded request.
    pub body: Vec<u8>,
}

impl Packet {
    /// A packet as it arrived from a transport.
    pub fn from_parts(route_id: u32, body: Vec<u8>) -> Self {
        Self { route_id, body }
    }

    /// Encodes a request that a client sends on route `R`.
    pub fn to_server<R: ClientToServer>(request: &R::Request) -> Self {
        Self::on::<R>(request)
    }

    /// Encodes a request that a server sends to a client on route `R`.
    pub fn to_client<R: ServerToClient>(request: &R::Request) -> Self {
        Self::on::<R>(request)
    }

    /// Encodes a request that a server sends to another on route `R`.
    pub fn between_servers<R: ServerToServer>(request: &R::Request) -> Self {
        Self::on::<R>(request)
    }

    fn on<R: Route>(request: &R::Request) -> Self {
        Self::from_parts(R::ID, request.encode_to_vec())
    }
}
