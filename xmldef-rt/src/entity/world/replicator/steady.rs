//! The quick way, for an entity that has no rings and a viewer who was up to date in the last tick.
//!
//! All such viewers lack the same, so the entity's record is written while it is being published,
//! and a view holds no more of it than its index. The plain way, by a
//! [`ViewEntry`](super::viewer::ViewEntry), gives the same bytes.

use super::history::{History, Summary};
use super::update::{self, Need};
use crate::entity::pose::Ground;
use crate::entity::schema::EntityType;
use crate::entity::schema::levels::EVERYWHERE;
use crate::entity::world::table::EntityIndex;

/// A step, a turn and a number or two.
const SHORT: usize = 23;

/// All that such a viewer reads of an entity: half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct ShortUpdate {
    ground: Ground,
    len: u8,
    record: [u8; SHORT],
}

#[derive(Default)]
pub(super) struct SteadyUpdates {
    /// By entity.
    updates: Vec<ShortUpdate>,
    written: Vec<EntityIndex>,
    /// Entities of which more has happened in this tick than a short update can show.
    eventful: Vec<EntityIndex>,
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
        let need = Need { since, levels: EVERYWHERE, gained: 0, left_at: &[] };
        update::write(history, entity_type, &need, scratch);
        let len = scratch.len();
        if len > SHORT {
            return self.alert(index);
        }
        scratch.resize(SHORT, 0);
        update.record.copy_from_slice(scratch);
        update.len = len as u8;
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

    pub fn has_record(&self, index: u32) -> bool {
        self.updates[index as EntityIndex].len > 0
    }

    pub fn is_eventful(&self, index: EntityIndex) -> bool {
        self.updates[index].ground.x.is_nan()
    }

    /// Puts the records of those in `steady` that are within the squared `reach` of `eye` at the start
    /// of `records`, and returns their length. The others are handed to `lose`.
    #[inline(never)]
    pub fn gather(
        &self,
        steady: &mut Vec<u32>,
        eye: Ground,
        reach: f32,
        records: &mut Vec<u8>,
        mut lose: impl FnMut(u32),
    ) -> usize {
        records.resize(records.len().max((steady.len() + 1) * SHORT), 0);
        // As slices, whose bounds stay in registers.
        let updates = &*self.updates;
        let records = &mut **records;
        let indices = &mut **steady;
        let mut len = 0;
        let mut kept = 0;
        // `retain` makes a call for each, which keeps the processor from fetching many updates at once.
        for position in 0..indices.len() {
            let index = indices[position];
            let update = &updates[index as EntityIndex];
            if update.ground.squared_distance(eye) <= reach {
                // The same copy for a record of any length, as no processor can guess who has moved.
                records[len..len + SHORT].copy_from_slice(&update.record);
                len += usize::from(update.len);
                indices[kept] = index;
                kept += 1;
            } else {
                lose(index);
            }
        }
        steady.truncate(kept);
        len
    }

    pub fn clear(&mut self, summaries: &[Summary]) {
        for index in self.written.drain(..) {
            self.updates[index].len = 0;
        }
        for index in self.eventful.drain(..) {
            self.updates[index].ground = summaries[index].ground;
        }
    }
}
