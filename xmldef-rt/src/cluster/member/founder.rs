//! The one node that has the singletons and has run the game's `on_start`, and its succession.

use std::time::SystemTime;

use super::{Member, Step};
use crate::cluster::records::{self, FounderRecord, Key, NodeId, SingletonRecord, Stage};
use crate::entity::{EntityId, SpaceId};
use crate::node::{Core, Founding, Job, NodeError, RowKey, Target};
use crate::store::RowId;

pub(super) struct Founder {
    pub record: Option<FounderRecord>,
    is_record_new: bool,
    /// A run of which a part has died with the last founder, on its way here.
    pub broken_run: Option<u64>,
    /// A node founds at most once, as it then stays the founder until it is gone.
    pub founding: Option<Founding>,
    /// The run of `on_start` that is under way here.
    pub running: Option<u64>,
    /// What needs the singletons and the declared spaces to be there.
    pub waiting_for_opening: Vec<Step>,
}

impl Founder {
    pub fn new(founding: Founding) -> Self {
        Self {
            record: None,
            is_record_new: false,
            broken_run: None,
            founding: Some(founding),
            running: None,
            waiting_for_opening: Vec::new(),
        }
    }

    pub fn node(&self) -> Option<NodeId> {
        Some(self.record.as_ref()?.node)
    }

    pub fn run(&self) -> u64 {
        self.record.as_ref().map_or(0, |record| record.run)
    }
}

impl Member {
    pub(super) fn take_founder(&mut self, record: Option<FounderRecord>) {
        self.founder.record = record;
        self.founder.is_record_new = true;
    }

    /// Whether a founder lives, and has done its part.
    pub(super) fn is_founded(&self) -> bool {
        let Some(record) = &self.founder.record else { return false };
        record.is_ready && (record.node == self.me || self.roster.get(record.node).is_some())
    }

    /// Whether players may be placed, as all that the game starts with is there.
    pub(super) fn is_open(&self, core: &Core) -> bool {
        self.is_founded() && self.has_all_declared_spaces(core)
    }

    pub(super) fn when_open(
        &mut self,
        core: &mut Core,
        step: impl FnOnce(&mut Self, &mut Core) + Send + 'static,
    ) {
        if self.is_open(core) {
            step(self, core);
        } else {
            self.founder.waiting_for_opening.push(Box::new(step));
        }
    }

    pub(super) fn reconcile_founder(&mut self, core: &mut Core) {
        core.sweeper.is_on_duty =
            self.founder.node() == Some(self.me) && self.stage == Stage::Ready;
        let Some(record) = self.founder.record.clone() else { return self.stand_for_founder(core) };
        if self.is_gone(record.node) {
            return self.stand_for_founder(core);
        }
        if self.stage == Stage::Joining && (self.is_founded() || record.node == self.me) {
            core.enter_era(record.era, since_1970(core).saturating_sub(record.era_began));
            self.data.enter_era(core, record.era);
        }
        if std::mem::take(&mut self.founder.is_record_new) && self.founder.running.is_none() {
            self.adopt_singletons(core, &record);
        }
        if record.node != self.me || self.founder.running.is_some() {
            return;
        }
        if !record.is_ready && self.founder.founding.is_some() {
            return self.found(core, record.run);
        }
        if self.founder.founding.is_some() && self.has_lost_a_space_of(record.run) {
            let anew = FounderRecord { run: record.run + 1, is_ready: false, ..record };
            return self.write_key(Key::Founder, Some(records::write(&anew)));
        }
        let singletons = self.singleton_records(core);
        let node = if self.roster.own_stage == Stage::Draining { self.heir() } else { None };
        let wanted =
            FounderRecord { node: node.unwrap_or(self.me), is_ready: true, singletons, ..record };
        if self.founder.record.as_ref() != Some(&wanted) {
            self.write_key(Key::Founder, Some(records::write(&wanted)));
        }
    }

