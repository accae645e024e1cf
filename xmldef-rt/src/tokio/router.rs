//! Which handler serves which route.

use std::collections::BTreeMap;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use bytes::Bytes;

use super::body::decode_request;
use super::remote::{self, Remote, Sends};
use super::stream::RawItems;
use super::{ItemSender, Peer};
use crate::base::Limits;
use crate::connection::contract::RouteTerms;
use crate::connection::{Code, Contract, Failure, Role, Status};
use crate::message::Message;
use crate::message::route::{Body, CallRoute, Route, SendRoute, StreamRoute};

/// A request that has passed the session's guards.
pub(crate) struct Request<End: Remote = remote::Client> {
    pub peer: Peer<End>,
    pub body: Bytes,
    /// Only a stream has them.
    pub items: Option<RawItems>,
    /// For decoding the body, with no more memory than the peer has left.
    pub limits: Limits,
}

pub(crate) type Outcome = crate::connection::Answer<Vec<u8>>;

pub(crate) type Running = Pin<Box<dyn Future<Output = Outcome> + Send>>;

/// A handler's future, and the bytes of heap that its decoded request takes.
pub(crate) struct Started {
    pub running: Running,
    pub memory: usize,
}

impl Started {
    /// A request that has its outcome already.
    pub fn ended(outcome: Outcome) -> Self {
        Self { running: Box::pin(std::future::ready(outcome)), memory: 0 }
    }
}

type Handler<End> = Arc<dyn Fn(Request<End>) -> Started + Send + Sync>;

type OnDisconnect<End> = Arc<dyn Fn(Peer<End>, Status) -> Farewell + Send + Sync>;

type Farewell = Pin<Box<dyn Future<Output = ()> + Send>>;

/// The handlers for what an `End` sends: by default a server's, for its clients.
///
/// The generated `handlers` module makes one from a trait, in which a missing
/// handler does not compile. Closures serve single routes:
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use protocol::{chat::Receipt, routes};
/// use xmldef_rt::tokio::Router;
///
/// let router: Router = Router::new().on_call(routes::ChatSay, |_peer, _say| async { Ok(Receipt::default()) });
/// assert!(router.handles(routes::CHAT_SAY));
/// ```
#[must_use]
pub struct Router<End: Remote = remote::Client> {
    /// More than one for a route is a fault, which start-up reports.
    handlers: BTreeMap<u32, Vec<Handler<End>>>,
    /// What the handlers want to know of each peer's end.
    farewells: Vec<OnDisconnect<End>>,
}

/// Every route that has no handler, or more than one.
#[derive(Clone, PartialEq, Eq)]
pub struct RouterError(Vec<String>);

impl<End: Remote> Router<End> {
    /// A router with no handlers.
    pub fn new() -> Self {
        Self { handlers: BTreeMap::new(), farewells: Vec::new() }
    }

    /// Handles a `send`. The peer's next request starts when this one has finished.
    pub fn on_send<R: SendRoute, F>(
        self,
        _route: R,
        handler: impl Fn(Peer<End>, R::Request) -> F + Send + Sync + 'static,
    ) -> Self
    where
        End: Sends<R>,
        F: Future<Output = ()> + Send + 'static,
    {
        self.typed::<R, _>(move |peer, request, _| {
            let running = handler(peer, request);
            async move {
                running.await;
                Outcome::Done(Vec::new())
            }
        })
    }

    /// Handles a `call`. Its future is dropped if the caller cancels, times out or disconnects.
    pub fn on_call<R: CallRoute, F>(
        self,
        _route: R,
        handler: impl Fn(Peer<End>, R::Request) -> F + Send + Sync + 'static,
    ) -> Self
    where
        End: Sends<R>,
        F: Future<Output = Result<R::Response, Failure<R::Error>>> + Send + 'static,
    {
        self.typed::<R, _>(move |peer, request, _| {
            let running = handler(peer, request);
            async move { outcome(running.await.map(|response| response.encode_to_vec())) }
        })
    }

