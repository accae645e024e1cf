//! A seeded day in the bazaar, at any step of which anything may go wrong.
//!
//! `XMLDEF_NODE_SEEDS=500` runs more days than the few that CI does.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;

use super::game::*;

const SEEDS: u64 = 4;
const STEPS: usize = 250;

const TRADERS: usize = 6;
const GOLD_EACH: u32 = 100;
const ITEMS_EACH: usize = 3;

/// An outage that lasts no longer pauses nothing.
const SHORT_OUTAGE: Duration = Duration::from_secs(20);

#[tokio::test]
async fn nothing_is_lost_or_doubled_whatever_goes_wrong() {
    let seeds = std::env::var("XMLDEF_NODE_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let mut answered = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        answered += within_deadline(Simulation::run(seed)).await;
    }
    assert!(answered as u64 > 10 * seeds, "only {answered} payments were answered");
}

struct Simulation {
    game: Game,
    random: Rng,
    rows: Vec<RowRef<Trader>>,
    /// By trader.
    clients: Vec<Option<TestClient>>,
    items: Vec<u64>,
    last_receipt: u64,
    /// The receipts of the payments that were answered or awaited, and of those that were refused.
    outcomes: Arc<Mutex<Outcomes>>,
    /// For how long the database has been away.
    outage: Option<Duration>,
}

#[derive(Default)]
struct Outcomes {
    made: BTreeSet<u64>,
    refused: BTreeSet<u64>,
}

/// What one trader has.
#[derive(Clone, Debug, PartialEq)]
struct Holdings {
    row: RowRef<Trader>,
    gold: u32,
    items: Vec<u64>,
    paid: Vec<u64>,
    received: Vec<u64>,
}

fn player(number: usize) -> String {
    format!("Trader {number}")
}

fn sorted(numbers: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    numbers
}

impl Simulation {
    /// Returns how many payments were answered.
    async fn run(seed: u64) -> usize {
        let mut simulation = Self::start(seed).await;
        for _ in 0..STEPS {
            simulation.step().await;
            simulation.sync_clients().await;
            simulation.check_live_entities().await;
            simulation.check_database().await;
        }
        simulation.audit().await;
        simulation.game.stop().await.unwrap();
        simulation.check_database().await;
        simulation.outcomes.lock().unwrap().made.len()
    }

    async fn start(seed: u64) -> Self {
        let game = Game::start().await;
        let mut rows = Vec::new();
        let mut items = Vec::new();
        for number in 0..TRADERS {
            let equip = |world: &mut World, trader: Ref<Trader>| {
                let items = Vec::from_iter((0..ITEMS_EACH).map(|_| world.unique_id()));
                world.base(trader).unwrap().set_items(items.clone());
                node::Result::Ok((world.row_of(trader).unwrap(), items))
            };
            let (row, own) = game.create(trader(&player(number), GOLD_EACH), equip).await.unwrap();
            rows.push(row);
            items.extend(own);
        }
        Self {
            game,
            random: Rng::with_seed(seed),
            rows,
            clients: Vec::from_iter((0..TRADERS).map(|_| None)),
            items,
            last_receipt: 0,
            outcomes: Arc::default(),
            outage: None,
        }
    }

    async fn step(&mut self) {
        let who = self.random.usize(..TRADERS);
        match self.random.u8(..100) {
            0..20 => self.login(who).await,
            20..25 => self.disconnect(who).await,
            25..30 => self.resume(who).await,
            30..52 => self.pay_as_clients().await,
            52..60 => self.pay_as_handler(who).await,
            60..68 => self.put_away(who).await,
            68..71 => self.be_reborn(who).await,
            71..82 => self.let_time_pass().await,
            82..90 => self.set_database_away(self.outage.is_none()),
            90..92 => self.long_outage().await,
            92..96 => self.crash().await,
            96 => self.restart().await,
            _ => self.audit().await,
        }
    }

    /// It is a takeover if the trader has a client.
    async fn login(&mut self, who: usize) {
        let client = self.game.connect(&self.game.server).await;
        if client.peer().call::<routes::MarketLogin>(&text(&player(who))).await.is_err() {
            return assert!(self.outage.is_some(), "a login has failed with the database there");
        }
        // One whose session has ended may still wait for its answers, and so for the database.
        if let Some(mut earlier) = self.clients[who].replace(client)
            && self.outage.is_none()
        {
            let ended = earlier.peer().clone();
            earlier.until(ended.closed()).await;
        }
    }

