//! All the updates that one client lacks of other entities, before it is known whether they fit its budget.
//!
//! Steady entities make one batch, by [their seats](super::seats). Entries that cannot be steady make
//! another: their seats are their places in the view, counted on from the most that can be steady.

use super::batch::{Batch, UsualFlags};
use super::cache::{RecordCache, Span};
use super::history::MIN_CHARGED_BYTES;
use super::output::Output;
use super::published::Published;
use super::seats::Seat;
use super::viewer::{ViewEntry, Viewer};
use crate::entity::ids::EntityId;
use crate::entity::record::batch::code;
use crate::entity::record::{Take, flag};
use crate::entity::world::table::EntityIndex;
use crate::wire::Input;

/// No world has so many entities.
const MAX_STEADY_SEATS: usize = 1 << 30;

/// The plain record of an entry.
#[derive(Clone, Copy)]
pub(super) struct DueRecord {
    /// The entry's place in the view.
    pub position: u32,
    pub span: Span,
    pub is_batched: bool,
    /// How many bytes it adds to the draft.
    pub drafted_len: usize,
}

/// Its memory serves one viewer after the other.
#[derive(Default)]
pub(super) struct Draft {
    steady_batch: Batch,
    /// The seats whose occupants that batch names.
    introduced: Vec<u32>,
    /// The steady entities' records, where they make no batch.
    steady_records: Vec<u8>,
    entry_batch: Batch,
    entry_flags: UsualFlags,
    pub due: Vec<DueRecord>,
}

impl Draft {
    /// Takes the updates of these seats and of the entries in these places, and returns its size.
    /// Both lists must rise.
    pub fn fill(
        &mut self,
        published: &Published,
        cache: &mut RecordCache,
        viewer: &Viewer,
        updated: &[u32],
        due: &[u32],
    ) -> usize {
        self.steady_batch.clear();
        self.introduced.clear();
        self.steady_records.clear();
        if let Some(&last) = updated.last()
            && viewer.reads_batches
            && saves_more_than(Batch::overhead(last), published, viewer, updated)
        {
            self.steady_batch.begin(0, last, &published.steady.usual_flags);
            self.batch_steady(published, viewer, updated);
        } else {
            self.write_steady_plainly(published, cache, viewer, updated);
        }

        self.entry_batch.clear();
        self.due.clear();
        for &position in due {
            let span = cache.record(published, &viewer.entries[position as usize]);
            let drafted_len = span.len as usize;
            self.due.push(DueRecord { position, span, is_batched: false, drafted_len });
        }
        if viewer.reads_batches {
            self.batch_entries(published, cache, &viewer.entries);
        }

        let plain_due = self.due.iter().filter(|due| !due.is_batched);
        let due_len: usize = plain_due.map(|due| due.span.len as usize).sum();
        self.steady_batch.len() + self.steady_records.len() + self.entry_batch.len() + due_len
    }

    #[inline(never)]
    fn write_steady_plainly(
        &mut self,
        published: &Published,
        cache: &mut RecordCache,
        viewer: &Viewer,
        updated: &[u32],
    ) {
        let seats = viewer.seats.all();
        for &number in updated {
            let index = seats[number as usize].index();
            if !published.steady.write_plain(index, &mut self.steady_records) {
                let entry = ViewEntry::unsteady(index, published.served_version);
                let span = cache.record(published, &entry);
                self.steady_records.extend_from_slice(cache.bytes(span));
            }
        }
    }

    #[inline(never)]
    fn batch_steady(&mut self, published: &Published, viewer: &Viewer, updated: &[u32]) {
        let seats = viewer.seats.all();
        for &number in updated {
            let seat = seats[number as usize];
            let update = published.steady.get(seat.index());
            let mut newcomer = None;
            if !seat.is_told() {
                newcomer = Some(update.id);
                self.introduced.push(number);
            }
            update.write_body(self.steady_batch.add(number, update.code, newcomer));
        }
    }

