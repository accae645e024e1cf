//! The replicator: what each client has in view, and the packet that it gets in a tick.
//!
//! [`publish`](Replicator::publish) encodes each change once and gives it a version.
//! [`serve`](Replicator::serve) brings each client that is near a change from the version that it
//! has to the present one.

mod batch;
mod cache;
mod debts;
mod draft;
mod entity_set;
mod eye;
mod far_sight;
mod history;
mod lookahead;
mod outbox;
mod output;
mod outputs;
mod owners;
mod packer;
mod published;
mod rationing;
mod seats;
mod serving;
mod sight;
mod space_news;
mod steady;
mod update;
mod viewer;

use std::cell::RefCell;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::settings::Settings;
use super::spaces::Spaces;
use super::table::{Consumer, EntityIndex, EntityTable};
use super::tally::Tally;
use super::visibility_table::VisibilitySetting;
use crate::entity::ids::{ClientId, EntityId};
use crate::entity::record::{NOBODY, Put, control};
use crate::entity::schema::Model;
use cache::RecordCache;
use debts::Debts;
pub(crate) use debts::Standing;
use draft::Draft;
use history::{History, Summary};
pub(super) use outbox::{Earshot, Recipients};
pub(crate) use output::Output;
#[cfg(feature = "tokio")]
pub(crate) use output::Sink;
use outputs::Outputs;
use owners::Owners;
use packer::Packer;
use published::Published;
use seats::Seats;
use sight::Sight;
#[cfg(feature = "tokio")]
pub(crate) use viewer::Pace;
use viewer::{TickTime, Viewer};

pub(super) struct Replicator {
    published: Published,
    /// Boxed, so that the map stays in the cache and each can be fetched ahead of its turn.
    viewers: FxHashMap<ClientId, Box<Viewer>>,
    owners: Owners,
    /// The clients that the next tick must look at.
    awake: FxHashSet<ClientId>,
    outputs: Outputs,
    /// What the game has set in this tick.
    visibility_changes: Vec<VisibilitySetting>,
    /// Behind a cell for the same reason as the outbox.
    pub debts: RefCell<Debts>,
    time: TickTime,
    tally: Tally,
    /// The tally's count at the end of the last tick.
    pub served_count: u64,

    /// Memory that serves one viewer after the other.
    cache: RecordCache,
    sight: Sight,
    draft: Draft,
}

impl Replicator {
    pub fn new(model: Arc<Model>, settings: Settings, tally: Tally) -> Self {
        let published = Published {
            model,
            settings,
            histories: Vec::new(),
            summaries: Vec::new(),
            steady: Default::default(),
            visibility: Default::default(),
            far: Default::default(),
            version: 0,
            served_version: 0,
            outbox: RefCell::default(),
            calls: FxHashMap::default(),
        };
        Self {
            published,
            viewers: FxHashMap::default(),
            owners: Owners::default(),
            awake: FxHashSet::default(),
            outputs: Outputs::default(),
            visibility_changes: Vec::new(),
            debts: RefCell::new(Debts::new(settings.fan_out_per_tick)),
            tally,
            time: TickTime::default(),
            served_count: 0,
            cache: RecordCache::default(),
            sight: Sight::default(),
            draft: Draft::default(),
        }
    }

    pub fn add_entity(&mut self, index: EntityIndex, id: EntityId, kind: usize) {
        let Published { model, histories, summaries, .. } = &mut self.published;
        if histories.len() <= index {
            histories.resize_with(index + 1, History::default);
            summaries.resize_with(index + 1, Summary::default);
            self.owners.reserve(index + 1);
        }
        let entity_type = &model.types[kind];
        histories[index] = History::new(id);
        summaries[index] = Summary {
            id,
            kind: kind as u32,
            has_rings: entity_type.rings.len() > 0,
            is_shown: entity_type.number.is_some(),
            ..Summary::default()
        };
    }

    /// For an entity that every viewer has been told is gone.
    pub fn remove_entity(&mut self, index: EntityIndex) {
        self.published.histories[index] = History::default();
        self.published.visibility.remove_entity(index);
    }

    /// A client of another schema is first sent our names.
    pub fn add_client(&mut self, client: ClientId, client_hash: &str) {
        let budget = self.published.settings.bytes_per_tick;
        let mut viewer = Viewer { budget, ..Viewer::default() };
        if client_hash != self.published.model.client_hash {
            let names = self.published.model.name_table();
            let output = self.outputs.of(client, &mut viewer.output);
            output.bytes.put_control(NOBODY, control::NAMES, None, names.as_bytes());
            output.end_packet();
        }
        self.viewers.insert(client, Box::new(viewer));
        self.debts.get_mut().forgive(client);
    }

    pub fn remove_client(&mut self, client: ClientId) {
        let Some(viewer) = self.viewers.remove(&client) else { return };
        self.outputs.discard(client, viewer.output);
        if let Some(own) = viewer.own_index() {
            self.owners.take(own);
        }
    }

    pub fn viewer(&self, client: ClientId) -> Option<&Viewer> {
        self.viewers.get(&client).map(Box::as_ref)
    }

