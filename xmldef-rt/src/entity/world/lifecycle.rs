//! Creating and destroying entities, and moving them between spaces.

use super::history::History;
use super::view::Beacon;
use super::{Index, Record, World};
use crate::entity::definition::{BASE, CELL, Hook};
use crate::entity::pose::Ground;
use crate::entity::{Entity, EntityId, HasPart, Pose, Ref, SpaceId, side};

/// These run hooks, so they wait while a method of the same entity is running.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Enter(SpaceId),
    Leave,
    LinkLost,
    Destroy,
}

impl World {
    /// Creates an entity with these values, and starts its base part.
    ///
    /// A NaN or an infinity in its pose becomes 0.
    pub fn create<E: Entity>(&mut self, mut values: E) -> Ref<E> {
        if let Some(Pose { position, direction }) = values.pose_mut() {
            let numbers = position.iter_mut().chain(direction);
            numbers.filter(|number| !number.is_finite()).for_each(|number| *number = 0.0);
        }
        let (id, layout) = (self.next_id(), &self.layouts[E::KIND]);
        let record = Record {
            id,
            kind: E::KIND,
            behaviours: layout.nodes.iter().map(|_| [None, None]).collect(),
            running: 0,
            is_ending: false,
            has_ended: false,
            owner: None,
            history: History::new(layout, &values),
            values: Box::new(values),
        };
        let beacon = Beacon::new(E::KIND, layout);
        let index = self.free.pop().unwrap_or(self.records.len());
        if index == self.records.len() {
            self.records.push(Some(record));
            self.beacons.push(beacon);
            self.is_owned.push(false);
        } else {
            (self.records[index], self.beacons[index]) = (Some(record), beacon);
        }
        self.indices.insert(id, index);
        self.edited.push(index);
        self.start(index, BASE);
        self.settle(index);
        Ref::new(id, 0).at(index)
    }

    /// Puts it into `space` at its pose. Its cell part starts, unless it comes from another space.
    ///
    /// Like the two below, this waits for the end of any method that the entity is running.
    pub fn enter_space<E: Entity + HasPart<side::Cell>>(&mut self, entity: Ref<E>, space: SpaceId) {
        self.change(entity.id, Change::Enter(space));
    }

    /// Takes it out of its space. Its cell part ends, and keeps its properties for the next one.
    pub fn leave_space(&mut self, id: impl Into<EntityId>) {
        self.change(id.into(), Change::Leave);
    }

    /// Ends its cell part and then its base part. Its clients still get the calls that it has made.
    pub fn destroy(&mut self, id: impl Into<EntityId>) {
        self.change(id.into(), Change::Destroy);
    }

    fn next_id(&mut self) -> EntityId {
        loop {
            self.last_id = EntityId(self.last_id.0 % i32::MAX as u32 + 1);
            if !self.indices.contains_key(&self.last_id) {
                return self.last_id;
            }
        }
    }

    pub(super) fn change(&mut self, id: EntityId, change: Change) {
        if let Some(index) = self.index(id) {
            self.postponed.push((index, change));
            self.settle(index);
        }
    }

    /// Makes the changes that wait for this entity, if they can be made now.
    pub(super) fn settle(&mut self, index: Index) {
        while self.record(index).running == 0
            && let Some(at) = self.postponed.iter().position(|(waiting, _)| *waiting == index)
        {
            match self.postponed.remove(at).1 {
                _ if self.record(index).is_ending => {}
                Change::Enter(space) => self.enter(index, space),
                Change::Leave => self.leave(index),
                Change::LinkLost => {
                    [BASE, CELL].into_iter().for_each(|side| self.tell(index, side, Hook::LinkLost))
                }
                Change::Destroy => self.end(index),
            }
        }
    }

    fn enter(&mut self, index: Index, space: SpaceId) {
        let was_outside = self.beacons[index].space.is_none();
        self.relocate(index, Some(space));
        // A viewer who follows it there must not add up steps from two spaces.
        self.history_mut(index).is_teleported = true;
        if was_outside {
            self.start(index, CELL);
        }
    }

    fn leave(&mut self, index: Index) {
        if self.beacons[index].space.is_some() {
            self.stop(index, CELL);
            self.relocate(index, None);
        }
    }

    fn end(&mut self, index: Index) {
        self.record_mut(index).is_ending = true;
        self.leave(index);
        self.stop(index, BASE);
        self.disown(index);
        let id = self.record(index).id;
        self.indices.remove(&id);
        self.record_mut(index).has_ended = true;
        self.ended.push(index);
    }

    /// Brings the grid and the beacon up to date with the entity's pose.
    fn relocate(&mut self, index: Index, space: Option<SpaceId>) {
        let pose = self.record(index).values.pose().copied().unwrap_or_default();
        self.beacons[index].space = space;
        self.round.news.alert(index);
        self.moved(index, pose.position);
    }

    pub(super) fn moved(&mut self, index: Index, position: [f32; 3]) {
        let beacon = &mut self.beacons[index];
        beacon.ground = Ground::under(position);
        self.grid.relocate(index, beacon.space.map(|space| (space, beacon.ground)));
        // This wakes its owner too.
        self.history_mut(index);
    }
}
