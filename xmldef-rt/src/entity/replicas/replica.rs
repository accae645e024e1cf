//! A client's copy of one entity or component.

use std::ops::Deref;

use super::{HeldEntity, Replicas};
use crate::entity::definition::{Definition, Exposed, Method};
use crate::entity::ids::{EntityId, Ref, Slot};
use crate::entity::pose::Pose;
use crate::entity::record::Put;
use crate::entity::schema::Address;
use crate::entity::side::sealed::Position;
use crate::entity::values::Values;
use crate::message::Member;

/// An entity or a component of which clients have copies. Only generated code implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` has no client part")]
pub trait Replicated: Definition {
    /// `ClientProperties`.
    type Properties: Values;
    /// `dyn ClientBehaviour`.
    type Behaviour: ?Sized + Send;
    /// `ClientCall`.
    type Call: Member;

    #[doc(hidden)]
    fn notify(behaviour: &mut Self::Behaviour, this: &Replica<'_, Self>, event: ReplicaEvent);
    #[doc(hidden)]
    fn call(behaviour: &mut Self::Behaviour, this: &Replica<'_, Self>, call: Self::Call);
}

/// Which hook of a client's behaviour to call.
#[derive(Clone, Copy)]
pub enum ReplicaEvent {
    /// `entered`.
    Entered,
    /// `left`.
    Left,
    /// `moved`.
    Moved,
    /// `changed`, for the property at this position.
    Changed(usize),
}

/// A client's copy of an entity or a component. It derefs to the `ClientProperties`.
///
/// A property that this client may not see keeps its default.
pub struct Replica<'r, E: Replicated> {
    replicas: &'r Replicas,
    held: &'r HeldEntity,
    reference: Ref<E>,
    properties: &'r E::Properties,
}

impl<'r, E: Replicated> Replica<'r, E> {
    pub(super) fn new(replicas: &'r Replicas, reference: Ref<E>) -> Option<Self> {
        let held = replicas.entities.get(&reference.id)?;
        Some(Self { replicas, held, reference, properties: held.values.typed(reference.holder)? })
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

    /// Calls the exposed method whose `arguments` these are.
    ///
    /// It is `false` if the server is of a version that has no such method. If the server refuses
    /// the call, [`Replicas::on_refused`] hears of it.
    pub fn call<M: Method<E> + Exposed>(&self, arguments: M) -> bool {
        let address = Address {
            holder: self.reference.holder,
            side: M::Side::POSITION,
            position: M::POSITION,
        };
        let Some(numbering) = self.replicas.numbering(self.id()) else { return false };
        let Some(number) = numbering.exposed_numbers.get(&address) else { return false };
        let mut call = Vec::new();
        call.put_number(self.id().0 as usize);
        call.put_number(*number);
        arguments.encode(&mut call);
        self.replicas.outbox.borrow_mut().send(call);
        true
    }
}

impl<E: Replicated> Deref for Replica<'_, E> {
    type Target = E::Properties;

    fn deref(&self) -> &E::Properties {
        self.properties
    }
}
