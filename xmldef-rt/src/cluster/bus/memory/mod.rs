//! A broker in memory. It works at once for threads, or step by step with seeded faults.

#[cfg(test)]
mod mishaps;
mod state;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::future::ready;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use futures_channel::mpsc::unbounded;
use futures_channel::oneshot;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};

use super::contract::{Bus, Change, Entry, MAX_VALUE, check_sizes};
use crate::cluster::error::BusError;
use state::{Cluster, Connection, Operation, State, Subscriber, Swap, Watcher, no_answer};
pub(crate) use state::{Counters, Faults};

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

impl MemoryBroker {
    /// A broker that does everything when it is asked, so that its futures are always ready.
    pub fn immediate() -> Self {
        Self::new(false, 0)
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
