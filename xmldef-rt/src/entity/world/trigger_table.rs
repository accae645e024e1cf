//! The proximity triggers of all entities: where each is, who is inside it, and what has moved.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::numbered_ids::TriggerId;
use super::spaces::Location;
use crate::entity::ids::{EntityId, SpaceId};
use crate::entity::values::Holder;

/// An entity leaves a trigger at this many times its radius, so that one on the edge does not flicker.
const LEAVING_FACTOR: f32 = 1.05;

/// The narrowest squares are 2³ units wide, and the widest hold every position.
const LEVELS: RangeInclusive<i32> = 3..=40;

#[derive(Clone)]
pub(super) struct Trigger {
    /// Whose cell part hears of it.
    pub holder: Holder,
    pub radius: f32,
    /// The name of the only type that it notices, with its heirs.
    pub only: Option<Arc<str>>,
    /// A removed trigger stays until all that were inside have left.
    pub is_removed: bool,
}

/// Whether the trigger's part knows of an entity that is inside.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visit {
    Announced,
    /// The turn of `entered_trigger` was undone, so no `left_trigger` is owed.
    Unannounced,
}

/// What a turn has replaced.
pub(super) enum TriggerEdit {
    Trigger(TriggerId, Option<Trigger>),
    Visit(TriggerId, EntityId, Option<Visit>),
}

/// A square of the grid of one level, whose squares are 2 to that power wide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Square {
    space: SpaceId,
    level: i32,
    column: i32,
    row: i32,
}

#[derive(Default)]
pub(super) struct TriggerTable {
    triggers: BTreeMap<TriggerId, Trigger>,
    pub last_number: u64,
    visits: BTreeMap<(TriggerId, EntityId), Visit>,
    /// The keys of `visits`, by the visitor.
    visited: BTreeSet<(EntityId, TriggerId)>,
    /// The entities that have moved or ended, or whose triggers have changed, since the last tick.
    moved: FxHashSet<EntityId>,

    /// Each trigger is in the grid whose squares are just wider than it, so a search reads four squares
    /// of each level. The grids follow `moved` once in a tick, and so have nothing to undo.
    grids: BTreeSet<(Square, TriggerId)>,
    squares: BTreeMap<TriggerId, Square>,
    /// How many triggers each level of each space has.
    levels: BTreeMap<(SpaceId, i32), usize>,
}

impl Trigger {
    pub fn reaches(&self, squared_distance: f32, is_inside: bool) -> bool {
        let radius = if is_inside { self.radius * LEAVING_FACTOR } else { self.radius };
        squared_distance <= radius * radius
    }

    fn square(&self, centre: Location) -> Square {
        // A little wider, for the rounding of distances.
        let width = f64::from(self.radius) * 2.001;
        let level = (width.log2().ceil() as i32).clamp(*LEVELS.start(), *LEVELS.end());
        let column = line(centre.ground.x, level, 0.0);
        let row = line(centre.ground.z, level, 0.0);
        Square { space: centre.space, level, column, row }
    }
}

/// The number of the square that is so many squares from `axis`.
fn line(axis: f32, level: i32, squares: f64) -> i32 {
    (f64::from(axis) / (1u64 << level) as f64 + squares).floor() as i32
}

impl TriggerTable {
    pub fn get(&self, id: TriggerId) -> Option<&Trigger> {
        self.triggers.get(&id)
    }

    /// The entity's triggers, oldest first.
    pub fn of(&self, entity: EntityId) -> impl Iterator<Item = (TriggerId, &Trigger)> {
        self.triggers.range(TriggerId::all_of(entity)).map(|(id, trigger)| (*id, trigger))
    }

    pub fn visit(&self, id: TriggerId, visitor: EntityId) -> Option<Visit> {
        self.visits.get(&(id, visitor)).copied()
    }

    pub fn visitors(&self, id: TriggerId) -> impl Iterator<Item = EntityId> {
        let visits = self.visits.range((id, EntityId(0))..=(id, EntityId(u32::MAX)));
        visits.map(|((_, visitor), _)| *visitor)
    }

    /// The triggers that the entity is inside.
    pub fn visited_by(&self, visitor: EntityId) -> impl Iterator<Item = TriggerId> {
        let visited = self.visited.range((visitor, TriggerId::FIRST)..=(visitor, TriggerId::LAST));
        visited.map(|(_, id)| *id)
    }

    /// Makes an edit, and returns the one that undoes it.
    pub fn apply(&mut self, edit: TriggerEdit) -> TriggerEdit {
        match edit {
            TriggerEdit::Trigger(id, trigger) => {
                self.moved.insert(id.entity);
                let old = match trigger {
                    Some(trigger) => self.triggers.insert(id, trigger),
                    None => self.triggers.remove(&id),
                };
                TriggerEdit::Trigger(id, old)
            }
            TriggerEdit::Visit(id, visitor, Some(visit)) => {
                self.visited.insert((visitor, id));
                TriggerEdit::Visit(id, visitor, self.visits.insert((id, visitor), visit))
            }
            TriggerEdit::Visit(id, visitor, None) => {
                self.visited.remove(&(visitor, id));
                TriggerEdit::Visit(id, visitor, self.visits.remove(&(id, visitor)))
            }
        }
    }

    /// Has the next tick look at the entity and at its triggers.
    #[inline]
    pub fn note_move(&mut self, entity: EntityId) {
        if !self.triggers.is_empty() {
            self.moved.insert(entity);
        }
    }

    pub fn take_moved(&mut self) -> FxHashSet<EntityId> {
        std::mem::take(&mut self.moved)
    }

    /// Brings the grids up to date with the entity's triggers and its `location`.
    pub fn follow(&mut self, entity: EntityId, location: Option<Location>) {
        let square_of = |id: &TriggerId| Some(self.triggers.get(id)?.square(location?));
        let is_stale = |id: &TriggerId, square: &mut Square| square_of(id) != Some(*square);
        for (id, square) in self.squares.extract_if(TriggerId::all_of(entity), is_stale) {
            self.grids.remove(&(square, id));
            let level = (square.space, square.level);
            let count = self.levels.entry(level).or_default();
            *count -= 1;
            if *count == 0 {
                self.levels.remove(&level);
            }
        }
        let Some(location) = location else { return };
        for (id, trigger) in self.triggers.range(TriggerId::all_of(entity)) {
            let square = trigger.square(location);
            if self.squares.insert(*id, square).is_none() {
                self.grids.insert((square, *id));
                *self.levels.entry((square.space, square.level)).or_default() += 1;
            }
        }
    }

    /// Visits each trigger that may reach `location`.
    pub fn visit_near(&self, location: Location, mut visit: impl FnMut(TriggerId)) {
        let Location { space, ground } = location;
        for (&(_, level), _) in self.levels.range((space, i32::MIN)..=(space, i32::MAX)) {
            let column = line(ground.x, level, -0.5);
            let row = line(ground.z, level, -0.5);
            for column in [column, column + 1] {
                let first = (Square { space, level, column, row }, TriggerId::FIRST);
                let last = (Square { space, level, column, row: row + 1 }, TriggerId::LAST);
                for (_, id) in self.grids.range(first..=last) {
                    visit(*id);
                }
            }
        }
    }
}
