//! Serving clients whose sockets are at gateways. Each has a *lane* here: a session of its own, whose
//! frames go over the link to its gateway. That is so even if the gateway is this node.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Member, Step};
use crate::cluster::message::{ClientInfo, HomeNote, Message, ToFront, ToLane};
use crate::cluster::pipe::{PipeEnd, pipe};
use crate::cluster::records::NodeId;
use crate::connection::Hello;
use crate::entity::{ClientId, EntityId};
use crate::message::Message as _;
use crate::node::Core;
use crate::tokio::Peer;
use crate::tokio::relay::RelayedClient;

#[derive(Default)]
pub(super) struct Lanes {
    by_client: FxHashMap<u64, Lane>,
    last_marker: u64,
}

struct Lane {
    info: ClientInfo,
    peer: Peer,
    pipe: PipeEnd,
    is_closed: bool,
    /// How many requests for a pause the gateway has not confirmed yet.
    unconfirmed_pauses: usize,
    /// What waits until the gateway has come to each marker.
    markers: BTreeMap<u64, Step>,
}

impl Lanes {
    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.by_client.len()
    }

    pub fn info_of(&self, client: u64) -> Option<ClientInfo> {
        let lane = self.by_client.get(&client)?;
        Some(ClientInfo { identity: lane.peer.identity(), ..lane.info.clone() })
    }

    pub fn gateway_of(&self, client: u64) -> Option<NodeId> {
        self.by_client.get(&client).map(|lane| lane.info.gateway)
    }

    /// Whether no handler is running for any client.
    pub fn are_idle(&self) -> bool {
        self.by_client.values().all(|lane| lane.is_at_rest(true) && lane.markers.is_empty())
    }
}

impl Lane {
    fn is_at_rest(&self, waits_for_handlers: bool) -> bool {
        let has_open_calls = self.peer.endpoint.lock().session.has_open_calls();
        self.pipe.is_read()
            && self.peer.has_started_all()
            && !(waits_for_handlers && has_open_calls)
    }
}

impl Member {
    /// The client's peer on this node. There is none until the game has made its server.
    pub(super) fn open_lane(
        &mut self,
        core: &mut Core,
        info: &ClientInfo,
        is_by_gateway: bool,
    ) -> Option<Peer> {
        let id = info.id;
        if let Some(lane) = self.lanes.by_client.get(&id) {
            lane.peer.endpoint.lock().session.adopt_identity(info.identity.clone());
            return Some(lane.peer.clone());
        }
        let server = self.server.as_ref()?;
        let steps = self.steps.clone();
        let (transport, pipe) =
            pipe(move || steps.push(move |member, core| member.carry_output(core, id)));
        let hello = Hello::decode(&info.hello).unwrap_or_default();
        let client =
            RelayedClient { id, hello, address: info.address, identity: info.identity.clone() };
        let peer = server.serve_relayed(client, transport);
        let lane = Lane {
            info: info.clone(),
            peer: peer.clone(),
            pipe,
            is_closed: false,
            unconfirmed_pauses: 0,
            markers: BTreeMap::new(),
        };
        self.lanes.by_client.insert(id, lane);
        self.note_entity_of(core, id, info.entity);
        if !is_by_gateway {
            self.tell_front(id, ToFront::Opened);
        }
        Some(peer)
    }

    pub(super) fn note_entity_of(&mut self, core: &mut Core, client: u64, entity: Option<u32>) {
        if let Some(entity) = entity
            && let Some(lane) = self.lanes.by_client.get_mut(&client)
        {
            lane.info.entity = Some(entity);
            core.sessions.elsewhere.insert(ClientId(client), EntityId(entity));
        }
    }

    fn tell_front(&mut self, client: u64, note: ToFront) {
        if let Some(gateway) = self.lanes.by_client.get(&client).map(|lane| lane.info.gateway) {
            self.send(gateway, Message::ToFront(client, note));
        }
    }

    pub(super) fn take_lane_order(
        &mut self,
        core: &mut Core,
        from: NodeId,
        client: u64,
        order: ToLane,
    ) {
        if let ToLane::Open(info) = &order
            && self.open_lane(core, info, true).is_none()
        {
            self.send(from, Message::ToFront(client, ToFront::Unserved));
        }
        let Some(lane) = self.lanes.by_client.get_mut(&client) else { return };
        match order {
            ToLane::Open(_) => {}
            ToLane::Frames(bytes) => lane.pipe.receive(&bytes),
            ToLane::Room(bytes) => lane.pipe.add_room(bytes),
            ToLane::Standing { identity, entity } => {
                lane.peer.endpoint.lock().session.adopt_identity(identity);
                self.note_entity_of(core, client, entity);
            }
            ToLane::Paused => lane.unconfirmed_pauses = lane.unconfirmed_pauses.saturating_sub(1),
            ToLane::Reached(marker) => self.waiting_steps.extend(lane.markers.remove(&marker)),
            ToLane::Release => core.release_client(ClientId(client)),
            ToLane::Closed => self.close_lane(client),
        }
    }

