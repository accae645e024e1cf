//! A few static files, such as a game's page, for an HTTP request that asks for no WebSocket.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::tungstenite::http::{StatusCode, Uri};

use super::peekable::Peekable;

/// A browser sends the cookies of every server on the same host, so heads of several KiB are real.
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_HEADERS: usize = 124;

/// A page runs only its own files, and may dial any gateway of its game.
const POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; img-src 'self' data:; \
                      object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

const TEXT: &str = "text/plain; charset=utf-8";

/// The files that a server hands out, by their paths with no leading slash.
#[derive(Clone, Default)]
pub(in crate::tokio) struct Files(Arc<BTreeMap<String, Bytes>>);

/// The answer to one request.
pub(super) struct Response {
    status: StatusCode,
    content_type: &'static str,
    body: Bytes,
    is_head_only: bool,
}

impl Files {
    pub fn insert(&mut self, path: &str, content: Bytes) {
        Arc::make_mut(&mut self.0).insert(path.trim_start_matches('/').into(), content);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives `None` for an upgrade to WebSocket, whose bytes are then still to be read.
    pub(super) async fn response_to(&self, stream: &mut Peekable) -> io::Result<Option<Response>> {
        let too_large = Response::error(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE);
        let Some(head) = peek_head(stream).await? else { return Ok(Some(too_large)) };
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(head) {
            Ok(httparse::Status::Complete(_)) => {}
            Err(httparse::Error::TooManyHeaders) => return Ok(Some(too_large)),
            _ => return Ok(Some(Response::error(StatusCode::BAD_REQUEST))),
        }
        if request.headers.iter().any(asks_for_websocket) {
            return Ok(None);
        }
        let response = match (request.method, request.path.map(str::parse::<Uri>)) {
            (Some("GET" | "HEAD"), Some(Ok(uri))) => self.find(uri.path()),
            _ => Response::error(StatusCode::BAD_REQUEST),
        };
        Ok(Some(Response { is_head_only: request.method == Some("HEAD"), ..response }))
    }

    fn find(&self, path: &str) -> Response {
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let mut path = decoded.trim_start_matches('/').to_owned();
        if decoded.ends_with('/') {
            path.push_str("index.html");
        }
        match self.0.get(&path) {
            Some(content) => Response {
                status: StatusCode::OK,
                content_type: content_type_of(&path),
                body: content.clone(),
                is_head_only: false,
            },
            None => Response::error(StatusCode::NOT_FOUND),
        }
    }
}

impl Response {
    fn error(status: StatusCode) -> Self {
        Self { status, content_type: TEXT, body: format!("{status}\n").into(), is_head_only: false }
    }

    /// Writes the response, and ends the connection.
    pub async fn send(self, mut stream: Peekable) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nCache-Control: no-cache\r\n\
             X-Content-Type-Options: nosniff\r\nContent-Security-Policy: {POLICY}\r\n\
             Connection: close\r\n\r\n",
            self.status,
            self.content_type,
            self.body.len()
        );
        stream.write_all(head.as_bytes()).await?;
        if !self.is_head_only {
            stream.write_all(&self.body).await?;
        }
        stream.shutdown().await?;
        // Closing a socket with unread bytes resets it, and the peer could miss the answer.
        stream.consume();
        let mut rest = stream.take(MAX_HEAD_BYTES as u64);
        tokio::io::copy(&mut rest, &mut tokio::io::sink()).await.map(drop)
    }
}

/// Waits for the empty line that ends a request's head. Gives `None` if the head is too long.
async fn peek_head(stream: &mut Peekable) -> io::Result<Option<&[u8]>> {
    let mut searched: usize = 0;
    loop {
        let head = stream.peeked();
        // Only what is new, so that a head that comes a byte at a time costs no more.
        let unsearched = &head[searched.saturating_sub(2)..];
        let has_crlf_end = unsearched.windows(3).any(|bytes| bytes == b"\n\r\n");
        if has_crlf_end || unsearched.windows(2).any(|bytes| bytes == b"\n\n") {
            return Ok(Some(stream.peeked()));
        }
        searched = head.len();
        if searched >= MAX_HEAD_BYTES {
            return Ok(None);
        }
        stream.peek_more(MAX_HEAD_BYTES - searched).await?;
    }
}

fn asks_for_websocket(header: &httparse::Header<'_>) -> bool {
    header.name.eq_ignore_ascii_case("upgrade") && header.value.eq_ignore_ascii_case(b"websocket")
}

fn content_type_of(path: &str) -> &'static str {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    match extension.to_ascii_lowercase().as_str() {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "json" | "map" => "application/json",
        "txt" => TEXT,
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "webp" => "image/webp",
        "ico" => "image/x-icon",
        "woff2" => "font/woff2",
        "mp3" => "audio/mpeg",
        "ogg" => "audio/ogg",
        _ => "application/octet-stream",
    }
}
