//! Sending entities to the node where they belong.
//!
//! A party first comes to rest: its client's gateway holds new requests, and the earlier ones run. It
//! is then frozen, and its calls are kept. It leaves once its last state is durable, its own calls are
//! accepted and its client has had all that this node has made for it.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Member;
use super::homes::Home;
use crate::cluster::message::{
    Party, Place, Question, Reply, RowHandover, Traveller, TravellingSession,
};
use crate::cluster::records::{NodeId, Stage};
use crate::cluster::settings::MoveRule;
use crate::entity::EntityId;
use crate::node::{Core, Handover, SessionState};

/// How long a move waits for the entity's answers and scripts, and for its client's handlers. Later ones still
/// run here, and no longer find it.
const ANSWER_PATIENCE: Duration = Duration::from_secs(5);
const HANDLER_PATIENCE: Duration = Duration::from_secs(1);

/// How long a party stays that has been turned away.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Departures {
    /// By the first entity of the party, as are the frozen ones.
    wishes: BTreeMap<EntityId, Wish>,
    frozen: BTreeMap<EntityId, Frozen>,
    /// Those that have been sent, with the place that each will have.
    sent: FxHashMap<EntityId, Place>,
}

struct Wish {
    since: Duration,
    /// The client whose requests its gateway has been asked to hold.
    paused_client: Option<u64>,
}

struct Frozen {
    to: NodeId,
    party: Party,
    is_durable: bool,
    is_client_served: bool,
}

impl Departures {
    pub fn is_empty(&self) -> bool {
        self.wishes.is_empty() && self.frozen.is_empty() && self.sent.is_empty()
    }

    pub fn has_none_under_way(&self) -> bool {
        self.frozen.is_empty() && self.sent.is_empty()
    }

    pub fn is_under_way(&self, entity: EntityId) -> bool {
        self.sent.contains_key(&entity)
    }
}

enum Destination {
    Stay,
    /// It is being found out.
    Undecided,
    Node(NodeId),
}

impl Member {
    /// Has an entity move, if it is not where it belongs.
    pub(super) fn check_whereabouts(&mut self, core: &mut Core, entity: EntityId) {
        self.check_whereabouts_after(core, entity, Duration::ZERO);
    }

    fn check_whereabouts_after(&mut self, core: &mut Core, entity: EntityId, pause: Duration) {
        if !core.world.is_here(entity) || self.end_if_outlived(core, entity) {
            return;
        }
        let leader = core.party_of(entity).entities[0];
        if !matches!(self.destination(core, leader), Destination::Stay) {
            let wish = Wish { since: core.now() + pause, paused_client: None };
            self.departures.wishes.entry(leader).or_insert(wish);
        }
    }

    fn destination(&mut self, core: &mut Core, entity: EntityId) -> Destination {
        if self.stage == Stage::Closing || !core.world.is_here(entity) {
            return Destination::Stay;
        }
        if let Some(space) = core.world.space_of(entity) {
            return match self.home_of(core, space) {
                Home::Here => Destination::Stay,
                Home::Undecided => Destination::Undecided,
                Home::Node(node) => Destination::Node(node),
            };
        }
        let row = core.registry().row_of(entity);
        let is_singleton =
            row.is_some_and(|row| core.registry().singleton(row.kind) == Some(row.id));
        let node = match self.founder.node() {
            Some(founder) if is_singleton && founder != self.me && self.takes_entities(founder) => {
                Some(founder)
            }
            _ if self.stage == Stage::Draining => self.heir(),
            // A player whose entity has no cell part would otherwise stay on a gateway.
            _ if !self.settings.has_world && core.has_session(entity) => self.least_loaded(),
            _ => None,
        };
        node.map_or(Destination::Stay, Destination::Node)
    }

    pub(super) fn advance_departures(&mut self, core: &mut Core) {
        let mut leaving = Vec::new();
        for leader in Vec::from_iter(self.departures.wishes.keys().copied()) {
            leaving.extend(self.prepare_to_leave(core, leader).map(|to| (leader, to)));
        }
        if !leaving.is_empty() {
            self.freeze_all(core, leaving);
        }
        for leader in Vec::from_iter(self.departures.frozen.keys().copied()) {
            self.send_if_ready(core, leader);
        }
    }

