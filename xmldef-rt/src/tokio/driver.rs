//! A connection's task: it reads, dispatches and writes in turn, from the handshake to the farewell.

use std::future::poll_fn;
use std::mem;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::time::{Sleep, sleep_until, timeout};

use super::dispatch::{Dispatcher, TIME_SLICE};
use super::endpoint::{Caller, Endpoint, Progress, State, now, shutting_down, task_stopped};
use super::remote::Remote;
use super::socket::Socket;
use super::throttle::{Cost, Verdict};
use super::{Peer, Router, Transport};
use crate::connection::{Event, Role, Status};

/// How often the task goes round before it lets others run.
const TURNS: usize = 32;

/// A client that is throttled is still read this often, so that its pings and its end are noticed.
const THROTTLED_READS: Duration = Duration::from_millis(50);

/// How long the news of a disconnect waits for one handler of the peer's last sends.
const HANDLER_PATIENCE: Duration = Duration::from_secs(10);

/// How long it waits for the next of them to start, behind a throttle or a world.
const START_PATIENCE: Duration = Duration::from_secs(60);

/// How long those sends, and the last bytes of a slow reader, get in all.
const MAX_AFTERLIFE: Duration = Duration::from_secs(300);

pub(super) type OnResume<End> = Arc<dyn Fn(&[u8], Peer<End>) -> bool + Send + Sync>;
pub(super) type OnConnect<End> = Arc<dyn Fn(Peer<End>) + Send + Sync>;
pub(super) type OnRefused = Arc<dyn Fn(u32, Status) + Send + Sync>;

pub(super) struct Driver<End: Remote> {
    dispatcher: Dispatcher<End>,
    pub on_resume: Option<OnResume<End>>,
    pub on_connect: Option<OnConnect<End>>,
    pub on_refused: Option<OnRefused>,
    /// Set while a client is throttled.
    next_read: Option<Instant>,
    is_draining: bool,
}

impl<End: Remote> Driver<End> {
    pub fn new(endpoint: Arc<Endpoint>, router: Arc<Router<End>>) -> Self {
        Self {
            dispatcher: Dispatcher::new(router, endpoint),
            on_resume: None,
            on_connect: None,
            on_refused: None,
            next_read: None,
            is_draining: false,
        }
    }

    fn endpoint(&self) -> &Arc<Endpoint> {
        &self.dispatcher.endpoint
    }

    /// Runs the connection to its end. Once `drain` is ready it takes no more
    /// requests, and closes when those that it has are done.
    pub async fn run(mut self, transport: impl Transport, drain: impl Future<Output = ()>) {
        let mut socket = Socket::new(transport);
        let mut drain = pin!(drain);
        let mut timer = pin!(sleep_until(self.endpoint().lock().session.deadline().into()));
        poll_fn(|context| {
            self.is_draining = self.is_draining || drain.as_mut().poll(context).is_ready();
            self.poll_open(&mut socket, timer.as_mut(), context)
        })
        .await;
        // Boxed, so that an open connection's task stays small.
        Box::pin(self.wind_up(socket, timer)).await;
    }

    /// Sends that had arrived are still handled, but one that hangs holds up nothing else for long.
    async fn wind_up(&mut self, socket: Socket<impl Transport>, mut timer: Pin<&mut Sleep>) {
        let endpoint = self.endpoint().clone();
        let router = self.dispatcher.router.clone();
        let last_bytes = timeout(MAX_AFTERLIFE, socket.close(&endpoint, End::ROLE));
        let farewell = async {
            let are_handled = self.handle_last_sends(timer.as_mut()).await;
            endpoint.finish();
            if endpoint.lock().is_admitted {
                let reason = endpoint.lock().reason();
                router.tell_disconnect(Peer::new(endpoint.clone()), reason).await;
            }
            are_handled
        };
        let (are_handled, _) = tokio::join!(farewell, last_bytes);
        end(&endpoint);
        let last_sends = poll_fn(|context| self.poll_closed(timer.as_mut(), context));
        if !are_handled && timeout(MAX_AFTERLIFE, last_sends).await.is_err() {
            tracing::error!(peer = endpoint.id, "a send's handler hung, and is dropped");
        }
    }

