//! What clients can be told of an entity: each value encoded once, with the version that set it.
//!
//! No queue of changes is kept for anyone. A viewer remembers one version for
//! each entity, and gets what is newer: as a patch if it has the value just
//! before, and whole if it has fallen further behind.

use std::mem;
use std::ops::Range;

use smallvec::SmallVec;

use crate::entity::ids::{ClientId, EntityId, SpaceId};
use crate::entity::pose::{Ground, Rounded};
use crate::entity::record::patch;
use crate::entity::schema::EntityType;
use crate::entity::world::table::{Consumer, LiveEntity, Mark};

/// When a value was set, and when the one before it was. Version 0 stands for never.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamps {
    pub latest: u64,
    pub previous: u64,
}

impl Stamps {
    pub fn advance(&mut self, version: u64) {
        self.previous = mem::replace(&mut self.latest, version);
    }

    /// Whether a viewer that is behind, at version `since`, has the value before the latest.
    pub fn follows(self, since: u64) -> bool {
        since >= self.previous && since > 0
    }
}

/// What a view reads of an entity in every tick, kept apart so that it stays in the cache.
#[derive(Default)]
pub(super) struct Summary {
    pub id: EntityId,
    pub ground: Ground,
    pub space: Option<SpaceId>,
    /// Of its last two changes.
    pub stamps: Stamps,
    pub kind: u32,
    pub has_rings: bool,
    pub is_shown: bool,
    pub has_calls: bool,
    /// Whether more than distance may decide who sees it.
    pub has_rules: bool,
}

impl Summary {
    /// Whether a viewer who is up to date needs no more than its distance checked.
    pub fn can_be_steady(&self) -> bool {
        !self.has_rings && !self.has_rules
    }
}

#[derive(Clone, Default)]
pub(super) struct PublishedProperty {
    /// Most are a few bytes, and a snapshot reads them all.
    pub bytes: SmallVec<[u8; 16]>,
    /// From the previous value, if that is shorter than `bytes`.
    pub patch: Vec<u8>,
    pub stamps: Stamps,
}

#[derive(Default)]
pub(super) struct History {
    pub id: EntityId,
    /// By number.
    pub properties: Box<[PublishedProperty]>,
    /// Of the last two versions that changed any of them.
    property_stamps: Stamps,
    /// The numbers between which the latest did.
    last_changed: Range<u32>,
    pub pose: Rounded,
    /// From the previous position.
    pub step: [i32; 3],
    /// Of the position, yaw, pitch and roll.
    pub pose_stamps: [Stamps; 4],
    pub teleported_at: u64,
    /// The large properties whose latest values were set by clients' calls.
    pub bills: Vec<Bill>,
}

/// A value of fewer bytes is not charged to anyone: a property has at most one update in a tick.
pub(super) const MIN_CHARGED_BYTES: usize = 256;

/// Who pays for sending one property.
pub(super) struct Bill {
    pub number: usize,
    pub payer: ClientId,
}

impl History {
    pub fn new(id: EntityId) -> Self {
        Self { id, ..Self::default() }
    }

    /// Takes the entity's marks, and says whether anything that clients see has really changed.
    pub fn publish(
        &mut self,
        entity: &mut LiveEntity,
        entity_type: &EntityType,
        version: u64,
        scratch: &mut Vec<u8>,
    ) -> bool {
        // Made only now, so that the values of entities that are created together lie together.
        let count = entity_type.shown_properties.len();
        if self.properties.len() < count {
            self.properties = vec![PublishedProperty::default(); count].into();
        }
        entity.take_marks(Consumer::Replication, |mark, values| match mark {
            Mark::Pose => {}
            Mark::Teleport => self.teleported_at = version,
            Mark::Property(position) => {
                let property = &entity_type.properties[position];
                let Some(number) = property.number else { return };
                values.encode(property.address.holder, property.address.position, scratch);
                if self.properties[number].replace(scratch, version) {
                    self.note_change(number as u32, version);
                }
            }
        });
        let has_new_property = self.property_stamps.latest == version;
        if has_new_property {
            self.bill(&entity.payers, entity_type, version);
        }
        entity.payers.clear();
        let has_moved = self.publish_pose(entity.rounded_pose, version);
        has_moved || has_new_property || self.teleported_at == version
    }

    fn note_change(&mut self, number: u32, version: u64) {
        if self.property_stamps.latest < version {
            self.property_stamps.advance(version);
            self.last_changed = number..number;
        }
        self.last_changed.start = self.last_changed.start.min(number);
        self.last_changed.end = self.last_changed.end.max(number + 1);
    }

    /// The numbers among which are all the properties that have changed after `version`.
    #[inline]
    pub fn properties_changed_since(&self, version: u64) -> Range<usize> {
        if self.property_stamps.latest <= version {
            0..0
        } else if self.property_stamps.follows(version) {
            self.last_changed.start as usize..self.last_changed.end as usize
        } else {
            0..self.properties.len()
        }
    }

    fn bill(&mut self, payers: &[(usize, ClientId)], entity_type: &EntityType, version: u64) {
        self.bills.retain(|bill| self.properties[bill.number].stamps.latest < version);
        for &(position, payer) in payers {
            if let Some(number) = entity_type.properties[position].number
                && self.properties[number].stamps.latest == version
                && self.properties[number].bytes.len() >= MIN_CHARGED_BYTES
            {
                self.bills.push(Bill { number, payer });
            }
        }
    }

    /// Whether it has moved after `version`.
    pub fn has_moved_since(&self, version: u64) -> bool {
        self.pose_stamps[0].latest > version || self.teleported_at > version
    }

    fn publish_pose(&mut self, new: Rounded, version: u64) -> bool {
        let old = mem::replace(&mut self.pose, new);
        if old.position != new.position {
            self.step = std::array::from_fn(|n| new.position[n].wrapping_sub(old.position[n]));
            self.pose_stamps[0].advance(version);
        }
        for angle in 0..3 {
            if old.direction[angle] != new.direction[angle] {
                self.pose_stamps[angle + 1].advance(version);
            }
        }
        old != new
    }
}

impl PublishedProperty {
    /// What a viewer that has version `since` is sent, and whether that is a patch.
    pub fn update_since(&self, since: u64) -> (&[u8], bool) {
        let is_patch = !self.patch.is_empty() && self.stamps.follows(since);
        (if is_patch { &self.patch } else { &self.bytes }, is_patch)
    }

    /// Says whether `new` is another value.
    fn replace(&mut self, new: &[u8], version: u64) -> bool {
        if *self.bytes == *new && self.stamps.latest > 0 {
            return false;
        }
        patch::make(&self.bytes, new, &mut self.patch);
        self.bytes.clear();
        self.bytes.extend_from_slice(new);
        // A value that was once large must not keep its memory.
        if self.bytes.capacity() > 4 * new.len().max(16) {
            self.bytes.shrink_to_fit();
        }
        self.patch.shrink_to(4 * self.patch.len().max(16));
        self.stamps.advance(version);
        true
    }
}
