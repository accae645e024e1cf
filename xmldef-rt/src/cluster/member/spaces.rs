//! The spaces that this node has, and the keys that say where those with a name or a number are.
//!
//! A rule creates a space on its own node, which then claims its key. An instance has no key.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Member;
use crate::cluster::message::Place;
use crate::cluster::records::{self, Key, NodeId, SpaceKey, SpaceRecord, Stage};
use crate::entity::SpaceId;
use crate::entity::world::{SpaceContents, SpaceLabel};
use crate::node::{self, Core, NodeError};

/// How long a node keeps an empty space whose number the game has chosen.
const EMPTY_PATIENCE: Duration = Duration::from_secs(60);

/// How long a declared space stays closed before any node opens it, and not only the least loaded.
const VACANCY_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Spaces {
    pub hosted: BTreeMap<SpaceId, Hosted>,
    pub records: BTreeMap<SpaceKey, SpaceRecord>,
    /// The key of each shell that has one.
    pub shell_keys: FxHashMap<SpaceId, SpaceKey>,
    /// Where the shells' spaces are, if no key says so yet.
    pub homes: FxHashMap<SpaceId, NodeId>,
    pub searched_for: FxHashSet<SpaceId>,
    /// The declared ones that this node is to fill, as it has just won their keys.
    to_fill: BTreeSet<SpaceKey>,
    vacant_since: FxHashMap<SpaceKey, Duration>,
    /// The founding, while it waits for the declared spaces.
    opening: Option<node::Reply>,
    pub balanced_at: Duration,
}

pub(super) struct Hosted {
    pub key: Option<SpaceKey>,
    /// The run of `on_start` that has created it, if one has. It then stays with the founder.
    pub run: Option<u64>,
    /// The node that it has come from, whose key this one may therefore take.
    pub taken_from: Option<NodeId>,
    /// Until this node has seen the keys at this revision, they say nothing about the space.
    pub taken_at: u64,
    /// Whether the load has had its say.
    pub is_placed: bool,
    /// Whether all that was in it has come from that node. Until then it goes no further.
    pub is_whole: bool,
    pub is_leaving: bool,
    pub used_at: Duration,
}

impl Spaces {
    pub fn instance_count(&self) -> usize {
        self.hosted.values().filter(|hosted| hosted.key.is_none()).count()
    }
}

impl Hosted {
    pub fn new(label: &SpaceLabel, run: Option<u64>, now: Duration) -> Self {
        let key = match SpaceId(label.id).serial() {
            None => Some(SpaceKey::Number(label.id)),
            Some(_) if label.is_instance => None,
            Some(_) => Some(SpaceKey::Name(label.name.clone())),
        };
        Self {
            key,
            run,
            taken_from: None,
            taken_at: 0,
            is_placed: run.is_some(),
            is_whole: true,
            is_leaving: false,
            used_at: now,
        }
    }
}

impl Member {
    pub(super) fn hosts(&self, core: &Core, space: SpaceId) -> bool {
        // One that was created in this very turn is not listed yet.
        let is_known = space.serial().is_some() || self.spaces.hosted.contains_key(&space);
        is_known && core.world.has_space_itself(space)
    }

    pub(super) fn take_new_space(&mut self, core: &mut Core, space: SpaceId) {
        if !core.world.has_space_itself(space) || self.spaces.hosted.contains_key(&space) {
            return;
        }
        let hosted = Hosted::new(&core.world.label_of(space), self.founder.running, core.now());
        let is_instance = hosted.key.is_none();
        self.spaces.hosted.insert(space, hosted);
        if is_instance {
            self.place_by_load(core, space);
        } else {
            self.keys.are_changed = true;
        }
    }

    pub(super) fn take_space_record(&mut self, key: SpaceKey, record: Option<SpaceRecord>) {
        let Some(record) = record else {
            self.spaces.records.remove(&key);
            return;
        };
        if record.node == self.me && record.is_new && record.is_declared {
            self.spaces.to_fill.insert(key.clone());
        }
        let space = SpaceId(record.id);
        if record.is_new {
            self.followers.outlive(space);
        }
        if record.node != self.me {
            self.spaces.homes.remove(&space);
        }
        if let Some(serial) = space.serial() {
            self.directory.forget(serial);
        }
        self.spaces.records.insert(key, record);
    }

    pub(super) fn open_spaces(&mut self, reply: node::Reply) {
        self.spaces.opening = Some(reply);
        self.keys.are_changed = true;
    }

    pub(super) fn has_all_declared_spaces(&self, core: &Core) -> bool {
        core.declared_spaces.iter().all(|(name, _)| {
            let record = self.spaces.records.get(&SpaceKey::Name(name.clone()));
            let is_on_a_node = record.is_some_and(|record| {
                record.node == self.me || self.roster.get(record.node).is_some()
            });
            is_on_a_node && core.world.find_space(name).is_some()
        })
    }

