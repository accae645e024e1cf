//! Turns: one input with the calls that it causes, kept whole or undone whole.

use std::collections::VecDeque;
use std::fmt;
use std::mem;

use super::World;
use super::delivery::Answer;
use super::directory::ClientCall;
use super::journal::Savepoint;
use super::mailbox::Origin;
use crate::base::ValidationError;
use crate::entity::error::EntityError;
use crate::entity::ids::{ClientId, EntityId, SpaceId};

/// Why a [turn](World::turn) was undone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Undone {
    /// The game's code panicked.
    Panicked,
    /// The game called [`World::abort_turn`].
    Aborted,
    /// A property was left with a value that breaks one of its rules.
    BrokenRule(ValidationError),
    /// It left a stored entity with a value that its row cannot take. Only a `Node` checks that.
    Unstorable(String),
    /// A method answered with its declared error, and no part had asked it.
    DeclaredError,
    /// More calls would wait than [`max_caused_calls_waiting`](super::Settings) allows.
    TooManyCalls,
    /// [`World::enter_space`] was given a space that has ended.
    EndedSpace(SpaceId),
    /// It asked for a timer or a trigger that is past a limit, or whose arguments do not fit, or for
    /// something that only [another node](EntityError::Elsewhere) can do.
    Refused(EntityError),
    /// It changed a property of an entity that another node of the cluster had checked out for the moment.
    Lent(EntityId),
}

/// What starts a turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    Client(ClientId),
    /// The `created` hook of a part that the game has started from outside any turn.
    Start,
    Other,
}

#[derive(Default)]
pub(super) struct Turn {
    pub is_open: bool,
    /// The number of the last call between parts that was made before it.
    pub earlier_calls: u64,
    pub failure: Option<Undone>,
    /// For the calls that ran ahead of their place, as their entity was ending.
    pub answers: Vec<Answer>,
    /// Clients' calls that were received during the turn, and so follow it.
    pub received: VecDeque<(ClientId, ClientCall)>,
}

impl World {
    /// Runs `work`, and then the calls between parts that it causes, as one turn.
    ///
    /// If any of that panics, [aborts](Self::abort_turn) or breaks a property's rule, all that it did
    /// to the world is undone, and no client or saver learns of it. Calls that the game has made
    /// outside any turn run first.
    ///
    /// Inside another turn, a failure of `work` undoes only `work`. Its calls then belong to that turn.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use game::entities::{SCHEMA, avatar::Avatar};
    /// use xmldef_rt::entity::{Undone, World};
    ///
    /// let mut world = World::new(&SCHEMA);
    /// let ann = world.create(Avatar::default());
    /// let outcome = world.turn(|world| {
    ///     world.base(ann).unwrap().set_gold(5);
    ///     world.abort_turn();
    /// });
    /// assert_eq!(outcome, Err(Undone::Aborted));
    /// assert_eq!(world.get(ann).unwrap().base.gold, 0);
    /// ```
    pub fn turn<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Undone> {
        if !self.turn.is_open {
            self.run_inputs();
        }
        let (value, outcome) =
            self.isolated(Input::Other, |world| world.run_game_code(world.context, work));
        outcome?;
        value.ok_or(Undone::Panicked)
    }

    /// Has the open [turn](Self::turn) undone, once the code that is running returns.
    ///
    /// Outside any turn it does nothing.
    pub fn abort_turn(&mut self) {
        self.fail_turn(Undone::Aborted);
    }

    pub(super) fn fail_turn(&mut self, failure: Undone) {
        if self.turn.is_open {
            self.turn.failure.get_or_insert(failure);
        }
    }

    /// Has the open turn undone, for callers that cannot change the world.
    pub(super) fn refuse_change(&self, error: EntityError) {
        if self.turn.is_open {
            self.timers.borrow_mut().refuse(error);
        } else {
            tracing::error!("a change outside any turn was not made: {error}");
        }
    }

    pub(crate) fn has_turn_failed(&self) -> bool {
        self.turn.failure.is_some()
    }

    /// Runs `work` so that its failure undoes nothing else: as a turn, or as a part of the open one.
    pub(super) fn isolated<T>(
        &mut self,
        input: Input,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Result<(), Undone>) {
        if !self.turn.is_open {
            return self.run_turn(input, work);
        }
        let outer_failure = self.turn.failure.take();
        let savepoint = self.savepoint();
        let value = work(self);
        let outcome = self.verdict(&savepoint);
        match &outcome {
            Ok(()) => self.release(savepoint),
            Err(failure) => {
                self.note_undone(failure);
                self.roll_back(savepoint);
            }
        }
        self.turn.failure = outer_failure;
        (value, outcome)
    }

