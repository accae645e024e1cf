//! The keys and the messages of a broker in memory, and what goes wrong with them.

use std::collections::{BTreeMap, VecDeque};

use bytes::Bytes;
use futures_channel::mpsc::UnboundedSender;
use futures_channel::oneshot;

use crate::cluster::bus::contract::{Change, Entry};
use crate::cluster::error::{BusError, BusErrorKind};

/// What goes wrong in a stepped broker. Each share is from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    pub lost_messages: f64,
    pub repeated_messages: f64,
    pub late_messages: f64,
    /// A late change holds back those behind it, for that watcher.
    pub late_changes: f64,
    /// Swaps that give an error and have no effect.
    pub swaps_failing_before: f64,
    /// Swaps that take effect and give an error.
    pub swaps_failing_after: f64,
    /// Swaps that give an error, and are tried some steps later.
    pub swaps_landing_late: f64,
    /// What is late waits from one to this many steps.
    pub longest_delay: u64,
}

/// The load on a broker since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counters {
    /// Messages published, whether or not they arrived.
    pub messages: u64,
    /// The payloads of those messages.
    pub bytes: u64,
    pub reads: u64,
    pub swaps: u64,
    /// Changes of keys handed to watchers, one for each watcher.
    pub watch_deliveries: u64,
}

pub(super) struct State {
    pub is_stepped: bool,
    pub is_down: bool,
    pub step: u64,
    pub random: fastrand::Rng,
    pub faults: Faults,
    pub counters: Counters,
    pub clusters: Vec<Cluster>,
    pub connections: Vec<Connection>,
    /// What waits for `deliver`, by the step in which it is due.
    pub waiting: BTreeMap<u64, VecDeque<Operation>>,
}

#[derive(Default)]
pub(super) struct Cluster {
    pub name: String,
    pub revision: u64,
    pub keys: BTreeMap<String, Entry>,
    pub subscribers: BTreeMap<u64, Vec<Subscriber>>,
    pub watchers: Vec<Watcher>,
}

#[derive(Default)]
pub(super) struct Connection {
    pub cluster: usize,
    /// The number that it last subscribed to.
    pub node: Option<u64>,
    pub is_cut_off: bool,
    /// The nodes that its messages do not reach.
    pub unreached: Vec<u64>,
    pub is_watch_held: bool,
}

pub(super) struct Subscriber {
    pub connection: usize,
    pub sender: UnboundedSender<Bytes>,
}

pub(super) struct Watcher {
    pub connection: usize,
    pub sender: UnboundedSender<Change>,
    /// Changes not yet handed over, each with the step in which it is due.
    pub waiting: VecDeque<(u64, Change)>,
}

pub(super) type Answer<T> = oneshot::Sender<Result<T, BusError>>;

pub(super) enum Operation {
    Message { cluster: usize, to: u64, payload: Bytes },
    Read { connection: usize, key: String, answer: Answer<Option<Entry>> },
    Swap { connection: usize, swap: Swap, answer: Answer<Option<u64>> },
    LateSwap { cluster: usize, swap: Swap },
}

pub(super) struct Swap {
    pub key: String,
    pub expected: Option<u64>,
    pub value: Option<Bytes>,
}

impl State {
    pub fn reaches(&self, connection: usize) -> bool {
        !self.is_down && !self.connections[connection].is_cut_off
    }

    pub fn cluster_of(&mut self, connection: usize) -> &mut Cluster {
        &mut self.clusters[self.connections[connection].cluster]
    }

    pub fn happens(&mut self, share: f64) -> bool {
        self.is_stepped && share > 0.0 && self.random.f64() < share
    }

    /// The steps that something waits, if this share of its kind is late.
    pub fn delay(&mut self, share: f64) -> u64 {
        if self.happens(share) { self.random.u64(1..=self.faults.longest_delay.max(1)) } else { 0 }
    }

    pub fn submit(&mut self, delay: u64, operation: Operation) {
        if self.is_stepped {
            self.waiting.entry(self.step + delay).or_default().push_back(operation);
        } else {
            self.run(operation);
        }
    }

