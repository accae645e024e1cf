//! Who has come into one client's view, who has left it, and who has news.

use super::published::Published;
use super::viewer::{ViewEntry, Viewer};
use crate::entity::schema::levels::EVERYWHERE;
use crate::entity::world::spaces::{Location, Spaces};
use crate::entity::world::table::EntityIndex;

/// In a crowd, an entity that is in view counts as this much nearer, so that the view does not flicker.
const KNOWN_ADVANTAGE: f32 = 0.8;

/// What one viewer sees now. Its memory serves one viewer after the other.
#[derive(Default)]
pub(super) struct Sight {
    /// The records of the steady entities, up to `steady_len`.
    steady_records: Vec<u8>,
    steady_len: usize,
    /// The entries that may lack something, by their places in the view.
    pub due: Vec<u32>,
    /// Entities that the client knew and no longer sees.
    pub gone: Vec<EntityIndex>,
    /// The entries whose entities have made calls.
    pub calling: Vec<usize>,
    /// Whether more entities were in reach than a view holds.
    pub is_crowded: bool,
    /// Entities in reach that are not in the view yet, each after its squared distance.
    newcomers: Vec<(f32, u32)>,
    /// An entity is in the present view if its mark is `mark`. So no view needs a set.
    marks: Vec<u16>,
    mark: u16,
}

impl Sight {
    pub fn steady_records(&self) -> &[u8] {
        &self.steady_records[..self.steady_len]
    }

    pub fn look(&mut self, published: &Published, spaces: &Spaces, viewer: &mut Viewer) {
        self.gone.clear();
        self.calling.clear();
        self.due.clear();
        self.is_crowded = false;
        let Some(own) = viewer.own_index() else { return };
        self.marks.resize(published.summaries.len(), 0);
        self.next_mark();
        self.marks[own] = self.mark;
        self.gather(published, own, viewer);
        self.review(published, own, &mut viewer.entries);
        self.discover(published, spaces, own);

        let in_reach = viewer.steady.len() + viewer.entries.len() + self.newcomers.len();
        if in_reach > published.settings.max_in_view {
            self.keep_nearest(published, own, viewer);
        }
        for &(distance, index) in &self.newcomers {
            let index = index as EntityIndex;
            if published.summaries[index].has_calls {
                self.calling.push(viewer.entries.len());
            }
            self.due.push(viewer.entries.len() as u32);
            let levels = published.type_of(index).rings.levels_at(distance, EVERYWHERE);
            viewer.entries.push(ViewEntry::new(index, levels));
        }
    }

    fn next_mark(&mut self) {
        if self.mark == u16::MAX {
            self.marks.fill(0);
            self.mark = 0;
        }
        self.mark += 1;
    }

    /// A steady entity with anything more than a short update becomes an entry again.
    fn gather(&mut self, published: &Published, own: EntityIndex, viewer: &mut Viewer) {
        let Viewer { steady, entries, .. } = viewer;
        let eye = published.summaries[own].ground;
        // The viewer may be in another space now.
        let reach = if published.steady.is_eventful(own) { -1.0 } else { reach(published, own) };
        let lose = |index| entries.push(ViewEntry::unsteady(index, published.served_version));
        self.steady_len =
            published.steady.gather(steady, eye, reach, &mut self.steady_records, lose);
        let marks = &mut *self.marks;
        for index in steady {
            marks[*index as EntityIndex] = self.mark;
        }
    }

    fn review(&mut self, published: &Published, own: EntityIndex, entries: &mut Vec<ViewEntry>) {
        let eye = &published.summaries[own];
        let reach = reach(published, own);
        self.calling.clear();
        self.due.resize(entries.len(), 0);
        let mut position = 0;
        let mut due = 0;
        while let Some(entry) = entries.get_mut(position) {
            let index = entry.index as EntityIndex;
            let summary = &published.summaries[index];
            let distance = summary.ground.squared_distance(eye.ground);
            if distance > reach || summary.space != eye.space {
                if entries.swap_remove(position).version > 0 {
                    self.gone.push(index);
                }
                continue;
            }
            self.marks[index] = self.mark;
            if summary.has_rings {
                entry.levels = published.type_of(index).rings.levels_at(distance, entry.levels);
            }
            if summary.has_calls {
                self.calling.push(position);
            }
            // `if is_due { due.push(position) }` with no branch, as no processor can guess who has moved.
            let is_due =
                (summary.stamps.latest > entry.version) | (entry.levels != entry.sent_levels);
            self.due[due] = position as u32;
            due += usize::from(is_due);
            position += 1;
        }
        self.due.truncate(due);
    }

    #[inline(never)]
    fn discover(&mut self, published: &Published, spaces: &Spaces, own: EntityIndex) {
        self.newcomers.clear();
        let eye = &published.summaries[own];
        let Some(space) = eye.space else { return };
        let ground = eye.ground;
        let reach = published.settings.view_radius.powi(2);
        let marks = &*self.marks;
        let mark = self.mark;
        for occupants in spaces.around(Location { space, ground }, reach) {
            for occupant in occupants {
                let distance = occupant.ground.squared_distance(ground);
                let is_marked = u32::from(marks[occupant.index as EntityIndex] == mark);
                // `distance <= reach && !is_marked`. Neither can be guessed, but both at once are rare.
                // So they make one comparison: the bits of distances are in their order, and a mark
                // sets the highest.
                if distance.to_bits() | is_marked << 31 <= reach.to_bits()
                    && published.summaries[occupant.index as EntityIndex].is_shown
                {
                    self.newcomers.push((distance, occupant.index));
                }
            }
        }
    }

    /// Leaves as many entities as a view holds, among those in it and the newcomers.
    #[cold]
    fn keep_nearest(&mut self, published: &Published, own: EntityIndex, viewer: &mut Viewer) {
        self.is_crowded = true;
        let eye = published.summaries[own].ground;
        let in_view =
            viewer.steady.iter().copied().chain(viewer.entries.iter().map(|entry| entry.index));
        let mut ranked = Vec::from_iter(in_view.map(|index| {
            let distance = published.summaries[index as EntityIndex].ground.squared_distance(eye);
            ((distance * KNOWN_ADVANTAGE).to_bits(), false, index)
        }));
        ranked.extend(
            self.newcomers.iter().map(|(distance, index)| (distance.to_bits(), true, *index)),
        );
        let (nearest, ..) = ranked.select_nth_unstable(published.settings.max_in_view);

        self.next_mark();
        for (.., index) in nearest {
            self.marks[*index as EntityIndex] = self.mark;
        }
        let is_kept = |index: u32| self.marks[index as EntityIndex] == self.mark;
        self.newcomers.retain(|(_, index)| is_kept(*index));
        for index in viewer.steady.extract_if(.., |index| !is_kept(*index)) {
            self.gone.push(index as EntityIndex);
        }
        for entry in viewer.entries.extract_if(.., |entry| !is_kept(entry.index)) {
            if entry.version > 0 {
                self.gone.push(entry.index as EntityIndex);
            }
        }
        // The entries that are left have moved up.
        self.review(published, own, &mut viewer.entries);
    }
}

/// The squared distance beyond which the owner of `own` loses sight of an entity.
fn reach(published: &Published, own: EntityIndex) -> f32 {
    if published.summaries[own].space.is_none() {
        return -1.0;
    }
    published.settings.view_reach().powi(2)
}
