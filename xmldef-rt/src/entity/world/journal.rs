//! What the open turn has done: how to undo it, and what to tell the others once it is kept.
//!
//! The game's code sees its own writes at once. Replication and saving see none of them before
//! [`commit`](World::commit) makes their marks, so undoing never has to reach into either.

use std::mem;
use std::time::Duration;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::World;
use super::alarms::AlarmKey;
use super::behaviour::Runner;
use super::calls::LocalCall;
use super::clients::{Link, LinkEvent};
use super::lifecycle::Change;
use super::mailbox::Delivery;
use super::promises::Fulfilment;
use super::space_table::OldSpaceState;
use super::spaces::Placement;
use super::table::{EntityIndex, Mark, Ownership};
use super::ticking::Ticker;
use super::trigger_table::TriggerEdit;
use super::turn::Undone;
use super::visibility_table::VisibilitySetting;
use super::watches::News;
use crate::entity::ids::{ClientId, EntityId};
use crate::entity::pose::{Pose, Rounded};
use crate::entity::values::Holder;

/// After a larger turn, the journal's memory is given back.
const KEPT_ENTRIES: usize = 1 << 14;
const KEPT_SCRATCH_BYTES: usize = 64 << 10;

/// A stretch of a turn. Later ones have higher numbers.
pub(super) type Epoch = u64;

#[derive(Default)]
pub(super) struct Journal {
    entries: Vec<Entry>,
    /// By entity and position, when each property was last written in this turn.
    written_in: FxHashMap<(EntityIndex, usize), Epoch>,
    epoch: Epoch,
    /// The epoch of the innermost savepoint. A property is copied only at its first write since then.
    savepoint_epoch: Epoch,
    scratch: Vec<u8>,
}

/// One step of a turn. Each holds what was there before it.
pub(super) enum Entry {
    Property(OldProperty),
    Pose { index: EntityIndex, mark: Mark, old: Pose },
    Placement { index: EntityIndex, old: Option<Placement> },
    SpaceState(Box<OldSpaceState>),
    Visibility(VisibilitySetting),
    Created(EntityIndex),
    Ending(EntityIndex),
    Ended(EntityIndex),
    Deleted(EntityId),
    Behaviour { index: EntityIndex, holder: Holder, side: usize, old: Option<Box<dyn Runner>> },
    OnDestroyed(EntityIndex),
    Ownership { index: EntityIndex, old: Ownership },
    Link { client: ClientId, old: Option<Box<Link>> },
    OwnedEntity { client: ClientId, old: Option<EntityIndex> },
    LinkEvent(Box<LinkEvent>),
    TakenCall(Box<Delivery<LocalCall>>),
    Ticking(Box<(Ticker, Option<Duration>)>),
    Triggers(Box<TriggerEdit>),
    Alarm(AlarmKey),
    Asker(u64),
    Fulfilment(Box<Fulfilment>),
}

pub(super) struct OldProperty {
    index: EntityIndex,
    position: usize,
    /// Its encoding, which takes one allocation at most, where a clone takes one for each string.
    bytes: SmallVec<[u8; 16]>,
    /// When it was written before in this turn, or 0.
    written_in: Epoch,
    payer: Option<ClientId>,
}

/// A moment of a turn to which the world can return.
pub(super) struct Savepoint {
    entries: usize,
    outer_epoch: Epoch,
    local_calls: u64,
    client_calls: usize,
    pub timer_edits: usize,
    pub host_news: usize,
    durable_calls: usize,
    postponed: Vec<(EntityIndex, Change)>,
}

impl Journal {
    pub fn begin_epoch(&mut self) -> Epoch {
        self.epoch += 1;
        self.epoch
    }

    pub fn was_written_since(&self, index: EntityIndex, position: usize, epoch: Epoch) -> bool {
        self.written_in.get(&(index, position)).is_some_and(|written_in| *written_in >= epoch)
    }
}

impl World {
    /// Outside a turn nothing is undone, and the entry is dropped.
    #[inline]
    pub(super) fn record(&mut self, entry: Entry) {
        if self.turn.is_open {
            self.journal.entries.push(entry);
        }
    }

    /// Every write of a property comes here first.
    #[inline]
    pub(super) fn before_write(&mut self, index: EntityIndex, position: usize) {
        self.tell_watchers(index, News::Written(position));
        if self.turn.is_open {
            self.record_property(index, position);
        } else {
            self.before_edit(index, position);
        }
    }