    async fn disconnect(&mut self, who: usize) {
        if let Some(client) = &mut self.clients[who] {
            client.disconnect().await;
        }
    }

    async fn resume(&mut self, who: usize) {
        if let Some(earlier) = &self.clients[who] {
            self.clients[who] = self.game.resume(&self.game.server, earlier).await.ok();
        }
    }

    /// It may be for an item that the sender lacks, or to a row that is not there.
    async fn random_payment(&mut self, who: usize) -> Payment {
        let sender = self.rows[who];
        let own_items = move |world: &World| {
            world.live(sender).map(|sender| world.get(sender).unwrap().base.items.clone())
        };
        let own_items = self.game.read(own_items).await.unwrap();
        let item = self.random.choice(own_items.unwrap_or_else(|| self.items.clone()));
        let receiver = self.rows.get(self.random.usize(..=TRADERS));
        let mishap = match self.random.u8(..10) {
            0 => Mishap::SenderPanics,
            1 => Mishap::ReceiverPanics,
            _ => Mishap::Nothing,
        };
        // One that only an outage can hold up must arrive, and so needs no refund.
        let is_safe = receiver.is_some() && mishap != Mishap::ReceiverPanics;
        self.last_receipt += 1;
        Payment {
            to: receiver.map_or(1_000_000, |row| row.number()),
            gold: self.random.u32(..GOLD_EACH / 2),
            items: Vec::from_iter(item.filter(|_| self.random.bool())),
            receipt: self.last_receipt,
            mishap,
            trusting: is_safe && self.random.bool(),
        }
    }

    async fn random_payments(&mut self) -> Vec<(usize, Payment)> {
        let mut payments = Vec::new();
        for who in 0..TRADERS {
            if self.clients[who].is_some() && self.random.bool() {
                payments.push((who, self.random_payment(who).await));
            }
        }
        payments
    }

    fn send_payments(&self, payments: Vec<(usize, Payment)>) {
        for (who, payment) in payments {
            let Some(me) = self.clients[who].as_ref().and_then(|client| client.own::<Trader>())
            else {
                continue;
            };
            let outcomes = self.outcomes.clone();
            let receipt = payment.receipt;
            me.ask(Pay(payment), move |_, answer| {
                let mut outcomes = outcomes.lock().unwrap();
                match answer {
                    Ok(_) => _ = outcomes.made.insert(receipt),
                    Err(AskError::OutcomeUnknown) => {}
                    Err(_) => _ = outcomes.refused.insert(receipt),
                }
            });
        }
    }

    async fn pay_as_clients(&mut self) {
        let payments = self.random_payments().await;
        self.send_payments(payments);
    }

    /// The sender may be offline too.
    async fn pay_as_handler(&mut self, who: usize) {
        let payment = self.random_payment(who).await;
        let receipt = payment.receipt;
        let pay = |world: &mut World, sender: Ref<Trader>| {
            world.base_of(sender).call(Pay(payment));
            node::Result::Ok(())
        };
        let node = self.game.node();
        let outcomes = self.outcomes.clone();
        tokio::spawn(async move {
            let outcome = kind(node.checkout(name(&player(who)), pay).await);
            let mut outcomes = outcomes.lock().unwrap();
            match outcome {
                None => _ = outcomes.made.insert(receipt),
                Some(NodeErrorKind::Stopped) => {}
                Some(_) => _ = outcomes.refused.insert(receipt),
            }
        });
        tokio::task::yield_now().await;
    }

    async fn put_away(&mut self, who: usize) {
        let row = self.rows[who];
        self.game
            .play(move |world| {
                if let Some(trader) = world.live(row) {
                    world.destroy(trader);
                }
            })
            .await;
    }

    /// Renames the trader, and then moves all that it has to a new row with its old name.
    async fn be_reborn(&mut self, who: usize) {
        // A payment that is under way needs its row.
        self.set_database_away(false);
        let old = self.game.checkout_row(self.rows[who], |_, old| node::Result::Ok(old));
        let old = old.await.unwrap();
        self.game.set_unique(old, name("Dying"), |_| node::Result::Ok(())).await.unwrap();
        let inherit = move |world: &mut World, heir: Ref<Trader>| {
            let estate = world.get(old).unwrap().base.clone();
            world.delete(old);
            let mut base = world.base(heir).unwrap();
            base.set_gold(estate.gold);
            base.set_items(estate.items);
            base.set_paid(estate.paid);
            base.set_received(estate.received);
            node::Result::Ok(world.row_of(heir).unwrap())
        };
        self.rows[who] = self.game.create(trader(&player(who), 0), inherit).await.unwrap();
    }

