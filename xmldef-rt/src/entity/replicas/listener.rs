//! The game's client behaviours, behind one type.

use std::mem;

use rustc_hash::FxHashMap;

use super::{Replica, Replicas};
use crate::codec::Decoded;
use crate::entity::definition::{News, Node};
use crate::entity::layout::Address;
use crate::entity::{EntityId, Ref, Replicated};
use crate::error::Located;
use crate::member::Variants;

type Maker = Box<dyn Fn() -> Box<dyn Listener> + Send>;

pub(super) struct Listeners {
    /// By kind.
    makers: Vec<Option<Maker>>,
    /// By entity and node.
    live: FxHashMap<EntityId, Vec<Option<Box<dyn Listener>>>>,
}

impl Listeners {
    pub fn new(kinds: usize) -> Self {
        Self { makers: (0..kinds).map(|_| None).collect(), live: FxHashMap::default() }
    }
}

trait Listener: Send {
    fn tell(&mut self, replicas: &Replicas, id: EntityId, node: Node, news: News);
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
    fn tell(&mut self, replicas: &Replicas, id: EntityId, node: Node, news: News) {
        if let Some(this) = Replica::new(replicas, Ref::new(id, node)) {
            E::notify(&mut self.0, &this, news);
        }
    }

    fn call(
        &mut self,
        replicas: &Replicas,
        id: EntityId,
        method: Address,
        arguments: &[u8],
    ) -> Decoded {
        let call =
            E::Call::read(method.position, arguments).map_err(|it| it.within(E::Call::OWNER))?;
        if let Some(this) = Replica::new(replicas, Ref::new(id, method.node)) {
            E::call(&mut self.0, &this, call);
        }
        Ok(())
    }
}

impl Replicas {
    /// Gives each `E` that enters from now on a behaviour of its own. Calls to one with none are dropped.
    pub fn behaviour<E: Replicated>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.listeners.makers[E::KIND] = Some(Box::new(move || Box::new(Typed::<E>(make()))));
    }

    pub(super) fn welcome(&mut self, id: EntityId) {
        let Some(numbering) = self.numbering(id) else { return };
        let makers = self.layouts[numbering.kind]
            .nodes
            .iter()
            .map(|(kind, _)| &self.listeners.makers[*kind]);
        let listeners = makers.map(|maker| maker.as_ref().map(|make| make())).collect();
        self.listeners.live.insert(id, listeners);
        self.tell(id, None, News::Entered);
    }

    pub(super) fn tell(&mut self, id: EntityId, only: Option<Node>, news: News) {
        let mut live = mem::take(&mut self.listeners.live);
        for (node, listener) in live.get_mut(&id).into_iter().flatten().enumerate() {
            if let Some(listener) =
                listener.as_mut().filter(|_| only.is_none_or(|only| only == node))
            {
                listener.tell(self, id, node, news);
            }
        }
        self.listeners.live = live;
    }

    pub(super) fn call(&mut self, id: EntityId, method: Address, arguments: &[u8]) -> Decoded {
        let mut live = mem::take(&mut self.listeners.live);
        let listener = live.get_mut(&id).and_then(|nodes| nodes.get_mut(method.node)?.as_mut());
        let outcome =
            listener.map_or(Ok(()), |listener| listener.call(self, id, method, arguments));
        self.listeners.live = live;
        outcome
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        self.tell(id, None, News::Left);
        self.listeners.live.remove(&id);
        self.held.remove(&id);
        self.own.take_if(|own| *own == id);
    }

    /// The client's own entity goes last.
    pub(super) fn remove_all(&mut self) {
        let others = self.ids().filter(|id| Some(*id) != self.own);
        Vec::from_iter(others.chain(self.own)).into_iter().for_each(|id| self.remove(id));
    }
}