    pub(super) fn reconcile_spaces(&mut self, core: &mut Core) {
        self.end_outlived(core);
        for key in mem::take(&mut self.spaces.to_fill) {
            self.fill(core, &key);
        }
        let keyed = self
            .spaces
            .hosted
            .iter()
            .filter_map(|(space, hosted)| Some((*space, hosted.key.clone()?)));
        for (space, key) in Vec::from_iter(keyed) {
            self.reconcile_hosted(core, space, key);
        }
        for (space, key) in self.spaces.shell_keys.clone() {
            if self.live_record(&key).is_none_or(|record| record.id != space.0) {
                self.drop_shell(core, space);
            }
        }
        for key in Vec::from_iter(self.spaces.records.keys().cloned()) {
            self.reconcile_record(core, key);
        }
        self.open_vacant_spaces(core);
        if self.has_all_declared_spaces(core)
            && let Some(reply) = self.spaces.opening.take()
        {
            let _ = reply.send(Ok(Box::new(node::Result::Ok(()))));
        }
    }

    /// The record of a space that has not ended. A declared one outlives its node.
    pub(super) fn live_record(&mut self, key: &SpaceKey) -> Option<SpaceRecord> {
        let record = self.spaces.records.get(key)?.clone();
        let is_of_an_earlier_run = record.run.is_some_and(|run| run < self.founder.run());
        let has_died = !record.is_declared && self.is_gone(record.node);
        if is_of_an_earlier_run || has_died { None } else { Some(record) }
    }

    /// Whether the space's key names this node, so that the next can take it from this one.
    pub(super) fn holds_key_of(&self, space: SpaceId) -> bool {
        let Some(hosted) = self.spaces.hosted.get(&space) else { return false };
        let Some(key) = &hosted.key else { return true };
        let record = self.spaces.records.get(key);
        self.keys.last_revision >= hosted.taken_at
            && record.is_some_and(|record| record.node == self.me && record.id == space.0)
    }

    pub(super) fn is_declared(core: &Core, key: &SpaceKey) -> bool {
        core.declared_spaces
            .iter()
            .any(|(name, _)| matches!(key, SpaceKey::Name(wanted) if wanted == name))
    }

    fn reconcile_hosted(&mut self, core: &mut Core, space: SpaceId, key: SpaceKey) {
        let Hosted { run, taken_from, taken_at, is_leaving, .. } = self.spaces.hosted[&space];
        if run.is_some_and(|run| run < self.founder.run()) {
            core.world.destroy_space(space);
            self.spaces.hosted.remove(&space);
            return;
        }
        if !core.world.has_space_itself(space) {
            self.spaces.hosted.remove(&space);
            return;
        }
        // Its key may name the next node already, or still the one before the last.
        if is_leaving || self.keys.last_revision < taken_at {
            return;
        }
        let is_declared = Self::is_declared(core, &key);
        let ours = SpaceRecord { id: space.0, node: self.me, is_declared, is_new: false, run };
        match self.live_record(&key) {
            Some(record) if record.node == self.me && record.id == space.0 => {
                self.place_by_load(core, space)
            }
            Some(record)
                if record.node != self.me
                    && Some(record.node) != taken_from
                    && !self.is_gone(record.node) =>
            {
                self.yield_space(core, space, &record);
            }
            _ => self.write_key(Key::Space(key), Some(records::write(&ours))),
        }
    }

    /// For a space whose key another node has won.
    fn yield_space(&mut self, core: &mut Core, space: SpaceId, winner: &SpaceRecord) {
        self.spaces.hosted.remove(&space);
        let label = core.world.label_of(space);
        core.world.keep_shell(&label);
        if winner.id == space.0 {
            // It was on its way to a node that has died, and has been filled anew.
            if winner.is_new {
                self.followers.note_members(core, space);
                self.followers.outlive(space);
            }
            return self.send_members_after(core, space);
        }
        // As on one node, the second of a name is not created. Its players go into the first.
        core.world.keep_shell(&SpaceLabel { id: winner.id, ..label });
        for entity in core.world.members(space) {
            if core.has_session(entity) {
                let _ = core.world.turn(|world| {
                    world.untyped(entity).map(|mut entity| entity.enter_space(SpaceId(winner.id)))
                });
            }
        }
        core.world.destroy_shell(space);
    }

