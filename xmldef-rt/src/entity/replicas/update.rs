//! Applying one entity's update: its pose, and then its properties.

use smallvec::{SmallVec, smallvec};

use super::apply::Step;
use super::error::Fault;
use super::{ReplicaEvent, Replicas};
use crate::base::DecodeErrorKind as Kind;
use crate::base::error::Located;
use crate::entity::ids::EntityId;
use crate::entity::pose::Rounded;
use crate::entity::record::batch::{NUMBER_KEY, NUMBERS};
use crate::entity::record::{Take, flag, patch};
use crate::wire::Input;

impl Replicas {
    /// Reads what `flags` announce. `is_first` is for the update that holds an entity's first values.
    pub(super) fn update(
        &mut self,
        id: EntityId,
        flags: u8,
        is_first: bool,
        input: &mut Input<'_>,
        steps: &mut Vec<Step<'_>>,
    ) -> Result<(), Fault> {
        if flags & !(flag::PROPERTIES | NUMBERS) != 0 {
            self.update_pose(id, flags, is_first, input)?;
            steps.push(Step::Tell(id, None, ReplicaEvent::Moved));
        }
        while flags & flag::PROPERTIES != 0
            && let Some(number) = input.number()?.checked_sub(1)
        {
            let header = input.number()?;
            let bytes = input.take(header >> 1)?.rest();
            steps.extend(self.set_property(id, number, bytes, header & 1 == 1)?);
        }
        let mut has_number = flags & NUMBERS != 0;
        while has_number {
            let header = input.number()?;
            let bytes = read_number(input)?;
            steps.extend(self.set_property(id, header >> 1, &bytes, false)?);
            has_number = header & 1 == 1;
        }
        Ok(())
    }

    fn update_pose(
        &mut self,
        id: EntityId,
        flags: u8,
        is_first: bool,
        input: &mut Input<'_>,
    ) -> Result<(), Kind> {
        let Some(held) = self.entities.get_mut(&id) else {
            return read_pose(flags, input, &mut Rounded::default());
        };
        let mut pose = held.pose;
        read_pose(flags, input, &mut pose)?;
        if !is_first {
            held.track.add(held.pose, pose, &self.clock);
        }
        held.pose = pose;
        Ok(())
    }

    /// Does nothing for an entity or a property that this client does not know.
    fn set_property<'a>(
        &mut self,
        id: EntityId,
        number: usize,
        bytes: &[u8],
        is_patch: bool,
    ) -> Result<Option<Step<'a>>, Fault> {
        let Some(held) = self.entities.get_mut(&id) else { return Ok(None) };
        let Some(numbering) = &self.numberings[held.number] else { return Ok(None) };
        let Some(&Some(address)) = numbering.properties.get(number) else { return Ok(None) };
        let entity_type = &self.model.types[numbering.kind];

        let old = held.encoded.remove(&number).unwrap_or_default();
        let patched = if is_patch { Some(patch::apply(&old, bytes)?) } else { None };
        let bytes = patched.as_deref().unwrap_or(bytes);
        if let Some(values) = held.values.holder_mut(address.holder) {
            let name = self.model.types[entity_type.holders[address.holder].kind].name();
            let outcome = values.read(address.position, bytes);
            outcome.map_err(|error| Fault::Entity(id, error.within(name)))?;
        }
        held.received.insert(entity_type.property_position(address.holder, address.position));
        if bytes.len() >= patch::MIN_BYTES {
            held.encoded.insert(number, bytes.into());
        }
        Ok(Some(Step::Tell(id, Some(address.holder), ReplicaEvent::Changed(address.position))))
    }
}

fn read_pose(flags: u8, input: &mut Input<'_>, pose: &mut Rounded) -> Result<(), Kind> {
    for (axis, flag) in [(0, flag::STEP_XZ), (2, flag::STEP_XZ), (1, flag::STEP_Y)] {
        if flags & flag != 0 {
            pose.position[axis] = pose.position[axis].wrapping_add(input.signed()?);
        }
    }
    if flags & flag::POSITION != 0 {
        pose.position = [input.signed()?, input.signed()?, input.signed()?];
    }
    for (angle, flag) in pose.direction.iter_mut().zip(flag::ANGLES) {
        if flags & flag != 0 {
            *angle = i8::from_le_bytes(input.array()?);
        }
    }
    Ok(())
}

/// Reads a varint, and returns the bytes of a property that has it as its value.
fn read_number(input: &mut Input<'_>) -> Result<SmallVec<[u8; 16]>, Kind> {
    let rest = input.rest();
    input.varint()?;
    let mut bytes = smallvec![NUMBER_KEY];
    bytes.extend_from_slice(&rest[..rest.len() - input.len()]);
    Ok(bytes)
}
