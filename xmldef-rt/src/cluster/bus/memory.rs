//! A broker in memory. It works at once for threads, or step by step with seeded faults.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::future::ready;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use futures_channel::mpsc::{UnboundedSender, unbounded};
use futures_channel::oneshot;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};

use super::contract::{Bus, Change, Entry, MAX_VALUE, check_sizes};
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

/// A broker in memory. Clones share it.
#[derive(Clone)]
pub(crate) struct MemoryBroker {
    state: Arc<Mutex<State>>,
}

/// One connection to a [`MemoryBroker`]. Clones share it.
#[derive(Clone)]
pub(crate) struct MemoryBus {
    broker: MemoryBroker,
    connection: usize,
}

struct State {
    is_stepped: bool,
    is_down: bool,
    step: u64,
    random: fastrand::Rng,
    faults: Faults,
    counters: Counters,
    clusters: Vec<Cluster>,
    connections: Vec<Connection>,
    /// What waits for `deliver`, by the step in which it is due.
    waiting: BTreeMap<u64, VecDeque<Operation>>,
}

#[derive(Default)]
struct Cluster {
    name: String,
    revision: u64,
    keys: BTreeMap<String, Entry>,
    subscribers: BTreeMap<u64, Vec<Subscriber>>,
    watchers: Vec<Watcher>,
}

#[derive(Default)]
struct Connection {
    cluster: usize,
    /// The number that it last subscribed to.
    node: Option<u64>,
    is_cut_off: bool,
    /// The nodes that its messages do not reach.
    unreached: Vec<u64>,
    is_watch_held: bool,
}

struct Subscriber {
    connection: usize,
    sender: UnboundedSender<Bytes>,
}

struct Watcher {
    connection: usize,
    sender: UnboundedSender<Change>,
    /// Changes not yet handed over, each with the step in which it is due.
    waiting: VecDeque<(u64, Change)>,
}

type Answer<T> = oneshot::Sender<Result<T, BusError>>;

enum Operation {
    Message { cluster: usize, to: u64, payload: Bytes },
    Read { connection: usize, key: String, answer: Answer<Option<Entry>> },
    Swap { connection: usize, swap: Swap, answer: Answer<Option<u64>> },
    LateSwap { cluster: usize, swap: Swap },
}

struct Swap {
    key: String,
    expected: Option<u64>,
    value: Option<Bytes>,
}

impl MemoryBroker {
    /// A broker that does everything when it is asked, so that its futures are always ready.
    pub fn immediate() -> Self {
        Self::new(false, 0)
    }

    /// A broker whose messages, changes and answers wait for [`Self::deliver`]. It has no clock,
    /// and the same seed and calls give the same run.
    #[cfg(test)]
    pub fn stepped(seed: u64) -> Self {
        Self::new(true, seed)
    }

