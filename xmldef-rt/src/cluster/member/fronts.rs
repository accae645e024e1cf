//! A gateway's side of its clients. Each has a *front* here, which sends each of its requests down
//! the lane to the node that serves it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Member;
use super::front_lanes::FrontLane;
use super::recovery::{read_relayed_token, relayed_token};
use crate::cluster::message::{Attachment, ClientInfo, HomeNote, Message, ToFront, ToLane};
use crate::cluster::records::{NodeId, Stage};
use crate::cluster::splicer::Splicer;
use crate::connection::{Answer, Code, Request, Status};
use crate::entity::EntityId;
use crate::message::Message as _;
use crate::node::Core;
use crate::tokio::Peer;
use crate::tokio::claims::{UnstartedEntityCall, UnstartedRoute};
use crate::tokio::relay::Relayed;

/// How long a request waits for a node to serve it. News of one that has just started may be late.
const UNSERVED_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Fronts {
    pub by_client: FxHashMap<u64, Front>,
    /// Those that have so much to read that their lanes get no room.
    pub backed_up: BTreeSet<u64>,
    /// Those whose next request no node serves, and since when.
    unserved: BTreeMap<u64, Duration>,
}

pub(super) struct Front {
    pub peer: Peer,
    pub lanes: BTreeMap<NodeId, FrontLane>,
    pub splicer: Splicer,
    requests: VecDeque<(Request, UnstartedEntityCall)>,
    pub session: Session,
    /// What its home has last said of the session.
    note: Option<HomeNote>,
    /// The node that serves it while it has no session, and the one for each target.
    lobby: Option<NodeId>,
    by_target: BTreeMap<String, NodeId>,
    /// What its lanes have been told.
    identity: Option<String>,
    is_finished: bool,
}

/// Where a client's session is. Its requests wait unless that is `None` or `At`.
pub(super) enum Session {
    None,
    At(NodeId),
    /// It is about to leave this node.
    Paused(NodeId),
    Moving {
        from: NodeId,
        to: NodeId,
    },
    /// It is being searched for. The claim keeps even the guards from its requests until it has an identity.
    Recovering(Option<UnstartedRoute>),
}

impl Fronts {
    pub fn count(&self) -> usize {
        self.by_client.len()
    }
}

impl Session {
    fn depends_on(&self, node: NodeId) -> bool {
        match *self {
            Self::At(home) | Self::Paused(home) => home == node,
            Self::Moving { from, to } => from == node || to == node,
            Self::None | Self::Recovering(_) => false,
        }
    }
}

impl Member {
    pub(in crate::cluster) fn take_relayed(&mut self, core: &mut Core, relayed: Relayed) {
        match relayed {
            Relayed::Request(peer, request, claim) => {
                let client = peer.id();
                self.front_of(peer).requests.push_back((request, claim));
                self.pass_requests(client);
            }
            Relayed::Resume(peer, token, claim) => {
                let client = peer.id();
                self.front_of(peer).session = Session::Recovering(Some(claim));
                match read_relayed_token(&token) {
                    Some((entity, token)) => {
                        self.recover(core, client, entity, Attachment::Resume(token), None)
                    }
                    None => self.close_front(client, Status::session_ended()),
                }
            }
            Relayed::Event(client, event) => self.pass_event(client, event),
            Relayed::Finished(client) => {
                if let Some(front) = self.fronts.by_client.get_mut(&client) {
                    front.is_finished = true;
                    self.pass_requests(client);
                }
            }
        }
    }

    fn front_of(&mut self, peer: Peer) -> &mut Front {
        self.fronts.by_client.entry(peer.id()).or_insert_with(|| Front {
            lanes: BTreeMap::new(),
            splicer: Splicer::default(),
            requests: VecDeque::new(),
            session: Session::None,
            note: None,
            lobby: None,
            by_target: BTreeMap::new(),
            identity: None,
            // A request that was behind a handler that hung can come after the end.
            is_finished: peer.endpoint.lock().is_finished(),
            peer: peer.clone(),
        })
    }

    pub(super) fn client_info(&self, client: u64) -> Option<ClientInfo> {
        let front = self.fronts.by_client.get(&client)?;
        Some(ClientInfo {
            id: client,
            gateway: self.me,
            hello: front.peer.hello().encode_to_vec().into(),
            address: front.peer.address(),
            identity: front.peer.identity(),
            entity: front.note.as_ref().map(|note| note.entity),
        })
    }

    pub(super) fn is_recovering(&self, client: u64) -> bool {
        self.fronts
            .by_client
            .get(&client)
            .is_some_and(|front| matches!(front.session, Session::Recovering(_)))
    }