    async fn let_time_pass(&mut self) {
        let time =
            Duration::from_millis(self.random.choice([50, 300, 1000, 4000, 65_000]).unwrap());
        self.outage = self.outage.map(|outage| outage + time);
        if self.outage.is_some_and(|outage| outage > SHORT_OUTAGE) {
            self.set_database_away(false);
        }
        self.game.advance(time).await;
    }

    fn set_database_away(&mut self, is_away: bool) {
        self.outage = is_away.then(|| self.outage.unwrap_or_default());
        self.game.set_database_away(is_away);
    }

    /// One that pauses the game, with payments before the pause and during it.
    async fn long_outage(&mut self) {
        self.set_database_away(true);
        self.pay_as_clients().await;
        self.sync_clients().await;
        let later_payments = self.random_payments().await;
        self.game.advance(35 * SECOND).await;
        self.send_payments(later_payments);
        self.game.advance(SECOND).await;
        if self.random.bool() {
            self.crash().await;
        } else {
            self.set_database_away(false);
        }
    }

    async fn crash(&mut self) {
        self.game.crash().await;
        self.restart().await;
    }

    async fn restart(&mut self) {
        self.game.restart_after(SECOND).await;
        self.outage = None;
    }

    async fn sync_clients(&mut self) {
        for client in self.clients.iter_mut().flatten() {
            client.sync().await;
        }
    }

    async fn live_holdings(&self) -> Vec<Holdings> {
        let read = |world: &World| {
            let mut holdings = Vec::new();
            for trader in world.all::<Trader>() {
                let base = world.get(trader).unwrap().base.clone();
                holdings.push(Holdings {
                    row: world.row_of(trader).expect("each trader has a row"),
                    gold: base.gold,
                    items: base.items,
                    paid: base.paid,
                    received: base.received,
                });
            }
            holdings
        };
        self.game.read(read).await.unwrap()
    }

    async fn stored_holdings(&self) -> Vec<Holdings> {
        let query = self.game.query::<Trader>().select(Property::Gold).select(Property::Items);
        let query = query.select(Property::Paid).select(Property::Received);
        let mut holdings = Vec::new();
        for found in query.fetch(100).await.unwrap().rows {
            holdings.push(Holdings {
                row: found.row(),
                gold: found.get(Property::Gold).unwrap(),
                items: found.get(Property::Items).unwrap(),
                paid: found.get(Property::Paid).unwrap(),
                received: found.get(Property::Received).unwrap(),
            });
        }
        holdings
    }

    async fn check_live_entities(&self) {
        let live = self.live_holdings().await;
        let rows = BTreeSet::from_iter(live.iter().map(|holdings| holdings.row.number()));
        assert_eq!(rows.len(), live.len(), "a row has two live copies");
        // While the database is away, a gift may be on its way to a row that is not loaded yet.
        if live.len() == TRADERS && self.outage.is_none() {
            self.check_totals(&live);
        }
    }

    async fn check_database(&self) {
        // Taken first, as more may be answered while the database is read.
        let made = self.outcomes.lock().unwrap().made.clone();
        let stored = self.stored_holdings().await;
        self.check_totals(&stored);
        let paid = BTreeSet::from_iter(stored.iter().flat_map(|each| each.paid.clone()));
        assert!(made.is_subset(&paid), "answered, but not stored: {:?}", &made - &paid);
        let refused = &self.outcomes.lock().unwrap().refused;
        assert!(refused.is_disjoint(&paid), "refused, but stored: {:?}", refused & &paid);
    }

    fn check_totals(&self, all: &[Holdings]) {
        assert_eq!(all.len(), TRADERS);
        assert_eq!(all.iter().map(|each| each.gold).sum::<u32>(), GOLD_EACH * TRADERS as u32);
        assert_eq!(sorted(all.iter().flat_map(|each| each.items.clone())), self.items);
        let paid = sorted(all.iter().flat_map(|each| each.paid.clone()));
        assert_eq!(sorted(all.iter().flat_map(|each| each.received.clone())), paid);
    }

    /// Once all is durable, each live entity is just as its row, so the world's totals are right too.
    async fn audit(&mut self) {
        self.set_database_away(false);
        self.game.durable().await.unwrap();
        let stored = self.stored_holdings().await;
        for live in self.live_holdings().await {
            assert!(stored.contains(&live), "{live:?} is not in {stored:?}");
        }
    }
}
