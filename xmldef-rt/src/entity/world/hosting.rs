//! What a host, such as a node, learns of the turns, and what it has a say in.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::abroad::ForeignNews;
use super::changes::Changes;
use super::dispatch::Context;
use super::durable::CallHost;
use super::journal::Entry;
use super::mailbox::Origin;
use super::stored_timers::StoredTimer;
use super::table::EntityIndex;
use super::{Hook, SessionEvent, World};
use crate::entity::definition::Definition;
use crate::entity::ids::{ClientId, EntityId, Ref};
use crate::entity::schema::{EntityValues, Model};
use crate::entity::side::{BASE, CELL};
use crate::entity::values::Values;

/// Any row has room for so many timers, and for so many bytes of their arguments.
const FEW_TIMERS: usize = 256;
const FEW_ARGUMENT_BYTES: usize = 32 << 10;

/// How many of one client's requests may wait for the database before its next calls wait too.
const MAX_WAITS: usize = 8;

/// Counts as a waiting request of one client, until it is dropped.
#[derive(Clone, Default)]
pub(crate) struct WaitTicket(Arc<()>);

/// Whoever stores the world's entities.
pub(crate) trait Host: CallHost + Any + Send {
    /// Judges a property that the open turn has written, and says whether it is a stored one.
    fn check(
        &mut self,
        entity: EntityId,
        values: &dyn Values,
        position: usize,
    ) -> Result<bool, String>;

    /// Judges the stored timers of an entity that has many, or large ones.
    fn check_timers(&self, entity: EntityId, timers: Vec<StoredTimer>) -> Result<(), String>;

    /// Whether a live entity has a row.
    fn stores(&self, entity: EntityId) -> bool;

    /// Gets all of an entity whose end can no longer be undone, and learns whether its row goes too.
    fn ended(&mut self, last: &Changes<'_>, is_deleted: bool);
}

/// Something that has happened, and can no longer be undone when the host takes it.
pub(crate) enum HostNews {
    /// What a rule has asked of the host.
    Request(Box<dyn Any + Send>),
    Given {
        entity: EntityId,
        client: ClientId,
    },
    Disconnected(ClientId),
    /// An entity that has had a client has ended.
    Ended(EntityId),
    /// An answer that must not be sent until its turn is durable.
    Answer(HeldAnswer),
    Foreign(Box<ForeignNews>),
}

pub(crate) struct HeldAnswer {
    pub client: ClientId,
    pub(super) entity: EntityId,
    pub(super) token: u32,
    pub(super) outcome: u8,
    pub(super) message: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Hosting {
    pub host: Option<Box<dyn Host>>,
    /// Behind a cell, as the mailbox is.
    pub news: RefCell<Vec<HostNews>>,
    /// Rises with each turn that changes what is stored.
    pub stored_writes: Cell<u64>,
    /// The entities that are about to end, and whose rows go with them.
    pub deleted: FxHashSet<EntityId>,
}

impl World {
    pub(crate) fn set_host(&mut self, host: Box<dyn Host>) {
        self.hosting.host = Some(host);
    }

    pub(crate) fn host(&self) -> Option<&dyn Host> {
        self.hosting.host.as_deref()
    }

    pub(crate) fn host_mut(&mut self) -> Option<&mut dyn Host> {
        self.hosting.host.as_deref_mut()
    }

    /// Lets `work` have the host and the rest of the world at once. It must run no rule.
    pub(crate) fn lend_host<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Host, &mut Self) -> T,
    ) -> Option<T> {
        let mut host = self.hosting.host.take()?;
        let value = work(&mut *host, self);
        self.hosting.host = Some(host);
        Some(value)
    }

    /// The news of a turn that is undone goes with it.
    pub(crate) fn tell_host(&self, news: HostNews) {
        if self.hosting.host.is_some() {
            self.hosting.news.borrow_mut().push(news);
        }
    }

    /// The client for which the running code works, if it is connected, and a ticket of that client.
    pub(crate) fn payer(&self) -> Option<(ClientId, WaitTicket)> {
        let client = self.context.payer()?;
        Some((client, self.links.get(&client)?.wait_ticket.clone()))
    }

    /// Whether the client's next input must wait for the host: for its earlier requests, or for its entity.
    pub(crate) fn has_many_waits(&self, client: ClientId) -> bool {
        let Some(link) = self.links.get(&client) else { return false };
        // The link holds one itself.
        Arc::strong_count(&link.wait_ticket.0) > MAX_WAITS
            || link.owned.is_some_and(|index| self.is_lent(self.table.get(index).id))
    }

    pub(crate) fn take_host_news(&mut self) -> Vec<HostNews> {
        mem::take(self.hosting.news.get_mut())
    }

    /// Whether any of the news that the host has not taken yet passes `test`.
    pub(crate) fn has_host_news(&self, test: impl Fn(&HostNews) -> bool) -> bool {
        self.hosting.news.borrow().iter().any(test)
    }