    /// Waits for as long as they make progress, and says whether all were handled.
    async fn handle_last_sends(&mut self, mut timer: Pin<&mut Sleep>) -> bool {
        let entered = now();
        let mut patience = pin!(sleep_until((entered + MAX_AFTERLIFE).into()));
        poll_fn(|context| {
            if self.poll_closed(timer.as_mut(), context).is_ready() {
                return Poll::Ready(true);
            }
            let wait = if self.dispatcher.is_in_send() { HANDLER_PATIENCE } else { START_PATIENCE };
            let stalls_at = self.dispatcher.last_start.max(entered) + wait;
            patience.as_mut().reset(stalls_at.min(entered + MAX_AFTERLIFE).into());
            patience.as_mut().poll(context).map(|()| false)
        })
        .await
    }

    fn poll_open(
        &mut self,
        socket: &mut Socket<impl Transport>,
        mut timer: Pin<&mut Sleep>,
        context: &mut Context<'_>,
    ) -> Poll<()> {
        let entered = now();
        let mut time = entered;
        for _ in 0..TURNS {
            let has_read = self.may_read(time) && socket.read(self.endpoint(), context, time);
            let mut is_busy = self.deliver_events(context, time) || has_read;
            if has_read && End::ROLE == Role::Client {
                let start = mem::replace(&mut time, now());
                self.endpoint().charge(Cost { time: time - start, fan_out: 0 }, time);
            }
            is_busy |= self.dispatcher.run(context, time);
            is_busy |= socket.write(self.endpoint(), context, time);

            let mut state = self.endpoint().lock();
            if self.is_draining
                && state.session.drain()
                && self.dispatcher.is_idle(&state)
                && !state.has_relayed_work
            {
                state.session.close(shutting_down());
            }
            if state.session.closed().is_some() {
                drop(state);
                self.deliver_events(context, time);
                return Poll::Ready(());
            }
            is_busy |= state.is_updated || state.session.has_events();
            if state.session.has_output() && socket.is_written() {
                // One piece at a time, so that many large readers hold up nobody's small reply.
                break;
            }
            if !is_busy {
                state.session.watch_output();
                let ours = [socket.deadline(), self.dispatcher.resume_at, self.next_read];
                let deadline =
                    ours.into_iter().flatten().fold(state.session.deadline(), Instant::min);
                if sleep(timer.as_mut(), deadline, context).is_pending() {
                    state.driver = Some(context.waker().clone());
                    socket.shrink();
                    return Poll::Pending;
                }
            }
            drop(state);
            time = now();
            if time > entered + TIME_SLICE {
                break;
            }
        }
        yield_to_others(context)
    }

    fn poll_closed(&mut self, timer: Pin<&mut Sleep>, context: &mut Context<'_>) -> Poll<()> {
        self.endpoint().lock().is_updated = false;
        let has_progressed = self.dispatcher.run(context, now());
        let mut state = self.endpoint().lock();
        if self.dispatcher.is_idle(&state) {
            return Poll::Ready(());
        }
        let is_due =
            self.dispatcher.resume_at.is_some_and(|at| sleep(timer, at, context).is_ready());
        if has_progressed || state.is_updated || is_due {
            return yield_to_others(context);
        }
        state.driver = Some(context.waker().clone());
        Poll::Pending
    }

    /// Starts a turn, and says whether to read in it.
    fn may_read(&mut self, now: Instant) -> bool {
        let mut state = self.dispatcher.endpoint.lock();
        state.driver = None;
        state.is_updated = false;
        if state.verdict(now) == Verdict::Run {
            self.next_read = None;
        } else if self.next_read.is_some_and(|next_read| now < next_read) {
            return false;
        } else if self.next_read.replace(now + THROTTLED_READS).is_none() {
            self.dispatcher.endpoint.counters.throttle();
        }
        state.session.wants_input()
    }

