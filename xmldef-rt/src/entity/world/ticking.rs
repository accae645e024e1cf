//! The hook that runs in each tick, for the parts that ask for it.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use super::journal::Entry;
use super::table::EntityIndex;
use super::turn::Input;
use super::{HasPart, Hook, Part, UntypedEntity, World};
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::side;
use crate::entity::values::Holder;

/// One side of an entity or of a component. They tick in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticker {
    pub entity: EntityId,
    pub side: usize,
    pub holder: Holder,
}

/// For each part that ticks, the world's time when it last did, or asked to.
#[derive(Default)]
pub(super) struct Tickers(BTreeMap<Ticker, Duration>);

impl Tickers {
    pub fn of(&self, entity: EntityId) -> impl Iterator<Item = Ticker> {
        let tickers = self.0.range(Ticker { entity, side: 0, holder: 0 }..);
        tickers.map(|(ticker, _)| *ticker).take_while(move |ticker| ticker.entity == entity)
    }

    pub fn replace(&mut self, ticker: Ticker, since: Option<Duration>) -> Option<Duration> {
        match since {
            Some(since) => self.0.insert(ticker, since),
            None => self.0.remove(&ticker),
        }
    }
}

impl<E: HasPart<S>, S: side::Server> Part<'_, E, S> {
    /// Says whether this part's `each_tick` hook is called in each tick, until the part ends.
    pub fn set_ticking(&mut self, is_ticking: bool) {
        let ticker = Ticker { entity: self.id(), side: S::POSITION, holder: self.holder };
        self.world_mut().set_ticking(ticker, is_ticking);
    }
}

impl UntypedEntity<'_> {
    /// Says whether a `part`, such as `base` or `combat.cell`, gets [`Hook::EachTick`].
    pub fn set_ticking(&mut self, part: &str, is_ticking: bool) -> Result<(), EntityError> {
        let (holder, side) = self.world.model.part_named(self.live().kind, part)?;
        self.world.set_ticking(Ticker { entity: self.id(), side, holder }, is_ticking);
        Ok(())
    }
}

impl World {
    pub(super) fn set_ticking(&mut self, ticker: Ticker, is_ticking: bool) {
        let was_ticking = self.tickers.0.contains_key(&ticker);
        if is_ticking != was_ticking && self.table.index(ticker.entity).is_some() {
            let old = self.tickers.replace(ticker, is_ticking.then_some(self.clock.now()));
            self.record(Entry::Ticking(Box::new((ticker, old))));
        }
    }

    pub(super) fn stop_ticking(&mut self, index: EntityIndex, sides: &[usize]) {
        for ticker in Vec::from_iter(self.tickers.of(self.table.get(index).id)) {
            if sides.contains(&ticker.side) {
                self.set_ticking(ticker, false);
            }
        }
    }

    /// A part that asks during these turns ticks from the next tick on.
    pub(super) fn run_tickers(&mut self) {
        let now = self.clock.now();
        for ticker in Vec::from_iter(self.tickers.0.keys().copied()) {
            if self.is_lent(ticker.entity) {
                continue;
            }
            // An earlier one may have stopped it, or ended its entity.
            let Some(since) = self.tickers.0.get_mut(&ticker) else { continue };
            let elapsed = now.saturating_sub(mem::replace(since, now));
            let Some(index) = self.table.index(ticker.entity) else { continue };
            let _ = self.isolated(Input::Other, |world| {
                world.tell_holder(index, ticker.holder, ticker.side, Hook::EachTick { elapsed });
                world.settle(index);
            });
        }
    }
}