    pub(crate) fn stored_writes(&self) -> u64 {
        self.hosting.stored_writes.get()
    }

    pub(crate) fn note_stored_write(&self) {
        if self.hosting.host.is_some() {
            self.hosting.stored_writes.update(|count| count + 1);
        }
    }

    /// Has the row of an entity that is about to be destroyed go with it, unless the turn is undone.
    pub(crate) fn mark_deleted(&mut self, id: EntityId) {
        if self.table.index(id).is_some() && self.hosting.deleted.insert(id) {
            self.record(Entry::Deleted(id));
            self.note_stored_write();
        }
    }

    /// Whether the entity has a row that outlives it.
    pub(super) fn is_kept_in_a_row(&self, id: EntityId) -> bool {
        self.host().is_some_and(|host| host.stores(id)) && !self.hosting.deleted.contains(&id)
    }

    /// Whether the entity lives, and is not about to end.
    pub(crate) fn is_staying(&self, id: EntityId) -> bool {
        let Some(index) = self.table.index(id) else { return false };
        !self.behaviours.live[index].is_ending && !self.is_to_be_destroyed(index)
    }

    /// The ids of all live entities, in no order.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub(crate) fn ids(&self) -> Vec<EntityId> {
        self.table.iter().map(|(_, entity)| entity.id).collect()
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub(crate) fn kind_of(&self, id: EntityId) -> Option<usize> {
        Some(self.table.get(self.table.index(id)?).kind)
    }

    pub(crate) fn values_of(&self, id: EntityId) -> Option<&dyn Values> {
        Some(&*self.table.get(self.table.index(id)?).values)
    }

    /// Where the property at `position` of an entity or a component is among all the entity's.
    pub(crate) fn position_in<E: Definition>(
        &self,
        entity: Ref<E>,
        position: usize,
    ) -> Option<usize> {
        self.get(entity)?;
        Some(self.type_of(entity)?.property_position(entity.holder, position))
    }

    /// Creates an entity, and calls `before_start` before any of its hooks.
    pub(crate) fn spawn_stored(
        &mut self,
        values: EntityValues,
        before_start: impl FnOnce(&mut Self, EntityId),
    ) -> EntityId {
        let index = self.insert(values.kind, values.values);
        before_start(self, self.table.get(index).id);
        self.start(index)
    }

    /// Runs the calls that were made outside any turn.
    pub(crate) fn run_waiting_calls(&mut self) {
        self.run_inputs();
    }

    /// Runs the calls that the open turn has made so far, for a script that waits for an answer. No
    /// behaviour may be running.
    #[cfg(feature = "lua")]
    pub(crate) fn run_calls_now(&mut self) {
        // The script's next call is not a further link of this one's chain.
        let link = self.mailbox.get_mut().link();
        self.run_caused_calls(super::turn::Input::Other);
        self.mailbox.get_mut().set_link(link);
    }

    /// Runs `work` so that `client` pays for what it sends and causes, unless it has gone.
    pub(crate) fn at_cost_of<T>(
        &mut self,
        client: ClientId,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !self.links.contains_key(&client) {
            return work(self);
        }
        let context = Context { origin: Some(Origin::Client(client)), ..self.context };
        let outer = mem::replace(&mut self.context, context);
        let value = work(self);
        self.context = outer;
        value
    }

    pub(crate) fn tell_session(&mut self, id: EntityId, event: SessionEvent) {
        if let Some(index) = self.table.index(id) {
            self.tell(index, BASE, Hook::SessionChanged(event));
            self.tell(index, CELL, Hook::SessionChanged(event));
            self.settle(index);
        }
    }

    /// Has the host judge the stored timers that have changed since there were so many edits.
    pub(super) fn check_stored_timers(&mut self, edit_count: usize) -> Result<(), String> {
        let Some(host) = &self.hosting.host else { return Ok(()) };
        let timers = self.timers.get_mut();
        for entity in timers.saved_since(edit_count) {
            if self.abroad.as_ref().is_some_and(|abroad| abroad.lent.contains(&entity)) {
                return Err(format!("another node has checked entity {} out", entity.0));
            }
            self.hosting.stored_writes.update(|count| count + 1);
            let usage = timers.usage(entity);
            if (usage.timers > FEW_TIMERS || usage.argument_bytes > FEW_ARGUMENT_BYTES)
                && let Some(index) = self.table.index(entity)
            {
                let entity_type = &self.model.types[self.table.get(index).kind];
                host.check_timers(entity, timers.stored(entity, entity_type))?;
            }
        }
        Ok(())
    }

    pub(super) fn hand_over_to_host(&mut self, index: EntityIndex) {
        let Some(mut host) = self.hosting.host.take() else { return };
        let is_deleted = self.hosting.deleted.remove(&self.table.get(index).id);
        self.show_whole(index, |last| host.ended(last, is_deleted));
        self.hosting.host = Some(host);
        let entity = self.table.get(index);
        if entity.ownership.has_had_owner {
            self.tell_host(HostNews::Ended(entity.id));
        }
    }
}
