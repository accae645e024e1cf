//! Calls between parts that wait to run: in the open turn, in the next tick, or in later ones.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use rustc_hash::FxHashMap;

use crate::entity::ids::{ClientId, EntityId};

/// How long a chain of calls may grow in one tick. The rest of it runs in the next.
pub(super) const MAX_LINKS: usize = 32;

/// Who began a chain of calls, and so pays for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Origin {
    Client(ClientId),
    /// A call that the game made itself, by its number.
    Game(u64),
}

/// A call's place in the order. The call may since have been taken early.
#[derive(Clone, Copy)]
struct Ticket {
    target: EntityId,
    number: u64,
    origin: Option<Origin>,
    /// Its place in its chain, counted from the start of the tick in which it was made.
    link: usize,
    tick: u64,
}

pub(super) struct Delivery<Call> {
    pub target: EntityId,
    pub number: u64,
    pub call: Call,
    pub origin: Origin,
}

/// The calls that an origin's turns have left over.
#[derive(Default)]
struct Backlog {
    tickets: VecDeque<Ticket>,
    /// Whether they wait because of their number, and not just for the length of their chain.
    is_over_share: bool,
}

pub(super) struct Mailbox<Call> {
    /// By target, so that an entity that ends can find its own.
    calls: BTreeMap<(EntityId, u64), (Call, Option<Origin>)>,
    last_number: u64,
    /// The calls that the game has made outside any turn.
    inputs: VecDeque<Ticket>,
    backlogs: BTreeMap<Origin, Backlog>,
    max_per_tick: usize,
    max_waiting: usize,

    tick: u64,
    /// How many calls each origin has had in this tick.
    counts: FxHashMap<Origin, usize>,
    /// The link of the waiting call that was last given out, and the origin whose backlog had it.
    input_link: usize,
    input_backlog: Option<Origin>,
    turn: TurnCalls,
}

/// The calls that the open turn has caused.
#[derive(Default)]
struct TurnCalls {
    is_open: bool,
    queue: VecDeque<Ticket>,
    /// Those that join the backlogs and the inputs, if the turn is not undone.
    left_over: Vec<Ticket>,
    held: Vec<Ticket>,
    /// Of the call that is running.
    link: usize,
    /// How much of its origin's count does not count against this turn.
    credit: usize,
}

impl<Call> Mailbox<Call> {
    pub fn new(max_per_tick: usize, max_waiting: usize) -> Self {
        Self {
            calls: BTreeMap::new(),
            last_number: 0,
            inputs: VecDeque::new(),
            backlogs: BTreeMap::new(),
            max_per_tick,
            max_waiting,
            tick: 0,
            counts: FxHashMap::default(),
            input_link: 0,
            input_backlog: None,
            turn: TurnCalls::default(),
        }
    }

    /// How many ticks have ended.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The number of the latest call. Later ones have higher numbers.
    pub fn last_number(&self) -> u64 {
        self.last_number
    }

    /// For a chain that no call begins, such as a timer's.
    pub fn new_origin(&mut self) -> Origin {
        self.last_number += 1;
        Origin::Game(self.last_number)
    }

    /// A call with no `origin` begins a chain of its own.
    pub fn post(&mut self, target: EntityId, call: Call, origin: Option<Origin>) {
        self.last_number += 1;
        let number = self.last_number;
        self.calls.insert((target, number), (call, origin));
        let ticket = Ticket { target, number, origin, link: self.turn.link + 1, tick: self.tick };
        if self.turn.is_open {
            self.turn.queue.push_back(ticket);
        } else {
            self.inputs.push_back(ticket);
        }
    }

    /// The turn of a `caller`'s call gets a whole share, so that no client can choose where it is cut.
    pub fn begin_turn(&mut self, caller: Option<ClientId>) {
        self.turn.is_open = true;
        self.turn.link = self.input_link;
        self.turn.credit = caller.map_or(0, |client| self.count(Origin::Client(client)));
    }

    /// The next call of the open turn. One to a target that `must_wait` is left for the tick.
    pub fn next_caused(&mut self, must_wait: impl Fn(EntityId) -> bool) -> Option<Delivery<Call>> {
        loop {
            let ticket = self.turn.queue.pop_front()?;
            if must_wait(ticket.target) {
                self.turn.held.push(ticket);
            } else if !self.fits_in_turn(ticket) {
                self.turn.left_over.push(ticket);
            } else if let Some(delivery) = self.take_counted(ticket) {
                self.turn.link = ticket.link;
                return Some(delivery);
            }
        }
    }

