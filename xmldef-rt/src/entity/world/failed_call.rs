//! What a sender is told of a call of a durable method that had no effect.

use std::fmt;
use std::sync::Arc;

use super::dispatch::Context;
use super::table::EntityIndex;
use super::{HasPart, Hook, World};
use crate::base::RowRef;
use crate::entity::definition::{Entity, Method};
use crate::entity::schema::Model;
use crate::entity::side::{self, BASE};
use crate::message::Message;
use crate::message::member::Variants;

/// A call of a durable method that has had no effect, and never will. The sender's `call_failed` hook gets it.
#[derive(Clone)]
pub struct FailedCall {
    pub(crate) model: Arc<Model>,
    /// The name of the receiver's type.
    pub(crate) receiver: String,
    pub(crate) row: Option<i64>,
    /// Such as `base.pay` or `purse.base.pay`.
    pub(crate) method: String,
    pub(crate) arguments: Vec<u8>,
    pub(crate) error: Option<Vec<u8>>,
    pub(crate) reason: String,
}

/// The failed call whose hooks are running.
pub(super) struct Hearing {
    failed: Arc<FailedCall>,
    /// How many of the sender's behaviours have no hook of their own.
    passes: usize,
}

impl FailedCall {
    /// The call's arguments, if it was a call of the method `M` of an `E`, or of an heir of `E`.
    /// `E` may be a component.
    pub fn arguments<E, M>(&self) -> Option<M>
    where
        E: HasPart<side::Base>,
        M: Method<E, Side = side::Base>,
    {
        let (kind, position) = self.find_method()?;
        let entity_type = &self.model.types[kind];
        let holder = entity_type.methods[position].address.holder;
        let declarer = &self.model.types[entity_type.holders[holder].kind];
        let (name, _) = <M::Call as Variants>::MEMBERS[M::POSITION];
        if !declarer.is_a(E::NAME) || self.method() != name {
            return None;
        }
        M::decode(&self.arguments).ok()
    }

    /// The error with which the method refused, if it did. `Error` is the type that the method declares.
    pub fn error<Error: Message>(&self) -> Option<Error> {
        Error::decode(self.error.as_ref()?).ok()
    }

    /// The row to which the call went, if the receiver is an `E` and had one.
    pub fn row<E: Entity>(&self) -> Option<RowRef<E>> {
        self.row.filter(|_| self.receiver == E::NAME).map(RowRef::from_number)
    }

    /// The name of the receiver's type, such as `Avatar`.
    pub fn receiver_type(&self) -> &str {
        &self.receiver
    }

    /// The name of the method in the schema, such as `pay`.
    pub fn method(&self) -> &str {
        self.method.rsplit('.').next().unwrap_or_default()
    }

    /// The arguments as a message, for code that has no generated types.
    pub fn encoded_arguments(&self) -> &[u8] {
        &self.arguments
    }

    /// The declared error as a message, in which an enum is field 1, for code that has no generated types.
    pub fn encoded_error(&self) -> Option<&[u8]> {
        self.error.as_deref()
    }

    /// Why the call failed, in words for a log.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The receiver's kind and the method's position there, if the schema still has both.
    pub(crate) fn find_method(&self) -> Option<(usize, usize)> {
        let kind = self.model.position_of(&self.receiver)?;
        Some((kind, self.model.types[kind].method(&self.method)?))
    }
}

impl World {
    /// The call that [`Hook::CallFailed`] tells of, while that hook runs.
    pub fn failed_call(&self) -> Option<Arc<FailedCall>> {
        Some(self.hearing.as_ref()?.failed.clone())
    }

    /// What a behaviour does that has no `call_failed` hook of its own.
    #[doc(hidden)]
    pub fn pass_failed_call(&mut self) {
        if let Some(hearing) = &mut self.hearing {
            hearing.passes += 1;
        }
    }

    /// Runs `call_failed` of the sender and its components in the open turn, and warns if none has one.
    pub(super) fn tell_call_failed(&mut self, sender: EntityIndex, failed: FailedCall) {
        let failed = Arc::new(failed);
        let runners = &self.behaviours.live[sender].runners;
        let hearers = runners.iter().filter(|sides| sides[BASE].is_some()).count();
        let outer_hearing = self.hearing.replace(Hearing { failed: failed.clone(), passes: 0 });
        let outer_context = self.context;
        self.context = Context { is_method: false, ..outer_context };
        self.tell(sender, BASE, Hook::CallFailed);
        let passes = self.hearing.take().map_or(0, |hearing| hearing.passes);
        self.hearing = outer_hearing;
        if passes == hearers {
            let sender = self.model.types[self.table.get(sender).kind].name();
            tracing::warn!("{failed}, and its sender `{sender}` has no `call_failed` hook");
        }
        self.settle(sender);
        self.context = outer_context;
    }
}

impl fmt::Display for FailedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a call of `{}.{}`", self.receiver, self.method)?;
        if let Some(row) = self.row {
            write!(f, " to row {row}")?;
        }
        write!(f, " has failed: {}", self.reason)
    }
}

impl fmt::Debug for FailedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
