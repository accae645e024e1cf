//! A cluster on which bots trade, and whose goods are counted whenever a test waits.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::nats::{NatsServers, free_port};
use super::process::{DEADLINE, Watched};
use crate::database::Database;
use crate::program::game;

const BOTS: usize = 6;
const SAMPLE_PERIOD: Duration = Duration::from_millis(20);

/// So many in a row with no durable call show that the last offers have been accepted, too.
const QUIET_SAMPLES: usize = 25;

pub struct Market {
    bots: Option<Watched>,
    pub nodes: Vec<Watched>,
    pub addresses: Vec<String>,
    pub nats: NatsServers,
    database: Database,
    lease: u64,
    /// The number of the last trade that each bot has printed.
    receipts: BTreeMap<String, i64>,
    /// How many calls of `deliver` the samples have had. Only a trade across nodes makes one.
    deliveries_seen: usize,
    started: Instant,
}

impl Market {
    /// Starts all the nodes at the same moment, and creates the bots' accounts.
    pub async fn open(brokers: usize, nodes: usize, database: Database, lease: u64) -> Self {
        let mut market = Self {
            bots: None,
            nodes: Vec::new(),
            addresses: Vec::from_iter((0..nodes).map(|_| format!("127.0.0.1:{}", free_port()))),
            nats: NatsServers::start(brokers),
            database,
            lease,
            receipts: BTreeMap::new(),
            deliveries_seen: 0,
            started: Instant::now(),
        };
        market.start_all_nodes();
        assert_eq!(market.start_bots(0).finish().0, Some(0));
        market.sample().await;
        market
    }

    pub fn start_all_nodes(&mut self) {
        self.nodes = Vec::from_iter((0..self.addresses.len()).map(|index| self.new_node(index)));
        for (node, address) in self.nodes.iter().zip(&self.addresses) {
            assert_eq!(node.address(), *address);
        }
    }

    fn new_node(&self, index: usize) -> Watched {
        Watched::node(&self.addresses[index], &self.nats.urls(), &self.database.url, self.lease)
    }

    /// Starts a node in place of one that has ended.
    pub async fn restart_node(&mut self, index: usize) {
        self.nodes[index] = self.new_node(index);
        self.until("a node is ready", |market| {
            assert_eq!(market.nodes[index].exit(), None);
            market.nodes[index].output.try_recv().is_ok()
        })
        .await;
    }

    /// Returns its exit code.
    pub async fn until_node_exits(&mut self, index: usize) -> Option<i32> {
        self.until("a node exits", |market| market.nodes[index].exit().is_some()).await;
        self.nodes[index].finish().0
    }

    fn start_bots(&self, trades: u64) -> Watched {
        let mut bots = game();
        bots.args(["bots", "--address", &self.addresses.join(",")]);
        bots.args(["--count", &BOTS.to_string(), "--trades", &trades.to_string()]);
        Watched::start("bots", &mut bots)
    }

    /// From now on, each sample checks that the bots have not failed.
    pub async fn start_trading(&mut self) {
        self.bots = Some(self.start_bots(u64::MAX));
        self.until_all_trade().await;
    }

    /// Waits until each bot has made further trades, and one more has gone across nodes.
    pub async fn until_all_trade(&mut self) {
        self.until_each_bot_trades().await;
        let earlier = self.deliveries_seen;
        self.until("a trade crosses nodes", |market| market.deliveries_seen > earlier).await;
    }

    pub async fn until_each_bot_trades(&mut self) {
        self.sample().await;
        let earlier = self.receipts.clone();
        // One receipt may have been on its way already.
        let has_traded =
            |(bot, number): (&String, &i64)| *number >= earlier.get(bot).unwrap_or(&0) + 2;
        self.until("each bot trades", |market| {
            market.receipts.len() == BOTS && market.receipts.iter().all(has_traded)
        })
        .await;
    }

    /// Has bots make so many trades each, and leave.
    pub async fn trade(&mut self, trades: u64) {
        let mut bots = self.start_bots(trades);
        self.until("the bots are done", |_| bots.exit().is_some()).await;
        assert_eq!(bots.finish().0, Some(0));
        note_receipts(&mut self.receipts, bots.output.iter());
    }

    /// Kills the bots, whatever they are doing.
    pub fn stop_trading(&mut self) {
        if let Some(mut bots) = self.bots.take() {
            assert_eq!(bots.exit(), None, "the bots have failed");
            bots.signal("KILL");
            note_receipts(&mut self.receipts, bots.output.iter());
        }
    }

    /// Waits until nothing is in escrow, and then stops all the nodes at once.
    pub async fn close(mut self) {
        self.stop_trading();
        let deadline = Instant::now() + DEADLINE;
        let mut empty_samples = 0;
        while empty_samples < QUIET_SAMPLES {
            empty_samples = if self.sample().await == 0 { empty_samples + 1 } else { 0 };
            assert!(Instant::now() < deadline, "durable calls stay in their table");
            tokio::time::sleep(SAMPLE_PERIOD).await;
        }
        self.stop_all_nodes().await;
        assert_eq!(self.sample().await, 0, "durable calls are left");
        assert_eq!(self.database.totals().await, totals());
    }

    pub async fn stop_all_nodes(&mut self) {
        for node in &self.nodes {
            node.signal("TERM");
        }
        for index in 0..self.nodes.len() {
            assert_eq!(self.until_node_exits(index).await, Some(0));
        }
    }

    /// Takes samples until `is_reached`.
    pub async fn until(&mut self, what: &str, mut is_reached: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + DEADLINE;
        loop {
            self.sample().await;
            if is_reached(self) {
                return eprintln!("at {:.1?}, {what}", self.started.elapsed());
            }
            assert!(Instant::now() < deadline, "waited in vain until {what}: {:?}", self.receipts);
            tokio::time::sleep(SAMPLE_PERIOD).await;
        }
    }

    /// Checks that no goods are lost or doubled, and that each printed trade is stored. Returns how
    /// many durable calls there are.
    async fn sample(&mut self) -> usize {
        if let Some(bots) = &mut self.bots {
            assert_eq!(bots.exit(), None, "the bots have failed");
            note_receipts(&mut self.receipts, bots.output.try_iter());
        }
        let stored = self.database.trades().await;
        for (bot, number) in &self.receipts {
            assert!(stored[bot] >= *number, "trade {number} of {bot} is not stored");
        }
        let stock = self.database.stock().await;
        assert_eq!(stock.totals, totals(), "with the calls {:?}", stock.calls);
        self.deliveries_seen += stock.calls.iter().filter(|call| *call == "base.deliver").count();
        stock.calls.len()
    }
}

/// What the bots' new accounts have together.
fn totals() -> BTreeMap<String, i64> {
    BTreeMap::from([("gold".into(), 100 * BOTS as i64), ("bread".into(), 5 * BOTS as i64)])
}

fn note_receipts(receipts: &mut BTreeMap<String, i64>, lines: impl Iterator<Item = String>) {
    for line in lines {
        if let Some((bot, number)) = line.split_once(" makes its trade ") {
            let number = number.parse().unwrap();
            let earlier = receipts.insert(bot.into(), number);
            assert!(earlier < Some(number), "{bot} has had the receipt {number} before");
        }
    }
}
