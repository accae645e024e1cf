//! The guards on a client's calls, and telling it of each answer and refusal.

use std::fmt;

use super::directory::ClientCall;
use super::dispatch::NotRun;
use super::hosting::{HeldAnswer, HostNews};
use super::mailbox::Origin;
use super::promises::Asker;
use super::replicator::{Earshot, Recipients, Standing};
use super::table::{EntityIndex, Ownership};
use super::turn::{Input, Undone};
use super::{Returned, Visibility, World};
use crate::base::Limits;
use crate::entity::ids::ClientId;
use crate::entity::record::{CallHeader, NOBODY, RefusalReason, outcome, put_answer};
use crate::entity::schema::Address;
use crate::entity::schema::tables::Callers;
use crate::entity::side::{BASE, CELL};

/// Why a client's call was not run. The client is told [less](RefusalReason).
///
/// An honest client can earn all but the first two, as its view lags behind the server's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The bytes are no call, or the arguments do not fit their types, their rules or the limits.
    Malformed,
    /// The entity has no `<Exposed/>` method with that number.
    NotExposed,
    /// Only the entity's own client may call the method.
    NotOwner,
    /// The client does not see the entity.
    OutOfView,
    /// No entity has that id.
    Destroyed,
    /// The part has no behaviour, or is a cell part in no space.
    Unhandled,
    /// The client's earlier calls have made the server send or do more than its share.
    Busy,
    /// The client has called the method more often than its `perSecond` allows.
    TooOften,
    /// The method or a call that it caused panicked, and the turn was undone.
    Panicked,
    /// The method ran, and its turn was [undone](super::Undone) for another cause than a panic.
    Undone,
}

/// A client whose call has run, and what its answer depends on.
pub(super) struct AskingClient {
    client: ClientId,
    header: CallHeader,
    /// Whether it gets the response or the declared error.
    is_told: bool,
    /// The count of stored writes before the call.
    earlier_writes: u64,
}

impl World {
    /// Checks and runs one call that the client's [`Replicas`](crate::entity::Replicas) made.
    ///
    /// The call is one [turn](Self::turn). The client hears of an answer or a refusal with the next tick's updates.
    /// Inside another turn this gives `Ok`, and the call is checked and run when that has ended.
    pub fn receive(&mut self, client: ClientId, call: &[u8]) -> Result<(), Refusal> {
        if !self.turn.is_open && self.is_over_share(client) {
            return Err(self.refuse(client, ClientCall::undecoded(call).header, Refusal::Busy));
        }
        let call = self.directory.decode(call, Limits::DEFAULT);
        self.receive_decoded(client, call)
    }

    fn is_over_share(&self, client: ClientId) -> bool {
        self.replicator.debts.borrow().standing(client) >= Standing::InDebt
            || self.mailbox.borrow().is_behind(Origin::Client(client))
    }

    /// Whether the client's next call may run now.
    #[cfg(feature = "tokio")]
    pub(crate) fn standing(&self, client: ClientId) -> Standing {
        let standing = self.replicator.debts.borrow().standing(client);
        let mailbox = self.mailbox.borrow();
        let origin = Origin::Client(client);
        if mailbox.is_behind(origin) || mailbox.has_had_share(origin) || self.has_many_waits(client)
        {
            return standing.max(Standing::InDebt);
        }
        standing
    }

    pub(crate) fn receive_decoded(
        &mut self,
        client: ClientId,
        call: ClientCall,
    ) -> Result<(), Refusal> {
        if self.turn.is_open {
            self.turn.received.push_back((client, call));
            return Ok(());
        }
        let header = call.header;
        self.run_call(client, call).map_err(|refusal| self.refuse(client, header, refusal))
    }

