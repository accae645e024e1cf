//! Connections with no I/O (feature `connection`).
//!
//! A [`Session`] takes bytes and the time, and gives events and bytes, so it
//! fits any transport or game loop. The module `tokio` drives one over a socket.
//! `docs/frames.md` specifies the bytes.
//!
//! ```
//! # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
//! use std::time::Instant;
//! use xmldef_rt::connection::{Answer, Event, Policy, Role, Session, Settings};
//!
//! let contract = protocol::handlers::contract();
//! let now = Instant::now();
//! let mut client = Session::connect(&contract, Role::Server, Settings::default(), &[], now);
//! let mut server = Session::accept(&contract, Role::Client, Settings::default(), Policy::default(), now);
//! let carry = |from: &mut Session, to: &mut Session| {
//!     let mut bytes = Vec::new();
//!     from.take_output(&mut bytes);
//!     to.receive(&bytes, now);
//!     Vec::from_iter(std::iter::from_fn(|| to.poll(now)))
//! };
//! carry(&mut client, &mut server);
//! assert_eq!(carry(&mut server, &mut client), [Event::Ready]);
//!
//! let id = client.call(protocol::routes::CHAT_SAY, b"\x0a\x02hi", None, now)?;
//! carry(&mut client, &mut server);
//! let request = server.next_request().unwrap();
//! server.answer(request.id, Answer::Done(b"\x08\x03"));
//! let answer = Answer::Done(b"\x08\x03"[..].into());
//! assert_eq!(carry(&mut server, &mut client), [Event::Answered { id, answer }]);
//! # Ok::<(), xmldef_rt::connection::Status>(())
//! ```

pub(crate) mod bucket;
pub(crate) mod contract;
mod envelope;
mod frame;
mod hello;
mod memory;
mod policy;
mod queue;
mod secret;
mod session;
mod settings;
mod setup;
mod status;
mod time;

pub use bytes::Bytes;
pub use contract::{Contract, ENTITY_ROUTE, Role};
pub use envelope::{ByteOrder, Envelope, Width};
pub use hello::Hello;
#[cfg(feature = "tokio")]
pub(crate) use memory::MemoryPool;
pub use policy::Policy;
pub use secret::Secret;
#[cfg(all(feature = "entity", feature = "tokio"))]
pub(crate) use session::Barrier;
pub use session::{Answer, Event, Request, Session};
pub use settings::Settings;
pub use setup::SetupError;
#[cfg(all(feature = "tls", feature = "tokio"))]
pub(crate) use setup::read_text;
pub use status::{Code, Failure, Status};
pub use time::{Instant, start_time};
#[cfg(feature = "cluster")]
pub(crate) use {
    frame::{Frame, Kind as FrameKind},
    session::Note,
};
