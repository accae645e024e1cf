//! Filling one client's packet within its budget: updates, then calls, then leaves.

use super::cache::{RecordCache, Span};
use super::debts::Debts;
use super::draft::Draft;
use super::eye::Eye;
use super::history::MIN_CHARGED_BYTES;
use super::outbox::{ClientCall, Outbox};
use super::output::Output;
use super::owners::Owners;
use super::published::Published;
use super::sight::Sight;
use super::viewer::{Pace, ViewEntry, Viewer};
use crate::base::sending::LAGGING_READER_FACTOR;
use crate::entity::ids::ClientId;
use crate::entity::record::{Put, control, number_len};
use crate::entity::schema::levels::{EVERYWHERE, OWNER};
use crate::entity::world::table::EntityIndex;
use crate::entity::world::visibility_table::Visibility;

/// A snapshot of fewer bytes is the cost of seeing an entity, and nobody's doing.
const MIN_CHARGED_SNAPSHOT_BYTES: usize = 16 << 10;

const MIN_KEPT_ENTRIES: usize = 8;

pub(super) struct Packer<'a> {
    pub published: &'a Published,
    pub outbox: &'a Outbox,
    pub cache: &'a mut RecordCache,
    pub debts: &'a mut Debts,
    pub owners: &'a Owners,
    pub client: ClientId,
    pub output: &'a mut Output,
    pub own: Option<EntityIndex>,
    pub pace: Pace,
}

