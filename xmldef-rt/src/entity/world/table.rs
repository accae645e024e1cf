//! The entity table: each live entity's values, and the marks of what has changed in them.

use std::mem;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::id_blocks::IdBlocks;
use super::tally::Tally;
use crate::entity::ids::{ClientId, EntityId};
use crate::entity::pose::{Pose, Rounded};
use crate::entity::values::Values;

/// An entity's place in the table. It is used again after the tick in which the entity ends.
pub(super) type EntityIndex = usize;

/// Who takes the marks. One write marks for both, and each takes them at its own pace.
#[derive(Clone, Copy)]
pub(super) enum Consumer {
    Replication = 0,
    Saving = 1,
}

pub(super) struct LiveEntity {
    pub id: EntityId,
    /// Its type's place in the schema.
    pub kind: usize,
    pub values: Box<dyn Values>,
    pub ownership: Ownership,
    /// The pose as clients get it. It is noted at the write, while the values are in the cache.
    pub rounded_pose: Rounded,
    /// By position, the client whose call last set each property, until replication takes the marks.
    pub payers: Vec<(usize, ClientId)>,
    has_ended: bool,
    /// A bit for each of [`Mark`]'s values, for each consumer.
    marks: SmallVec<[[u64; 2]; 1]>,
}

/// Whose an entity is.
#[derive(Clone, Copy, Default)]
pub(super) struct Ownership {
    pub owner: Option<ClientId>,
    pub has_had_owner: bool,
    /// Whether its owner has disconnected. It is still that player's, until it is given or taken back.
    pub is_orphaned: bool,
}

/// Something that has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Pose,
    /// The pose has jumped, or is in another space.
    Teleport,
    /// The property at this position.
    Property(usize),
}

#[derive(Default)]
struct Row {
    entity: Option<LiveEntity>,
    /// Whether the index is in each consumer's list. That outlives the entity.
    is_listed: [bool; 2],
}

pub(super) struct EntityTable {
    rows: Vec<Row>,
    indices: FxHashMap<EntityId, EntityIndex>,
    last_id: EntityId,
    /// Where the ids come from instead, if the world is one of several.
    pub id_blocks: Option<IdBlocks>,
    free: Vec<EntityIndex>,
    ended: Vec<EntityIndex>,
    /// For each consumer, the entities that may have marks for it.
    marked: [Vec<EntityIndex>; 2],
    tally: Tally,
}

const GONE: &str = "a part was kept beyond the tick in which its entity ended";

impl Mark {
    const FIRST_PROPERTY: usize = 2;

    fn bit(self) -> usize {
        match self {
            Self::Pose => 0,
            Self::Teleport => 1,
            Self::Property(position) => Self::FIRST_PROPERTY + position,
        }
    }

    fn of_bit(bit: usize) -> Self {
        match bit {
            0 => Self::Pose,
            1 => Self::Teleport,
            _ => Self::Property(bit - Self::FIRST_PROPERTY),
        }
    }
}

impl LiveEntity {
    /// Clears the consumer's marks, and shows each to `visit` with the values.
    #[inline]
    pub fn take_marks(&mut self, consumer: Consumer, mut visit: impl FnMut(Mark, &dyn Values)) {
        for (word, marks) in self.marks.iter_mut().enumerate() {
            let mut bits = mem::take(&mut marks[consumer as usize]);
            while bits != 0 {
                visit(Mark::of_bit(word * 64 + bits.trailing_zeros() as usize), &*self.values);
                bits &= bits - 1;
            }
        }
    }

    /// The position of the first property that is marked for the consumer, if it is an early one.
    #[inline]
    pub fn first_marked_property(&self, consumer: Consumer) -> Option<usize> {
        let bits = self.marks[0][consumer as usize] >> Mark::FIRST_PROPERTY;
        (bits != 0).then_some(bits.trailing_zeros() as usize)
    }

    /// Clears the consumer's mark, and says whether it was set.
    pub fn take_mark(&mut self, consumer: Consumer, mark: Mark) -> bool {
        let marks = &mut self.marks[mark.bit() / 64][consumer as usize];
        let bit = 1 << (mark.bit() % 64);
        mem::replace(marks, *marks & !bit) & bit != 0
    }

