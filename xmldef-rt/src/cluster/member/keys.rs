//! The node's mirror of the broker's keys, and its writes to them.

use std::time::Duration;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Member;
use crate::cluster::bus::Change;
use crate::cluster::records::{self, Key};
use crate::node::Core;

/// How long the mirror may take to show the change that has made a write fail.
const WATCH_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Keys {
    /// Of the keys that are there.
    revisions: FxHashMap<Key, u64>,
    /// Those that this node has asked to change, and has not seen change since.
    being_written: FxHashSet<Key>,
    /// That of the latest change to any key.
    pub last_revision: u64,
    /// Since when writes of each have been refused, though it has not been seen to change.
    refused_since: FxHashMap<Key, Duration>,
    pub is_caught_up: bool,
    /// Whether there may be something to do about them.
    pub are_changed: bool,
}

impl Keys {
    pub fn revision(&self, key: &Key) -> Option<u64> {
        self.revisions.get(key).copied()
    }
}

impl Member {
    pub(super) fn take_change(&mut self, core: &mut Core, change: Change) {
        let Change::Key { key, revision, value } = change else {
            self.keys.is_caught_up = true;
            self.keys.are_changed = true;
            return;
        };
        self.keys.last_revision = self.keys.last_revision.max(revision);
        // It may be one that a later release has added.
        let Some(key) = Key::parse(&key) else { return };
        self.keys.being_written.remove(&key);
        self.keys.refused_since.remove(&key);
        if value.is_some() {
            self.keys.revisions.insert(key.clone(), revision);
        } else {
            self.keys.revisions.remove(&key);
        }
        let value = value.as_deref();
        match &key {
            Key::Member(node) => return self.take_member(core, *node, revision, value),
            Key::Candidate(_) => {
                self.schemas.take_candidate(key, value, core.now());
                return self.beat_for_candidates(core);
            }
            Key::Schema(..) => return self.schemas.take_piece(key, value.is_some()),
            Key::Founder => self.take_founder(value.and_then(|value| records::read(&key, value))),
            Key::Blocks => {
                self.blocks.count = value.and_then(|value| records::read(&key, value)).unwrap_or(0)
            }
            Key::Data(name) => {
                return self
                    .data
                    .take_record(name.clone(), value.and_then(|value| records::read(&key, value)));
            }
            Key::Space(space) => {
                let record = value.and_then(|value| records::read(&key, value));
                self.take_space_record(space.clone(), record);
            }
        }
        self.keys.are_changed = true;
    }

    /// Changes a key if it is still as this node has seen it. With no `value` it is deleted.
    ///
    /// The caller learns of a success from the mirror, and is asked again after a failure.
    pub(super) fn write_key(&mut self, key: Key, value: Option<Bytes>) {
        if !self.keys.being_written.insert(key.clone()) {
            return;
        }
        let expected = self.keys.revision(&key);
        let swap = self.bus.swap(&key.to_string(), expected, value);
        self.request(swap, move |member, core, outcome| {
            if !matches!(outcome, Ok(Some(_))) {
                member.keys.being_written.remove(&key);
            }
            if let Ok(None) = outcome {
                member.note_refused_write(core, key, expected);
            }
        });
    }

    /// NATS 2.9 can let a watch miss a change when its leader dies. So a key whose writes are refused
    /// for no reason that the mirror shows is read from the leader.
    pub(super) fn note_refused_write(&mut self, core: &Core, key: Key, expected: Option<u64>) {
        if self.keys.revision(&key) != expected {
            return;
        }
        let since = *self.keys.refused_since.entry(key.clone()).or_insert(core.now());
        if core.now() < since + WATCH_PATIENCE {
            return;
        }
        let read = self.bus.read(&key.to_string());
        self.request(read, move |member, core, outcome| {
            if let Ok(entry) = outcome
                && member.keys.revision(&key) == expected
            {
                let revision = entry.as_ref().map_or(0, |entry| entry.revision);
                let value = entry.map(|entry| entry.value);
                member.take_change(core, Change::Key { key: key.to_string(), revision, value });
            }
        });
    }
}