    pub(super) fn tell_lane(&mut self, node: NodeId, client: u64, order: ToLane) {
        self.send(node, Message::ToLane(client, order));
    }

    /// Sends on the requests that may go, and ends a front that has finished and has none left.
    pub(super) fn pass_requests(&mut self, client: u64) {
        self.share_identity(client);
        while let Some(front) = self.fronts.by_client.get(&client)
            && matches!(front.session, Session::None | Session::At(_))
            && let Some((request, _)) = front.requests.front()
        {
            let node = self.node_for(client, request.route_id);
            let must_wait = match node {
                Some(node) => {
                    self.fronts.unserved.remove(&client);
                    !self.has_room(client, node)
                }
                None => {
                    let now = self.seen_time.unwrap_or_default();
                    now < *self.fronts.unserved.entry(client).or_insert(now) + UNSERVED_PATIENCE
                }
            };
            if must_wait {
                break;
            }
            let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
            let Some((request, _claim)) = front.requests.pop_front() else { return };
            match node {
                Some(node) => self.pass_request(client, node, &request),
                None => refuse(&front.peer, &request),
            }
        }
        let Some(front) = self.fronts.by_client.get(&client) else { return };
        let is_waiting =
            !front.requests.is_empty() || front.lanes.values().any(|lane| !lane.asks.is_empty());
        front.peer.endpoint.note_relayed_work(is_waiting);
        let has_nowhere_to_go = matches!(front.session, Session::Recovering(_));
        if front.is_finished && (front.requests.is_empty() || has_nowhere_to_go) {
            for node in Vec::from_iter(front.lanes.keys().copied()) {
                self.tell_lane(node, client, ToLane::Closed);
            }
            self.fronts.by_client.remove(&client);
        }
    }

    pub(super) fn retry_unserved(&mut self) {
        let Fronts { by_client, unserved, .. } = &mut self.fronts;
        unserved.retain(|client, _| {
            by_client.get(client).is_some_and(|front| !front.requests.is_empty())
        });
        for client in Vec::from_iter(unserved.keys().copied()) {
            self.pass_requests(client);
        }
    }

