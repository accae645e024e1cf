//! What `tests/fuzz` asks of a listener, with no socket.

use std::io::Cursor;
use std::net::SocketAddr;

use bytes::Bytes;
use tokio::io::AsyncReadExt;

use super::{Acceptor, Framing};
use crate::connection::Settings;

/// Accepts a peer at `sender` that sends `bytes`, on a listener that has a file and trusts 10.0.0.0/8.
///
/// Unless the peer is turned away, it gives the client's address, and the bytes of its frames.
pub async fn accept(sender: SocketAddr, bytes: &[u8]) -> Option<(SocketAddr, Vec<u8>)> {
    let mut acceptor = Acceptor::default();
    acceptor.trust("10.0.0.0/8".parse());
    acceptor.files.insert("index.html", Bytes::from_static(b"<p>"));
    let stream = tokio::io::join(Cursor::new(bytes.to_vec()), tokio::io::sink());
    let opening = acceptor.open(stream, sender, Framing::Either, Settings::default());
    let mut opened = opening.await.ok()?;
    let mut frames = Vec::new();
    let _ = opened.transport.read_to_end(&mut frames).await;
    Some((opened.address?, frames))
}
