//! This node's copy of the shared data: the confirmed values, with its own unconfirmed writes on top.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use serde_json::Value;

use super::error::{NodeError, Result};

pub(super) const MAX_KEY_BYTES: usize = 255;
pub(super) const MAX_VALUE_BYTES: usize = 64 << 10;

/// How deep lists and maps may nest in a value.
pub(super) const MAX_DEPTH: usize = 64;

/// For the three maps together.
const MAX_TOTAL_BYTES: usize = 16 << 20;

/// For the writes that are not confirmed yet, which pile up while a broker is away.
const MAX_PENDING_BYTES: usize = 64 << 20;

/// What an entry counts for beside its key and its value.
const ENTRY_BYTES: usize = 64;

/// One of the three maps of [`SharedData`](super::SharedData).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DataMap {
    /// KBEngine's and BigWorld's `globalData`.
    Global,
    /// Their `baseAppData`.
    BaseApp,
    /// Their `cellAppData`.
    CellApp,
}

/// A value, as JSON text.
pub(crate) type Json = Arc<str>;

/// A set, or with no value a delete.
#[derive(Clone, Debug)]
pub(crate) struct DataChange {
    pub map: DataMap,
    pub key: String,
    pub value: Option<Json>,
}

/// A write that shows until it is dropped: with its turn, if that is undone, or once it is settled.
pub(crate) struct PendingWrite {
    pub change: DataChange,
    /// By how much it makes the maps larger.
    growth: usize,
    usage: Arc<PendingUsage>,
}

#[derive(Default)]
struct PendingUsage {
    bytes: AtomicUsize,
    growth: AtomicUsize,
}

#[derive(Default)]
pub(crate) struct Mirror {
    confirmed: [BTreeMap<String, Json>; 3],
    confirmed_bytes: usize,
    /// Each key's writes, the oldest first. Behind a cell, so that a rule can write while it reads a part.
    pending: RefCell<[BTreeMap<String, Vec<Weak<PendingWrite>>>; 3]>,
    usage: Arc<PendingUsage>,
}

impl DataMap {
    pub(crate) const ALL: [Self; 3] = [Self::Global, Self::BaseApp, Self::CellApp];

    /// Such as `global_data`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Global => "global_data",
            Self::BaseApp => "base_app_data",
            Self::CellApp => "cell_app_data",
        }
    }
}

impl DataChange {
    fn size(&self) -> usize {
        self.key.len() + self.value.as_ref().map_or(0, |value| value.len()) + ENTRY_BYTES
    }
}

impl Drop for PendingWrite {
    fn drop(&mut self) {
        self.usage.bytes.fetch_sub(self.change.size(), Ordering::Relaxed);
        self.usage.growth.fetch_sub(self.growth, Ordering::Relaxed);
    }
}

impl Mirror {
    pub fn get(&self, map: DataMap, key: &str) -> Option<Json> {
        if let Some(writes) = self.pending.borrow_mut()[map as usize].get_mut(key) {
            while let Some(last) = writes.last() {
                if let Some(write) = last.upgrade() {
                    return write.change.value.clone();
                }
                writes.pop();
            }
        }
        self.confirmed(map).get(key).cloned()
    }

    /// In order.
    pub fn keys(&self, map: DataMap) -> Vec<String> {
        let mut keys = Vec::from_iter(self.confirmed(map).keys().cloned());
        keys.extend(self.pending.borrow()[map as usize].keys().cloned());
        keys.sort_unstable();
        keys.dedup();
        keys.retain(|key| self.get(map, key).is_some());
        keys
    }

    pub fn confirmed(&self, map: DataMap) -> &BTreeMap<String, Json> {
        &self.confirmed[map as usize]
    }

