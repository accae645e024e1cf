//! The stored entities that the node holds. The world carries this as its host, so rules can ask it.

use std::any::Any;
use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::counts::Counts;
use super::error::{NodeError, Result};
use super::job::RowKey;
use super::ledger::Ledger;
use super::mirror::Mirror;
use super::note::{Note, StoredSpace};
use super::transits::Transits;
use crate::entity::values::Values;
use crate::entity::world::Host;
use crate::entity::{Changes, EntityId, StoredTimer, World};
use crate::store::hosting::{HeldRow, Table, UniqueKey};
use crate::store::{RowId, Store, Transaction};

/// The low bits of a unique id count, and the others are the number of the node's start.
const COUNT_BITS: u32 = 40;

/// Room in a note for the name of any space.
const SPACE_BYTES: usize = 4096;

/// Puts an entity into a space.
pub(crate) type Place = Arc<dyn Fn(&mut World, EntityId) + Send + Sync>;

pub(super) const NO_NODE: &str = "this world is not run by a `Node`";

pub(crate) struct Registry {
    /// By kind. A component has none.
    tables: Vec<Option<Table>>,
    pub residents: FxHashMap<RowKey, Resident>,
    rows: FxHashMap<EntityId, RowKey>,
    pub in_transit: Transits,
    /// Who has each unique value now, which the database may not know yet.
    holders: HashMap<UniqueKey, RowKey>,
    /// How many calls to each row have been asked for, and not yet made.
    pub waiting_calls: Counts<RowKey>,
    pub ledger: Ledger,
    pub mirror: Mirror,
    last_tenure: u64,
    /// The value that an entity may take in the open turn, as it has been reserved.
    pub permit: Option<(EntityId, Option<UniqueKey>)>,
    /// By kind. One that a rule has deleted has no row until the next start.
    pub singletons: FxHashMap<usize, Option<RowId>>,
    /// By kind, their ids on whichever node of a cluster has them.
    pub singleton_entities: FxHashMap<usize, EntityId>,
    pub places: FxHashMap<usize, Place>,

    /// The creations, deletions and last states that wait for the next checkpoint.
    transaction: Transaction,
    /// The number of that checkpoint, and the rows that are no longer held once it has landed.
    next_checkpoint: u64,
    leaving: Vec<RowKey>,
    /// For the encoding of each column that is saved.
    scratch: Vec<u8>,

    /// How many times a node has started on this database, this one included.
    start: i64,
    last_count: u64,
    /// The start that instances date from: this one, or that of a cluster's first node.
    pub era: i64,
}

/// A row that the node holds.
pub(crate) struct Resident {
    pub row: HeldRow,
    pub presence: Presence,
    pub note: Note,
    /// One for each of its table's unique properties. One that is unset has none.
    keys: Vec<Option<UniqueKey>>,
    /// In the game's time.
    pub used_at: Duration,
    pub is_kept_live: bool,
    /// It differs each time that the row's entity starts, so that a read from an earlier time is known.
    pub tenure: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Live(EntityId),
    /// Its last state is in the checkpoint of this number.
    PutAway(u64),
    Deleted(u64),
}

/// What a checkpoint writes, and what follows once it has landed.
pub(crate) struct Checkpoint {
    pub transaction: Transaction,
    pub departures: Departures,
}

pub(crate) struct Departures {
    checkpoint: u64,
    rows: Vec<RowKey>,
}

impl Registry {
    pub fn new(world: &World, store: &Store, start: i64) -> Result<Self> {
        if start >> (63 - COUNT_BITS) != 0 {
            let fault = format!("this is start {start} on the database, and its ids would repeat");
            return Err(NodeError::faulty(fault));
        }
        let mut tables = Vec::new();
        for entity_type in &world.model().types {
            let table =
                if entity_type.is_component { None } else { Some(store.table(entity_type)?) };
            tables.push(table);
        }
        Ok(Self {
            tables,
            residents: FxHashMap::default(),
            rows: FxHashMap::default(),
            in_transit: Transits::default(),
            holders: HashMap::new(),
            waiting_calls: Counts::default(),
            ledger: Ledger::default(),
            mirror: Mirror::default(),
            last_tenure: 0,
            permit: None,
            singletons: FxHashMap::default(),
            singleton_entities: FxHashMap::default(),
            places: FxHashMap::default(),
            transaction: store.transaction(),
            next_checkpoint: 1,
            leaving: Vec::new(),
            scratch: Vec::new(),
            start,
            last_count: 0,
            era: start,
        })
    }

    /// The registry of the node that runs `world`, if one does.
    pub fn find(world: &World) -> Option<&Self> {
        (world.host()? as &dyn Any).downcast_ref()
    }

    pub fn of(world: &World) -> &Self {
        Self::find(world).expect(NO_NODE)
    }

    pub fn of_mut(world: &mut World) -> &mut Self {
        world.host_mut().and_then(|host| (host as &mut dyn Any).downcast_mut()).expect(NO_NODE)
    }