    /// How many calls lead to the code that is running.
    pub fn link(&self) -> usize {
        self.turn.link
    }

    pub fn set_link(&mut self, link: usize) {
        self.turn.link = link;
    }

    fn fits_in_turn(&self, ticket: Ticket) -> bool {
        let Some(origin) = ticket.origin else { return ticket.link <= MAX_LINKS };
        let would_overtake = self.input_backlog == Some(origin) && self.backlog_len(origin) > 0;
        let is_within_share =
            self.count(origin) < self.turn.credit.saturating_add(self.max_per_tick);
        ticket.link <= MAX_LINKS && is_within_share && !would_overtake
    }

    /// An origin that would have too many calls waiting if the open turn were kept.
    pub fn runaway(&self) -> Option<Origin> {
        let mut lens = BTreeMap::new();
        for ticket in &self.turn.left_over {
            let origin = ticket.chain();
            let len = lens.entry(origin).or_insert_with(|| self.backlog_len(origin));
            *len += 1;
            if *len > self.max_waiting {
                return Some(origin);
            }
        }
        None
    }

    /// Drops the calls that the open turn has made since the one with this number.
    pub fn drop_after(&mut self, number: u64) {
        let TurnCalls { queue, left_over, held, .. } = &mut self.turn;
        let kept = queue.partition_point(|ticket| ticket.number <= number);
        let is_dropped = |ticket: &mut Ticket| ticket.number > number;
        // The other two lists are in order too, so this is quick for a part of a turn.
        let left_over_kept = left_over.partition_point(|ticket| ticket.number <= number);
        let dropped = queue.drain(kept..).chain(left_over.drain(left_over_kept..));
        for ticket in dropped.chain(held.extract_if(.., is_dropped)) {
            self.calls.remove(&(ticket.target, ticket.number));
        }
    }

    /// Leaves the calls that did not run for later turns.
    pub fn end_turn(&mut self) {
        self.turn.is_open = false;
        self.turn.link = 0;
        self.inputs.extend(self.turn.held.drain(..));
        for ticket in mem::take(&mut self.turn.left_over) {
            let is_over_share = self.has_had_share(ticket.chain());
            let backlog = self.backlogs.entry(ticket.chain()).or_default();
            backlog.tickets.push_back(ticket);
            backlog.is_over_share |= is_over_share;
        }
    }

    /// The next call that the game has made outside any turn.
    pub fn next_input(&mut self) -> Option<Delivery<Call>> {
        self.input_link = 0;
        loop {
            let ticket = self.inputs.pop_front()?;
            if let Some(delivery) = self.take(ticket.target, ticket.number) {
                self.input_link = 1;
                return Some(delivery);
            }
        }
    }

    /// The origins that have calls left over.
    pub fn backlogged(&self) -> Vec<Origin> {
        self.backlogs.keys().copied().collect()
    }

    /// The origin's oldest call that was left over, if it may run in this tick.
    pub fn next_left_over(&mut self, origin: Origin) -> Option<Delivery<Call>> {
        self.input_link = 0;
        self.input_backlog = None;
        loop {
            let is_over_share = self.has_had_share(origin);
            let backlog = self.backlogs.get_mut(&origin)?;
            backlog.is_over_share = is_over_share;
            let Some(&ticket) = backlog.tickets.front() else {
                self.backlogs.remove(&origin);
                return None;
            };
            let link = if ticket.tick == self.tick { ticket.link } else { 1 };
            if is_over_share || link > MAX_LINKS {
                return None;
            }
            backlog.tickets.pop_front();
            if let Some(delivery) = self.take_counted(ticket) {
                self.input_link = link;
                self.input_backlog = Some(origin);
                return Some(delivery);
            }
        }
    }

    /// Takes all the calls that the origin has left over.
    pub fn take_backlog(&mut self, origin: Origin) -> Vec<Delivery<Call>> {
        let tickets = self.backlogs.remove(&origin).unwrap_or_default().tickets;
        tickets.into_iter().filter_map(|ticket| self.take(ticket.target, ticket.number)).collect()
    }

    /// Gives each origin a new share.
    pub fn end_tick(&mut self) {
        self.tick += 1;
        self.counts = FxHashMap::default();
        self.inputs.shrink_to(self.max_per_tick);
        self.turn.queue.shrink_to(self.max_per_tick);
    }

    fn count(&self, origin: Origin) -> usize {
        self.counts.get(&origin).copied().unwrap_or(0)
    }

    fn backlog_len(&self, origin: Origin) -> usize {
        self.backlogs.get(&origin).map_or(0, |backlog| backlog.tickets.len())
    }

