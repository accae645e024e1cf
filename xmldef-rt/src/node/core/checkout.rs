//! Finding the one live copy of a stored entity, loading it if there is none, and putting it away.

use std::collections::HashMap;
use std::mem;

use super::Core;
use super::errands::{Borrowing, Errand};
use crate::entity::{EntityId, EntityValues, World};
use crate::node::error::{NodeError, NodeErrorKind, Result};
use crate::node::job::{Assignment, Job, RowCall, RowKey, Target};
use crate::node::note::Note;
use crate::node::registry::{Presence, Registry};
use crate::store::Store;
use crate::store::hosting::{Claimed, HeldRow, Ownership, UniqueKey};

#[derive(Default)]
pub(super) struct Loads {
    /// What waits for each row that is being loaded, in order.
    waiting: HashMap<RowKey, Vec<Waiting>>,
    /// The rows that calls still wait for, though the database was away.
    to_retry: Vec<RowKey>,
    /// Whether the last load has found the database away.
    is_failing: bool,
}

pub(super) struct Waiting {
    pub job: Job,
    /// The value by which the row was found. It may have lost that since.
    key: Option<UniqueKey>,
}

impl Loads {
    pub fn is_failing(&self) -> bool {
        self.is_failing
    }

    #[cfg(feature = "cluster")]
    pub fn is_loading(&self, row: RowKey) -> bool {
        self.waiting.contains_key(&row)
    }
}

impl Core {
    pub fn checkout(&mut self, target: Target, job: Job) {
        match target {
            Target::Row(row) => self.checkout_row(row, Waiting { job, key: None }),
            Target::Key { kind, key } => self.checkout_key(kind, key, job),
        }
    }

    fn checkout_key(&mut self, kind: usize, value: Assignment, job: Job) {
        let table = self.registry().table(kind).clone();
        let key = match table.key_of(value.position, &value.bytes) {
            Ok(Some(key)) => key,
            Ok(None) => return self.fail_job(job, self.no_entity_has(kind)),
            Err(error) => return self.fail_job(job, NodeError::invalid(error)),
        };
        if let Some(row) = self.registry().holder(&key) {
            return self.checkout_row(row, Waiting { job, key: Some(key) });
        }
        if let Some(later) = self.reservations.waiting_for(&key) {
            return later.push(Box::new(move |core| core.checkout_key(kind, value, job)));
        }
        let search = |store: &Store| store.search(&table, value.position, &value.bytes);
        self.database.read(search, move |core, found| match found {
            Ok(Some(id)) => core.checkout_row(RowKey { kind, id }, Waiting { job, key: Some(key) }),
            Ok(None) => core.fail_job(job, core.no_entity_has(kind)),
            Err(error) => core.fail_job(job, error),
        });
    }

    pub(super) fn checkout_row(&mut self, row: RowKey, waiting: Waiting) {
        if let Some(earlier) = self.loads.waiting.get_mut(&row) {
            return earlier.push(waiting);
        }
        if let Some(entity) = self.registry().in_transit.entity(row) {
            return self.reach_elsewhere(row, entity, vec![waiting]);
        }
        self.checkout_resident(row, waiting);
    }

    pub(super) fn checkout_resident(&mut self, row: RowKey, waiting: Waiting) {
        let Some(resident) = self.registry().residents.get(&row) else {
            self.loads.waiting.entry(row).or_default().push(waiting);
            return self.load(row, None);
        };
        let presence = resident.presence;
        if waiting.key.is_some_and(|key| self.registry().holder(&key) != Some(row)) {
            return self.fail_job(waiting.job, self.no_entity_has(row.kind));
        }
        let found = match presence {
            Presence::Live(entity) => Ok(entity),
            Presence::PutAway(_) => self.bring_back(row),
            Presence::Deleted(_) => Err(NodeError::not_found(self.describe(row))),
        };
        self.touch(row);
        self.run(waiting.job, found);
    }