    /// Runs `work` in the open turn, or as a turn if none is open.
    pub(super) fn in_turn(&mut self, input: Input, work: impl FnOnce(&mut Self)) {
        if self.turn.is_open {
            work(self);
        } else {
            let _ = self.run_turn(input, work);
        }
    }

    fn run_turn<T>(
        &mut self,
        input: Input,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Result<(), Undone>) {
        self.check_last_edit();
        let caller = if let Input::Client(client) = input { Some(client) } else { None };
        let mailbox = self.mailbox.get_mut();
        mailbox.begin_turn(caller);
        self.turn.earlier_calls = mailbox.last_number();
        self.turn.is_open = true;
        let savepoint = self.savepoint();
        let earlier_writes = self.stored_writes();

        let value = work(self);
        self.run_caused_calls(input);
        let outgoing = self.run_durable_calls(input);
        let runaway = self.mailbox.get_mut().runaway();
        if runaway.is_some() {
            self.fail_turn(Undone::TooManyCalls);
        }
        let outcome = self.verdict(&savepoint);

        self.turn.is_open = false;
        match &outcome {
            Ok(()) => {
                if self.abroad.is_some() && self.stored_writes() != earlier_writes {
                    self.mark_calls_as_paid(savepoint.host_news);
                }
                self.store_calls(outgoing);
                self.commit();
            }
            Err(failure) => {
                self.note_undone(failure);
                self.roll_back(savepoint);
            }
        }
        self.mailbox.get_mut().end_turn();
        self.run_followers(runaway);
        (value, outcome)
    }

    /// Whether what was done since the savepoint may be kept.
    fn verdict(&mut self, savepoint: &Savepoint) -> Result<(), Undone> {
        if let Some(error) = self.timers.get_mut().refusal_since(savepoint.timer_edits) {
            self.turn.failure.get_or_insert(Undone::Refused(error.clone()));
        }
        match self.turn.failure.take() {
            Some(failure) => Err(failure),
            None => self.check_writes(savepoint),
        }
    }

    fn note_undone(&mut self, failure: &Undone) {
        self.stats.undone_turns += 1;
        if let Some(abroad) = &mut self.abroad {
            // A callback that has panicked could not clear it.
            abroad.resumed = None;
        }
        match failure {
            // A panic is logged where it is caught, and an abort is the game's own doing.
            Undone::Panicked | Undone::Aborted => {}
            // This is logged where it happens, as that may be outside any turn.
            Undone::EndedSpace(_) => {}
            Undone::DeclaredError => tracing::debug!("{failure}"),
            Undone::Lent(_) => tracing::warn!("{failure}"),
            Undone::BrokenRule(_)
            | Undone::Unstorable(_)
            | Undone::TooManyCalls
            | Undone::Refused(_) => {
                tracing::error!("{failure}")
            }
        }
    }

    /// Runs what had to wait for the end of a turn, each as a turn of its own.
    fn run_followers(&mut self, runaway: Option<Origin>) {
        let outer = mem::take(&mut self.context);
        for answer in mem::take(&mut self.turn.answers) {
            self.run_callback(answer);
        }
        if let Some(origin) = runaway {
            self.cut_off(origin);
        }
        if !self.promises.askers.is_empty() {
            self.tell_askers();
        }
        for (client, call) in mem::take(&mut self.turn.received) {
            let _ = self.receive_decoded(client, call);
        }
        self.context = outer;
    }
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a turn was undone: ")?;
        match self {
            Self::Panicked => f.write_str("the game's code panicked"),
            Self::Aborted => f.write_str("the game aborted it"),
            Self::BrokenRule(error) => error.fmt(f),
            Self::Unstorable(reason) => f.write_str(reason),
            Self::DeclaredError => f.write_str("a method answered with its declared error"),
            Self::EndedSpace(space) => write!(f, "space {}, which it entered, has ended", space.0),
            Self::Refused(error) => error.fmt(f),
            Self::Lent(entity) => write!(f, "another node has checked entity {} out", entity.0),
            Self::TooManyCalls => f.write_str("it left too many calls waiting"),
        }
    }
}

impl std::error::Error for Undone {}