    fn run_call(&mut self, client: ClientId, call: ClientCall) -> Result<(), Refusal> {
        let header =
            call.header.filter(|header| header.entity != NOBODY).ok_or(Refusal::Malformed)?;
        let (index, method) = self.check(client, header)?;
        let arguments = call.arguments.ok_or(Refusal::Malformed)?.arguments;
        let entry = self.model.types[self.table.get(index).kind].method_at(method);
        let answers = entry.answers;
        if let Some(rate) = entry.rate.clone()
            && !self.is_within_rate(client, &rate)
        {
            return Err(Refusal::TooOften);
        }
        self.replicator.debts.get_mut().charge_uncounted(client, call.len);
        let earlier_writes = self.stored_writes();
        let ending = self.isolated(Input::Client(client), |world| {
            world.run_method(index, method, arguments, Some(client), Origin::Client(client))
        });
        // An engine's return values are for servers only.
        let is_told = answers && header.token.is_some();
        let asker = AskingClient { client, header, is_told, earlier_writes };
        match ending {
            (Ok(Returned::Later(promise)), Ok(())) => {
                self.await_promise(promise, Asker::Client(asker));
                Ok(())
            }
            (Ok(returned), Ok(()))
            | (Ok(returned @ Returned::Error(_)), Err(Undone::DeclaredError)) => {
                self.answer_client(&asker, returned, Some(index))
            }
            (Err(NotRun::NoBehaviour), _) => Err(Refusal::Unhandled),
            (Err(NotRun::Panicked), _) | (_, Err(Undone::Panicked)) => Err(Refusal::Panicked),
            (Ok(_), Err(_)) => Err(Refusal::Undone),
        }
    }

    /// Tells a client how a method that has waited has ended. It has `returned` nothing if it has failed.
    pub(super) fn answer_late(&mut self, asker: AskingClient, returned: Option<Returned>) {
        if !self.links.contains_key(&asker.client) {
            return;
        }
        let index = self.table.index(asker.header.entity);
        let outcome = match returned {
            Some(returned) => self.answer_client(&asker, returned, index),
            None => Err(Refusal::Undone),
        };
        if let Err(refusal) = outcome {
            self.refuse(asker.client, Some(asker.header), refusal);
        }
    }

    /// Sends the answer now, or has the host hold it until what was written meanwhile is durable.
    fn answer_client(
        &mut self,
        asker: &AskingClient,
        returned: Returned,
        index: Option<EntityIndex>,
    ) -> Result<(), Refusal> {
        let AskingClient { client, header, is_told, earlier_writes } = *asker;
        let (outcome, message) = match returned {
            Returned::Response(response) if is_told => (outcome::RESPONSE, response.encode()),
            Returned::Error(error) if is_told => (outcome::DECLARED_ERROR, error.encode()),
            Returned::Error(_) => return Err(Refusal::Undone),
            _ => (outcome::RESPONSE, Vec::new()),
        };
        let Some(token) = header.token else { return Ok(()) };
        let answer = HeldAnswer { client, entity: header.entity, token, outcome, message };
        if self.stored_writes() == earlier_writes {
            self.answer(&answer, index);
        } else {
            self.tell_host(HostNews::Answer(answer));
        }
        Ok(())
    }

    /// Sends an answer whose turn is durable now.
    #[cfg(feature = "node")]
    pub(crate) fn send_answer(&mut self, answer: &HeldAnswer) {
        if self.links.contains_key(&answer.client) {
            self.answer(answer, self.table.index(answer.entity));
        }
    }

    fn answer(&mut self, answer: &HeldAnswer, entity: Option<EntityIndex>) {
        let recipients = match entity {
            Some(entity) => self.asker(answer.client, entity),
            None => Recipients { owner: Some(answer.client), is_for_owner: true, viewers: None },
        };
        self.replicator.call(recipients, Some(answer.client), |record| {
            put_answer(answer.token, answer.outcome, &answer.message, record);
        });
    }

    /// Only the client, which gets the entity's update first, whatever its budget.
    fn asker(&self, client: ClientId, entity: EntityIndex) -> Recipients {
        let is_own = self.table.get(entity).ownership.owner == Some(client);
        let location = self.spaces.location(entity).filter(|_| !is_own);
        let viewers = location.map(|location| Earshot { entity, location, reach: Earshot::NOBODY });
        Recipients { owner: Some(client), is_for_owner: true, viewers }
    }

