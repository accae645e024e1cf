//! Taking unique values and row ids before a turn uses them, so that no checkpoint can be refused.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;

use super::checkout::take_over_row;
use super::errands::Errand;
use super::{Core, Step};
use crate::entity::{EntityId, EntityValues};
use crate::node::error::{NodeError, NodeErrorKind, Result};
use crate::node::job::{Assignment, Job, RowKey};
use crate::node::note::Note;
use crate::node::registry::Registry;
use crate::store::hosting::UniqueKey;
use crate::store::{RowId, Store};

/// A table's first block has one id, so that a small game's rows are numbered in order. Each later
/// block is twice as large, up to this.
const MAX_ID_BLOCK: usize = 256;

type Then<T> = Box<dyn FnOnce(&mut Core, Result<T>) + Send>;

#[derive(Default)]
pub(super) struct Reservations {
    /// Each value that someone is taking, with what must wait until that is over.
    keys: HashMap<UniqueKey, Vec<Step>>,
    /// In a cluster, those among them that are reserved in the database too.
    stored_keys: HashSet<UniqueKey>,
    /// By kind.
    row_ids: HashMap<usize, RowIds>,
    /// The changes that wait for each lent entity to come back.
    after_loans: HashMap<EntityId, Vec<Step>>,
}

#[derive(Default)]
struct RowIds {
    free: VecDeque<RowId>,
    waiting: Vec<Then<RowId>>,
    last_block: usize,
}

/// A value that is wanted for a unique property of an entity of this `kind`.
struct Wish {
    kind: usize,
    value: Assignment,
    key: UniqueKey,
}

impl Reservations {
    pub fn waiting_for(&mut self, key: &UniqueKey) -> Option<&mut Vec<Step>> {
        self.keys.get_mut(key)
    }
}

impl Core {
    pub(super) fn create(&mut self, values: EntityValues, job: Job) {
        let wishes = match self.check_new(&values) {
            Ok(wishes) => wishes,
            Err(error) => return self.fail_job(job, error),
        };
        let kind = values.kind;
        self.reserve(wishes, move |core, keys, outcome| {
            if let Err(error) = outcome {
                core.fail_job(job, error);
                return core.release(keys);
            }
            let start = move |core: &mut Self, id: Result<RowId>| {
                core.when_not_lent(Vec::from_iter(job.asker()), move |core| {
                    match id {
                        Ok(id) => core.start_new(RowKey { kind, id }, values, job),
                        Err(error) => core.fail_job(job, error),
                    }
                    core.release(keys);
                });
            };
            core.take_row_id(kind, Box::new(start));
        });
    }

    /// Runs `step` once none of these is lent, as a turn that writes to a lent entity is undone.
    fn when_not_lent(
        &mut self,
        entities: Vec<EntityId>,
        step: impl FnOnce(&mut Self) + Send + 'static,
    ) {
        let Some(&lent) = entities.iter().find(|entity| self.world.is_lent(**entity)) else {
            return step(self);
        };
        let waiting = self.reservations.after_loans.entry(lent).or_default();
        waiting.push(Box::new(|core| core.when_not_lent(entities, step)));
    }

    /// Runs the callbacks and the changes that have waited for a loan to end.
    #[cfg(feature = "cluster")]
    pub fn run_after_loan(&mut self, entity: EntityId) {
        self.world.run_after_loan(entity);
        for step in self.reservations.after_loans.remove(&entity).unwrap_or_default() {
            step(self);
        }
    }

