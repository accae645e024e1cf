//! The node's mirror of the broker's keys, and its writes to them.

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Member;
use crate::cluster::bus::Change;
use crate::cluster::records::{self, Key};
use crate::node::Core;

#[derive(Default)]
pub(super) struct Keys {
    /// Of the keys that are there.
    revisions: FxHashMap<Key, u64>,
    /// Those that this node has asked to change, and has not seen change since.
    being_written: FxHashSet<Key>,
    /// That of the latest change to any key.
    pub last_revision: u64,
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
        self.keys.last_revision = revision;
        // It may be one that a later release has added.
        let Some(key) = Key::parse(&key) else { return };
        self.keys.being_written.remove(&key);
        if value.is_some() {
            self.keys.revisions.insert(key.clone(), revision);
        } else {
            self.keys.revisions.remove(&key);
        }
        let value = value.as_deref();
        match &key {
            Key::Member(node) => return self.take_member(core, *node, revision, value),
            Key::Founder => self.take_founder(value.and_then(|value| records::read(&key, value))),
            Key::Blocks => {
                self.blocks.count = value.and_then(|value| records::read(&key, value)).unwrap_or(0)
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
        let swap = self.bus.swap(&key.to_string(), self.keys.revision(&key), value);
        self.request(swap, move |member, _, outcome| {
            if !matches!(outcome, Ok(Some(_))) {
                member.keys.being_written.remove(&key);
            }
        });
    }
}
