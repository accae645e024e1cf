//! Opening a connection that a listener has accepted, a layer at a time, by its first bytes.

use std::io;
use std::net::SocketAddr;

use tokio_tungstenite::tungstenite::http::HeaderMap;

use super::files::Files;
use super::forwarded::client_address;
use super::peekable::Peekable;
use super::proxy::{Proxies, read_binary_header, read_text_header};
use super::{Network, Transport, WebSocket};
use crate::connection::Settings;

/// What a listener takes its frames in.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::tokio) enum Framing {
    Plain,
    WebSocket,
    Either,
}

/// What the first bytes of a stream say that it is.
///
/// The second byte of a Hello under 128 bytes is 1, and a longer one starts with a byte of 128 or
/// more. So a Hello is none of the others.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    TextProxy,
    BinaryProxy,
    Tls,
    Http,
    Frames,
}

/// What a server's listeners share.
#[derive(Clone, Default)]
pub(in crate::tokio) struct Acceptor {
    proxies: Proxies,
    pub files: Files,
    #[cfg(feature = "tls")]
    pub certificate: Option<super::Certificate>,
}

/// A transport that is ready for the Hello.
pub(in crate::tokio) struct Opened<T = Peekable> {
    pub transport: T,
    pub address: Option<SocketAddr>,
    /// Set for a peer that is only to be told why it is refused.
    pub refusal: Option<&'static str>,
}

impl Acceptor {
    pub fn trust(&mut self, networks: impl IntoIterator<Item = Network>) {
        self.proxies = Proxies(networks.into_iter().collect());
    }

    pub fn has_tls(&self) -> bool {
        #[cfg(feature = "tls")]
        return self.certificate.is_some();
        #[cfg(not(feature = "tls"))]
        false
    }

    /// Whether a stream can only be plain frames, so that its first bytes need no look.
    fn is_bare(&self, framing: Framing) -> bool {
        framing == Framing::Plain && !self.has_tls() && self.proxies.0.is_empty()
    }

    /// Takes off a proxy's header, TLS and WebSocket, where `stream` has them. The caller limits the time.
    pub async fn open(
        self,
        stream: impl Transport,
        sender: SocketAddr,
        framing: Framing,
        settings: Settings,
    ) -> io::Result<Opened> {
        let mut stream = Peekable::new(stream);
        if self.is_bare(framing) {
            return Ok(Opened { transport: stream, address: Some(sender), refusal: None });
        }
        let (address, is_proxy) = self.read_proxy_header(&mut stream, sender).await?;
        let is_encrypted = start_of(&mut stream).await? == Start::Tls;
        let mut stream = self.decrypt(stream, is_encrypted).await?;
        let is_http = start_of(&mut stream).await? == Start::Http;

        let mut refusal = None;
        if self.has_tls() && !is_encrypted {
            refusal = Some("this server needs TLS, at a tls:// or wss:// address");
        } else if framing == Framing::WebSocket && !is_http {
            refusal = Some("this listener needs WebSocket, at a ws:// or wss:// address");
        } else if framing == Framing::Plain && is_http {
            refusal = Some("this listener takes no WebSocket; its address is HOST:PORT or tls://");
        }
        if !is_http {
            return Ok(Opened { transport: stream, address: Some(address), refusal });
        }

        if refusal.is_none()
            && !self.files.is_empty()
            && let Some(response) = self.files.response_to(&mut stream).await?
        {
            response.send(stream).await?;
            return Err(io::Error::other("it has only asked for a file"));
        }

        let mut client = address;
        let check = |headers: &HeaderMap| {
            if let Some(refusal) = refusal {
                return Err(refusal);
            }
            if is_proxy {
                client = client_address(headers, address, &self.proxies)?;
            }
            Ok(())
        };
        let socket = WebSocket::accept_if(stream, &settings, check).await?;
        Ok(Opened { transport: Peekable::new(socket), address: Some(client), refusal: None })
    }

    /// Returns who sends the bytes that follow, and whether that is a trusted proxy.
    async fn read_proxy_header(
        &self,
        stream: &mut Peekable,
        sender: SocketAddr,
    ) -> io::Result<(SocketAddr, bool)> {
        let is_trusted = self.proxies.trust(sender);
        let named = match start_of(stream).await? {
            Start::TextProxy | Start::BinaryProxy if !is_trusted => {
                return Err(io::Error::other("a PROXY header came from no trusted proxy"));
            }
            Start::TextProxy => read_text_header(stream).await?,
            Start::BinaryProxy => read_binary_header(stream).await?,
            _ => return Ok((sender, is_trusted)),
        };
        match named {
            Some(client) => Ok((client, self.proxies.trust(client))),
            // The proxy relays the bytes of someone whom it does not name.
            None => Ok((sender, false)),
        }
    }

    async fn decrypt(&self, stream: Peekable, is_encrypted: bool) -> io::Result<Peekable> {
        if !is_encrypted {
            return Ok(stream);
        }
        #[cfg(feature = "tls")]
        if let Some(certificate) = &self.certificate {
            return Ok(Peekable::new(certificate.accept(stream).await?));
        }
        Err(io::Error::other("the peer speaks TLS, and this server has no certificate"))
    }
}

async fn start_of(stream: &mut Peekable) -> io::Result<Start> {
    Ok(match stream.peek(4).await? {
        b"PROX" => Start::TextProxy,
        b"\r\n\r\n" => Start::BinaryProxy,
        [0x16, 0x03, ..] => Start::Tls,
        b"GET " | b"HEAD" => Start::Http,
        _ => Start::Frames,
    })
}
