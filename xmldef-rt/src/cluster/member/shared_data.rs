//! Keeping the node's shared data in step with the broker's keys.
//!
//! Each key is of one era, so a cluster that starts anew starts with none, as a lone node does.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use super::Member;
use crate::cluster::data_writes::{DataRecord, DataWrite, Outcome};
use crate::cluster::records::{DataKey, Key};
use crate::node::{Core, DataChange, Json, Proposal};

/// How many keys one node writes at a time, and how many of earlier eras it deletes in one sweep.
const MAX_WRITES: usize = 64;

#[derive(Default)]
pub(super) struct SharedData {
    era: Option<i64>,
    values: BTreeMap<DataKey, Json>,
    /// Those of this era that the core is yet to be given.
    changes: VecDeque<DataChange>,
    /// Each key's writes are made one after the other.
    waiting: BTreeMap<DataKey, VecDeque<Proposal>>,
    being_written: BTreeSet<DataKey>,
    /// By the numbers of their writes, those that wait until the mirror shows them.
    outcomes: BTreeMap<u64, Outcome>,
}

impl SharedData {
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.being_written.is_empty() && self.outcomes.is_empty()
    }

    pub fn take_record(&mut self, key: DataKey, record: Option<DataRecord>) {
        let value = record.map(|record| Json::from(record.json));
        if self.era == Some(key.era) {
            self.changes.push_back(DataChange {
                map: key.map,
                key: key.name.clone(),
                value: value.clone(),
            });
        }
        match value {
            Some(value) => self.values.insert(key, value),
            None => self.values.remove(&key),
        };
    }

    /// Gives the core all that the era has so far.
    pub fn enter_era(&mut self, core: &mut Core, era: i64) {
        if self.era.replace(era) == Some(era) {
            return;
        }
        self.changes.clear();
        let mut snapshot = Vec::new();
        for (key, value) in self.values.iter().filter(|(key, _)| key.era == era) {
            snapshot.push(DataChange {
                map: key.map,
                key: key.name.clone(),
                value: Some(value.clone()),
            });
        }
        core.apply_data_snapshot(snapshot);
    }
}

impl Member {
    /// Says whether any of the game's code may have run.
    pub(super) fn share_data(&mut self, core: &mut Core) -> bool {
        let Some(era) = self.data.era else { return false };
        let mut has_run = !self.data.changes.is_empty();
        for change in mem::take(&mut self.data.changes) {
            core.apply_data_change(&change);
        }
        let seen = self.keys.last_revision;
        for (number, outcome) in
            self.data.outcomes.extract_if(.., |_, outcome| outcome.revision <= seen)
        {
            core.settle_data_write(number, outcome.settlement);
            has_run = true;
        }
        for proposal in core.take_data_writes() {
            let key = DataKey { era, map: proposal.change.map, name: proposal.change.key.clone() };
            self.data.waiting.entry(key).or_default().push_back(proposal);
        }
        while self.data.being_written.len() < MAX_WRITES
            && let Some((key, proposal)) = self.next_write()
        {
            self.data.being_written.insert(key.clone());
            self.make_write(DataWrite::new(Key::Data(key), proposal, self.me));
        }
        has_run
    }

    fn next_write(&mut self) -> Option<(DataKey, Proposal)> {
        let SharedData { waiting, being_written, .. } = &mut self.data;
        let (key, proposals) = waiting.iter_mut().find(|(key, _)| !being_written.contains(key))?;
        let key = key.clone();
        let proposal = proposals.pop_front()?;
        if proposals.is_empty() {
            waiting.remove(&key);
        }
        Some((key, proposal))
    }

    fn make_write(&mut self, mut write: DataWrite) {
        let bus = self.bus.clone();
        let making = async move {
            let outcome = write.make(bus).await;
            (write, outcome)
        };
        self.request(Box::pin(making), |member, _, (write, outcome)| {
            let Ok(outcome) = outcome else {
                return member.retry_later(|member, _| member.make_write(write));
            };
            if let Key::Data(key) = &write.key {
                member.data.being_written.remove(key);
            }
            member.data.outcomes.insert(write.proposal.number, outcome);
        });
    }

    pub(super) fn delete_data_of_earlier_eras(&mut self) {
        if self.founder.node() != Some(self.me) {
            return;
        }
        let earlier = self.data.values.keys().filter(|key| Some(key.era) != self.data.era);
        for key in Vec::from_iter(earlier.take(MAX_WRITES).cloned()) {
            self.write_key(Key::Data(key), None);
        }
    }
}
