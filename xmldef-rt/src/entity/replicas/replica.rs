//! A client's copy of one entity or component.

use std::ops::Deref;

use super::asks::{AskError, PendingAnswer, RawAnswer, decode_answer};
use super::{HeldEntity, Replicas};
use crate::entity::definition::{Answers, Definition, Exposed, Method};
use crate::entity::ids::{EntityId, Ref, Slot};
use crate::entity::pose::Pose;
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

    /// Where to draw it: its pose [a delay](Replicas::set_interpolation_delay) behind the packets, on the
    /// line between two of them.
    ///
    /// An entry and a teleport show at once, and it stands still when updates stop. While the replicas
    /// have no [server time](Replicas::server_time), this is its [`pose`](Self::pose).
    pub fn interpolated_pose(&self) -> Pose {
        let time = self.replicas.clock.shown_time();
        time.and_then(|time| self.held.track.pose_at(time)).unwrap_or_else(|| self.pose())
    }

    /// Whether it is in another space than the client's own entity, as a party's member may be. Its pose
    /// is then of that space. `moved` is called when this changes.
    pub fn is_elsewhere(&self) -> bool {
        self.held.is_elsewhere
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
        self.replicas.send(self.id(), self.address::<M>(), None, |call| arguments.encode(call))
    }

    /// Calls a method that has a `response`, and gives `then` that, the declared error or a status.
    ///
    /// `then` runs once, later, when the replicas already show what the call did.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
    /// use game::entities::avatar::{self, base::Buy};
    /// use game::world::Order;
    /// use xmldef_rt::entity::AskError;
    ///
    /// fn buy_bread(avatar: &avatar::Client<'_>) {
    ///     avatar.ask(Buy::from(Order { item: "bread".into() }), |_replicas, answer| match answer {
    ///         Ok(receipt) => println!("it cost {}", receipt.price),
    ///         Err(AskError::Declared(refusal)) => println!("the shop says {refusal:?}"),
    ///         Err(status) => println!("{status}"),
    ///     });
    /// }
    /// ```
    pub fn ask<M: Method<E> + Exposed + Answers>(
        &self,
        arguments: M,
        then: impl FnOnce(&Replicas, Result<M::Returns, AskError<M::Error>>) + Send + 'static,
    ) {
        let callback = |replicas: &Replicas, answer: RawAnswer<'_>| {
            then(replicas, decode_answer::<M>(answer));
        };
        let method = Some(self.address::<M>());
        self.replicas.ask(self.id(), method, |call| arguments.encode(call), Box::new(callback));
    }

    /// Sends the call at once as [`ask`](Self::ask) does, and returns its answer to be awaited.
    pub fn ask_async<M: Method<E> + Exposed + Answers>(
        &self,
        arguments: M,
    ) -> PendingAnswer<M::Returns, M::Error> {
        let (sender, pending) = PendingAnswer::new();
        self.ask(arguments, move |_, answer| sender.send(answer));
        pending
    }

    fn address<M: Method<E>>(&self) -> Address {
        Address { holder: self.reference.holder, side: M::Side::POSITION, position: M::POSITION }
    }
}

impl<E: Replicated> Deref for Replica<'_, E> {
    type Target = E::Properties;

    fn deref(&self) -> &E::Properties {
        self.properties
    }
}
