//! Giving a client its entity, on whichever node that is: at a login, at a resume, and after the
//! node of its session has died.

use super::Member;
use crate::cluster::message::{Asker, Attachment, ClientInfo, Deed, Question, Reply, Row};
use crate::connection::Status;
use crate::entity::EntityId;
use crate::node::{self, Core, Job, NodeError, NodeErrorKind, Result, Target, Token};
use crate::tokio::Peer;

/// What a client is given in a cluster: the id of its entity, by which any gateway finds its session.
pub(super) fn relayed_token(entity: u32, token: Token) -> Vec<u8> {
    [&entity.to_le_bytes()[..], &token].concat()
}

pub(super) fn read_relayed_token(bytes: &[u8]) -> Option<(EntityId, Token)> {
    let (entity, token) = bytes.split_first_chunk()?;
    let entity = u32::try_from(i32::from_le_bytes(*entity)).ok()?;
    Some((EntityId(entity), token.try_into().ok()?))
}

/// At the node of the handler.
impl Member {
    pub(super) fn log_in(
        &mut self,
        core: &mut Core,
        peer: &Peer,
        entity: EntityId,
        reply: node::Reply,
    ) {
        let Some(client) = self.lanes.info_of(peer.id()) else {
            let _ = reply.send(Err(NodeError::disconnected()));
            return;
        };
        let id = client.id;
        self.ask_to_attach(
            core,
            entity,
            client,
            Attachment::Login,
            move |member, core, outcome| {
                if let Ok(entity) = outcome {
                    member.note_entity_of(core, id, Some(entity.0));
                }
                let _ = reply.send(Ok(Box::new(outcome)));
            },
        );
    }

    /// It fails with `NotFound` if the entity has ended, or its node has died.
    fn ask_to_attach(
        &mut self,
        core: &mut Core,
        entity: EntityId,
        client: ClientInfo,
        attachment: Attachment,
        then: impl FnOnce(&mut Self, &mut Core, Result<EntityId>) + Send + 'static,
    ) {
        self.when_open(core, move |member, core| {
            let deed = Deed::Attach(Box::new(client), attachment);
            member.ask_for_deed(core, entity, deed, |member, core, reply| {
                then(member, core, attached(reply))
            });
        });
    }

    pub(super) fn recover_from_row(
        &mut self,
        core: &mut Core,
        asker: Asker,
        client: Box<ClientInfo>,
        row: &Row,
    ) {
        let Some(row) = self.names.row(row) else {
            let error = NodeError::not_found("such entity in this release");
            return self.answer(core, asker, Reply::Failed(error));
        };
        let tell = move |member: &mut Self, core: &mut Core, outcome: Result<EntityId>| {
            let reply = match outcome {
                Ok(entity) => Reply::Entity(entity.0),
                Err(error) if error.kind() == NodeErrorKind::NotFound => Reply::Again,
                Err(error) => Reply::Failed(error),
            };
            member.answer(core, asker, reply);
        };
        let attach = self.steps.then(move |member, core, found: Result<EntityId>| match found {
            Ok(entity) => member.ask_to_attach(core, entity, *client, Attachment::Recovery, tell),
            Err(error) => member.answer(core, asker, Reply::Failed(error)),
        });
        self.when_open(core, move |_, core| {
            core.checkout(Target::Row(row), Job::Locate(Box::new(attach)))
        });
    }
}

/// At the node of the entity.
impl Member {
    pub(super) fn attach(
        &mut self,
        core: &mut Core,
        entity: EntityId,
        client: &ClientInfo,
        attachment: Attachment,
        asker: Asker,
    ) {
        let Some(peer) = self.open_lane(core, client, false) else {
            let error = NodeError::new(
                NodeErrorKind::Unavailable,
                "the entity's node has no server for clients",
            );
            return self.answer(core, asker, Reply::Failed(error));
        };
        let id = client.id;
        let finish =
            self.steps.then(move |member, core, outcome: Result<EntityId>| match outcome {
                // The handler's reply takes the same way as the snapshot.
                Ok(entity) if asker.node == member.me => {
                    member.answer(core, asker, Reply::Entity(entity.0))
                }
                Ok(entity) => {
                    _ = member.when_served(id, move |member, core| {
                        member.answer(core, asker, Reply::Entity(entity.0))
                    })
                }
                Err(error) => member.answer(core, asker, Reply::Failed(error)),
            });
        let rival = core.party_of(entity).peer.filter(|other| other.id() != id);
        match attachment {
            Attachment::Rejoin(_) | Attachment::Recovery if rival.is_some() => {
                finish(Err(NodeError::new(
                    NodeErrorKind::Taken,
                    "another connection has the session",
                )));
            }
            Attachment::Resume(token) | Attachment::Rejoin(token) => {
                finish(core.resume_relayed(&peer, &token).map(|()| entity))
            }
            Attachment::Login | Attachment::Recovery => _ = core.attach(&peer, entity, finish),
        }
    }
}

/// At the gateway.
impl Member {
    /// Looks for the session by its token, and else starts it anew from its `account`.
    pub(super) fn recover(
        &mut self,
        core: &mut Core,
        client: u64,
        entity: EntityId,
        attachment: Attachment,
        account: Option<Row>,
    ) {
        let Some(info) = self.client_info(client) else { return };
        self.ask_to_attach(core, entity, info, attachment, move |member, _, outcome| {
            match (outcome, account) {
                (Ok(_), _) => {}
                (Err(_), Some(account)) => member.restart_session(client, account),
                (Err(_), None) => member.close_front(client, Status::session_ended()),
            }
        });
    }

    fn restart_session(&mut self, client: u64, account: Row) {
        let Some(info) = self.client_info(client).filter(|_| self.is_recovering(client)) else {
            return;
        };
        let Some(node) = self.least_loaded() else {
            return self.restart_session_later(client, account);
        };
        self.roster.promise(node, 1);
        let question = Question::Recover(Box::new(info), account.clone());
        self.ask(node, question, move |member, _, reply| match reply {
            Reply::Entity(_) => {}
            Reply::Failed(error) => match error.kind() {
                NodeErrorKind::Taken => member.close_front(client, Status::replaced()),
                NodeErrorKind::Unavailable | NodeErrorKind::Stopped => {
                    member.restart_session_later(client, account);
                }
                _ => {
                    tracing::warn!(%error, client, "a player cannot be brought back");
                    member.close_front(client, Status::session_ended());
                }
            },
            _ => member.restart_session_later(client, account),
        });
    }

    fn restart_session_later(&mut self, client: u64, account: Row) {
        self.retry_later(move |member, _| member.restart_session(client, account));
    }
}

fn attached(reply: Reply) -> Result<EntityId> {
    match reply {
        Reply::Entity(entity) => Ok(EntityId(entity)),
        Reply::Failed(error) => Err(error),
        _ => Err(NodeError::not_found("such live entity")),
    }
}