    /// Checks the values of a new entity, and returns the unique ones.
    fn check_new(&self, values: &EntityValues) -> Result<Vec<Wish>> {
        // A second row would keep the node from starting again.
        if self.registry().singletons.contains_key(&values.kind) {
            let name = values.entity_type().name();
            return Err(NodeError::invalid(format_args!("`{name}` is a singleton")));
        }
        let table = self.registry().table(values.kind);
        let defaults = self.default_values(values.kind);
        let mut wishes = Vec::new();
        for (position, property) in values.entity_type().properties.iter().enumerate() {
            let bytes = values.get(position).map_err(NodeError::invalid)?;
            if property.has_rules
                && defaults.get(position).is_ok_and(|default| default != bytes)
                && let Some(holder) = values.values.holder(property.address.holder)
            {
                holder.check(property.address.position).map_err(NodeError::invalid)?;
            }
            if table.unique_place(position).is_some()
                && let Some(key) = table.key_of(position, &bytes)?
            {
                wishes.push(Wish { kind: values.kind, value: Assignment { position, bytes }, key });
            }
        }
        table.check_row(&*values.values)?;
        Ok(wishes)
    }

    fn start_new(&mut self, row: RowKey, values: EntityValues, job: Job) {
        let table = self.registry().table(row.kind);
        let held = self.database.store().new_held(table, row.id, &*values.values);
        let now = self.game_time;
        let mut started = None;
        let is_kept = self.run_after(job, |world| {
            world.note_stored_write();
            Ok(world.spawn_stored(values, |world, entity| {
                Registry::of_mut(world).admit(row, held, Note::default(), entity, now);
                take_over_row(world, row, entity);
                started = Some(entity);
            }))
        });
        match started {
            Some(_) if is_kept => self.registry_mut().create_row(row),
            Some(entity) => self.registry_mut().withdraw(entity, None),
            None => {}
        }
    }

    pub(super) fn set_unique(&mut self, entity: EntityId, value: Assignment, job: Job) {
        self.when_not_lent(vec![entity], move |core| core.reserve_unique(entity, value, job));
    }

    fn reserve_unique(&mut self, entity: EntityId, value: Assignment, job: Job) {
        let Some(row) = self.registry().row_of(entity) else {
            return self.fail_job(job, no_stored_entity(entity));
        };
        let key = match self.registry().table(row.kind).key_of(value.position, &value.bytes) {
            Ok(key) => key,
            Err(error) => return self.fail_job(job, NodeError::invalid(error)),
        };
        // Its own value, in another letter case, needs no reservation. Nor does unsetting one.
        let wanted = key.clone().filter(|key| self.registry().holder(key) != Some(row));
        let wishes = wanted.map(|key| Wish { kind: row.kind, value: value.clone(), key });
        self.touch(row);
        self.reserve(Vec::from_iter(wishes), move |core, keys, outcome| {
            let mut needed = vec![entity];
            needed.extend(job.asker());
            core.when_not_lent(needed, move |core| {
                core.registry_mut().permit = outcome.is_ok().then_some((entity, key));
                core.run_after(job, |world| {
                    outcome?;
                    let mut live = world.untyped(entity).ok_or_else(|| no_stored_entity(entity))?;
                    live.set(value.position, &value.bytes).map_err(NodeError::invalid)?;
                    Ok(entity)
                });
                Registry::beside(&mut core.world, |registry, world| {
                    registry.permit = None;
                    if let Some(values) = world.values_of(entity) {
                        registry.update_keys(row, values);
                    }
                });
                core.release(keys);
            });
        });
    }

    /// Reserves all the values or none. `then` gets their keys, and must [release](Self::release) them.
    fn reserve(
        &mut self,
        wishes: Vec<Wish>,
        then: impl FnOnce(&mut Self, Vec<UniqueKey>, Result) + Send + 'static,
    ) {
        if let Some(wish) =
            wishes.iter().find(|wish| self.reservations.keys.contains_key(&wish.key))
        {
            let later = self.reservations.keys.entry(wish.key.clone()).or_default();
            return later.push(Box::new(|core| core.reserve(wishes, then)));
        }
        let keys = Vec::from_iter(wishes.iter().map(|wish| wish.key.clone()));
        for key in &keys {
            self.reservations.keys.insert(key.clone(), Vec::new());
        }
        // Each node takes them in the same order, so that no two wait for each other.
        let mut unreserved = Vec::new();
        if self.is_clustered {
            let mut ordered = Vec::from_iter(&wishes);
            ordered.sort_by_key(|wish| wish.value.position);
            unreserved.extend(ordered.into_iter().map(|wish| wish.key.clone()));
        }
        let check = |core: &mut Self, reserved: Result| match reserved {
            Ok(()) => {
                core.check_wishes(wishes, Box::new(|core, outcome| then(core, keys, outcome)))
            }
            Err(error) => then(core, keys, Err(error)),
        };
        self.reserve_in_database(unreserved, None, Box::new(check));
    }

