//! Confirming the writes of shared data, and running its hooks.
//!
//! Whoever decides each key's order [takes](Core::take_data_writes) the writes, [applies](Core::apply_data_change)
//! each confirmed change, this node's too, and only then [settles](Core::settle_data_write) the write that
//! made it. A lone node does all that itself.

use std::collections::{BTreeMap, HashSet};
use std::mem;

use super::Core;
use crate::node::error::{NodeError, NodeErrorKind};
use crate::node::job::DataWrite;
use crate::node::mirror::{DataChange, DataMap, Json, is_same_json};
use crate::node::shared_data::DataHook;

#[derive(Default)]
pub(crate) struct DataWrites {
    pub hooks: Vec<DataHook>,
    /// By their numbers, those that are not settled.
    open: BTreeMap<u64, DataWrite>,
    last_number: u64,
    last_taken: u64,
}

/// A write that is to be put in its key's order.
pub(crate) struct Proposal {
    /// It rises with each write of this run of the node.
    pub number: u64,
    pub change: DataChange,
    /// For a compare-and-set: the value that the key must have, or that it must have none.
    pub expected: Option<Option<Json>>,
}

/// What has become of a [`Proposal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Settlement {
    Done,
    /// It had no effect, as a compare-and-set that found another value.
    Refused,
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    Unknown,
}

impl Proposal {
    /// Whether it may be made while its key has the value `current`.
    pub fn admits(&self, current: Option<&str>) -> bool {
        match (&self.expected, current) {
            (None, _) | (Some(None), None) => true,
            (Some(Some(expected)), Some(current)) => is_same_json(expected, current),
            (Some(_), _) => false,
        }
    }
}

impl Core {
    /// Queues a write whose turn has been kept.
    pub(super) fn write_data(&mut self, write: DataWrite) {
        self.data_writes.last_number += 1;
        self.data_writes.open.insert(self.data_writes.last_number, write);
        if !self.is_clustered {
            self.confirm_alone();
        }
    }

    fn confirm_alone(&mut self) {
        for proposal in self.take_data_writes() {
            let confirmed = self.registry().mirror.confirmed(proposal.change.map);
            if proposal.admits(confirmed.get(&proposal.change.key).map(|json| &**json)) {
                self.apply_data_change(&proposal.change);
                self.settle_data_write(proposal.number, Settlement::Done);
            } else {
                self.settle_data_write(proposal.number, Settlement::Refused);
            }
        }
    }

    /// The writes since the last call, in order. Each must be settled.
    pub fn take_data_writes(&mut self) -> Vec<Proposal> {
        let writes = &mut self.data_writes;
        let last_taken = mem::replace(&mut writes.last_taken, writes.last_number);
        let mut proposals = Vec::new();
        for (&number, write) in writes.open.range(last_taken + 1..) {
            let expected = write.condition.as_ref().map(|condition| condition.expected.clone());
            proposals.push(Proposal { number, change: write.pending.change.clone(), expected });
        }
        proposals
    }

    /// Takes the next change of a key, and runs its hooks. Give it each change once.
    pub fn apply_data_change(&mut self, change: &DataChange) {
        if !self.registry_mut().mirror.confirm(change) {
            return;
        }
        for (map, hook) in &self.data_writes.hooks {
            if *map == change.map {
                let _ = self.world.turn(|world| hook(world, change));
            }
        }
    }

    /// Takes all the values of the three maps. Hooks run for what differs, unless the node is still starting.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub fn apply_data_snapshot(&mut self, entries: Vec<DataChange>) {
        let present: HashSet<_> = entries.iter().map(|entry| (entry.map, &entry.key)).collect();
        let mirror = &self.registry().mirror;
        let mut changes = Vec::new();
        for map in DataMap::ALL {
            for key in mirror.confirmed(map).keys().filter(|key| !present.contains(&(map, *key))) {
                changes.push(DataChange { map, key: key.clone(), value: None });
            }
        }
        for entry in entries {
            if mirror.confirmed(entry.map).get(&entry.key) != entry.value.as_ref() {
                changes.push(entry);
            }
        }
        for change in changes {
            if self.is_starting {
                self.registry_mut().mirror.confirm(&change);
            } else {
                self.apply_data_change(&change);
            }
        }
    }

    /// Stops showing a write above the confirmed values, and tells a compare-and-set its outcome.
    pub fn settle_data_write(&mut self, number: u64, settlement: Settlement) {
        let Some(DataWrite { pending, condition }) = self.data_writes.open.remove(&number) else {
            return;
        };
        let Some(condition) = condition else {
            if settlement != Settlement::Done {
                let DataChange { map, key, .. } = &pending.change;
                tracing::error!(key, ?settlement, "a write of {} is not confirmed", map.name());
            }
            return;
        };
        drop(pending);
        let outcome = match settlement {
            Settlement::Done => Ok(true),
            Settlement::Refused => Ok(false),
            Settlement::Unknown => {
                let reason = "the outcome of a compare-and-set is unknown";
                Err(NodeError::new(NodeErrorKind::Unavailable, reason))
            }
        };
        let _ = self.world.turn(|world| (condition.then)(world, outcome));
    }
}
