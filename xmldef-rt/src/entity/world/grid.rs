//! The spatial index: square cells as wide as a view reaches, so a view lies within nine.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use crate::entity::SpaceId;
use crate::entity::pose::Ground;

/// Narrower cells would have numbers that do not fit.
const MIN_WIDTH: f32 = 1.0;

/// Added to a cell's number so that a cast rounds it down, as `floor` is a library call on plain x86-64.
const SHIFT: f64 = 1e9;

type Key = (SpaceId, i32, i32);

pub(super) struct Grid {
    cells_a_unit: f64,
    cells: Vec<Cell>,
    numbers: FxHashMap<Key, usize>,
    /// Cells that are empty, to be used again.
    free: Vec<usize>,
    /// The cell of each entity that is in a space, and its place there.
    places: Vec<Option<(u32, u32)>>,
    /// The cells in which something has happened in this tick.
    touched: Vec<usize>,
}

#[derive(Default)]
struct Cell {
    key: Key,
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
        let (cells, numbers, free, places, touched) = Default::default();
        // A little wider, for the rounding of distances.
        let cells_a_unit = 0.9999 / f64::from(reach.max(MIN_WIDTH));
        Self { cells_a_unit, cells, numbers, free, places, touched }
    }

    fn key(&self, (space, ground): (SpaceId, Ground)) -> Key {
        let line = |axis: f32| (f64::from(axis) * self.cells_a_unit + SHIFT) as i32;
        (space, line(ground.x), line(ground.z))
    }

    fn cell(&self, key: Key) -> Option<&Cell> {
        Some(&self.cells[*self.numbers.get(&key)?])
    }

    fn number(&mut self, key: Key) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            let number = self.free.pop().unwrap_or(self.cells.len());
            self.cells.resize_with(self.cells.len().max(number + 1), Cell::default);
            self.cells[number].key = key;
            number
        })
    }

    fn touch_cell(&mut self, number: usize) -> &mut Vec<Spot> {
        let cell = &mut self.cells[number];
        if !std::mem::replace(&mut cell.is_touched, true) {
            self.touched.push(number);
        }
        &mut cell.spots
    }

    /// Notes that whoever is near this place has something to learn.
    pub fn touch(&mut self, space: SpaceId, ground: Ground) {
        let number = self.number(self.key((space, ground)));
        self.touch_cell(number);
    }

    /// The same for where an entity is.
    pub fn touch_at(&mut self, index: Index) {
        if let Some(Some((cell, _))) = self.places.get(index) {
            self.touch_cell(*cell as usize);
        }
    }

    pub fn relocate(&mut self, index: Index, to: Option<(SpaceId, Ground)>) {
        if self.places.len() <= index {
            self.places.resize(index + 1, None);
        }
        let to = to.map(|to| (self.key(to), Spot { ground: to.1, index: index as u32 }));
        if let Some((cell, place)) = self.places[index] {
            let staying = to.filter(|(key, _)| *key == self.cells[cell as usize].key);
            let spots = self.touch_cell(cell as usize);
            if let Some((_, spot)) = staying {
                spots[place as usize] = spot;
                return;
            }
            spots.swap_remove(place as usize);
            if let Some(moved) = spots.get(place as usize).copied() {
                self.places[moved.index as usize] = Some((cell, place));
            }
        }
        self.places[index] = to.map(|(key, spot)| {
            let cell = self.number(key);
            let spots = self.touch_cell(cell);
            spots.push(spot);
            (cell as u32, spots.len() as u32 - 1)
        });
    }

    /// The cells that come within the squared `reach` of here, which is no more than a view's.
    pub fn around(
        &self,
        space: SpaceId,
        ground: Ground,
        reach: f32,
    ) -> impl Iterator<Item = &[Spot]> {
        let (centre, scale) = (self.key((space, ground)), self.cells_a_unit);
        // In cells, squared, for the line before, its own and the next.
        let gaps = |axis: f32, line: i32| {
            let inside = f64::from(axis) * scale + SHIFT - f64::from(line);
            [inside.powi(2), 0.0, (1.0 - inside).powi(2)]
        };
        let (x, z, reach) = (
            gaps(ground.x, centre.1),
            gaps(ground.z, centre.2),
            f64::from(reach) * scale * scale + 1e-3,
        );
        let near = neighbours(centre)
            .enumerate()
            .filter(move |(n, _)| reach.is_nan() || x[n / 3] + z[n % 3] <= reach);
        near.filter_map(|(_, key)| Some(&*self.cell(key)?.spots))
    }

    /// Visits each entity from which a touched cell can be seen, row by row, and forgets the touches.
    pub fn drain_touched(&mut self, mut visit: impl FnMut(Index)) {
        let near: FxHashSet<_> =
            self.touched.iter().flat_map(|it| neighbours(self.cells[*it].key)).collect();
        let mut near = Vec::from_iter(near);
        near.sort_unstable();
        let spots = near.into_iter().filter_map(|key| self.cell(key)).flat_map(|cell| &cell.spots);
        spots.for_each(|spot| visit(spot.index as Index));
        for number in self.touched.drain(..) {
            let cell = &mut self.cells[number];
            cell.is_touched = false;
            if cell.spots.is_empty() {
                self.free.extend(self.numbers.remove(&cell.key));
            }
        }
    }

    pub fn within(&self, space: SpaceId, centre: Ground, radius: f32) -> Vec<Index> {
        let [(_, west, south), (_, east, north)] = [-radius, radius].map(|offset| {
            self.key((space, Ground::under([centre.x + offset, 0.0, centre.z + offset])))
        });
        let (columns, rows) = (west..=east, south..=north);
        let cells: Vec<_> =
            if columns.size_hint().0.saturating_mul(rows.size_hint().0) > self.numbers.len() {
                self.cells.iter().filter(|cell| cell.key.0 == space).collect()
            } else {
                let keys = columns.flat_map(|x| rows.clone().map(move |z| (space, x, z)));
                keys.filter_map(|key| self.cell(key)).collect()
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
