//! This tick's calls to clients, each encoded once.

use std::ops::Range;
use std::sync::Arc;

use super::output::{KEPT_BYTES, Output};
use crate::base::sending::MIN_SHARED_BYTES;
use crate::entity::ids::ClientId;
use crate::entity::world::spaces::Location;
use crate::entity::world::table::EntityIndex;
use crate::entity::world::visibility_table::VisibilityRules;

#[derive(Default)]
pub(super) struct Outbox {
    pub calls: Vec<ClientCall>,
    bytes: Vec<u8>,
    /// How many of the calls their recipients have been told of.
    pub announced: usize,
}

/// Who gets a call is decided by how things stood when it was made.
#[derive(Clone, Copy)]
pub(in crate::entity::world) struct Recipients {
    /// The owner of the calling entity, or the client that is answered. It is none of the `viewers`.
    pub owner: Option<ClientId>,
    pub is_for_owner: bool,
    pub viewers: Option<Earshot>,
}

/// The viewers of an entity that are within a squared reach of where it called.
#[derive(Clone, Copy)]
pub(in crate::entity::world) struct Earshot {
    pub entity: EntityIndex,
    pub location: Location,
    pub reach: f32,
}

impl Earshot {
    /// The reach of a call that concerns the entity, and that no viewer hears.
    pub const NOBODY: f32 = -1.0;
}

pub(super) struct ClientCall {
    pub recipients: Recipients,
    /// Who might see the entity when it called, unless distance alone decided that.
    pub rules: Option<Arc<VisibilityRules>>,
    /// The client whose call caused this one.
    pub payer: Option<ClientId>,
    /// Of the world's tally.
    count: u64,
    record: RecordBytes,
}

enum RecordBytes {
    Small(Range<usize>),
    Shared(Arc<[u8]>),
}

impl Outbox {
    /// Adds a call whose record `write` appends, and returns the size of that.
    pub fn push(
        &mut self,
        recipients: Recipients,
        rules: Option<Arc<VisibilityRules>>,
        payer: Option<ClientId>,
        count: u64,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> usize {
        let start = self.bytes.len();
        write(&mut self.bytes);
        let len = self.bytes.len() - start;
        let mut record = RecordBytes::Small(start..start + len);
        if len >= MIN_SHARED_BYTES {
            record = RecordBytes::Shared(self.bytes[start..].into());
            self.bytes.truncate(start);
        }
        self.calls.push(ClientCall { recipients, rules, payer, count, record });
        len
    }

    pub fn write(&self, call: &ClientCall, output: &mut Output) {
        output.begin_call(call.count);
        match &call.record {
            RecordBytes::Small(range) => output.bytes.extend_from_slice(&self.bytes[range.clone()]),
            RecordBytes::Shared(record) => output.put_shared(record.clone()),
        }
    }

    pub fn truncate(&mut self, count: usize) {
        for call in self.calls.drain(count..) {
            if let RecordBytes::Small(range) = call.record {
                self.bytes.truncate(range.start);
            }
        }
    }

    pub fn clear(&mut self) {
        self.calls = Vec::new();
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_BYTES);
        self.announced = 0;
    }
}

impl ClientCall {
    pub fn len(&self) -> usize {
        match &self.record {
            RecordBytes::Small(range) => range.len(),
            RecordBytes::Shared(record) => record.len(),
        }
    }
}
