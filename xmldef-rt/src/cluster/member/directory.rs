//! Where entities and created spaces are.
//!
//! An id's block names the node where it was born, and that is told of each move. If it is gone or
//! cannot help, all nodes are asked. So a move writes nothing to the broker's keys.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Member;
use crate::cluster::message::{Message, Place, Question, Reply};
use crate::cluster::records::NodeId;
use crate::entity::world::IdBlocks;
use crate::entity::{EntityId, SpaceId};
use crate::node::Core;

/// How long a place is remembered that has not been used. A search relies on the node that an entity
/// has just left.
const MEMORY: Duration = Duration::from_secs(60);

/// How many entities of nodes that are gone are searched for in one sweep.
const MAX_SEARCHES: usize = 64;

#[derive(Default)]
pub(super) struct Directory {
    /// How often each that is here has moved, unless that is never.
    moves: FxHashMap<EntityId, u32>,
    sightings: FxHashMap<EntityId, Sighting>,
    searched_for: FxHashSet<EntityId>,
    /// The nodes that were told of a move under way.
    waiting_for_move: FxHashMap<EntityId, Vec<NodeId>>,
}

struct Sighting {
    place: Place,
    used_at: Duration,
    /// The highest count of moves at which it has not been found.
    missed: Option<u32>,
}

impl Directory {
    pub fn moves_of(&self, id: EntityId) -> u32 {
        self.moves.get(&id).copied().unwrap_or(0)
    }

    #[cfg(test)]
    pub fn is_waiting(&self) -> bool {
        !self.searched_for.is_empty() || !self.waiting_for_move.is_empty()
    }

    pub fn known_ids(&self) -> impl Iterator<Item = EntityId> {
        self.sightings.keys().copied()
    }

    /// Drops what is known of a space that has been opened anew under its id.
    pub fn forget(&mut self, id: EntityId) {
        self.sightings.remove(&id);
    }
}

impl Member {
    /// Whether this node takes the calls for it.
    pub(super) fn has(&self, core: &Core, id: EntityId) -> bool {
        core.world.is_here(id) || self.deeds.is_held(id) || self.hosts(core, SpaceId::of_serial(id))
    }

    pub(super) fn is_moving(&self, id: EntityId) -> bool {
        self.departures.is_under_way(id) || self.arrivals.is_under_way(id)
    }

    /// What this node can tell `asker` of an id.
    pub(super) fn tell_whereabouts(&mut self, core: &Core, id: EntityId, asker: NodeId) -> Place {
        if self.has(core, id) {
            return Place::At { node: self.me, moves: self.directory.moves_of(id) };
        }
        if self.is_moving(id) {
            if let Some(place) = self.early_address(id) {
                return place;
            }
            let waiting = self.directory.waiting_for_move.entry(id).or_default();
            if !waiting.contains(&asker) {
                waiting.push(asker);
            }
            return Place::Moving;
        }
        if self.directory.moves.contains_key(&id) || !core.world.may_be_abroad(id) {
            return Place::Ended;
        }
        self.directory.sightings.get(&id).map_or(Place::Unknown, |sighting| sighting.place)
    }

    /// Where to send a call to an id that is not here. It begins a search if that is `Unknown`.
    pub(super) fn place_for_calls(&mut self, core: &Core, id: EntityId) -> Place {
        if self.is_moving(id) {
            return self.early_address(id).unwrap_or(Place::Moving);
        }
        if self.directory.moves.contains_key(&id) || !core.world.may_be_abroad(id) {
            return Place::Ended;
        }
        let place = match self.directory.sightings.get_mut(&id) {
            // An id that was called before it was born must not stay ended.
            Some(sighting) if sighting.place == Place::Ended => Place::Ended,
            Some(sighting) => {
                sighting.used_at = core.now();
                sighting.place
            }
            None => self.birthplace(id).map_or(Place::Unknown, |node| Place::At { node, moves: 0 }),
        };
        match place {
            Place::At { node, .. } if node != self.me && !self.roster.is_known_to_be_gone(node) => {
                place
            }
            Place::Ended => place,
            Place::At { .. } | Place::Moving | Place::Unknown => {
                self.search(id);
                Place::Unknown
            }
        }
    }

    fn birthplace(&self, id: EntityId) -> Option<NodeId> {
        let block = IdBlocks::block_of(id);
        let mut others = self.roster.others();
        others.find(|(_, seen)| seen.record.blocks.contains(&block)).map(|(node, _)| node)
    }

    /// Takes what another node has said of an id, unless it is older than what is known.
    pub(super) fn learn(&mut self, core: &mut Core, id: EntityId, place: Place) {
        if !self.has(core, id) {
            self.note_place(core, id, place);
        }
        self.wake_calls_to(core, id);
    }

