//! A connection's task: it moves bytes between the transport and the session.

use std::future::poll_fn;
use std::mem::MaybeUninit;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{io, mem};

use tokio::io::{AsyncWriteExt, ReadBuf};
use tokio::time::{Sleep, sleep_until, timeout};

use super::dispatch::Dispatcher;
use super::endpoint::{Caller, Endpoint, Progress, State, now, shutting_down, task_stopped};
use super::remote::Remote;
use super::{Peer, Router, Transport};
use crate::connection::Event;

/// On the stack for each read, so that an idle connection holds no buffer.
const READ_BYTES: usize = 16 << 10;

/// How long a closed connection tries to deliver its last bytes.
const LINGER: Duration = Duration::from_secs(2);

/// How often the task goes round before it lets others run.
const TURNS: usize = 32;

pub(super) type OnConnect<End> = Arc<dyn Fn(Peer<End>) + Send + Sync>;

pub(super) struct Driver<End: Remote, T> {
    transport: T,
    endpoint: Arc<Endpoint>,
    dispatcher: Dispatcher<End>,
    on_connect: Option<OnConnect<End>>,
    /// Output taken from the session, and how much of it the transport has.
    writing: Vec<u8>,
    written: usize,
    is_flushed: bool,
    is_draining: bool,
}

impl<End: Remote, T: Transport> Driver<End, T> {
    pub fn new(
        transport: T,
        endpoint: Arc<Endpoint>,
        router: Arc<Router<End>>,
        on_connect: Option<OnConnect<End>>,
    ) -> Self {
        let dispatcher = Dispatcher::new(router, endpoint.clone());
        Self {
            transport,
            endpoint,
            dispatcher,
            on_connect,
            writing: Vec::new(),
            written: 0,
            is_flushed: true,
            is_draining: false,
        }
    }

