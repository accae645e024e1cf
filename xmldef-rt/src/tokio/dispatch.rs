//! Starting a peer's requests in order and at its own cost, and keeping one's failure from the others.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use super::claims::{MAX_UNSTARTED_ENTITY_CALLS, Reservation};
use super::endpoint::{Endpoint, State, now};
use super::remote::Remote;
use super::router::{Outcome, Request, Running, Started};
use super::spare_thread::start_request;
use super::stream::RawItems;
use super::throttle::{Cost, Verdict, count_fan_out, over_its_share};
use super::{Peer, Router};
use crate::base::Limits;
use crate::connection::{self, Answer, Code, Role, Status};
use crate::message::route::Kind;

/// How long one client's requests may keep a thread before others get it.
pub(super) const TIME_SLICE: Duration = Duration::from_millis(1);

/// Roughly what a handler that waits takes beside its request.
const HANDLER_BYTES: usize = 1 << 10;

pub(super) struct Dispatcher<End: Remote> {
    pub router: Arc<Router<End>>,
    pub endpoint: Arc<Endpoint>,
    /// The `send` that all later requests wait for.
    blocking: Option<Handler>,
    /// When the request that waits for the throttle may start.
    pub resume_at: Option<Instant>,
    /// When the latest request started.
    pub last_start: Instant,
}

/// A handler that has started and not ended.
struct Handler {
    id: u64,
    route_id: u32,
    running: Running,
    _memory: Reservation,
}

impl<End: Remote> Dispatcher<End> {
    pub fn new(router: Arc<Router<End>>, endpoint: Arc<Endpoint>) -> Self {
        Self { router, endpoint, blocking: None, resume_at: None, last_start: now() }
    }

    /// Whether the handler of a `send` has started and not ended.
    pub fn is_in_send(&self) -> bool {
        self.blocking.is_some()
    }

    /// Whether every request that has arrived has started, and every send has ended.
    pub fn is_idle(&self, state: &State) -> bool {
        self.blocking.is_none() && state.session.first_waiting().is_none()
    }

    /// Starts the requests that may start, and says whether any did or ended.
    pub fn run(&mut self, context: &mut Context<'_>, entered: Instant) -> bool {
        let mut has_progressed = false;
        let mut time = entered;
        self.resume_at = None;
        loop {
            if let Some(handler) = &mut self.blocking {
                if handler.poll(&self.endpoint, context).is_pending() {
                    return has_progressed;
                }
                self.blocking = None;
                has_progressed = true;
                time = now();
            }
            if End::ROLE == Role::Client && time > entered + TIME_SLICE {
                return true;
            }
            let Some((request, verdict, limits)) = self.next_request(time) else {
                return has_progressed;
            };
            // The gateway refuses an entity call, as only it can tell the client.
            if verdict == Verdict::Refuse && !request.is_for_entities() {
                let outcome = Outcome::Status(over_its_share());
                finish(
                    &self.endpoint,
                    request.route_id,
                    request.id,
                    outcome,
                    Cost::default(),
                    time,
                );
            } else {
                time = self.start(request, limits, context, time);
            }
            self.last_start = time;
            has_progressed = true;
        }
    }

    /// With the limits on decoding it, which leave the peer within its memory.
    fn next_request(&mut self, now: Instant) -> Option<(connection::Request, Verdict, Limits)> {
        let mut state = self.endpoint.lock();
        let verdict = state.verdict(now);
        let request = loop {
            let is_for_entities = state.session.first_waiting()?.is_for_entities();
            let most_unstarted = if is_for_entities { MAX_UNSTARTED_ENTITY_CALLS - 1 } else { 0 };
            if state.unstarted_routes > 0 || state.unstarted_entity_calls > most_unstarted {
                return None;
            }
            if let Verdict::WaitUntil(resume_at) = verdict {
                self.resume_at = Some(resume_at);
                return None;
            }
            if let Some(request) = state.session.take_first_waiting().continue_value()? {
                break request;
            }
            // There is room for more input now, and there may be an answer to write.
            state.is_updated = true;
        };
        let mut limits = self.endpoint.limits;
        if End::ROLE == Role::Client {
            limits.max_memory = limits.max_memory.min(state.session.room());
        }
        Some((request, verdict, limits))
    }

