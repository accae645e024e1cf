//! Running the calls between parts, and telling those who asked.

use super::calls::{Callback, LocalCall};
use super::dispatch::{Context, NotRun};
use super::journal::Entry;
use super::mailbox::{Delivery, Origin};
use super::promises::Asker;
use super::turn::{Input, Undone};
use super::{Returned, World};
use crate::entity::ids::EntityId;
use crate::entity::values::EncodedArguments;

/// What an asker is still to be told.
pub(super) struct Answer {
    /// The number of the call.
    pub number: u64,
    pub callback: Callback,
    pub returned: Option<Returned>,
    pub asker: Option<EntityId>,
    pub origin: Origin,
}

impl World {
    /// Runs the calls that wait for this tick, each as a turn.
    pub(super) fn run_mailbox(&mut self) {
        for origin in self.mailbox.get_mut().backlogged() {
            while let Some(delivery) = self.mailbox.get_mut().next_left_over(origin) {
                self.deliver_input(delivery);
            }
        }
        self.run_inputs();
    }

    /// Runs the calls that the game has made outside any turn, each as a turn.
    pub(super) fn run_inputs(&mut self) {
        while let Some(delivery) = self.mailbox.get_mut().next_input() {
            self.deliver_input(delivery);
        }
        self.run_durable_inputs();
    }

    /// Runs the calls of the open turn, until none is left or the turn has failed.
    pub(super) fn run_caused_calls(&mut self, input: Input) {
        while !self.has_turn_failed() {
            let earlier_calls = self.turn.earlier_calls;
            let is_of_this_turn = |answer: &mut Answer| answer.number > earlier_calls;
            let answers = Vec::from_iter(self.turn.answers.extract_if(.., is_of_this_turn));
            if !answers.is_empty() {
                for answer in answers {
                    self.run_callback(answer);
                }
                continue;
            }
            // The game may be about to place or give an entity that it has just started.
            let tick = self.mailbox.get_mut().tick();
            let is_being_set_up =
                |index: usize| self.behaviours.live[index].set_up_in == Some(tick);
            let must_wait = |target| {
                input == Input::Start && self.table.index(target).is_some_and(is_being_set_up)
            };
            let Some(delivery) = self.mailbox.get_mut().next_caused(must_wait) else { return };
            let answer = if self.is_too_late(&delivery) {
                self.drop_call(delivery)
            } else {
                self.deliver_caused(delivery)
            };
            if let Some(answer) = answer
                && !self.has_turn_failed()
            {
                self.run_callback(answer);
            }
        }
    }

    /// Runs a call ahead of its place, as its entity or part is about to end.
    pub(super) fn deliver_early(&mut self, delivery: Delivery<LocalCall>) {
        if !self.turn.is_open {
            return self.deliver_input(delivery);
        }
        // If the end is undone, the call must wait again. Its callback is then still among the answers.
        let arguments = Box::new(EncodedArguments(delivery.call.arguments.encode()));
        let call = LocalCall { arguments, callback: None, ..delivery.call };
        let Delivery { target, number, origin, .. } = delivery;
        self.record(Entry::TakenCall(Box::new(Delivery { target, number, call, origin })));
        let answer = if number > self.turn.earlier_calls {
            self.deliver_caused(delivery)
        } else {
            self.deliver_isolated(delivery)
        };
        self.turn.answers.extend(answer);
    }

    /// Runs a call as a turn. Its asker is told in the next, when the outcome is certain.
    fn deliver_input(&mut self, delivery: Delivery<LocalCall>) {
        if let Some(answer) = self.deliver_isolated(delivery) {
            self.run_callback(answer);
        }
    }

    fn deliver_isolated(&mut self, mut delivery: Delivery<LocalCall>) -> Option<Answer> {
        let answer = Answer::take_from(&mut delivery);
        let (returned, outcome) = self.isolated(Input::Other, |world| world.invoke(delivery));
        let returned = match (returned, outcome) {
            (returned, Ok(())) => returned,
            (Some(Returned::Error(error)), Err(Undone::DeclaredError)) => {
                Some(Returned::Error(error))
            }
            (_, Err(_)) => None,
        };
        Some(Answer { returned, ..answer? })
    }

    /// A declared error that an asker hears undoes only the callee. Any other failure undoes the turn.
    pub(super) fn deliver_caused(&mut self, mut delivery: Delivery<LocalCall>) -> Option<Answer> {
        let Some(answer) = Answer::take_from(&mut delivery) else {
            self.invoke(delivery);
            return None;
        };
        let outer_failure = self.turn.failure.take();
        let savepoint = self.savepoint();
        let returned = self.invoke(delivery);
        let is_error = matches!(returned, Some(Returned::Error(_)));
        if is_error && self.turn.failure == Some(Undone::DeclaredError) {
            self.turn.failure = None;
            self.roll_back(savepoint);
        } else {
            self.release(savepoint);
        }
        if outer_failure.is_some() {
            self.turn.failure = outer_failure;
        }
        Some(Answer { returned, ..answer })
    }

    fn drop_call(&mut self, mut delivery: Delivery<LocalCall>) -> Option<Answer> {
        self.stats.undelivered_calls += 1;
        Answer::take_from(&mut delivery)
    }

    fn invoke(&mut self, delivery: Delivery<LocalCall>) -> Option<Returned> {
        let Delivery { target, call, origin, .. } = delivery;
        let outcome = match self.table.index(target) {
            Some(index) => self.run_method(index, call.method, call.arguments, None, origin),
            None => Err(NotRun::NoBehaviour),
        };
        if let Err(NotRun::NoBehaviour) = outcome {
            self.stats.undelivered_calls += 1;
        }
        outcome.ok()
    }

    pub(super) fn run_callback(&mut self, answer: Answer) {
        if let Some(Returned::Later(promise)) = answer.returned {
            return self.await_promise(promise, Asker::Part(answer));
        }
        let Answer { callback, returned, asker, origin, .. } = answer;
        let context = Context { is_method: true, entity: asker, origin: Some(origin) };
        self.in_turn(Input::Other, |world| {
            world.run_game_code(context, |world| callback(world, returned));
        });
    }

    /// Drops all the calls that a runaway chain has left over.
    pub(super) fn cut_off(&mut self, origin: Origin) {
        let limit = self.settings.max_caused_calls_waiting;
        tracing::error!(?origin, "a chain of calls grew to over {limit}, and was dropped");
        if let Origin::Client(client) = origin {
            self.replicator.debts.get_mut().penalise(client);
        }
        for delivery in self.mailbox.get_mut().take_backlog(origin) {
            if let Some(answer) = self.drop_call(delivery) {
                self.run_callback(answer);
            }
        }
    }
}

impl Answer {
    /// An answer that says nothing yet, if the call has an asker.
    fn take_from(delivery: &mut Delivery<LocalCall>) -> Option<Self> {
        Some(Self {
            number: delivery.number,
            callback: delivery.call.callback.take()?,
            returned: None,
            asker: delivery.call.sender,
            origin: delivery.origin,
        })
    }
}