    /// Runs the connection to its end. Once `drain` is ready it takes no more
    /// requests, and closes when those that it has are done.
    pub async fn run(mut self, drain: impl Future<Output = ()>) {
        let (mut drain, mut timer) =
            (pin!(drain), pin!(sleep_until(self.endpoint.lock().session.deadline().into())));
        poll_fn(|context| {
            self.is_draining = self.is_draining || drain.as_mut().poll(context).is_ready();
            self.poll_open(timer.as_mut(), context)
        })
        .await;
        // Sends that had arrived are still handled.
        poll_fn(|context| {
            self.dispatcher.run(context);
            if self.dispatcher.is_idle() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        let _ = timeout(LINGER, self.linger()).await;
    }

    fn poll_open(&mut self, mut timer: Pin<&mut Sleep>, context: &mut Context<'_>) -> Poll<()> {
        for _ in 0..TURNS {
            self.endpoint.lock().driver = None;
            let mut is_busy = self.read(context);
            is_busy |= self.deliver_events();
            is_busy |= self.dispatcher.run(context);
            is_busy |= self.write(context);

            let mut state = self.endpoint.lock();
            if self.is_draining && state.session.drain() && self.dispatcher.is_idle() {
                state.session.close(shutting_down());
            }
            if state.session.closed().is_some() {
                drop(state);
                self.deliver_events();
                return Poll::Ready(());
            }
            // A timer that fires early costs one turn, and resetting it for every call would cost more.
            let deadline = state.session.deadline().into();
            if timer.is_elapsed() || deadline < timer.deadline() {
                timer.as_mut().reset(deadline);
            }
            is_busy |=
                state.session.has_events() || state.session.has_output() && self.writing.is_empty();
            if !is_busy && timer.as_mut().poll(context).is_pending() {
                state.driver = Some(context.waker().clone());
                return Poll::Pending;
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }

    fn read(&mut self, context: &mut Context<'_>) -> bool {
        if !self.endpoint.lock().session.wants_input() {
            return false;
        }
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut buffer = ReadBuf::uninit(&mut space);
        let Poll::Ready(result) = Pin::new(&mut self.transport).poll_read(context, &mut buffer)
        else {
            return false;
        };
        let session = &mut self.endpoint.lock().session;
        match (result, buffer.filled()) {
            (Err(error), _) => session.lose(&error.to_string()),
            (Ok(()), []) => session.lose("the peer hung up"),
            (Ok(()), bytes) => session.receive(bytes, now()),
        }
        true
    }

    /// Says whether there were any.
    fn deliver_events(&mut self) -> bool {
        let (now, mut has_any) = (now(), false);
        let mut state = self.endpoint.lock();
        while let Some(event) = state.session.poll(now) {
            has_any = true;
            if event != Event::Ready {
                deliver(&self.endpoint, &mut state, event);
                continue;
            }
            self.endpoint.hello.get_or_init(|| state.session.hello().clone());
            drop(state);
            self.on_connect
                .iter()
                .for_each(|on_connect| on_connect(Peer::new(self.endpoint.clone())));
            self.endpoint.changed.notify_waiters();
            state = self.endpoint.lock();
        }
        has_any
    }

    /// Says whether the transport has failed.
    fn write(&mut self, context: &mut Context<'_>) -> bool {
        let Poll::Ready(Err(error)) = self.poll_write(context) else { return false };
        // The peer may have said why before it went, so reading goes on to its own end.
        tracing::debug!(peer = self.endpoint.id, %error, "a write failed");
        (self.writing, self.written, self.is_flushed) = (Vec::new(), 0, true);
        if !self.read(context) {
            self.endpoint.lock().session.lose(&error.to_string());
        }
        true
    }

    fn poll_write(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.writing.is_empty() {
            self.endpoint.lock().session.take_output(&mut self.writing);
            if !self.writing.is_empty() {
                self.endpoint.changed.notify_waiters();
            }
        }
        while self.written < self.writing.len() {
            self.is_flushed = false;
            match ready!(
                Pin::new(&mut self.transport).poll_write(context, &self.writing[self.written..])
            )? {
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

    /// Closing a socket with unread bytes resets it, and the peer could miss why. So we read to its end.
    async fn linger(&mut self) -> io::Result<()> {
        self.endpoint.lock().session.take_output(&mut self.writing);
        self.transport.write_all(&self.writing[self.written..]).await?;
        self.transport.shutdown().await?;
        tokio::io::copy(&mut self.transport, &mut tokio::io::sink()).await.map(drop)
    }
}

fn deliver(endpoint: &Endpoint, state: &mut State, event: Event) {
    // A failed send means that the caller has just gone, and is about to cancel.
    match event {
        Event::Item { id, body } => {
            if let Some(Caller::Stream(items)) = state.callers.get(&id) {
                let _ = items.send(Progress::Item(body));
            }
        }
        Event::Answered { id, answer } => match state.callers.remove(&id) {
            Some(Caller::Call(caller)) => drop(caller.send(answer)),
            Some(Caller::Stream(items)) => drop(items.send(Progress::End(answer))),
            None => {}
        },
        Event::Credit { .. } => endpoint.changed.notify_waiters(),
        Event::Cancelled { id } => {
            state.handlers.remove(&id).iter().for_each(|task| task.abort());
            endpoint.changed.notify_waiters();
        }
        Event::Stopped { route_id, code } => {
            tracing::debug!(peer = endpoint.id, route_id, ?code, "a guard stopped a request");
            endpoint.counters.request(code);
        }
        Event::Descriptor(bytes) => state.descriptor = Some(bytes),
        Event::Closed(reason) => {
            tracing::debug!(peer = endpoint.id, %reason, "a connection ended");
            endpoint.counters.connection(reason.code());
            mem::take(&mut state.handlers).values().for_each(|task| task.abort());
            endpoint.changed.notify_waiters();
        }
        Event::Ready => {}
    }
}

/// Also when the task is dropped or panics, nobody is left waiting.
impl<End: Remote, T> Drop for Driver<End, T> {
    fn drop(&mut self) {
        let mut state = self.endpoint.lock();
        state.session.close(task_stopped());
        while let Some(event) = state.session.poll(now()) {
            deliver(&self.endpoint, &mut state, event);
        }
        // A `Peer` may be kept for long after, and its buffers should not be.
        state.session.take_output(&mut Vec::new());
        state.driver = None;
        self.endpoint
            .end
            .get_or_init(|| state.session.closed().cloned().unwrap_or_else(task_stopped));
        self.endpoint.changed.notify_waiters();
    }
}
