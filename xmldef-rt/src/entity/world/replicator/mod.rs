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
mod outbox;
mod output;
mod packer;
mod published;
mod seats;
mod sight;
mod space_news;
mod steady;
mod update;
mod viewer;

use std::cell::RefCell;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::settings::{Settings, Stats};
use super::space_table::{SpaceRow, SpaceTable};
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
use eye::Eye;
use history::{History, Summary};
pub(super) use outbox::{Earshot, Recipients};
pub(crate) use output::Output;
#[cfg(feature = "tokio")]
pub(crate) use output::Sink;
use packer::Packer;
use published::Published;
use seats::Seats;
use sight::Sight;
pub(crate) use viewer::Pace;
use viewer::{TickTime, Viewer};

pub(super) struct Replicator {
    published: Published,
    viewers: FxHashMap<ClientId, Viewer>,
    /// By entity.
    owners: Vec<Option<ClientId>>,
    /// The clients that the next tick must look at, and those that have bytes to be taken.
    awake: Vec<ClientId>,
    with_output: Vec<ClientId>,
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
            owners: Vec::new(),
            awake: Vec::new(),
            with_output: Vec::new(),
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
            self.owners.resize(index + 1, None);
        }
        let entity_type = &model.types[kind];
        histories[index] = History::new(id, entity_type);
        summaries[index] = Summary {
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
            viewer.output.bytes.put_control(NOBODY, control::NAMES, None, names.as_bytes());
            viewer.output.end_packet();
            self.with_output.push(client);
        }
        self.viewers.insert(client, viewer);
        self.debts.get_mut().forgive(client);
    }

    pub fn remove_client(&mut self, client: ClientId) {
        if let Some(own) = self.viewers.remove(&client).and_then(|viewer| viewer.own_index()) {
            self.owners[own] = None;
        }
    }

    pub fn viewer(&self, client: ClientId) -> Option<&Viewer> {
        self.viewers.get(&client)
    }

    pub fn viewer_mut(&mut self, client: ClientId) -> Option<&mut Viewer> {
        self.viewers.get_mut(&client)
    }

    /// The client starts from a snapshot of the entity in the next tick.
    pub fn give(&mut self, index: EntityIndex, client: ClientId) {
        self.owners[index] = Some(client);
        self.tally.add();
        if let Some(viewer) = self.wake(client) {
            viewer.own(index);
        }
    }

    /// Sends the owner the last that was published of its entity, and has it forget all that it knows.
    pub fn take_back(&mut self, index: EntityIndex) {
        let Some(client) = self.owners[index].take() else { return };
        let Some(viewer) = self.viewers.get_mut(&client) else { return };
        if viewer.output.is_empty() {
            self.with_output.push(client);
        }
        let mut packer = Packer {
            published: &self.published,
            outbox: &self.published.outbox.borrow(),
            cache: &mut RecordCache::default(),
            debts: self.debts.get_mut(),
            owners: &self.owners,
            client,
            own: viewer.own_index(),
            pace: viewer.pace,
        };
        packer.farewell(viewer);
        viewer.output.bytes.put_control(NOBODY, control::RESET, None, &[]);
        viewer.output.end_packet();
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

    /// Has the next tick look at this client.
    fn wake(&mut self, client: ClientId) -> Option<&mut Viewer> {
        wake(&mut self.viewers, &mut self.awake, client)
    }

    /// Makes a new version of all that was marked, and notes who may need it.
    pub fn publish(&mut self, table: &mut EntityTable, spaces: &mut Spaces) {
        self.published.version += 1;
        let Published { model, histories, summaries, steady, version, served_version, .. } =
            &mut self.published;
        let mut scratch = Vec::new();
        table.drain_marked(Consumer::Replication, |index, entity| {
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
                wake(&mut self.viewers, &mut self.awake, owner);
            }
        });
    }

    /// Tells owners and viewers which of the first `count` calls are for them.
    pub fn announce_calls(&mut self, count: usize, spaces: &mut Spaces) {
        let Published { summaries, steady, outbox, calls, .. } = &mut self.published;
        let outbox = outbox.get_mut();
        for (number, call) in outbox.calls[..count].iter().enumerate().skip(outbox.announced) {
            let Recipients { owner, is_for_owner, viewers } = call.recipients;
            if is_for_owner
                && let Some(owner) = owner
                && let Some(viewer) = wake(&mut self.viewers, &mut self.awake, owner)
            {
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

    /// Writes a packet for each client that has something to learn of what was published.
    pub fn serve(&mut self, spaces: &mut Spaces, space_table: &mut SpaceTable, stats: &mut Stats) {
        self.publish_visibility(spaces);
        self.published.steady.seal();
        self.wake_far_viewers(spaces, space_table);

        // In the order of the squares, so that neighbours find their entities in the cache.
        let mut clients = Vec::new();
        spaces.drain_touched(|index| clients.extend(self.owners[index]));
        let woken = mem::take(&mut self.awake);
        for client in &clients {
            self.wake(*client);
        }
        self.awake.clear();
        clients.extend(woken);

        let mut behind = Vec::new();
        for client in clients {
            if self.serve_client(client, spaces, space_table, stats) {
                behind.push(client);
            }
        }
        for client in behind {
            self.wake(client);
        }
        self.end_tick();
    }

    /// Says whether the client is still owed something.
    fn serve_client(
        &mut self,
        client: ClientId,
        spaces: &Spaces,
        space_table: &SpaceTable,
        stats: &mut Stats,
    ) -> bool {
        let Some(viewer) = self.viewers.get_mut(&client) else { return false };
        if !mem::take(&mut viewer.is_awake) {
            return false;
        }
        let had_output = !viewer.output.is_empty();
        let empty_len = viewer.begin_packet(self.time);
        let space = viewer.own_index().and_then(|own| self.published.summaries[own].space);
        let space_row = space.and_then(|space| space_table.get(space));
        let eye = viewer.own_index().map(|own| Eye::new(&self.published, own, space_row));
        self.sight.look(&self.published, spaces, eye, viewer);
        // Like other state, the data waits for a slow reader unless a call may depend on it.
        let sends_changes = viewer.pace == Pace::KeepingUp
            || !viewer.calls.is_empty()
            || !self.sight.calling.is_empty();
        space_news::write(viewer, space_row.and_then(SpaceRow::shown_info), sends_changes);
        let mut packer = Packer {
            published: &self.published,
            outbox: &self.published.outbox.borrow(),
            cache: &mut self.cache,
            debts: self.debts.get_mut(),
            owners: &self.owners,
            client,
            own: viewer.own_index(),
            pace: viewer.pace,
        };
        let postponed = packer.tick(viewer, &self.sight, &mut self.draft);
        viewer.end_packet(self.time, empty_len);
        if !had_output && !viewer.output.is_empty() {
            self.with_output.push(client);
        }
        stats.postponed_updates += postponed as u64;
        stats.crowded_views += u64::from(self.sight.is_crowded);
        postponed > 0 || viewer.pace != Pace::KeepingUp
    }

    fn end_tick(&mut self) {
        let published = &mut self.published;
        published.served_version = published.version;
        published.steady.clear(&published.summaries);
        for (index, _) in published.calls.drain() {
            published.summaries[index].has_calls = false;
        }
        published.outbox.get_mut().clear();
        self.cache.clear();
        self.draft.end_tick();
        self.debts.get_mut().end_tick();
        self.served_count = self.tally.get();
    }

    /// Hands over what waits for each client. `take` must write it all.
    pub fn take_output(&mut self, mut take: impl FnMut(ClientId, &mut Output)) {
        // One at a time, so that a panic costs one client's bytes.
        self.with_output.reverse();
        while let Some(client) = self.with_output.pop() {
            if let Some(viewer) = self.viewers.get_mut(&client)
                && !viewer.output.is_empty()
            {
                take(client, &mut viewer.output);
            }
        }
    }
}

fn wake<'v>(
    viewers: &'v mut FxHashMap<ClientId, Viewer>,
    awake: &mut Vec<ClientId>,
    client: ClientId,
) -> Option<&'v mut Viewer> {
    let viewer = viewers.get_mut(&client)?;
    if !mem::replace(&mut viewer.is_awake, true) {
        awake.push(client);
    }
    Some(viewer)
}