    fn new(is_stepped: bool, seed: u64) -> Self {
        let state = State {
            is_stepped,
            is_down: false,
            step: 0,
            random: fastrand::Rng::with_seed(seed),
            faults: Faults::default(),
            counters: Counters::default(),
            clusters: Vec::new(),
            connections: Vec::new(),
            waiting: BTreeMap::new(),
        };
        Self { state: Arc::new(Mutex::new(state)) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Connects to the cluster of that name, which is made if it is new.
    pub fn connect(&self, cluster_name: &str) -> MemoryBus {
        let mut state = self.lock();
        let known = state.clusters.iter().position(|cluster| cluster.name == cluster_name);
        let cluster = known.unwrap_or(state.clusters.len());
        if known.is_none() {
            state.clusters.push(Cluster { name: cluster_name.to_owned(), ..Cluster::default() });
        }
        state.connections.push(Connection { cluster, ..Connection::default() });
        MemoryBus { broker: self.clone(), connection: state.connections.len() - 1 }
    }

    /// The names of the clusters that have been connected to, sorted.
    pub fn cluster_names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.lock().clusters.iter().map(|cluster| cluster.name.clone()).collect();
        names.sort();
        names
    }

    /// Carries out all that is due, and says whether anything moved.
    pub fn deliver(&self) -> bool {
        let mut state = self.lock();
        let mut has_moved = false;
        while let Some(due) = state.take_due() {
            has_moved = true;
            for operation in due {
                state.run(operation);
            }
        }
        state.tell_watchers() || has_moved
    }

    /// Brings all that is late one step nearer to being due.
    pub fn next_step(&self) {
        self.lock().step += 1;
    }

    /// Sets what goes wrong from now on in a stepped broker.
    #[cfg(test)]
    pub fn set_faults(&self, faults: Faults) {
        self.lock().faults = faults;
    }

    /// Starts or ends an outage. In one, messages are lost, reads and swaps fail, and changes wait.
    #[cfg(test)]
    pub fn set_down(&self, is_down: bool) {
        let mut state = self.lock();
        state.is_down = is_down;
        state.tell_watchers_unless_stepped();
    }

    /// Starts or ends an outage for the connection that subscribed to this node's number.
    #[cfg(test)]
    pub fn set_cut_off(&self, node: u64, is_cut_off: bool) {
        let mut state = self.lock();
        for connection in &mut state.connections {
            if connection.node == Some(node) {
                connection.is_cut_off = is_cut_off;
            }
        }
        state.tell_watchers_unless_stepped();
    }

    /// Loses all messages from the node `from` to the node `to`, or no longer does.
    #[cfg(test)]
    pub fn set_route_cut(&self, from: u64, to: u64, is_cut: bool) {
        for connection in &mut self.lock().connections {
            if connection.node == Some(from) {
                connection.unreached.retain(|node| *node != to);
                if is_cut {
                    connection.unreached.push(to);
                }
            }
        }
    }

    /// Holds a node's changes back, or lets them go. As on NATS, it misses those that are outdated by then.
    #[cfg(test)]
    pub fn set_watch_held(&self, node: u64, is_held: bool) {
        let mut state = self.lock();
        let State { connections, clusters, .. } = &mut *state;
        for cluster in clusters {
            for watcher in &mut cluster.watchers {
                let connection = &mut connections[watcher.connection];
                if connection.node != Some(node) {
                    continue;
                }
                connection.is_watch_held = is_held;
                watcher.waiting.retain(|(_, change)| match change {
                    Change::Key { key, revision, value: Some(_) } => {
                        cluster.keys.get(key).is_some_and(|entry| entry.revision == *revision)
                    }
                    _ => true,
                });
            }
        }
        state.tell_watchers_unless_stepped();
    }

    /// Forgets every key. As on NATS, watchers are not told.
    #[cfg(test)]
    pub fn wipe(&self) {
        for cluster in &mut self.lock().clusters {
            cluster.keys.clear();
        }
    }

    /// The keys of all clusters.
    #[cfg(test)]
    pub fn keys(&self) -> Vec<(String, Entry)> {
        self.lock().clusters.iter().flat_map(|cluster| cluster.keys.clone()).collect()
    }

    /// The load so far.
    pub fn counters(&self) -> Counters {
        self.lock().counters
    }
}

impl fmt::Debug for MemoryBroker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("MemoryBroker").finish_non_exhaustive()
    }
}

#[cfg(test)]
impl MemoryBus {
    /// Starts or ends an outage for this connection alone.
    pub fn set_cut_off(&self, is_cut_off: bool) {
        let mut state = self.broker.lock();
        state.connections[self.connection].is_cut_off = is_cut_off;
        state.tell_watchers_unless_stepped();
    }
}

impl Bus for MemoryBus {
    fn publish(&self, to: u64, payload: Bytes) {
        let mut state = self.broker.lock();
        state.counters.messages += 1;
        state.counters.bytes += payload.len() as u64;
        let faults = state.faults;
        if payload.len() > MAX_VALUE
            || !state.reaches(self.connection)
            || state.connections[self.connection].unreached.contains(&to)
            || state.happens(faults.lost_messages)
        {
            return;
        }
        let cluster = state.connections[self.connection].cluster;
        if state.happens(faults.repeated_messages) {
            let delay = state.delay(faults.late_messages);
            state.submit(delay, Operation::Message { cluster, to, payload: payload.clone() });
        }
        let delay = state.delay(faults.late_messages);
        state.submit(delay, Operation::Message { cluster, to, payload });
    }