    /// Lets `work` have the registry and the rest of the world at once. It must run no rule.
    pub fn beside<T>(world: &mut World, work: impl FnOnce(&mut Self, &mut World) -> T) -> T {
        world
            .lend_host(|host, world| {
                work((host as &mut dyn Any).downcast_mut().expect(NO_NODE), world)
            })
            .expect(NO_NODE)
    }

    pub fn table(&self, kind: usize) -> &Table {
        self.tables[kind].as_ref().expect("only an entity is stored")
    }

    #[cfg(feature = "cluster")]
    pub fn start(&self) -> i64 {
        self.start
    }

    pub fn unique_id(&mut self) -> u64 {
        self.last_count += 1;
        assert!(self.last_count >> COUNT_BITS == 0, "this run of the node has used up its ids");
        self.start.cast_unsigned() << COUNT_BITS | self.last_count
    }

    pub fn row_of(&self, entity: EntityId) -> Option<RowKey> {
        self.rows.get(&entity).copied()
    }

    pub fn resident_of(&mut self, entity: EntityId) -> Option<&mut Resident> {
        self.residents.get_mut(self.rows.get(&entity)?)
    }

    pub fn live(&self, row: RowKey) -> Option<EntityId> {
        match self.residents.get(&row)?.presence {
            Presence::Live(entity) => Some(entity),
            Presence::PutAway(_) | Presence::Deleted(_) => None,
        }
    }

    /// The live entity of `row`, unless a call to it would pass one that waits.
    pub fn callable(&self, row: RowKey) -> Option<EntityId> {
        self.live(row).filter(|_| !self.waiting_calls.has_any(row))
    }

    pub fn has_waiting_calls(&self) -> bool {
        !self.waiting_calls.is_empty()
    }

    pub fn singleton(&self, kind: usize) -> Option<RowId> {
        *self.singletons.get(&kind)?
    }

    pub fn holder(&self, key: &UniqueKey) -> Option<RowKey> {
        self.holders.get(key).copied()
    }

    /// Makes `entity`, which is about to start, the live one of `key`.
    pub fn admit(
        &mut self,
        key: RowKey,
        row: HeldRow,
        note: Note,
        entity: EntityId,
        now: Duration,
    ) {
        let presence = Presence::Live(entity);
        let resident = Resident {
            row,
            presence,
            note,
            keys: Vec::new(),
            used_at: now,
            is_kept_live: false,
            tenure: 0,
        };
        self.residents.insert(key, resident);
        self.renew_tenure(key);
        self.rows.insert(entity, key);
    }

    /// Makes `entity` the live one of a row that was put away, and returns how that was.
    pub fn readmit(&mut self, key: RowKey, entity: EntityId) -> Presence {
        self.rows.insert(entity, key);
        self.renew_tenure(key);
        let resident = self.residents.get_mut(&key).expect("it was just found");
        mem::replace(&mut resident.presence, Presence::Live(entity))
    }

    /// Makes void each read of the row's stored calls that is under way.
    fn renew_tenure(&mut self, key: RowKey) {
        self.last_tenure += 1;
        if let Some(resident) = self.residents.get_mut(&key) {
            resident.tenure = self.last_tenure;
        }
    }

    /// For an entity whose start was undone. Its row goes back to being `earlier`, or is let go.
    pub fn withdraw(&mut self, entity: EntityId, earlier: Option<Presence>) {
        let Some(key) = self.rows.remove(&entity) else { return };
        match (earlier, self.residents.get_mut(&key)) {
            (Some(presence), Some(resident)) => resident.presence = presence,
            _ => self.release(key),
        }
    }

    /// Adds the creation of the row `key`, whose entity may have ended already, to the next checkpoint.
    pub fn create_row(&mut self, key: RowKey) {
        if let Some(resident) = self.residents.get(&key) {
            self.transaction.create_held(&resident.row);
            if let Presence::Deleted(_) = resident.presence {
                self.transaction.delete_held(&resident.row);
            }
        }
    }

    /// Reads the unique values of the row `key` anew.
    pub fn update_keys(&mut self, key: RowKey, values: &dyn Values) {
        let keys = self.table(key.kind).unique_keys(values);
        self.replace_keys(key, keys);
    }

    fn replace_keys(&mut self, key: RowKey, keys: Vec<Option<UniqueKey>>) {
        let Some(resident) = self.residents.get_mut(&key) else { return };
        for old in mem::replace(&mut resident.keys, keys).into_iter().flatten() {
            // Rows that an older release made may share a default.
            if self.holders.get(&old) == Some(&key) {
                self.holders.remove(&old);
            }
        }
        for new in resident.keys.iter().flatten() {
            self.holders.insert(new.clone(), key);
        }
    }

    fn put_away(&mut self, key: RowKey, last_values: &dyn Values) {
        self.update_keys(key, last_values);
        if let Some(resident) = self.residents.get_mut(&key) {
            resident.presence = Presence::PutAway(self.next_checkpoint);
            resident.is_kept_live = false;
        }
    }

