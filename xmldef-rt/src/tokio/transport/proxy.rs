//! The proxies that a server trusts, and the PROXY protocol in which they name a client.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;

use ipnet::IpNet;
use ppp::{v1, v2};

use super::peekable::Peekable;
use crate::connection::SetupError;

/// The protocol's own limit on a header of version 1.
const MAX_TEXT_BYTES: usize = 107;

/// The part of a header of version 2 that ends with the length of the rest.
const FIXED_BYTES: usize = 16;

/// The limit on the rest of a header of version 2. With all its extensions, a load balancer's is a few hundred bytes.
const MAX_BINARY_BYTES: usize = 4 << 10;

/// A range of IP addresses, or a single one.
///
/// ```
/// use xmldef_rt::tokio::Network;
///
/// for text in ["10.0.0.0/8", "fd00::/8", "127.0.0.1"] {
///     assert!(text.parse::<Network>().is_ok());
/// }
/// assert!("localhost".parse::<Network>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Network(IpNet);

impl FromStr for Network {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Self, SetupError> {
        if let Ok(address) = text.trim().parse::<IpAddr>() {
            return Ok(address.into());
        }
        text.trim().parse().map(Self).map_err(|_| {
            SetupError(format!(
                "{text:?} is neither an IP address nor a network such as 10.0.0.0/8"
            ))
        })
    }
}

impl From<IpAddr> for Network {
    fn from(address: IpAddr) -> Self {
        Self(address.to_canonical().into())
    }
}

/// The proxies whose word a server takes for a client's address.
#[derive(Clone, Default)]
pub(super) struct Proxies(pub Arc<[Network]>);

impl Proxies {
    /// A listener on `[::]` sees an IPv4 peer as `::ffff:a.b.c.d`, which counts as `a.b.c.d`.
    pub fn trust(&self, address: SocketAddr) -> bool {
        let ip = address.ip().to_canonical();
        self.0.iter().any(|network| network.0.contains(&ip))
    }
}

/// Takes a header of version 1 off `stream`, and returns its client, if it names one.
pub(super) async fn read_text_header(stream: &mut Peekable) -> io::Result<Option<SocketAddr>> {
    let mut len = v1::PROTOCOL_PREFIX.len();
    while len < MAX_TEXT_BYTES && !stream.peek(len).await?.ends_with(b"\r\n") {
        len += 1;
    }
    let header = v1::Header::try_from(stream.peek(len).await?).map_err(malformed)?;
    let client = match header.addresses {
        v1::Addresses::Tcp4(ends) => Some((ends.source_address, ends.source_port).into()),
        v1::Addresses::Tcp6(ends) => Some((ends.source_address, ends.source_port).into()),
        v1::Addresses::Unknown => None,
    };
    stream.consume();
    Ok(client)
}

/// Takes a header of version 2 off `stream`, and returns its client, if it names one.
pub(super) async fn read_binary_header(stream: &mut Peekable) -> io::Result<Option<SocketAddr>> {
    let fixed = stream.peek(FIXED_BYTES).await?;
    let rest = usize::from(u16::from_be_bytes([fixed[FIXED_BYTES - 2], fixed[FIXED_BYTES - 1]]));
    if rest > MAX_BINARY_BYTES {
        return Err(malformed(format!("it is over the limit of {MAX_BINARY_BYTES} bytes")));
    }
    let header = v2::Header::try_from(stream.peek(FIXED_BYTES + rest).await?).map_err(malformed)?;
    let client = match header.addresses {
        // The proxy's own connection, such as a health check.
        _ if header.command == v2::Command::Local => None,
        v2::Addresses::IPv4(ends) => Some((ends.source_address, ends.source_port).into()),
        v2::Addresses::IPv6(ends) => Some((ends.source_address, ends.source_port).into()),
        v2::Addresses::Unspecified | v2::Addresses::Unix(_) => None,
    };
    stream.consume();
    Ok(client)
}

fn malformed(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("a PROXY header is malformed: {cause}"))
}
