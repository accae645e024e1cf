//! What carries a connection's bytes, and how it is opened: TCP, a proxy's header, TLS and WebSocket.

mod accept;
mod dial;
mod files;
mod forwarded;
#[cfg(feature = "__fuzzing")]
pub(crate) mod fuzzing;
mod peekable;
mod proxy;
#[cfg(feature = "tls")]
mod tls;
mod websocket;

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) use accept::{Acceptor, Framing, Opened};
pub use dial::Dialler;
pub(super) use dial::without_user;
pub use proxy::Network;
#[cfg(feature = "tls")]
pub use tls::{Certificate, Roots};
pub use websocket::WebSocket;

/// Anything that carries bytes both ways: TCP, TLS, a [`WebSocket`], a pipe.
pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Transport for T {}
