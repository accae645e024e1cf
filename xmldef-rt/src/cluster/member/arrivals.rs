//! Taking in a party: claiming its rows, and then starting its entities, its session and its calls.

use rustc_hash::FxHashSet;

use super::Member;
use super::departures::ids_of;
use crate::cluster::message::{Asker, Party, Place, Reply, TravellingSession};
use crate::cluster::records::Stage;
use crate::entity::EntityId;
use crate::node::{ClaimedRow, Core, NodeError, NodeErrorKind, Result, RowKey, SessionState};

#[derive(Default)]
pub(super) struct Arrivals {
    under_way: FxHashSet<EntityId>,
}

struct Arrival {
    party: Party,
    /// There is none if this node has sent the party itself, and takes it back.
    asker: Option<Asker>,
    /// One for each traveller so far.
    claimed: Vec<Option<ClaimedRow>>,
}

impl Arrivals {
    pub fn is_empty(&self) -> bool {
        self.under_way.is_empty()
    }

    pub fn is_under_way(&self, entity: EntityId) -> bool {
        self.under_way.contains(&entity)
    }
}

impl Member {
    pub(super) fn take_in(&mut self, core: &mut Core, party: Party, asker: Option<Asker>) {
        let has_client = party.session.as_ref().is_some_and(|session| session.client.is_some());
        if let Some(asker) = asker
            && (self.stage == Stage::Closing || (has_client && self.server.is_none()))
        {
            return self.answer(core, asker, Reply::Undelivered);
        }
        self.end_earlier_departures(core, &party);
        for (entity, row) in self.rows_of(&party) {
            core.begin_transit(row, entity);
        }
        self.arrivals.under_way.extend(ids_of(&party));
        self.claim_next_row(core, Arrival { party, asker, claimed: Vec::new() });
    }

    fn rows_of(&self, party: &Party) -> Vec<(EntityId, RowKey)> {
        let mut rows = Vec::new();
        for traveller in &party.travellers {
            let row = traveller.row.as_ref().and_then(|row| self.names.row(&row.row));
            rows.extend(row.map(|row| (EntityId(traveller.snapshot.id), row)));
        }
        rows
    }

    fn claim_next_row(&mut self, core: &mut Core, mut arrival: Arrival) {
        while let Some(traveller) = arrival.party.travellers.get(arrival.claimed.len()) {
            let Some(row) = &traveller.row else {
                arrival.claimed.push(None);
                continue;
            };
            let Some(handover) = self.names.handover(row) else {
                let error = NodeError::not_found(format_args!(
                    "entity `{}` in this release",
                    row.row.table
                ));
                return self.turn_away(core, arrival, &error);
            };
            let go_on = self
                .steps
                .then(move |member, core, claimed| member.take_claim(core, arrival, claimed));
            return core.claim_row(handover, None, go_on);
        }
        match self.start_entities(core, &mut arrival) {
            Ok(()) => self.settle_in(core, arrival),
            Err(error) => self.turn_away(core, arrival, &error),
        }
    }

    fn take_claim(&mut self, core: &mut Core, mut arrival: Arrival, claimed: Result<ClaimedRow>) {
        match claimed {
            Ok(claimed) => {
                let traveller = &mut arrival.party.travellers[arrival.claimed.len()];
                traveller.row = Some(self.names.name_handover(claimed.handover));
                arrival.claimed.push(Some(claimed));
                self.claim_next_row(core, arrival);
            }
            Err(error) if error.kind() == NodeErrorKind::Unavailable => {
                self.retry_later(move |member, core| member.claim_next_row(core, arrival));
            }
            Err(error) => self.turn_away(core, arrival, &error),
        }
    }

    /// Starts all of them, or none.
    fn start_entities(&mut self, core: &mut Core, arrival: &mut Arrival) -> Result {
        let mut started = Vec::new();
        for (traveller, claimed) in arrival.party.travellers.iter().zip(arrival.claimed.drain(..)) {
            if let Err(error) = core.receive_entity(&traveller.snapshot, claimed) {
                for entity in started {
                    core.drop_unsaved(entity);
                }
                return Err(error);
            }
            started.push(EntityId(traveller.snapshot.id));
        }
        Ok(())
    }

    fn settle_in(&mut self, core: &mut Core, arrival: Arrival) {
        let Arrival { mut party, asker, .. } = arrival;
        self.end_arrival(core, &party);
        if let Some(asker) = asker {
            self.answer(core, asker, Reply::Done);
        }
        for traveller in &mut party.travellers {
            let entity = EntityId(traveller.snapshot.id);
            self.note_arrival(core, entity, traveller.moves);
            self.doubt_home_of(core, entity);
            self.hold_calls_for(core, entity);
            for call in std::mem::take(&mut traveller.calls) {
                self.accept(core, call);
            }
        }
        if let Some(session) = party.session.take() {
            self.go_on_with_session(core, session);
        }
        let entities = ids_of(&party);
        for &entity in &entities {
            core.world.tell_arrived(entity);
        }
        for &entity in &entities {
            self.release_calls_for(core, entity);
        }
        if asker.is_none() {
            self.try_again_later(core, entities[0]);
        } else {
            self.check_whereabouts(core, entities[0]);
        }
    }

    fn go_on_with_session(&mut self, core: &mut Core, session: TravellingSession) {
        let peer = session.client.and_then(|client| self.open_lane(core, &client, false));
        let state = SessionState {
            account: session.account.and_then(|row| self.names.row(&row)),
            guest: session.guest.map(EntityId),
            entity: EntityId(session.entity),
            token: session.token,
            identity: session.identity,
            lost_for: session.lost_for,
        };
        core.put_session(state, peer);
    }

    fn turn_away(&mut self, core: &mut Core, arrival: Arrival, error: &NodeError) {
        let Arrival { party, asker, claimed } = arrival;
        drop(claimed);
        tracing::warn!(%error, entity = party.travellers[0].snapshot.id, "an entity cannot move here");
        self.end_arrival(core, &party);
        let Some(asker) = asker else {
            for traveller in &party.travellers {
                self.end_departure(core, traveller, Place::Unknown);
            }
            return self.lose_party(core, party, || Reply::Undelivered);
        };
        for entity in ids_of(&party) {
            self.end_move(entity, Place::Unknown);
            self.wake_calls_to(core, entity);
        }
        let rows = party.travellers.into_iter().map(|traveller| traveller.row);
        self.answer(core, asker, Reply::TurnedAway(rows.collect()));
    }

    fn end_arrival(&mut self, core: &mut Core, party: &Party) {
        for (_, row) in self.rows_of(party) {
            core.end_transit(row);
        }
        for entity in ids_of(party) {
            self.arrivals.under_way.remove(&entity);
        }
    }
}
