//! A connected client, and what it has been told.

use std::sync::Arc;

use super::output::Output;
use super::outputs::OutputHint;
use super::seats::Seats;
use crate::entity::record::put_time;
use crate::entity::schema::levels::{EVERYWHERE, Levels, OWNER};
use crate::entity::space::SpaceInfo;
use crate::entity::world::table::EntityIndex;

/// An entity in one client's view.
pub(super) struct ViewEntry {
    pub index: u32,
    /// The levels that the client is in, and those that it was in at `version`.
    pub levels: Levels,
    pub sent_levels: Levels,
    /// It grows for as long as the budget puts the entity off.
    pub priority: f32,
    /// The version that the client has, or 0 if it has not been told of the entity yet.
    pub version: u64,
    /// For each ring, the version that the client had when it left that one.
    pub left_at: Box<[u64]>,
    /// The number of the seat that it last had, as a steady entity or in a batch of entries.
    pub last_seat: u32,
}

impl ViewEntry {
    pub fn new(index: EntityIndex, levels: Levels) -> Self {
        Self {
            index: index as u32,
            levels,
            sent_levels: 0,
            priority: 0.0,
            version: 0,
            left_at: Box::default(),
            last_seat: 0,
        }
    }

    /// For an entity that was steady up to `version`.
    pub fn unsteady(index: EntityIndex, version: u64) -> Self {
        Self { sent_levels: EVERYWHERE, version, ..Self::new(index, EVERYWHERE) }
    }
}

/// How well a client reads what it is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(feature = "tokio"), allow(dead_code))]
pub(crate) enum Pace {
    #[default]
    KeepingUp,
    /// It has much to read. Its state waits, and merges, until that is less.
    BackedUp,
    /// It has been backed up for a while.
    Lagging,
}

/// A tick's number, and the world's time in it.
#[derive(Clone, Copy, Default)]
pub(super) struct TickTime {
    pub tick: u64,
    pub millis: u64,
}

#[derive(Default)]
pub(in crate::entity::world) struct Viewer {
    pub budget: usize,
    pub pace: Pace,
    pub reads_batches: bool,
    pub(super) output: OutputHint,
    /// Its calls, by their places in the outbox.
    pub(super) calls: Vec<usize>,
    pub(super) own: Option<ViewEntry>,
    /// What it has been told of its space.
    pub(super) space: Option<Arc<SpaceInfo>>,
    /// The entities in view that it gets the [steady updates](super::steady) of, and the others.
    pub(super) seats: Seats,
    pub(super) entries: Vec<ViewEntry>,
    /// Those that it has been told are in another space, in order.
    pub(super) elsewhere: Vec<u32>,
    /// The time of its last packet.
    pub(super) time: TickTime,
}

impl Viewer {
    pub(super) fn own(&mut self, index: EntityIndex) {
        self.own = Some(ViewEntry::new(index, OWNER));
    }

    /// Starts a packet with the time, and returns its length so far.
    #[inline]
    pub(super) fn begin_packet(&self, now: TickTime, output: &mut Output) -> usize {
        put_time(now.tick - self.time.tick, now.millis - self.time.millis, &mut output.bytes);
        output.packet_len()
    }

    /// A packet that has not grown beyond `empty_len` is not sent.
    #[inline]
    pub(super) fn end_packet(&mut self, now: TickTime, empty_len: usize, output: &mut Output) {
        if output.packet_len() == empty_len {
            output.bytes.truncate(output.bytes.len() - empty_len);
        } else {
            self.time = now;
            output.end_packet();
        }
    }

    pub fn own_index(&self) -> Option<EntityIndex> {
        self.own.as_ref().map(|own| own.index as EntityIndex)
    }

    pub fn is_told_elsewhere(&self, index: EntityIndex) -> bool {
        self.elsewhere.binary_search(&(index as u32)).is_ok()
    }

    /// The other entities that it has been told of.
    pub fn known(&self) -> impl Iterator<Item = EntityIndex> {
        let told = self.entries.iter().filter(|entry| entry.version > 0);
        self.seats.present().chain(told.map(|entry| entry.index as EntityIndex))
    }
}
