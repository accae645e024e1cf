//! Running the game's hooks and methods, so that a panic costs one turn.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::behaviour::Runner;
use super::mailbox::Origin;
use super::stopwatch::RuleId;
use super::table::EntityIndex;
use super::turn::{Input, Undone};
use super::{Hook, Returned, UntypedEntity, World};
use crate::entity::ids::{ClientId, EntityId};
use crate::entity::schema::Address;
use crate::entity::values::{Arguments, Holder};

/// What the game's code that is running was started for.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// Whether it is a method or the callback of one, and no hook.
    pub is_method: bool,
    pub entity: Option<EntityId>,
    pub origin: Option<Origin>,
}

/// Why a behaviour gave no result.
pub(super) enum NotRun {
    NoBehaviour,
    Panicked,
}

impl Context {
    /// The client that pays for what the code sends.
    pub fn payer(&self) -> Option<ClientId> {
        match self.origin {
            Some(Origin::Client(client)) => Some(client),
            _ => None,
        }
    }
}

impl World {
    /// The entity hears first, then its components. Outside a turn, each hook is one.
    ///
    /// What the hooks put off waits for the caller to [`settle`](Self::settle) the entity.
    pub(super) fn tell(&mut self, index: EntityIndex, side: usize, hook: Hook) {
        if hook == Hook::Created && !self.turn.is_open {
            self.behaviours.live[index].set_up_in = Some(self.mailbox.get_mut().tick());
        }
        self.behaviours.live[index].running += 1;
        for holder in 0..self.behaviours.live[index].runners.len() {
            if self.behaviours.live[index].runners[holder][side].is_some() {
                self.tell_holder(index, holder, side, hook);
            }
        }
        self.behaviours.live[index].running -= 1;
    }

    pub(super) fn tell_holder(
        &mut self,
        index: EntityIndex,
        holder: Holder,
        side: usize,
        hook: Hook,
    ) {
        let context = Context { is_method: false, ..self.context };
        let run_hook = |world: &mut Self| {
            let kind = world.table.get(index).kind;
            let rule = RuleId::Hook { kind, holder, side, name: hook.name() };
            let _ = world.lend(index, holder, side, rule, context, |runner, world| {
                runner.hook(UntypedEntity::new(world, index, None), holder, hook);
            });
        };
        match hook {
            Hook::Created => self.in_turn(Input::Start, run_hook),
            // A hook that always fails must not keep its entity alive for ever.
            Hook::Destroying => _ = self.isolated(Input::Other, run_hook),
            Hook::SessionChanged(_)
            | Hook::Leaving
            | Hook::Arrived
            | Hook::CallFailed
            | Hook::EachTick { .. }
            | Hook::EnteredTrigger { .. }
            | Hook::LeftTrigger { .. } => {
                self.in_turn(Input::Other, run_hook);
            }
            Hook::LinkLost => {
                let mut is_destroyed = false;
                self.in_turn(Input::Other, |world| {
                    run_hook(world);
                    is_destroyed = world.is_to_be_destroyed(index);
                });
                // The link is lost only once, so this is asked for again if the hook was undone.
                if is_destroyed && !self.is_to_be_destroyed(index) {
                    self.destroy(self.table.get(index).id);
                }
            }
        }
    }

    /// Runs a method in the open turn, and then the changes that it has put off.
    pub(super) fn run_method(
        &mut self,
        index: EntityIndex,
        method: Address,
        arguments: Box<dyn Arguments>,
        caller: Option<ClientId>,
        origin: Origin,
    ) -> Result<Returned, NotRun> {
        if self.behaviours.live[index].closed_side == Some(method.side) {
            return Err(NotRun::NoBehaviour);
        }
        // The hooks that the method puts off are its origin's doing too.
        let outer = self.context.origin.replace(origin);
        let context = Context { is_method: true, ..self.context };
        let rule = RuleId::Method { kind: self.table.get(index).kind, method };
        let outcome =
            self.lend(index, method.holder, method.side, rule, context, |runner, world| {
                runner.call(UntypedEntity::new(world, index, caller), method, arguments)
            });
        if let Ok(Returned::Error(_)) = outcome {
            self.fail_turn(Undone::DeclaredError);
        }
        self.settle(index);
        self.context.origin = outer;
        outcome
    }

    fn lend<T>(
        &mut self,
        index: EntityIndex,
        holder: Holder,
        side: usize,
        rule: RuleId,
        context: Context,
        work: impl FnOnce(&mut dyn Runner, &mut Self) -> T,
    ) -> Result<T, NotRun> {
        let live = &mut self.behaviours.live[index];
        let runners = live.runners.get_mut(holder).ok_or(NotRun::NoBehaviour)?;
        let mut runner = runners[side].take().ok_or(NotRun::NoBehaviour)?;
        runners[side] = runner.stand_in();
        live.running += 1;
        let context = Context { entity: Some(self.table.get(index).id), ..context };
        let outer_rule = self.stopwatch.enter(rule);
        let result = self.run_game_code(context, |world| work(&mut *runner, world));
        self.stopwatch.leave(outer_rule);
        let live = &mut self.behaviours.live[index];
        live.running -= 1;
        live.runners[holder][side] = Some(runner);
        result.ok_or(NotRun::Panicked)
    }

    /// Gives `None`, and fails the open turn, if `work` panics.
    pub(super) fn run_game_code<T>(
        &mut self,
        context: Context,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let outer = mem::replace(&mut self.context, context);
        let outer_principal = self.durable.principal;
        let outer_rule = self.stopwatch.enter_callback();
        let result = self.catch_panic(work);
        self.durable.principal = outer_principal;
        self.stopwatch.leave(outer_rule);
        self.context = outer;
        if result.is_none() {
            self.fail_turn(Undone::Panicked);
        }
        result
    }

    pub(super) fn catch_panic<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        if result.is_err() {
            self.stats.panics += 1;
            tracing::error!(entity = self.context.entity.map(|id| id.0), "a behaviour panicked");
        }
        result.ok()
    }
}
