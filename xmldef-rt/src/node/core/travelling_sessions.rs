//! Sessions that go from one node of a cluster to another, with their entities.

use std::time::Duration;

use super::Core;
use super::sessions::{Session, Token, client_of};
use crate::connection::Status;
use crate::entity::{ClientId, EntityId};
use crate::node::error::{NodeError, Result};
use crate::node::job::RowKey;
use crate::tokio::Peer;

/// A session as it is between two nodes.
#[derive(Clone)]
pub(crate) struct SessionState {
    pub account: Option<RowKey>,
    pub guest: Option<EntityId>,
    pub entity: EntityId,
    pub token: Token,
    pub identity: Option<String>,
    /// For how long its link has been lost.
    pub lost_for: Option<Duration>,
}

/// The entities that stay together for a session, and its peer unless the link is lost.
pub(crate) struct Party {
    /// The first is the one that the client has, which decides where they are.
    pub entities: Vec<EntityId>,
    pub peer: Option<Peer>,
}

impl Core {
    /// An entity that no session needs is a party by itself.
    pub fn party_of(&self, entity: EntityId) -> Party {
        let Some(session) = self.session_needing(entity) else {
            return Party { entities: vec![entity], peer: None };
        };
        let account = session
            .account
            .and_then(|row| self.registry().live(row).or(self.registry().in_transit.entity(row)));
        let mut entities = vec![session.entity];
        for companion in [account, session.guest].into_iter().flatten() {
            if !entities.contains(&companion) && self.world.is_here(companion) {
                entities.push(companion);
            }
        }
        Party { entities, peer: session.lost_at.is_none().then(|| session.peer.clone()) }
    }

    fn session_needing(&self, entity: EntityId) -> Option<&Session> {
        let sessions = &self.sessions;
        let by_account =
            self.registry().row_of(entity).and_then(|row| sessions.by_account.get(&row));
        let id =
            sessions.by_entity.get(&entity).or(by_account).or(sessions.by_guest.get(&entity))?;
        sessions.all.get(id)
    }

    pub fn has_session(&self, entity: EntityId) -> bool {
        self.session_needing(entity).is_some()
    }

    pub fn session_count(&self) -> usize {
        self.sessions.count()
    }

    pub fn session_of_client(&self, client: ClientId) -> Option<SessionState> {
        let session = self.sessions.all.get(self.sessions.by_client.get(&client)?)?;
        session.lost_at.is_none().then(|| self.state_of(session))
    }

    /// Takes the session whose client has `entity`, with no hook.
    pub fn take_session(&mut self, entity: EntityId) -> Option<SessionState> {
        let id = *self.sessions.by_entity.get(&entity)?;
        let session = self.sessions.remove(id)?;
        Some(self.state_of(&session))
    }

    fn state_of(&self, session: &Session) -> SessionState {
        SessionState {
            account: session.account,
            guest: session.guest,
            entity: session.entity,
            token: session.token,
            identity: session.peer.identity(),
            lost_for: session.lost_at.map(|at| self.game_time.saturating_sub(at)),
        }
    }

    /// Goes on with a session whose entities have arrived. The only hook that runs is `link_lost`, if
    /// the session's link was lost on the way.
    pub fn put_session(&mut self, state: SessionState, peer: Option<Peer>) {
        let SessionState { account, guest, entity, token, identity, lost_for } = state;
        let peer = peer
            .filter(|peer| self.admit(peer).is_ok() && self.world.is_connected(client_of(peer)));
        let lost_at = match &peer {
            Some(peer) => {
                if let Some(mut live) = self.world.untyped(entity) {
                    live.give(client_of(peer));
                }
                None
            }
            None => Some(self.game_time.saturating_sub(lost_for.unwrap_or_default())),
        };
        let has_just_lost_link = peer.is_none() && lost_for.is_none();
        let peer = peer.unwrap_or_else(|| Peer::ended(identity));
        self.sessions.last_id += 1;
        let session = Session { account, guest, entity, peer, token, lost_at };
        self.insert_session(self.sessions.last_id, session);
        if has_just_lost_link {
            self.world.orphan(entity);
        }
    }

    /// Goes on with the session of `token` for a peer at any gateway.
    pub fn resume_relayed(&mut self, peer: &Peer, token: &[u8]) -> Result {
        let earlier = self.sessions.directory.find(token);
        let earlier = earlier.ok_or_else(|| NodeError::not_found("such session"))?;
        // They are one peer if the entity has come back from a move to a node that died.
        let identity = earlier.identity();
        peer.endpoint.lock().session.adopt_identity(identity);
        self.try_to_resume(peer, token)
    }

    /// For a client that has logged in as another player, on another node. Its session here lingers.
    pub fn release_client(&mut self, client: ClientId) {
        let id = self.sessions.by_client.remove(&client);
        if let Some(session) = id.and_then(|id| self.sessions.all.get_mut(&id)) {
            session.lost_at = Some(self.game_time);
            self.sessions.directory.lock().remove(&session.token);
            self.world.orphan(session.entity);
        }
    }

    /// Takes out an entity that lives on, or has ended, on another node. Its connection ends if there
    /// is a `reason`.
    pub fn forfeit(&mut self, entity: EntityId, reason: Option<Status>) {
        let party = self.party_of(entity);
        if self.take_session(party.entities[0]).is_some() {
            self.world.take_back(party.entities[0]);
        }
        if let Some(peer) = party.peer
            && let Some(reason) = reason
        {
            peer.disconnect_with(reason);
        }
        self.world.send_off(entity);
    }
}