    /// Loads a row for those who wait for it. In a cluster, a row of another node needs a `permit`.
    pub fn load(&mut self, row: RowKey, permit: Option<Ownership>) {
        // Its entity has come here by a move meanwhile, or is on its way.
        if self.registry().residents.contains_key(&row)
            || self.registry().in_transit.entity(row).is_some()
        {
            for waiting in self.loads.waiting.remove(&row).unwrap_or_default() {
                self.checkout_row(row, waiting);
            }
            return;
        }
        let table = self.registry().table(row.kind).clone();
        let defaults = self.default_values(row.kind);
        if self.is_clustered {
            return self.database.read(
                |store| store.claim_held(&table, row.id, permit, defaults),
                move |core, claimed| match claimed {
                    Ok(Claimed::Held(held, values)) => {
                        core.take_loaded(row, Ok(Some((held, values))))
                    }
                    Ok(Claimed::Missing) => core.take_loaded(row, Ok(None)),
                    Ok(Claimed::Theirs(ownership)) => {
                        core.errands.push(Errand::FindHolder(row, ownership))
                    }
                    Err(error) => core.take_loaded(row, Err(error)),
                },
            );
        }
        // A server that is started twice fails only when it listens, and must not fence the first.
        let claims = !self.is_starting;
        self.database.read(
            |store| store.load_held(&table, row.id, claims, defaults),
            move |core, loaded| core.take_loaded(row, loaded),
        );
    }

    fn take_loaded(&mut self, row: RowKey, loaded: Result<Option<(HeldRow, EntityValues)>>) {
        let loaded =
            loaded.and_then(|found| found.ok_or_else(|| NodeError::not_found(self.describe(row))));
        let outcome = loaded.and_then(|(held, values)| self.start_loaded(row, held, values));
        // Whoever has waited must see a ban that has run out as over.
        if let Ok(entity) = outcome
            && !self.is_starting
        {
            self.world.run_overdue_timers(entity);
        }
        self.end_load(row, outcome);
    }

    /// Tells those who wait for a row that its entity is live on another node.
    #[cfg(feature = "cluster")]
    pub fn found_elsewhere(&mut self, row: RowKey, entity: EntityId) {
        let waiting = self.loads.waiting.remove(&row).unwrap_or_default();
        self.reach_elsewhere(row, entity, waiting);
    }

    fn reach_elsewhere(&mut self, row: RowKey, entity: EntityId, waiting: Vec<Waiting>) {
        let mut closures = Vec::new();
        for waiting in waiting {
            match waiting.job {
                Job::Call(..) | Job::Locate(_) => _ = self.run(waiting.job, Ok(entity)),
                Job::Rule(_) | Job::RuleOf(..) | Job::Handler(..) => closures.push(waiting),
            }
        }
        if !closures.is_empty() {
            self.errands.push(Errand::Borrow(Borrowing {
                entity,
                row: Some(row),
                waiting: closures,
            }));
        }
    }

    /// Runs `job` on an entity that is on another node.
    pub fn borrow(&mut self, entity: EntityId, job: Job) {
        let waiting = vec![Waiting { job, key: None }];
        self.errands.push(Errand::Borrow(Borrowing { entity, row: None, waiting }));
    }

    fn end_load(&mut self, row: RowKey, outcome: Result<EntityId>) {
        self.loads.is_failing =
            outcome.as_ref().is_err_and(|error| error.kind() == NodeErrorKind::Unavailable);
        let mut calls = Vec::new();
        for waiting in self.loads.waiting.remove(&row).unwrap_or_default() {
            match &outcome {
                Ok(_) => self.checkout_row(row, waiting),
                // Its sender has paid already, so it must be made.
                Err(_) if self.loads.is_failing && matches!(waiting.job, Job::Call(..)) => {
                    calls.push(waiting);
                }
                Err(error) => self.fail_job(waiting.job, error.clone()),
            }
        }
        if !calls.is_empty() {
            self.loads.waiting.insert(row, calls);
            self.loads.to_retry.push(row);
        }
        if !self.registry().has_waiting_calls() {
            self.checkpoint_if_put_off();
        }
    }

    pub fn retry_loads(&mut self) {
        for row in mem::take(&mut self.loads.to_retry) {
            self.load(row, None);
        }
    }

    fn start_loaded(
        &mut self,
        row: RowKey,
        held: HeldRow,
        values: EntityValues,
    ) -> Result<EntityId> {
        let note = self.note_of(row, &held)?;
        let now = self.game_time;
        self.start_entity(row, values, |registry, entity| {
            registry.admit(row, held, note, entity, now);
            None
        })
    }

    pub(super) fn note_of(&self, row: RowKey, held: &HeldRow) -> Result<Note> {
        Note::parse(&held.note()).map_err(|error| {
            let row = self.describe(row);
            NodeError::faulty(format_args!("{row} has a bad value in `_node`: {error}"))
        })
    }

    /// Starts an entity again whose last state has not landed yet.
    fn bring_back(&mut self, row: RowKey) -> Result<EntityId> {
        let mut values = self.default_values(row.kind);
        self.registry().residents[&row].row.read_into(&mut values)?;
        self.start_entity(row, values, |registry, entity| Some(registry.readmit(row, entity)))
    }

