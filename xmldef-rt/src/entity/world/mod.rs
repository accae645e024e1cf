//! The server's side: entities, their behaviour, and what each client is told of them.
//!
//! [`World`] is a front over four parts that do not know it: the entity [`table`], the [`mailbox`]
//! of calls, the [`spaces`] and the [`replicator`]. The other files are the front. Of them,
//! [`untyped`] is the core that works by position and bytes, and [`part`] its typed user. All the
//! game's code runs in a [`turn`], which the [`journal`] can undo.

mod directory;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod id_blocks;
mod mailbox;
mod numbered_ids;
mod settings;
mod tally;
mod timer_table;

mod table;

mod space_table;
mod spaces;
mod visibility_table;

mod trigger_table;

mod replicator;

#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod abroad;
#[cfg_attr(not(all(feature = "lua", feature = "node")), allow(dead_code))]
mod alarms;
mod behaviour;
mod calls;
mod changes;
mod clients;
mod clock;
mod delivery;
mod dispatch;
#[cfg_attr(not(feature = "node"), allow(dead_code))]
mod durable;
mod failed_call;
mod frozen;
mod frozen_hooks;
mod frozen_timers;
mod guard;
mod hook;
#[cfg_attr(not(feature = "node"), allow(dead_code))]
mod hosting;
mod instances;
mod journal;
mod lifecycle;
mod outcome;
mod part;
#[cfg_attr(not(all(feature = "lua", feature = "node")), allow(dead_code))]
mod promises;
mod rules;
#[cfg_attr(not(all(feature = "lua", feature = "node")), allow(dead_code))]
mod scripting;
#[cfg_attr(not(feature = "node"), allow(dead_code))]
mod senders;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod shells;
mod space_data;
mod space_error;
mod space_lifecycle;
#[cfg_attr(not(feature = "node"), allow(dead_code))]
mod stopwatch;
mod stored_timers;
mod ticking;
mod time_of_day;
mod timers;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod travel;
mod triggers;
mod turn;
mod untyped;
mod visibility;
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod waiting_methods;
#[cfg_attr(not(all(feature = "lua", feature = "node")), allow(dead_code))]
mod watches;

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definition::{Definition, Entity};
use super::ids::{AnyId, ClientId, EntityId, Ref, SpaceId};
use super::pose::Ground;
use super::schema::{EntityType, Model, Schema};
use super::side;
use abroad::Abroad;
#[cfg(feature = "node")]
pub(crate) use abroad::ForeignNews;
use alarms::Alarms;
use behaviour::Behaviours;
pub use behaviour::{DeclaredError, HasPart, UntypedBehaviour};
use calls::LocalCall;
pub use calls::{Audience, Clients, Handle};
pub use changes::Changes;
use clients::Link;
use clock::Clock;
#[cfg(feature = "tokio")]
pub(crate) use directory::{ClientCall, Directory};
use dispatch::Context;
#[cfg(any(feature = "lua", feature = "node"))]
pub(crate) use durable::Callee;
use durable::DurableCalls;
#[cfg(feature = "node")]
pub(crate) use durable::{CallHost, DurableCall, Failure, Fate, OutgoingCall, RowName};
pub use failed_call::FailedCall;
use failed_call::Hearing;
pub use guard::Refusal;
pub use hook::{Hook, SessionEvent};
use hosting::Hosting;
#[cfg(feature = "node")]
pub(crate) use hosting::{HeldAnswer, Host, HostNews, WaitTicket};
use journal::Journal;
use lifecycle::Change;
use mailbox::Mailbox;
pub use numbered_ids::{TimerId, TriggerId};
pub use outcome::{LocalAskError, MethodError, Outcome, Returned, Undelivered};
pub use part::{Part, edit};
#[cfg(feature = "lua")]
pub(crate) use promises::Promise;
use promises::Promises;
use replicator::Replicator;
#[cfg(feature = "tokio")]
pub(crate) use replicator::{Output, Pace, Sink, Standing};
use rules::UncheckedEdit;
#[cfg(feature = "lua")]
pub(crate) use scripting::{Interpreter, PartId, ReadyCall, ScriptCall};
#[cfg(any(feature = "lua", feature = "node"))]
pub(crate) use senders::Sender;
pub use settings::{Settings, Stats};
pub use space_error::SpaceError;
#[cfg(feature = "node")]
pub(crate) use space_error::check_name;
pub(crate) use space_table::LastSpace;
use space_table::SpaceTable;
use spaces::{Location, Spaces};
use stopwatch::Stopwatch;
#[cfg(feature = "node")]
pub(crate) use stopwatch::{RuleId, RuleUsage};
pub use stored_timers::StoredTimer;
use table::{EntityIndex, EntityTable};
pub(crate) use tally::Tally;
use ticking::Tickers;
use time_of_day::Calendar;
use timer_table::TimerTable;
pub use timers::Schedule;
use trigger_table::TriggerTable;
use turn::Turn;
pub use turn::Undone;
pub use untyped::UntypedEntity;
pub use visibility_table::Visibility;
#[cfg(any(feature = "lua", feature = "node"))]
pub(crate) use waiting_methods::WaitingMethod;
use watches::Watch;
#[cfg(feature = "lua")]
pub(crate) use watches::{News, Watcher};
#[cfg(feature = "cluster")]
pub(crate) use {
    abroad::{ForeignCall, ForeignMethod, SpaceEdit},
    calls::Callback,
    id_blocks::{BLOCK_COUNT, IdBlocks},
    shells::{SpaceContents, SpaceLabel},
    travel::{Snapshot, StoredState},
};

