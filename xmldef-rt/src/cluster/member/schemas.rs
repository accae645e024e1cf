//! Keeping this node's descriptor in the broker's keys, and deleting those that no node has.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::Member;
use crate::cluster::records::{self, Key, MemberRecord};
use crate::cluster::releases::SharedSchema;
use crate::node::Core;

/// How long a node may take to open the database, before its claim to join is dropped.
const CANDIDACY: Duration = Duration::from_secs(60);

pub(super) struct Schemas {
    own: SharedSchema,
    /// The keys of all pieces that the broker has.
    pieces: BTreeSet<Key>,
    /// The schema of each node that is about to join, and when that was seen.
    candidates: BTreeMap<Key, (String, Duration)>,
}

impl Schemas {
    pub fn new(own: SharedSchema) -> Self {
        Self { own, pieces: BTreeSet::new(), candidates: BTreeMap::new() }
    }

    pub fn take_piece(&mut self, key: Key, is_there: bool) {
        if is_there {
            self.pieces.insert(key);
        } else {
            self.pieces.remove(&key);
        }
    }

    pub fn has_candidates(&self) -> bool {
        !self.candidates.is_empty()
    }

    pub fn take_candidate(&mut self, key: Key, value: Option<&[u8]>, now: Duration) {
        let Some(value) = value else {
            self.candidates.remove(&key);
            return;
        };
        let record: MemberRecord = records::read(&key, value).unwrap_or_default();
        self.candidates.insert(key, (record.schema, now));
    }
}

impl Member {
    pub(super) fn sweep_schemas(&mut self, core: &Core) {
        if !self.keys.is_caught_up {
            return;
        }
        // A founder that had not yet heard of this node may have deleted them.
        for (key, piece) in self.schemas.own.pieces() {
            if !self.schemas.pieces.contains(&key) {
                self.write_key(key, Some(piece));
            }
        }
        if self.founder.node() == Some(self.me) {
            for key in self.unused_keys(core.now()) {
                self.write_key(key, None);
            }
        }
    }

    fn unused_keys(&self, now: Duration) -> Vec<Key> {
        let mut unused = Vec::new();
        let mut digests = BTreeSet::from([&self.schemas.own.digest]);
        digests.extend(self.roster.others().map(|(_, seen)| &seen.record.schema));
        for (key, (digest, seen_at)) in &self.schemas.candidates {
            digests.insert(digest);
            if now >= *seen_at + CANDIDACY {
                unused.push(key.clone());
            }
        }
        for key in &self.schemas.pieces {
            if matches!(key, Key::Schema(digest, _) if !digests.contains(digest)) {
                unused.push(key.clone());
            }
        }
        unused
    }
}
