//! Making an `entity[T]`, and following it.

use super::definition::{Entity, IsA};
use super::ids::{EntityId, Ref};
use super::replicas::{Replica, Replicated};
use super::world::World;
use crate::base::{EntityRef, Referent};

impl<T: Referent, E: IsA<T>> From<Ref<E>> for EntityRef<T> {
    fn from(entity: Ref<E>) -> Self {
        Self::from_number(entity.id().0)
    }
}

impl<T: Referent, E: IsA<T> + Replicated> From<&Replica<'_, E>> for EntityRef<T> {
    fn from(replica: &Replica<'_, E>) -> Self {
        Self::from_number(replica.id().0)
    }
}

impl<T: Referent, E: IsA<T> + Replicated> From<Replica<'_, E>> for EntityRef<T> {
    fn from(replica: Replica<'_, E>) -> Self {
        Self::from(&replica)
    }
}

impl<T, E: Entity> PartialEq<Ref<E>> for EntityRef<T> {
    fn eq(&self, entity: &Ref<E>) -> bool {
        self.number() == entity.id().0
    }
}

impl World {
    /// The id of the entity to which `reference` refers, if that lives and is a `T` or an heir of it.
    ///
    /// To get one particular sort of heir with its type, use [`find`](Self::find).
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
    /// use game::entities::{SCHEMA, avatar::Avatar, unit::Unit};
    /// use xmldef_rt::{EntityRef, entity::World};
    ///
    /// let mut world = World::new(&SCHEMA);
    /// let ann = world.create(Avatar::default());
    /// let target: EntityRef<Unit> = ann.into();
    /// assert_eq!(world.resolve(target), Some(ann.id()));
    /// assert_eq!(world.find::<Avatar>(target), Some(ann));
    ///
    /// world.destroy(ann);
    /// assert_eq!(world.resolve(target), None);
    /// ```
    pub fn resolve<T: Referent>(&self, reference: EntityRef<T>) -> Option<EntityId> {
        let id = EntityId(reference.number());
        if self.type_of(id)?.is_a(T::ENTITY_NAME) { Some(id) } else { None }
    }
}