    fn batch_entries(&mut self, published: &Published, cache: &RecordCache, entries: &[ViewEntry]) {
        let mut saving = 0;
        let mut last = 0;
        for due in &mut self.due {
            let entry = &entries[due.position as usize];
            if let Some((id, flags)) = batchable(published, entry, cache.bytes(due.span)) {
                due.is_batched = true;
                saving += Batch::saving(id, self.entry_flags.count(flags));
                last = due.position;
            }
        }
        if saving <= Batch::overhead(last) {
            for due in &mut self.due {
                due.is_batched = false;
            }
            return;
        }
        let first_seat = first_entry_seat(published);
        self.entry_batch.begin(first_seat, last, &self.entry_flags);
        for due in self.due.iter_mut().filter(|due| due.is_batched) {
            let Some((id, flags, body)) = split_update(cache.bytes(due.span)) else { continue };
            // Entries only move down in a view, so none comes back to a seat that another has had since.
            let is_told = entries[due.position as usize].last_seat == first_seat + due.position;
            let code = self.entry_flags.code_of(flags);
            let start = self.entry_batch.updates_len();
            let out = self.entry_batch.add(due.position, code, (!is_told).then_some(id));
            if code == code::FLAGS_FOLLOW {
                out.push(flags);
            }
            out.extend_from_slice(body);
            due.drafted_len = self.entry_batch.updates_len() - start;
        }
    }

    /// The bytes of its batches that are of no one update.
    pub fn headers_len(&self) -> usize {
        let batches = [&self.steady_batch, &self.entry_batch];
        batches.iter().map(|batch| batch.len() - batch.updates_len()).sum()
    }

    /// How many bytes it holds for the entity in `seat`, whose plain record is `record`.
    pub fn steady_len(&self, published: &Published, seat: Seat, record: Span) -> usize {
        let update = published.steady.get(seat.index());
        if self.steady_batch.is_empty() {
            record.len as usize
        } else if seat.is_told() {
            update.body_len()
        } else {
            // The mark of a new occupant, and all that a batch otherwise saves.
            1 + Batch::saving(update.id, update.code) + update.body_len()
        }
    }

    /// What the entry would take in each tick once its seat is given, if its record shows it to be up to date.
    pub fn recurring_len(
        &self,
        published: &Published,
        cache: &RecordCache,
        viewer: &Viewer,
        due: &DueRecord,
    ) -> Option<usize> {
        let record = cache.bytes(due.span);
        let (id, flags) = batchable(published, &viewer.entries[due.position as usize], record)?;
        if !viewer.reads_batches {
            return Some(record.len());
        }
        Some(record.len() - Batch::saving(id, self.entry_flags.code_of(flags)))
    }

    /// Sends all but the records in `due` that are in no batch.
    pub fn send(&self, published: &Published, viewer: &mut Viewer, output: &mut Output) {
        self.steady_batch.write(&mut output.bytes);
        for number in &self.introduced {
            viewer.seats.mark_told(*number);
        }
        output.bytes.extend_from_slice(&self.steady_records);
        self.entry_batch.write(&mut output.bytes);
        for due in self.due.iter().filter(|due| due.is_batched) {
            viewer.entries[due.position as usize].last_seat =
                first_entry_seat(published) + due.position;
        }
    }

    pub fn end_tick(&mut self) {
        self.entry_flags.end_tick();
    }
}

fn first_entry_seat(published: &Published) -> u32 {
    published.settings.max_in_view.clamp(1, MAX_STEADY_SEATS) as u32
}

/// Whether the updates of these seats are shorter in a batch by more than `overhead`.
fn saves_more_than(
    overhead: usize,
    published: &Published,
    viewer: &Viewer,
    updated: &[u32],
) -> bool {
    let mut saving = 0;
    for number in updated {
        let update = published.steady.get(viewer.seats.all()[*number as usize].index());
        saving += Batch::saving(update.id, update.code);
        if saving > overhead {
            return true;
        }
    }
    false
}

/// The id and flags of `record`, if it is a single update that nobody is charged for, and the entry will stay one.
fn batchable(published: &Published, entry: &ViewEntry, record: &[u8]) -> Option<(EntityId, u8)> {
    let summary = &published.summaries[entry.index as EntityIndex];
    if summary.can_be_steady() || entry.version == 0 || record.len() >= MIN_CHARGED_BYTES {
        return None;
    }
    let (id, flags, _) = split_update(record)?;
    // An update with the whole position may have a Teleported after it.
    (flags & flag::POSITION == 0).then_some((id, flags))
}

/// A plain update's id, flags and body. An empty record has none.
fn split_update(record: &[u8]) -> Option<(EntityId, u8, &[u8])> {
    let mut input = Input::new(record);
    let id = input.entity().ok()?;
    let [flags] = input.array().ok()?;
    Some((id, flags, input.rest()))
}
