//! What a request holds of its peer's connection until it is dropped: memory, or its place in the order.

use std::sync::Arc;

use super::endpoint::Endpoint;

/// How many of a client's entity calls may wait for its world.
pub(super) const MAX_UNSTARTED_ENTITY_CALLS: usize = 1024;

/// Memory that counts against a peer's budget.
pub(crate) struct Reservation {
    endpoint: Arc<Endpoint>,
    bytes: usize,
}

impl Reservation {
    pub fn new(endpoint: &Arc<Endpoint>, bytes: usize) -> Self {
        endpoint.lock().session.reserve(bytes);
        Self { endpoint: endpoint.clone(), bytes }
    }

    /// Counts `bytes` more that are held already.
    #[cfg(feature = "lua")]
    pub fn add(&mut self, bytes: usize) {
        self.endpoint.lock().session.reserve(bytes);
        self.bytes += bytes;
    }

    /// Counts `bytes` more, if the peer has room for them.
    pub fn try_add(&mut self, bytes: usize) -> bool {
        let session = &mut self.endpoint.lock().session;
        if bytes > session.room() {
            return false;
        }
        session.reserve(bytes);
        self.bytes += bytes;
        true
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.endpoint.update(|state| state.session.give_back(self.bytes));
    }
}

/// An entity call that has not run yet. The client's later routes wait for it.
#[cfg(feature = "entity")]
pub(crate) struct UnstartedEntityCall {
    endpoint: Arc<Endpoint>,
    bytes: usize,
}

#[cfg(feature = "entity")]
impl UnstartedEntityCall {
    /// `bytes` are what keeping the call takes.
    pub fn new(endpoint: &Arc<Endpoint>, bytes: usize) -> Self {
        let mut state = endpoint.lock();
        state.unstarted_entity_calls += 1;
        state.session.reserve(bytes);
        Self { endpoint: endpoint.clone(), bytes }
    }
}

#[cfg(feature = "entity")]
impl Drop for UnstartedEntityCall {
    fn drop(&mut self) {
        let mut state = self.endpoint.lock();
        state.unstarted_entity_calls -= 1;
        let was_out_of_memory = state.session.room() == 0;
        state.session.give_back(self.bytes);
        // Waking the connection's task costs more than most calls do.
        let is_awaited = was_out_of_memory || state.session.first_waiting().is_some();
        drop(state);
        if is_awaited {
            self.endpoint.update(|_| ());
        }
    }
}

/// A route whose handler starts on another thread. All the peer's later requests wait for it.
#[cfg(any(feature = "lua", feature = "node"))]
pub(crate) struct UnstartedRoute(Arc<Endpoint>);

#[cfg(any(feature = "lua", feature = "node"))]
impl UnstartedRoute {
    pub fn new(endpoint: &Arc<Endpoint>) -> Self {
        endpoint.lock().unstarted_routes += 1;
        Self(endpoint.clone())
    }
}

#[cfg(any(feature = "lua", feature = "node"))]
impl Drop for UnstartedRoute {
    fn drop(&mut self) {
        self.0.update(|state| state.unstarted_routes -= 1);
    }
}
