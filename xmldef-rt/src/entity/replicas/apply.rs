//! Applying the server's packets. What this client does not know is skipped.

use super::asks::{AskError, RawAnswer, read_answer};
use super::error::Fault;
use super::numbering::Numbering;
use super::{HeldEntity, RefusedCall, ReplicaEvent, Replicas, SpaceEvent};
use crate::base::DecodeErrorKind as Kind;
use crate::entity::ids::EntityId;
use crate::entity::pose::Rounded;
use crate::entity::record::{MAX_BYTES, NOBODY, RefusalReason, Take, control};
use crate::entity::values::Holder;
use crate::wire::Input;

/// A packet holds a property of the largest size, and room for more.
const MAX_PACKET_BYTES: usize = 2 * MAX_BYTES;

/// A larger buffer is given back once its packet is applied.
const KEPT_INPUT_BYTES: usize = 64 << 10;

/// What is left to do once all the state of a packet is in place.
pub(super) enum Step<'a> {
    Enter(EntityId),
    /// With no holder, the entity and its components all hear it.
    Tell(EntityId, Option<Holder>, ReplicaEvent),
    Call(EntityId, Input<'a>),
    /// With the number of the method.
    Refusal(RefusedCall, usize),
    Answer(u32, RawAnswer<'a>),
    Space(SpaceEvent<'a>),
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
                Err(Kind::Truncated) if rest.len() <= MAX_PACKET_BYTES => break,
                Err(Kind::Truncated) => return Err(Kind::TooLarge.into()),
                Err(other) => return Err(other.into()),
            }
            rest = next;
        }
        let applied = pending.len() - rest.len();
        if applied > 0 {
            pending.drain(..applied);
            pending.shrink_to(KEPT_INPUT_BYTES);
        }
        self.input = pending;
        Ok(())
    }

    fn apply(&mut self, mut packet: Input<'_>) -> Result<(), Fault> {
        let mut steps = Vec::new();
        while !packet.is_empty() {
            let id = packet.entity()?;
            let [flags] = packet.array()?;
            if flags < control::ENTER {
                // The update that follows an entry holds first values, not changes.
                let is_first = matches!(steps.last(), Some(Step::Enter(entered)) if *entered == id);
                let earlier_steps = steps.len();
                self.update(id, flags, is_first, &mut packet, &mut steps)?;
                if is_first {
                    steps.truncate(earlier_steps);
                }
                continue;
            }
            let mut contents = packet.delimited()?;
            match flags {
                control::ENTER => steps.extend(self.enter(id, contents)?),
                control::LEAVE => steps.push(Step::Leave(id)),
                control::CALL => steps.push(Step::Call(id, contents)),
                control::REFUSED => steps.push(self.refusal(id, contents)?),
                control::ANSWER => steps.push(answer(contents)?),
                control::SPACE => steps.extend(self.read_space(contents)?.map(Step::Space)),
                control::SPACE_DATA => {
                    steps.extend(self.read_space_data(contents)?.map(Step::Space))
                }
                control::ELSEWHERE => steps.extend(self.set_elsewhere(id, contents)?),
                control::TIME => self.clock.add_stamp(contents.varint()?, contents.varint()?),
                control::TELEPORTED => {
                    if let Some(held) = self.entities.get_mut(&id) {
                        held.track.clear();
                    }
                }
                control::BATCH => self.apply_batch(id.0, contents, &mut steps)?,
                control::RESET => steps.push(Step::Reset),
                control::NAMES => {
                    let table = str::from_utf8(contents.rest()).or(Err(Kind::InvalidUtf8))?;
                    self.remove_all();
                    self.numberings = Numbering::all(table, &self.model);
                }
                _ => {}
            }
        }
        for step in steps {
            self.take_step(step)?;
        }
        Ok(())
    }

    fn take_step(&mut self, step: Step<'_>) -> Result<(), Fault> {
        match step {
            Step::Enter(id) => self.welcome(id),
            Step::Tell(id, holder, event) => self.tell(id, holder, event),
            Step::Call(id, mut call) => {
                let number = call.number()?;
                if let Some(numbering) = self.numbering(id)
                    && let Some(&Some(method)) = numbering.client_methods.get(number)
                {
                    self.call(id, method, call.rest()).map_err(|error| Fault::Entity(id, error))?;
                }
            }
            Step::Refusal(refused, number) => {
                // A server that knows no asks takes one for a call of entity 0, with the token as its method.
                let is_of_ask = refused.entity == NOBODY
                    && self.tell_answer(number as u32, Err(AskError::OutcomeUnknown));
                if !is_of_ask {
                    self.tell_refusal(refused);
                }
            }
            Step::Answer(token, answer) => _ = self.tell_answer(token, answer),
            Step::Space(event) => self.tell_space(event),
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
        let number = contents.number()?;
        let [is_own] = contents.array()?;
        let Some(Some(numbering)) = self.numberings.get(number) else { return Ok(None) };
        let Some(values) = self.model.new_replica(numbering.kind) else { return Ok(None) };
        let held = HeldEntity {
            number,
            values,
            pose: Rounded::default(),
            track: Default::default(),
            is_elsewhere: false,
            encoded: Default::default(),
            received: Default::default(),
        };
        self.entities.insert(id, held);
        if is_own & 1 == 1 {
            self.own = Some(id);
        }
        Ok(Some(Step::Enter(id)))
    }

    fn set_elsewhere<'a>(
        &mut self,
        id: EntityId,
        mut contents: Input<'_>,
    ) -> Result<Option<Step<'a>>, Kind> {
        let [is_elsewhere] = contents.array()?;
        let Some(held) = self.entities.get_mut(&id) else { return Ok(None) };
        held.is_elsewhere = is_elsewhere & 1 == 1;
        Ok(Some(Step::Tell(id, None, ReplicaEvent::Moved)))
    }

    fn refusal<'a>(&self, entity: EntityId, mut contents: Input<'_>) -> Result<Step<'a>, Kind> {
        let number = contents.number()?;
        let [reason] = contents.array()?;
        let method = self.numbering(entity).and_then(|numbering| {
            let method = (*numbering.exposed_methods.get(number)?)?;
            Some(self.model.types[numbering.kind].method_at(method).name.clone())
        });
        let refused = RefusedCall { entity, method, reason: RefusalReason::from_byte(reason) };
        Ok(Step::Refusal(refused, number))
    }
}

fn answer(mut contents: Input<'_>) -> Result<Step<'_>, Kind> {
    let token = contents.number()? as u32;
    let [outcome] = contents.array()?;
    Ok(Step::Answer(token, read_answer(outcome, contents.rest())))
}