    pub(super) fn note_place(&mut self, core: &mut Core, id: EntityId, place: Place) {
        let new = Sighting { place: Place::Unknown, used_at: core.now(), missed: None };
        let sighting = self.directory.sightings.entry(id).or_insert(new);
        let is_news = match (sighting.place, place) {
            (_, Place::At { moves, .. }) if sighting.missed >= Some(moves) => false,
            (Place::At { moves: known, .. }, Place::At { moves, .. }) => moves >= known,
            (_, Place::At { .. } | Place::Ended) => true,
            (_, Place::Moving | Place::Unknown) => false,
        };
        if is_news {
            sighting.place = place;
            if place == Place::Ended {
                sighting.missed = None;
            }
            sighting.used_at = core.now();
            core.world.set_emigrant(id, place != Place::Ended);
        }
    }

    /// Notes that a call with this count of moves has not found its target.
    pub(super) fn note_miss(&mut self, core: &Core, id: EntityId, moves: u32) {
        let new = Sighting { place: Place::Unknown, used_at: core.now(), missed: None };
        let sighting = self.directory.sightings.entry(id).or_insert(new);
        sighting.missed = sighting.missed.max(Some(moves));
        if matches!(sighting.place, Place::At { moves: known, .. } if known <= moves) {
            sighting.place = Place::Unknown;
        }
    }

    pub(super) fn search_for_doubted(&mut self, core: &mut Core) {
        for id in core.world.take_doubted() {
            self.search(id);
        }
    }

    fn search(&mut self, id: EntityId) {
        if !self.directory.searched_for.insert(id) {
            return;
        }
        let gone_count = self.roster.gone_count();
        self.ask_all(
            || Question::WhereIs(id.0),
            move |member, core, replies| {
                member.directory.searched_for.remove(&id);
                let has_lost_a_node = member.roster.gone_count() != gone_count;
                member.end_search(core, id, replies, has_lost_a_node);
            },
        );
    }

    /// The node that had the entity as the search began has it still, or names one that had it later.
    /// So it has ended if no reply leads anywhere, unless a node has gone meanwhile: that may have
    /// sent it to one that had answered already.
    fn end_search(
        &mut self,
        core: &mut Core,
        id: EntityId,
        replies: Vec<Reply>,
        has_lost_a_node: bool,
    ) {
        let mut is_moving = false;
        let mut has_missed_a_node = has_lost_a_node;
        for reply in replies {
            match reply {
                Reply::Place(Place::Moving) => is_moving = true,
                Reply::Place(place @ Place::At { .. }) if !self.has(core, id) => {
                    self.note_place(core, id, place)
                }
                Reply::Place(_) => {}
                _ => has_missed_a_node = true,
            }
        }
        let is_found = match self.directory.sightings.get(&id).map(|sighting| sighting.place) {
            Some(Place::At { node, .. }) => {
                node != self.me && !self.roster.is_known_to_be_gone(node)
            }
            _ => false,
        };
        if is_found || has_missed_a_node || self.has(core, id) {
            self.wake_calls_to(core, id);
        } else if is_moving || self.is_moving(id) {
            self.pause_calls_to(core, id);
        } else {
            self.learn(core, id, Place::Ended);
        }
    }

    /// For an entity or a space that has come here.
    pub(super) fn note_arrival(&mut self, core: &mut Core, id: EntityId, moves: u32) {
        self.directory.sightings.remove(&id);
        self.directory.moves.insert(id, moves);
        let place = Place::At { node: self.me, moves };
        if let Some(birthplace) = self.birthplace(id) {
            self.send(birthplace, Message::Sighting { entity: id.0, place });
        }
        core.world.set_emigrant(id, true);
        self.end_move(id, place);
    }

    /// For one that is about to leave.
    pub(super) fn note_departure(&mut self, core: &mut Core, id: EntityId) {
        self.directory.moves.remove(&id);
        self.directory.sightings.remove(&id);
        core.world.set_emigrant(id, true);
    }

    /// Tells those who have waited for a move how it has ended.
    pub(super) fn end_move(&mut self, id: EntityId, place: Place) {
        for node in self.directory.waiting_for_move.remove(&id).unwrap_or_default() {
            self.send(node, Message::Sighting { entity: id.0, place });
        }
    }

    pub(super) fn sweep_directory(&mut self, core: &mut Core) {
        let mut ended = Vec::from_iter(self.directory.moves.keys().copied());
        ended.retain(|id| !self.has(core, *id));
        for id in ended {
            self.directory.moves.remove(&id);
            self.note_place(core, id, Place::Ended);
            if let Some(birthplace) = self.birthplace(id) {
                self.send(birthplace, Message::Sighting { entity: id.0, place: Place::Ended });
            }
        }

        let now = core.now();
        let mut lost = Vec::new();
        self.directory.sightings.retain(|id, sighting| {
            if now < sighting.used_at + MEMORY {
                return true;
            }
            let is_born_here = core.world.id_blocks().is_own(*id) && sighting.place != Place::Ended;
            let is_on_a_live_node =
                matches!(sighting.place, Place::At { node, .. } if self.roster.get(node).is_some());
            if is_born_here && !is_on_a_live_node && lost.len() < MAX_SEARCHES {
                lost.push(*id);
            }
            is_born_here
        });
        for id in lost {
            self.search(id);
        }
    }
}