    /// Starts the entity of `row` in a turn of its own. `admit` says how the row was held before.
    fn start_entity(
        &mut self,
        row: RowKey,
        values: EntityValues,
        admit: impl FnOnce(&mut Registry, EntityId) -> Option<Presence>,
    ) -> Result<EntityId> {
        self.expect_calls(row);
        let mut admitted = None;
        let turn = self.world.turn(|world| {
            world.spawn_stored(values, |world, entity| {
                admitted = Some((entity, admit(Registry::of_mut(world), entity)));
                take_over_row(world, row, entity);
            })
        });
        let entity = turn.inspect_err(|_| {
            if let Some((entity, earlier)) = admitted {
                self.registry_mut().withdraw(entity, earlier);
            }
        })?;
        if self.world.type_of(entity).is_none() {
            let reason = format!("the entity of {} ended as it was loaded", self.describe(row));
            return Err(NodeError::new(NodeErrorKind::Undone, reason));
        }
        Ok(entity)
    }

    pub(super) fn deliver_row_call(&mut self, call: RowCall, found: Result<EntityId>) {
        if let Err(error) = &found {
            if error.kind() == NodeErrorKind::NotFound {
                tracing::info!(%error, "a call to a row is undelivered");
            } else {
                tracing::error!(%error, "a call to a row is undelivered");
            }
        }
        call(&self.world, found.ok());
        self.world.run_waiting_calls();
    }

    pub(super) fn touch(&mut self, row: RowKey) {
        let now = self.game_time;
        if let Some(resident) = self.registry_mut().residents.get_mut(&row) {
            resident.used_at = now;
        }
    }

    pub(super) fn put_away_idle(&mut self) {
        let registry = self.registry();
        let mut idle = Vec::new();
        for (row, resident) in &registry.residents {
            if let Presence::Live(entity) = resident.presence
                && self.game_time.saturating_sub(resident.used_at) >= self.settings.idle
                && !self.is_needed(*row, entity)
            {
                idle.push(entity);
            }
        }
        idle.sort_unstable();
        for entity in idle {
            self.put_away(entity);
        }
        // In a cluster, only one node keeps them.
        if !self.is_clustered {
            self.restore_singletons();
        }
    }

    /// Whether the live `entity` of `row` must stay, however idle it is.
    pub(super) fn is_needed(&self, row: RowKey, entity: EntityId) -> bool {
        let is_kept_live = self.registry().residents[&row].is_kept_live;
        is_kept_live || self.is_singleton(row) || self.sessions.holds(row, entity)
    }

    /// Puts every stored entity away. Singletons go last, as the others' hooks may need them.
    pub fn put_away_all(&mut self) {
        let registry = self.registry();
        let live = registry
            .residents
            .keys()
            .filter_map(|row| Some((self.is_singleton(*row), registry.live(*row)?)));
        let mut live = Vec::from_iter(live);
        live.sort_unstable();
        for (_, entity) in live {
            self.put_away(entity);
        }
    }

    /// Outside any turn, so that no failing hook can keep the entity.
    pub(super) fn put_away(&mut self, entity: EntityId) {
        self.world.destroy(entity);
    }

    fn is_singleton(&self, row: RowKey) -> bool {
        self.registry().singleton(row.kind) == Some(row.id)
    }

    /// Loads each singleton again that a rule has destroyed.
    fn restore_singletons(&mut self) {
        let mut missing = Vec::new();
        for (&kind, id) in &self.registry().singletons {
            let row = id.map(|id| RowKey { kind, id });
            missing.extend(row.filter(|row| self.registry().live(*row).is_none()));
        }
        for row in missing {
            self.checkout(Target::Row(row), Job::Locate(Box::new(drop)));
        }
    }

    pub(super) fn fail_job(&mut self, job: Job, error: NodeError) {
        self.run(job, Err(error));
    }

    fn no_entity_has(&self, kind: usize) -> NodeError {
        let name = self.world.model().types[kind].name();
        NodeError::not_found(format_args!("{name} with that key"))
    }

    pub fn default_values(&self, kind: usize) -> EntityValues {
        let model = self.world.model().clone();
        EntityValues { values: model.new_values(kind), model, kind }
    }
}

/// Gives an entity that is about to start what its row has beside its properties.
pub(super) fn take_over_row(world: &mut World, row: RowKey, entity: EntityId) {
    let timers = Registry::beside(world, |registry, world| {
        if let Some(values) = world.values_of(entity) {
            registry.update_keys(row, values);
        }
        registry.residents[&row].note.timers.clone()
    });
    world.restore_timers(entity, &timers);
}
