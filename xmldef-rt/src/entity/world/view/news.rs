//! The quick way, for an entity that has no rings and a viewer who was up to date in the last tick.
//!
//! All such viewers lack the same, so its record is written while the entity is
//! being published, and a view holds no more of it than its index.

use super::Beacon;
use crate::entity::layout::{EVERYWHERE, Layout};
use crate::entity::pose::Ground;
use crate::entity::world::update::{self, Need};
use crate::entity::world::{Index, Record};

/// A step, a turn and a number or two.
const SHORT: usize = 23;

/// All that such a viewer reads of an entity: half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Glimpse {
    ground: Ground,
    len: u8,
    record: [u8; SHORT],
}

#[derive(Default)]
pub(in crate::entity::world) struct News {
    glimpses: Vec<Glimpse>,
    written: Vec<Index>,
    /// Entities of which more has happened in this tick than a glimpse can show.
    eventful: Vec<Index>,
    scratch: Vec<u8>,
}

impl News {
    /// For each entity that was edited. `since` is the version of the last tick.
    pub fn write(
        &mut self,
        index: Index,
        record: &Record,
        layout: &Layout,
        beacon: &Beacon,
        since: u64,
    ) {
        if self.glimpses.len() <= index {
            self.glimpses.resize(index + 1, Glimpse::default());
        }
        let glimpse = &mut self.glimpses[index];
        glimpse.ground = beacon.ground;
        // Nobody has seen an entity that has had only one version.
        if beacon.has_rings
            || !beacon.is_shown
            || beacon.stamps.latest <= since
            || beacon.stamps.previous == 0
        {
            return;
        }
        self.scratch.clear();
        update::write(
            record,
            layout,
            &Need { since, levels: EVERYWHERE, gained: 0, left_at: &[] },
            &mut self.scratch,
        );
        let len = self.scratch.len();
        if len > SHORT {
            return self.alert(index);
        }
        self.scratch.resize(SHORT, 0);
        glimpse.record.copy_from_slice(&self.scratch);
        glimpse.len = len as u8;
        self.written.push(index);
    }

    /// Has its viewers take the slow way in this tick.
    pub fn alert(&mut self, index: Index) {
        self.eventful.push(index);
    }

    /// Once all is published. Being out of everyone's reach spares each viewer a test.
    pub(super) fn seal(&mut self) {
        self.eventful.iter().for_each(|index| self.glimpses[*index].ground.x = f32::NAN);
    }

    pub(super) fn has_record(&self, index: u32) -> bool {
        self.glimpses[index as Index].len > 0
    }

    pub(super) fn is_eventful(&self, index: Index) -> bool {
        self.glimpses[index].ground.x.is_nan()
    }

    /// Puts the records of those in `steady` that are within the squared `reach` at the start of
    /// `records`, and returns their length. The others are handed to `lose`.
    #[inline(never)]
    pub(super) fn gather(
        &self,
        steady: &mut Vec<u32>,
        (eye, reach): (Ground, f32),
        records: &mut Vec<u8>,
        mut lose: impl FnMut(u32),
    ) -> usize {
        records.resize(records.len().max((steady.len() + 1) * SHORT), 0);
        let (glimpses, records, mut len) = (&*self.glimpses, &mut **records, 0);
        steady.retain(|&index| {
            let glimpse = &glimpses[index as Index];
            let is_kept = glimpse.ground.squared_distance(eye) <= reach;
            if is_kept {
                // The same copy for a record of any length, as no processor can guess who has moved.
                records[len..len + SHORT].copy_from_slice(&glimpse.record);
                len += usize::from(glimpse.len);
            } else {
                lose(index);
            }
            is_kept
        });
        len
    }

    pub(super) fn clear(&mut self, beacons: &[Beacon]) {
        self.written.drain(..).for_each(|index| self.glimpses[index].len = 0);
        self.eventful
            .drain(..)
            .for_each(|index| self.glimpses[index].ground = beacons[index].ground);
    }
}
