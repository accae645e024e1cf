//! The hooks that a frozen entity has asked for: its parts that tick, and its triggers.
//!
//! ```text
//! hooks   = count text(part)* u64(last number) count trigger*
//! trigger = u64(number) text(part) f32(radius) text(the only type that it notices, or nothing)
//! ```
//!
//! Fixed numbers are little-endian. A part has a name such as `base` or `combat.cell`.

use super::World;
use super::numbered_ids::TriggerId;
use super::table::EntityIndex;
use super::ticking::Ticker;
use super::trigger_table::{Trigger, TriggerEdit};
use crate::base::DecodeErrorKind;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::record::{Put, Take};
use crate::entity::side::CELL;
use crate::entity::values::Holder;
use crate::wire::Input;

pub(super) struct FrozenHooks<'a> {
    pub ticking_parts: Vec<&'a str>,
    last_number: u64,
    triggers: Vec<FrozenTrigger<'a>>,
}

struct FrozenTrigger<'a> {
    number: u64,
    part: &'a str,
    radius: f32,
    only: Option<&'a str>,
}

/// Hooks that are known to fit this world.
pub(super) struct ThawedHooks {
    /// Each with its side.
    ticking_holders: Vec<(Holder, usize)>,
    last_number: u64,
    triggers: Vec<(u64, Trigger)>,
}

impl<'a> FrozenHooks<'a> {
    pub fn read(input: &mut Input<'a>) -> Result<Self, DecodeErrorKind> {
        let mut ticking_parts = Vec::new();
        for _ in 0..input.number()? {
            ticking_parts.push(input.text()?);
        }
        let last_number = u64::from_le_bytes(input.array()?);
        let mut triggers = Vec::new();
        for _ in 0..input.number()? {
            triggers.push(FrozenTrigger {
                number: u64::from_le_bytes(input.array()?),
                part: input.text()?,
                radius: f32::from_le_bytes(input.array()?),
                only: Some(input.text()?).filter(|name| !name.is_empty()),
            });
        }
        Ok(Self { ticking_parts, last_number, triggers })
    }
}

impl World {
    pub(super) fn write_frozen_hooks(&self, index: EntityIndex, bytes: &mut Vec<u8>) {
        let entity = self.table.get(index);
        let entity_type = &self.model.types[entity.kind];
        bytes.put_number(self.tickers.of(entity.id).count());
        for ticker in self.tickers.of(entity.id) {
            bytes.put_delimited(entity_type.part_name(ticker.holder, ticker.side).as_bytes());
        }
        bytes.extend(self.triggers.last_number.to_le_bytes());
        let triggers = self.triggers.of(entity.id).filter(|(_, trigger)| !trigger.is_removed);
        let triggers = Vec::from_iter(triggers);
        bytes.put_number(triggers.len());
        for (id, trigger) in triggers {
            bytes.extend(id.number.to_le_bytes());
            bytes.put_delimited(entity_type.part_name(trigger.holder, CELL).as_bytes());
            bytes.extend(trigger.radius.to_le_bytes());
            bytes.put_delimited(trigger.only.as_deref().unwrap_or_default().as_bytes());
        }
    }

    pub(super) fn thaw_hooks(
        &self,
        kind: usize,
        frozen: &FrozenHooks<'_>,
    ) -> Result<ThawedHooks, EntityError> {
        let mut ticking_holders = Vec::new();
        for part in &frozen.ticking_parts {
            ticking_holders.push(self.model.part_named(kind, part)?);
        }
        let mut triggers = Vec::new();
        for trigger in &frozen.triggers {
            let holder = self.cell_holder(kind, trigger.part)?;
            triggers
                .push((trigger.number, self.plan_trigger(holder, trigger.radius, trigger.only)?));
        }
        Ok(ThawedHooks { ticking_holders, last_number: frozen.last_number, triggers })
    }

    pub(super) fn start_thawed_tickers(&mut self, entity: EntityId, thawed: &ThawedHooks) {
        for &(holder, side) in &thawed.ticking_holders {
            self.set_ticking(Ticker { entity, side, holder }, true);
        }
    }

    pub(super) fn start_thawed_hooks(&mut self, entity: EntityId, thawed: ThawedHooks) {
        self.start_thawed_tickers(entity, &thawed);
        self.triggers.last_number = self.triggers.last_number.max(thawed.last_number);
        for (number, trigger) in thawed.triggers {
            self.edit_triggers(TriggerEdit::Trigger(TriggerId::new(entity, number), Some(trigger)));
        }
    }
}