    /// Checks a write against the limits, and counts it until it is dropped.
    pub fn reserve(&self, change: DataChange) -> Result<Arc<PendingWrite>> {
        let DataChange { map, key, value } = &change;
        let refuse =
            |fault: String| Err(NodeError::invalid(format_args!("{}: {fault}", map.name())));
        if key.is_empty() || key.len() > MAX_KEY_BYTES {
            return refuse(format!("a key takes 1 to {MAX_KEY_BYTES} bytes, not {}", key.len()));
        }
        if let Some(value) = value.as_ref().filter(|value| value.len() > MAX_VALUE_BYTES) {
            return refuse(format!(
                "{key:?} takes {MAX_VALUE_BYTES} bytes of JSON, not {}",
                value.len()
            ));
        }
        let old_size = entry_size(key, self.get(*map, key).as_ref());
        let growth = entry_size(key, value.as_ref()).saturating_sub(old_size);
        let total = self.confirmed_bytes + self.usage.growth.load(Ordering::Relaxed) + growth;
        if growth > 0 && total > MAX_TOTAL_BYTES {
            return refuse(format!(
                "{key:?} does not fit, as all shared data takes {MAX_TOTAL_BYTES} bytes"
            ));
        }
        if self.usage.bytes.load(Ordering::Relaxed) + change.size() > MAX_PENDING_BYTES {
            return refuse(format!(
                "{MAX_PENDING_BYTES} bytes of writes wait to be confirmed already"
            ));
        }
        self.usage.bytes.fetch_add(change.size(), Ordering::Relaxed);
        self.usage.growth.fetch_add(growth, Ordering::Relaxed);
        Ok(Arc::new(PendingWrite { change, growth, usage: self.usage.clone() }))
    }

    /// Has reads give the value of `write` for as long as that lives.
    pub fn show(&self, write: &Arc<PendingWrite>) {
        let pending = &mut self.pending.borrow_mut()[write.change.map as usize];
        pending.entry(write.change.key.clone()).or_default().push(Arc::downgrade(write));
    }

    /// Forgets the writes that have been dropped.
    pub fn prune(&mut self) {
        for pending in self.pending.get_mut() {
            pending.retain(|_, writes| {
                writes.retain(|write| write.strong_count() > 0);
                !writes.is_empty()
            });
        }
    }

    /// Says whether that is a change, which the delete of a key that is not there is not.
    pub fn confirm(&mut self, change: &DataChange) -> bool {
        let DataChange { map, key, value } = change;
        let confirmed = &mut self.confirmed[*map as usize];
        let old = match value {
            Some(value) => confirmed.insert(key.clone(), value.clone()),
            None => confirmed.remove(key),
        };
        self.confirmed_bytes += entry_size(key, value.as_ref());
        self.confirmed_bytes -= entry_size(key, old.as_ref());
        value.is_some() || old.is_some()
    }
}

fn entry_size(key: &str, value: Option<&Json>) -> usize {
    value.map_or(0, |value| key.len() + value.len() + ENTRY_BYTES)
}

/// The text of a value that does not nest too deeply.
pub(super) fn to_json(value: &Value) -> Result<Json> {
    if nests_deeper_than(value, MAX_DEPTH) {
        return Err(NodeError::invalid(format_args!(
            "a shared value nests at most {MAX_DEPTH} deep"
        )));
    }
    Ok(value.to_string().into())
}

fn nests_deeper_than(value: &Value, depth: usize) -> bool {
    let is_too_deep = |item| nests_deeper_than(item, depth - 1);
    match value {
        Value::Array(items) => depth == 0 || items.iter().any(is_too_deep),
        Value::Object(members) => depth == 0 || members.values().any(is_too_deep),
        _ => false,
    }
}

/// Whether two texts hold the same value. Lua cannot tell an empty list from an empty map, or a
/// member that is null from none, so neither does this.
pub(super) fn is_same_json(first: &str, second: &str) -> bool {
    let normal = |text: &str| serde_json::from_str(text).ok().map(normalised);
    first == second || normal(first).is_some_and(|value| Some(value) == normal(second))
}

/// The value with no member that is null, and with an empty map for each empty list.
pub(super) fn normalised(value: Value) -> Value {
    match value {
        Value::Array(items) if items.is_empty() => Value::Object(serde_json::Map::new()),
        Value::Array(items) => items.into_iter().map(normalised).collect(),
        Value::Object(members) => {
            let present = members.into_iter().filter(|(_, member)| !member.is_null());
            present.map(|(name, member)| (name, normalised(member))).collect()
        }
        scalar => scalar,
    }
}
