//! Choosing among a client's updates when they do not all fit its budget.

use super::batch::Batch;
use super::cache::Span;
use super::draft::Draft;
use super::eye::Eye;
use super::packer::Packer;
use super::sight::Sight;
use super::viewer::Viewer;
use crate::entity::world::table::EntityIndex;

/// An entity beside the viewer gains priority this many times as fast as one at the edge.
const NEARNESS: f32 = 4.0;

#[derive(Clone, Copy)]
struct Candidate {
    /// Its entry's place in the view.
    position: u32,
    /// The seat that it had at the start of the tick, if it was steady.
    seat: Option<u32>,
    record: Span,
    /// How many bytes it adds to the draft.
    drafted_len: usize,
    /// What it would take in each tick from now on, if it is known to be up to date.
    recurring_len: Option<usize>,
}

impl Packer<'_> {
    /// Sends the most urgent updates of a `draft` that is larger than `room`, and counts the others.
    pub(super) fn ration(
        &mut self,
        viewer: &mut Viewer,
        sight: &Sight,
        draft: &mut Draft,
        room: usize,
    ) -> usize {
        let mut candidates = self.candidates(viewer, sight, draft);
        self.rank(&sight.eye, viewer, &mut candidates);
        if would_fit_once_up_to_date(&candidates, viewer, room) {
            // One that is put off then needs its whole position, so taking turns would keep all behind.
            candidates[1..].sort_by_key(|candidate| candidate.recurring_len.is_none());
        }

        // A small budget would go to the batches' headers.
        let headers_len = draft.headers_len();
        if headers_len > 0 && 2 * headers_len < room {
            let chosen = choose(&candidates, room - headers_len, |candidate| candidate.drafted_len);
            if self.send_as_draft(viewer, draft, &chosen, room) {
                return candidates.len() - chosen.len();
            }
        }
        let chosen = choose(&candidates, room, |candidate| candidate.record.len as usize);
        for candidate in &chosen {
            self.send(&mut viewer.entries[candidate.position as usize], candidate.record);
        }
        candidates.len() - chosen.len()
    }

    /// The steady entities that have an update become entries, as they may now fall behind.
    fn candidates(&mut self, viewer: &mut Viewer, sight: &Sight, draft: &Draft) -> Vec<Candidate> {
        let mut candidates = Vec::with_capacity(draft.due.len() + sight.updated.len());
        for due in &draft.due {
            candidates.push(Candidate {
                position: due.position,
                seat: None,
                record: due.span,
                drafted_len: due.drafted_len,
                recurring_len: draft.recurring_len(self.published, self.cache, viewer, due),
            });
        }
        for &number in &sight.updated {
            let seat = viewer.seats.all()[number as usize];
            let entry = viewer.seats.vacate(number, self.published.served_version);
            let record = self.cache.record(self.published, &entry);
            let recurring_len = if viewer.reads_batches {
                self.published.steady.get(seat.index()).body_len()
            } else {
                record.len as usize
            };
            candidates.push(Candidate {
                position: viewer.entries.len() as u32,
                seat: Some(number),
                record,
                drafted_len: draft.steady_len(self.published, seat, record),
                recurring_len: Some(recurring_len),
            });
            viewer.entries.push(entry);
        }
        candidates
    }

    /// Raises the priority of each, and puts the most urgent first.
    fn rank(&self, eye: &Eye, viewer: &mut Viewer, candidates: &mut [Candidate]) {
        let entries = &mut viewer.entries;
        for candidate in candidates.iter() {
            let entry = &mut entries[candidate.position as usize];
            let summary = &self.published.summaries[entry.index as EntityIndex];
            let distance = eye.distance_to(summary).sqrt();
            entry.priority += 1.0 + (NEARNESS - 1.0) * (1.0 - distance / eye.radius).max(0.0);
        }
        let priority = |candidate: &Candidate| entries[candidate.position as usize].priority;
        candidates.sort_unstable_by(|a, b| priority(b).total_cmp(&priority(a)));
    }

    /// Says whether they did fit. They may not if they are too few for a batch.
    fn send_as_draft(
        &mut self,
        viewer: &mut Viewer,
        draft: &mut Draft,
        chosen: &[Candidate],
        room: usize,
    ) -> bool {
        let mut updated = Vec::new();
        let mut due = Vec::new();
        for candidate in chosen {
            match candidate.seat {
                Some(number) => updated.push(number),
                None => due.push(candidate.position),
            }
        }
        updated.sort_unstable();
        due.sort_unstable();
        if draft.fill(self.published, self.cache, viewer, &updated, &due) > room {
            return false;
        }
        self.send_draft(viewer, draft);
        for candidate in chosen.iter().filter(|candidate| candidate.seat.is_some()) {
            self.note_sent(&mut viewer.entries[candidate.position as usize]);
        }
        true
    }
}

/// Guesses that those that are behind will take as much as the others do.
fn would_fit_once_up_to_date(candidates: &[Candidate], viewer: &Viewer, room: usize) -> bool {
    let mut known_count = 0;
    let mut known_len = 0;
    for len in candidates.iter().filter_map(|candidate| candidate.recurring_len) {
        known_count += 1;
        known_len += len;
    }
    if known_count == 0 {
        return false;
    }
    let mut len = known_len.saturating_mul(candidates.len()) / known_count;
    if viewer.reads_batches {
        len += Batch::overhead((viewer.seats.present_count() + viewer.entries.len()) as u32);
    }
    len <= room
}

/// Takes each in turn for which there is still `room`.
fn choose(
    candidates: &[Candidate],
    mut room: usize,
    len_of: impl Fn(&Candidate) -> usize,
) -> Vec<Candidate> {
    let mut chosen = Vec::new();
    let mut is_first = true;
    for candidate in candidates {
        let len = len_of(candidate);
        // The first always goes, or a record larger than the budget never would.
        if len <= room || is_first {
            room = room.saturating_sub(len);
            is_first &= len == 0;
            chosen.push(*candidate);
        }
    }
    chosen
}