    pub fn pose(&self) -> Pose {
        self.values.pose().copied().unwrap_or_default()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl EntityTable {
    pub fn new(tally: Tally) -> Self {
        Self {
            rows: Vec::new(),
            indices: FxHashMap::default(),
            last_id: EntityId(0),
            id_blocks: None,
            free: Vec::new(),
            ended: Vec::new(),
            marked: Default::default(),
            tally,
        }
    }

    /// Adds an entity with so many properties, all of which count as changed.
    pub fn insert(
        &mut self,
        id: EntityId,
        kind: usize,
        values: Box<dyn Values>,
        properties: usize,
    ) -> EntityIndex {
        let entity = LiveEntity {
            id,
            kind,
            rounded_pose: values.pose().map(Rounded::from).unwrap_or_default(),
            values,
            ownership: Ownership::default(),
            payers: Vec::new(),
            has_ended: false,
            marks: smallvec![[0; 2]; Mark::Property(properties).bit().div_ceil(64)],
        };
        let index = self.free.pop().unwrap_or(self.rows.len());
        if index == self.rows.len() {
            self.rows.push(Row::default());
        }
        self.rows[index].entity = Some(entity);
        self.indices.insert(id, index);
        self.mark(index, Mark::Teleport);
        for position in 0..properties {
            self.mark(index, Mark::Property(position));
        }
        index
    }

    pub fn next_id(&mut self) -> EntityId {
        if let Some(blocks) = &mut self.id_blocks {
            return blocks.take();
        }
        loop {
            self.last_id = EntityId(self.last_id.0 % i32::MAX as u32 + 1);
            if !self.indices.contains_key(&self.last_id) {
                return self.last_id;
            }
        }
    }

    /// Makes the entity's id unknown. Its row stays until [`sweep`](Self::sweep).
    pub fn end(&mut self, index: EntityIndex) {
        let entity = self.get_mut(index);
        entity.has_ended = true;
        let id = entity.id;
        self.indices.remove(&id);
        self.ended.push(index);
    }

    /// Undoes the latest [`end`](Self::end), which was of this entity.
    pub fn revive(&mut self, index: EntityIndex) {
        let entity = self.get_mut(index);
        entity.has_ended = false;
        let id = entity.id;
        self.indices.insert(id, index);
        self.ended.pop();
    }

    /// Undoes an [`insert`](Self::insert). The id stays used, as a behaviour may have kept it.
    pub fn discard(&mut self, index: EntityIndex) {
        let id = self.get(index).id;
        self.indices.remove(&id);
        self.rows[index].entity = None;
        self.free.push(index);
    }

    /// Frees the rows of the entities that have ended, and shows each to `visit`.
    pub fn sweep(&mut self, mut visit: impl FnMut(EntityIndex)) {
        for index in self.ended.drain(..) {
            self.rows[index].entity = None;
            self.free.push(index);
            visit(index);
        }
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub fn index(&self, id: EntityId) -> Option<EntityIndex> {
        self.indices.get(&id).copied()
    }

    /// Finds an entity, with no search if it is at `hint`.
    #[inline]
    pub fn index_near(&self, id: EntityId, hint: EntityIndex) -> Option<EntityIndex> {
        match self.rows.get(hint) {
            Some(Row { entity: Some(entity), .. }) if entity.id == id && !entity.has_ended => {
                Some(hint)
            }
            _ => self.index(id),
        }
    }

    #[inline]
    pub fn get(&self, index: EntityIndex) -> &LiveEntity {
        self.rows[index].entity.as_ref().expect(GONE)
    }

    #[inline]
    pub fn get_mut(&mut self, index: EntityIndex) -> &mut LiveEntity {
        self.rows[index].entity.as_mut().expect(GONE)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityIndex, &LiveEntity)> {
        let rows = self.rows.iter().enumerate();
        let entities = rows.filter_map(|(index, row)| Some((index, row.entity.as_ref()?)));
        entities.filter(|(_, entity)| !entity.has_ended)
    }

    /// Notes a change for every consumer, and returns the entity so that it can be made.
    #[inline]
    pub fn mark(&mut self, index: EntityIndex, mark: Mark) -> &mut LiveEntity {
        let row = &mut self.rows[index];
        for (is_listed, marked) in row.is_listed.iter_mut().zip(&mut self.marked) {
            if !mem::replace(is_listed, true) {
                marked.push(index);
                self.tally.add();
            }
        }
        let entity = row.entity.as_mut().expect(GONE);
        for marks in &mut entity.marks[mark.bit() / 64] {
            *marks |= 1 << (mark.bit() % 64);
        }
        entity
    }

    /// Has the consumer visit the entity, for a change that the table does not hold.
    pub fn list(&mut self, index: EntityIndex, consumer: Consumer) {
        if !mem::replace(&mut self.rows[index].is_listed[consumer as usize], true) {
            self.marked[consumer as usize].push(index);
        }
    }

    /// Visits each entity that has been marked since the consumer last asked.
    pub fn drain_marked(
        &mut self,
        consumer: Consumer,
        mut visit: impl FnMut(EntityIndex, &mut LiveEntity),
    ) {
        // One at a time, so that a visitor's panic loses no other entity's marks.
        while let Some(index) = self.pop_marked(consumer) {
            visit(index, self.get_mut(index));
        }
    }

    /// Takes an entity that has been marked since the consumer last took it.
    #[inline]
    pub fn pop_marked(&mut self, consumer: Consumer) -> Option<EntityIndex> {
        loop {
            let index = self.marked[consumer as usize].pop()?;
            let row = &mut self.rows[index];
            row.is_listed[consumer as usize] = false;
            if row.entity.is_some() {
                return Some(index);
            }
        }
    }

    /// The index that [`pop_marked`](Self::pop_marked) gives after so many others, and its row.
    #[inline]
    pub fn upcoming(
        &self,
        consumer: Consumer,
        distance: usize,
    ) -> Option<(EntityIndex, &Option<LiveEntity>)> {
        let index = *self.marked[consumer as usize].iter().nth_back(distance)?;
        Some((index, &self.rows[index].entity))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::Decoded;

    struct Nothing;

    impl Values for Nothing {
        fn read(&mut self, _: usize, _: &[u8]) -> Decoded {
            Ok(())
        }
    }

    fn take(table: &mut EntityTable, consumer: Consumer) -> Vec<Mark> {
        let mut marks = Vec::new();
        table.drain_marked(consumer, |_, entity| {
            entity.take_marks(consumer, |mark, _| marks.push(mark))
        });
        marks
    }

    #[test]
    fn each_consumer_takes_one_mark_at_its_own_pace() {
        let mut table = EntityTable::new(Tally::default());
        let index = table.insert(EntityId(1), 0, Box::new(Nothing), 100);
        assert_eq!(take(&mut table, Consumer::Replication).len(), 101);
        assert_eq!(take(&mut table, Consumer::Saving).len(), 101);

        table.mark(index, Mark::Property(99));
        assert_eq!(take(&mut table, Consumer::Replication), [Mark::Property(99)]);
        table.mark(index, Mark::Pose);
        assert_eq!(take(&mut table, Consumer::Replication), [Mark::Pose]);
        assert_eq!(take(&mut table, Consumer::Saving), [Mark::Pose, Mark::Property(99)]);
        assert_eq!(take(&mut table, Consumer::Saving), []);
    }

    #[test]
    fn a_row_is_used_again_under_a_new_id_and_is_listed_once() {
        let mut table = EntityTable::new(Tally::default());
        for id in 1..10 {
            let new_id = table.next_id();
            let index = table.insert(new_id, 0, Box::new(Nothing), 1);
            assert_eq!((index, table.get(index).id), (0, EntityId(id)));
            assert_eq!(table.index_near(EntityId(id - 1), index), None);
            table.end(index);
            table.sweep(|_| ());
        }
        assert_eq!(table.marked[Consumer::Saving as usize], [0]);
    }
}
