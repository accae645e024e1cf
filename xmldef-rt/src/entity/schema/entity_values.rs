//! All the values of one entity, with no Rust type of their own.

use std::fmt;
use std::sync::Arc;

use super::entity_type::EntityType;
use super::model::Model;
use crate::base::error::Located;
use crate::entity::error::EntityError;
use crate::entity::pose::Pose;
use crate::entity::values::Values;

/// The properties and the pose of an entity that is in no world: what a generated struct such as
/// `Avatar` is to typed code.
///
/// A property's bytes are a message with its value as field 1.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// let mut values = game::entities::SCHEMA.new_values("Avatar").unwrap();
/// let gold = values.entity_type().property("gold").unwrap();
/// values.set(gold, &[8, 80])?;
/// assert!(values.set(gold, b"\xff").is_err());
/// assert_eq!(values.get(gold)?, [8, 80]);
/// # Ok::<(), xmldef_rt::entity::EntityError>(())
/// ```
pub struct EntityValues {
    pub(crate) model: Arc<Model>,
    pub(crate) kind: usize,
    pub(crate) values: Box<dyn Values>,
}

impl EntityValues {
    pub(crate) fn new(model: &Arc<Model>, name: &str) -> Option<Self> {
        let kind = model.position_of(name).filter(|kind| !model.types[*kind].is_component)?;
        Some(Self { model: model.clone(), kind, values: model.new_values(kind) })
    }

    /// The entity whose values these are.
    pub fn entity_type(&self) -> &EntityType {
        &self.model.types[self.kind]
    }

    /// The bytes of the property at `position`.
    pub fn get(&self, position: usize) -> Result<Vec<u8>, EntityError> {
        self.entity_type().get(&*self.values, position)
    }

    /// Replaces the property at `position`, unless `bytes` do not fit its type.
    pub fn set(&mut self, position: usize, bytes: &[u8]) -> Result<(), EntityError> {
        self.model.types[self.kind].set(&mut *self.values, position, bytes)
    }

    /// The pose, if the entity has a cell part.
    pub fn pose_mut(&mut self) -> Option<&mut Pose> {
        self.values.pose_mut()
    }
}

impl EntityType {
    pub(crate) fn get(&self, values: &dyn Values, position: usize) -> Result<Vec<u8>, EntityError> {
        let address = self.property_address(position)?;
        let mut bytes = Vec::new();
        values.encode(address.holder, address.position, &mut bytes);
        Ok(bytes)
    }

    pub(crate) fn set(
        &self,
        values: &mut dyn Values,
        position: usize,
        bytes: &[u8],
    ) -> Result<(), EntityError> {
        let address = self.property_address(position)?;
        let holder =
            values.holder_mut(address.holder).expect("values have each of their components");
        let outcome = holder.read(address.position, bytes);
        outcome.map_err(|error| EntityError::Malformed(error.within(self.name())))
    }
}

impl fmt::Debug for EntityValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "values of {}", self.entity_type().name())
    }
}
