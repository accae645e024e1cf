//! A client's copy of one entity or component.

use std::ops::Deref;

use super::{Held, Replicas};
use crate::entity::definition::side::sealed::Position;
use crate::entity::layout::Address;
use crate::entity::record::Put;
use crate::entity::{EntityId, Exposed, Pose, Ref, Replicated, Slot};

/// A client's copy of an entity or a component. It derefs to the `ClientProperties`.
///
/// A property that this client may not see keeps its default.
pub struct Replica<'r, E: Replicated> {
    replicas: &'r Replicas,
    held: &'r Held,
    reference: Ref<E>,
    properties: &'r E::Properties,
}

impl<'r, E: Replicated> Replica<'r, E> {
    pub(super) fn new(replicas: &'r Replicas, reference: Ref<E>) -> Option<Self> {
        let held = replicas.held.get(&reference.id)?;
        Some(Self { replicas, held, reference, properties: held.values.typed(reference.node)? })
    }

    /// The id of the entity, or of the one that holds the component.
    pub fn id(&self) -> EntityId {
        self.reference.id
    }

    /// Whether this client owns it.
    pub fn is_own(&self) -> bool {
        self.replicas.own == Some(self.id())
    }

    /// Where it was last said to be.
    pub fn pose(&self) -> Pose {
        self.held.pose.into()
    }

    /// All that this client has.
    pub fn replicas(&self) -> &'r Replicas {
        self.replicas
    }

    /// Its component in `slot`, for calls. Its properties are also a field of these.
    pub fn component<C: Replicated>(&self, slot: Slot<E, C>) -> Replica<'r, C> {
        Replica::new(self.replicas, self.reference.component(slot))
            .expect("a replica holds each component that has a client part")
    }

    /// Queues a call of the exposed method whose `arguments` these are.
    ///
    /// It is `false` if the server is of a version that has no such method.
    pub fn call<M: Exposed<Of = E>>(&self, arguments: M) -> bool {
        let address =
            Address { node: self.reference.node, side: M::Side::POSITION, position: M::POSITION };
        let number = self.replicas.numbering(self.id()).and_then(|it| it.exposed.get(&address));
        let Some(number) = number else { return false };
        let mut call = Vec::new();
        call.put_number(self.id().0 as usize);
        call.put_number(*number);
        arguments.encode(&mut call);
        self.replicas.output.borrow_mut().push(call);
        true
    }
}

impl<E: Replicated> Deref for Replica<'_, E> {
    type Target = E::Properties;

    fn deref(&self) -> &E::Properties {
        self.properties
    }
}
