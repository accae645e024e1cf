//! Who has come into one client's view, who has left it, and who has news.

use std::iter;

use super::entity_set::EntitySet;
use super::eye::Eye;
use super::published::Published;
use super::viewer::{ViewEntry, Viewer};
use crate::entity::pose::Ground;
use crate::entity::schema::levels::EVERYWHERE;
use crate::entity::world::spaces::{Location, Occupant, Spaces};
use crate::entity::world::table::EntityIndex;
use crate::entity::world::visibility_table::Visibility;

/// In a crowd, an entity that is in view counts as this much nearer, so that the view does not flicker.
const KNOWN_ADVANTAGE: f32 = 0.8;

/// What one viewer sees now. Its memory serves one viewer after the other.
#[derive(Default)]
pub(super) struct Sight {
    pub eye: Eye,
    /// The seats whose entities have a short update, in order.
    pub updated: Vec<u32>,
    /// The seats whose entities are out of reach, or have more than a short update.
    lost: Vec<u32>,
    /// The entries that may lack something, by their places in the view.
    pub due: Vec<u32>,
    /// Entities that the client knew and no longer sees.
    pub gone: Vec<EntityIndex>,
    /// The entries whose entities have made calls.
    pub calling: Vec<usize>,
    /// Whether more entities were in reach than a view holds.
    pub is_crowded: bool,
    /// Whether an entity in view may be in another space.
    pub has_far_entities: bool,
    /// Entities in reach that are not in the view yet, each after its squared distance.
    newcomers: Vec<(f32, u32)>,
    /// Those in the present view, so that no view needs a set of its own. It is empty between viewers.
    seen: EntitySet,
}

impl Sight {
    /// A client that owns no entity has no `eye`.
    pub fn look(
        &mut self,
        published: &Published,
        spaces: &Spaces,
        eye: Option<Eye>,
        viewer: &mut Viewer,
    ) {
        self.gone.clear();
        self.calling.clear();
        self.due.clear();
        self.is_crowded = false;
        self.has_far_entities = false;
        let Some(eye) = eye else { return };
        self.eye = eye;
        debug_assert!(self.seen.is_empty());
        self.seen.reserve(published.summaries.len());
        self.seen.insert(eye.own);
        self.gather(published, viewer);
        self.review(published, &mut viewer.entries);
        self.newcomers.clear();
        if !(published.far.is_empty() && published.visibility.far_pairs().is_empty()) {
            self.discover_far(published);
        }
        if eye.radius <= published.settings.view_radius {
            self.discover(published, spaces);
        } else {
            self.discover_widely(published, spaces);
        }

        let in_reach = viewer.seats.present_count() + viewer.entries.len() + self.newcomers.len();
        if in_reach > published.settings.max_in_view {
            self.keep_nearest(published, viewer);
        }
        for &(distance, index) in &self.newcomers {
            let index = index as EntityIndex;
            if published.summaries[index].has_calls {
                self.calling.push(viewer.entries.len());
            }
            self.due.push(viewer.entries.len() as u32);
            let distance = eye.detail_distance(published, index, distance);
            let levels = published.type_of(index).rings.levels_at(distance, EVERYWHERE);
            viewer.entries.push(ViewEntry::new(index, levels));
        }
        self.seen.clear(viewer.seats.all().iter().map(|seat| seat.index()));
        self.seen.clear(viewer.entries.iter().map(|entry| entry.index as EntityIndex));
        self.seen.clear(iter::once(eye.own));
    }

    /// A steady entity with anything more than a short update becomes an entry again.
    fn gather(&mut self, published: &Published, viewer: &mut Viewer) {
        let Viewer { seats, entries, .. } = viewer;
        let eye = self.eye;
        // The viewer may be in another space now.
        let reach = if published.steady.is_eventful(eye.own) { -1.0 } else { eye.reach };
        published.steady.survey(seats.all(), eye.ground, reach, &mut self.updated, &mut self.lost);
        for number in self.lost.drain(..) {
            entries.push(seats.vacate(number, published.served_version));
        }
        for index in seats.present() {
            self.seen.insert(index);
        }
    }

