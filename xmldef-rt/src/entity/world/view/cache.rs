//! The records written in this tick. Viewers who lack the same of an entity share one.

use super::Entry;
use crate::entity::layout::{Levels, OWNER};
use crate::entity::world::update::{self, Need};
use crate::entity::world::{Index, World};

/// Where a record lies among others.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone, Copy, Default)]
struct Written {
    since: u64,
    /// No viewer is in no level, so 0 is a vacancy.
    levels: Levels,
    /// The entity's next one in [`Cache::more`], counted from 1.
    next: u32,
    span: Span,
}

#[derive(Default)]
pub(super) struct Cache {
    bytes: Vec<u8>,
    /// The first record of each entity, which nearly all its viewers want.
    first: Vec<Written>,
    more: Vec<Written>,
    used: Vec<Index>,
}

impl Cache {
    /// The record that brings `entry` up to date.
    #[inline]
    pub fn record(&mut self, world: &World, entry: &Entry) -> Span {
        let index = entry.index as Index;
        let stamps = world.beacons[index].stamps;
        // All who have seen the change before the last lack just the last.
        let since = if stamps.latest > entry.version {
            entry.version.min(stamps.previous)
        } else {
            stamps.latest
        };
        let gained = if entry.version == 0 { 0 } else { entry.levels & !entry.sent_levels };
        match self.first.get(index) {
            Some(first) if (first.since, first.levels, gained) == (since, entry.levels, 0) => {
                first.span
            }
            _ => {
                let need = Need { since, levels: entry.levels, gained, left_at: &entry.left_at };
                self.find_or_write(world, index, need)
            }
        }
    }

    fn find_or_write(&mut self, world: &World, index: Index, mut need: Need<'_>) -> Span {
        // Catching up depends on when the viewer left, and an entity has one owner.
        if need.gained != 0 || need.levels == OWNER {
            return self.write(world, index, &need);
        }
        if need.since == 0 && world.schema.enters_whole {
            need.levels = !OWNER;
        }
        self.first.resize(self.first.len().max(world.beacons.len()), Written::default());
        let first = self.first[index];
        let mut chain = std::iter::successors(Some(first), |it| {
            Some(self.more[it.next.checked_sub(1)? as usize])
        });
        if let Some(found) = chain.find(|it| (it.since, it.levels) == (need.since, need.levels)) {
            return found.span;
        }
        let span = self.write(world, index, &need);
        let written = Written { since: need.since, levels: need.levels, next: first.next, span };
        if first.levels == 0 {
            self.first[index] = written;
            self.used.push(index);
        } else {
            self.more.push(written);
            self.first[index].next = self.more.len() as u32;
        }
        span
    }

    fn write(&mut self, world: &World, index: Index, need: &Need<'_>) -> Span {
        let (start, record) = (self.bytes.len(), world.record(index));
        update::write(record, &world.layouts[record.kind], need, &mut self.bytes);
        Span { start: start as u32, len: (self.bytes.len() - start) as u32 }
    }

    pub fn copy(&self, span: Span, packet: &mut Vec<u8>) {
        packet.extend_from_slice(&self.bytes[span.start as usize..][..span.len as usize]);
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.more.clear();
        self.used.drain(..).for_each(|index| self.first[index] = Written::default());
    }
}
