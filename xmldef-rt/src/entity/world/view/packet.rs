//! Filling one client's packet within its budget: updates, then calls, then leaves.

use rustc_hash::FxHashMap;

use super::cache::{Cache, Span};
use super::news::News;
use super::sight::Sight;
use super::{Entry, Viewer};
use crate::entity::ClientId;
use crate::entity::layout::{EVERYWHERE, OWNER};
use crate::entity::record::{Put, control, number_len};
use crate::entity::world::{Index, World};

/// An entity beside the viewer gains priority this many times as fast as one at the edge.
const NEARNESS: f32 = 4.0;

type Calls = FxHashMap<Index, Vec<usize>>;

pub(super) struct Packer<'a> {
    world: &'a World,
    cache: &'a mut Cache,
    packet: &'a mut Vec<u8>,
}

impl<'a> Packer<'a> {
    pub fn new(world: &'a World, cache: &'a mut Cache, packet: &'a mut Vec<u8>) -> Self {
        packet.clear();
        Self { world, cache, packet }
    }

    /// Returns how many updates must wait for a later tick.
    pub fn tick(
        mut self,
        client: ClientId,
        viewer: &mut Viewer,
        sight: &mut Sight,
        news: &News,
        calls: &Calls,
    ) -> usize {
        let Some(own) = viewer.own_index() else { return 0 };
        self.own(viewer);
        let calling = sight.calling.iter().map(|at| viewer.entries[*at].index as Index);
        let heard = calling.chain(sight.gone.iter().copied()).filter_map(|index| calls.get(&index));
        viewer.calls.extend(heard.flatten().filter(|number| self.hears(client, own, **number)));

        let room = viewer.budget.saturating_sub(self.fixed_len(viewer, sight));
        let postponed = self.others(own, viewer, sight, news, room);
        if postponed > 0 {
            let unknown =
                sight.calling.iter().map(|at| &viewer.entries[*at]).filter(|it| it.version == 0);
            let (unknown, outbox) =
                (Vec::from_iter(unknown.map(|it| it.index as Index)), self.world.outbox.borrow());
            viewer.calls.retain(|number| !unknown.contains(&outbox.calls[*number].index));
        }
        self.calls(viewer);
        for index in &sight.gone {
            self.packet.put_control(self.world.record(*index).id, control::LEAVE, None, &[]);
        }
        let is_steady = |entry: &mut Entry| {
            let beacon = &self.world.beacons[entry.index as Index];
            !beacon.has_rings && entry.version >= beacon.stamps.latest
        };
        viewer.steady.extend(viewer.entries.extract_if(.., is_steady).map(|entry| entry.index));
        postponed
    }

    /// Only what concerns the client's own entity.
    pub fn farewell(mut self, viewer: &mut Viewer) {
        self.own(viewer);
        self.calls(viewer);
    }

    fn own(&mut self, viewer: &mut Viewer) {
        if let Some(own) = &mut viewer.own {
            let record = self.cache.record(self.world, own);
            self.send(own, record);
        }
    }

    fn hears(&self, client: ClientId, own: Index, number: usize) -> bool {
        let (call, eye) = (&self.world.outbox.borrow().calls[number], &self.world.beacons[own]);
        call.owner != Some(client)
            && call.origin.is_some_and(|(space, ground, reach)| {
                eye.space == Some(space) && ground.squared_distance(eye.ground) <= reach
            })
    }

    /// The bytes that go whatever the budget, and those of the packet's length.
    fn fixed_len(&self, viewer: &Viewer, sight: &Sight) -> usize {
        let outbox = self.world.outbox.borrow();
        let calls = viewer.calls.iter().map(|number| outbox.calls[*number].record.len());
        let leaves =
            sight.gone.iter().map(|it| number_len(self.world.record(*it).id.0 as usize) + 2);
        number_len(viewer.budget) + self.packet.len() + calls.chain(leaves).sum::<usize>()
    }

    fn others(
        &mut self,
        own: Index,
        viewer: &mut Viewer,
        sight: &mut Sight,
        news: &News,
        room: usize,
    ) -> usize {
        let gathered = &sight.news[..sight.news_len];
        let (due, records, Viewer { steady, entries, .. }) =
            (&sight.due, &mut sight.records, viewer);
        let (world, cache) = (self.world, &mut *self.cache);
        records.clear();
        records.extend(due.iter().map(|at| (*at, cache.record(world, &entries[*at as usize]))));
        if gathered.len() + records.iter().map(|(_, record)| record.len as usize).sum::<usize>()
            <= room
        {
            self.packet.extend_from_slice(gathered);
            records.iter().for_each(|(at, record)| self.send(&mut entries[*at as usize], *record));
            return 0;
        }
        // Any of them may fall behind now.
        for index in steady.extract_if(.., |index| news.has_record(*index)) {
            let entry = Entry::unsteady(index, world.served_at);
            records.push((entries.len() as u32, cache.record(world, &entry)));
            entries.push(entry);
        }
        self.by_priority(own, entries, records, room)
    }

    fn by_priority(
        &mut self,
        own: Index,
        entries: &mut [Entry],
        records: &mut [(u32, Span)],
        mut room: usize,
    ) -> usize {
        let (beacons, radius) = (&self.world.beacons, self.world.settings.view_radius);
        for (at, _) in records.iter() {
            let entry = &mut entries[*at as usize];
            let distance =
                beacons[entry.index as Index].ground.squared_distance(beacons[own].ground).sqrt();
            entry.priority += 1.0 + (NEARNESS - 1.0) * (1.0 - distance / radius).max(0.0);
        }
        records.sort_unstable_by(|(a, _), (b, _)| {
            entries[*b as usize].priority.total_cmp(&entries[*a as usize].priority)
        });
        let (mut postponed, mut is_first) = (0, true);
        for &(at, record) in records.iter() {
            // The first always goes, or a record larger than the budget never would.
            if record.len as usize <= room || is_first {
                room = room.saturating_sub(record.len as usize);
                is_first &= record.len == 0;
                self.send(&mut entries[at as usize], record);
            } else {
                postponed += 1;
            }
        }
        postponed
    }

    #[inline]
    fn send(&mut self, entry: &mut Entry, record: Span) {
        self.cache.copy(record, self.packet);
        if entry.levels != entry.sent_levels {
            self.change_levels(entry);
        }
        (entry.version, entry.priority) = (self.world.clock, 0.0);
    }

    /// Notes what the client has of each ring that it is no longer in.
    fn change_levels(&self, entry: &mut Entry) {
        let world = self.world;
        if entry.version == 0 && entry.levels != OWNER {
            let rings =
                world.layouts[world.beacons[entry.index as Index].kind as usize].rings.len();
            entry.left_at =
                vec![if world.schema.enters_whole { world.clock } else { 0 }; rings].into();
        }
        let left = entry.sent_levels & !entry.levels & !EVERYWHERE;
        for (_, left_at) in
            entry.left_at.iter_mut().enumerate().filter(|(ring, _)| left >> ring & 1 == 1)
        {
            *left_at = entry.version;
        }
        entry.sent_levels = entry.levels;
    }

    /// In the order in which they were made.
    fn calls(&mut self, viewer: &mut Viewer) {
        let outbox = self.world.outbox.borrow();
        viewer.calls.sort_unstable();
        for number in viewer.calls.drain(..) {
            self.packet.extend_from_slice(&outbox.bytes[outbox.calls[number].record.clone()]);
        }
    }
}