    pub fn viewer_mut(&mut self, client: ClientId) -> Option<&mut Viewer> {
        self.viewers.get_mut(&client).map(Box::as_mut)
    }

    /// The client starts from a snapshot of the entity in the next tick.
    pub fn give(&mut self, index: EntityIndex, client: ClientId) {
        self.owners.set(index, client);
        self.tally.add();
        self.awake.insert(client);
        if let Some(viewer) = self.viewers.get_mut(&client) {
            viewer.own(index);
        }
    }

    /// Sends the owner the last that was published of its entity, and has it forget all that it knows.
    pub fn take_back(&mut self, index: EntityIndex) {
        let Some(client) = self.owners.take(index) else { return };
        let Some(viewer) = self.viewers.get_mut(&client) else { return };
        let output = self.outputs.of(client, &mut viewer.output);
        let mut packer = Packer {
            published: &self.published,
            outbox: &self.published.outbox.borrow(),
            cache: &mut RecordCache::default(),
            debts: self.debts.get_mut(),
            owners: &self.owners,
            client,
            output,
            own: viewer.own_index(),
            pace: viewer.pace,
        };
        packer.farewell(viewer);
        output.bytes.put_control(NOBODY, control::RESET, None, &[]);
        output.end_packet();
        viewer.own = None;
        viewer.space = None;
        viewer.seats = Seats::default();
        viewer.entries = Vec::new();
        viewer.elsewhere = Vec::new();
        self.tally.add();
    }

    /// Queues the record that `write` appends, to go after this tick's updates.
    pub fn call(
        &self,
        recipients: Recipients,
        payer: Option<ClientId>,
        write: impl FnOnce(&mut Vec<u8>),
    ) {
        let count = self.tally.add();
        let rules = recipients.viewers.and_then(|earshot| self.visibility().rules(earshot.entity));
        let len = self.published.outbox.borrow_mut().push(
            recipients,
            rules.cloned(),
            payer,
            count,
            write,
        );
        if let Some(payer) = payer {
            self.debts.borrow_mut().charge_uncounted(payer, len);
        }
    }

    /// How many calls have been queued in this tick.
    pub fn call_count(&self) -> usize {
        self.published.outbox.borrow().calls.len()
    }

    /// Keeps only so many calls. The others must not have been announced.
    pub fn drop_calls_after(&mut self, count: usize) {
        self.published.outbox.get_mut().truncate(count);
    }

    /// Makes a new version of all that was marked, and notes who may need it.
    pub fn publish(&mut self, table: &mut EntityTable, spaces: &mut Spaces) {
        self.published.version += 1;
        let mut scratch = Vec::new();
        while let Some(index) = table.pop_marked(Consumer::Replication) {
            self.prefetch_for_publishing(table);
            let Published { model, histories, summaries, steady, version, served_version, .. } =
                &mut self.published;
            let entity = table.get_mut(index);
            let entity_type = &model.types[entity.kind];
            let history = &mut histories[index];
            let summary = &mut summaries[index];
            let location = spaces.location(index);
            let space = location.map(|location| location.space);
            if mem::replace(&mut summary.space, space) != space {
                steady.alert(index);
            }
            if let Some(location) = location {
                summary.ground = location.ground;
            }
            if history.publish(entity, entity_type, *version, &mut scratch) {
                summary.stamps.advance(*version);
                if summary.is_shown {
                    spaces.touch_entity(index);
                }
            }
            steady.write(index, history, entity_type, summary, *served_version, &mut scratch);
            if let Some(owner) = entity.ownership.owner {
                self.awake.insert(owner);
            }
        }
    }

    /// Tells owners and viewers which of the first `count` calls are for them.
    pub fn announce_calls(&mut self, count: usize, spaces: &mut Spaces) {
        let Published { summaries, steady, outbox, calls, .. } = &mut self.published;
        let outbox = outbox.get_mut();
        for (number, call) in outbox.calls[..count].iter().enumerate().skip(outbox.announced) {
            let Recipients { owner, is_for_owner, viewers } = call.recipients;
            if is_for_owner
                && let Some(owner) = owner
                && let Some(viewer) = self.viewers.get_mut(&owner)
            {
                self.awake.insert(owner);
                viewer.calls.push(number);
            }
            if let Some(Earshot { entity, location, .. }) = viewers {
                spaces.touch(location);
                summaries[entity].has_calls = true;
                steady.alert(entity);
                calls.entry(entity).or_default().push(number);
            }
        }
        outbox.announced = count;
    }

    /// Sets the time that the next packets carry.
    pub fn begin_tick(&mut self, now: Duration) {
        self.time.tick += 1;
        self.time.millis = u64::try_from(now.as_millis()).unwrap_or(u64::MAX);
    }

    /// Hands over what waits for each client. `take` must write it all.
    pub fn take_output(&mut self, take: impl FnMut(ClientId, &mut Output)) {
        self.outputs.take(take);
        self.outputs.keep_at_most(self.viewers.len());
    }
}
