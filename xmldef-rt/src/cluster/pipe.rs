//! One end of a stream of bytes between two nodes. A connection's task reads and writes it, and the
//! node's task carries the bytes over a link.

use std::io;
use std::mem;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// How many bytes may be on their way in one direction.
pub(super) const WINDOW: usize = 256 << 10;

/// The other end hears of room once there is so much.
pub(super) const ROOM_STEP: usize = 32 << 10;

/// The connection's side.
pub(super) struct Pipe(Arc<Shared>);

/// The node's side. Dropping it ends the stream, once what has arrived is read.
pub(super) struct PipeEnd(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    /// Has the node's task call [`PipeEnd::take`].
    notify: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct State {
    input: BytesMut,
    read_bytes: usize,
    output: Vec<u8>,
    unacknowledged: usize,
    is_ended: bool,
    is_shut: bool,
    is_notified: bool,
    is_watched: bool,
    task: Option<Waker>,
}

/// What a pipe has for the other end.
pub(super) struct Taken {
    pub output: Bytes,
    pub room: usize,
    /// Whether the connection will write no more.
    pub is_shut: bool,
}

pub(super) fn pipe(notify: impl Fn() + Send + Sync + 'static) -> (Pipe, PipeEnd) {
    let shared = Arc::new(Shared { state: Mutex::default(), notify: Box::new(notify) });
    (Pipe(shared.clone()), PipeEnd(shared))
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn notify(&self, state: &mut State) {
        if !mem::replace(&mut state.is_notified, true) {
            (self.notify)();
        }
    }

    fn shut(&self) {
        let mut state = self.lock();
        state.is_shut = true;
        self.notify(&mut state);
    }

    /// Changes the state, and has the connection's task look at it.
    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        if let Some(task) = state.task.take() {
            task.wake();
        }
    }
}

impl PipeEnd {
    pub fn receive(&self, bytes: &[u8]) {
        self.0.update(|state| state.input.extend_from_slice(bytes));
    }

    pub fn add_room(&self, bytes: usize) {
        self.0.update(|state| state.unacknowledged = state.unacknowledged.saturating_sub(bytes));
    }

    /// Ends the stream as dropping this does.
    pub fn end(&self) {
        self.0.update(|state| state.is_ended = true);
    }

    pub fn take(&self) -> Taken {
        let mut state = self.0.lock();
        state.is_notified = false;
        let room = if state.read_bytes >= ROOM_STEP { mem::take(&mut state.read_bytes) } else { 0 };
        Taken { output: mem::take(&mut state.output).into(), room, is_shut: state.is_shut }
    }

    pub fn is_read(&self) -> bool {
        self.0.lock().input.is_empty()
    }

    /// Says whether the node is also notified each time that the connection finds nothing to read.
    pub fn set_watched(&self, is_watched: bool) {
        self.0.lock().is_watched = is_watched;
    }
}

impl Drop for PipeEnd {
    fn drop(&mut self) {
        self.end();
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.0.shut();
    }
}

impl AsyncRead for Pipe {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let mut state = self.0.lock();
        if state.input.is_empty() && !state.is_ended {
            state.task = Some(context.waker().clone());
            if state.is_watched {
                self.0.notify(&mut state);
            }
            return Poll::Pending;
        }
        let count = state.input.len().min(buffer.remaining());
        buffer.put_slice(&state.input[..count]);
        state.input.advance(count);
        state.read_bytes += count;
        if state.read_bytes >= ROOM_STEP {
            self.0.notify(&mut state);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut state = self.0.lock();
        if state.is_ended {
            return Poll::Ready(Ok(bytes.len()));
        }
        let count = bytes.len().min(WINDOW - state.unacknowledged);
        if count == 0 {
            state.task = Some(context.waker().clone());
            return Poll::Pending;
        }
        state.output.extend_from_slice(&bytes[..count]);
        state.unacknowledged += count;
        self.0.notify(&mut state);
        Poll::Ready(Ok(count))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.0.shut();
        Poll::Ready(Ok(()))
    }
}