    /// Whether the last founder has died before all that this run has made had followed its key.
    pub(super) fn has_lost_a_space_of(&self, run: u64) -> bool {
        self.founder.broken_run == Some(run)
            || self.spaces.records.values().any(|record| {
                record.run == Some(run)
                    && self.roster.is_known_to_be_gone(record.node)
                    && !self.roster.has_said_goodbye(record.node)
                    && !self.spaces.hosted.contains_key(&SpaceId(record.id))
            })
    }

    fn stand_for_founder(&mut self, core: &Core) {
        let may_found =
            matches!(self.stage, Stage::Joining | Stage::Ready) && self.founder.founding.is_some();
        if !self.settings.has_world || !may_found {
            return;
        }
        let run = self.founder.run() + 1;
        let is_game_running = self.stage == Stage::Ready
            || self.roster.others().any(|(_, seen)| seen.record.stage != Stage::Joining);
        let record = match self.founder.record.clone() {
            Some(earlier) if is_game_running => {
                FounderRecord { node: self.me, run, is_ready: false, ..earlier }
            }
            _ => FounderRecord {
                node: self.me,
                run,
                is_ready: false,
                era: core.registry().start(),
                era_began: since_1970(core),
                singletons: Vec::new(),
            },
        };
        self.write_key(Key::Founder, Some(records::write(&record)));
    }

    fn found(&mut self, core: &mut Core, run: u64) {
        if !self.blocks.has_any {
            return;
        }
        let Some(founding) = self.founder.founding.take() else { return };
        self.founder.running = Some(run);
        // What the last run has left must go first, or its names would be taken.
        self.reconcile_spaces(core);
        let then = self.steps.then(|member, core, outcome: Result<(), NodeError>| {
            member.founder.running = None;
            member.keys.are_changed = true;
            if let Err(error) = outcome {
                core.failure.get_or_insert(error);
            }
        });
        tokio::spawn(async move { then(founding().await) });
    }

    fn adopt_singletons(&self, core: &mut Core, record: &FounderRecord) {
        let registry = core.registry_mut();
        for singleton in &record.singletons {
            let Some(kind) = self.names.kind(&singleton.name) else { continue };
            registry.singletons.insert(kind, singleton.row.map(RowId));
            registry.singleton_entities.extend(singleton.entity.map(|id| (kind, EntityId(id))));
        }
    }

    fn singleton_records(&self, core: &Core) -> Vec<SingletonRecord> {
        let registry = core.registry();
        let mut singletons = Vec::new();
        for (&kind, &id) in &registry.singletons {
            let here = id.and_then(|id| registry.live(RowKey { kind, id }));
            let entity = here.or(registry.singleton_entities.get(&kind).copied());
            singletons.push(SingletonRecord {
                name: self.names.type_name(kind).into(),
                row: id.map(|id| id.0),
                entity: entity.map(|entity| entity.0),
            });
        }
        singletons.sort_by(|first, second| first.name.cmp(&second.name));
        singletons
    }

    /// The founder loads each singleton that is live nowhere, and any other node sends it those that it has.
    pub(super) fn keep_singletons(&mut self, core: &mut Core) {
        let is_founder = self.founder.node() == Some(self.me) && self.stage == Stage::Ready;
        for (kind, id) in core.registry().singletons.clone() {
            let Some(row) = id.map(|id| RowKey { kind, id }) else { continue };
            if let Some(entity) = core.registry().live(row) {
                self.check_whereabouts(core, entity);
            } else if is_founder {
                let note =
                    self.steps.then(move |member, core, found: Result<EntityId, NodeError>| {
                        core.registry_mut()
                            .singleton_entities
                            .extend(found.ok().map(|id| (kind, id)));
                        member.keys.are_changed = true;
                    });
                core.checkout(Target::Row(row), Job::Locate(Box::new(note)));
            }
        }
    }
}

fn since_1970(core: &Core) -> std::time::Duration {
    core.world.time_of_day().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}
