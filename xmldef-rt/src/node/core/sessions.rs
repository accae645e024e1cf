//! Sessions: which client plays which entity, through takeovers, lost links and each `give`.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Core;
use super::checkpoints::Waiter;
use super::errands::Errand;
use crate::connection::{Code, Status};
use crate::entity::side::CELL;
use crate::entity::{ClientId, EntityId, SessionEvent, World};
use crate::node::error::{NodeError, Result};
use crate::node::job::RowKey;
use crate::tokio::Peer;
use crate::tokio::endpoint::shutting_down;

pub(crate) type Token = [u8; 16];

/// Sessions are numbered in the order of their starts.
pub(super) type SessionId = u64;

#[derive(Default)]
pub(crate) struct Sessions {
    pub(super) all: BTreeMap<SessionId, Session>,
    pub(super) last_id: SessionId,
    pub(super) by_account: HashMap<RowKey, SessionId>,
    pub(super) by_entity: HashMap<EntityId, SessionId>,
    pub(super) by_guest: HashMap<EntityId, SessionId>,
    pub(super) by_client: HashMap<ClientId, SessionId>,
    /// In a cluster, the entities of the clients whose sessions are on other nodes.
    pub elsewhere: HashMap<ClientId, EntityId>,
    /// The entities that clients have just been given, which may be in no space yet.
    given: Vec<EntityId>,
    pub directory: Directory,
}

pub(super) struct Session {
    /// The row that it was attached to, unless it is a guest's.
    pub account: Option<RowKey>,
    /// The entity that was made for it, if it is a guest's.
    pub guest: Option<EntityId>,
    /// What its client has now.
    pub entity: EntityId,
    pub peer: Peer,
    pub token: Token,
    /// When its link was lost, in the game's time.
    pub lost_at: Option<Duration>,
}

/// The latest peer of each session, by its token. Connections and handlers read it.
#[derive(Clone, Default)]
pub(crate) struct Directory(Arc<Mutex<HashMap<Token, (SessionId, Peer)>>>);

impl Directory {
    pub(super) fn lock(&self) -> MutexGuard<'_, HashMap<Token, (SessionId, Peer)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The peer that had `token` last.
    pub fn find(&self, token: &[u8]) -> Option<Peer> {
        self.lock().get(token).map(|(_, peer)| peer.clone())
    }

    pub fn connected_peers(&self) -> Vec<Peer> {
        let mut peers = Vec::from_iter(self.lock().values().map(|(_, peer)| peer.clone()));
        peers.retain(Peer::is_connected);
        peers.sort_by_key(Peer::id);
        peers
    }
}

impl Sessions {
    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    /// Whether a session needs the live `entity` of `row`.
    pub(super) fn holds(&self, row: RowKey, entity: EntityId) -> bool {
        self.by_account.contains_key(&row) || self.by_entity.contains_key(&entity)
    }

    fn insert(&mut self, id: SessionId, session: Session) {
        self.by_account.extend(session.account.map(|row| (row, id)));
        self.by_entity.insert(session.entity, id);
        self.by_guest.extend(session.guest.map(|guest| (guest, id)));
        self.by_client.insert(client_of(&session.peer), id);
        self.directory.lock().insert(session.token, (id, session.peer.clone()));
        self.all.insert(id, session);
    }

    pub(super) fn remove(&mut self, id: SessionId) -> Option<Session> {
        let session = self.all.remove(&id)?;
        if let Some(row) = &session.account {
            self.by_account.remove(row);
        }
        self.by_entity.remove(&session.entity);
        if let Some(guest) = &session.guest {
            self.by_guest.remove(guest);
        }
        let client = client_of(&session.peer);
        if self.by_client.get(&client) == Some(&id) {
            self.by_client.remove(&client);
        }
        self.directory.lock().remove(&session.token);
        Some(session)
    }
}

impl Core {
    /// Starts a session of `peer` on a live `entity`, or takes over the one that it has, and says
    /// whether it could. `then` gets the entity that the peer then has, once what the hooks have
    /// changed is durable.
    pub fn attach(
        &mut self,
        peer: &Peer,
        entity: EntityId,
        then: impl FnOnce(Result<EntityId>) + Send + 'static,
    ) -> bool {
        let admitted = self.admit(peer);
        let earlier_writes = self.world.stored_writes();
        let attached = admitted.and_then(|()| self.start_session(peer, entity));
        let is_attached = attached.is_ok();
        if is_attached && self.world.stored_writes() != earlier_writes {
            self.checkpoints.wait(Waiter::Step(Box::new(|_| then(attached))));
        } else {
            then(attached);
        }
        is_attached
    }

    pub(super) fn insert_session(&mut self, id: SessionId, session: Session) {
        if self.is_clustered && session.lost_at.is_none() {
            self.errands.push(Errand::SessionChanged(session.peer.clone()));
        }
        self.sessions.insert(id, session);
    }

