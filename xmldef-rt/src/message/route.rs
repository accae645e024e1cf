//! Routes as types, so that the compiler checks what is sent where.
//!
//! Each `<message>` becomes a marker type in the generated `routes` module. It
//! implements [`Route`], one trait for its kind, and one for each way that it
//! may travel.
//!
//! ```
//! # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
//! use protocol::routes::{CHAT_SAY, ChatSay};
//! use xmldef_rt::route::{CallRoute, Direction, Kind, Route};
//! use xmldef_rt::Message;
//!
//! assert_eq!((ChatSay::ID, ChatSay::FULL_NAME), (CHAT_SAY, "Chat.say"));
//! assert_eq!((ChatSay::KIND, ChatSay::DIRECTION), (Kind::Call, Direction::ClientToServer));
//! assert_eq!(<ChatSay as CallRoute>::Response::FULL_NAME, "chat.Receipt");
//! ```

use std::convert::Infallible;
use std::time::Duration;

pub use xmldef_descriptor::{Direction, Kind};

use crate::message::Message;

/// One `<message>` of the schema. Only generated code implements it.
pub trait Route: Copy + Default + Send + Sync + 'static {
    /// The id that goes on the wire.
    const ID: u32;
    /// The name in the schema, such as `Avatar.move`.
    const FULL_NAME: &'static str;
    /// What the sender gets back.
    const KIND: Kind;
    /// Who may send the route's request to whom.
    const DIRECTION: Direction;
    /// Whether the sender must have logged in.
    const REQUIRES_AUTH: bool = false;
    /// The schema's `timeoutMs`.
    const TIMEOUT: Option<Duration> = None;
    /// The schema's `target`: which servers handle the route. Code for clients does not have it.
    const TARGET: Option<&'static str> = None;
    /// The message that the sender sends.
    type Request: Message;
}

/// A route that is not answered.
#[diagnostic::on_unimplemented(message = "the route `{Self}` is not a `send`")]
pub trait SendRoute: Route {}

/// A route that is answered once.
#[diagnostic::on_unimplemented(message = "the route `{Self}` is not a `call`")]
pub trait CallRoute: Route {
    /// The message that answers a successful call.
    type Response: Message;
    /// The declared `error`, a [`Message`]; else [`Infallible`].
    type Error: Body;
}

/// A route that is answered any number of times.
#[diagnostic::on_unimplemented(message = "the route `{Self}` is not a `stream`")]
pub trait StreamRoute: Route {
    /// The message that each item of the stream is.
    type Item: Message;
    /// The declared `error`, a [`Message`]; else [`Infallible`].
    type Error: Body;
}

/// What a route can carry: a [`Message`], or [`Infallible`] for an `error` that it does not declare.
pub trait Body: sealed::Coded + Send + 'static {}

impl<M: Message> Body for M {}

impl Body for Infallible {}

/// A route that a client may send to its server.
#[diagnostic::on_unimplemented(
    message = "a client cannot send `{Self}` to the server",
    label = "its direction is neither `client_to_server` nor `bidirectional`"
)]
pub trait ClientToServer: Route {}

/// A route that a server may send to a client.
#[diagnostic::on_unimplemented(
    message = "a server cannot send `{Self}` to a client",
    label = "its direction is neither `server_to_client` nor `bidirectional`"
)]
pub trait ServerToClient: Route {}

/// A route between servers.
#[diagnostic::on_unimplemented(
    message = "a server cannot send `{Self}` to another server",
    label = "its direction is not `server_to_server`"
)]
pub trait ServerToServer: Route {}

mod sealed {
    use std::convert::Infallible;

    use crate::base::Limits;
    use crate::message::Message;

    pub trait Coded: Sized {
        fn encode_body(&self) -> Vec<u8>;

        fn decode_body(body: &[u8], limits: Limits, validate: bool) -> Result<Self, String>;
    }

    impl<M: Message> Coded for M {
        fn encode_body(&self) -> Vec<u8> {
            self.encode_to_vec()
        }

        fn decode_body(body: &[u8], limits: Limits, validate: bool) -> Result<Self, String> {
            let message = M::decode_with(body, limits).map_err(|error| error.to_string())?;
            if validate {
                message.validate().map_err(|error| error.to_string())?;
            }
            Ok(message)
        }
    }

    impl Coded for Infallible {
        fn encode_body(&self) -> Vec<u8> {
            match *self {}
        }

        fn decode_body(_: &[u8], _: Limits, _: bool) -> Result<Self, String> {
            Err("it failed with an error that this version of the schema does not declare".into())
        }
    }
}
