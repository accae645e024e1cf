//! Making calls of methods into messages, and doing what an accepted call asks for.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Member;
use crate::cluster::message::{Asker, Call, Deed, MethodCall, Place, Reply};
use crate::entity::world::{Callback, ForeignCall, Returned};
use crate::entity::{EntityId, SpaceId, World};
use crate::node::Core;

#[derive(Default)]
pub(super) struct Deeds {
    /// The calls that have been accepted for each entity that is lent, or frozen for a move.
    held: FxHashMap<EntityId, VecDeque<Call>>,
    /// The methods that have been warned of.
    warned: FxHashSet<u64>,
}

impl Deeds {
    pub fn is_held(&self, entity: EntityId) -> bool {
        self.held.contains_key(&entity)
    }

    pub fn held_ids(&self) -> impl Iterator<Item = EntityId> {
        self.held.keys().copied()
    }
}

impl Member {
    pub(super) fn call_method(&mut self, core: &mut Core, call: ForeignCall) {
        let is_paid = call.is_paid;
        let call = self.name_call(call);
        self.post(core, call, is_paid);
    }

    fn name_call(&mut self, call: ForeignCall) -> Call {
        let ForeignCall { target, sender, method, audience, arguments, callback, waiting, is_paid } =
            call;
        let hash = self.names.hash_of(method);
        let asker = callback.map(|callback| {
            self.new_asker(move |member, core, reply| {
                let is_kept = core.world.run_foreign_answer(callback, returned_of(reply), sender, waiting);
                if is_paid && !is_kept {
                    tracing::error!(
                        "the callback of `{}` was undone, but the turn that asked stands, as the \
                         answer came from another node; to move what is stored, use a durable method",
                        member.names.describe(hash)
                    );
                }
            })
        });
        let call = MethodCall {
            method: hash,
            holder: method.address.holder,
            audience,
            arguments: arguments.into(),
            // Nothing is lost with a call to clients.
            is_paid: is_paid && audience.is_none(),
        };
        Call {
            target: target.0,
            sender: sender.map(|sender| sender.0),
            asker,
            deed: Deed::Method(call),
        }
    }

    /// Sends an entity or a created space something that is no method.
    pub(super) fn ask_for_deed(
        &mut self,
        core: &mut Core,
        target: EntityId,
        deed: Deed,
        then: impl FnOnce(&mut Self, &mut Core, Reply) + Send + 'static,
    ) {
        let asker = Some(self.new_asker(then));
        self.post(core, Call { target: target.0, sender: None, asker, deed }, false);
    }

    pub(super) fn end_session(&mut self, core: &mut Core, entity: EntityId, reason: String) {
        let call =
            Call { target: entity.0, sender: None, asker: None, deed: Deed::EndSession(reason) };
        self.post(core, call, true);
    }

    /// Keeps the calls for an entity from now on, beginning with those in the world's mailbox.
    pub(super) fn hold_calls_for(&mut self, core: &mut Core, entity: EntityId) {
        self.deeds.held.entry(entity).or_default();
        for call in core.world.take_calls_for(entity) {
            let call = self.name_call(call);
            if let Some(asker) = call.asker {
                self.asks.note_accepted(asker.ask, self.me, core.game_time());
            }
            self.accept(core, call);
        }
    }

    /// Stops keeping the calls for an entity, and returns those that it has kept.
    pub(super) fn take_held_calls(&mut self, core: &mut Core, entity: EntityId) -> Vec<Call> {
        let calls = Vec::from(self.deeds.held.remove(&entity).unwrap_or_default());
        for call in &calls {
            core.world.remove_call_with_host(call.sender.map(EntityId), entity);
        }
        calls
    }

    /// Does the calls that were kept for an entity, and then those that have waited here for it.
    pub(super) fn release_calls_for(&mut self, core: &mut Core, entity: EntityId) {
        // Each counts as kept until its turn, so that none that an earlier one causes can pass it.
        for call in self.deeds.held.remove(&entity).unwrap_or_default() {
            core.world.remove_call_with_host(call.sender.map(EntityId), entity);
            self.accept(core, call);
        }
        self.wake_calls_to(core, entity);
    }