    /// Returns the time at which it has started.
    fn start(
        &mut self,
        request: connection::Request,
        limits: Limits,
        context: &mut Context<'_>,
        since: Instant,
    ) -> Instant {
        #[cfg(feature = "cluster")]
        if let Some(relay) = &self.endpoint.relay {
            relay.pass_request(&self.endpoint, request);
            return since;
        }
        let connection::Request { id, route_id, kind, body } = request;
        let endpoint = &self.endpoint;
        endpoint.counters.start_request();
        let items = (kind == Kind::Stream).then(|| RawItems { endpoint: endpoint.clone(), id });
        let len = body.len();
        let request = Request { peer: Peer::new(endpoint.clone()), body, items, limits };

        // The first poll is here, so calls start in order, and one that never waits needs no task.
        let (first_poll, fan_out) = count_fan_out(endpoint.id, || {
            let start = AssertUnwindSafe(|| {
                let mut started = self.router.start(route_id, request);
                (started.running.as_mut().poll(context), started)
            });
            start_request(len, || catch_unwind(start))
        });
        let now = now();
        let cost = Cost { time: now - since, fan_out };
        match first_poll {
            Err(_) => finish(endpoint, route_id, id, panicked(), cost, now),
            Ok((Poll::Ready(outcome), _)) => finish(endpoint, route_id, id, outcome, cost, now),
            Ok((Poll::Pending, Started { running, memory })) => {
                endpoint.charge(cost, now);
                let memory = Reservation::new(endpoint, memory + HANDLER_BYTES);
                self.keep(kind, Handler { id, route_id, running, _memory: memory });
            }
        }
        now
    }

    fn keep(&mut self, kind: Kind, mut handler: Handler) {
        if kind == Kind::Send {
            self.blocking = Some(handler);
            return;
        }
        let id = handler.id;
        if kind == Kind::Stream {
            self.endpoint.lock().session.opened(id);
        }
        let endpoint = self.endpoint.clone();
        let task = tokio::spawn(poll_fn(move |context| handler.poll(&endpoint, context)));
        let mut state = self.endpoint.lock();
        if state.session.is_in_flight(id) {
            state.handlers.insert(id, task.abort_handle());
        } else {
            drop(state);
            task.abort();
        }
    }
}

impl Handler {
    /// Answers the request when the handler ends.
    fn poll(&mut self, endpoint: &Endpoint, context: &mut Context<'_>) -> Poll<()> {
        let start = now();
        let (polled, fan_out) = count_fan_out(endpoint.id, || {
            catch_unwind(AssertUnwindSafe(|| self.running.as_mut().poll(context)))
        });
        let now = now();
        let cost = Cost { time: now - start, fan_out };
        let Poll::Ready(outcome) = polled.unwrap_or_else(|_| Poll::Ready(panicked())) else {
            endpoint.charge(cost, now);
            return Poll::Pending;
        };
        finish(endpoint, self.route_id, self.id, outcome, cost, now);
        Poll::Ready(())
    }
}

/// The panic's own text may hold secrets, and the panic hook has logged it.
fn panicked() -> Outcome {
    Outcome::Status(Status::new(Code::INTERNAL, "the handler panicked"))
}

/// A send has the `id` 0.
fn finish(endpoint: &Endpoint, route_id: u32, id: u64, outcome: Outcome, cost: Cost, now: Instant) {
    let answer = match &outcome {
        Answer::Done(body) => Answer::Done(&body[..]),
        Answer::Failed(body) => Answer::Failed(&body[..]),
        Answer::Status(status) => {
            endpoint.counters.request(status.code());
            if status.code() == Code::INTERNAL {
                tracing::error!(peer = endpoint.id, route_id, %status, "a handler failed");
            } else {
                tracing::debug!(peer = endpoint.id, route_id, %status, "a request failed");
            }
            Answer::Status(status.clone())
        }
    };
    endpoint.update(|state| {
        state.charge(cost, &endpoint.counters, now);
        state.handlers.remove(&id);
        match answer {
            Answer::Status(status) if id == 0 => state.session.refuse_send(route_id, &status),
            answer => state.session.answer(id, answer),
        }
    });
}
