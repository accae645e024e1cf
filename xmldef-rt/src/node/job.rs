//! What rules and handlers ask of the node, and what is to run once it is done.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;

use tokio::sync::oneshot;

use super::error::{NodeError, Result};
use super::mirror::{Json, PendingWrite};
use crate::entity::{EntityId, EntityValues, World};
use crate::store::{RowId, Store};

/// What a handler's closure returns, with its type left out.
pub(crate) type Value = Box<dyn Any + Send>;

pub(crate) type Reply = oneshot::Sender<Result<Value>>;

pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// The game's code, to be run as a turn.
pub(crate) type Rule = Box<dyn FnOnce(&mut World) + Send>;

pub(crate) type StartQuery = Box<dyn FnOnce(&Store) -> Boxed<Result<Value>> + Send>;

/// Makes a call to the entity of a row, or to none if there is no such row.
pub(crate) type RowCall = Box<dyn FnOnce(&World, Option<EntityId>) + Send>;

pub(crate) type Located = Box<dyn FnOnce(Result<EntityId>) + Send>;

/// A rule's callback, which is told the outcome of its request.
pub(super) type Then<T> = Box<dyn FnOnce(&mut World, Result<T>) + Send>;

type Work = Box<dyn FnOnce(&mut World, EntityId) -> Outcome + Send>;

/// A row of one entity's table. `kind` is that entity's place in the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RowKey {
    pub kind: usize,
    pub id: RowId,
}

/// A value of the property at `position`.
#[derive(Clone)]
pub(crate) struct Assignment {
    pub position: usize,
    pub bytes: Vec<u8>,
}

/// Which stored entity is meant.
#[derive(Clone)]
pub(crate) enum Target {
    Row(RowKey),
    Key { kind: usize, key: Assignment },
}

/// What waits for an entity.
pub(crate) enum Job {
    /// A rule's callback, which is told of a failure too.
    Rule(Then<EntityId>),
    /// A rule's callback that shares its turn with a change. Both wait while this entity is lent.
    RuleOf(EntityId, Then<EntityId>),
    /// A handler's closure. A failure goes straight to the reply.
    Handler(Work, Reply),
    /// A call to a row. It is made outside any turn, so that its asker hears if it is undone.
    Call(RowKey, RowCall),
    /// It needs only the id, so in a cluster the entity stays where it is. It runs outside any turn.
    Locate(Located),
}

/// A write of shared data.
pub(crate) struct DataWrite {
    pub pending: Arc<PendingWrite>,
    pub condition: Option<Condition>,
}

/// What makes a write a compare-and-set.
pub(crate) struct Condition {
    pub expected: Option<Json>,
    pub then: Then<bool>,
}

/// What a handler's closure returned.
pub(crate) struct Outcome {
    pub value: Value,
    /// Whether that is an `Err`, which undoes its turn.
    pub is_error: bool,
}

pub(crate) enum Request {
    Checkout(Target, Job),
    Create(EntityValues, Job),
    SetUnique(EntityId, Assignment, Job),
    /// A live entity has been used, and so is not idle.
    Touch(RowKey),
    KeepLive(EntityId, bool),
    EndSession(EntityId, String),
    WhenDurable(Rule),
    WaitFor(Boxed<Rule>),
    /// A query, and the callback that is told its outcome.
    Query(StartQuery, Then<Value>),
    WriteData(DataWrite),
    /// A request that was found to be wrong as it was made.
    Fail(NodeError, Job),
}

impl Job {
    /// The entity that must not be lent when the job runs.
    pub fn asker(&self) -> Option<EntityId> {
        if let Self::RuleOf(asker, _) = self { Some(*asker) } else { None }
    }
}

impl Request {
    /// The row that it calls, if it is a call to a row.
    pub fn called_row(&self) -> Option<RowKey> {
        if let Self::Checkout(_, Job::Call(row, _)) = self { Some(*row) } else { None }
    }
}

impl Outcome {
    pub fn of<T: Send + 'static, E: Send + 'static>(result: std::result::Result<T, E>) -> Self {
        Self { is_error: result.is_err(), value: Box::new(result) }
    }
}
