//! Starting a peer's requests in order, and keeping one's failure from the others.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll};

use super::endpoint::Endpoint;
use super::remote::Remote;
use super::router::{Outcome, Request, Running};
use super::stream::RawItems;
use super::{Peer, Router};
use crate::connection::{self, Answer, Code, Status};
use crate::route::Kind;

pub(super) struct Dispatcher<End: Remote> {
    router: Arc<Router<End>>,
    endpoint: Arc<Endpoint>,
    /// The `send` that all later requests wait for, and its route.
    blocking: Option<(u32, Running)>,
}

impl<End: Remote> Dispatcher<End> {
    pub fn new(router: Arc<Router<End>>, endpoint: Arc<Endpoint>) -> Self {
        Self { router, endpoint, blocking: None }
    }

    pub fn is_idle(&self) -> bool {
        self.blocking.is_none()
    }

    /// Starts every request that may start, and says whether any did or ended.
    pub fn run(&mut self, context: &mut Context<'_>) -> bool {
        let mut has_progressed = false;
        loop {
            if let Some((route_id, running)) = &mut self.blocking {
                let Poll::Ready(outcome) = poll_guarded(running, context) else {
                    return has_progressed;
                };
                finish(&self.endpoint, *route_id, 0, outcome);
                (self.blocking, has_progressed) = (None, true);
            }
            let Some(request) = self.endpoint.lock().session.next_request() else {
                return has_progressed;
            };
            self.start(request, context);
            has_progressed = true;
        }
    }

    fn start(&mut self, request: connection::Request, context: &mut Context<'_>) {
        let connection::Request { id, route_id, kind, body } = request;
        let endpoint = &self.endpoint;
        let items = (kind == Kind::Stream).then(|| RawItems { endpoint: endpoint.clone(), id });
        let request = Request { peer: Peer::new(endpoint.clone()), body, items };
        let mut running =
            match catch_unwind(AssertUnwindSafe(|| self.router.start(route_id, request))) {
                Ok(running) => running,
                Err(_) => return finish(endpoint, route_id, id, panicked()),
            };
        if kind == Kind::Send {
            self.blocking = Some((route_id, running));
            return;
        }

        // The first poll is here, so calls start in order, and one that never waits needs no task.
        if let Poll::Ready(outcome) = poll_guarded(&mut running, context) {
            return finish(endpoint, route_id, id, outcome);
        }
        if kind == Kind::Stream {
            endpoint.lock().session.opened(id);
        }
        let shared = endpoint.clone();
        let task = tokio::spawn(async move {
            let outcome = poll_fn(|context| poll_guarded(&mut running, context)).await;
            finish(&shared, route_id, id, outcome);
        });
        let mut state = endpoint.lock();
        if state.session.is_in_flight(id) {
            state.handlers.insert(id, task.abort_handle());
        } else {
            drop(state);
            task.abort();
        }
    }
}

fn poll_guarded(running: &mut Running, context: &mut Context<'_>) -> Poll<Outcome> {
    catch_unwind(AssertUnwindSafe(|| running.as_mut().poll(context)))
        .unwrap_or_else(|_| Poll::Ready(panicked()))
}

/// The panic's own text may hold secrets, and the panic hook has logged it.
fn panicked() -> Outcome {
    Outcome::Status(Status::new(Code::INTERNAL, "the handler panicked"))
}

fn finish(endpoint: &Endpoint, route_id: u32, id: u64, outcome: Outcome) {
    let answer = match &outcome {
        Answer::Done(body) => Answer::Done(&body[..]),
        Answer::Failed(body) => Answer::Failed(&body[..]),
        Answer::Status(status) => {
            endpoint.counters.request(status.code());
            match status.code() {
                Code::INTERNAL => {
                    tracing::error!(peer = endpoint.id, route_id, %status, "a handler failed")
                }
                _ => tracing::debug!(peer = endpoint.id, route_id, %status, "a request failed"),
            }
            Answer::Status(status.clone())
        }
    };
    endpoint.update(|state| {
        state.handlers.remove(&id);
        state.session.answer(id, answer);
    });
}
