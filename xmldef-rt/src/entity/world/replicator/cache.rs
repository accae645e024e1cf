//! The records written in this tick. Viewers who lack the same of an entity share one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::output::Output;
use super::published::Published;
use super::update::{self, Need};
use super::viewer::ViewEntry;
use crate::base::sending::MIN_SHARED_BYTES;
use crate::entity::schema::levels::{Levels, OWNER};
use crate::entity::world::table::EntityIndex;

/// The buffer is kept from tick to tick up to this size.
const KEPT_BYTES: usize = 1 << 20;

/// Where a record lies among others.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone, Copy, Default)]
struct CachedRecord {
    since: u64,
    /// No viewer is in no level, so 0 is a vacancy.
    levels: Levels,
    /// The entity's next one in [`RecordCache::more`], counted from 1.
    next: u32,
    span: Span,
}

#[derive(Default)]
pub(super) struct RecordCache {
    bytes: Vec<u8>,
    /// The first record of each entity, which nearly all its viewers want.
    first: Vec<CachedRecord>,
    more: Vec<CachedRecord>,
    used: Vec<EntityIndex>,
    /// The large records that have been sent, by where they start.
    shared: FxHashMap<u32, Arc<[u8]>>,
}

impl RecordCache {
    /// The record that brings `entry` up to date.
    #[inline]
    pub fn record(&mut self, published: &Published, entry: &ViewEntry) -> Span {
        let index = entry.index as EntityIndex;
        let stamps = published.summaries[index].stamps;
        // All who have seen the change before the last lack just the last.
        let since = if stamps.latest > entry.version {
            entry.version.min(stamps.previous)
        } else {
            stamps.latest
        };
        let gained = if entry.version == 0 { 0 } else { entry.levels & !entry.sent_levels };
        if entry.levels != OWNER
            && let Some(first) = self.first.get(index)
            && (first.since, first.levels, gained) == (since, entry.levels, 0)
        {
            return first.span;
        }
        let need = Need { since, levels: entry.levels, gained, left_at: &entry.left_at };
        self.find_or_write(published, index, need)
    }

    fn find_or_write(
        &mut self,
        published: &Published,
        index: EntityIndex,
        mut need: Need<'_>,
    ) -> Span {
        // Catching up depends on when the viewer left, and an entity has one owner.
        if need.gained != 0 || need.levels == OWNER {
            return self.write(published, index, &need);
        }
        if need.since == 0 && published.type_of(index).enters_whole {
            need.levels = !OWNER;
        }
        if self.first.len() < published.summaries.len() {
            self.first.resize(published.summaries.len(), CachedRecord::default());
        }
        let first = self.first[index];
        let next = |cached: &CachedRecord| Some(self.more[cached.next.checked_sub(1)? as usize]);
        for cached in std::iter::successors(Some(first), next) {
            if (cached.since, cached.levels) == (need.since, need.levels) {
                return cached.span;
            }
        }
        let span = self.write(published, index, &need);
        let cached =
            CachedRecord { since: need.since, levels: need.levels, next: first.next, span };
        if first.levels == 0 {
            self.first[index] = cached;
            self.used.push(index);
        } else {
            self.more.push(cached);
            self.first[index].next = self.more.len() as u32;
        }
        span
    }

    fn write(&mut self, published: &Published, index: EntityIndex, need: &Need<'_>) -> Span {
        let start = self.bytes.len();
        update::write(&published.histories[index], published.type_of(index), need, &mut self.bytes);
        Span { start: start as u32, len: (self.bytes.len() - start) as u32 }
    }

    #[inline]
    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.bytes[span.start as usize..][..span.len as usize]
    }

    #[inline]
    pub fn copy(&mut self, span: Span, output: &mut Output) {
        let record = &self.bytes[span.start as usize..][..span.len as usize];
        if record.len() < MIN_SHARED_BYTES {
            output.bytes.extend_from_slice(record);
        } else {
            output
                .put_shared(self.shared.entry(span.start).or_insert_with(|| record.into()).clone());
        }
    }

    pub fn clear(&mut self) {
        let used = self.bytes.len();
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_BYTES.max(2 * used));
        self.more.clear();
        self.shared.clear();
        for index in self.used.drain(..) {
            self.first[index] = CachedRecord::default();
        }
    }
}
