//! The server's side: entities, their behaviour, and what each client is told of them.
//!
//! A tick has three steps. [`calls`] runs what was queued. [`history`] encodes
//! each change once and gives it a version. [`view`] brings each client that is
//! near a change from the version that it has to the present one.

mod behaviour;
mod calls;
mod clients;
mod grid;
mod history;
mod lifecycle;
mod part;
mod settings;
mod update;
mod view;

use std::cell::RefCell;
use std::fmt;

use rustc_hash::FxHashMap;

use super::definition::{Node, Values};
use super::layout::Layout;
use super::pose::Ground;
use super::{ClientId, Definition, Entity, EntityId, HasPart, Ref, Schema, SpaceId, side};
use behaviour::{Maker, Runner};
pub use calls::{Clients, Handle, Undelivered};
use calls::{Outbox, Queued};
pub use clients::Refusal;
use grid::Grid;
use history::History;
use lifecycle::Change;
pub use part::{Part, edit};
pub use settings::{Settings, Stats};
use view::{Beacon, Round, Viewer};

/// An entity's place in [`World::records`]. It is used again after the tick in which the entity ends.
type Index = usize;

/// All the entities of one server process. See [the module](super) for an example.
pub struct World {
    schema: &'static Schema,
    settings: Settings,
    layouts: Vec<Layout>,
    /// By kind and side.
    makers: Vec<[Option<Maker>; 2]>,

    records: Vec<Option<Record>>,
    /// What views read of each record, kept apart so that it stays in the cache.
    beacons: Vec<Beacon>,
    is_owned: Vec<bool>,
    indices: FxHashMap<EntityId, Index>,
    last_id: EntityId,
    free: Vec<Index>,
    ended: Vec<Index>,
    /// Changes to entities whose own methods are running.
    postponed: Vec<(Index, Change)>,
    grid: Grid,

    /// Behind cells, so that a handle can be used while a part's properties are read.
    queue: RefCell<Vec<Queued>>,
    outbox: RefCell<Outbox>,

    /// The latest version. 0 stands for never.
    clock: u64,
    /// That of the last tick.
    served_at: u64,
    edited: Vec<Index>,
    viewers: FxHashMap<ClientId, Viewer>,
    awake: Vec<ClientId>,
    with_output: Vec<ClientId>,
    round: Round,
    running: usize,
    stats: Stats,
}

struct Record {
    id: EntityId,
    kind: usize,
    values: Box<dyn Values>,
    /// By node and side. One that is running is taken out.
    behaviours: Vec<[Option<Box<dyn Runner>>; 2]>,
    running: usize,
    is_ending: bool,
    has_ended: bool,
    owner: Option<ClientId>,
    history: History,
}

/// An entity or a component, and who made the call that it is handling.
#[derive(Clone, Copy)]
struct Place {
    index: Index,
    node: Node,
    caller: Option<ClientId>,
}

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new(schema: &'static Schema) -> Self {
        Self::with_settings(schema, Settings::default())
    }

    /// An empty world.
    pub fn with_settings(schema: &'static Schema, settings: Settings) -> Self {
        let settings = settings.sanitised();
        Self {
            schema,
            settings,
            layouts: Layout::all(schema),
            makers: schema.kinds.iter().map(|_| [None, None]).collect(),
            records: Vec::new(),
            beacons: Vec::new(),
            is_owned: Vec::new(),
            indices: FxHashMap::default(),
            last_id: EntityId(0),
            free: Vec::new(),
            ended: Vec::new(),
            postponed: Vec::new(),
            grid: Grid::new(settings.view_reach()),
            queue: RefCell::default(),
            outbox: RefCell::default(),
            clock: 0,
            served_at: 0,
            edited: Vec::new(),
            viewers: FxHashMap::default(),
            awake: Vec::new(),
            with_output: Vec::new(),
            round: Round::default(),
            running: 0,
            stats: Stats::default(),
        }
    }

    /// Runs the queued calls, then writes each client's updates for [`take_output`](Self::take_output).
    ///
    /// From inside a behaviour it does nothing.
    pub fn tick(&mut self) {
        if self.running > 0 {
            return;
        }
        self.run_queue();
        self.publish();
        self.serve_viewers();
        for index in self.ended.drain(..) {
            self.records[index] = None;
            self.free.push(index);
        }
    }

    /// The entity with this id, if it lives and is an `E`. An `EntityCall` or a `Mailbox` is an id too.
    pub fn find<E: Entity>(&self, id: impl Into<EntityId>) -> Option<Ref<E>> {
        let id = id.into();
        let entity = Ref::new(id, 0).at(self.index(id)?);
        self.get(entity).map(|_| entity)
    }

    /// All that it holds of an entity or a component, as a store saves it.
    pub fn get<E: Definition>(&self, entity: Ref<E>) -> Option<&E> {
        self.record(self.index_of(entity)?).values.typed(entity.node)
    }

    /// Every `E`.
    pub fn all<E: Entity>(&self) -> impl Iterator<Item = Ref<E>> {
        let records = self.records.iter().flatten().filter(|record| record.kind == E::KIND);
        records.filter_map(|record| self.find(record.id))
    }

    /// The entities within `radius` of `position`, over the ground and in no order.
    pub fn near(&self, space: SpaceId, position: [f32; 3], radius: f32) -> Vec<EntityId> {
        let found = self.grid.within(space, Ground::under(position), radius);
        found.into_iter().map(|index| self.record(index).id).collect()
    }

    /// Its base part, to be read and changed.
    pub fn base<E: HasPart<side::Base>>(&mut self, entity: Ref<E>) -> Option<E::Part<'_>> {
        self.part(entity)
    }

    /// Its cell part, likewise. The properties are there even while it is in no space.
    pub fn cell<E: HasPart<side::Cell>>(&mut self, entity: Ref<E>) -> Option<E::Part<'_>> {
        self.part(entity)
    }

    /// The space that it is in.
    pub fn space_of(&self, id: impl Into<EntityId>) -> Option<SpaceId> {
        self.beacons[self.index(id.into())?].space
    }

    /// What has been refused and dropped so far.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    fn part<E: HasPart<S>, S: side::Server>(&mut self, entity: Ref<E>) -> Option<E::Part<'_>> {
        self.get(entity)?;
        let place = Place { index: self.index_of(entity)?, node: entity.node, caller: None };
        Some(E::wrap(Part::new(self, place)))
    }

    fn index(&self, id: EntityId) -> Option<Index> {
        self.indices.get(&id).copied()
    }

    fn index_of<E>(&self, Ref { id, hint, .. }: Ref<E>) -> Option<Index> {
        match self.records.get(hint as Index) {
            Some(Some(record)) if record.id == id && !record.has_ended => Some(hint as Index),
            _ => self.index(id),
        }
    }

    #[inline]
    fn record(&self, index: Index) -> &Record {
        self.records[index].as_ref().expect(GONE)
    }

    #[inline]
    fn record_mut(&mut self, index: Index) -> &mut Record {
        self.records[index].as_mut().expect(GONE)
    }
}

const GONE: &str = "a part was kept beyond the tick in which its entity ended";

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "World of {} entities and {} clients", self.indices.len(), self.viewers.len())
    }
}
