//! WebSocket as a stream of bytes.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::{HeaderMap, StatusCode};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config, client_async_with_config};

use super::Transport;
use crate::connection::Settings;

/// The largest message that we send, and that every peer must take.
const CHUNK_BYTES: usize = 64 << 10;

/// How many pings or empty messages may have arrived at once.
const MAX_EMPTY_MESSAGES: usize = 256;

/// A proxy may refuse an upgrade with a whole page.
const MAX_REASON_BYTES: usize = 200;

/// A [`Transport`] made of a WebSocket's binary messages, over any other transport.
///
/// Frames run on from one message to the next, as they do over TCP.
///
/// ```
/// use tokio::io::{AsyncReadExt, AsyncWriteExt};
/// use xmldef_rt::{connection::Settings, tokio::WebSocket};
///
/// # #[tokio::main]
/// # async fn main() -> std::io::Result<()> {
/// let (near, far) = tokio::io::duplex(4096);
/// let settings = Settings::default();
/// let (mut client, mut server) =
///     tokio::try_join!(WebSocket::connect("ws://localhost/", near, &settings), WebSocket::accept(far, &settings))?;
/// client.write_u8(7).await?;
/// client.flush().await?;
/// assert_eq!(server.read_u8().await?, 7);
/// # Ok(())
/// # }
/// ```
pub struct WebSocket<T> {
    socket: Box<WebSocketStream<T>>,
    unread: Bytes,
}

impl<T: Transport> WebSocket<T> {
    /// Answers the HTTP upgrade that arrives on `transport`, within the handshake's time.
    pub async fn accept(transport: T, settings: &Settings) -> io::Result<Self> {
        Self::accept_if(transport, settings, |_| Ok(())).await
    }

    /// Answers the upgrade with status 400 and the reason, if `check` has one against its headers.
    #[allow(clippy::result_large_err, reason = "the library's callback returns a whole response")]
    pub(super) async fn accept_if(
        transport: T,
        settings: &Settings,
        check: impl FnOnce(&HeaderMap) -> Result<(), &'static str> + Unpin,
    ) -> io::Result<Self> {
        let answer = |request: &Request, response: Response| {
            let Err(reason) = check(request.headers()) else { return Ok(response) };
            let mut refusal = ErrorResponse::new(Some(reason.into()));
            *refusal.status_mut() = StatusCode::BAD_REQUEST;
            Err(refusal)
        };
        let upgrade = accept_hdr_async_with_config(transport, answer, Some(config(settings)));
        in_time(settings, Box::pin(upgrade)).await.map(Self::new)
    }

    /// Asks for the upgrade to `url` on `transport`, within the handshake's time.
    pub async fn connect(url: &str, transport: T, settings: &Settings) -> io::Result<Self> {
        let upgrade = client_async_with_config(url, transport, Some(config(settings)));
        in_time(settings, Box::pin(upgrade)).await.map(|(socket, _)| Self::new(socket))
    }

    fn new(socket: WebSocketStream<T>) -> Self {
        Self { socket: Box::new(socket), unread: Bytes::new() }
    }
}

async fn in_time<T>(
    settings: &Settings,
    upgrade: impl Future<Output = Result<T, Error>>,
) -> io::Result<T> {
    timeout(settings.handshake_timeout, upgrade).await?.map_err(explain)
}

/// The library's text for a refused upgrade leaves out the reason, which is in the body.
fn explain(error: Error) -> io::Error {
    if let Error::Http(response) = &error
        && let Some(body) = response.body()
    {
        let reason = String::from_utf8_lossy(&body[..body.len().min(MAX_REASON_BYTES)]);
        return io::Error::other(format!("{error}: {reason:?}"));
    }
    io::Error::other(error)
}

/// A peer may put one whole frame in a message, with its length in front.
fn config(settings: &Settings) -> WebSocketConfig {
    let limit = Some(settings.max_frame_bytes.saturating_add(CHUNK_BYTES));
    WebSocketConfig::default()
        .read_buffer_size(4 << 10)
        .write_buffer_size(0)
        // Pongs pile up here if the peer does not read. Once it is full, only the latest is kept.
        .max_write_buffer_size(CHUNK_BYTES + (1 << 10))
        .max_message_size(limit)
        .max_frame_size(limit)
}

impl<T: Transport> AsyncRead for WebSocket<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let mut skipped = 0;
        while self.unread.is_empty() {
            // A flood of pings or of empty messages has no byte to show for the time that it takes.
            skipped += 1;
            if skipped > MAX_EMPTY_MESSAGES {
                return Poll::Ready(Err(io::Error::other(
                    "a flood of WebSocket messages with no data",
                )));
            }
            match ready!(self.socket.poll_next_unpin(context)) {
                Some(Ok(Message::Binary(bytes))) => self.unread = bytes,
                Some(Ok(Message::Text(_))) => {
                    return Poll::Ready(Err(io::Error::other(
                        "a WebSocket message is text, not binary",
                    )));
                }
                None | Some(Ok(Message::Close(_)) | Err(Error::ConnectionClosed)) => {
                    return Poll::Ready(Ok(()));
                }
                Some(Err(error)) => return Poll::Ready(Err(io::Error::other(error))),
                // The library answers pings.
                Some(Ok(_)) => {}
            }
        }
        let count = self.unread.len().min(buffer.remaining());
        buffer.put_slice(&self.unread.split_to(count));
        if self.unread.is_empty() {
            self.unread = Bytes::new();
        }
        Poll::Ready(Ok(()))
    }
}

impl<T: Transport> AsyncWrite for WebSocket<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        // Pongs may have filled the buffer.
        ready!(self.socket.poll_flush_unpin(context)).map_err(io::Error::other)?;
        let chunk = &bytes[..bytes.len().min(CHUNK_BYTES)];
        self.socket
            .start_send_unpin(Message::Binary(Bytes::copy_from_slice(chunk)))
            .map_err(io::Error::other)?;
        Poll::Ready(Ok(chunk.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket.poll_flush_unpin(context).map_err(io::Error::other)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket.poll_close_unpin(context).map_err(io::Error::other)
    }
}