    pub fn take_due(&mut self) -> Option<VecDeque<Operation>> {
        let earliest = self.waiting.first_entry()?;
        if *earliest.key() > self.step {
            return None;
        }
        Some(earliest.remove())
    }

    /// Carries out an operation. Whoever asked may have stopped waiting for the answer.
    pub fn run(&mut self, operation: Operation) {
        match operation {
            Operation::Message { cluster, to, payload } => self.hand_over(cluster, to, &payload),
            Operation::Read { connection, key, answer } => {
                let outcome = if self.reaches(connection) {
                    Ok(self.cluster_of(connection).keys.get(&key).cloned())
                } else {
                    Err(no_answer())
                };
                let _ = answer.send(outcome);
            }
            Operation::Swap { connection, swap, answer } => {
                let _ = answer.send(self.swap_with_faults(connection, swap));
            }
            Operation::LateSwap { cluster, swap } => {
                if !self.is_down {
                    self.swap(cluster, swap);
                }
            }
        }
    }

    fn hand_over(&mut self, cluster: usize, to: u64, payload: &Bytes) {
        let by_node = &mut self.clusters[cluster].subscribers;
        let Some(subscribers) = by_node.get_mut(&to) else { return };
        subscribers.retain(|subscriber| {
            let is_away = self.is_down || self.connections[subscriber.connection].is_cut_off;
            is_away || subscriber.sender.unbounded_send(payload.clone()).is_ok()
        });
        if subscribers.is_empty() {
            by_node.remove(&to);
        }
    }

    fn swap_with_faults(&mut self, connection: usize, swap: Swap) -> Result<Option<u64>, BusError> {
        if !self.reaches(connection) || self.happens(self.faults.swaps_failing_before) {
            return Err(no_answer());
        }
        let cluster = self.connections[connection].cluster;
        let delay = self.delay(self.faults.swaps_landing_late);
        if delay > 0 {
            self.submit(delay, Operation::LateSwap { cluster, swap });
            return Err(no_answer());
        }
        let revision = self.swap(cluster, swap);
        if self.happens(self.faults.swaps_failing_after) {
            return Err(no_answer());
        }
        Ok(revision)
    }

    fn swap(&mut self, index: usize, Swap { key, expected, value }: Swap) -> Option<u64> {
        let cluster = &mut self.clusters[index];
        if cluster.keys.get(&key).map(|entry| entry.revision) != expected {
            return None;
        }
        cluster.revision += 1;
        let revision = cluster.revision;
        match &value {
            Some(value) => {
                cluster.keys.insert(key.clone(), Entry { revision, value: value.clone() })
            }
            None => cluster.keys.remove(&key),
        };
        let change = Change::Key { key, revision, value };
        for watcher in 0..cluster.watchers.len() {
            let due = self.step + self.delay(self.faults.late_changes);
            self.clusters[index].watchers[watcher].waiting.push_back((due, change.clone()));
        }
        Some(revision)
    }

    pub fn tell_watchers_unless_stepped(&mut self) {
        if !self.is_stepped {
            self.tell_watchers();
        }
    }

    /// Hands over the changes that are due, and says whether there were any.
    pub fn tell_watchers(&mut self) -> bool {
        let mut has_told = false;
        for cluster in &mut self.clusters {
            cluster.watchers.retain(|watcher| !watcher.sender.is_closed());
            for watcher in &mut cluster.watchers {
                let connection = &self.connections[watcher.connection];
                if self.is_down || connection.is_cut_off || connection.is_watch_held {
                    continue;
                }
                while let Some((_, change)) =
                    watcher.waiting.pop_front_if(|(due, _)| *due <= self.step)
                {
                    if change != Change::CaughtUp {
                        self.counters.watch_deliveries += 1;
                    }
                    let _ = watcher.sender.unbounded_send(change);
                    has_told = true;
                }
            }
        }
        has_told
    }
}

pub(super) fn no_answer() -> BusError {
    BusError::new(BusErrorKind::Unavailable, "the broker in memory gave no answer")
}
