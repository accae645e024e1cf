//! What a rule's callback takes over from the turn that has made its request.

use super::error::Result;
use super::job::{Condition, DataWrite, Job, Request, Rule, Target, Then};
use crate::entity::world::{HostNews, Sender, WaitTicket, WaitingMethod};
use crate::entity::{ClientId, EntityId, World};

/// For whom a callback runs.
pub(super) struct Requester {
    /// The sender of the durable calls that the callback makes.
    sender: Option<Sender>,
    /// Keeps the entity that asks from moving to another node before the callback has run.
    waiting: Option<WaitingMethod>,
    /// The client that pays for the callback.
    payer: Option<ClientId>,
    /// Counts the request among those of the payer that wait for the database.
    ticket: Option<WaitTicket>,
}

impl Requester {
    /// The requester of whatever the open turn asks for.
    pub fn of(world: &World) -> Self {
        let (payer, ticket) = world.payer().unzip();
        Self { sender: world.sender(), waiting: world.note_waiting_callback(), payer, ticket }
    }

    pub fn take_ticket(&mut self) -> Option<WaitTicket> {
        self.ticket.take()
    }

    /// Has the callback of `request`, if it has one, run for this requester.
    pub fn adopt(self, request: Request) -> Request {
        match request {
            Request::Checkout(target, Job::Rule(then)) => self.checkout(target, then, None),
            Request::Create(values, job) => Request::Create(values, self.job(job)),
            Request::SetUnique(entity, value, job) => {
                Request::SetUnique(entity, value, self.job(job))
            }
            Request::Fail(error, job) => Request::Fail(error, self.job(job)),
            Request::Query(start, then) => Request::Query(start, self.then(then)),
            Request::WriteData(DataWrite { pending, condition }) => {
                let condition = condition.map(|Condition { expected, then }| Condition {
                    expected,
                    then: self.then(then),
                });
                Request::WriteData(DataWrite { pending, condition })
            }
            Request::WhenDurable(rule) => Request::WhenDurable(self.without_ticket().rule(rule)),
            Request::WaitFor(future) => {
                let requester = self.without_ticket();
                Request::WaitFor(Box::pin(async move { requester.rule(future.await) }))
            }
            Request::Checkout(..)
            | Request::Touch(_)
            | Request::KeepLive(..)
            | Request::EndSession(..) => request,
        }
    }

    /// For a request that costs the database nothing of its own.
    pub fn without_ticket(self) -> Self {
        Self { ticket: None, ..self }
    }

    /// Runs `callback` in the open turn. If the entity that has asked is lent, it runs once that is back.
    pub fn run(self, world: &mut World, callback: impl FnOnce(&mut World) + Send + 'static) {
        let Self { sender, waiting, payer, ticket } = self;
        let run_as_sender = move |world: &mut World| world.on_behalf_of(sender, callback);
        let run_at_cost = move |world: &mut World| {
            match payer {
                Some(client) => world.at_cost_of(client, run_as_sender),
                None => run_as_sender(world),
            }
            drop(ticket);
        };
        match waiting {
            Some(waiting) => waiting.finish(world, run_at_cost),
            None => run_at_cost(world),
        }
    }

    fn asker(&self) -> Option<EntityId> {
        self.waiting.as_ref().map(WaitingMethod::entity)
    }

    fn rule(self, rule: Rule) -> Rule {
        Box::new(move |world| self.run(world, rule))
    }

    fn then<T: Send + 'static>(self, then: Then<T>) -> Then<T> {
        Box::new(move |world, outcome| self.run(world, |world| then(world, outcome)))
    }

    fn job(self, job: Job) -> Job {
        let Job::Rule(then) = job else { return job };
        match self.asker() {
            Some(asker) => Job::RuleOf(asker, self.then(then)),
            None => Job::Rule(self.then(then)),
        }
    }

    /// A checkout that starts again if it finds its asker lent, as what it has found may be here only now.
    fn checkout(
        self,
        target: Target,
        then: Then<EntityId>,
        crossed: Option<WaitingMethod>,
    ) -> Request {
        let same_target = target.clone();
        let run = move |world: &mut World, found: Result<EntityId>| match self.asker() {
            Some(asker) if found.is_ok() && world.is_lent(asker) => {
                let again = self.checkout(same_target, then, Some(world.note_crossed(asker)));
                world
                    .after_loan(asker, |world| world.tell_host(HostNews::Request(Box::new(again))));
            }
            _ => {
                drop(crossed);
                self.run(world, |world| then(world, found));
            }
        };
        Request::Checkout(target, Job::Rule(Box::new(run)))
    }
}
