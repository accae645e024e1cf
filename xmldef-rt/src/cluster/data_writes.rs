//! Putting one write of shared data into its key's order, by compare-and-set at the broker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bus::Bus;
use super::error::BusError;
use super::records::{self, Key, NodeId};
use crate::node::{Proposal, Settlement};

/// A value, and the write that has made it. So a writer whose answer was lost can tell its own.
#[derive(Serialize, Deserialize)]
pub(super) struct DataRecord {
    pub json: String,
    writer: NodeId,
    number: u64,
}

pub(super) struct DataWrite {
    pub key: Key,
    pub proposal: Proposal,
    writer: NodeId,
    /// The revision that an attempt with no answer was to replace, or that it was to find none.
    in_doubt: Option<Option<u64>>,
}

pub(super) struct Outcome {
    pub settlement: Settlement,
    /// The node knows what has decided it once it has seen this revision.
    pub revision: u64,
}

impl DataWrite {
    pub fn new(key: Key, proposal: Proposal, writer: NodeId) -> Self {
        Self { key, proposal, writer, in_doubt: None }
    }

    /// After an error it is to be called again.
    pub async fn make(&mut self, bus: Arc<dyn Bus>) -> Result<Outcome, BusError> {
        let name = self.key.to_string();
        loop {
            let entry = bus.read(&name).await?;
            let expected = entry.as_ref().map(|entry| entry.revision);
            let current: Option<DataRecord> =
                entry.and_then(|entry| records::read(&self.key, &entry.value));
            if let Some(settlement) = self.judge(expected, current.as_ref()) {
                return Ok(Outcome { settlement, revision: expected.unwrap_or(0) });
            }
            let value = self.proposal.change.value.as_ref().map(|json| {
                records::write(&DataRecord {
                    json: json.to_string(),
                    writer: self.writer,
                    number: self.proposal.number,
                })
            });
            let earlier_doubt = self.in_doubt.replace(expected);
            if let Some(revision) = bus.swap(&name, expected, value).await? {
                return Ok(Outcome { settlement: Settlement::Done, revision });
            }
            self.in_doubt = earlier_doubt;
        }
    }

    /// How it has ended, unless it is still to be made on a key that is as given.
    fn judge(&self, revision: Option<u64>, current: Option<&DataRecord>) -> Option<Settlement> {
        if current.is_some_and(|record| {
            record.writer == self.writer && record.number == self.proposal.number
        }) {
            return Some(Settlement::Done);
        }
        if self.in_doubt.is_some_and(|earlier| earlier != revision) {
            // A plain write counts as made just before the one that has replaced it.
            return Some(if self.proposal.expected.is_some() {
                Settlement::Unknown
            } else {
                Settlement::Done
            });
        }
        if !self.proposal.admits(current.map(|record| record.json.as_str())) {
            return Some(Settlement::Refused);
        }
        (revision.is_none() && self.proposal.change.value.is_none()).then_some(Settlement::Done)
    }
}