    /// Returns the entity that the peer then has, which a rule may have given that session instead.
    fn start_session(&mut self, peer: &Peer, entity: EntityId) -> Result<EntityId> {
        let account = self.registry().row_of(entity);
        let by_account = account.and_then(|row| self.sessions.by_account.get(&row));
        let earlier = by_account.or(self.sessions.by_entity.get(&entity)).copied();
        let own = self.sessions.by_client.get(&client_of(peer)).copied();
        let (entity, event) = match earlier.map(|id| &self.sessions.all[&id]) {
            Some(session) if earlier == own => return Ok(session.entity),
            Some(session) if session.lost_at.is_some() => (session.entity, SessionEvent::Resumed),
            Some(session) => (session.entity, SessionEvent::TakenOver),
            None => (entity, SessionEvent::Attached),
        };
        let token = new_token()?;
        self.hand_over(peer, entity, event)?;

        // The peer has logged in again, as another player. The first lingers, as if its link were lost.
        let mut own_account = None;
        if let Some(session) = own.and_then(|id| self.sessions.all.get_mut(&id)) {
            session.lost_at = Some(self.game_time);
            own_account = Some(session.account);
            self.sessions.directory.lock().remove(&session.token);
        }
        let mut account = account;
        let mut guest = account.is_none().then_some(entity);
        if let Some(session) = earlier.and_then(|id| self.sessions.remove(id)) {
            self.replace_peer(&session, peer);
            account = session.account;
            guest = session.guest;
        }
        // An identity that the game has chosen stays.
        let earlier_identity = own_account.map(|account| self.identity_of(account, peer));
        if peer.identity().is_none() || peer.identity() == earlier_identity {
            peer.authenticate(self.identity_of(account, peer));
        }
        peer.give_resume_token(&token);
        self.sessions.last_id += 1;
        let session = Session { account, guest, entity, peer: peer.clone(), token, lost_at: None };
        self.insert_session(self.sessions.last_id, session);
        Ok(entity)
    }

    fn identity_of(&self, account: Option<RowKey>, peer: &Peer) -> String {
        match account {
            Some(row) => self.describe(row),
            None => format!("guest {}", peer.id()),
        }
    }

    /// Goes on with the session of `token` on a new connection.
    pub fn resume(&mut self, peer: &Peer, token: &[u8]) {
        if self.try_to_resume(peer, token).is_err() {
            peer.disconnect_with(Status::new(Code::SESSION_ENDED, "the session has ended"));
        }
    }

    pub(super) fn try_to_resume(&mut self, peer: &Peer, token: &[u8]) -> Result {
        self.admit(peer)?;
        let id = self.sessions.directory.lock().get(token).map(|(id, _)| *id);
        let id = id.ok_or_else(|| NodeError::not_found("such session"))?;
        self.hand_over(peer, self.sessions.all[&id].entity, SessionEvent::Resumed)?;
        if let Some(session) = self.sessions.remove(id) {
            self.replace_peer(&session, peer);
            peer.give_resume_token(token);
            self.insert_session(id, Session { peer: peer.clone(), lost_at: None, ..session });
        }
        Ok(())
    }

    /// Makes `peer` a client of the world, if it is not yet.
    pub fn admit(&mut self, peer: &Peer) -> Result {
        if self.is_stopping {
            return Err(NodeError::stopped());
        }
        if !peer.is_connected() {
            return Err(NodeError::disconnected());
        }
        self.gateway.admitter()(peer.clone());
        self.receive();
        Ok(())
    }

    /// Gives `entity` to `peer`, puts it into its space and tells it, in one turn.
    fn hand_over(&mut self, peer: &Peer, entity: EntityId, event: SessionEvent) -> Result {
        let client = client_of(peer);
        let turn = |world: &mut World| {
            let Some(mut live) = world.untyped(entity) else {
                return Err(NodeError::not_found(format_args!(
                    "live entity with the id {}",
                    entity.0
                )));
            };
            if live.entity_type().number.is_none() {
                let name = live.entity_type().name();
                return Err(NodeError::invalid(format_args!(
                    "`{name}` has no member that clients see"
                )));
            }
            if !live.give(client) {
                return Err(NodeError::disconnected());
            }
            place_if_new(world, entity);
            world.tell_session(entity, event);
            Ok(())
        };
        self.world.turn(turn)?
    }

    /// Ends the earlier connection of a session, unless that has gone on to play another.
    fn replace_peer(&self, earlier: &Session, peer: &Peer) {
        if earlier.lost_at.is_none() && earlier.peer.id() != peer.id() {
            earlier.peer.disconnect_with(Status::replaced());
        }
    }