/// All the entities of one server process. See [the module](super) for an example.
pub struct World {
    model: Arc<Model>,
    settings: Settings,
    table: EntityTable,
    /// Behind a cell, so that a handle can be used while a part's properties are read.
    mailbox: RefCell<Mailbox<LocalCall>>,
    spaces: Spaces,
    space_table: SpaceTable,
    replicator: Replicator,

    links: FxHashMap<ClientId, Link>,
    behaviours: Behaviours,
    turn: Turn,
    journal: Journal,
    unchecked_edit: Option<UncheckedEdit>,
    clock: Clock,
    calendar: Calendar,
    /// Behind a cell, as the mailbox is.
    timers: RefCell<TimerTable>,
    tickers: Tickers,
    triggers: TriggerTable,
    alarms: Alarms,
    promises: Promises,
    watches: Vec<Watch>,
    hosting: Hosting,
    durable: DurableCalls,
    hearing: Option<Hearing>,
    /// Only if it is one of several.
    abroad: Option<Box<Abroad>>,
    /// What the game's code that is running now was started for.
    context: Context,
    /// Changes to entities whose own methods are running.
    postponed: Vec<(EntityIndex, Change)>,
    pub(crate) directory: directory::Directory,
    pub(crate) tally: Tally,
    stats: Stats,
    stopwatch: Stopwatch,
}

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new(schema: &Schema) -> Self {
        Self::with_settings(schema, Settings::default())
    }

    /// An empty world.
    pub fn with_settings(schema: &Schema, settings: Settings) -> Self {
        let settings = settings.sanitised();
        let model = schema.model().clone();
        let tally = Tally::default();
        let mailbox =
            Mailbox::new(settings.max_caused_calls_per_tick, settings.max_caused_calls_waiting);
        Self {
            settings,
            table: EntityTable::new(tally.clone()),
            mailbox: RefCell::new(mailbox),
            spaces: Spaces::new(settings.view_reach()),
            space_table: SpaceTable::default(),
            replicator: Replicator::new(model.clone(), settings, tally.clone()),
            behaviours: Behaviours::new(model.types.len()),
            links: FxHashMap::default(),
            turn: Turn::default(),
            journal: Journal::default(),
            unchecked_edit: None,
            clock: Clock::default(),
            calendar: Calendar::default(),
            timers: RefCell::default(),
            tickers: Tickers::default(),
            triggers: TriggerTable::default(),
            alarms: Alarms::default(),
            promises: Promises::default(),
            watches: Vec::new(),
            hosting: Hosting::default(),
            durable: DurableCalls::default(),
            hearing: None,
            abroad: None,
            context: Context::default(),
            postponed: Vec::new(),
            directory: directory::Directory::new(model.clone()),
            tally,
            stats: Stats::default(),
            stopwatch: Stopwatch::default(),
            model,
        }
    }

    /// Runs the queued calls, the timers that are due, and the hooks of ticks and triggers.
    /// Then it writes each client's updates for [`take_output`](Self::take_output).
    ///
    /// Inside a [turn](Self::turn), and so inside a behaviour, it does nothing.
    pub fn tick(&mut self) {
        if self.turn.is_open {
            return;
        }
        self.check_last_edit();
        let alarms = self.due_alarms();
        self.run_mailbox();
        self.stopwatch.begin_batch();
        self.run_timers();
        self.run_alarms(alarms);
        self.run_tickers();
        self.stopwatch.end_batch();
        self.run_triggers();
        self.end_tick();
    }

    /// Runs the queued calls and writes the updates, with none of what goes by the time.
    #[cfg(feature = "node")]
    pub(crate) fn flush(&mut self) {
        self.check_last_edit();
        self.run_mailbox();
        self.end_tick();
    }

    fn end_tick(&mut self) {
        self.tell_askers();
        self.mailbox.get_mut().end_tick();
        self.end_empty_instances();
        self.clock.end_tick();
        self.replicator.publish(&mut self.table, &mut self.spaces);
        self.replicator.announce_calls(self.replicator.call_count(), &mut self.spaces);
        self.replicator.begin_tick(self.clock.now());
        self.replicator.serve(&mut self.spaces, &mut self.space_table, &mut self.stats);
        self.table.sweep(|index| {
            self.replicator.remove_entity(index);
            self.space_table.set_last_space(index, None);
        });
    }

    /// The entity with this id, if it lives in this world and is an `E`. An `entity[T]` is an id too.
    pub fn find<E: Entity>(&self, id: impl AnyId) -> Option<Ref<E>> {
        let id = id.into_id();
        let entity = Ref::new(id, 0).at(self.table.index(id)?);
        self.get(entity).map(|_| entity)
    }

    /// A reference for calls to the `E` with this id, on whichever node of a cluster it lives.
    ///
    /// It is `None` only if this node knows that there is no such `E`. Otherwise a call is
    /// [undelivered](Undelivered) if there is none. With no cluster, it is [`find`](Self::find).
    pub fn find_anywhere<E: Entity>(&self, id: impl AnyId) -> Option<Ref<E>> {
        let id = id.into_id();
        if !self.is_here(id) && self.may_be_abroad(id) {
            return Some(Ref::new(id, 0));
        }
        self.find(id)
    }

    /// The type of the entity with this id, if it lives in this world.
    pub fn type_of(&self, id: impl Into<EntityId>) -> Option<&EntityType> {
        Some(&self.model.types[self.table.get(self.table.index(id.into())?).kind])
    }

    /// All that the world holds of an entity or a component, as a store saves it.
    pub fn get<E: Definition>(&self, entity: Ref<E>) -> Option<&E> {
        self.checked_values(self.index_of(entity)?).typed(entity.holder)
    }

    /// Every `E`.
    pub fn all<E: Entity>(&self) -> impl Iterator<Item = Ref<E>> {
        let entities = self.table.iter().filter(|(_, entity)| entity.kind == E::KIND);
        entities.map(|(index, entity)| Ref::new(entity.id, 0).at(index))
    }

    /// The entities within `radius` of `position`, over the ground and in no order.
    pub fn near(&self, space: SpaceId, position: [f32; 3], radius: f32) -> Vec<EntityId> {
        let found = self.spaces.within(Location { space, ground: Ground::under(position) }, radius);
        found.into_iter().map(|index| self.table.get(index).id).collect()
    }

    /// The entity's base part, to be read and changed.
    #[inline]
    pub fn base<E: HasPart<side::Base>>(&mut self, entity: Ref<E>) -> Option<E::Part<'_>> {
        self.part(entity)
    }

    /// The entity's cell part, to be read and changed. Its properties are there even while it is in no space.
    #[inline]
    pub fn cell<E: HasPart<side::Cell>>(&mut self, entity: Ref<E>) -> Option<E::Part<'_>> {
        self.part(entity)
    }

    /// The space that the entity is in.
    pub fn space_of(&self, id: impl Into<EntityId>) -> Option<SpaceId> {
        Some(self.spaces.location(self.table.index(id.into())?)?.space)
    }

    /// What has been refused and dropped so far.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    #[inline]
    fn part<E: HasPart<S>, S: side::Server>(&mut self, entity: Ref<E>) -> Option<E::Part<'_>> {
        self.check_last_edit();
        let index = self.index_of(entity)?;
        self.table.get(index).values.typed::<E>(entity.holder)?;
        Some(E::wrap(Part::new(UntypedEntity::new(self, index, None), entity.holder)))
    }

    #[inline]
    fn index_of<E>(&self, entity: Ref<E>) -> Option<EntityIndex> {
        self.table.index_near(entity.id, entity.hint as EntityIndex)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entities = self.table.len();
        write!(f, "World of {entities} entities and {} clients", self.links.len())
    }
}
