//! Moving bytes between a transport and a session.

use std::io;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::io::{AsyncWriteExt, ReadBuf};
use tokio::time::timeout;

use super::Transport;
use super::endpoint::Endpoint;
use crate::connection::{Code, Role};

/// On the stack for each read, so that an idle connection holds no buffer.
const READ_BYTES: usize = 16 << 10;

/// How much output is taken from the session at a time.
const WRITE_BYTES: usize = 64 << 10;

/// A larger buffer is freed when the connection is idle.
const KEPT_BYTES: usize = 8 << 10;

/// How long a closed connection waits for the peer to take more of its last bytes.
const LINGER: Duration = Duration::from_secs(2);

/// How long it waits for a server that we have left, which may be pacing our last requests.
const LINGER_FOR_SERVER: Duration = Duration::from_secs(30);

/// How long reading goes on after a write has failed.
const LAST_READS: Duration = Duration::from_secs(5);

pub(super) struct Socket<T> {
    transport: T,
    /// Output taken from the session, and how much of it the transport has.
    writing: Vec<u8>,
    written: usize,
    is_flushed: bool,
    /// Why a write has failed, and when to stop reading.
    broken: Option<(String, Instant)>,
}

impl<T: Transport> Socket<T> {
    pub fn new(transport: T) -> Self {
        Self { transport, writing: Vec::new(), written: 0, is_flushed: true, broken: None }
    }

    /// Says whether the transport had bytes, or has ended.
    pub fn read(&mut self, endpoint: &Endpoint, context: &mut Context<'_>, now: Instant) -> bool {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut buffer = ReadBuf::uninit(&mut space);
        let Poll::Ready(result) = Pin::new(&mut self.transport).poll_read(context, &mut buffer)
        else {
            return false;
        };
        endpoint.counters.receive(buffer.filled().len());
        let session = &mut endpoint.lock().session;
        match (result, buffer.filled()) {
            (Err(error), _) => session.lose(&error.to_string()),
            (Ok(()), []) => session.lose("the peer hung up"),
            (Ok(()), bytes) => session.receive(bytes, now),
        }
        true
    }

    /// Says whether the session may have more to do now.
    pub fn write(&mut self, endpoint: &Endpoint, context: &mut Context<'_>, now: Instant) -> bool {
        if let Some((cause, deadline)) = &self.broken {
            let session = &mut endpoint.lock().session;
            session.discard_output();
            if now >= *deadline {
                session.lose(cause);
            }
            return now >= *deadline;
        }
        let is_awaited = self.writing.is_empty() && self.take_output(endpoint);
        let Poll::Ready(Err(error)) = self.poll_write(context) else { return is_awaited };
        // The peer may have sent more before it went, so reading goes on to its own end.
        tracing::debug!(peer = endpoint.id, %error, "a write failed");
        self.writing = Vec::new();
        self.written = 0;
        self.broken = Some((error.to_string(), now + LAST_READS));
        true
    }

    /// Whether the transport has all that was taken from the session.
    pub fn is_written(&self) -> bool {
        self.writing.is_empty()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.broken.as_ref().map(|(_, deadline)| *deadline)
    }

    pub fn shrink(&mut self) {
        if self.writing.is_empty() && self.writing.capacity() > KEPT_BYTES {
            self.writing = Vec::new();
        }
    }

    /// Says whether there was any, and a request or a read may have waited for that room.
    fn take_output(&mut self, endpoint: &Endpoint) -> bool {
        let mut state = endpoint.lock();
        if !state.session.has_output() {
            return false;
        }
        let is_awaited = state.session.first_waiting().is_some() || !state.session.wants_input();
        state.session.take_some_output(&mut self.writing, WRITE_BYTES);
        drop(state);
        endpoint.counters.send(self.writing.len());
        endpoint.changed.notify_waiters();
        is_awaited
    }

    fn poll_write(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        while self.written < self.writing.len() {
            self.is_flushed = false;
            let rest = &self.writing[self.written..];
            match ready!(Pin::new(&mut self.transport).poll_write(context, rest))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => self.written += count,
            }
        }
        self.writing.clear();
        self.written = 0;
        if !self.is_flushed {
            ready!(Pin::new(&mut self.transport).poll_flush(context))?;
            self.is_flushed = true;
        }
        Poll::Ready(Ok(()))
    }

    /// Writes the last bytes of a session that has ended, and closes the transport.
    pub async fn close(mut self, endpoint: &Endpoint, remote: Role) -> io::Result<()> {
        let is_on_purpose = endpoint.lock().reason().code() == Code::CLOSED;
        let linger =
            if is_on_purpose && remote != Role::Client { LINGER_FOR_SERVER } else { LINGER };
        loop {
            timeout(linger, self.transport.write_all(&self.writing[self.written..])).await??;
            self.writing.clear();
            self.written = 0;
            self.take_output(endpoint);
            if self.writing.is_empty() {
                break;
            }
        }
        // Closing a socket with unread bytes resets it, and the peer could miss why. So we read to its end.
        let read_to_end = async {
            self.transport.shutdown().await?;
            tokio::io::copy(&mut self.transport, &mut tokio::io::sink()).await
        };
        timeout(linger, read_to_end).await?.map(drop)
    }
}