    /// Returns where the party goes, once it has come to rest.
    fn prepare_to_leave(&mut self, core: &mut Core, leader: EntityId) -> Option<NodeId> {
        let party = core.party_of(leader);
        let destination = if party.entities[0] == leader {
            self.destination(core, leader)
        } else {
            Destination::Stay
        };
        let client = party.peer.map(|peer| peer.id());
        let to = match destination {
            Destination::Node(node) if self.takes_entities(node) => Some(node),
            Destination::Node(_) | Destination::Undecided => None,
            Destination::Stay => {
                self.hold_requests_of(leader, None);
                self.departures.wishes.remove(&leader);
                return None;
            }
        };
        let waited = core.now().checked_sub(self.departures.wishes.get(&leader)?.since);
        self.hold_requests_of(leader, client.filter(|_| to.is_some() && waited.is_some()));
        let waited = waited?;
        let is_busy = |entity: &EntityId| {
            let is_waiting = core.world.has_waiting_method(*entity);
            core.world.is_lent(*entity) || (waited < ANSWER_PATIENCE && is_waiting)
        };
        let is_client_at_rest =
            client.is_none_or(|client| self.is_at_rest(client, waited < HANDLER_PATIENCE));
        to.filter(|_| is_client_at_rest && !party.entities.iter().any(is_busy))
    }

    /// Has the gateway hold the requests of `client`, and no longer those of another that it held for the party.
    fn hold_requests_of(&mut self, leader: EntityId, client: Option<u64>) {
        let Some(wish) = self.departures.wishes.get_mut(&leader) else { return };
        let earlier = std::mem::replace(&mut wish.paused_client, client);
        if earlier == client {
            return;
        }
        if let Some(earlier) = earlier {
            self.unpause(earlier);
        }
        if let Some(client) = client {
            self.pause(client);
        }
    }

    fn freeze_all(&mut self, core: &mut Core, leaving: Vec<(EntityId, NodeId)>) {
        let mut has_clients = false;
        for (leader, _) in &leaving {
            let party = core.party_of(*leader);
            has_clients |= party.peer.is_some();
            for entity in party.entities {
                core.world.tell_leaving(entity);
            }
        }
        if has_clients {
            core.flush_updates();
        }
        // The calls that those hooks have made count among their entities' own.
        self.run_errands(core);
        for (leader, to) in leaving {
            let party = core.party_of(leader);
            let paused_client =
                self.departures.wishes.get(&leader).and_then(|wish| wish.paused_client);
            // Otherwise a hook has changed the party, and it is looked at anew.
            if party.entities[0] == leader
                && party.peer.map(|peer| peer.id()) == paused_client
                && party
                    .entities
                    .iter()
                    .all(|entity| core.world.is_here(*entity) && !core.world.is_lent(*entity))
            {
                self.departures.wishes.remove(&leader);
                self.freeze(core, party.entities, paused_client, to);
            }
        }
    }

    fn freeze(
        &mut self,
        core: &mut Core,
        entities: Vec<EntityId>,
        client: Option<u64>,
        to: NodeId,
    ) {
        let leader = entities[0];
        let session = core.take_session(leader).map(|state| self.name_session(state, client));
        let mut travellers = Vec::new();
        for &entity in &entities {
            self.hold_calls_for(core, entity);
            let moves = self.directory.moves_of(entity) + 1;
            let snapshot = core.world.snapshot(entity);
            travellers.extend(snapshot.map(|snapshot| Traveller {
                snapshot,
                row: None,
                moves,
                calls: Vec::new(),
            }));
        }
        let note_rows = self.steps.then(move |member, _, rows: Vec<Option<Handover>>| {
            let Some(frozen) = member.departures.frozen.get_mut(&leader) else { return };
            frozen.is_durable = true;
            for (traveller, row) in frozen.party.travellers.iter_mut().zip(rows) {
                traveller.row = row.map(|row| member.names.name_handover(row));
            }
        });
        core.give_up_rows(&entities, note_rows);

        let party = Party { travellers, session };
        let frozen = Frozen { to, party, is_durable: false, is_client_served: client.is_none() };
        self.departures.frozen.insert(leader, frozen);
        if let Some(client) = client {
            self.hand_over(client, to, move |member, _| {
                if let Some(frozen) = member.departures.frozen.get_mut(&leader) {
                    frozen.is_client_served = true;
                }
            });
        }
        for entity in entities {
            core.world.set_emigrant(entity, true);
            core.world.send_off(entity);
        }
    }

    fn name_session(&self, state: SessionState, client: Option<u64>) -> TravellingSession {
        TravellingSession {
            account: state.account.map(|row| self.names.name_row(row)),
            guest: state.guest.map(|guest| guest.0),
            entity: state.entity.0,
            token: state.token,
            identity: state.identity,
            lost_for: state.lost_for,
            client: client.and_then(|client| self.lanes.info_of(client)),
        }
    }