    /// Deals with the session's events, and says whether there were any.
    fn deliver_events(&mut self, context: &mut Context<'_>, now: Instant) -> bool {
        let mut has_any = false;
        let mut state = self.endpoint().lock();
        while let Some(event) = state.session.poll(now) {
            has_any = true;
            match event {
                Event::Ready => {
                    drop(state);
                    self.admit();
                    state = self.endpoint().lock();
                }
                Event::Refused { route_id, status } if let Some(on_refused) = &self.on_refused => {
                    drop(state);
                    on_refused(route_id, status);
                    state = self.endpoint().lock();
                }
                // An answer must not overtake the updates and pushes that came before it.
                Event::Answered { .. } | Event::Item { .. } | Event::Closed(_)
                    if state.session.first_waiting().is_some() =>
                {
                    drop(state);
                    self.dispatcher.run(context, now);
                    state = self.endpoint().lock();
                    deliver::<End>(self.endpoint(), &mut state, event);
                }
                event => deliver::<End>(self.endpoint(), &mut state, event),
            }
        }
        has_any
    }

    /// Runs the hooks of a handshake that has succeeded. No byte is written meanwhile.
    fn admit(&self) {
        let endpoint = self.endpoint();
        let mut state = endpoint.lock();
        endpoint.hello.get_or_init(|| state.session.hello().clone());
        let token = state.session.take_presented_token();
        drop(state);
        if let Some(token) = token
            && let Some(on_resume) = &self.on_resume
            && !on_resume(&token, Peer::new(endpoint.clone()))
        {
            endpoint.lock().session.refuse_resume();
            return;
        }
        endpoint.lock().is_admitted = true;
        if let Some(on_connect) = &self.on_connect {
            on_connect(Peer::new(endpoint.clone()));
        }
        endpoint.changed.notify_waiters();
    }
}

/// A timer that fires early costs one turn, and resetting it for every call would cost more.
fn sleep(mut timer: Pin<&mut Sleep>, deadline: Instant, context: &mut Context<'_>) -> Poll<()> {
    if timer.is_elapsed() || deadline < timer.deadline().into_std() {
        timer.as_mut().reset(deadline.into());
    }
    timer.poll(context)
}

/// Waking ourselves would not do: tokio then looks for others' bytes only once in many turns.
fn yield_to_others(context: &mut Context<'_>) -> Poll<()> {
    let _ = pin!(tokio::task::yield_now()).poll(context);
    Poll::Pending
}

fn deliver<End: Remote>(endpoint: &Endpoint, state: &mut State, event: Event) {
    #[cfg(feature = "cluster")]
    if let Some(relay) = &endpoint.relay {
        relay.pass_event(endpoint, &event);
    }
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
            if let Some(task) = state.handlers.remove(&id) {
                task.abort();
            }
            endpoint.changed.notify_waiters();
        }
        Event::Stopped { route_id, code } => {
            tracing::debug!(peer = endpoint.id, route_id, ?code, "a guard stopped a request");
            endpoint.counters.request(code);
        }
        // A client has no say in what a server logs.
        Event::Refused { .. } if End::ROLE == Role::Client => {}
        Event::Refused { route_id, status } => {
            tracing::warn!(peer = endpoint.id, route_id, %status, "a send was refused");
        }
        Event::Descriptor(bytes) => state.descriptor = Some(bytes),
        Event::Closed(reason) => {
            tracing::debug!(peer = endpoint.id, %reason, "a connection ended");
            endpoint.counters.connection(reason.code());
            for task in mem::take(&mut state.handlers).values() {
                task.abort();
            }
            endpoint.changed.notify_waiters();
        }
        Event::Ready => {}
    }
}

/// Tells those who wait for the end of the connection.
fn end(endpoint: &Endpoint) {
    let mut state = endpoint.lock();
    state.session.discard_output();
    endpoint.end.get_or_init(|| state.reason());
    endpoint.changed.notify_waiters();
}

/// Also when the task is dropped or panics, nobody is left waiting.
impl<End: Remote> Drop for Driver<End> {
    fn drop(&mut self) {
        let mut state = self.endpoint().lock();
        state.session.close(task_stopped());
        while let Some(event) = state.session.poll(now()) {
            deliver::<End>(self.endpoint(), &mut state, event);
        }
        // A `Peer` may be kept for long after, and its buffers should not be.
        state.session.clear();
        state.driver = None;
        drop(state);
        self.endpoint().finish();
        end(self.endpoint());
    }
}