    fn carry_output(&mut self, core: &mut Core, client: u64) {
        let Some(lane) = self.lanes.by_client.get(&client) else { return };
        let taken = lane.pipe.take();
        if !taken.output.is_empty() {
            self.tell_front(client, ToFront::Frames(taken.output));
        }
        if taken.room > 0 {
            self.tell_front(client, ToFront::Room(taken.room));
        }
        if taken.is_shut {
            self.close_lane(client);
            self.lanes.by_client.remove(&client);
            core.sessions.elsewhere.remove(&ClientId(client));
        }
    }

    pub(super) fn flush_lanes(&mut self, core: &mut Core) {
        for client in Vec::from_iter(self.lanes.by_client.keys().copied()) {
            self.carry_output(core, client);
        }
    }

    /// Its session still handles what has arrived, and then ends as if its socket had.
    fn close_lane(&mut self, client: u64) {
        if let Some(lane) = self.lanes.by_client.get_mut(&client) {
            lane.pipe.end();
            lane.is_closed = true;
            self.waiting_steps.extend(std::mem::take(&mut lane.markers).into_values());
        }
    }

    pub(super) fn close_lanes_from(&mut self, gateway: NodeId) {
        let lanes = self.lanes.by_client.values().filter(|lane| lane.info.gateway == gateway);
        for client in Vec::from_iter(lanes.map(|lane| lane.info.id)) {
            self.close_lane(client);
        }
    }

    pub(super) fn tell_home(&mut self, core: &mut Core, peer: &Peer) {
        let client = peer.id();
        let Some(session) = core.session_of_client(ClientId(client)) else { return };
        self.note_entity_of(core, client, Some(session.entity.0));
        let note = HomeNote {
            entity: session.entity.0,
            account: session.account.map(|row| self.names.name_row(row)),
            token: session.token,
            identity: session.identity,
            client_hash: core.world.model().client_hash.clone(),
        };
        self.tell_front(client, ToFront::Home(Box::new(note)));
        self.check_whereabouts(core, session.entity);
    }

    pub(super) fn tell_session_is_lost(&mut self, client: Option<u64>) {
        if let Some(client) = client {
            self.tell_front(client, ToFront::Lost);
        }
    }

    /// Has the gateway hold the client's requests.
    pub(super) fn pause(&mut self, client: u64) {
        if let Some(lane) = self.lanes.by_client.get_mut(&client) {
            lane.unconfirmed_pauses += 1;
            lane.pipe.set_watched(true);
            self.tell_front(client, ToFront::Pause);
        }
    }

    pub(super) fn unpause(&mut self, client: u64) {
        if let Some(lane) = self.lanes.by_client.get(&client) {
            lane.pipe.set_watched(false);
            self.tell_front(client, ToFront::GoOn);
        }
    }

    /// Whether all that a paused client has sent here has started. One that is gone is not, until
    /// its session has heard so.
    pub(super) fn is_at_rest(&self, client: u64, waits_for_handlers: bool) -> bool {
        let Some(lane) = self.lanes.by_client.get(&client) else { return false };
        !lane.is_closed && lane.unconfirmed_pauses == 0 && lane.is_at_rest(waits_for_handlers)
    }

    /// Runs `then` once the client's gateway has passed on all that was made for it so far, or it is gone.
    pub(super) fn when_served(
        &mut self,
        client: u64,
        then: impl FnOnce(&mut Self, &mut Core) + Send + 'static,
    ) -> u64 {
        self.lanes.last_marker += 1;
        let marker = self.lanes.last_marker;
        match self.lanes.by_client.get_mut(&client).filter(|lane| !lane.is_closed) {
            Some(lane) => {
                lane.markers.insert(marker, Box::new(then));
                lane.peer.endpoint.update(|state| state.session.push_marker(marker));
            }
            None => self.waiting_steps.push_back(Box::new(then)),
        }
        marker
    }

    /// Ends this node's packets for a client whose session goes to the node `to`.
    pub(super) fn hand_over(
        &mut self,
        client: u64,
        to: NodeId,
        then: impl FnOnce(&mut Self, &mut Core) + Send + 'static,
    ) {
        // The marker's frame follows this note, as only this task carries a lane's output.
        let marker = self.when_served(client, then);
        self.tell_front(client, ToFront::Handover { marker, to });
        if let Some(lane) = self.lanes.by_client.get(&client) {
            lane.pipe.set_watched(false);
        }
    }
}
