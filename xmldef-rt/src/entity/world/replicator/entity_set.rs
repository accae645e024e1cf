//! A set of entities as a bit for each, which stays in the nearest cache even for a large world.

use crate::entity::world::table::EntityIndex;

#[derive(Default)]
pub(super) struct EntitySet {
    words: Vec<u64>,
}

impl EntitySet {
    /// Makes room for the indices below `count`. No other may be used.
    pub fn reserve(&mut self, count: usize) {
        self.words.resize(count.div_ceil(64), 0);
    }

    #[inline]
    pub fn insert(&mut self, index: EntityIndex) {
        self.words[index / 64] |= 1 << (index % 64);
    }

    pub fn remove(&mut self, index: EntityIndex) {
        self.words[index / 64] &= !(1 << (index % 64));
    }

    #[inline]
    pub fn contains(&self, index: EntityIndex) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// Empties a set that has no members but these, in a time that does not grow with the world.
    #[inline]
    pub fn clear(&mut self, members: impl Iterator<Item = EntityIndex>) {
        for index in members {
            self.words[index / 64] = 0;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|word| *word == 0)
    }
}
