//! The spatial index: square cells as wide as a view reaches, so a view lies within nine.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use crate::entity::SpaceId;
use crate::entity::pose::Ground;

/// Narrower cells would have numbers that do not fit.
const MIN_WIDTH: f32 = 1.0;

type Key = (SpaceId, i32, i32);

/// Where an entity is, if it is in a space.
type Location = Option<(SpaceId, Ground)>;

pub(super) struct Grid {
    width: f64,
    cells: FxHashMap<Key, Cell>,
    /// Each entity's place in its cell.
    places: Vec<u32>,
    /// The cells in which something has happened in this tick.
    touched: Vec<Key>,
}

#[derive(Default)]
struct Cell {
    spots: Vec<Spot>,
    is_touched: bool,
}

/// The position is repeated here, so that a search reads one run of memory.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub ground: Ground,
    pub index: u32,
}

impl Grid {
    pub fn new(reach: f32) -> Self {
        let (cells, places, touched) = Default::default();
        // A little more, for the rounding of distances.
        Self { width: f64::from(reach.max(MIN_WIDTH)) * 1.0001, cells, places, touched }
    }

    fn key(&self, (space, ground): (SpaceId, Ground)) -> Key {
        // Shifted so that the cast rounds down, as `floor` is a library call on plain x86-64.
        let line = |axis: f32| ((f64::from(axis) / self.width + 2e9) as i64 - 2_000_000_000) as i32;
        (space, line(ground.x), line(ground.z))
    }

    fn touch_cell(&mut self, key: Key) -> &mut Vec<Spot> {
        let cell = self.cells.entry(key).or_default();
        if !std::mem::replace(&mut cell.is_touched, true) {
            self.touched.push(key);
        }
        &mut cell.spots
    }

    /// Notes that whoever is near this place has something to learn.
    pub fn touch(&mut self, space: SpaceId, ground: Ground) {
        self.touch_cell(self.key((space, ground)));
    }

    pub fn relocate(&mut self, index: Index, from: Location, to: Location) {
        self.places.resize(self.places.len().max(index + 1), 0);
        let place = self.places[index] as usize;
        let from = from.map(|from| self.key(from));
        let to = to.map(|to| (self.key(to), Spot { ground: to.1, index: index as u32 }));
        if let Some((key, spot)) = to.filter(|(key, _)| Some(*key) == from) {
            self.touch_cell(key)[place] = spot;
            return;
        }
        if let Some(key) = from {
            let spots = self.touch_cell(key);
            spots.swap_remove(place);
            if let Some(moved) = spots.get(place).copied() {
                self.places[moved.index as usize] = place as u32;
            }
        }
        if let Some((key, spot)) = to {
            let spots = self.touch_cell(key);
            spots.push(spot);
            self.places[index] = spots.len() as u32 - 1;
        }
    }

    /// The cells that hold all that can be in view from here.
    pub fn around(&self, space: SpaceId, ground: Ground) -> impl Iterator<Item = &[Spot]> {
        neighbours(self.key((space, ground))).filter_map(|key| Some(&*self.cells.get(&key)?.spots))
    }

    /// Visits each entity from which a touched cell can be seen, and forgets the touches.
    pub fn drain_touched(&mut self, mut visit: impl FnMut(Index)) {
        let mut visited = FxHashSet::default();
        for key in self.touched.iter().flat_map(|key| neighbours(*key)) {
            if let Some(cell) = self.cells.get(&key).filter(|_| visited.insert(key)) {
                cell.spots.iter().for_each(|spot| visit(spot.index as Index));
            }
        }
        for key in self.touched.drain(..) {
            match self.cells.get_mut(&key) {
                Some(cell) if !cell.spots.is_empty() => cell.is_touched = false,
                _ => drop(self.cells.remove(&key)),
            }
        }
    }

    pub fn within(&self, space: SpaceId, centre: Ground, radius: f32) -> Vec<Index> {
        let [(_, west, south), (_, east, north)] = [-radius, radius].map(|offset| {
            self.key((space, Ground::under([centre.x + offset, 0.0, centre.z + offset])))
        });
        let (columns, rows) = (west..=east, south..=north);
        let cells: Vec<_> =
            if columns.size_hint().0.saturating_mul(rows.size_hint().0) > self.cells.len() {
                self.cells.iter().filter(|(key, _)| key.0 == space).map(|(_, cell)| cell).collect()
            } else {
                let keys = columns.flat_map(|x| rows.clone().map(move |z| (space, x, z)));
                keys.filter_map(|key| self.cells.get(&key)).collect()
            };
        let spots = cells.into_iter().flat_map(|cell| &cell.spots);
        let near =
            spots.filter(|spot| spot.ground.squared_distance(centre) <= radius * radius.abs());
        near.map(|spot| spot.index as Index).collect()
    }
}

fn neighbours((space, x, z): Key) -> impl Iterator<Item = Key> {
    (0..9).map(move |n| (space, x + n / 3 - 1, z + n % 3 - 1))
}