    pub(super) fn follow_give(&mut self, entity: EntityId, client: ClientId) {
        let Some(&id) = self.sessions.by_client.get(&client) else { return };
        if let Some(&other) = self.sessions.by_entity.get(&entity)
            && other != id
            && let Some(robbed) = self.sessions.remove(other)
        {
            self.replace_peer(&robbed, &self.sessions.all[&id].peer);
            self.touch_all(robbed.account);
            if let Some(guest) = robbed.guest.filter(|guest| *guest != entity) {
                self.let_go(guest);
            }
        }
        let Some(session) = self.sessions.remove(id) else { return };
        self.touch_all(self.registry().row_of(session.entity));
        self.insert_session(id, Session { entity, ..session });
        self.sessions.given.push(entity);
    }

    /// Finds a space for each player's entity that has been given, or whose space has been destroyed.
    pub(super) fn place_the_placeless(&mut self) {
        for entity in mem::take(&mut self.sessions.given) {
            if needs_place(&self.world, entity) {
                let _ = self.world.turn(|world| world.return_to_space(entity));
            }
        }
        for entity in self.world.take_displaced() {
            if self.world.space_of(entity).is_none() {
                let _ = self.world.turn(|world| world.place_anew(entity));
            }
        }
    }

    pub(super) fn lose_link(&mut self, client: ClientId) {
        let id = self.sessions.by_client.remove(&client);
        if let Some(session) = id.and_then(|id| self.sessions.all.get_mut(&id)) {
            session.lost_at = Some(self.game_time);
            // It is still there if a rule has called `World::disconnect`.
            session.peer.disconnect("the game has ended this connection");
        }
    }

    pub(super) fn end_session_of_ended(&mut self, entity: EntityId) {
        self.end_session_of(entity, "the player's entity has ended");
    }

    pub fn end_session_of(&mut self, entity: EntityId, reason: &str) {
        if let Some(&id) = self.sessions.by_entity.get(&entity) {
            self.end_session(id, Status::new(Code::SESSION_ENDED, reason));
        }
    }

    pub(super) fn end_lingering_sessions(&mut self) {
        let has_lingered = |session: &Session| {
            let lost_for = session.lost_at.map(|at| self.game_time.saturating_sub(at));
            lost_for.is_some_and(|time| time >= self.settings.linger)
                && !self.is_elsewhere(session.entity)
        };
        let ids = self.sessions.all.iter().filter(|(_, session)| has_lingered(session));
        for id in Vec::from_iter(ids.map(|(id, _)| *id)) {
            self.end_session(id, Status::new(Code::SESSION_ENDED, "the session has ended"));
        }
    }

    pub(super) fn end_all_sessions(&mut self) {
        for id in Vec::from_iter(self.sessions.all.keys().copied()) {
            self.end_session(id, shutting_down());
        }
    }

    /// Ends each connection at once and runs no hook, as nothing more will be saved or sent.
    pub fn drop_all_peers(&mut self) {
        for peer in self.sessions.directory.connected_peers() {
            peer.endpoint.close(shutting_down());
        }
        self.sessions.directory.lock().clear();
    }

    fn end_session(&mut self, id: SessionId, reason: Status) {
        let Some(session) = self.sessions.remove(id) else { return };
        let _ = self.world.turn(|world| world.tell_session(session.entity, SessionEvent::Ended));
        let account = session.account.and_then(|row| self.registry().live(row));
        if session.lost_at.is_none() {
            self.dismiss(session.peer, reason);
        }
        for entity in [Some(session.entity), session.guest, account].into_iter().flatten() {
            self.let_go(entity);
        }
    }

    /// Ends a connection, after the answers that wait to be durable.
    fn dismiss(&mut self, peer: Peer, reason: Status) {
        if self.checkpoints.holds_answer_for(client_of(&peer)) {
            self.checkpoints.wait(Waiter::Farewell(peer, reason));
        } else {
            peer.disconnect_with(reason);
        }
    }

    /// Puts away an entity of a session that has ended, unless something else needs it.
    fn let_go(&mut self, entity: EntityId) {
        if self.sessions.by_entity.contains_key(&entity) {
            return;
        }
        if self.registry().row_of(entity).is_some_and(|row| self.is_needed(row, entity)) {
            self.world.take_back(entity);
        } else {
            self.put_away(entity);
        }
    }

    fn touch_all(&mut self, rows: impl IntoIterator<Item = RowKey>) {
        for row in rows {
            self.touch(row);
        }
    }
}

pub(super) fn client_of(peer: &Peer) -> ClientId {
    ClientId(peer.id())
}

fn new_token() -> Result<Token> {
    let mut token = Token::default();
    getrandom::fill(&mut token)
        .map_err(|error| NodeError::faulty(format_args!("no random token: {error}")))?;
    Ok(token)
}

/// An entity that a rule has taken out of its space stays out.
fn needs_place(world: &World, entity: EntityId) -> bool {
    world.type_of(entity).is_some_and(|ty| ty.parts[CELL]) && world.last_space_of(entity).is_none()
}

fn place_if_new(world: &mut World, entity: EntityId) {
    if needs_place(world, entity) {
        world.return_to_space(entity);
    }
}