    fn review(&mut self, published: &Published, entries: &mut Vec<ViewEntry>) {
        let eye = self.eye;
        self.calling.clear();
        self.due.resize(entries.len(), 0);
        let mut position = 0;
        let mut due = 0;
        while let Some(entry) = entries.get_mut(position) {
            let index = entry.index as EntityIndex;
            let summary = &published.summaries[index];
            let distance = eye.distance_to(summary);
            let is_seen = if summary.has_rules {
                eye.may_see(published, index)
            } else {
                distance <= eye.reach && summary.space == eye.space
            };
            if !is_seen {
                if entries.swap_remove(position).version > 0 {
                    self.gone.push(index);
                }
                continue;
            }
            self.seen.insert(index);
            if summary.has_rings {
                let distance = eye.detail_distance(published, index, distance);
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
    fn discover(&mut self, published: &Published, spaces: &Spaces) {
        let Eye { own, space: Some(space), ground, radius, .. } = self.eye else { return };
        let reach = radius.powi(2);
        for occupants in spaces.around(Location { space, ground }, reach) {
            let mut rest = occupants;
            while let Some(position) = find_unseen(rest, &self.seen, ground, reach) {
                let occupant = rest[position];
                if is_shown_to(published, occupant.index as EntityIndex, own) {
                    self.newcomers.push((occupant.ground.squared_distance(ground), occupant.index));
                }
                rest = &rest[position + 1..];
            }
        }
    }

    /// For a radius that reaches beyond the neighbouring squares.
    fn discover_widely(&mut self, published: &Published, spaces: &Spaces) {
        let Eye { own, space: Some(space), ground, radius, .. } = self.eye else { return };
        for index in spaces.within(Location { space, ground }, radius) {
            if !self.seen.contains(index) && is_shown_to(published, index, own) {
                let distance = self.eye.distance_to(&published.summaries[index]);
                self.newcomers.push((distance, index as u32));
            }
        }
    }

    /// Finds the entities whose rules show them at any distance.
    fn discover_far(&mut self, published: &Published) {
        let eye = self.eye;
        let visibility = &published.visibility;
        for index in published.far.seen_from(eye.space).chain(visibility.far_for(eye.own)) {
            self.has_far_entities = true;
            let summary = &published.summaries[index];
            if !self.seen.contains(index)
                && summary.is_shown
                && eye.sees_from_afar(published, index)
                && eye.may_see(published, index)
            {
                self.seen.insert(index);
                self.newcomers.push((eye.distance_to(summary), index as u32));
            }
        }
    }

    /// Leaves as many entities as a view holds, among those in it and the newcomers. Those that
    /// are seen at any distance come first.
    #[cold]
    fn keep_nearest(&mut self, published: &Published, viewer: &mut Viewer) {
        self.is_crowded = true;
        let eye = self.eye;
        let rank = |index: u32, advantage: f32| {
            let index = index as EntityIndex;
            let summary = &published.summaries[index];
            if eye.sees_from_afar(published, index) {
                return None;
            }
            Some((eye.distance_to(summary) * advantage).to_bits())
        };
        let steady = viewer.seats.present().map(|index| index as u32);
        let in_view = steady.chain(viewer.entries.iter().map(|entry| entry.index));
        let mut ranked =
            Vec::from_iter(in_view.map(|index| (rank(index, KNOWN_ADVANTAGE), false, index)));
        ranked.extend(self.newcomers.iter().map(|(_, index)| (rank(*index, 1.0), true, *index)));

        self.seen.clear(ranked.iter().map(|(.., index)| *index as EntityIndex));
        let (nearest, ..) = ranked.select_nth_unstable(published.settings.max_in_view);
        for (.., index) in nearest {
            self.seen.insert(*index as EntityIndex);
        }
        let is_kept = |index: u32| self.seen.contains(index as EntityIndex);
        self.newcomers.retain(|(_, index)| is_kept(*index));
        viewer.seats.evict(|index| self.seen.contains(index), &mut self.gone);
        self.updated
            .retain(|number| self.seen.contains(viewer.seats.all()[*number as usize].index()));
        for entry in viewer.entries.extract_if(.., |entry| !is_kept(entry.index)) {
            if entry.version > 0 {
                self.gone.push(entry.index as EntityIndex);
            }
        }
        // The entries that are left have moved up.
        self.review(published, &mut viewer.entries);
    }
}

/// The position of the first occupant within the squared `reach` of `eye` that is not `seen`.
#[inline]
fn find_unseen(occupants: &[Occupant], seen: &EntitySet, eye: Ground, reach: f32) -> Option<usize> {
    occupants.iter().position(|occupant| {
        let distance = occupant.ground.squared_distance(eye);
        let is_seen = u32::from(seen.contains(occupant.index as EntityIndex));
        // `distance <= reach && !is_seen`. Neither can be guessed, but both at once are rare. So
        // they make one comparison: the bits of distances are in their order, and `is_seen` sets
        // the highest.
        distance.to_bits() | is_seen << 31 <= reach.to_bits()
    })
}

#[inline]
fn is_shown_to(published: &Published, index: EntityIndex, own: EntityIndex) -> bool {
    let summary = &published.summaries[index];
    summary.is_shown
        && !(summary.has_rules && published.visibility.for_viewer(index, own) == Visibility::Hidden)
}