    fn record_property(&mut self, index: EntityIndex, position: usize) {
        let journal = &mut self.journal;
        let written_in = journal.written_in.insert((index, position), journal.epoch).unwrap_or(0);
        if written_in >= journal.savepoint_epoch {
            return;
        }
        let entity = self.table.get(index);
        let address = self.model.types[entity.kind].properties[position].address;
        entity.values.encode(address.holder, address.position, &mut journal.scratch);
        let bytes = SmallVec::from_slice(&journal.scratch);
        let payer = self.context.payer();
        let old = OldProperty { index, position, bytes, written_in, payer };
        journal.entries.push(Entry::Property(old));
        // A push that the turn sends from here on must wait for this change.
        self.tally.add();
    }

    /// Every change of a pose or a space comes here first.
    #[inline]
    pub(super) fn before_move(&mut self, index: EntityIndex, mark: Mark) {
        if self.turn.is_open {
            let old = self.table.get(index).pose();
            self.journal.entries.push(Entry::Pose { index, mark, old });
            self.tally.add();
        } else {
            self.check_last_edit();
            self.table.mark(index, mark);
        }
    }

    /// It must be [released](Self::release) or [rolled back](Self::roll_back) before any earlier one.
    pub(super) fn savepoint(&mut self) -> Savepoint {
        let epoch = self.journal.begin_epoch();
        Savepoint {
            entries: self.journal.entries.len(),
            outer_epoch: mem::replace(&mut self.journal.savepoint_epoch, epoch),
            local_calls: self.mailbox.get_mut().last_number(),
            client_calls: self.replicator.call_count(),
            timer_edits: self.timers.get_mut().edit_count(),
            host_news: self.hosting.news.get_mut().len(),
            durable_calls: self.durable.count(),
            postponed: self.postponed.clone(),
        }
    }

    /// Checks the properties that were written since the savepoint: their rules, and that they can be stored.
    pub(super) fn check_writes(&mut self, savepoint: &Savepoint) -> Result<(), Undone> {
        for entry in &self.journal.entries[savepoint.entries..] {
            let Entry::Property(old) = entry else { continue };
            self.check_write(old.index, old.position, &old.bytes).map_err(Undone::BrokenRule)?;
            let entity = self.table.get(old.index);
            if self.is_lent(entity.id) {
                return Err(Undone::Lent(entity.id));
            }
            let Some(host) = &mut self.hosting.host else { continue };
            if host.check(entity.id, &*entity.values, old.position).map_err(Undone::Unstorable)? {
                self.note_stored_write();
            }
        }
        self.check_stored_timers(savepoint.timer_edits).map_err(Undone::Unstorable)
    }

    /// Makes what was done since the savepoint a part of what came before.
    pub(super) fn release(&mut self, savepoint: Savepoint) {
        let is_second_copy = |entry: &mut Entry| match entry {
            Entry::Property(old) => old.written_in >= savepoint.outer_epoch,
            _ => false,
        };
        for copy in self.journal.entries.extract_if(savepoint.entries.., is_second_copy) {
            drop(copy);
        }
        self.journal.savepoint_epoch = savepoint.outer_epoch;
    }

    pub(super) fn roll_back(&mut self, savepoint: Savepoint) {
        for entry in self.journal.entries.split_off(savepoint.entries).into_iter().rev() {
            self.undo(entry, &savepoint);
        }
        self.mailbox.get_mut().drop_after(savepoint.local_calls);
        self.replicator.drop_calls_after(savepoint.client_calls);
        self.timers.get_mut().roll_back(savepoint.timer_edits);
        self.hosting.news.get_mut().truncate(savepoint.host_news);
        self.durable.truncate(savepoint.durable_calls);
        self.postponed = savepoint.postponed;
        self.journal.savepoint_epoch = savepoint.outer_epoch;
    }