    fn subscribe(
        &self,
        me: u64,
    ) -> BoxFuture<'static, Result<BoxStream<'static, Bytes>, BusError>> {
        let (sender, receiver) = unbounded();
        let mut state = self.broker.lock();
        state.connections[self.connection].node = Some(me);
        let subscriber = Subscriber { connection: self.connection, sender };
        state.cluster_of(self.connection).subscribers.entry(me).or_default().push(subscriber);
        ready(Ok(receiver.boxed())).boxed()
    }

    fn read(&self, key: &str) -> BoxFuture<'static, Result<Option<Entry>, BusError>> {
        if let Err(error) = check_sizes(key, None) {
            return ready(Err(error)).boxed();
        }
        let (answer, answered) = oneshot::channel();
        let mut state = self.broker.lock();
        state.counters.reads += 1;
        state.submit(0, Operation::Read { connection: self.connection, key: key.into(), answer });
        answered.map(|outcome| outcome.unwrap_or_else(|_| Err(no_answer()))).boxed()
    }

    fn swap(
        &self,
        key: &str,
        expected: Option<u64>,
        value: Option<Bytes>,
    ) -> BoxFuture<'static, Result<Option<u64>, BusError>> {
        if let Err(error) = check_sizes(key, value.as_ref()) {
            return ready(Err(error)).boxed();
        }
        let (answer, answered) = oneshot::channel();
        let swap = Swap { key: key.to_owned(), expected, value };
        let mut state = self.broker.lock();
        state.counters.swaps += 1;
        state.submit(0, Operation::Swap { connection: self.connection, swap, answer });
        state.tell_watchers_unless_stepped();
        answered.map(|outcome| outcome.unwrap_or_else(|_| Err(no_answer()))).boxed()
    }

    fn watch(&self) -> BoxStream<'static, Change> {
        let (sender, receiver) = unbounded();
        let mut state = self.broker.lock();
        let cluster = state.cluster_of(self.connection);
        let mut entries: Vec<_> = cluster.keys.iter().collect();
        entries.sort_by_key(|(_, entry)| entry.revision);
        let mut waiting = VecDeque::new();
        for (key, entry) in entries {
            let value = Some(entry.value.clone());
            waiting
                .push_back((0, Change::Key { key: key.clone(), revision: entry.revision, value }));
        }
        waiting.push_back((0, Change::CaughtUp));
        cluster.watchers.push(Watcher { connection: self.connection, sender, waiting });
        state.tell_watchers_unless_stepped();
        receiver.boxed()
    }
}

impl State {
    fn reaches(&self, connection: usize) -> bool {
        !self.is_down && !self.connections[connection].is_cut_off
    }

    fn cluster_of(&mut self, connection: usize) -> &mut Cluster {
        &mut self.clusters[self.connections[connection].cluster]
    }

    fn happens(&mut self, share: f64) -> bool {
        self.is_stepped && share > 0.0 && self.random.f64() < share
    }

    /// The steps that something waits, if this share of its kind is late.
    fn delay(&mut self, share: f64) -> u64 {
        if self.happens(share) { self.random.u64(1..=self.faults.longest_delay.max(1)) } else { 0 }
    }

    fn submit(&mut self, delay: u64, operation: Operation) {
        if self.is_stepped {
            self.waiting.entry(self.step + delay).or_default().push_back(operation);
        } else {
            self.run(operation);
        }
    }

    fn take_due(&mut self) -> Option<VecDeque<Operation>> {
        let earliest = self.waiting.first_entry()?;
        if *earliest.key() > self.step {
            return None;
        }
        Some(earliest.remove())
    }

    /// Carries out an operation. Whoever asked may have stopped waiting for the answer.
    fn run(&mut self, operation: Operation) {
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

    fn tell_watchers_unless_stepped(&mut self) {
        if !self.is_stepped {
            self.tell_watchers();
        }
    }

    /// Hands over the changes that are due, and says whether there were any.
    fn tell_watchers(&mut self) -> bool {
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

fn no_answer() -> BusError {
    BusError::new(BusErrorKind::Unavailable, "the broker in memory gave no answer")
}