    fn reconcile_record(&mut self, core: &mut Core, key: SpaceKey) {
        let Some(record) = self.live_record(&key) else {
            let is_claimed =
                self.spaces.hosted.values().any(|hosted| hosted.key.as_ref() == Some(&key));
            // Its key is what shows that `on_start` must run again.
            let is_evidence =
                self.founder.founding.is_some() && self.has_lost_a_space_of(self.founder.run());
            if self.founder.node() == Some(self.me) && !is_claimed && !is_evidence {
                self.write_key(Key::Space(key), None);
            }
            return;
        };
        let space = SpaceId(record.id);
        if self.spaces.hosted.contains_key(&space) {
            return;
        }
        if record.node == self.me && !self.spaces.homes.contains_key(&space) {
            // It has ended here, or with a node that was taking it over.
            if !record.is_declared
                && self.spaces.hosted.values().all(|hosted| hosted.key.as_ref() != Some(&key))
            {
                self.write_key(Key::Space(key), None);
            }
            return;
        }
        if self.spaces.shell_keys.insert(space, key.clone()).is_none()
            || !core.world.is_shell(space)
        {
            let name = if let SpaceKey::Name(name) = key { name } else { String::new() };
            core.world.keep_shell(&SpaceLabel { id: space.0, name, is_instance: false });
            self.send_members_after(core, space);
        }
        if let Some(serial) = space.serial().filter(|_| record.node != self.me) {
            self.note_place(core, serial, Place::At { node: record.node, moves: 0 });
        }
    }

    fn drop_shell(&mut self, core: &mut Core, space: SpaceId) {
        self.spaces.shell_keys.remove(&space);
        if space.serial().is_some() || core.world.member_count(space) == 0 {
            return core.world.destroy_shell(space);
        }
        // A number never ends, so those who were on their way there have it here.
        core.world.adopt_space(&core.world.label_of(space), &SpaceContents::default());
        self.take_new_space(core, space);
    }

    fn open_vacant_spaces(&mut self, core: &mut Core) {
        let is_opening = self.spaces.opening.is_some();
        let may_open = is_opening
            || (self.is_founded() && matches!(self.stage, Stage::Joining | Stage::Ready));
        if !may_open || !self.settings.has_world || !self.blocks.has_any {
            return;
        }
        for (name, _) in core.declared_spaces.clone() {
            let key = SpaceKey::Name(name);
            let record = self.live_record(&key);
            let is_vacant = record.as_ref().is_none_or(|record| {
                let space = SpaceId(record.id);
                let is_lost_here = record.node == self.me
                    && !self.spaces.hosted.contains_key(&space)
                    && !self.spaces.homes.contains_key(&space);
                is_lost_here || self.is_gone(record.node)
            });
            if !is_vacant {
                self.spaces.vacant_since.remove(&key);
                continue;
            }
            let since = *self.spaces.vacant_since.entry(key.clone()).or_insert(core.now());
            let is_our_turn = self.least_loaded().is_none_or(|node| node == self.me)
                || core.now() >= since + VACANCY_PATIENCE;
            if is_opening || record.is_none() || is_our_turn {
                let id = record.map_or_else(|| core.world.new_space_id().0, |record| record.id);
                let ours =
                    SpaceRecord { id, node: self.me, is_declared: true, is_new: true, run: None };
                self.write_key(Key::Space(key), Some(records::write(&ours)));
            }
        }
    }

    fn fill(&mut self, core: &mut Core, key: &SpaceKey) {
        let Some(record) = self.spaces.records.get(key).filter(|record| record.node == self.me)
        else {
            return;
        };
        let space = SpaceId(record.id);
        let mut declared = core.declared_spaces.iter();
        let Some((name, fill)) =
            declared.find(|(name, _)| *key == SpaceKey::Name(name.clone())).cloned()
        else {
            return;
        };
        if self.spaces.hosted.contains_key(&space) {
            return;
        }
        let label = SpaceLabel { id: space.0, name, is_instance: false };
        core.world.adopt_space(&label, &SpaceContents::default());
        self.spaces.shell_keys.remove(&space);
        self.spaces
            .hosted
            .insert(space, Hosted { is_placed: true, ..Hosted::new(&label, None, core.now()) });
        if let Err(undone) = core.world.turn(|world| fill(world, space)) {
            let error = NodeError::from(undone).about(&format!("the space {:?}", label.name));
            match self.spaces.opening.take() {
                Some(reply) => _ = reply.send(Err(error)),
                None => tracing::error!(%error, "a space cannot be filled"),
            }
        }
    }

    pub(super) fn sweep_spaces(&mut self, core: &mut Core) {
        let now = core.now();
        self.spaces.hosted.retain(|space, hosted| {
            if space.serial().is_some()
                || core.world.member_count(*space) > 0
                || !core.world.contents_of(*space).is_empty()
            {
                hosted.used_at = now;
            }
            core.world.has_space_itself(*space) && now < hosted.used_at + EMPTY_PATIENCE
        });
        let listed = FxHashSet::from_iter(self.spaces.records.values().map(|record| record.id));
        for space in core.world.shells() {
            let is_listed = listed.contains(&space.0);
            if core.world.member_count(space) > 0 {
                self.send_members_after(core, space);
            } else if !self.spaces.shell_keys.contains_key(&space) && !is_listed {
                self.spaces.homes.remove(&space);
                core.world.destroy_shell(space);
            }
        }
    }

    /// Has those who are in the shell of a space move to where that is.
    pub(super) fn send_members_after(&mut self, core: &mut Core, space: SpaceId) {
        for entity in core.world.members(space) {
            self.check_whereabouts(core, entity);
        }
    }
}
