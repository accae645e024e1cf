//! Replicas by position and bytes, for programs that have no generated code.

use smallvec::SmallVec;

use super::listener::{Listener, guarded};
use super::{HeldEntity, ReplicaEvent, Replicas};
use crate::codec::Decoded;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::pose::Pose;
use crate::entity::schema::{Address, EntityType};
use crate::entity::values::Holder;

/// A client's copy of an entity with its components. Positions are those of its [`EntityType`].
#[derive(Clone, Copy)]
pub struct UntypedReplica<'r> {
    replicas: &'r Replicas,
    id: EntityId,
    held: &'r HeldEntity,
    entity_type: &'r EntityType,
}

/// What an [untyped behaviour](Replicas::untyped_behaviour) of a client is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UntypedEvent<'a> {
    /// The entity has entered, and has its first values.
    Entered,
    /// The entity is about to leave.
    Left,
    /// Its pose has changed.
    Moved,
    /// The property at this position has changed.
    Changed(usize),
    /// The server has called a client method.
    Called {
        /// The method's position.
        method: usize,
        /// Its arguments, which nothing has decoded or checked yet.
        arguments: &'a [u8],
    },
}

impl Replicas {
    /// The entity with this id, whatever its type, if this client has it.
    pub fn untyped(&self, id: EntityId) -> Option<UntypedReplica<'_>> {
        let entity_type = &self.model.types[self.numbering(id)?.kind];
        Some(UntypedReplica { replicas: self, id, held: self.entities.get(&id)?, entity_type })
    }

    /// Gives each entity or component called `name` that enters from now on a behaviour of its own,
    /// in place of a [typed one](Self::behaviour).
    ///
    /// A behaviour hears of its own members only, and of the entity's entry, moves and leaving.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use xmldef_rt::entity::{Replicas, UntypedEvent, UntypedReplica};
    ///
    /// fn show(this: UntypedReplica<'_>, event: UntypedEvent<'_>) {
    ///     if let UntypedEvent::Changed(position) = event {
    ///         println!("{:?} now has {:?}", this.id(), this.get(position));
    ///     }
    /// }
    ///
    /// let mut replicas = Replicas::new(&game::entities::SCHEMA);
    /// replicas.untyped_behaviour("Avatar", || show)?;
    /// assert!(replicas.untyped_behaviour("Dragon", || show).is_err());
    /// # Ok::<(), xmldef_rt::entity::EntityError>(())
    /// ```
    pub fn untyped_behaviour<Behaviour>(
        &mut self,
        name: &str,
        make: impl Fn() -> Behaviour + Send + 'static,
    ) -> Result<(), EntityError>
    where
        Behaviour: FnMut(UntypedReplica<'_>, UntypedEvent<'_>) + Send + 'static,
    {
        let Some(kind) = self.model.position_of(name) else {
            return Err(EntityError::Unknown(format!("entity or component {name}")));
        };
        self.listeners.makers[kind] = Some(Box::new(move || Box::new(Untyped(make()))));
        Ok(())
    }
}

impl<'r> UntypedReplica<'r> {
    /// The entity's id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// The entity's type, which names its properties and methods.
    pub fn entity_type(&self) -> &'r EntityType {
        self.entity_type
    }

    /// Whether this client owns the entity.
    pub fn is_own(&self) -> bool {
        self.replicas.own == Some(self.id)
    }

    /// Where the entity was last said to be.
    pub fn pose(&self) -> Pose {
        self.held.pose.into()
    }

    /// All that this client has.
    pub fn replicas(&self) -> &'r Replicas {
        self.replicas
    }

    /// The bytes of the property at `position`, which are a message with its value as field 1.
    ///
    /// A property that this client may not see keeps its default, and one that no client sees is `None`.
    pub fn get(&self, position: usize) -> Option<Vec<u8>> {
        self.entity_type.properties.get(position)?.number?;
        self.entity_type.get(&*self.held.values, position).ok()
    }

    /// Whether the server has sent the property at `position`, as it never does another's gold.
    pub fn has_received(&self, position: usize) -> bool {
        self.held.received.contains(position)
    }

    /// Calls the exposed method at `position` with its encoded `arguments`, which the server checks.
    ///
    /// It is `false` if the server exposes no such method. [`Replicas::ask_untyped`] gets an answer.
    pub fn call(&self, position: usize, arguments: &[u8]) -> bool {
        let Some(method) = self.entity_type.methods.get(position) else { return false };
        self.replicas.send(self.id, method.address, None, |call| call.extend_from_slice(arguments))
    }
}

/// A bit for each position.
#[derive(Default)]
pub(super) struct PropertySet(SmallVec<[u8; 16]>);

impl PropertySet {
    pub fn insert(&mut self, position: usize) {
        if self.0.len() <= position / 8 {
            self.0.resize(position / 8 + 1, 0);
        }
        self.0[position / 8] |= 1 << (position % 8);
    }

    fn contains(&self, position: usize) -> bool {
        self.0.get(position / 8).is_some_and(|bits| bits & (1 << (position % 8)) != 0)
    }
}

struct Untyped<Behaviour>(Behaviour);

impl<Behaviour> Listener for Untyped<Behaviour>
where
    Behaviour: FnMut(UntypedReplica<'_>, UntypedEvent<'_>) + Send,
{
    fn tell(&mut self, replicas: &Replicas, id: EntityId, holder: Holder, event: ReplicaEvent) {
        let Some(this) = replicas.untyped(id) else { return };
        let event = match event {
            ReplicaEvent::Entered => UntypedEvent::Entered,
            ReplicaEvent::Left => UntypedEvent::Left,
            ReplicaEvent::Moved => UntypedEvent::Moved,
            ReplicaEvent::Changed(position) => {
                UntypedEvent::Changed(this.entity_type.property_position(holder, position))
            }
        };
        guarded(|| self.0(this, event));
    }

    fn call(
        &mut self,
        replicas: &Replicas,
        id: EntityId,
        method: Address,
        arguments: &[u8],
    ) -> Decoded {
        if let Some(this) = replicas.untyped(id) {
            let method = this.entity_type.method_position(method);
            guarded(|| self.0(this, UntypedEvent::Called { method, arguments }));
        }
        Ok(())
    }
}
