//! Applying the server's packets. What this client does not know is skipped.

use super::error::Fault;
use super::numbering::Numbering;
use super::{Held, Replicas};
use crate::DecodeErrorKind as Kind;
use crate::entity::EntityId;
use crate::entity::definition::{News, Node};
use crate::entity::pose::Rounded;
use crate::entity::record::{MAX_BYTES, Take, control, flag, patch};
use crate::error::Located;
use crate::wire::Input;

/// What is left to do once all the state of a packet is in place.
enum Step<'a> {
    Enter(EntityId),
    /// With no node, the entity and its components all hear it.
    Tell(EntityId, Option<Node>, News),
    Call(EntityId, Input<'a>),
    Leave(EntityId),
    Reset,
}

impl Replicas {
    /// Applies each packet that `bytes` complete, and keeps the rest.
    pub(super) fn apply_packets(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let mut pending = std::mem::take(&mut self.input);
        pending.extend_from_slice(bytes);
        let mut rest = Input::new(&pending);
        loop {
            let mut next = rest;
            match next.delimited() {
                Ok(packet) => self.apply(packet)?,
                Err(Kind::Truncated) if rest.len() <= MAX_BYTES => break,
                Err(Kind::Truncated) => return Err(Kind::TooLarge.into()),
                Err(other) => return Err(other.into()),
            }
            rest = next;
        }
        pending.drain(..pending.len() - rest.len());
        self.input = pending;
        Ok(())
    }

    fn apply(&mut self, mut packet: Input<'_>) -> Result<(), Fault> {
        let mut steps = Vec::new();
        while !packet.is_empty() {
            let (id, [flags]) = (packet.entity()?, packet.array()?);
            if flags < control::ENTER {
                // The update that follows an entry holds first values, not changes.
                let (start, is_first) =
                    (steps.len(), matches!(steps.last(), Some(Step::Enter(it)) if *it == id));
                self.update(id, flags, &mut packet, &mut steps)?;
                steps.truncate(if is_first { start } else { steps.len() });
                continue;
            }
            let contents = packet.delimited()?;
            match flags {
                control::ENTER => steps.extend(self.enter(id, contents)?),
                control::LEAVE => steps.push(Step::Leave(id)),
                control::CALL => steps.push(Step::Call(id, contents)),
                control::RESET => steps.push(Step::Reset),
                control::NAMES => {
                    let table = str::from_utf8(contents.rest()).or(Err(Kind::InvalidUtf8))?;
                    self.remove_all();
                    self.numberings = Numbering::all(table, &self.layouts);
                }
                _ => {}
            }
        }
        steps.into_iter().try_for_each(|step| self.take_step(step))
    }

    fn take_step(&mut self, step: Step<'_>) -> Result<(), Fault> {
        match step {
            Step::Enter(id) => self.welcome(id),
            Step::Tell(id, node, news) => self.tell(id, node, news),
            Step::Call(id, mut call) => {
                let number = call.number()?;
                let address = self.numbering(id).and_then(|it| *it.client_methods.get(number)?);
                let outcome = address.map_or(Ok(()), |address| self.call(id, address, call.rest()));
                outcome.map_err(|error| Fault::Entity(id, error))?;
            }
            Step::Leave(id) => self.remove(id),
            Step::Reset => self.remove_all(),
        }
        Ok(())
    }

    fn enter<'a>(
        &mut self,
        id: EntityId,
        mut contents: Input<'_>,
    ) -> Result<Option<Step<'a>>, Kind> {
        let (number, [is_own]) = (contents.number()?, contents.array()?);
        let numbering = self.numberings.get(number).and_then(Option::as_ref);
        let Some(make) = numbering.and_then(|it| self.layouts[it.kind].kind().replica) else {
            return Ok(None);
        };
        let (pose, encoded) = Default::default();
        self.held.insert(id, Held { number, values: make(), pose, encoded });
        if is_own & 1 == 1 {
            self.own = Some(id);
        }
        Ok(Some(Step::Enter(id)))
    }

    fn update(
        &mut self,
        id: EntityId,
        flags: u8,
        packet: &mut Input<'_>,
        steps: &mut Vec<Step<'_>>,
    ) -> Result<(), Fault> {
        let mut held = self.held.get_mut(&id);
        let unknown = &mut Rounded::default();
        read_pose(flags, packet, held.as_mut().map_or(unknown, |held| &mut held.pose))?;
        steps.extend((flags & !flag::PROPERTIES != 0).then_some(Step::Tell(id, None, News::Moved)));

        while flags & flag::PROPERTIES != 0
            && let Some(number) = packet.number()?.checked_sub(1)
        {
            let header = packet.number()?;
            let (bytes, is_patch) = (packet.take(header >> 1)?.rest(), header & 1 == 1);
            let Some(held) = &mut held else { continue };
            let Some(numbering) = &self.numberings[held.number] else { continue };
            let Some(&Some(address)) = numbering.properties.get(number) else { continue };

            let old = held.encoded.remove(&number).unwrap_or_default();
            let patched = is_patch.then(|| patch::apply(&old, bytes)).transpose()?;
            let bytes = patched.as_deref().unwrap_or(bytes);
            if let Some(values) = held.values.node_mut(address.node) {
                let name = self.layouts[numbering.kind].nodes[address.node].1.name;
                let outcome = values.read(address.position, bytes);
                outcome.map_err(|error| Fault::Entity(id, error.within(name)))?;
            }
            if bytes.len() >= patch::MIN_BYTES {
                held.encoded.insert(number, bytes.into());
            }
            steps.push(Step::Tell(id, Some(address.node), News::Changed(address.position)));
        }
        Ok(())
    }
}

fn read_pose(flags: u8, packet: &mut Input<'_>, pose: &mut Rounded) -> Result<(), Kind> {
    for (axis, flag) in [(0, flag::STEP_XZ), (2, flag::STEP_XZ), (1, flag::STEP_Y)] {
        if flags & flag != 0 {
            pose.position[axis] = pose.position[axis].wrapping_add(packet.signed()?);
        }
    }
    if flags & flag::POSITION != 0 {
        pose.position = [packet.signed()?, packet.signed()?, packet.signed()?];
    }
    for (angle, flag) in pose.direction.iter_mut().zip(flag::ANGLES) {
        if flags & flag != 0 {
            *angle = i8::from_le_bytes(packet.array()?);
        }
    }
    Ok(())
}
