//! Calls between parts that wait for their turn, and how many each origin may run in a tick.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::entity::ids::{ClientId, EntityId};

/// How long a chain of calls may grow in one tick. The rest of it runs in the next.
pub(super) const MAX_LINKS: usize = 32;

/// Who began a chain of calls, and so pays for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Origin {
    Client(ClientId),
    /// A call that the game made from outside any behaviour, by its number.
    Game(u64),
}

/// A call's place in the order. The call may since have been taken out of turn.
#[derive(Clone, Copy)]
struct Ticket {
    target: EntityId,
    number: u64,
    origin: Option<Origin>,
}

pub(super) struct Delivery<Call> {
    pub target: EntityId,
    pub call: Call,
    pub origin: Origin,
    /// Whether its origin had too many calls waiting, so that it must not run.
    pub is_dropped: bool,
}

pub(super) struct Mailbox<Call> {
    /// By target, so that an entity that ends can find its own.
    calls: BTreeMap<(EntityId, u64), (Call, Option<Origin>)>,
    last_number: u64,
    queue: VecDeque<Ticket>,
    /// The calls of origins that have had their share of a tick.
    deferred: BTreeMap<Origin, VecDeque<Ticket>>,
    max_per_tick: usize,
    max_waiting: usize,

    /// In this tick: how many calls each origin has had, and the origins that were cut off.
    counts: FxHashMap<Origin, usize>,
    runaways: Vec<Origin>,
    links: usize,
    left_in_link: usize,
}

impl<Call> Mailbox<Call> {
    pub fn new(max_per_tick: usize, max_waiting: usize) -> Self {
        Self {
            calls: BTreeMap::new(),
            last_number: 0,
            queue: VecDeque::new(),
            deferred: BTreeMap::new(),
            max_per_tick,
            max_waiting,
            counts: FxHashMap::default(),
            runaways: Vec::new(),
            links: 0,
            left_in_link: 0,
        }
    }

    /// A call with no `origin` begins a chain of its own.
    pub fn post(&mut self, target: EntityId, call: Call, origin: Option<Origin>) {
        self.last_number += 1;
        self.calls.insert((target, self.last_number), (call, origin));
        self.queue.push_back(Ticket { target, number: self.last_number, origin });
    }

    /// Gives each origin a new share, of which its oldest calls get the first.
    pub fn begin_tick(&mut self) {
        self.counts = FxHashMap::default();
        self.runaways.clear();
        self.links = 0;
        self.left_in_link = 0;
        self.queue.shrink_to(2 * self.queue.len().max(self.max_per_tick));
        self.deferred.retain(|_, tickets| {
            for ticket in tickets.drain(..tickets.len().min(self.max_per_tick)).rev() {
                self.queue.push_front(ticket);
            }
            !tickets.is_empty()
        });
    }

    /// The next call of this tick.
    pub fn next(&mut self) -> Option<Delivery<Call>> {
        loop {
            let ticket = self.next_ticket()?;
            let is_dropped = ticket.origin.is_some_and(|origin| self.runaways.contains(&origin));
            if (is_dropped || self.is_within_share(ticket))
                && let Some(delivery) = self.take((ticket.target, ticket.number))
            {
                return Some(Delivery { is_dropped, ..delivery });
            }
        }
    }

    fn next_ticket(&mut self) -> Option<Ticket> {
        if self.left_in_link == 0 {
            if self.links == MAX_LINKS || self.queue.is_empty() {
                return None;
            }
            self.links += 1;
            self.left_in_link = self.queue.len();
        }
        self.left_in_link -= 1;
        self.queue.pop_front()
    }

    /// If not, the call is put off.
    fn is_within_share(&mut self, ticket: Ticket) -> bool {
        let Some(origin) = ticket.origin else { return true };
        let count = self.counts.entry(origin).or_default();
        *count += 1;
        if *count <= self.max_per_tick {
            return true;
        }
        let deferred = self.deferred.entry(origin).or_default();
        deferred.push_back(ticket);
        if deferred.len() > self.max_waiting {
            self.runaways.push(origin);
            for ticket in self.deferred.remove(&origin).into_iter().flatten().rev() {
                self.queue.push_front(ticket);
                self.left_in_link += 1;
            }
        }
        false
    }

    fn take(&mut self, (target, number): (EntityId, u64)) -> Option<Delivery<Call>> {
        let (call, origin) = self.calls.remove(&(target, number))?;
        let origin = origin.unwrap_or(Origin::Game(number));
        Some(Delivery { target, call, origin, is_dropped: false })
    }

    /// The numbers of the calls that wait for `target`, each with the call, in order.
    pub fn waiting_for(&self, target: EntityId) -> impl Iterator<Item = (u64, &Call)> {
        let calls = self.calls.range((target, 0)..=(target, u64::MAX));
        calls.map(|((_, number), (call, _))| (*number, call))
    }

    /// Takes a call out of turn.
    pub fn take_early(&mut self, target: EntityId, number: u64) -> Option<Delivery<Call>> {
        self.take((target, number))
    }

    /// Whether the origin has had its share, and has calls that wait for later ticks.
    #[cfg(any(test, feature = "tokio"))]
    pub fn is_behind(&self, origin: Origin) -> bool {
        self.deferred.contains_key(&origin)
    }

    /// The origins whose calls were dropped in this tick.
    pub fn runaways(&self) -> &[Origin] {
        &self.runaways
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANN: Origin = Origin::Client(ClientId(1));
    const BOB: Origin = Origin::Client(ClientId(2));

    fn tick(mailbox: &mut Mailbox<u32>) -> Vec<u32> {
        mailbox.begin_tick();
        std::iter::from_fn(|| mailbox.next()).map(|delivery| delivery.call).collect()
    }

    #[test]
    fn an_origin_over_its_share_keeps_its_order_and_holds_up_nobody() {
        let mut mailbox = Mailbox::new(2, 100);
        for call in 1..=5 {
            mailbox.post(EntityId(1), call, Some(ANN));
        }
        mailbox.post(EntityId(1), 20, Some(BOB));
        assert_eq!(tick(&mut mailbox), [1, 2, 20]);
        assert!(mailbox.is_behind(ANN) && !mailbox.is_behind(BOB));
        mailbox.post(EntityId(1), 6, Some(ANN));
        assert_eq!([tick(&mut mailbox), tick(&mut mailbox)], [[3, 4], [5, 6]]);
    }

    #[test]
    fn a_chain_that_doubles_is_cut_off() {
        let mut mailbox = Mailbox::new(10, 50);
        mailbox.post(EntityId(1), 0, None);
        let mut dropped = 0;
        for _ in 0..10 {
            mailbox.begin_tick();
            let mut ran = 0;
            while let Some(delivery) = mailbox.next() {
                if delivery.is_dropped {
                    dropped += 1;
                    continue;
                }
                ran += 1;
                mailbox.post(EntityId(1), 0, Some(delivery.origin));
                mailbox.post(EntityId(1), 0, Some(delivery.origin));
            }
            assert!(ran <= 11);
        }
        assert!(dropped > 50 && mailbox.calls.is_empty());
    }

    #[test]
    fn a_call_taken_early_runs_once() {
        let mut mailbox = Mailbox::new(10, 10);
        for (target, call) in [(1, 1), (2, 2), (1, 3)] {
            mailbox.post(EntityId(target), call, None);
        }
        let (number, _) = mailbox.waiting_for(EntityId(2)).next().unwrap();
        assert_eq!(mailbox.take_early(EntityId(2), number).unwrap().call, 2);
        assert_eq!(tick(&mut mailbox), [1, 3]);
    }
}
