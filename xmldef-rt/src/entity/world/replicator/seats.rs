//! The steady entities of one view. Each has a seat, by whose number a [batch](super::batch) names it.

use std::mem;

use smallvec::SmallVec;

use super::viewer::ViewEntry;
use crate::entity::world::table::EntityIndex;

/// An entity's index and two bits, so that a view lies in few cache lines.
#[derive(Clone, Copy)]
pub(super) struct Seat(u32);

impl Seat {
    /// The client does not know who has the seat.
    const UNTOLD: u32 = 1 << 31;
    /// The entity is an entry for now. It keeps the seat if it is steady again in the same tick.
    const AWAY: u32 = 1 << 30;

    fn new(index: EntityIndex) -> Self {
        Self(index as u32 | Self::UNTOLD)
    }

    #[inline]
    pub fn index(self) -> EntityIndex {
        (self.0 & !(Self::UNTOLD | Self::AWAY)) as EntityIndex
    }

    #[inline]
    pub fn is_told(self) -> bool {
        self.0 & Self::UNTOLD == 0
    }

    #[inline]
    fn is_away(self) -> bool {
        self.0 & Self::AWAY != 0
    }
}

#[derive(Default)]
pub(super) struct Seats {
    /// Most views lie in place, which spares a large world a page for each.
    seats: SmallVec<[Seat; 128]>,
    /// Between ticks it is 0.
    away_count: usize,
}

impl Seats {
    /// By number, with those whose entities are away.
    #[inline]
    pub fn all(&self) -> &[Seat] {
        &self.seats
    }

    /// How many entities are in their seats.
    pub fn present_count(&self) -> usize {
        self.seats.len() - self.away_count
    }

    /// The entities that are in their seats.
    #[inline]
    pub fn present(&self) -> impl Iterator<Item = EntityIndex> {
        self.seats.iter().filter(|seat| !seat.is_away()).map(|seat| seat.index())
    }

    pub fn mark_told(&mut self, number: u32) {
        self.seats[number as usize].0 &= !Seat::UNTOLD;
    }

    /// Makes an entry of the seat's entity, which was steady up to `version`.
    pub fn vacate(&mut self, number: u32, version: u64) -> ViewEntry {
        let seat = &mut self.seats[number as usize];
        debug_assert!(!seat.is_away());
        seat.0 |= Seat::AWAY;
        self.away_count += 1;
        ViewEntry { last_seat: number, ..ViewEntry::unsteady(seat.index(), version) }
    }

    /// Takes out the entities that `is_kept` refuses, and adds them to `gone`.
    pub fn evict(&mut self, is_kept: impl Fn(EntityIndex) -> bool, gone: &mut Vec<EntityIndex>) {
        for seat in &mut self.seats {
            if !seat.is_away() && !is_kept(seat.index()) {
                seat.0 |= Seat::AWAY;
                self.away_count += 1;
                gone.push(seat.index());
            }
        }
    }

    /// Gives the entity the seat that it has left in this tick, or else a new one.
    pub fn settle(&mut self, entry: &ViewEntry) {
        let index = entry.index as EntityIndex;
        match self.seats.get_mut(entry.last_seat as usize) {
            Some(seat) if seat.is_away() && seat.index() == index => {
                seat.0 &= !Seat::AWAY;
                self.away_count -= 1;
            }
            _ => self.seats.push(Seat::new(index)),
        }
    }

    /// Ends the tick. The last entities move up into the seats of those that are still away.
    pub fn close_up(&mut self) {
        let mut number = 0;
        for _ in 0..mem::take(&mut self.away_count) {
            while !self.seats[number].is_away() {
                number += 1;
            }
            self.seats.swap_remove(number);
            if let Some(moved) = self.seats.get_mut(number) {
                moved.0 |= Seat::UNTOLD;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told_seats(count: u32) -> Seats {
        let mut seats = Seats::default();
        for number in 0..count {
            seats.settle(&ViewEntry::unsteady(10 + number as EntityIndex, 1));
            seats.mark_told(number);
        }
        seats
    }

    fn plan(seats: &Seats) -> Vec<(EntityIndex, bool)> {
        seats.all().iter().map(|seat| (seat.index(), seat.is_told())).collect()
    }

    #[test]
    fn an_entity_that_is_back_in_the_same_tick_keeps_its_seat() {
        let mut seats = told_seats(3);
        let entry = seats.vacate(1, 1);
        assert_eq!(Vec::from_iter(seats.present()), [10, 12]);
        seats.settle(&entry);
        seats.close_up();
        assert_eq!(plan(&seats), [(10, true), (11, true), (12, true)]);
    }

    #[test]
    fn whoever_moves_up_or_comes_back_later_must_be_told_again() {
        let mut seats = told_seats(5);
        let late = seats.vacate(0, 1);
        seats.vacate(2, 1);
        seats.vacate(4, 1);
        seats.close_up();
        assert_eq!(plan(&seats), [(13, false), (11, true)]);

        seats.vacate(0, 2);
        seats.settle(&late);
        seats.close_up();
        assert_eq!(plan(&seats), [(10, false), (11, true)]);
    }
}