    fn undo(&mut self, entry: Entry, savepoint: &Savepoint) {
        match entry {
            Entry::Property(old) => {
                self.restore_property(old.index, old.position, &old.bytes);
                let key = (old.index, old.position);
                if old.written_in == 0 {
                    self.journal.written_in.remove(&key);
                } else {
                    self.journal.written_in.insert(key, old.written_in);
                }
            }
            Entry::Pose { index, old, .. } => {
                let entity = self.table.get_mut(index);
                if let Some(pose) = entity.values.pose_mut() {
                    *pose = old;
                    entity.rounded_pose = Rounded::from(&old);
                }
            }
            Entry::Placement { index, old } => self.spaces.put_back(index, old),
            Entry::SpaceState(old) => self.space_table.restore(*old),
            Entry::Visibility(old) => self.replicator.undo_visibility(old),
            Entry::Created(index) => {
                self.tell_watchers(index, News::Gone);
                self.directory.remove(self.table.get(index).id);
                self.replicator.remove_entity(index);
                self.table.discard(index);
            }
            Entry::Ending(index) => self.behaviours.live[index].is_ending = false,
            Entry::Ended(index) => self.table.revive(index),
            Entry::Deleted(id) => _ = self.hosting.deleted.remove(&id),
            Entry::Behaviour { index, holder, side, old } => {
                let new = mem::replace(&mut self.behaviours.live[index].runners[holder][side], old);
                self.drop_behaviour(new);
            }
            Entry::OnDestroyed(index) => drop(self.behaviours.live[index].on_destroyed.pop()),
            Entry::Ownership { index, old } => self.table.get_mut(index).ownership = old,
            Entry::Link { client, old: Some(link) } => drop(self.links.insert(client, *link)),
            Entry::Link { client, old: None } => drop(self.links.remove(&client)),
            Entry::OwnedEntity { client, old } => {
                if let Some(link) = self.links.get_mut(&client) {
                    link.owned = old;
                }
            }
            Entry::LinkEvent(_) | Entry::Fulfilment(_) => {}
            Entry::Alarm(key) => drop(self.alarms.waiting.remove(&key)),
            Entry::Asker(promise) => drop(self.promises.askers.remove(&promise)),
            Entry::Ticking(old) => _ = self.tickers.replace(old.0, old.1),
            Entry::Triggers(undoing) => _ = self.triggers.apply(*undoing),
            Entry::TakenCall(mut delivery) => {
                let answers = &mut self.turn.answers;
                if let Some(place) =
                    answers.iter().rposition(|answer| answer.number == delivery.number)
                {
                    delivery.call.callback = Some(answers.remove(place).callback);
                }
                if delivery.number <= savepoint.local_calls {
                    self.mailbox.get_mut().put_back(*delivery);
                }
            }
        }
    }

    pub(super) fn restore_property(&mut self, index: EntityIndex, position: usize, bytes: &[u8]) {
        self.tell_watchers(index, News::Written(position));
        let entity = self.table.get_mut(index);
        let address = self.model.types[entity.kind].properties[position].address;
        entity.values.restore(address.holder, address.position, bytes);
    }

    /// Lets replication, saving and the game's `on_destroyed` hooks know of a turn that has ended.
    pub(super) fn commit(&mut self) {
        self.timers.get_mut().commit();
        let mut entries = mem::take(&mut self.journal.entries);
        let mut link_events = Vec::new();
        for entry in &entries {
            match entry {
                Entry::Property(OldProperty { index, position, payer, .. }) => {
                    let entity = self.table.mark(*index, Mark::Property(*position));
                    if let Some(payer) = payer {
                        entity.payers.retain(|(earlier, _)| earlier != position);
                        entity.payers.push((*position, *payer));
                    }
                }
                Entry::Pose { index, mark, .. } => _ = self.table.mark(*index, *mark),
                Entry::LinkEvent(event) => link_events.push(&**event),
                _ => {}
            }
        }
        if !link_events.is_empty() {
            self.replicate_link_events(&link_events);
        }
        for entry in entries.drain(..) {
            match entry {
                Entry::Property(old) => {
                    _ = self.journal.written_in.remove(&(old.index, old.position))
                }
                Entry::Behaviour { old, .. } => self.drop_behaviour(old),
                Entry::Ended(index) => self.hand_over_final_values(index),
                Entry::Fulfilment(fulfilment) => fulfilment.commit(),
                _ => {}
            }
        }
        entries.shrink_to(KEPT_ENTRIES);
        self.journal.entries = entries;
        self.journal.written_in.shrink_to(KEPT_ENTRIES);
        self.journal.scratch.clear();
        self.journal.scratch.shrink_to(KEPT_SCRATCH_BYTES);
    }
}