    /// A hook of the gateway's server, or a handler on any node, may have authenticated the client.
    pub(super) fn share_identity(&mut self, client: u64) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        let identity = front.peer.identity();
        if identity != front.identity {
            front.identity = identity;
            self.share_standing(client);
        }
    }

    fn share_standing(&mut self, client: u64) {
        let Some(front) = self.fronts.by_client.get(&client) else { return };
        let identity = front.identity.clone();
        let entity = front.note.as_ref().map(|note| note.entity);
        for node in Vec::from_iter(front.lanes.keys().copied()) {
            self.tell_lane(node, client, ToLane::Standing { identity: identity.clone(), entity });
        }
    }

    /// A node is chosen once for each client and target, so that its requests keep their order.
    fn node_for(&mut self, client: u64, route_id: u32) -> Option<NodeId> {
        let route = self.server.as_ref().and_then(|server| server.contract().0.route(route_id));
        let target = route.and_then(|route| route.target.as_deref()).map(str::to_owned);
        let front = self.fronts.by_client.get(&client)?;
        if let Some(target) = target {
            let earlier =
                front.by_target.get(&target).copied().filter(|node| self.serves(*node, &target));
            if let Some(node) = earlier.or_else(|| self.choose_for(&target, client)) {
                self.fronts.by_client.get_mut(&client)?.by_target.insert(target, node);
                return Some(node);
            }
        }
        if let Session::At(home) = front.session {
            return Some(home);
        }
        let earlier = front.lobby.filter(|node| self.takes_work(*node));
        let own = Some(self.me).filter(|me| self.takes_work(*me));
        // The last node of a cluster serves its clients until they are gone.
        let last = Some(self.me).filter(|_| self.settings.has_world);
        let lobby = earlier.or(own).or_else(|| self.least_loaded()).or(last);
        self.fronts.by_client.get_mut(&client)?.lobby = lobby;
        lobby
    }

    pub(super) fn serves(&self, node: NodeId, target: &str) -> bool {
        let (stage, targets) = match self.roster.get(node) {
            _ if node == self.me => (self.stage, &self.settings.targets),
            Some(seen) => (seen.record.stage, &seen.record.targets),
            None => return false,
        };
        stage == Stage::Ready && targets.iter().any(|served| served == target)
    }

    /// Spreads the callers, each of which has its own `number`, evenly over the nodes of a target.
    pub(super) fn choose_for(&self, target: &str, number: u64) -> Option<NodeId> {
        let mut nodes = Vec::from_iter(self.roster.others().map(|(node, _)| node));
        nodes.push(self.me);
        nodes.retain(|node| self.serves(*node, target));
        nodes.get(number.checked_rem(nodes.len() as u64)? as usize).copied()
    }

    pub(super) fn take_front_note(
        &mut self,
        core: &mut Core,
        from: NodeId,
        client: u64,
        note: ToFront,
    ) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else {
            if let ToFront::Opened | ToFront::Home(_) = note {
                self.tell_lane(from, client, ToLane::Closed);
            }
            return;
        };
        let lane = front.lanes.entry(from).or_default();
        match note {
            ToFront::Opened => self.share_standing(client),
            ToFront::Unserved => {
                self.close_front(client, Status::new(Code::BUSY, "the server is still starting"))
            }
            ToFront::Frames(bytes) => self.take_frames(from, client, &bytes),
            ToFront::Room(bytes) => lane.unread = lane.unread.saturating_sub(bytes),
            ToFront::Home(note) => self.take_home(from, client, *note),
            ToFront::Pause => {
                if matches!(front.session, Session::At(home) if home == from) {
                    front.session = Session::Paused(from);
                }
                self.tell_lane(from, client, ToLane::Paused);
            }
            ToFront::GoOn => {
                if matches!(front.session, Session::Paused(home) if home == from) {
                    front.session = Session::At(from);
                }
            }
            ToFront::Handover { marker, to } => lane.handover = Some((marker, to)),
            ToFront::Lost => {
                if front.session.depends_on(from) {
                    self.lose_session(core, client);
                }
            }
        }
        self.pass_requests(client);
    }

    fn take_home(&mut self, from: NodeId, client: u64, note: HomeNote) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        // Its calls under way have the numbers of the earlier schema.
        if front.note.as_ref().is_some_and(|earlier| earlier.client_hash != note.client_hash) {
            front.requests.clear();
            return self.close_front(
                client,
                Status::new(Code::SHUTTING_DOWN, "the server has a new release"),
            );
        }
        let token = relayed_token(note.entity, note.token);
        let is_token_new = front
            .note
            .as_ref()
            .is_none_or(|earlier| relayed_token(earlier.entity, earlier.token) != token);
        front.peer.endpoint.update(|state| {
            state.session.adopt_identity(note.identity.clone());
            state.session.log_in();
            if is_token_new {
                state.session.give_resume_token(&token);
            }
        });
        front.note = Some(note);
        front.splicer.begin_source(from);
        let earlier_home = match front.session {
            Session::Paused(home) if home == from => return,
            Session::At(home) | Session::Paused(home) => Some(home).filter(|home| *home != from),
            _ => None,
        };
        front.session = Session::At(from);
        if let Some(home) = earlier_home {
            self.tell_lane(home, client, ToLane::Release);
        }
        self.share_identity(client);
        self.share_standing(client);
    }

    fn lose_session(&mut self, core: &mut Core, client: u64) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        let Some(note) = front.note.clone() else { return };
        front.session = Session::Recovering(None);
        front.splicer.end_source();
        let attachment = Attachment::Rejoin(note.token);
        self.recover(core, client, EntityId(note.entity), attachment, note.account);
    }

    pub(super) fn close_front(&mut self, client: u64, reason: Status) {
        if let Some(front) = self.fronts.by_client.get_mut(&client) {
            front.peer.disconnect_with(reason);
            if let Session::Recovering(claim) = &mut front.session {
                // What it has sent meanwhile is for a session that it does not have.
                *claim = None;
                front.requests.clear();
            }
        }
    }

    pub(super) fn drop_lanes_to(&mut self, core: &mut Core, node: NodeId) {
        let has_left = self.roster.has_said_goodbye(node);
        let affected =
            self.fronts.by_client.iter().filter(|(_, front)| {
                front.lanes.contains_key(&node) || front.session.depends_on(node)
            });
        let mut clients = Vec::from_iter(affected.map(|(client, _)| *client));
        clients.sort_unstable();
        for client in clients {
            let Some(front) = self.fronts.by_client.get_mut(&client) else { continue };
            if let Some(lane) = front.lanes.remove(&node) {
                lane.fail_all(&front.peer);
            }
            // A node leaves only once those that it has sent off have arrived.
            let is_on_its_way =
                has_left && matches!(front.session, Session::Moving { from, .. } if from == node);
            if front.session.depends_on(node) && !is_on_its_way {
                self.lose_session(core, client);
            }
            self.pass_requests(client);
        }
    }
}

fn refuse(peer: &Peer, request: &Request) {
    let status = Status::new(Code::BUSY, "no node serves this route now");
    peer.endpoint.update(|state| {
        if request.id == 0 {
            state.session.refuse_send(request.route_id, &status);
        } else {
            state.session.answer(request.id, Answer::Status(status));
        }
    });
}
