//! What rules and handlers ask of the node, and what is to run once it is done.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;

use tokio::sync::oneshot;

use super::error::{NodeError, Result};
use super::mirror::{Json, PendingWrite};
use crate::entity::world::{HostNews, WaitTicket, WaitingMethod};
use crate::entity::{ClientId, EntityId, EntityValues, World};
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

type Then<T> = Box<dyn FnOnce(&mut World, Result<T>) + Send>;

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

impl Request {
    /// Has its callback run at the cost of `client`. A request to the database keeps `ticket` until then.
    pub fn charged_to(self, client: ClientId, ticket: WaitTicket) -> Self {
        match self {
            Self::Checkout(target, Job::Rule(then)) => {
                Self::Checkout(target, Job::Rule(holding(then, client, ticket)))
            }
            Self::Create(values, Job::Rule(then)) => {
                Self::Create(values, Job::Rule(holding(then, client, ticket)))
            }
            Self::SetUnique(entity, value, Job::Rule(then)) => {
                Self::SetUnique(entity, value, Job::Rule(holding(then, client, ticket)))
            }
            Self::Query(start, then) => Self::Query(start, holding(then, client, ticket)),
            Self::WhenDurable(rule) => Self::WhenDurable(at_cost_of(client, rule)),
            Self::WaitFor(future) => {
                Self::WaitFor(Box::pin(async move { at_cost_of(client, future.await) }))
            }
            other => other,
        }
    }

    /// Keeps `waiting` until its callback has run, so that the entity which asks does not move away first.
    pub fn awaited(self, waiting: WaitingMethod) -> Self {
        match self {
            Self::Checkout(target, Job::Rule(then)) => checkout_for(waiting, target, then, None),
            Self::Create(values, Job::Rule(then)) => {
                Self::Create(values, Job::Rule(keeping_in_turn(then, waiting)))
            }
            Self::SetUnique(entity, value, Job::Rule(then)) => {
                Self::SetUnique(entity, value, Job::Rule(keeping_in_turn(then, waiting)))
            }
            Self::Query(start, then) => Self::Query(start, keeping(then, waiting)),
            Self::WriteData(DataWrite { pending, condition: Some(condition) }) => {
                let condition = Condition { then: keeping(condition.then, waiting), ..condition };
                Self::WriteData(DataWrite { pending, condition: Some(condition) })
            }
            Self::WhenDurable(rule) => Self::WhenDurable(rule_keeping(rule, waiting)),
            Self::WaitFor(future) => {
                Self::WaitFor(Box::pin(async move { rule_keeping(future.await, waiting) }))
            }
            other => other,
        }
    }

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

fn holding<T: 'static>(then: Then<T>, client: ClientId, ticket: WaitTicket) -> Then<T> {
    Box::new(move |world, found| {
        world.at_cost_of(client, |world| then(world, found));
        drop(ticket);
    })
}

/// A checkout that starts again if it finds its asker lent, as what it has found may be here only now.
fn checkout_for(
    waiting: WaitingMethod,
    target: Target,
    then: Then<EntityId>,
    crossed: Option<WaitingMethod>,
) -> Request {
    let same_target = target.clone();
    let run = move |world: &mut World, found: Result<EntityId>| {
        let asker = waiting.entity();
        if found.is_err() || !world.is_lent(asker) {
            drop(crossed);
            return waiting.finish(world, move |world| then(world, found));
        }
        let again = checkout_for(waiting, same_target, then, Some(world.note_crossed(asker)));
        world.after_loan(asker, |world| world.tell_host(HostNews::Request(Box::new(again))));
    };
    Request::Checkout(target, Job::Rule(Box::new(run)))
}

fn keeping<T: Send + 'static>(then: Then<T>, waiting: WaitingMethod) -> Then<T> {
    Box::new(move |world, found| waiting.finish(world, |world| then(world, found)))
}

/// For a callback that stands or falls with the change that it is told of.
fn keeping_in_turn(then: Then<EntityId>, waiting: WaitingMethod) -> Then<EntityId> {
    Box::new(move |world, found| waiting.finish_now(world, |world| then(world, found)))
}

fn rule_keeping(rule: Rule, waiting: WaitingMethod) -> Rule {
    Box::new(move |world| waiting.finish(world, rule))
}

fn at_cost_of(client: ClientId, rule: Rule) -> Rule {
    Box::new(move |world| world.at_cost_of(client, rule))
}
