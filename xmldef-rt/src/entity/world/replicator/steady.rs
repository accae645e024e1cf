//! The quick way, for an entity that has no rings and a viewer who was up to date in the last tick.
//!
//! All such viewers lack the same, so the entity's update is written while it is being published,
//! and a view holds no more of it than [a seat](super::seats). The plain way, by a
//! [`ViewEntry`](super::viewer::ViewEntry), tells the client the same.

use super::batch::UsualFlags;
use super::history::{History, Summary};
use super::seats::Seat;
use super::update;
use crate::entity::ids::EntityId;
use crate::entity::pose::Ground;
use crate::entity::record::Put;
use crate::entity::record::batch::{NUMBERS, code, implied_flags};
use crate::entity::schema::EntityType;
use crate::entity::world::table::EntityIndex;

/// A step, a turn and a few numbers.
const MAX_BODY_BYTES: usize = 18;

/// All that such a viewer reads of an entity: half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct ShortUpdate {
    ground: Ground,
    pub id: EntityId,
    /// Its two bits in a batch, and its bytes there.
    pub code: u8,
    len: u8,
    body: [u8; MAX_BODY_BYTES],
}

impl ShortUpdate {
    pub fn body_len(&self) -> usize {
        self.len.into()
    }

    #[inline]
    pub fn write_body(&self, out: &mut Vec<u8>) {
        // The same copy for a body of any length, as no processor can guess that.
        let end = out.len() + self.body_len();
        out.extend_from_slice(&self.body);
        out.truncate(end);
    }
}

#[derive(Default)]
pub(super) struct SteadyUpdates {
    /// By entity.
    updates: Vec<ShortUpdate>,
    written: Vec<EntityIndex>,
    /// Entities of which more has happened in this tick than a short update can show.
    eventful: Vec<EntityIndex>,
    pub usual_flags: UsualFlags,
}

impl SteadyUpdates {
    /// For each entity that is published. `since` is the version of the last tick.
    pub fn write(
        &mut self,
        index: EntityIndex,
        history: &History,
        entity_type: &EntityType,
        summary: &Summary,
        since: u64,
        scratch: &mut Vec<u8>,
    ) {
        if self.updates.len() <= index {
            self.updates.resize(index + 1, ShortUpdate::default());
        }
        let update = &mut self.updates[index];
        update.ground = summary.ground;
        // Nobody has seen an entity that has had only one version.
        let has_steady_viewers =
            !summary.has_rings && summary.is_shown && summary.stamps.previous > 0;
        if !has_steady_viewers || summary.stamps.latest <= since {
            return;
        }
        scratch.clear();
        let flags = update::write_for_batch(history, entity_type, since, scratch);
        if scratch.len() >= MAX_BODY_BYTES || history.teleported_at > since {
            return self.alert(index);
        }
        if flags == 0 {
            return;
        }
        update.code = self.usual_flags.count(flags);
        if update.code == code::FLAGS_FOLLOW {
            scratch.insert(0, flags);
        }
        update.id = history.id;
        update.len = scratch.len() as u8;
        scratch.resize(MAX_BODY_BYTES, 0);
        update.body.copy_from_slice(scratch);
        self.written.push(index);
    }

    /// Has the entity's viewers take the plain way in this tick.
    pub fn alert(&mut self, index: EntityIndex) {
        self.eventful.push(index);
    }

    /// Once all is published. Being out of everyone's reach spares each viewer a test.
    pub fn seal(&mut self) {
        for index in &self.eventful {
            self.updates[*index].ground.x = f32::NAN;
        }
    }

    #[inline]
    pub fn get(&self, index: EntityIndex) -> &ShortUpdate {
        &self.updates[index]
    }

    /// Appends the entity's update as a record of its own, and says whether it could. Only a batch
    /// can hold numbers.
    #[inline]
    pub fn write_plain(&self, index: EntityIndex, out: &mut Vec<u8>) -> bool {
        let update = &self.updates[index];
        let implied_flags = implied_flags(self.usual_flags.flags, update.code);
        if implied_flags.unwrap_or(update.body[0]) & NUMBERS != 0 {
            return false;
        }
        out.put_number(update.id.0 as usize);
        if let Some(flags) = implied_flags {
            out.push(flags);
        }
        update.write_body(out);
        true
    }

    pub fn is_eventful(&self, index: EntityIndex) -> bool {
        self.updates[index].ground.x.is_nan()
    }

    /// Finds the numbers of the seats whose entities are beyond the squared `reach` of `eye`, and of
    /// the others that have an update.
    #[inline(never)]
    pub fn survey(
        &self,
        seats: &[Seat],
        eye: Ground,
        reach: f32,
        updated: &mut Vec<u32>,
        lost: &mut Vec<u32>,
    ) {
        updated.resize(seats.len(), 0);
        // As slices, whose bounds stay in registers.
        let updates = &*self.updates;
        let numbers = &mut **updated;
        let mut count = 0;
        for (number, seat) in seats.iter().enumerate() {
            let update = &updates[seat.index()];
            if update.ground.squared_distance(eye) <= reach {
                // A push with no branch, as no processor can guess who has moved.
                numbers[count] = number as u32;
                count += usize::from(update.code != code::NO_UPDATE);
            } else {
                lost.push(number as u32);
            }
        }
        updated.truncate(count);
    }

    pub fn clear(&mut self, summaries: &[Summary]) {
        self.usual_flags.end_tick();
        for index in self.written.drain(..) {
            self.updates[index].code = code::NO_UPDATE;
        }
        for index in self.eventful.drain(..) {
            self.updates[index].ground = summaries[index].ground;
        }
    }
}
