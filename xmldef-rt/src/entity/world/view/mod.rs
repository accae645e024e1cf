//! What each client has in view, and the packet that it gets in a tick.

mod cache;
mod news;
mod packet;
mod sight;

use std::mem;

use rustc_hash::FxHashMap;

use super::history::Stamps;
use super::{Index, World};
use crate::entity::layout::{EVERYWHERE, Layout, Levels, OWNER};
use crate::entity::pose::Ground;
use crate::entity::record::{NOBODY, Put, control};
use crate::entity::{ClientId, SpaceId};
use cache::Cache;
use news::News;
use packet::Packer;
use sight::Sight;

/// What a view reads of an entity in every tick.
pub(super) struct Beacon {
    pub ground: Ground,
    pub space: Option<SpaceId>,
    /// Of its last two changes.
    pub stamps: Stamps,
    kind: u32,
    has_rings: bool,
    pub is_shown: bool,
    pub has_calls: bool,
}

impl Beacon {
    pub fn new(kind: usize, layout: &Layout) -> Self {
        Self {
            ground: Ground::default(),
            space: None,
            stamps: Stamps::default(),
            kind: kind as u32,
            has_rings: !layout.rings.is_empty(),
            is_shown: layout.number.is_some(),
            has_calls: false,
        }
    }
}

/// An entity in one client's view.
struct Entry {
    index: u32,
    /// The levels that the client is in, and those that it was in at `version`.
    levels: Levels,
    sent_levels: Levels,
    /// It grows for as long as the budget puts the entity off.
    priority: f32,
    /// The version that the client has, or 0 if it has not been told of the entity yet.
    version: u64,
    /// For each ring, the version that the client had when it left that one.
    left_at: Box<[u64]>,
}

impl Entry {
    fn new(index: Index, levels: Levels) -> Self {
        let index = index as u32;
        Self { index, levels, sent_levels: 0, priority: 0.0, version: 0, left_at: Box::default() }
    }

    /// For one that was steady up to `version`.
    fn unsteady(index: u32, version: u64) -> Self {
        Self { sent_levels: EVERYWHERE, version, ..Self::new(index as Index, EVERYWHERE) }
    }
}

/// A connected client.
#[derive(Default)]
pub(super) struct Viewer {
    pub identity: Option<String>,
    pub budget: usize,
    pub output: Vec<u8>,
    /// Its calls in the outbox.
    pub calls: Vec<usize>,
    own: Option<Entry>,
    /// The entities in view that [`News`] keeps up to date, and the others.
    steady: Vec<u32>,
    entries: Vec<Entry>,
    is_awake: bool,
}

impl Viewer {
    pub fn new(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn own(&mut self, index: Index) {
        self.own = Some(Entry::new(index, OWNER));
    }

    pub fn own_index(&self) -> Option<Index> {
        self.own.as_ref().map(|own| own.index as Index)
    }

    pub fn known(&self) -> impl Iterator<Item = Index> {
        let others =
            self.entries.iter().filter(|entry| entry.version > 0).map(|entry| &entry.index);
        self.steady.iter().chain(others).map(|index| *index as Index)
    }

    pub fn post(&mut self, packet: &[u8], client: ClientId, with_output: &mut Vec<ClientId>) {
        if !packet.is_empty() {
            with_output.extend(self.output.is_empty().then_some(client));
            self.output.put_delimited(packet);
        }
    }
}

/// What all viewers share in one tick, and memory that serves one after the other.
#[derive(Default)]
pub(super) struct Round {
    /// Each entity's calls to other clients, by their places in the outbox.
    pub calls: FxHashMap<Index, Vec<usize>>,
    pub news: News,
    cache: Cache,
    sight: Sight,
    packet: Vec<u8>,
}

impl World {
    /// Has the next tick look at this client.
    pub(super) fn wake(&mut self, client: ClientId) -> Option<&mut Viewer> {
        let viewer = self.viewers.get_mut(&client)?;
        if !mem::replace(&mut viewer.is_awake, true) {
            self.awake.push(client);
        }
        Some(viewer)
    }

    pub(super) fn serve_viewers(&mut self) {
        // In the order of the cells, so that neighbours find their entities in the cache.
        let (earlier, mut near) = (mem::take(&mut self.awake), Vec::new());
        self.grid.drain_touched(|index| near.extend(self.is_owned[index].then_some(index)));
        let near: Vec<_> = near.into_iter().filter_map(|index| self.record(index).owner).collect();
        for client in &near {
            self.wake(*client);
        }

        let (mut round, mut viewers) = (mem::take(&mut self.round), mem::take(&mut self.viewers));
        let mut behind = Vec::new();
        round.news.seal();
        for client in near.into_iter().chain(earlier) {
            let Some(viewer) = viewers.get_mut(&client) else { continue };
            if mem::take(&mut viewer.is_awake) {
                round.sight.look(self, &round.news, viewer);
                let postponed = Packer::new(self, &mut round.cache, &mut round.packet).tick(
                    client,
                    viewer,
                    &mut round.sight,
                    &round.news,
                    &round.calls,
                );
                viewer.post(&round.packet, client, &mut self.with_output);
                self.stats.postponed_updates += postponed as u64;
                behind.extend((postponed > 0).then_some(client));
            }
        }
        self.served_at = self.clock;
        round.cache.clear();
        round.news.clear(&self.beacons);
        round.calls.drain().for_each(|(index, _)| self.beacons[index].has_calls = false);
        (self.round, self.viewers) = (round, viewers);
        self.outbox.take();
        self.awake.clear();
        for client in behind {
            self.wake(client);
        }
    }

    /// Sends the client the last of its own entity, and has it forget all that it knows.
    pub(super) fn reset_viewer(&mut self, client: ClientId) {
        let Some(mut viewer) = self.viewers.remove(&client) else { return };
        let mut packet = Vec::new();
        Packer::new(self, &mut Cache::default(), &mut packet).farewell(&mut viewer);
        packet.put_control(NOBODY, control::RESET, None, &[]);
        viewer.post(&packet, client, &mut self.with_output);
        (viewer.own, viewer.steady, viewer.entries) = Default::default();
        self.viewers.insert(client, viewer);
    }
}
