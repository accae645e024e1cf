//! Opening a transport to a server's address.

use std::io;
use std::net::SocketAddr;

use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::http::Uri;

use super::peekable::Peekable;
use super::{Transport, WebSocket};
use crate::connection::Settings;

const FORMS: &str = "HOST:PORT, or a tcp://, tls://, ws:// or wss:// URL";

/// Opens transports as [`Client::connect_url`](crate::tokio::Client::connect_url) does, for
/// [`download_descriptor`](crate::tokio::download_descriptor).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Dialler {
    #[cfg(feature = "tls")]
    roots: Option<super::Roots>,
}

/// An address, taken apart.
struct Target {
    /// A name or an IP address, with no brackets.
    host: String,
    port: u16,
    is_encrypted: bool,
    /// What to ask for in the upgrade to WebSocket, if there is one.
    websocket_url: Option<String>,
}

impl Dialler {
    /// Trusts these roots, and not the system's.
    #[cfg(feature = "tls")]
    pub fn roots(self, roots: super::Roots) -> Self {
        Self { roots: Some(roots) }
    }

    /// Opens `address` within the handshake's time. Returns the transport, and where it leads.
    pub async fn dial(
        &self,
        address: &str,
        settings: &Settings,
    ) -> io::Result<(impl Transport + use<>, SocketAddr)> {
        let target = Target::of(address)?;
        let limit = settings.handshake_timeout;
        timeout(limit, Box::pin(self.open(target, settings))).await.map_err(|_| {
            io::Error::new(io::ErrorKind::TimedOut, format!("it timed out after {limit:?}"))
        })?
    }

    /// Says what is wrong with the form of `address`, and dials nothing.
    pub(in crate::tokio) fn check(address: &str) -> io::Result<()> {
        Target::of(address).map(drop)
    }

    async fn open(
        &self,
        target: Target,
        settings: &Settings,
    ) -> io::Result<(Peekable, SocketAddr)> {
        let stream = TcpStream::connect((target.host.as_str(), target.port)).await?;
        stream.set_nodelay(true)?;
        let address = stream.peer_addr()?;
        let mut transport = Peekable::new(stream);
        if target.is_encrypted {
            transport = self.encrypt(transport, &target.host).await?;
        }
        if let Some(url) = &target.websocket_url {
            transport = Peekable::new(WebSocket::connect(url, transport, settings).await?);
        }
        Ok((transport, address))
    }

    #[cfg(feature = "tls")]
    async fn encrypt(&self, transport: Peekable, host: &str) -> io::Result<Peekable> {
        let roots = match &self.roots {
            Some(roots) => roots,
            None => super::Roots::system().await?,
        };
        Ok(Peekable::new(roots.connect(transport, host).await?))
    }

    #[cfg(not(feature = "tls"))]
    async fn encrypt(&self, _: Peekable, _: &str) -> io::Result<Peekable> {
        Err(io::Error::other("a tls:// or wss:// address needs xmldef-rt's feature `tls`"))
    }
}

impl Target {
    fn of(address: &str) -> io::Result<Self> {
        Self::parse(address).map_err(|cause| {
            let message = format!("`{}` {cause}; an address is {FORMS}", without_user(address));
            io::Error::new(io::ErrorKind::InvalidInput, message)
        })
    }

    fn parse(address: &str) -> Result<Self, &'static str> {
        let address = address.trim();
        let (scheme, rest) = address.split_once("://").unwrap_or(("tcp", address));
        let scheme = scheme.to_ascii_lowercase();
        let (is_encrypted, websocket_port) = match scheme.as_str() {
            "tcp" => (false, None),
            "tls" => (true, None),
            "ws" => (false, Some(80)),
            "wss" => (true, Some(443)),
            _ => return Err("has an unknown scheme"),
        };
        let url = format!("{scheme}://{rest}");
        let uri: Uri = url.parse().map_err(|_| "is malformed")?;
        let authority = uri.authority().ok_or("has no host")?.as_str();
        let host = uri.host().filter(|host| !host.is_empty()).ok_or("has no host")?;
        if authority.contains('@') {
            return Err("has a user's name, which nothing would send");
        }
        if websocket_port.is_none() && (uri.path() != "/" || uri.query().is_some()) {
            return Err("has a path, which only WebSocket takes");
        }
        let port = if authority == host {
            websocket_port.ok_or("has no port")?
        } else {
            uri.port_u16().ok_or("has an invalid port")?
        };
        Ok(Self {
            host: host.trim_matches(['[', ']']).into(),
            port,
            is_encrypted,
            websocket_url: websocket_port.map(|_| url),
        })
    }
}

/// What stands before an `@` may be a password, and errors end up in logs.
pub(in crate::tokio) fn without_user(address: &str) -> String {
    match address.rsplit_once('@') {
        Some((_, host)) => format!("…@{host}"),
        None => address.into(),
    }
}
