//! A cluster's keys as one who is not a member finds them.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use super::bus::{Bus, Change};
use super::error::{BusError, BusErrorKind};
use super::records::{self, Key, MemberRecord};

/// How long the broker may take to tell a key, or to take a write.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Survey {
    /// All that has been taken from `changes`.
    seen: Vec<Change>,
    changes: BoxStream<'static, Change>,
    /// The members and the candidates, each with the revision of its key. They may have died long
    /// ago, if none has outlived the others.
    pub nodes: BTreeMap<Key, (u64, MemberRecord)>,
    /// The values of all other keys.
    pub values: BTreeMap<Key, Bytes>,
}

impl Survey {
    pub async fn take(bus: &dyn Bus) -> Result<Self, BusError> {
        let mut survey = Self {
            seen: Vec::new(),
            changes: bus.watch(),
            nodes: BTreeMap::new(),
            values: BTreeMap::new(),
        };
        while survey.seen.last() != Some(&Change::CaughtUp) {
            survey.follow_patiently().await?;
        }
        Ok(survey)
    }

    pub async fn follow_patiently(&mut self) -> Result<(), BusError> {
        if self.follow(Instant::now() + PATIENCE).await { Ok(()) } else { Err(no_answer()) }
    }

    /// Takes the next change. It is `false` if none comes before the `deadline`.
    pub async fn follow(&mut self, deadline: Instant) -> bool {
        if Instant::now() >= deadline {
            return false;
        }
        let Ok(Some(change)) = timeout_at(deadline, self.changes.next()).await else {
            return false;
        };
        if let Change::Key { key, revision, value } = &change
            && let Some(key) = Key::parse(key)
        {
            self.note(key, *revision, value.clone());
        }
        self.seen.push(change);
        true
    }

    fn note(&mut self, key: Key, revision: u64, value: Option<Bytes>) {
        self.nodes.remove(&key);
        self.values.remove(&key);
        let Some(value) = value else { return };
        if !matches!(key, Key::Member(_) | Key::Candidate(_)) {
            self.values.insert(key, value);
        } else if let Some(record) = records::read(&key, &value) {
            self.nodes.insert(key, (revision, record));
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (&Key, u64, &MemberRecord)> {
        let members = self.nodes.iter().filter(|(key, _)| matches!(key, Key::Member(_)));
        members.map(|(key, (revision, record))| (key, *revision, record))
    }

    /// The revision of each node's key.
    pub fn revisions(&self) -> BTreeMap<Key, u64> {
        self.nodes.iter().map(|(key, (revision, _))| (key.clone(), *revision)).collect()
    }

    pub fn record<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        records::read(key, self.values.get(key)?)
    }

    /// All that it has been told, and then the later changes.
    pub fn into_changes(self) -> BoxStream<'static, Change> {
        stream::iter(self.seen).chain(self.changes).boxed()
    }
}

pub(super) fn no_answer() -> BusError {
    let message = format!("the broker has not answered within {PATIENCE:?}");
    BusError::new(BusErrorKind::Unavailable, message)
}