    /// Keeps the other nodes of a cluster from these values, until a checkpoint has stored them.
    fn reserve_in_database(
        &mut self,
        mut keys: Vec<UniqueKey>,
        take_from: Option<i64>,
        then: Then<()>,
    ) {
        let Some(key) = keys.last().cloned() else { return then(self, Ok(())) };
        self.database.read(
            |store| store.reserve_key(&key, take_from),
            move |core, holder| match holder {
                Ok(None) => {
                    core.reservations.stored_keys.extend(keys.pop());
                    core.reserve_in_database(keys, None, then);
                }
                Ok(Some(holder)) => {
                    let retry = |core: &mut Self, dead| core.reserve_in_database(keys, dead, then);
                    core.errands.push(Errand::KeyReserved(holder, Box::new(retry)));
                }
                Err(error) => then(core, Err(error)),
            },
        );
    }

    /// Asks the database about one value after the other.
    fn check_wishes(&mut self, mut wishes: Vec<Wish>, then: Then<()>) {
        let Some(Wish { kind, value, key }) = wishes.pop() else { return then(self, Ok(())) };
        let table = self.registry().table(kind).clone();
        let reason =
            format!("another entity has that value of `{}`", table.property_path(value.position));
        let taken = NodeError::new(NodeErrorKind::Taken, reason);
        if self.registry().holder(&key).is_some() {
            return then(self, Err(taken));
        }
        let search = |store: &Store| store.search(&table, value.position, &value.bytes);
        self.database.read(search, move |core, found| {
            let registry = core.registry();
            // Of a row that the node holds, the database may still have a value that it has given up.
            let is_free = |id| registry.residents.contains_key(&RowKey { kind, id });
            match found {
                Ok(row) if row.is_none_or(is_free) && registry.holder(&key).is_none() => {
                    core.check_wishes(wishes, then);
                }
                Ok(_) => then(core, Err(taken)),
                Err(error) => then(core, Err(error)),
            }
        });
    }

    fn release(&mut self, keys: Vec<UniqueKey>) {
        let mut later = Vec::new();
        for key in keys {
            if self.reservations.stored_keys.remove(&key) {
                self.registry_mut().release_key(&key);
            }
            later.extend(self.reservations.keys.remove(&key).unwrap_or_default());
        }
        for step in later {
            step(self);
        }
    }

    fn take_row_id(&mut self, kind: usize, then: Then<RowId>) {
        let ids = self.reservations.row_ids.entry(kind).or_default();
        if let Some(id) = ids.free.pop_front() {
            return then(self, Ok(id));
        }
        ids.waiting.push(then);
        if ids.waiting.len() > 1 {
            return;
        }
        ids.last_block = (2 * ids.last_block).clamp(1, MAX_ID_BLOCK);
        let count = ids.last_block;
        let table = self.registry().table(kind).clone();
        self.database.read(
            |store| store.reserve_row_ids(&table, count),
            move |core, block| {
                let ids = core.reservations.row_ids.entry(kind).or_default();
                ids.free.extend(block.iter().flatten());
                for then in mem::take(&mut ids.waiting) {
                    match &block {
                        Ok(_) => core.take_row_id(kind, then),
                        Err(error) => then(core, Err(error.clone())),
                    }
                }
            },
        );
    }
}

fn no_stored_entity(entity: EntityId) -> NodeError {
    NodeError::not_found(format_args!("stored entity with the id {}", entity.0))
}