    /// The entity and the method, if the client may call them.
    fn check(
        &self,
        client: ClientId,
        header: CallHeader,
    ) -> Result<(EntityIndex, Address), Refusal> {
        let index = self.table.index(header.entity).ok_or(Refusal::Destroyed)?;
        let entity = self.table.get(index);
        let Ownership { owner, is_orphaned, .. } = entity.ownership;
        let entity_type = &self.model.types[entity.kind];
        let method =
            entity_type.exposed_methods.get(header.method).ok_or(Refusal::NotExposed)?.address;
        let is_open = match entity_type.method_at(method).callers {
            Callers::Servers | Callers::Closed => return Err(Refusal::NotExposed),
            Callers::Owner => false,
            Callers::OwnerOrViewers => owner.is_none() && !is_orphaned && !entity_type.parts[BASE],
            Callers::Viewers => true,
        };
        if owner != Some(client) {
            if method.side != CELL || !is_open {
                return Err(Refusal::NotOwner);
            }
            if !self.sees(client, index) {
                return Err(Refusal::OutOfView);
            }
            // A rule that compares the two poses would take it for near.
            if self.is_seen_across_spaces(client, index) {
                return Err(Refusal::NotOwner);
            }
        }
        Ok((index, method))
    }

    fn sees(&self, client: ClientId, index: EntityIndex) -> bool {
        let Some(viewer) = self.replicator.viewer(client) else { return false };
        let Some(own) = viewer.own_index() else { return false };
        // An entity that has just hidden stays in the view until the tick.
        let is_hidden = self.replicator.visibility().for_viewer(index, own) == Visibility::Hidden;
        own == index || (!is_hidden && viewer.known().any(|known| known == index))
    }

    fn is_seen_across_spaces(&self, client: ClientId, index: EntityIndex) -> bool {
        let Some(viewer) = self.replicator.viewer(client) else { return false };
        let Some(own) = viewer.own_index() else { return false };
        let space_of = |index| self.spaces.location(index).map(|location| location.space);
        let is_far = self.replicator.visibility().for_viewer(index, own) == Visibility::Everywhere;
        (is_far || viewer.is_told_elsewhere(index)) && space_of(index) != space_of(own)
    }

    /// Counts the refusal and tells the client, which learns nothing of an entity that it does not see.
    pub(crate) fn refuse(
        &mut self,
        client: ClientId,
        header: Option<CallHeader>,
        refusal: Refusal,
    ) -> Refusal {
        self.stats.refused_calls += 1;
        let index = header.and_then(|header| self.table.index(header.entity));
        let is_seen = index.is_some_and(|index| self.sees(client, index));
        let is_no_call = header.is_none_or(|header| header.entity == NOBODY);
        let reason = match refusal {
            Refusal::TooOften => RefusalReason::TooOften,
            Refusal::Busy => RefusalReason::Busy,
            Refusal::Panicked | Refusal::Undone => RefusalReason::Failed,
            Refusal::Malformed if is_seen || is_no_call => RefusalReason::Invalid,
            Refusal::NotExposed | Refusal::NotOwner if is_seen => RefusalReason::NotAllowed,
            Refusal::Unhandled if is_seen => RefusalReason::Unhandled,
            _ => RefusalReason::NotInView,
        };
        let recipients = Recipients { owner: Some(client), is_for_owner: true, viewers: None };
        self.replicator.call(recipients, None, |record| {
            header.unwrap_or_default().put_refusal(reason, record);
        });
        refusal
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "the call cannot be decoded, or its arguments break their types",
            Self::NotExposed => "the entity exposes no such method",
            Self::NotOwner => "only the entity's own client may call the method",
            Self::OutOfView => "the entity is not in the client's view",
            Self::Destroyed => "there is no such entity",
            Self::Unhandled => "the part does not live, or has no behaviour",
            Self::Busy => "the client's earlier calls took more than its share",
            Self::TooOften => "the client calls the method too often",
            Self::Panicked => "the method panicked",
            Self::Undone => "the method's turn was undone",
        })
    }
}

impl std::error::Error for Refusal {}