    /// Handles a `stream`. Its future is dropped as a call's is.
    pub fn on_stream<R: StreamRoute, F>(
        self,
        _route: R,
        handler: impl Fn(Peer<End>, R::Request, ItemSender<R::Item>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        End: Sends<R>,
        F: Future<Output = Result<(), Failure<R::Error>>> + Send + 'static,
    {
        self.typed::<R, _>(move |peer, request, items| {
            let running = items.map(|items| handler(peer, request, ItemSender::new(items)));
            async move {
                match running {
                    Some(running) => outcome(running.await.map(|()| Vec::new())),
                    None => Outcome::Status(Status::new(
                        Code::UNIMPLEMENTED,
                        "the handler is of another schema",
                    )),
                }
            }
        })
    }

    /// A router with the handlers of both this one and `other`.
    pub fn merge(mut self, other: Self) -> Self {
        for (route_id, handlers) in other.handlers {
            self.handlers.entry(route_id).or_default().extend(handlers);
        }
        self.farewells.extend(other.farewells);
        self
    }

    /// Whether the router has a handler for this route.
    pub fn handles(&self, route_id: u32) -> bool {
        self.handlers.contains_key(&route_id)
    }

    /// Adds a handler that decodes and validates for itself.
    pub(crate) fn raw(
        mut self,
        route_id: u32,
        handler: impl Fn(Request<End>) -> Started + Send + Sync + 'static,
    ) -> Self {
        self.handlers.entry(route_id).or_default().push(Arc::new(handler));
        self
    }

    /// Handles a route by its id with a `handler` that never waits and has no response, for the CLI.
    #[doc(hidden)]
    pub fn on_raw(
        self,
        route_id: u32,
        handler: impl Fn(&[u8]) -> Result<(), Status> + Send + Sync + 'static,
    ) -> Self {
        self.raw(route_id, move |request| match handler(&request.body) {
            Ok(()) => Started::ended(Outcome::Done(Vec::new())),
            Err(status) => Started::ended(Outcome::Status(status)),
        })
    }

    /// Adds a hook that runs once for each peer, when its connection has ended.
    #[cfg(feature = "lua")]
    pub(crate) fn on_disconnect(
        mut self,
        hook: impl Fn(Peer<End>, Status) -> Farewell + Send + Sync + 'static,
    ) -> Self {
        self.farewells.push(Arc::new(hook));
        self
    }

    pub(super) async fn tell_disconnect(&self, peer: Peer<End>, reason: Status) {
        for hook in &self.farewells {
            hook(peer.clone(), reason.clone()).await;
        }
    }

    fn typed<R: Route, F>(
        self,
        handler: impl Fn(Peer<End>, R::Request, Option<RawItems>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        self.raw(R::ID, move |Request { peer, body, items, limits }| {
            match decode_request::<End, _>(&body, limits, peer.limits()) {
                Ok((request, memory)) => {
                    Started { running: Box::pin(handler(peer, request, items)), memory }
                }
                Err(status) => Started::ended(Outcome::Status(status)),
            }
        })
    }

    pub(super) fn start(&self, route_id: u32, request: Request<End>) -> Started {
        if let Some(handler) = self.handlers.get(&route_id).and_then(|handlers| handlers.first()) {
            return handler(request);
        }
        let reason = format!("the route {route_id:#x} has no handler here");
        Started::ended(Outcome::Status(Status::new(Code::UNIMPLEMENTED, reason)))
    }

    /// A server must handle all that its clients may send. A client may ignore
    /// some pushes, and each of several servers serves only its own routes.
    pub(super) fn check(&self, contract: &Contract) -> Result<(), RouterError> {
        let is_inbound = |route: &RouteTerms| End::ROLE.may_send(route.direction);
        let mut faults = Vec::new();
        for route in contract.0.routes.iter().filter(|route| is_inbound(route)) {
            match self.handlers.get(&route.id).map_or(0, Vec::len) {
                0 if End::ROLE == Role::Client => {
                    faults.push(format!("`{}` has no handler", route.full_name))
                }
                0 | 1 => {}
                count => faults.push(format!("`{}` has {count} handlers", route.full_name)),
            }
        }
        let strays =
            self.handlers.keys().filter(|id| !contract.0.route(**id).is_some_and(is_inbound));
        faults.extend(strays.map(|id| {
            format!("the route {id:#x} has a handler, but is no inbound route of this schema")
        }));
        if faults.is_empty() { Ok(()) } else { Err(RouterError(faults)) }
    }
}

fn outcome<E: Body>(result: Result<Vec<u8>, Failure<E>>) -> Outcome {
    match result {
        Ok(body) => Outcome::Done(body),
        Err(Failure::Declared(error)) => Outcome::Failed(error.encode_body()),
        Err(Failure::Status(status)) => Outcome::Status(status),
    }
}

impl<End: Remote> Clone for Router<End> {
    fn clone(&self) -> Self {
        Self { handlers: self.handlers.clone(), farewells: self.farewells.clone() }
    }
}

impl<End: Remote> Default for Router<End> {
    fn default() -> Self {
        Self::new()
    }
}

impl<End: Remote> fmt::Debug for Router<End> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.handlers.keys()).finish()
    }
}

impl fmt::Display for RouterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "each inbound route needs exactly one handler, but:\n  {}", self.0.join("\n  "))
    }
}

/// As `Display`, so that it reads well when `main` returns it.
impl fmt::Debug for RouterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for RouterError {}
