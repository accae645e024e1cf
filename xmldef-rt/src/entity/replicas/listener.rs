//! The game's client behaviours, behind one type.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::FxHashMap;

use super::{RefusedCall, Replica, ReplicaEvent, Replicas, Replicated};
use crate::base::error::Located;
use crate::codec::Decoded;
use crate::entity::ids::{EntityId, Ref};
use crate::entity::schema::Address;
use crate::entity::values::Holder;
use crate::message::member::Variants;

type Maker = Box<dyn Fn() -> Box<dyn Listener> + Send>;

pub(super) struct Listeners {
    /// By entity type.
    pub makers: Vec<Option<Maker>>,
    /// By entity and holder.
    live: FxHashMap<EntityId, Vec<Option<Box<dyn Listener>>>>,
    on_refused: Option<Box<dyn FnMut(RefusedCall) + Send>>,
}

impl Listeners {
    pub fn new(types: usize) -> Self {
        let makers = (0..types).map(|_| None).collect();
        Self { makers, live: FxHashMap::default(), on_refused: None }
    }
}

pub(super) trait Listener: Send {
    fn tell(&mut self, replicas: &Replicas, id: EntityId, holder: Holder, event: ReplicaEvent);

    fn call(
        &mut self,
        replicas: &Replicas,
        id: EntityId,
        method: Address,
        arguments: &[u8],
    ) -> Decoded;
}

struct Typed<E: Replicated>(Box<E::Behaviour>);

impl<E: Replicated> Listener for Typed<E> {
    fn tell(&mut self, replicas: &Replicas, id: EntityId, holder: Holder, event: ReplicaEvent) {
        if let Some(this) = Replica::new(replicas, Ref::new(id, holder)) {
            guarded(|| E::notify(&mut self.0, &this, event));
        }
    }

    fn call(
        &mut self,
        replicas: &Replicas,
        id: EntityId,
        method: Address,
        arguments: &[u8],
    ) -> Decoded {
        let call = E::Call::read(method.position, arguments);
        let call = call.map_err(|error| error.within(E::Call::OWNER))?;
        if let Some(this) = Replica::new(replicas, Ref::new(id, method.holder)) {
            guarded(|| E::call(&mut self.0, &this, call));
        }
        Ok(())
    }
}

/// A panic must not lose the rest of the packet, on which all later ones build.
pub(super) fn guarded<T>(callback: impl FnOnce() -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(callback));
    outcome.inspect_err(|_| tracing::error!("a client's behaviour panicked")).ok()
}

impl Replicas {
    /// Gives each `E` that enters from now on a behaviour of its own. Calls to one with none are dropped.
    pub fn behaviour<E: Replicated>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.listeners.makers[E::KIND] = Some(Box::new(move || Box::new(Typed::<E>(make()))));
    }

    /// Runs `hook` for each call that the server refuses. With no hook, that is logged as a warning.
    pub fn on_refused(&mut self, hook: impl FnMut(RefusedCall) + Send + 'static) {
        self.listeners.on_refused = Some(Box::new(hook));
    }

    pub(super) fn tell_refusal(&mut self, refused: RefusedCall) {
        match &mut self.listeners.on_refused {
            Some(hook) => _ = guarded(|| hook(refused)),
            None => tracing::warn!("{refused}"),
        }
    }

    pub(super) fn welcome(&mut self, id: EntityId) {
        let Some(numbering) = self.numbering(id) else { return };
        let holders = self.model.types[numbering.kind].holders.iter();
        let listeners = holders.map(|holder| guarded(self.listeners.makers[holder.kind].as_ref()?));
        let listeners = listeners.collect();
        self.listeners.live.insert(id, listeners);
        self.tell(id, None, ReplicaEvent::Entered);
    }

    /// With no holder, the entity and its components all hear it.
    pub(super) fn tell(&mut self, id: EntityId, only: Option<Holder>, event: ReplicaEvent) {
        let mut live = mem::take(&mut self.listeners.live);
        for (holder, listener) in live.get_mut(&id).into_iter().flatten().enumerate() {
            if let Some(listener) = listener
                && only.is_none_or(|only| only == holder)
            {
                listener.tell(self, id, holder, event);
            }
        }
        self.listeners.live = live;
    }

    pub(super) fn call(&mut self, id: EntityId, method: Address, arguments: &[u8]) -> Decoded {
        let mut live = mem::take(&mut self.listeners.live);
        let outcome = match live.get_mut(&id).and_then(|holders| holders.get_mut(method.holder)) {
            Some(Some(listener)) => listener.call(self, id, method, arguments),
            _ => Ok(()),
        };
        self.listeners.live = live;
        outcome
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        self.tell(id, None, ReplicaEvent::Left);
        self.listeners.live.remove(&id);
        self.entities.remove(&id);
        if self.own == Some(id) {
            self.own = None;
        }
    }

    /// The client's own entity goes last, and then its space.
    pub(super) fn remove_all(&mut self) {
        let others = self.ids().filter(|id| Some(*id) != self.own);
        for id in Vec::from_iter(others.chain(self.own)) {
            self.remove(id);
        }
        self.forget_space();
    }
}
