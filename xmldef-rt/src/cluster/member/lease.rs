//! Renewing the node's key, pausing when that fails, and stopping when the key is gone.

use std::time::Duration;

use super::Member;
use crate::cluster::records::{self, Key, MemberRecord, Stage};
use crate::node::{Core, NodeError, NodeErrorKind};

/// How many times it is renewed within its length, and the longest time between two.
const RENEWALS: u32 = 10;
const MAX_PERIOD: Duration = Duration::from_secs(1);

/// How many of its blocks of ids a node tells the others of. The rest are found by asking all.
const MAX_LISTED_BLOCKS: usize = 64;

pub(super) struct Lease {
    pub record: MemberRecord,
    pub revision: u64,
    /// When the last renewal that has succeeded began, and when the last of any sort did.
    renewed_at: Duration,
    tried_at: Duration,
    pub is_in_flight: bool,
    /// Whether the others should not wait a period for the record.
    pub has_news: bool,
    /// Since when the renewals have worked. Only then does another's silence say something.
    pub works_since: Duration,
}

impl Lease {
    pub fn new(record: MemberRecord, revision: u64) -> Self {
        Self {
            record,
            revision,
            renewed_at: Duration::ZERO,
            tried_at: Duration::ZERO,
            is_in_flight: false,
            has_news: false,
            works_since: Duration::ZERO,
        }
    }

    fn period(&self) -> Duration {
        (self.record.lease / RENEWALS).min(MAX_PERIOD)
    }

    /// Whether the last renewal is recent enough to show that the broker works.
    pub fn is_working(&self, now: Duration) -> bool {
        now <= self.renewed_at + 3 * self.period()
    }
}

impl Member {
    pub(super) fn keep_lease(&mut self, core: &mut Core) {
        let now = core.now();
        let is_cut_off = now >= self.lease.renewed_at + self.settings.lease * 4 / 5;
        if is_cut_off && !core.is_cut_off {
            tracing::error!("the node cannot renew its lease, so the game pauses until it can");
        } else if core.is_cut_off && !is_cut_off {
            tracing::warn!("the node has renewed its lease, and the game goes on");
        }
        core.is_cut_off = is_cut_off;
        let is_due = self.lease.has_news || now >= self.lease.tried_at + self.lease.period();
        if is_due && !self.lease.is_in_flight {
            self.renew(core);
        }
    }

    fn renew(&mut self, core: &mut Core) {
        let started = core.now();
        self.beat_for_candidates(core);
        self.update_record(core);
        self.lease.tried_at = started;
        self.lease.has_news = false;
        self.lease.is_in_flight = true;
        let key = Key::Member(self.me).to_string();
        let value = records::write(&self.lease.record);
        let swap = self.bus.swap(&key, Some(self.lease.revision), Some(value));
        self.request(swap, move |member, core, outcome| {
            let Ok(Some(revision)) = outcome else { return member.settle_renewal(&key) };
            if !member.lease.is_working(core.now()) {
                member.lease.works_since = core.now();
            }
            member.lease.revision = revision;
            member.lease.renewed_at = started;
            member.lease.is_in_flight = false;
        });
    }

    /// A node that joins watches its database for this, which a copy of ours would not show.
    pub(super) fn beat_for_candidates(&self, core: &mut Core) {
        // The clock of a test stands still while a node joins, so nobody watches there.
        if self.schemas.has_candidates() && self.settings.running_nodes.is_none() {
            core.database.beat();
        }
    }

    /// A renewal that seemed to fail may have landed, so only the leader can tell whether the lease holds.
    pub(super) fn settle_renewal(&mut self, key: &str) {
        let read = self.bus.read(key);
        self.request(read, |member, core, outcome| {
            member.lease.is_in_flight = false;
            match outcome {
                Ok(Some(entry)) => {
                    member.lease.has_news |= entry.revision != member.lease.revision;
                    member.lease.revision = entry.revision;
                }
                Ok(None) if member.stage == Stage::Left => member.drain.has_left = true,
                Ok(None) => member.lose_lease(core),
                Err(error) => tracing::debug!(%error, "the lease was not renewed"),
            }
        });
    }

    pub(super) fn lose_lease(&mut self, core: &mut Core) {
        let reason = "the cluster has taken this node for dead, or the broker has lost its keys, \
                      so the node has stopped";
        tracing::error!("{reason}");
        core.failure.get_or_insert(NodeError::new(NodeErrorKind::Stopped, reason));
    }

    fn update_record(&mut self, core: &Core) {
        let load = self.own_load(core);
        let record = &mut self.lease.record;
        record.stage = self.stage;
        record.serves_clients = self.server.is_some();
        record.serves_servers = self.server_links.server.is_some();
        record.blocks = core.world.id_blocks().own().take(MAX_LISTED_BLOCKS).collect();
        record.load = load;
        record.entities = core.world.entity_count();
        record.sessions = core.session_count();
        record.connections = self.fronts.count();
        record.instances = self.spaces.instance_count();
    }
}
