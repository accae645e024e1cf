//! The ids of a world that is one of several. Each world draws them from blocks that no other has.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use crate::entity::ids::EntityId;

const BLOCK_BITS: u32 = 18;

/// How many blocks the ids up to `i32::MAX` make.
pub(crate) const BLOCK_COUNT: u32 = 1 << (31 - BLOCK_BITS);

#[derive(Default)]
pub(crate) struct IdBlocks {
    own: BTreeSet<u32>,
    unused: VecDeque<Range<u32>>,
}

impl IdBlocks {
    pub fn block_of(id: EntityId) -> u32 {
        id.0 >> BLOCK_BITS
    }

    pub fn add(&mut self, block: u32) {
        self.own.insert(block);
        self.unused.push_back((block << BLOCK_BITS).max(1)..(block + 1) << BLOCK_BITS);
    }

    /// Forgets a block in which nothing lives, as another world is about to use it.
    pub fn forget(&mut self, block: u32) {
        self.own.remove(&block);
    }

    pub fn own(&self) -> impl Iterator<Item = u32> {
        self.own.iter().copied()
    }

    pub fn is_own(&self, id: EntityId) -> bool {
        self.own.contains(&Self::block_of(id))
    }

    pub fn has_unused_in(&self, block: u32) -> bool {
        self.unused.iter().any(|ids| Self::block_of(EntityId(ids.start)) == block)
    }

    /// Whether the next block should be fetched. A quarter of one lasts until that is done.
    pub fn is_low(&self) -> bool {
        let count: usize = self.unused.iter().map(Range::len).sum();
        count < 1 << (BLOCK_BITS - 2)
    }

    /// # Panics
    ///
    /// If all are used, which undoes the turn that has asked.
    pub(super) fn take(&mut self) -> EntityId {
        let ids = self.unused.front_mut().expect("this node has no ids left until it gets more");
        let id = EntityId(ids.start);
        ids.start += 1;
        if ids.start == ids.end {
            self.unused.pop_front();
        }
        id
    }
}
