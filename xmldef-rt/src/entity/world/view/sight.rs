//! Who has come into one client's view, who has left it, and who has news.

use super::cache::Span;
use super::{Entry, Viewer};
use crate::entity::layout::EVERYWHERE;
use crate::entity::world::{Index, World};

#[derive(Default)]
pub(super) struct Sight {
    /// The entries that may lack something, by their places in the view.
    pub due: Vec<u32>,
    /// The same, each with its record.
    pub records: Vec<(u32, Span)>,
    /// Entities that the client knew and no longer sees.
    pub gone: Vec<Index>,
    /// The entries whose entities have made calls.
    pub calling: Vec<usize>,
    /// An entity is in the present view if its mark is `mark`. So no view needs a set.
    marks: Vec<u16>,
    mark: u16,
}

impl Sight {
    pub fn look(&mut self, world: &World, viewer: &mut Viewer) {
        self.gone.clear();
        self.calling.clear();
        self.due.clear();
        let Some(own) = viewer.own_index() else { return };
        self.marks.resize(world.beacons.len(), 0);
        self.mark = self.mark.checked_add(1).unwrap_or_else(|| {
            self.marks.fill(0);
            1
        });
        self.marks[own] = self.mark;
        self.review(world, own, &mut viewer.entries);
        self.discover(world, own, &mut viewer.entries);
    }

    fn review(&mut self, world: &World, own: Index, entries: &mut Vec<Entry>) {
        let eye = &world.beacons[own];
        let reach = (world.settings.view_radius + world.settings.view_hysteresis).powi(2);
        let reach = if eye.space.is_some() { reach } else { -1.0 };
        self.due.resize(entries.len(), 0);
        let (mut at, mut due) = (0, 0);
        while let Some(entry) = entries.get_mut(at) {
            let index = entry.index as Index;
            let beacon = &world.beacons[index];
            let distance = beacon.ground.squared_distance(eye.ground);
            if distance > reach || beacon.space != eye.space {
                self.gone.extend((entries.swap_remove(at).version > 0).then_some(index));
                continue;
            }
            self.marks[index] = self.mark;
            if beacon.has_rings {
                entry.levels =
                    world.layouts[beacon.kind as usize].levels_at(distance, entry.levels);
            }
            if beacon.has_calls {
                self.calling.push(at);
            }
            // With no branch, as no processor can guess who has moved.
            self.due[due] = at as u32;
            due += usize::from(
                (beacon.stamps.latest > entry.version) | (entry.levels != entry.sent_levels),
            );
            at += 1;
        }
        self.due.truncate(due);
    }

    fn discover(&mut self, world: &World, own: Index, entries: &mut Vec<Entry>) {
        let (eye, reach) = (&world.beacons[own], world.settings.view_radius.powi(2));
        for spots in eye.space.into_iter().flat_map(|space| world.grid.around(space, eye.ground)) {
            for spot in spots {
                let (index, distance) =
                    (spot.index as Index, spot.ground.squared_distance(eye.ground));
                // Neither half can be guessed, but the whole nearly always fails.
                let limit =
                    std::hint::select_unpredictable(self.marks[index] == self.mark, -1.0, reach);
                if distance > limit || !world.beacons[index].is_shown {
                    continue;
                }
                let beacon = &world.beacons[index];
                let levels = world.layouts[beacon.kind as usize].levels_at(distance, EVERYWHERE);
                self.due.push(entries.len() as u32);
                self.calling.extend(beacon.has_calls.then_some(entries.len()));
                entries.push(Entry::new(index, levels));
            }
        }
    }
}
