//! What clients can be told of an entity: each value encoded once, with the version that set it.
//!
//! No queue of changes is kept for anyone. A viewer remembers one version for
//! each entity, and gets what is newer: as a patch if it has the value just
//! before, and whole if it has fallen further behind.

use std::mem;

use smallvec::SmallVec;

use super::{Index, World};
use crate::entity::definition::{Node, Values};
use crate::entity::layout::{Address, Layout};
use crate::entity::pose::Rounded;
use crate::entity::record::patch;

/// When a value was set, and when the one before it was.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamps {
    pub latest: u64,
    pub previous: u64,
}

impl Stamps {
    fn advance(&mut self, version: u64) {
        self.previous = mem::replace(&mut self.latest, version);
    }

    /// Whether a viewer that is behind, at version `since`, has the value before the latest.
    pub fn follows(self, since: u64) -> bool {
        since >= self.previous && since > 0
    }
}

#[derive(Clone, Default)]
pub(super) struct Published {
    /// Most are a few bytes, and a snapshot reads them all.
    pub bytes: SmallVec<[u8; 16]>,
    /// From the previous value, if that is shorter than `bytes`.
    pub patch: Vec<u8>,
    pub stamps: Stamps,
    is_marked: bool,
}

#[derive(Default)]
pub(super) struct History {
    /// By number.
    pub properties: Box<[Published]>,
    /// The latest version of any of them.
    pub properties_at: u64,
    pub pose: Rounded,
    /// What the next version will have. It is noted at once, while the entity is in the cache.
    pub next_pose: Rounded,
    /// From the previous position.
    pub step: [i32; 3],
    /// Of the position, yaw, pitch and roll.
    pub pose_stamps: [Stamps; 4],
    pub teleported_at: u64,
    pub is_teleported: bool,
    marked: SmallVec<[u32; 4]>,
    /// Whether it is in [`World::edited`].
    is_listed: bool,
}

impl History {
    pub fn new(layout: &Layout, values: &dyn Values) -> Self {
        let count = layout.properties.len();
        Self {
            properties: vec![Published { is_marked: true, ..Published::default() }; count].into(),
            marked: (0..count as u32).collect(),
            next_pose: values.pose().map(Rounded::from).unwrap_or_default(),
            is_teleported: true,
            is_listed: true,
            ..Self::default()
        }
    }

    /// Says whether anything really changed.
    fn publish(
        &mut self,
        values: &dyn Values,
        layout: &Layout,
        version: u64,
        new: &mut Vec<u8>,
    ) -> bool {
        self.is_listed = false;
        for number in mem::take(&mut self.marked).into_iter().map(|number| number as usize) {
            let (Address { node, position, .. }, old) =
                (layout.properties[number].address, &mut self.properties[number]);
            old.is_marked = false;
            values.encode(node, position, new);
            if *old.bytes != **new || old.stamps.latest == 0 {
                patch::make(&old.bytes, new, &mut old.patch);
                old.bytes.clear();
                old.bytes.extend_from_slice(new);
                old.stamps.advance(version);
                self.properties_at = version;
            }
        }
        if mem::take(&mut self.is_teleported) {
            self.teleported_at = version;
        }
        let has_moved = self.publish_pose(self.next_pose, version);
        has_moved || self.properties_at == version || self.teleported_at == version
    }

    fn publish_pose(&mut self, new: Rounded, version: u64) -> bool {
        let old = mem::replace(&mut self.pose, new);
        if old.position != new.position {
            self.step = std::array::from_fn(|n| new.position[n].wrapping_sub(old.position[n]));
            self.pose_stamps[0].advance(version);
        }
        for angle in (0..3).filter(|angle| old.direction[*angle] != new.direction[*angle]) {
            self.pose_stamps[angle + 1].advance(version);
        }
        old != new
    }
}

impl World {
    /// The history of an entity that has been edited.
    pub(super) fn history_mut(&mut self, index: Index) -> &mut History {
        if !mem::replace(&mut self.record_mut(index).history.is_listed, true) {
            self.edited.push(index);
        }
        &mut self.record_mut(index).history
    }

    pub(super) fn mark(&mut self, index: Index, node: Node, position: usize) {
        if let Some(number) = self.layouts[self.record(index).kind].property_numbers[node][position]
        {
            let history = self.history_mut(index);
            if !mem::replace(&mut history.properties[number].is_marked, true) {
                history.marked.push(number as u32);
            }
        }
    }

    /// Makes a new version of all that was edited, and notes who may need it.
    pub(super) fn publish(&mut self) {
        self.clock += 1;
        let (mut edited, mut scratch) = (mem::take(&mut self.edited), Vec::new());
        for index in edited.drain(..) {
            let Some(record) = &mut self.records[index] else { continue };
            let (layout, beacon) = (&self.layouts[record.kind], &mut self.beacons[index]);
            if record.history.publish(&*record.values, layout, self.clock, &mut scratch) {
                beacon.stamps.advance(self.clock);
                if beacon.is_shown && beacon.space.is_some() {
                    self.grid.touch_at(index);
                }
            }
            self.round.news.write(index, record, layout, beacon, self.served_at);
            if let Some(owner) = record.owner {
                self.wake(owner);
            }
        }
        self.edited = edited;
        self.announce_calls();
    }
}
