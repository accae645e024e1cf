//! Looking at a transport's first bytes before choosing who reads them.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};

use super::Transport;

/// Any transport, behind one type, so that each stack of layers needs no connection code of its own.
pub(in crate::tokio) struct Peekable {
    transport: Box<dyn Transport>,
    peeked: Vec<u8>,
}

impl Peekable {
    pub fn new(transport: impl Transport) -> Self {
        Self { transport: Box::new(transport), peeked: Vec::new() }
    }

    /// Waits for the next `len` bytes, and leaves them to be read.
    pub async fn peek(&mut self, len: usize) -> io::Result<&[u8]> {
        let known = self.peeked.len();
        if known < len {
            let mut more = vec![0; len - known];
            self.transport.read_exact(&mut more).await?;
            self.peeked.extend(more);
        }
        Ok(&self.peeked[..len])
    }

    /// Waits for up to `most` further bytes, and leaves them to be read.
    pub async fn peek_more(&mut self, most: usize) -> io::Result<()> {
        let mut limited = (&mut self.transport).take(most as u64);
        if limited.read_buf(&mut self.peeked).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }

    pub fn peeked(&self) -> &[u8] {
        &self.peeked
    }

    /// Drops the bytes that were peeked at.
    pub fn consume(&mut self) {
        self.peeked = Vec::new();
    }
}

impl AsyncRead for Peekable {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.peeked.is_empty() {
            return Pin::new(&mut self.transport).poll_read(context, buffer);
        }
        let count = self.peeked.len().min(buffer.remaining());
        buffer.put_slice(self.peeked.drain(..count).as_slice());
        if self.peeked.is_empty() {
            self.consume();
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Peekable {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.transport).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.transport).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.transport).poll_shutdown(context)
    }
}