impl Packer<'_> {
    /// Returns how many updates must wait for a later tick.
    pub fn tick(&mut self, viewer: &mut Viewer, sight: &Sight, draft: &mut Draft) -> usize {
        let mut postponed = 0;
        if viewer.own.is_some() {
            self.callers(viewer, sight);
            if self.pace == Pace::KeepingUp {
                self.own(viewer);
                // However loud the calls, half of the budget is kept for state.
                let room = viewer.budget.saturating_sub(self.fixed_len(viewer, sight));
                postponed = self.others(viewer, sight, draft, room.max(viewer.budget / 2));
            } else {
                postponed = self.pause(viewer, sight);
            }
            if sight.has_far_entities || !viewer.elsewhere.is_empty() {
                self.tell_elsewhere(viewer, &sight.eye);
            }
        }
        self.calls(viewer);
        for index in &sight.gone {
            let id = self.published.summaries[*index].id;
            self.output.bytes.put_control(id, control::LEAVE, None, &[]);
        }

        self.steady_settled(viewer);
        postponed
    }

    /// Makes steady the entries that can be, and are up to date.
    fn steady_settled(&self, viewer: &mut Viewer) {
        let mut position = 0;
        while let Some(entry) = viewer.entries.get(position) {
            let summary = &self.published.summaries[entry.index as EntityIndex];
            if summary.can_be_steady() && entry.version >= summary.stamps.latest {
                // This leaves the other entries their places, which are their seats.
                viewer.seats.settle(&viewer.entries.swap_remove(position));
            } else {
                position += 1;
            }
        }
        viewer.seats.close_up();
        // A whole view is entries at first, and then hardly ever again.
        let needed = viewer.entries.len().max(MIN_KEPT_ENTRIES);
        if viewer.entries.capacity() > 4 * needed {
            viewer.entries.shrink_to(needed);
        }
    }

    /// Writes only what concerns the client's own entity.
    pub fn farewell(&mut self, viewer: &mut Viewer) {
        self.own(viewer);
        self.calls(viewer);
    }

    fn own(&mut self, viewer: &mut Viewer) {
        if let Some(own) = &mut viewer.own {
            let record = self.cache.record(self.published, own);
            self.send(own, record);
        }
    }

    /// Collects the calls that the client hears. A call must find its entity there and up to date, so
    /// those entities are sent whatever the budget.
    fn callers(&mut self, viewer: &mut Viewer, sight: &Sight) {
        for position in &sight.calling {
            let entry = &mut viewer.entries[*position];
            if self.hear(&sight.eye, entry.index as EntityIndex, &mut viewer.calls) {
                let record = self.cache.record(self.published, entry);
                self.send(entry, record);
            }
        }
        for index in &sight.gone {
            self.hear(&sight.eye, *index, &mut viewer.calls);
        }
    }

    /// Adds those of the calls of `caller` that reach the client, and says whether there were any,
    /// or an answer from it.
    fn hear(&self, eye: &Eye, caller: EntityIndex, heard: &mut Vec<usize>) -> bool {
        let before = heard.len();
        let mut is_answered = false;
        for number in self.published.calls.get(&caller).into_iter().flatten() {
            let recipients = &self.outbox.calls[*number].recipients;
            is_answered |= recipients.is_for_owner && recipients.owner == Some(self.client);
            if recipients.owner != Some(self.client) && is_heard(&self.outbox.calls[*number], eye) {
                heard.push(*number);
            }
        }
        is_answered || heard.len() > before
    }

    /// Says which entities are now in another space, and which no longer are. That goes whatever the
    /// budget, with the entity's update, so that none is drawn at a pose of another space.
    fn tell_elsewhere(&mut self, viewer: &mut Viewer, eye: &Eye) {
        let mut elsewhere = Vec::new();
        for entry in viewer.entries.iter_mut().filter(|entry| entry.version > 0) {
            let index = entry.index as EntityIndex;
            let is_elsewhere = self.published.summaries[index].space != eye.space;
            if is_elsewhere {
                elsewhere.push(entry.index);
            }
            if is_elsewhere != viewer.elsewhere.binary_search(&entry.index).is_ok() {
                let record = self.cache.record(self.published, entry);
                self.send(entry, record);
                let id = self.published.summaries[index].id;
                self.output.bytes.put_control(
                    id,
                    control::ELSEWHERE,
                    None,
                    &[u8::from(is_elsewhere)],
                );
            }
        }
        elsewhere.sort_unstable();
        viewer.elsewhere = elsewhere;
    }

    /// The bytes that go whatever the budget, and those of the packet's length.
    fn fixed_len(&self, viewer: &Viewer, sight: &Sight) -> usize {
        let mut len = number_len(viewer.budget) + self.output.packet_len();
        for number in &viewer.calls {
            len += self.outbox.calls[*number].len();
        }
        for index in &sight.gone {
            len += number_len(self.published.summaries[*index].id.0 as usize) + 2;
        }
        len
    }

    /// Leaves all the state for later that no call depends on.
    fn pause(&mut self, viewer: &mut Viewer, sight: &Sight) -> usize {
        if !viewer.calls.is_empty() {
            self.own(viewer);
        }
        for number in &sight.updated {
            viewer.entries.push(viewer.seats.vacate(*number, self.published.served_version));
        }
        sight.due.len() + sight.updated.len()
    }

    fn others(
        &mut self,
        viewer: &mut Viewer,
        sight: &Sight,
        draft: &mut Draft,
        room: usize,
    ) -> usize {
        if draft.fill(self.published, self.cache, viewer, &sight.updated, &sight.due) > room {
            return self.ration(viewer, sight, draft, room);
        }
        self.send_draft(viewer, draft);
        0
    }

    #[inline]
    pub fn send_draft(&mut self, viewer: &mut Viewer, draft: &Draft) {
        draft.send(self.published, viewer, self.output);
        for due in &draft.due {
            let entry = &mut viewer.entries[due.position as usize];
            if due.is_batched {
                self.note_sent(entry);
            } else {
                self.send(entry, due.span);
            }
        }
    }

    #[inline]
    pub fn send(&mut self, entry: &mut ViewEntry, record: Span) {
        self.cache.copy(record, self.output);
        let len = record.len as usize;
        if len >= MIN_CHARGED_BYTES {
            if entry.version == 0 {
                self.charge_snapshot(entry.index as EntityIndex, len);
            } else {
                self.charge_update(entry, len);
            }
        }
        self.note_sent(entry);
    }

    #[inline]
    pub fn note_sent(&self, entry: &mut ViewEntry) {
        if entry.levels != entry.sent_levels {
            self.change_levels(entry);
        }
        entry.version = self.published.version;
        entry.priority = 0.0;
    }

    /// A player who carries a large entity into the view of one who stands still pays for it.
    fn charge_snapshot(&mut self, index: EntityIndex, len: usize) {
        let Published { histories, served_version, .. } = self.published;
        let has_moved = |index: EntityIndex| histories[index].has_moved_since(*served_version);
        if len >= MIN_CHARGED_SNAPSHOT_BYTES
            && has_moved(index)
            && !self.own.is_some_and(has_moved)
            && let Some(owner) = self.owners.get(index)
        {
            self.charge(owner, len);
        }
    }

    /// Each client pays for the properties that it has set, as far as they can be in the record.
    fn charge_update(&mut self, entry: &ViewEntry, len: usize) {
        let history = &self.published.histories[entry.index as EntityIndex];
        for bill in &history.bills {
            let property = &history.properties[bill.number];
            let (bytes, _) = property.update_since(entry.version);
            if entry.version < property.stamps.latest && bytes.len() <= len {
                self.charge(bill.payer, bytes.len());
            }
        }
    }

    fn charge(&mut self, payer: ClientId, bytes: usize) {
        if payer != self.client {
            let factor = if self.pace == Pace::Lagging { LAGGING_READER_FACTOR } else { 1 };
            self.debts.charge(payer, bytes * factor);
        }
    }

    /// Notes what the client has of each ring that it is no longer in.
    fn change_levels(&self, entry: &mut ViewEntry) {
        let published = self.published;
        if entry.version == 0 && entry.levels != OWNER {
            let entity_type = published.type_of(entry.index as EntityIndex);
            let version = if entity_type.enters_whole { published.version } else { 0 };
            entry.left_at = vec![version; entity_type.rings.len()].into();
        }
        let left = entry.sent_levels & !entry.levels & !EVERYWHERE;
        for (ring, left_at) in entry.left_at.iter_mut().enumerate() {
            if left >> ring & 1 == 1 {
                *left_at = entry.version;
            }
        }
        entry.sent_levels = entry.levels;
    }

    /// Writes the calls in the order in which they were made.
    fn calls(&mut self, viewer: &mut Viewer) {
        viewer.calls.sort_unstable();
        for number in viewer.calls.drain(..) {
            let call = &self.outbox.calls[number];
            self.outbox.write(call, self.output);
            if let Some(payer) = call.payer {
                self.charge(payer, call.len());
            }
        }
    }
}

/// Whether a viewer who has the calling entity in view gets this call.
fn is_heard(call: &ClientCall, eye: &Eye) -> bool {
    let Some(earshot) = call.recipients.viewers else { return false };
    let visibility = match &call.rules {
        Some(rules) => rules.for_viewer(eye.own),
        None => Visibility::Nearby,
    };
    let distance = if eye.space == Some(earshot.location.space) {
        earshot.location.ground.squared_distance(eye.ground)
    } else {
        f32::INFINITY
    };
    distance <= earshot.reach && eye.reaches(earshot.location, visibility)
}
