//! Connections whose requests run on other nodes: the hook at the gateway, and the peers there.

use std::net::SocketAddr;
use std::sync::Arc;

use super::Peer;
use super::claims::{UnstartedEntityCall, UnstartedRoute};
use super::endpoint::{Endpoint, now};
use super::remote::Remote;
use super::stats::Counters;
use crate::connection::{Code, Event, Hello, Request, Role, Session, Settings, Status};

/// What keeping one request takes beside its body.
const REQUEST_BYTES: usize = 128;

/// Takes a server's requests in place of its router.
#[derive(Clone)]
pub(crate) struct Relay {
    /// It is added to each connection's id, so that no other gateway's has the same.
    pub first_id: u64,
    /// It may be called with the connection's lock held.
    pub tell: Arc<dyn Fn(Relayed) + Send + Sync>,
}

/// Each claim holds the client's later requests back, until it is dropped.
pub(crate) enum Relayed {
    /// It has passed the guards.
    Request(Peer, Request, UnstartedEntityCall),
    Resume(Peer, Vec<u8>, UnstartedRoute),
    /// Something about a call or a stream of the client with this id, or to it.
    Event(u64, Event),
    Finished(u64),
}

/// A client whose socket is at a gateway.
pub(crate) struct RelayedClient {
    pub id: u64,
    pub hello: Hello,
    pub address: Option<SocketAddr>,
    pub identity: Option<String>,
}

impl Relay {
    pub(super) fn pass_request(&self, endpoint: &Arc<Endpoint>, request: Request) {
        let claim = UnstartedEntityCall::new(endpoint, REQUEST_BYTES + request.body.len());
        (self.tell)(Relayed::Request(Peer::new(endpoint.clone()), request, claim));
    }

    pub(super) fn pass_event(&self, endpoint: &Endpoint, event: &Event) {
        if let Event::Item { .. }
        | Event::Answered { .. }
        | Event::Credit { .. }
        | Event::Cancelled { .. } = event
        {
            (self.tell)(Relayed::Event(endpoint.id, event.clone()));
        }
    }
}

impl Endpoint {
    /// Says whether the gateway has work of the client's, which a shutdown then waits for.
    pub(crate) fn note_relayed_work(&self, has_any: bool) {
        let had_any = std::mem::replace(&mut self.lock().has_relayed_work, has_any);
        if had_any && !has_any {
            self.update(|_| ());
        }
    }
}

impl Peer {
    /// Stands for a connection that has ended on another node.
    pub(crate) fn ended(identity: Option<String>) -> Self {
        let reason = Status::new(Code::CONNECTION_LOST, "the connection has ended");
        let session = Session::ended(identity, reason, now());
        let settings = Settings::default();
        let endpoint = Endpoint::new(session, Role::Client, None, &settings, Counters::default());
        endpoint.hello.get_or_init(Hello::default);
        Self::new(endpoint)
    }
}

impl<End: Remote> Peer<End> {
    /// Whether each request that its session has received has run, or has begun to wait for something.
    pub(crate) fn has_started_all(&self) -> bool {
        let state = self.endpoint.lock();
        state.session.has_started_all()
            && state.unstarted_entity_calls == 0
            && state.unstarted_routes == 0
    }
}
