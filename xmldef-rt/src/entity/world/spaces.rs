//! Where entities are. Each space is a grid of squares as wide as a view reaches, so a view lies within nine.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::table::EntityIndex;
use crate::entity::ids::SpaceId;
use crate::entity::pose::Ground;

/// Narrower squares would have numbers that do not fit.
const MIN_WIDTH: f32 = 1.0;

/// Added to a square's number so that a cast rounds it down, as `floor` is a library call on plain x86-64.
const SHIFT: f64 = 1e9;

/// Squares are visited in bands of so many columns. The entities that neighbours share are then
/// still in the cache, however long a column is.
const BAND_COLUMNS: i32 = 8;

/// Most squares hold their occupants in place, so that a large world's grid lies in few pages.
type Occupants = SmallVec<[Occupant; 48]>;

/// A square's space, column and row.
type SquareKey = (SpaceId, i32, i32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Location {
    pub space: SpaceId,
    pub ground: Ground,
}

#[derive(Default)]
pub(super) struct Spaces {
    squares_per_unit: f64,
    squares: Vec<Square>,
    numbers: FxHashMap<SquareKey, usize>,
    /// Squares that are empty, to be used again.
    free: Vec<usize>,
    /// By entity, for those that are in a space.
    placements: Vec<Option<Placement>>,
    /// By space, for those that have any.
    members: FxHashMap<SpaceId, BTreeSet<u32>>,
    /// The squares in which something has happened in this tick.
    touched: Vec<usize>,
    /// By square. These lie together, as most changes need no more of their square.
    is_touched: Vec<bool>,
}

#[derive(Default)]
struct Square {
    key: SquareKey,
    occupants: Occupants,
}

/// The position is repeated here, so that a search reads one run of memory.
#[derive(Clone, Copy)]
pub(super) struct Occupant {
    pub ground: Ground,
    pub index: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    location: Location,
    square: u32,
    /// Among that square's occupants.
    position: u32,
}

impl Spaces {
    /// `reach` is the distance beyond which nobody sees.
    pub fn new(reach: f32) -> Self {
        // A little wider, for the rounding of distances.
        let squares_per_unit = 0.9999 / f64::from(reach.max(MIN_WIDTH));
        Self { squares_per_unit, ..Self::default() }
    }

    #[inline]
    pub fn location(&self, index: EntityIndex) -> Option<Location> {
        Some(self.placements.get(index)?.as_ref()?.location)
    }

    fn line(&self, axis: f32) -> i32 {
        (f64::from(axis) * self.squares_per_unit + SHIFT) as i32
    }

    fn key(&self, Location { space, ground }: Location) -> SquareKey {
        (space, self.line(ground.x), self.line(ground.z))
    }

    fn square(&self, key: SquareKey) -> Option<&Square> {
        Some(&self.squares[*self.numbers.get(&key)?])
    }

    /// Makes the square if it is missing.
    fn number(&mut self, key: SquareKey) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            let number = self.free.pop().unwrap_or(self.squares.len());
            if number == self.squares.len() {
                self.squares.push(Square::default());
                self.is_touched.push(false);
            }
            self.squares[number].key = key;
            number
        })
    }

    fn touch_square(&mut self, number: usize) -> &mut Occupants {
        if !mem::replace(&mut self.is_touched[number], true) {
            self.touched.push(number);
        }
        &mut self.squares[number].occupants
    }

    /// Notes that whoever is near `location` has something to learn.
    pub fn touch(&mut self, location: Location) {
        let number = self.number(self.key(location));
        self.touch_square(number);
    }

    /// Notes that whoever is near the entity has something to learn.
    pub fn touch_entity(&mut self, index: EntityIndex) {
        if let Some(Some(placement)) = self.placements.get(index) {
            self.touch_square(placement.square as usize);
        }
    }

    /// With no location, the entity is in no space.
    pub fn relocate(&mut self, index: EntityIndex, to: Option<Location>) {
        if self.placements.len() <= index {
            self.placements.resize(index + 1, None);
        }
        let from_space = self.location(index).map(|location| location.space);
        if let Some(from) = self.placements[index].take() {
            let key = self.key(from.location);
            let staying = to.filter(|location| self.key(*location) == key);
            let occupants = self.touch_square(from.square as usize);
            if let Some(location) = staying {
                occupants[from.position as usize].ground = location.ground;
                self.placements[index] = Some(Placement { location, ..from });
                return;
            }
            occupants.swap_remove(from.position as usize);
            if let Some(moved) = occupants.get(from.position as usize).copied()
                && let Some(placement) = &mut self.placements[moved.index as EntityIndex]
            {
                placement.position = from.position;
            }
        }
        if let Some(location) = to {
            let square = self.number(self.key(location));
            let occupants = self.touch_square(square);
            let position = occupants.len() as u32;
            occupants.push(Occupant { ground: location.ground, index: index as u32 });
            self.placements[index] = Some(Placement { location, square: square as u32, position });
        }
        let to_space = to.map(|location| location.space);
        if from_space != to_space {
            self.change_membership(index as u32, from_space, to_space);
        }
    }

    fn change_membership(&mut self, index: u32, from: Option<SpaceId>, to: Option<SpaceId>) {
        if let Some(from) = from
            && let Some(members) = self.members.get_mut(&from)
        {
            members.remove(&index);
            if members.is_empty() {
                self.members.remove(&from);
            }
        }
        if let Some(to) = to {
            self.members.entry(to).or_default().insert(index);
        }
    }

    pub fn members(&self, space: SpaceId) -> impl Iterator<Item = EntityIndex> {
        self.members.get(&space).into_iter().flatten().map(|index| *index as EntityIndex)
    }

    /// The spaces in which something has happened in this tick.
    pub fn touched_spaces(&self) -> FxHashSet<SpaceId> {
        self.touched.iter().map(|number| self.squares[*number].key.0).collect()
    }

    /// The spaces that have members, in no order.
    pub fn occupied(&self) -> impl Iterator<Item = SpaceId> {
        self.members.keys().copied()
    }

    /// The entity's exact place, for [`put_back`](Self::put_back).
    #[inline]
    pub fn placement(&self, index: EntityIndex) -> Option<Placement> {
        *self.placements.get(index)?
    }

    /// Undoes the latest [`relocate`](Self::relocate), down to the order of the square's occupants.
    pub fn put_back(&mut self, index: EntityIndex, old: Option<Placement>) {
        self.relocate(index, old.map(|old| old.location));
        let (Some(old), Some(now)) = (old, self.placements[index]) else { return };
        let occupants = &mut self.squares[now.square as usize].occupants;
        occupants.swap(old.position as usize, now.position as usize);
        for position in [old.position, now.position] {
            let occupant = occupants[position as usize];
            if let Some(placement) = &mut self.placements[occupant.index as EntityIndex] {
                placement.position = position;
            }
        }
    }

    /// The squares that come within the squared `reach` of `location`, which is no more than a view's.
    pub fn around(&self, location: Location, reach: f32) -> impl Iterator<Item = &[Occupant]> {
        let centre = self.key(location);
        let scale = self.squares_per_unit;
        // In squares, and squared: to the line before, its own and the next.
        let gaps = |axis: f32, line: i32| {
            let inside = f64::from(axis) * scale + SHIFT - f64::from(line);
            [inside.powi(2), 0.0, (1.0 - inside).powi(2)]
        };
        let column_gaps = gaps(location.ground.x, centre.1);
        let row_gaps = gaps(location.ground.z, centre.2);
        let reach = f64::from(reach) * scale * scale + 1e-3;
        let near = neighbours(centre)
            .enumerate()
            .filter(move |(n, _)| reach.is_nan() || column_gaps[n / 3] + row_gaps[n % 3] <= reach);
        near.filter_map(|(_, key)| Some(&*self.square(key)?.occupants))
    }

    /// Visits each entity from which a touched square can be seen, square by square, and forgets the touches.
    pub fn drain_touched(&mut self, mut visit: impl FnMut(EntityIndex)) {
        let near = self.touched.iter().flat_map(|number| neighbours(self.squares[*number].key));
        let mut near = Vec::from_iter(FxHashSet::from_iter(near));
        near.sort_unstable_by_key(|&(space, column, row)| {
            (space, column / BAND_COLUMNS, row, column)
        });
        for square in near.into_iter().filter_map(|key| self.square(key)) {
            for occupant in &square.occupants {
                visit(occupant.index as EntityIndex);
            }
        }
        for number in self.touched.drain(..) {
            self.is_touched[number] = false;
            let square = &self.squares[number];
            if square.occupants.is_empty() {
                self.numbers.remove(&square.key);
                self.free.push(number);
            }
        }
    }

    /// The entities within any `radius` of `centre`, in no order.
    pub fn within(&self, Location { space, ground }: Location, radius: f32) -> Vec<EntityIndex> {
        let low = Ground::under([ground.x - radius, 0.0, ground.z - radius]);
        let high = Ground::under([ground.x + radius, 0.0, ground.z + radius]);
        let columns = self.line(low.x)..=self.line(high.x);
        let rows = self.line(low.z)..=self.line(high.z);
        let area = columns.size_hint().0.saturating_mul(rows.size_hint().0);
        // A negative radius reaches nothing.
        let reach = radius * radius.abs();
        if area > self.members.get(&space).map_or(0, BTreeSet::len) {
            let is_near = |location: Location| location.ground.squared_distance(ground) <= reach;
            return self
                .members(space)
                .filter(|index| self.location(*index).is_some_and(is_near))
                .collect();
        }
        let keys = columns.flat_map(|x| rows.clone().map(move |z| (space, x, z)));
        let occupants =
            keys.filter_map(|key| self.square(key)).flat_map(|square| &square.occupants);
        let near = occupants.filter(|occupant| occupant.ground.squared_distance(ground) <= reach);
        near.map(|occupant| occupant.index as EntityIndex).collect()
    }
}