    fn take_counted(&mut self, ticket: Ticket) -> Option<Delivery<Call>> {
        let delivery = self.take(ticket.target, ticket.number)?;
        if let Some(origin) = ticket.origin {
            *self.counts.entry(origin).or_default() += 1;
        }
        Some(delivery)
    }

    /// Takes a call, even ahead of its place in the order.
    pub fn take(&mut self, target: EntityId, number: u64) -> Option<Delivery<Call>> {
        let (call, origin) = self.calls.remove(&(target, number))?;
        Some(Delivery { target, number, call, origin: origin.unwrap_or(Origin::Game(number)) })
    }

    /// Returns a call that was taken ahead of its place.
    pub fn put_back(&mut self, Delivery { target, number, call, origin }: Delivery<Call>) {
        self.calls.insert((target, number), (call, Some(origin)));
    }

    /// The numbers of the calls that wait for `target`, each with the call, in order.
    pub fn waiting_for(&self, target: EntityId) -> impl Iterator<Item = (u64, &Call)> {
        let calls = self.calls.range((target, 0)..=(target, u64::MAX));
        calls.map(|((_, number), (call, _))| (*number, call))
    }

    /// Whether the origin has had all its calls of this tick.
    pub fn has_had_share(&self, origin: Origin) -> bool {
        self.count(origin) >= self.max_per_tick
    }

    /// Whether the origin has caused so many calls that some wait for later ticks.
    pub fn is_behind(&self, origin: Origin) -> bool {
        self.backlogs.get(&origin).is_some_and(|backlog| backlog.is_over_share)
    }
}

impl Ticket {
    fn chain(self) -> Origin {
        self.origin.unwrap_or(Origin::Game(self.number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANN: ClientId = ClientId(1);
    const BOB: ClientId = ClientId(2);

    /// A turn in which the client causes these calls. It returns those that ran.
    fn turn(mailbox: &mut Mailbox<u32>, client: ClientId, calls: &[u32]) -> Vec<u32> {
        mailbox.begin_turn(Some(client));
        for call in calls {
            mailbox.post(EntityId(1), *call, Some(Origin::Client(client)));
        }
        let mut ran = Vec::new();
        while let Some(delivery) = mailbox.next_caused(|_| false) {
            ran.push(delivery.call);
        }
        mailbox.end_turn();
        ran
    }

    fn tick(mailbox: &mut Mailbox<u32>) -> Vec<u32> {
        let mut ran = Vec::new();
        for origin in mailbox.backlogged() {
            while let Some(delivery) = mailbox.next_left_over(origin) {
                ran.push(delivery.call);
            }
        }
        while let Some(delivery) = mailbox.next_input() {
            ran.push(delivery.call);
        }
        mailbox.end_tick();
        ran
    }

    #[test]
    fn an_origin_over_its_share_keeps_its_order_and_holds_up_nobody() {
        let mut mailbox = Mailbox::new(2, 100);
        assert_eq!(turn(&mut mailbox, ANN, &[1, 2, 3, 4, 5]), [1, 2]);
        assert_eq!(turn(&mut mailbox, BOB, &[20]), [20]);
        assert!(mailbox.is_behind(Origin::Client(ANN)) && !mailbox.is_behind(Origin::Client(BOB)));
        assert!(tick(&mut mailbox).is_empty());
        assert_eq!(tick(&mut mailbox), [3, 4]);
        assert_eq!(tick(&mut mailbox), [5]);
        assert!(!mailbox.is_behind(Origin::Client(ANN)));
    }

    #[test]
    fn a_client_s_earlier_turns_do_not_cut_its_next() {
        let mut mailbox = Mailbox::new(3, 100);
        assert_eq!(turn(&mut mailbox, ANN, &[1, 2]), [1, 2]);
        assert_eq!(turn(&mut mailbox, ANN, &[3, 4, 5]), [3, 4, 5]);
        assert!(mailbox.has_had_share(Origin::Client(ANN)));
    }

    #[test]
    fn a_call_taken_early_runs_once() {
        let mut mailbox = Mailbox::new(10, 10);
        for (target, call) in [(1, 1), (2, 2), (1, 3)] {
            mailbox.post(EntityId(target), call, None);
        }
        let (number, _) = mailbox.waiting_for(EntityId(2)).next().unwrap();
        assert_eq!(mailbox.take(EntityId(2), number).unwrap().call, 2);
        assert_eq!(tick(&mut mailbox), [1, 3]);
    }
}
