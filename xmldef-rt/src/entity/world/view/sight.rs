//! Who has come into one client's view, who has left it, and who has news.

use super::cache::Span;
use super::news::News;
use super::{Entry, Viewer};
use crate::entity::layout::EVERYWHERE;
use crate::entity::world::grid::Spot;
use crate::entity::world::{Index, World};

#[derive(Default)]
pub(super) struct Sight {
    /// The records of the steady entities, up to `news_len`.
    pub news: Vec<u8>,
    pub news_len: usize,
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
    pub fn look(&mut self, world: &World, news: &News, viewer: &mut Viewer) {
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
        self.gather(world, news, own, viewer);
        self.review(world, own, &mut viewer.entries);
        self.discover(world, own, &mut viewer.entries);
    }

    /// A steady entity with anything more than news becomes an entry again.
    fn gather(&mut self, world: &World, news: &News, own: Index, viewer: &mut Viewer) {
        let Viewer { steady, entries, .. } = viewer;
        // The viewer may be in another space now.
        let reach = if news.is_eventful(own) { -1.0 } else { reach(world, own) };
        let lose = |index| entries.push(Entry::unsteady(index, world.served_at));
        self.news_len =
            news.gather(steady, (world.beacons[own].ground, reach), &mut self.news, lose);
        let (marks, mark) = (&mut *self.marks, self.mark);
        steady.iter().for_each(|index| marks[*index as Index] = mark);
    }

    fn review(&mut self, world: &World, own: Index, entries: &mut Vec<Entry>) {
        let (eye, reach) = (&world.beacons[own], reach(world, own));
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

    #[inline(never)]
    fn discover(&mut self, world: &World, own: Index, entries: &mut Vec<Entry>) {
        let (eye, reach) = (&world.beacons[own], world.settings.view_radius.powi(2));
        let (ground, marks, mark) = (eye.ground, &*self.marks, self.mark);
        // Neither "near" nor "unmarked" can be guessed, but both at once are rare. So they make one
        // comparison: the bits of distances are in their order, and a mark sets the highest.
        let is_new = |spot: &&Spot| {
            let is_marked = u32::from(marks[spot.index as Index] == mark);
            spot.ground.squared_distance(ground).to_bits() | is_marked << 31 <= reach.to_bits()
        };
        for spots in eye.space.into_iter().flat_map(|space| world.grid.around(space, ground, reach))
        {
            for spot in spots.iter().filter(is_new) {
                let beacon = &world.beacons[spot.index as Index];
                if beacon.is_shown {
                    let distance = spot.ground.squared_distance(ground);
                    let levels =
                        world.layouts[beacon.kind as usize].levels_at(distance, EVERYWHERE);
                    self.due.push(entries.len() as u32);
                    self.calling.extend(beacon.has_calls.then_some(entries.len()));
                    entries.push(Entry::new(spot.index as Index, levels));
                }
            }
        }
    }
}

/// The squared distance beyond which the owner of `own` loses sight of an entity.
fn reach(world: &World, own: Index) -> f32 {
    let reach = world.settings.view_reach().powi(2);
    if world.beacons[own].space.is_some() { reach } else { -1.0 }
}