    fn send_if_ready(&mut self, core: &mut Core, leader: EntityId) {
        let frozen = &self.departures.frozen[&leader];
        let has_own_calls =
            ids_of(&frozen.party).into_iter().any(|entity| self.calls.has_any_of(entity));
        if !frozen.is_durable
            || !frozen.is_client_served
            || (has_own_calls && self.settings.obeys(MoveRule::WaitForOwnCalls))
        {
            return;
        }
        let Some(Frozen { to, mut party, .. }) = self.departures.frozen.remove(&leader) else {
            return;
        };
        for traveller in &mut party.travellers {
            let entity = EntityId(traveller.snapshot.id);
            traveller.calls = self.take_held_calls(core, entity);
            self.note_departure(core, entity);
            self.departures.sent.insert(entity, Place::At { node: to, moves: traveller.moves });
        }
        if !self.takes_entities(to) {
            return self.take_party_back(core, party);
        }
        self.ask(to, Question::Arrive(Box::new(party.clone())), move |member, core, reply| {
            match reply {
                Reply::Done => member.end_departures(core, &party, true),
                Reply::Undelivered => member.take_party_back(core, party),
                Reply::TurnedAway(rows) => member.take_party_back(core, with_rows(party, rows)),
                // It may have lived there for a while, so only its rows say what it is now.
                _ => {
                    member.end_departures(core, &party, false);
                    member.lose_party(core, party, || Reply::Unknown);
                }
            }
        });
    }

    /// Where a party will be, which no node may be told before it is.
    pub(super) fn early_address(&self, entity: EntityId) -> Option<Place> {
        let place = self.departures.sent.get(&entity).copied();
        place.filter(|_| !self.settings.obeys(MoveRule::RevealAfterArrival))
    }

    fn take_party_back(&mut self, core: &mut Core, party: Party) {
        for entity in ids_of(&party) {
            self.departures.sent.remove(&entity);
        }
        self.take_in(core, party, None);
    }

    /// For a party that is back here, and is to try again.
    pub(super) fn try_again_later(&mut self, core: &mut Core, leader: EntityId) {
        self.check_whereabouts_after(core, leader, RETRY_PAUSE);
    }

    /// Ends the calls and the session of a party that has died on its way.
    pub(super) fn lose_party(&mut self, core: &mut Core, party: Party, reply: fn() -> Reply) {
        for traveller in party.travellers {
            for call in traveller.calls {
                self.give_up(core, call, reply());
            }
        }
        let client = party.session.and_then(|session| session.client);
        self.tell_session_is_lost(client.map(|client| client.id));
    }

    /// Takes the outcome of the party's move, for each of its entities that has not been back since.
    fn end_departures(&mut self, core: &mut Core, party: &Party, has_arrived: bool) {
        for traveller in &party.travellers {
            let sent_to = self.departures.sent.get(&EntityId(traveller.snapshot.id));
            if let Some(&place @ Place::At { moves, .. }) = sent_to
                && moves == traveller.moves
            {
                // One that was lost may have moved on before its node died.
                let place = if has_arrived { place } else { Place::Unknown };
                self.end_departure(core, traveller, place);
            }
        }
    }

    /// An entity may come round faster than the answer of the node that it was sent to. That answer
    /// must not be taken for the end of its next move.
    pub(super) fn end_earlier_departures(&mut self, core: &mut Core, party: &Party) {
        for traveller in &party.travellers {
            if let Some(&place) = self.departures.sent.get(&EntityId(traveller.snapshot.id)) {
                self.end_departure(core, traveller, place);
            }
        }
    }

    pub(super) fn end_departure(&mut self, core: &mut Core, traveller: &Traveller, place: Place) {
        let entity = EntityId(traveller.snapshot.id);
        self.departures.sent.remove(&entity);
        if let Some(row) = traveller.row.as_ref().and_then(|row| self.names.row(&row.row)) {
            core.end_transit(row);
        }
        self.note_followed(entity);
        self.end_move(entity, place);
        self.learn(core, entity, place);
    }
}

pub(super) fn ids_of(party: &Party) -> Vec<EntityId> {
    party.travellers.iter().map(|traveller| EntityId(traveller.snapshot.id)).collect()
}

fn with_rows(mut party: Party, rows: Vec<Option<RowHandover>>) -> Party {
    for (traveller, row) in party.travellers.iter_mut().zip(rows) {
        traveller.row = row;
    }
    party
}
