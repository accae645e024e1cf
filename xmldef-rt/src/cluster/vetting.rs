//! Making sure that a node fits those that run, and those that start at the same moment.
//!
//! A node that is about to join first writes a *candidate's* key, and only then opens the database.
//! It must fit each member, and each candidate whose key is older than its own.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::Instant;

use super::bus::Bus;
use super::error::{BusError, BusErrorKind};
use super::records::{self, Key, MemberRecord, NodeId};
use super::releases::{Misfit, Release};
use super::survey::{PATIENCE, Survey, no_answer};
use crate::node::{NodeError, Result};

/// How long a write that has failed waits before it is tried again.
const RETRY_PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Vetting<'a> {
    pub bus: &'a dyn Bus,
    pub cluster_name: &'a str,
    pub survey: Survey,
    pub release: Release,
    /// For tests, whose clock stands still while a node joins: the nodes that run.
    pub running_nodes: Option<Vec<NodeId>>,
    /// This node's key as a candidate, with its revision.
    pub candidacy: Option<(Key, u64)>,
}

impl Vetting<'_> {
    /// Says that this node is about to join, with which schema, and hears of those that said so earlier.
    pub async fn stand(&mut self, record: &MemberRecord) -> Result {
        let key = Key::Candidate(NodeId(getrandom::u64().map_err(NodeError::faulty)?));
        let revision = create(self.bus, &key, records::write(record)).await?;
        self.candidacy = Some((key.clone(), revision));
        for (key, piece) in self.release.schema.pieces() {
            if !self.survey.values.contains_key(&key) {
                create(self.bus, &key, piece).await?;
            }
        }
        while !self.survey.nodes.contains_key(&key) {
            self.survey.follow_patiently().await?;
        }
        Ok(())
    }

    pub async fn withdraw(&mut self) {
        if let Some((key, revision)) = self.candidacy.take() {
            // If this fails, the founder deletes it later.
            let _ = self.bus.swap(&key.to_string(), Some(revision), None).await;
        }
    }

    /// Fails if a node that does not fit is alive. The keys of those that are dead are deleted.
    pub async fn check_schemas(&mut self) -> Result {
        let first_revisions = self.survey.revisions();
        let deadline = self.end_of_leases();
        let mut is_over = false;
        loop {
            let misfits = self.misfits();
            if misfits.is_empty() {
                return Ok(());
            }
            for (key, revision, misfit) in misfits {
                let rules_out = if self.is_alive(&key, revision, &first_revisions) {
                    is_over || matches!(misfit, Misfit::Incompatible(_))
                } else {
                    is_over && !self.delete(&key, revision).await?
                };
                if rules_out {
                    return Err(self.refusal(&key, misfit));
                }
            }
            is_over = !self.survey.follow(deadline).await;
        }
    }

    /// Looks at the keys anew, now that this node's own lease is among them. Of two nodes that have
    /// overlooked each other so far, at least one fails here.
    pub async fn check_again(&mut self) -> Result {
        self.survey = Survey::take(self.bus).await?;
        for (key, _, misfit) in self.misfits() {
            if let Key::Member(_) = key {
                return Err(self.refusal(&key, misfit));
            }
        }
        Ok(())
    }

    /// Waits for a renewal. If none comes within the longest lease, the members' keys are deleted.
    pub async fn finds_a_live_member(&mut self) -> Result<bool> {
        let first_revisions = self.survey.revisions();
        let deadline = self.end_of_leases();
        let members = loop {
            let members = self.survey.members().map(|(key, revision, _)| (key.clone(), revision));
            let members = Vec::from_iter(members);
            if members.iter().any(|(key, revision)| self.is_alive(key, *revision, &first_revisions))
            {
                return Ok(true);
            }
            if members.is_empty() || !self.survey.follow(deadline).await {
                break members;
            }
        };
        for (key, revision) in members {
            if !self.delete(&key, revision).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Waits for the candidates before this one to become members, or to give up. They may have to wait
    /// out a lease themselves.
    pub async fn until_first_in_line(&mut self) {
        let deadline = self.end_of_leases() + self.longest_lease();
        while self.has_earlier_candidate() && self.survey.follow(deadline).await {}
    }

    fn has_earlier_candidate(&self) -> bool {
        let Some((_, own)) = &self.candidacy else { return false };
        let mut nodes = self.survey.nodes.iter();
        nodes.any(|(key, (revision, _))| matches!(key, Key::Candidate(_)) && revision < own)
    }

    /// Ends once the members have had a whole lease to act, and says whether any of them lives.
    pub async fn gives_members_time(&mut self) -> Result<bool> {
        if !self.finds_a_live_member().await? {
            return Ok(false);
        }
        let deadline = self.end_of_leases();
        while self.survey.follow(deadline).await {}
        self.finds_a_live_member().await
    }

    pub fn cannot_join(&self, error: NodeError) -> NodeError {
        error.about(&format!("cannot join the cluster {:?}", self.cluster_name))
    }

    fn misfits(&mut self) -> Vec<(Key, u64, Misfit)> {
        let mut misfits = Vec::new();
        for (key, (revision, record)) in &self.survey.nodes {
            let is_earlier = self.candidacy.as_ref().is_none_or(|(_, own)| revision < own);
            if (is_earlier || matches!(key, Key::Member(_)))
                && let Some(misfit) = self.release.judge(&self.survey, record)
            {
                misfits.push((key.clone(), *revision, misfit));
            }
        }
        misfits
    }

    fn refusal(&self, key: &Key, misfit: Misfit) -> NodeError {
        self.cannot_join(match misfit {
            Misfit::Incompatible(fault) => NodeError::faulty(fault),
            Misfit::Unknown => {
                let message = format!("the broker does not have the schema of {key}");
                BusError::new(BusErrorKind::Unavailable, message).into()
            }
        })
    }

    /// Only a member shows a sign of life, by taking or renewing its lease.
    fn is_alive(&self, key: &Key, revision: u64, first_revisions: &BTreeMap<Key, u64>) -> bool {
        let Key::Member(node) = key else { return false };
        match &self.running_nodes {
            Some(running) => running.contains(node),
            None => first_revisions.get(key) != Some(&revision),
        }
    }

    /// When each node that lives will have shown it.
    fn end_of_leases(&self) -> Instant {
        Instant::now() + self.longest_lease()
    }

    fn longest_lease(&self) -> Duration {
        let longest = self.survey.nodes.values().map(|(_, record)| record.lease).max();
        longest.filter(|_| self.running_nodes.is_none()).unwrap_or_default()
    }

    /// It is `false` if the node has renewed its key after all.
    async fn delete(&mut self, key: &Key, revision: u64) -> Result<bool> {
        let name = key.to_string();
        let is_deleted = self.bus.swap(&name, Some(revision), None).await?.is_some()
            || self.bus.read(&name).await?.is_none();
        self.survey.nodes.remove(key);
        Ok(is_deleted)
    }
}

/// Writes a key unless it is there, and gives its revision.
pub(super) async fn create(bus: &dyn Bus, key: &Key, value: Bytes) -> Result<u64> {
    let key = key.to_string();
    let deadline = Instant::now() + PATIENCE;
    loop {
        // A write that seemed to fail may have landed.
        let failure = match bus.swap(&key, None, Some(value.clone())).await {
            Ok(Some(revision)) => return Ok(revision),
            Ok(None) | Err(_) => match bus.read(&key).await {
                Ok(Some(entry)) => return Ok(entry.revision),
                Ok(None) => no_answer(),
                Err(error) => error,
            },
        };
        if Instant::now() >= deadline {
            return Err(failure.into());
        }
        tokio::time::sleep(RETRY_PAUSE).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::bus::MemoryBroker;

    #[tokio::test]
    async fn a_write_waits_between_its_tries_while_the_broker_is_away() {
        let broker = MemoryBroker::immediate();
        let bus = broker.connect("game");
        let start = Instant::now();
        broker.set_down(true);
        let outage = async {
            tokio::time::sleep(5 * RETRY_PAUSE).await;
            broker.set_down(false);
        };
        let (revision, ()) = tokio::join!(create(&bus, &Key::Founder, Bytes::new()), outage);
        assert_eq!(revision, Ok(1));
        let pauses = u32::try_from(broker.counters().swaps - 1).unwrap();
        assert!(RETRY_PAUSE * pauses <= start.elapsed(), "{pauses} tries have failed");
    }
}