    pub(super) fn accept(&mut self, core: &mut Core, call: Call) {
        let target = EntityId(call.target);
        if let Some(held) = self.deeds.held.get_mut(&target) {
            core.world.add_call_with_host(call.sender.map(EntityId), target);
            return held.push_back(call);
        }
        if !self.has(core, target) {
            return self.give_up(core, call, Reply::Undelivered);
        }
        match (call.deed, call.asker) {
            (Deed::Method(method), asker) => {
                self.run_method(core, target, call.sender, method, asker)
            }
            (Deed::EndSession(reason), _) => core.end_session_of(target, &reason),
            (Deed::EditSpace(edit), _) => core.world.edit_space(SpaceId::of_serial(target), &edit),
            (Deed::Lend, Some(asker)) => self.lend(core, target, asker),
            (Deed::Attach(client, attachment), Some(asker)) => {
                self.attach(core, target, &client, attachment, asker);
            }
            (Deed::TellHome, Some(asker)) => {
                let place = Place::At { node: self.me, moves: self.directory.moves_of(target) };
                self.answer(core, asker, Reply::Place(place));
            }
            (Deed::TellRow, Some(asker)) => self.tell_row(core, target, asker),
            (Deed::CollectCalls, _) => {
                if let Some(row) = core.registry().row_of(target) {
                    core.collect_calls(row);
                }
            }
            (Deed::Lend | Deed::Attach(..) | Deed::TellHome | Deed::TellRow, None) => {}
        }
    }

    fn run_method(
        &mut self,
        core: &mut Core,
        target: EntityId,
        sender: Option<u32>,
        call: MethodCall,
        asker: Option<Asker>,
    ) {
        let outcome = Outcome { method: call.method, is_paid: call.is_paid, asker };
        let mut callback: Option<Callback> = None;
        if asker.is_some() || call.is_paid {
            let earlier_writes = core.world.stored_writes();
            let steps = self.steps.clone();
            callback = Some(Box::new(move |world: &mut World, returned| {
                let has_written = world.stored_writes() != earlier_writes;
                let reply = reply_of(returned);
                steps
                    .push(move |member, core| member.end_method(core, outcome, reply, has_written));
            }));
        }
        let has_run = self.names.method(call.method, call.holder).is_some_and(|method| {
            core.world.run_foreign_call(ForeignCall {
                target,
                sender: sender.map(EntityId),
                method,
                audience: call.audience,
                arguments: call.arguments.into(),
                callback,
                waiting: None,
                is_paid: false,
            })
        });
        if !has_run {
            self.end_method(core, outcome, Reply::Undelivered, false);
        }
    }

    fn end_method(&mut self, core: &mut Core, outcome: Outcome, reply: Reply, has_written: bool) {
        if outcome.is_paid && has_written && self.deeds.warned.insert(outcome.method) {
            tracing::warn!(
                "`{}` changes what is stored, as does its caller on another node, and a crash can \
                 come between the two; mark it durable",
                self.names.describe(outcome.method)
            );
        }
        let Some(asker) = outcome.asker else {
            if !matches!(reply, Reply::Done | Reply::Response(_)) {
                self.report_loss(outcome.method);
            }
            return;
        };
        if has_written {
            self.after_checkpoint(core, move |member, core| member.answer(core, asker, reply));
        } else {
            self.answer(core, asker, reply);
        }
    }

    /// Ends a call that will not run, or of which nobody will learn whether it has.
    pub(super) fn give_up(&mut self, core: &mut Core, call: Call, reply: Reply) {
        match (call.asker, call.deed) {
            (Some(asker), _) => self.answer(core, asker, reply),
            (None, Deed::Method(call)) if call.is_paid => self.report_loss(call.method),
            (None, _) => {}
        }
    }

    fn report_loss(&self, method: u64) {
        tracing::error!(
            "a call of `{}` has failed between two nodes, and what its caller has stored stands; \
             to move what is stored, mark it durable",
            self.names.describe(method)
        );
    }
}

/// Who cares how a method ends.
#[derive(Clone, Copy)]
struct Outcome {
    method: u64,
    is_paid: bool,
    asker: Option<Asker>,
}

fn reply_of(returned: Option<Returned>) -> Reply {
    match returned {
        Some(Returned::Nothing) => Reply::Done,
        Some(Returned::Response(response)) => Reply::Response(response.encode().into()),
        Some(Returned::Error(error)) => Reply::DeclaredError(error.encode().into()),
        Some(Returned::Unknown) => Reply::Unknown,
        Some(Returned::Later(_)) | None => Reply::Undelivered,
    }
}

fn returned_of(reply: Reply) -> Option<Returned> {
    match reply {
        Reply::Done => Some(Returned::Nothing),
        Reply::Response(response) => Some(Returned::Response(Box::new(Vec::from(response)))),
        Reply::DeclaredError(error) => Some(Returned::Error(Box::new(Vec::from(error)))),
        Reply::Unknown => Some(Returned::Unknown),
        _ => None,
    }
}