    fn delete(&mut self, key: RowKey) {
        self.replace_keys(key, Vec::new());
        if let Some(resident) = self.residents.get_mut(&key) {
            resident.presence = Presence::Deleted(self.next_checkpoint);
            self.transaction.delete_held(&resident.row);
        }
        if let Some(singleton) = self.singletons.get_mut(&key.kind) {
            singleton.take_if(|id| *id == key.id);
        }
    }

    /// Ends a reservation among the nodes of a cluster, with the checkpoint that stores the value.
    pub fn release_key(&mut self, key: &UniqueKey) {
        self.transaction.release_key(key);
    }

    /// Adds all of a live entity to the next checkpoint, and lets go of its row for another node.
    #[cfg(feature = "cluster")]
    pub fn give_up(&mut self, world: &mut World, entity: EntityId) -> Option<(RowKey, Resident)> {
        world.show_all_of(entity, |last| self.save(last));
        let key = self.rows.remove(&entity)?;
        self.replace_keys(key, Vec::new());
        self.in_transit.begin(key, entity);
        Some((key, self.residents.remove(&key)?))
    }

    /// Takes all that has changed since the last time.
    pub fn checkpoint(&mut self, world: &mut World, store: &Store) -> Checkpoint {
        world.take_changes(|changes| self.save(&changes));
        for key in self.ledger.write_to(&mut self.transaction) {
            // Only a write of a row keeps out its earlier owner.
            if let Some(resident) = self.residents.get(&key)
                && !matches!(resident.presence, Presence::Deleted(_))
            {
                self.transaction.save_held(&resident.row);
            }
        }
        let departures =
            Departures { checkpoint: self.next_checkpoint, rows: mem::take(&mut self.leaving) };
        self.next_checkpoint += 1;
        Checkpoint {
            transaction: mem::replace(&mut self.transaction, store.transaction()),
            departures,
        }
    }

    /// Lets go of the rows whose last states have landed.
    pub fn depart(&mut self, departures: Departures) {
        for key in departures.rows {
            let presence = self.residents.get(&key).map(|resident| resident.presence);
            if let Some(Presence::PutAway(number) | Presence::Deleted(number)) = presence
                && number <= departures.checkpoint
            {
                self.release(key);
            }
        }
    }

    fn release(&mut self, key: RowKey) {
        self.replace_keys(key, Vec::new());
        self.residents.remove(&key);
    }

    fn save(&mut self, changes: &Changes<'_>) {
        let era = self.era;
        let Some(key) = self.rows.get(&changes.id()) else { return };
        let Some(resident) = self.residents.get_mut(key) else { return };
        let mut has_new_note = false;
        if changes.pose().is_some()
            && let Some(space) = changes.last_space
        {
            let space = Some(StoredSpace::of(space, era));
            has_new_note = resident.note.space != space;
            resident.note.space = space;
        }
        if let Some(timers) = changes.stored_timers() {
            has_new_note |= resident.note.timers != timers;
            resident.note.timers = timers;
        }
        if has_new_note {
            resident.row.set_note(&resident.note.to_text());
        }
        if resident.row.take_changes(changes, &mut self.scratch) || has_new_note {
            self.transaction.save_held(&resident.row);
        }
    }
}

impl Host for Registry {
    fn check(
        &mut self,
        entity: EntityId,
        values: &dyn Values,
        position: usize,
    ) -> std::result::Result<bool, String> {
        let Some(key) = self.rows.get(&entity) else { return Ok(false) };
        let Some(resident) = self.residents.get_mut(key) else { return Ok(false) };
        let Some(table) = self.tables[key.kind].as_ref().filter(|table| table.stores(position))
        else {
            return Ok(false);
        };
        resident.row.check(values, position).map_err(|error| error.to_string())?;
        if let Some(place) = table.unique_place(position) {
            let value = table.unique_key(position, values);
            let is_reserved =
                self.permit.as_ref().is_some_and(|(id, key)| *id == entity && *key == value);
            if value != resident.keys[place] && !is_reserved {
                let name = table.property_path(position);
                return Err(format!("`{name}` is unique, so only `set_unique` can change it"));
            }
        }
        Ok(true)
    }

    fn check_timers(
        &self,
        entity: EntityId,
        timers: Vec<StoredTimer>,
    ) -> std::result::Result<(), String> {
        let Some(key) = self.rows.get(&entity) else { return Ok(()) };
        let mut note = self.residents[key].note.clone();
        note.timers = timers;
        let size = note.to_text().len() + SPACE_BYTES;
        let limit = self.table(key.kind).max_note_bytes();
        if size > limit {
            return Err(format!("the stored timers of one entity take {limit} bytes, not {size}"));
        }
        Ok(())
    }

    fn stores(&self, entity: EntityId) -> bool {
        self.rows.contains_key(&entity)
    }

    fn ended(&mut self, last: &Changes<'_>, is_deleted: bool) {
        self.save(last);
        let Some(key) = self.rows.remove(&last.id()) else { return };
        if is_deleted {
            self.delete(key);
        } else {
            self.put_away(key, last.values);
        }
        self.leaving.push(key);
    }
}