fn neighbours((space, x, z): SquareKey) -> impl Iterator<Item = SquareKey> {
    (0..9).map(move |n| (space, x + n / 3 - 1, z + n % 3 - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(space: u32, x: f32) -> Location {
        Location { space: SpaceId(space), ground: Ground::under([x, 0.0, 0.0]) }
    }

    #[test]
    fn searches_follow_moves_across_squares_and_spaces() {
        let mut spaces = Spaces::new(10.0);
        for (index, x) in [1.0, 2.0, 3.0].into_iter().enumerate() {
            spaces.relocate(index, Some(at(1, x)));
        }
        spaces.relocate(0, Some(at(1, 500.0)));
        spaces.relocate(2, Some(at(1, 4.0)));
        spaces.relocate(1, Some(at(2, 2.0)));
        assert!(spaces.within(at(1, 0.0), 3.5).is_empty());
        assert_eq!(spaces.within(at(1, 0.0), 4.5), [2]);
        assert_eq!(spaces.within(at(2, 0.0), f32::INFINITY), [1]);
    }

    #[test]
    fn only_those_near_a_change_are_visited_and_empty_squares_are_freed() {
        let mut spaces = Spaces::new(10.0);
        for (index, x) in [1.0, 12.0, 100.0].into_iter().enumerate() {
            spaces.relocate(index, Some(at(1, x)));
        }
        spaces.drain_touched(|_| ());
        spaces.relocate(0, None);
        let mut visited = Vec::new();
        spaces.drain_touched(|index| visited.push(index));
        assert_eq!((visited, spaces.numbers.len()), (vec![1], 2));
    }
}
